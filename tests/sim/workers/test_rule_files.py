import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

from fedkey_common.errors import InputError
from fedkey_models.bundle import Bundle
from fedkey_protocol.rule_name import RuleName
from fedkey_protocol.rules import RULES
from fedkey_protocol.rules.base import Master, Total, Update
from fedkey_sim.rule_file import RuleFile, rule_named
from fedkey_sim.settings import SimulationSettings
from fedkey_sim.simulation import Simulator, simulate
from fedkey_sim.sweep import compare
from fedkey_sim.workers.checked_rule import CheckedRule, PrivateRule
from tests import ROOT
from tests.samples import users, write_log

TOP_K = RuleFile.read(ROOT / "examples" / "top_k.py")
SETTINGS = SimulationSettings(rounds=1, cohort=12, dropout=0, plain=True)
HEAD = "from fedkey_protocol.rules.signed import Signed\nclass Mine(Signed):\n"


def one_round(rule, delta):
    ones = np.ones_like(delta)
    sent = rule.encode(Update(delta, ones, ones, 4096), ones / 2)
    mean = rule.decode(Total(sent.astype(np.uint32), 1, 4096), ones)
    rule.step(Master.start(ones), mean, 1.0)
    return mean


def test_the_example_keeps_the_largest_hundredth_and_leaves_the_built_in_rules_alone():
    before, delta = dict(RULES), np.linspace(-0.5, 0.4, 1000, dtype=np.float32)
    mean = one_round(pickle.loads(pickle.dumps(CheckedRule(TOP_K))), delta)
    np.testing.assert_allclose(mean, delta * (np.arange(1000) < 10), atol=1e-6)
    assert before == RULES


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("class (:", r"mine.py: SyntaxError.*line 1"),
        ("import numpy\nimport nowhere", "mine.py, line 2: ModuleNotFoundError"),
        ("from fedkey_protocol.rules.signed import Signed", "one subclass of Rule, and defines 0"),
        (HEAD + " pass\nclass Other(Signed): pass", "defines 2"),
        ("from fedkey_protocol.rules.base import Rule\nclass A(Rule): pass", "abstract.*decode"),
        (HEAD + " largest = 2**40", "`largest` must be"),
        (HEAD + " def encode(self, update, u): return u", "`encode` must give an integer"),
        (HEAD + " def encode(self, update, u): return (u > 0) * 2", "from 0 to 1"),
        (HEAD + " def encode(self, update, u): return u[1:] > 0", "for each weight"),
        (HEAD + " def decode(self, total, steps): return steps * float('nan')", "finite"),
        (HEAD + " def step(self, master, mean, pace): return mean", "must give a Master"),
        (HEAD + " def encode(self, up, u):\n  up.state['a'] = 'b'\n  return u > 0", "its 'a' does"),
    ],
)
def test_a_mistake_in_a_rule_is_named(source, message):
    with pytest.raises(InputError, match=message):
        one_round(CheckedRule(RuleFile("mine.py", source)), np.zeros(8, np.float32))


def test_error_feedback_sends_in_later_rounds_what_it_held_back():
    rule = CheckedRule(RuleFile.read(ROOT / "examples" / "error_feedback.py"))
    delta, state = np.linspace(0.1, 0.5, 200, dtype=np.float32), {}
    received = np.zeros_like(delta)
    for change in [delta] + [0 * delta] * 99:
        sent = rule.encode(Update(change, delta, delta, 4096, state), delta)
        mean = rule.decode(Total(sent, 1, 4096), delta)
        assert np.count_nonzero(mean) == 2
        received += mean
    np.testing.assert_allclose(received, delta, atol=1e-6)


def test_a_private_rule_is_held_to_the_sensitivity_that_it_states():
    def stating(sensitivity):
        method = f" def sensitivity(self, size): return {sensitivity}"
        return pickle.loads(pickle.dumps(PrivateRule(RuleFile("mine.py", HEAD + method))))

    one_round(stating("size**0.5"), np.zeros(9, np.float32))
    with pytest.raises(InputError, match=r"gives 2\.9, so an upload must lie within 1\.45"):
        one_round(stating(2.9), np.zeros(9, np.float32))
    with pytest.raises(InputError, match="positive number"):
        one_round(stating(0), np.zeros(9, np.float32))
    wrapped = Total(np.array([2**26 - 6, 18], np.uint32), 12, 1, 10.0, 2**26)
    assert stating(3).decode(wrapped, np.ones(2, np.float32)).tolist() == [-4, 4]
    with pytest.raises(InputError, match="does not fit"):
        stating(3).decode(wrapped._replace(deviation=1e7), np.ones(2, np.float32))


def test_a_rule_is_named_in_any_case_or_by_its_file(tmp_path):
    (tmp_path / "a.py").write_bytes("\ufeff# δ\r\n".encode())
    assert rule_named("FedAdam") is RuleName.FEDADAM
    assert rule_named(str(tmp_path / "a.py")) == RuleFile("a.py", "# δ\n")
    with pytest.raises(InputError, match=r"signed, .*FILE\.py"):
        rule_named("topk")


def test_a_rule_that_prints_and_fails_in_a_worker_is_named(tiny, tmp_path):
    log = write_log(tmp_path / "log.jsonl", users(20), 10)
    rule = RuleFile("mine.py", HEAD + " def encode(self, *_):\n  print(1, flush=True)\n  1 / 0")
    with pytest.raises(InputError, match=r"mine\.py, line 5: ZeroDivisionError"):
        simulate([log], tmp_path / "out", tiny, replace(SETTINGS, rule=rule), workers=1)
    with pytest.raises(InputError, match="needs a method `sensitivity"):
        simulate([log], tmp_path / "dp", tiny, replace(SETTINGS, rule=rule, epsilon=8), workers=1)


@pytest.mark.slow
@pytest.mark.parametrize("compared", [False, True])
def test_a_rule_that_failed_at_once_can_be_mended_without_overwrite(tiny, tmp_path, compared):
    log, out = write_log(tmp_path / "log.jsonl", users(20), 10, emoji=False), tmp_path / "out"
    good = replace(SETTINGS, rule=TOP_K, new_words=False)

    def run(settings):
        if not compared:
            return simulate([log], out, tiny, settings, workers=0)
        return compare([log], out, tiny, {"a": good, "b": settings}, [0], workers=0).runs["b-seed0"]

    with pytest.raises(InputError, match="ZeroDivisionError"):
        run(replace(good, rule=RuleFile("mine.py", HEAD + " def encode(self, *_):\n  1 / 0")))
    finished = {path: path.stat().st_mtime_ns for path in out.glob("a-seed0/*")}
    assert run(good).settings == good
    assert finished == {path: path.stat().st_mtime_ns for path in out.glob("a-seed0/*")}


@pytest.mark.slow
def test_rules_and_seeds_are_compared_in_one_report_that_resumes(tiny, tmp_path, monkeypatch):
    log, out = write_log(tmp_path / "log.jsonl", users(25), 20, emoji=False), tmp_path / "out"
    variants = {"fedadam": replace(SETTINGS, rule=RuleName.FEDADAM)}
    variants["top-k"] = replace(SETTINGS, rule=TOP_K)
    run, begun = Simulator.run, []

    def interrupt(simulator, settings, folder, overwrite):
        begun.append(folder.name)
        if len(begun) == 2:
            raise KeyboardInterrupt
        return run(simulator, settings, folder, overwrite)

    monkeypatch.setattr(Simulator, "run", interrupt)
    with pytest.raises(KeyboardInterrupt):
        compare([log], out, tiny, variants, [0, 1], workers=1)
    slower = {"fedadam": replace(variants["fedadam"], server_rate=0.5)}
    with pytest.raises(InputError, match=r"differs in: server-rate \(it had 1.0\)"):
        compare([log], out, tiny, slower, [0, 1], workers=1)
    sweep = compare([log], out, tiny, variants, [0, 1], workers=1)
    assert begun == ["fedadam-seed0", *["fedadam-seed1"] * 2, "top-k-seed0", "top-k-seed1"]
    assert len({Bundle.load(out / name / "model").manifest.encode() for name in sweep.runs}) == 4
    own = [json.loads((out / f"top-k-seed{n}" / "metrics.json").read_text()) for n in (0, 1)]
    assert own[1]["settings"]["rule"]["source"] == TOP_K.source
    mean = sum(it["after"]["word"]["top3"] for it in own) / 2
    stated = json.loads((out / "comparison.json").read_text())["variants"]["top-k"]["scores"]
    assert stated["word"]["top3"] == pytest.approx(mean)
    report = (out / "report.html").read_text("utf-8")
    assert f"top-k</td><td>{mean:.1%}" in report
    last = [each["tasks"]["word"]["curve"][-1]["perplexity"] for each in own]
    assert f"<td>{sum(last) / 2:.4g}</td>" in report
    assert report.count("<polyline") == 2
