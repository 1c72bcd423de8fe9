"""Writes Java 8's class signatures as a jar, for ProGuard: python -m fedkey_android.java8 OUT

Every JDK keeps these signatures for `javac --release 8`, but marks them with its own version, which
ProGuard may not know. Some JDKs have no other form of their library that ProGuard can read.
"""

import re
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

VERSION_8 = (52).to_bytes(2)


def write(out: Path) -> None:
    command = ["javac", "-J-XshowSettings:properties", "-version"]
    settings = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    (home,) = re.findall(r"java\.home = (.+)", settings)
    with ZipFile(Path(home, "lib", "ct.sym")) as signatures, ZipFile(out, "w") as jar:
        for name in signatures.namelist():
            if found := re.fullmatch(r"\w*8\w*/java\.(?:base|logging)/(.+)\.sig", name):
                data = signatures.read(name)
                jar.writestr(f"{found[1]}.class", data[:6] + VERSION_8 + data[8:])


if __name__ == "__main__":
    write(Path(sys.argv[1]))
