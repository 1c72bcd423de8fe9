import re

from fedkey_android.version import version_code, version_name
from tests import ROOT


def test_the_changelog_opens_with_the_package_s_version_and_each_version_is_an_update():
    changelog = (ROOT / "CHANGELOG.md").read_text("utf-8")
    versions = re.findall(r"^## (.*)", changelog, re.MULTILINE)
    assert versions[0] == version_name()
    codes = list(map(version_code, versions))
    assert codes == sorted(set(codes), reverse=True)


def test_version_codes_rise_from_the_first_apk_s():
    codes = [1, *map(version_code, ["0.1.0", "0.1.12", "0.2.0", "0.10.0", "1.0.0"])]
    assert codes == sorted(set(codes))
