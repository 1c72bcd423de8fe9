import csv
import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from fedkey_common.errors import InputError
from fedkey_device.federated.contribution import Work, contribute
from fedkey_device.store import round_text
from fedkey_models.bundle import Bundle, Guarantee
from fedkey_models.format.layout import Task
from fedkey_protocol.messages import Plan
from fedkey_protocol.rule_name import RuleName
from fedkey_protocol.rules.base import Total, length
from fedkey_sim.budget import within_budget
from fedkey_sim.fleet.launch import own_rule
from fedkey_sim.fleet.schedule import plan_tasks
from fedkey_sim.report.wording import caveats
from fedkey_sim.rule_file import RuleFile
from fedkey_sim.settings import SimulationSettings
from fedkey_sim.simulation import simulate
from fedkey_sim.workers.conduct import contribute_as_set
from tests import ROOT
from tests.samples import typed_by, users, write_log

QUICK = SimulationSettings(rounds=2, cohort=12, dropout=0, plain=True, new_words=False)


def work_of(bundle, settings):
    name, size = "0" * 64, bundle.update_size(Task.WORD)
    plan = Plan(
        id="0" * 32,
        number=1,
        task=Task.WORD,
        rule=settings.rule,
        size=size,
        min_lessons=0,
        training=name,
        release=name,
        candidate=None,
    )
    text, rng = round_text(typed_by("a", 40)), np.random.default_rng(0)
    return Work(plan, {name: bundle}, text, rng, 0, 12, bytes(32), own_rule(settings))


def change(bundle, rule=RuleName.FEDAVG, **options):
    """Return one device's change to the weights, as the aggregator decodes it."""
    settings = SimulationSettings(rule=rule, **options)
    work = work_of(bundle, settings)
    upload = contribute_as_set(settings, True, work)
    steps = bundle.steps(Task.WORD)[bundle.shared(Task.WORD)]
    return work.rule.decode(Total(upload.update, 1, int(upload.counts[0])), steps)


def test_with_no_option_a_simulated_device_trains_as_a_real_one(tiny):
    real = contribute(work_of(tiny, QUICK))
    assert (contribute_as_set(QUICK, True, work_of(tiny, QUICK)).update == real.update).all()


def test_each_option_of_local_training_has_its_effect(tiny):
    one_step = {"batch_size": 16, "batch_length": 200, "clip_gradient": 0.05}
    small = length(change(tiny, device_rate=0.1, **one_step))
    assert 0.3 < small / (0.1 * 0.05) <= 1.01  # the rows of rare tokens are not sent
    assert length(change(tiny, device_rate=0.3, **one_step)) == pytest.approx(3 * small, rel=0.02)
    twice = change(tiny, device_rate=0.1, epochs=2, **one_step)
    assert length(twice) == pytest.approx(2 * small, rel=0.05)
    for rule in RuleName.FEDAVG, RuleName.CLIPPED:
        assert length(change(tiny, rule, clip_update=0.02)) == pytest.approx(0.02, rel=0.02)
    loose = change(tiny, RuleName.CLIPPED, clip_update=2 * length(change(tiny)))
    assert length(loose) == pytest.approx(length(change(tiny)), rel=0.02)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"device_rate": float("nan")}, "--device-rate must be a number"),
        ({"server_rate": -1}, "--server-rate must be"),
        ({"batch_size": 2.5}, "--batch-size must be a whole number from 1 to 256"),
        ({"batch_size": 256, "batch_length": 256}, "at most 16,384 tokens"),
        ({"score_every": 0}, "--score-every"),
        ({"tasks": ("words",)}, "--task must be one of word, emoji, and not 'words'"),
        ({"dropout": 1}, "--dropout must be a number from 0 to 0.5"),
        ({"slow": float("nan")}, "--slow must be"),
        ({"dropout": 0.4, "slow": 0.4}, "together must leave"),
        ({"cohort": 16.5}, "whole numbers"),
        ({"shortlist": 0}, "--shortlist must be"),
        ({"availability": (1, 0)}, "each of the 24 hours"),
        ({"rule": "sign"}, "no rule is named"),
        ({"prompts": ("a" * 501,)}, "--prompt takes"),
        ({"noise_cohort": 1000}, "needs --epsilon"),
        ({"epsilon": 4, "rule": RuleName.FEDAVG}, "the rule must be clipped"),
    ],
)
def test_a_wrong_setting_is_refused_before_the_log_is_read(tiny, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        simulate([tmp_path / "none.csv"], tmp_path / "out", tiny, replace(QUICK, **options), 1)


def test_settings_take_the_values_that_a_script_has_at_hand():
    top_k = ROOT / "examples/top_k.py"
    given = SimulationSettings(
        np.int64(3), rule=top_k, tasks="word", prompts=["hi "], guard=top_k, slow=np.float32(0.25)
    )
    clean = SimulationSettings(
        3, rule=RuleFile.read(top_k), tasks=("word",), prompts=("hi ",), guard=str(top_k), slow=0.25
    )
    assert json.dumps(asdict(given)) == json.dumps(asdict(clean))
    assert SimulationSettings(rule="FedAvg").rule is RuleName.FEDAVG


@pytest.mark.slow
def test_a_run_that_diverges_says_so(tiny_folder, tmp_path):
    log = write_log(tmp_path / "log.jsonl", users(20), 10)
    base, out = Bundle.load(str(tiny_folder)), str(tmp_path / "out")
    settings = replace(QUICK, rounds=1, rule="fedavg", tasks="word", server_rate=1000)
    with pytest.raises(InputError, match="--workers"):
        simulate(str(log), out, base, settings, workers=-1)
    assert "Next word: training diverged" in caveats(simulate(str(log), out, base, settings, 0))[0]


def test_the_budget_is_shared_and_the_task_with_fewer_users_goes_first(tiny, caplog):
    def bought(people, **options):
        texts = {
            user: round_text(["see you at the park"] * 9 + ["ok 🙂"] * 3 * (n < 48))
            for n, user in enumerate(users(people))
        }
        settings = replace(QUICK, rounds=20, epsilon=4, **options)
        asked = plan_tasks(texts, people, tiny.tokenizer, settings, tiny.tasks)
        return [(task, it.server.rounds) for task, it in within_budget(asked).items()]

    assert bought(12 * (2 + 2 + 5 + 2)) == [(Task.EMOJI, 2), (Task.WORD, 5)]
    assert "buys 5 of 20 word and 2 of 7 emoji rounds" in caplog.text
    assert bought(60) == [(Task.WORD, 3)]
    assert bought(30) == [(Task.WORD, 2)]
    assert "but no release" in caplog.text
    assert bought(60, noise_cohort=500) == [(Task.WORD, 20), (Task.EMOJI, 7)]


def test_a_log_with_users_enough_is_asked_for_the_text_that_it_lacks(tiny):
    texts = dict.fromkeys(users(30), round_text(["see you at the park"] * 9))
    with pytest.raises(InputError, match=r"Bring more emoji and emoticons\.$"):
        plan_tasks(texts, 30, tiny.tokenizer, QUICK, [Task.EMOJI])


def rows_in(out):
    with open(out / "rounds.csv", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.slow
def test_one_task_is_trained_and_each_round_has_a_row_and_an_event(tiny, tmp_path):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    log, out = write_log(tmp_path / "log.jsonl", users(20)), tmp_path / "out"
    settings = replace(QUICK, rounds=3, tasks=("emoji",), score_every=2, tensorboard=True)
    metrics = simulate([log], out, tiny, replace(settings, prompts=("<b>hi ",)), workers=1)
    rows, run = rows_in(out), metrics.tasks[Task.EMOJI]
    assert [(row["task"], row["closing"], bool(row["perplexity"])) for row in rows] == [
        ("emoji", str(number > 3), number in (2, 3)) for number in range(1, 6)
    ]
    assert float(rows[2]["top3"]) == run.curve[-1].accuracy.top3
    assert sum(int(row["bytes_up"]) for row in rows[:3]) == run.traffic.sent
    assert Bundle.load(out / "model").files["word.weights.safetensors"] in tiny.files.values()
    written = events.EventAccumulator(str(out / "tensorboard")).Reload().Scalars("emoji/loss")
    assert [event.value for event in written] == pytest.approx([float(r["loss"]) for r in rows])
    report = (out / "report.html").read_text("utf-8")
    assert "&lt;b&gt;hi" in report
    assert f"The word list lacks {metrics.fit.unknown_words:.1%}" in report


@pytest.mark.slow
def test_borrowed_noise_is_labelled_and_claims_nothing_even_from_a_private_base(tiny, tmp_path):
    log, out = write_log(tmp_path / "log.jsonl", users(20), 10), tmp_path / "out"
    rule = RuleFile("mine.py", "from fedkey_protocol.rules.clipped import *\nclass A(Clipped): ...")
    settings = replace(QUICK, tasks=("word",), rule=rule, epsilon=4, noise_cohort=36, gate=False)
    metrics = simulate([log], out, tiny.claiming(Guarantee(1, 1e-10)), settings, workers=1)
    assert (metrics.privacy, metrics.noise.scale) == (None, pytest.approx(1 / 3))
    assert metrics.noise.users_needed == 4 * 36
    assert [Bundle.load(out / name).manifest.privacy for name in ("model", "trained")] == [None] * 2
    assert [(row["noise"], row["loss"]) for row in rows_in(out)] == [("simulated", "")] * 4
    assert "no differential privacy, as the noise was simulated" in (out / "report.html").read_text(
        "utf-8"
    )
