import json

import pytest

from fedkey_common.errors import InputError
from fedkey_sim.logs import read_logs
from fedkey_sim.reading import Reading


class Folder:
    """Writes files, and reads them as logs."""

    def __init__(self, path):
        self.path, self.summary = path, ""

    def write(self, name, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=1)
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def rows(self, *paths, **options):
        lines = []
        entries = list(read_logs(paths or [self.path], Reading(**options), lines.append))
        self.summary = "\n".join(lines)
        return [(user, time and time.isoformat(), text) for user, time, text in entries]

    def read(self, content, name="log", **options):
        return self.rows(self.write(name, content), **options)

    def texts(self, content, name="log", **options):
        return [text for _, _, text in self.read(content, name, **options)]

    def refusal(self, content, name="log", **options):
        """The message names the file, and never the text, for which these tests use "private"."""
        with pytest.raises(InputError) as error:
            self.read(content, name, **options)
        message = str(error.value).replace(str(self.path), "")
        assert name in message
        assert "priv" not in message
        return message


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture(scope="session")
def scratch(tmp_path_factory):
    """For property tests, which write the same file again and again."""
    return Folder(tmp_path_factory.mktemp("logs"))
