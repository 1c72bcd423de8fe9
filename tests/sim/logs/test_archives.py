import gzip
import io
import lzma
import tarfile
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkey_common.errors import InputError
from fedkey_sim.logs import archives

CHAT = b"02/03/2024, 10:00 - A: hi\n19/03/2024, 10:00 - B: ho\n"
ROWS = [("A", "2024-03-02T10:00:00", "hi"), ("B", "2024-03-19T10:00:00", "ho")]
PICTURE = b"\xff\xd8\xff\xe0" + bytes(range(256))


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return data.getvalue()


PACKINGS = {
    "gz": gzip.compress(CHAT, mtime=0),
    "xz": lzma.compress(CHAT),
    "zip": zipped({"chat/_chat.txt": CHAT, "__MACOSX/._chat.txt": b"\0\5\x16\7"}),
    "tar.gz": gzip.compress(tarred({"chat.txt": CHAT}), mtime=0),
    "zip in zip": zipped({"one.zip": zipped({"chat.txt.xz": lzma.compress(CHAT)})}),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_archives_are_known_by_content(folder, packing):
    assert folder.read(PACKINGS[packing]) == ROWS


@given(st.sampled_from(list(PACKINGS.values())), st.data())
def test_a_damaged_archive_never_crashes_nor_changes_a_message(scratch, packed, data):
    place = data.draw(st.integers(8, len(packed) - 1))
    rest = data.draw(st.sampled_from([b"", b"\xff" + packed[place + 1 :]]))
    with suppress(InputError):
        assert scratch.read(packed[:place] + rest) == ROWS


def test_what_comes_with_an_export_is_listed_and_not_read(folder):
    files = {"a list.txt": b"milk\n", "a.jpg": PICTURE, "b.vcf": b"BEGIN:VCARD", "chat.txt": CHAT}
    assert folder.read(zipped(files)) == ROWS
    assert "known format: 2" in folder.summary
    assert "a list.txt" in folder.summary


def test_a_folder_of_text_files_has_a_user_for_each(folder):
    for name in ("ann.txt", "README.txt", "more/ann.txt", ".git/HEAD"):
        folder.write(name, "hi")
    folder.write("bo.txt.gz", gzip.compress(b"hi"))
    (folder.path / "more" / "loop").symlink_to(folder.path)
    users = [user for user, _, _ in folder.rows(folder.path, folder.path / "ann.txt")]
    assert users == ["ann", "bo", f"ann ({folder.path}/more/ann.txt)"]
    assert "given twice: 1" in folder.summary


def test_a_damaged_log_in_a_folder_is_not_passed_over(folder):
    files = {"chat.txt": CHAT, "message_1.json": b'{"messages": [{"sender_name": "private'}
    assert "message_1.json, line 1: cut short" in folder.refusal(zipped(files))
    assert folder.read(zipped({"chat.txt": CHAT, "ads.json": b'[{"label": '})) == ROWS


@pytest.mark.parametrize(
    "pack", [gzip.compress, lzma.compress, lambda data: zipped({"a.txt": data})]
)
def test_an_archive_that_unpacks_too_far_is_refused(folder, monkeypatch, pack):
    monkeypatch.setattr(archives, "ALWAYS_ALLOWED", 1000)
    assert "unpacks to more than its limit" in folder.refusal(pack(b"\n" * (4 << 20)))


def test_other_refusals(folder):
    packed = CHAT
    for _ in range(5):
        packed = gzip.compress(packed)
    assert "4 archives in one another" in folder.refusal(packed)
    assert "damaged or cut short" in folder.refusal(PACKINGS["xz"][:-9])
    workbook = zipped({"[Content_Types].xml": b"<Types/>"})
    assert "CSV UTF-8" in folder.refusal(workbook, "log.xlsx")
    assert "not text" in folder.refusal(PICTURE)
