import pyotp

from fedkey_models.format.layout import Task
from fedkey_protocol.messages import Plan
from fedkey_server.settings import default_tasks
from tests.server.service import PASSWORD
from tests.sim.test_third_task import with_cheer  # noqa: F401


def test_the_aggregator_runs_and_shows_the_tasks_of_its_latest_release(start, with_cheer):  # noqa: F811
    service, cheer = start(tasks=default_tasks()), Task("cheer")
    aggregator, client = service.aggregator, service.enrol("ann")
    code = pyotp.TOTP(service.admin.add_operator("op", PASSWORD).secret).at(int(service.clock()))
    service.http.post("/dashboard/login", data={"name": "op", "password": PASSWORD, "code": code})
    assert aggregator.tasks == [Task.WORD, Task.EMOJI]

    service.admin.import_(with_cheer)
    aggregator.tick()
    assert isinstance(client.check_in([cheer]), Plan)
    assert "Cheer, top-3" in service.http.get("/dashboard").text

    service.admin.roll_back(1)
    aggregator.tick()
    assert (aggregator.plan(cheer), list(aggregator.status().tasks)) == (None, [*Task])
    page = service.http.get("/dashboard").text
    assert ("Cheer" in page, "Emoji, top-3" in page) == (False, True)
