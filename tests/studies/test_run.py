import pytest

from fedkey_common.errors import InputError
from fedkey_studies.output.result import Bars, Curves, Line, Result, Table
from fedkey_studies.run import run_study


def test_an_interrupted_study_repeats_only_its_unfinished_parts(tmp_path, monkeypatch):
    computed = []

    def study(run, stop=False):
        first = run.part("first", float, lambda: computed.append("first") or 1.26)
        if stop:
            raise KeyboardInterrupt
        second = run.part("second", int, lambda: computed.append("second") or 1200)
        table = Table(title="T", columns=["Name", "A", "B"], rows=[["x", first, second]])
        curves = Curves(title="C", x_label="x", y_label="y", lines=[Line(label="l", x=[1], y=[2])])
        bars = Bars(title="B", unit="%", labels=["x", "y"], series={"ours": [first, None]})
        return Result(title="S", tables=[table], plots=[curves, bars])

    with pytest.raises(KeyboardInterrupt):
        run_study(lambda run: study(run, stop=True), tmp_path, {"seed": 0})
    with pytest.raises(InputError, match="differs in: seed"):
        run_study(study, tmp_path, {"seed": 1})
    with monkeypatch.context() as patch:
        patch.setattr("fedkey_studies.run.version", lambda name: "9.0")
        with pytest.raises(InputError, match="differs in: version"):
            run_study(study, tmp_path, {"seed": 0})
    result = run_study(study, tmp_path, {"seed": 0})
    assert computed == ["first", "second"]
    assert "| x | 1.3 | 1,200 |" in (tmp_path / "table.md").read_text()
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert Result.model_validate_json((tmp_path / "result.json").read_bytes()) == result


@pytest.mark.parametrize(("saved", "message"), [(False, "bad input"), (True, "differs in: seed")])
def test_a_refused_run_blocks_another_only_if_it_has_saved_something(tmp_path, saved, message):
    def study(run):
        if saved:
            run.part("first", int, lambda: 1)
        raise InputError("bad input")

    with pytest.raises(InputError, match="bad input"):
        run_study(study, tmp_path, {"seed": 0})
    with pytest.raises(InputError, match=message):
        run_study(study, tmp_path, {"seed": 1})
