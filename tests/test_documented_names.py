"""Whatever the docs and the examples name is public, so it has to keep working."""

import ast
import pkgutil
import re

import pytest

from fedkey_models.bundle import Bundle
from tests import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = sorted((ROOT / "examples").glob("*.py"))
# These were documented in a release. They stay even if today's docs no longer show them.
RELEASED = """
    fedkey_device.draft.Draft fedkey_device.keyboard.Keyboard fedkey_device.keyboard.Field
    fedkey_models.bundle.Bundle fedkey_models.corpus.find_files fedkey_models.corpus.read_source
    fedkey_models.pretraining.settings.PretrainSettings fedkey_models.scoring.WORD
    fedkey_models.scoring.words_of fedkey_models.text.split fedkey_protocol.rule_name.RuleName
    fedkey_protocol.rules.adam fedkey_protocol.rules.base.Floats fedkey_protocol.rules.base.Rule
    fedkey_protocol.rules.base.Update fedkey_protocol.rules.floats.FedAdam
    fedkey_protocol.vectors.Whole fedkey_sim.benchmark.split_users fedkey_sim.cluster.QUIET
    fedkey_sim.logs.by_user fedkey_sim.logs.read_logs fedkey_sim.rule_file.RuleFile
    fedkey_sim.settings.SimulationSettings fedkey_sim.simulation.simulate fedkey_sim.sweep.compare
    fedkey_studies.bag.Bag fedkey_studies.bag.hashed fedkey_studies.federation.Federation
    fedkey_studies.federation.alone fedkey_studies.federation.central fedkey_studies.learner.Learner
    fedkey_studies.learner.Training fedkey_studies.metrics.accuracy fedkey_studies.task.Task
    fedkey_studies.task.pooled
"""


def imported_names(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("fedkey"):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def documented_names():
    names = set(RELEASED.split())
    for example in EXAMPLES:
        names.update(imported_names(example.read_text("utf-8")))
    for page in PAGES:
        text = page.read_text("utf-8")
        names.update(re.findall(r"`(fedkey_[a-z]+(?:\.\w+)+)", text))
        for statement in re.findall(r"from fedkey[\w.]* import \w+(?:, \w+)*", text):
            names.update(imported_names(statement))
    needs_torch = pytest.mark.slow
    return [
        pytest.param(name, marks=needs_torch) if name.startswith("fedkey_studies") else name
        for name in sorted(names)
    ]


@pytest.mark.parametrize("name", documented_names())
def test_a_documented_name_can_be_imported(name):
    assert pkgutil.resolve_name(name) is not None


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_to_a_file_leads_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_protocol_states_the_base_bundles_update_sizes():
    base, page = Bundle.load(), (ROOT / "docs/protocol.md").read_text("utf-8")
    assert all(f"{base.update_size(task):,} for `{task}`" in page for task in base.tasks)
