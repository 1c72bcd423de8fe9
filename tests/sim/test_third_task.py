"""A task that the simulator has never heard of is trained, scored, reported and exported."""

import json
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from fedkey.main import app
from fedkey.terminal.printing import print_simulation, print_sweep
from fedkey_models import tasks
from fedkey_models.bundle import Bundle
from fedkey_models.format.layout import Task
from fedkey_models.text import count_emoji
from fedkey_sim.benchmark import is_held_out
from fedkey_sim.scoring.evaluation import evaluate
from fedkey_sim.settings import SimulationSettings
from fedkey_sim.sweep import compare
from tests.samples import typed_by, users, write_log
from tests.studies.commands import in_process_pool

CHEER = """
from dataclasses import replace

from fedkey_models.tasks import emoji

SPEC = replace(
    emoji.SPEC,
    title="Cheer",
    question_name="emoji in exclamations",
    count_questions=lambda message: emoji.SPEC.count_questions(message) * ("!" in message),
)
"""
PLANTED = "we won the game! 🎉"


@pytest.fixture
def with_cheer(tiny, tmp_path, monkeypatch):
    """The tiny bundle with a third task, whose model starts as a copy of the emoji model."""
    (tmp_path / "cheer.py").write_text(CHEER)
    monkeypatch.setattr(tasks, "__path__", [*tasks.__path__, str(tmp_path)])
    described = {task: tiny.layout(task).description for task in tiny.tasks}
    described[Task("cheer")] = described[Task.EMOJI]
    copies = {
        name.replace("emoji", "cheer"): data
        for name, data in tiny.files.items()
        if name.startswith("emoji.")
    }
    return Bundle(replace(tiny.manifest, tasks=described), tiny.files).with_files(copies)


def test_a_third_task_is_simulated_and_reported(with_cheer, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("fedkey_sim.fleet.launch.Pool", in_process_pool)  # it sees the new file
    log, out = write_log(tmp_path / "log.jsonl", users(20), 10, PLANTED), tmp_path / "out"
    settings = SimulationSettings(rounds=1, cohort=12, dropout=0, plain=True)
    sweep = compare([log], out, with_cheer, {"one": settings}, [0], workers=1)

    scored = [m for user in filter(is_held_out, users(20)) for m in typed_by(user, 10, PLANTED)]
    questions = sum(count_emoji(message) for message in scored if "!" in message)
    metrics = json.loads((out / "one-seed0" / "metrics.json").read_text())
    assert metrics["after"]["cheer"]["questions"] == questions
    assert questions < metrics["after"]["emoji"]["questions"]
    assert metrics["tasks"]["cheer"]["rounds"][0]["submitted"] == 12
    for page in out / "report.html", out / "one-seed0" / "report.html":
        assert f"{questions} emoji in exclamations" in page.read_text("utf-8")
    for show, result in (print_sweep, sweep), (print_simulation, sweep.first):
        show(result)
        assert "Cheer" in capsys.readouterr().out
    release = Bundle.load(out / "one-seed0" / "model")
    assert evaluate(release, [log], []).accuracies["cheer"].questions == questions


@pytest.mark.slow
def test_a_third_task_is_exported_and_scored_on_its_own_messages(with_cheer, tmp_path, monkeypatch):
    monkeypatch.setattr("fedkey_export.phones.phone_files.find_spec", lambda _: None)  # ONNX only
    log, out = write_log(tmp_path / "log.jsonl", users(20), 10, PLANTED), tmp_path / "out"
    with_cheer.save(tmp_path / "model")
    arguments = ["export", log, "--model", tmp_path / "model", "--out", out]
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    scored = [m for user in filter(is_held_out, users(20)) for m in typed_by(user, 10, PLANTED)]
    emoji, cheers = sum(map(count_emoji, scored)), sum(count_emoji(m) for m in scored if "!" in m)
    files = json.loads((out / "export.json").read_bytes())["files"]
    asked = {file["file"]: file["questions"] for file in files}
    assert asked["cheer.int8.onnx"] == cheers < emoji == asked["emoji.int8.onnx"]
    assert f"{emoji} emoji and emoticons and {cheers} emoji in exclamations," in done.stdout
