import re
from zipfile import ZIP_STORED, ZipFile

import pytest

from fedkey_android.constants import CONSTANTS
from fedkey_android.constants.java_source import render
from fedkey_android.version import version_code, version_name
from tests.android.running import output, tools

PLATFORM = ("android/", "dalvik/annotation/", "java/", "javax/", "org/json/")


@pytest.fixture(scope="module")
def apk(built):
    return built / "fedkey.apk"


def sdk(tool, *arguments):
    return output(tools("folder") + tool, *arguments)


def test_it_is_signed_and_aligned_and_no_key_is_committed(apk):
    assert "(APK Signature Scheme v2): true" in sdk("apksigner", "verify", "--verbose", apk)
    sdk("zipalign", "-c", "4", apk)
    assert ZipFile(apk).getinfo("resources.arsc").compress_type == ZIP_STORED
    assert "*.keystore" in (apk.parents[2] / ".gitignore").read_text().split()


def test_the_manifest_offers_a_keyboard_and_keeps_its_data_in(apk):
    badging = sdk("aapt2", "dump", "badging", apk)
    assert re.search("[sS]dkVersion:'26'", badging)
    assert "provides-component:'ime'" in badging
    assert "debuggable" not in badging
    asked = set(re.findall(r"uses-permission: name='android.permission.(\w+)'", badging))
    assert asked == {"INTERNET", "ACCESS_NETWORK_STATE", "RECEIVE_BOOT_COMPLETED"}
    manifest = sdk("aapt2", "dump", "xmltree", "--file", "AndroidManifest.xml", apk)
    assert re.search(r"allowBackup\(\w+\)=false", manifest)
    assert manifest.count("permission.BIND_") == 6  # each service's, raw and parsed


def test_the_dex_has_every_class_that_it_needs_and_needs_no_native_library(apk):
    dex = sdk("dexdump", "-d", apk)
    defined = set(re.findall(r"Class descriptor +: 'L(\S+);'", dex))
    used = set(re.findall(r"L((?:\w+/)+[\w$]+);", dex))
    assert {name for name in used - defined if not name.startswith(PLATFORM)} == set()
    manifest = sdk("aapt2", "dump", "xmltree", "--file", "AndroidManifest.xml", apk)
    components = re.findall(r'name\(\w+\)="\.(\w+)"', manifest)
    assert len(components) == 8
    assert {f"org/fedkey/app/{name}" for name in components} <= defined
    assert not re.search(r"invoke-custom|invoke-polymorphic|loadLibrary|access .*NATIVE", dex)
    assert ZipFile(apk).read("classes.dex")[:8] <= b"dex\n038\0"  # the format of API 26


def test_it_holds_the_base_bundle_and_the_constants(apk, base):
    with ZipFile(apk) as archive:
        assert {name: archive.read(f"fedkey/base/{name}") for name in base.files} == base.files
        tables = render(CONSTANTS)[1]
        assert {name: archive.read(f"fedkey/{name}").decode() for name in tables} == tables


def test_its_version_is_the_package_s(apk):
    name = version_name()
    badging = sdk("aapt2", "dump", "badging", apk)
    assert f"versionCode='{version_code(name)}' versionName='{name}'" in badging
