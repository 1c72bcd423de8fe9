"""A Java test that fails, or never finishes, fails in pytest too."""

import pytest

from tests.android import junit
from tests.android.running import make

CASES = {
    case.method: case for case in junit.cases_in("engine/test", "onnxruntime", "KnownOutcomes.java")
}


@pytest.fixture(autouse=True)
def _compiled():
    make("build/onnxruntime.path")


def test_only_the_failing_test_fails_and_it_shows_its_own_message(tmp_path):
    junit.run([CASES["passes"], CASES["fails"]], tmp_path)
    junit.check(CASES["passes"], tmp_path)
    with pytest.raises(pytest.fail.Exception, match="the sum expected:<3> but was:<2>"):
        junit.check(CASES["fails"], tmp_path)


def test_a_test_that_did_not_finish_fails_with_the_output_of_the_jvm(tmp_path):
    junit.run([CASES["endsTheJvm"]], tmp_path)
    for unfinished in ("endsTheJvm", "passes"):
        with pytest.raises(pytest.fail.Exception, match=r"did not finish.*\nthe last words"):
            junit.check(CASES[unfinished], tmp_path)
