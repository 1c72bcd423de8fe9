import lzma

import pytest

from fedkey_common.errors import InputError
from fedkey_studies.data.shakespeare import read_speakers

PLAY = "ANNE:\nMark this:\nit rains.\n\nBoy:\n\nBoy:\nSo?\n\nAnne:\nStay in.\n"
SAID = {"anne": "Mark this:\nit rains.\nStay in.\n", "boy": "So?\n"}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("input.txt", PLAY.encode()),
        ("tinyshakespeare.txt.xz", lzma.compress(PLAY.encode())),
        (
            "INPUT.TXT",
            f"A title\n\n{PLAY}".replace("\n", " \r\n").replace(" ", "\xa0").encode("utf-8-sig"),
        ),
    ],
    ids=["published", "packed", "saved on Windows"],
)
def test_each_speaker_gets_their_lines(tmp_path, name, data):
    (tmp_path / "SOURCE.txt").write_text("Credit:\nsomeone\n")
    (tmp_path / name).write_bytes(data)
    assert read_speakers(tmp_path) == SAID


def test_what_is_no_play_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"holds no input\.txt"):
        read_speakers(tmp_path)
    (tmp_path / "input.txt").write_text("It was a dark night.\n")
    with pytest.raises(InputError, match="holds no speech"):
        read_speakers(tmp_path)
