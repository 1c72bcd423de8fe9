import pytest

from fedkey_models.format.layout import Task
from fedkey_protocol.rule_name import RuleName
from fedkey_sim.benchmark import tally, tuning_split
from fedkey_sim.settings import SimulationSettings
from fedkey_studies.bits.result import SHARE, RuleTrial, bits_result
from fedkey_studies.bits.study import Bits, entrants
from fedkey_studies.run import StudyRun
from tests.samples import typed_by, users


def test_a_gain_is_compared_with_fedadam_over_the_same_seeds():
    def trials(*hits):
        return [RuleTrial(bare=1, secure=1, tallies={2: [[100, 0, n]]}) for n in hits]

    found = {"signed": trials(38, 46), "fedadam": trials(40, 50), "central": trials(50)}
    table = bits_result([[100, 0, 30]], found, rounds=2, cohort=12).tables[0]
    assert [table.cell(name, "Gain") for name in found] == pytest.approx([12, 15, 20])
    assert [table.cell(name, SHARE) for name in found] == [80, 100, 200]


def test_top_k_is_small_only_outside_the_secure_sum(tiny, tmp_path):
    everyone = entrants(seeds=1, more=[])
    assert {str(it.rule) for it in everyone} == {*RuleName, "top_k.py"}
    parts = tuning_split({user: typed_by(user) for user in users(30)})
    two = [it for it in everyone if str(it.rule) in ("fedadam", "top_k.py")]
    table = Bits(parts, tiny, SimulationSettings(1, 12, 0), two, workers=1)(
        StudyRun(tmp_path)
    ).tables[0]
    size = tiny.update_size(Task.WORD)
    assert table.cell("top_k.py", "Secure kB") == pytest.approx(size * 26 / 8e3, abs=1)
    assert table.cell("fedadam", "Bare kB") == round(size * 22 / 8e3)
    assert table.cell("top_k.py", "Bare kB") < table.cell("fedadam", "Bare kB") / 20


def test_central_training_learns_what_the_devices_typed(tiny):
    typed = {user: typed_by(user, planted="the park is my dinner") for user in users(30)}
    study = Bits(tuning_split(typed), tiny, SimulationSettings(2, 12, 0), [], workers=1)
    before = tally(tiny, Task.WORD, study.parts.scored)[:, 2].sum()
    assert sum(hits for *_, hits in study.central().last) > 1.2 * before
