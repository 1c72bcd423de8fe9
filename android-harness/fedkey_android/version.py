"""Prints aapt2's options for the APK's version, which is the version in pyproject.toml."""

import tomllib

from fedkey_android.jvm import HARNESS


def version_name() -> str:
    project = tomllib.loads((HARNESS.parent / "pyproject.toml").read_text("utf-8"))
    return str(project["project"]["version"])


def version_code(name: str) -> int:
    """Return a number that rises with the version. Android installs no update with a lower one."""
    major, minor, patch = map(int, name.split("."))
    return (major * 1000 + minor) * 1000 + patch


if __name__ == "__main__":
    print("--version-name", version_name(), "--version-code", version_code(version_name()))
