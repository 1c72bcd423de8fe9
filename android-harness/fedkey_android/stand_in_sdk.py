"""Writes a stand-in Android SDK, so that the Gradle build can be checked where there is no SDK.

    python -m fedkey_android.stand_in_sdk OUT FRAMEWORK_RESOURCES ANDROID_CLASSES JAVA_CLASSES

The plugin brings its own compilers and signer. From an SDK it needs only `android.jar`, but it
refuses one in which the files of the other build tools are absent, so those are left empty.
"""

import re
import sys
from pathlib import Path
from zipfile import ZipFile

from fedkey_android.jvm import HARNESS

BUILD_TOOLS = "34.0.0"  # the version that the plugin in build.gradle asks for
UNUSED_TOOLS = """aapt aapt2 aidl bcc_compat dexdump lld llvm-rs-cc split-select zipalign
aarch64-linux-android-ld arm-linux-androideabi-ld i686-linux-android-ld mipsel-linux-android-ld
x86_64-linux-android-ld lld-bin/lld renderscript/include/none renderscript/clang-include/none"""


def write(out: Path, resources: Path, android: Path, java: Path) -> None:
    manifest = (HARNESS / "app" / "AndroidManifest.xml").read_text("utf-8")
    (level,) = re.findall(r'targetSdkVersion="(\d+)"', manifest)
    platform, tools = out / "platforms" / f"android-{level}", out / "build-tools" / BUILD_TOOLS
    texts = {
        platform / "source.properties": f"Pkg.Revision=1\nAndroidVersion.ApiLevel={level}\n",
        platform / "build.prop": f"ro.build.version.sdk={level}\nro.build.version.release=0\n",
        platform / "framework.aidl": "",
        tools / "source.properties": f"Pkg.Revision={BUILD_TOOLS}\n",
    }
    for path, text in (texts | {tools / name: "" for name in UNUSED_TOOLS.split()}).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    _join(tools / "core-lambda-stubs.jar", {java: r"java/lang/invoke/Lambda.*"})
    _join(
        platform / "android.jar",
        {
            resources: r"resources\.arsc|AndroidManifest\.xml",
            android: r"(android|com/android/internal|org/json|org/xmlpull)/.*\.class",
            java: r".*\.class",
        },
    )


def _join(out: Path, patterns: dict[Path, str]) -> None:
    """Write an archive with those entries of each given archive that match its pattern."""
    with ZipFile(out, "w") as joined:
        for path, pattern in patterns.items():
            with ZipFile(path) as archive:
                for name in filter(re.compile(pattern).fullmatch, archive.namelist()):
                    joined.writestr(name, archive.read(name))


if __name__ == "__main__":
    write(*map(Path, sys.argv[1:]))
