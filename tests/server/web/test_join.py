import zipfile

import pytest

from fedkey_common.errors import InputError
from fedkey_device.federated.client import Client
from fedkey_device.federated.pinning import connect
from fedkey_protocol.enrolment import Invite
from fedkey_server.admin.apk import publish_apk
from fedkey_server.serve import on_loopback
from tests.server.web.screens import fits_each_screen


@pytest.fixture
def apk(tmp_path):
    with zipfile.ZipFile(tmp_path / "built.apk", "w") as archive:
        archive.writestr("AndroidManifest.xml", bytes(3_700_000))
    return tmp_path / "built.apk"


@pytest.mark.slow
def test_a_link_leads_to_the_app_and_its_secret_is_never_sent(service, page, apk):
    publish_apk(apk, service.aggregator.settings.data)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with on_loopback(service.aggregator, tls=True) as url:
        (invite,) = service.admin.invite(1, 600)
        page.goto(invite.link)
        button = page.get_by_role("link", name="Open the invite in the app")
        assert button.get_attribute("href") == invite.app_link
        assert page.get_by_label("paste this link").input_value() == invite.link
        assert requests == [f"{url}/join"]
        fits_each_screen(page, "join")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download the app (3.7 MB)").click()
        assert download.value.path().read_bytes() == apk.read_bytes()

        page.goto(f"{invite.link}&server=https%3A%2F%2Fother.example.org")
        assert button.get_attribute("href") == invite.app_link
        for damaged in (invite.link[:-1], f"{url}/join"):
            page.goto(damaged)
            page.get_by_role("alert").wait_for()
            assert not button.count()

        pasted = Invite.parse(invite.link)
        with connect(pasted) as http:
            Client(http, pasted.key).enrol(pasted.invite, "ann", now=service.clock())
        assert pasted.pin == service.aggregator.storage.keys.pin


def test_only_an_apk_is_offered_and_the_page_says_when_there_is_none(service, apk):
    data = service.aggregator.settings.data
    apk.write_bytes(apk.read_bytes()[:-100])
    with pytest.raises(InputError, match="not a whole APK"):
        publish_apk(apk, data)
    assert "not offered here yet" in service.http.get("/join").text
    assert service.http.get("/join/fedkey.apk").status_code == 404
