from fedkey_device.store import round_text
from fedkey_models.format.layout import Task
from fedkey_sim.fleet.schedule import plan_tasks
from fedkey_sim.fleet.training import evenly_spaced, open_training
from fedkey_sim.settings import SimulationSettings
from tests.samples import typed_by, users
from tests.studies.commands import in_process_pool


def test_evenly_spaced_rounds_end_at_the_last_and_never_repeat():
    assert evenly_spaced(6, 20) == [4, 7, 10, 14, 17, 20]
    assert evenly_spaced(6, 2) == [1, 2]


def test_training_calls_back_at_its_marks_and_resumes_from_its_folder(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("fedkey_sim.fleet.launch.Pool", in_process_pool)
    texts = {user: round_text(typed_by(user, 6)) for user in users(12)}
    settings = SimulationSettings(cohort=12, dropout=0)
    given = tiny, texts, plan_tasks(texts, 12, tiny.tokenizer, settings)[Task.WORD], 1
    overrides = {"screening": False, "keep_releases": 7}
    with open_training(*given, plain=True, folder=tmp_path, overrides=overrides) as training:
        server = training.aggregator
        committed = training.measure_at([2, 0], lambda _: len(server.history.rounds(Task.WORD)))
        assert committed == {0: 0, 2: 2}
        assert (server.hooks.screening, server.settings.keep_releases) == (False, 7)
    with open_training(*given, plain=True, folder=tmp_path) as training:
        assert [result.plan.number for result in training.rounds(until=3)] == [3]
