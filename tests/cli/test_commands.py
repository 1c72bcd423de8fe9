import json
import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests import ROOT
from tests.samples import users, write_log

FEDKEY = [sys.executable, "-m", "fedkey"]


def fedkey(*arguments, **options):
    command = [*FEDKEY, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


@contextmanager
def started(*arguments):
    command = [*FEDKEY, *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(process, words):
    seen = ""
    for line in process.stderr:
        seen += line
        if words in line:
            return seen
    raise AssertionError(seen)


def test_suggest_answers_each_line():
    result = fedkey("suggest", "--json", input="thank you so \r\n\nhow are y")
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert [list(answer) for answer in answers] == [["words", "emoji"]] * 3
    assert (answers[0]["words"][0], answers[2]["words"][0]) == ("much", "you")


@pytest.mark.slow
def test_eval_prints_the_same_figure_as_text_and_json(tmp_path, tiny_folder, corpus):
    log = write_log(tmp_path / "log.jsonl", users(10))
    (tmp_path / "set.txt").write_text("\n".join(f"we did it {n} 🎉" for n in range(99)), "utf-8")
    command = ["eval", log, "--model", tiny_folder, "--emoji-set", tmp_path / "set.txt"]
    found, text = json.loads(fedkey(*command, "--json").stdout), fedkey(*command).stdout
    assert f"{found['word']['top3']:.1%}" in text
    assert found["emoji_sets"]["set"]["always_commonest"] == [1, 1]
    twin = shutil.copy(tmp_path / "set.txt", tmp_path / "set.2.txt")
    found = json.loads(fedkey(*command, "--quick", "--emoji-set", twin, "--json").stdout)
    assert len(found["emoji_sets"]) == 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("simulate missing.jsonl --out out", "missing.jsonl: No such file"),
        ("simulate log.jsonl --out log.jsonl", "a file, not a folder"),
        ("simulate log.jsonl --out out --cohort 5", "at least 15"),
        ("simulate --out out --dropout nan", "from 0 to 0.5"),
        ("simulate --out out --ray local", "HOST:PORT"),
        ("suggest --model nowhere", "nowhere: not a bundle"),
        ("admin invite --data nowhere", "holds no aggregator"),
        ("serve --data data --url http://keys.example.org", "must be https"),
    ],
)
def test_bad_input_exits_with_2_and_no_traceback(tmp_path, arguments, message):
    write_log(tmp_path / "log.jsonl", users(3))
    result = fedkey(*arguments.split(), cwd=tmp_path, input="", timeout=120)
    assert result.returncode == 2
    assert message in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.slow
def test_ctrl_c_leaves_no_process_and_no_typed_text_and_the_run_resumes(tmp_path, tiny_folder):
    log = write_log(tmp_path / "log.jsonl", users(25, "wilhelmina"), planted="my xylophone purrs")
    out = tmp_path / "out"
    command = ["simulate", log, "--out", out, "--model", tiny_folder, "--rounds", 6, "--workers", 2]
    command += ["--no-new-words"]  # everyone types the planted word, so a ballot would find it

    def leaks(printed):
        files = [path for path in out.rglob("*") if path.is_file()]
        written = b"".join(p.name.encode() + p.read_bytes() for p in files) + printed.encode()
        return re.findall(b"wilhelmina|xylophone", written)

    with started(*command) as process:
        printed = read_until(process, "word round 2")
        workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        os.killpg(process.pid, signal.SIGINT)
        printed += process.stderr.read()
        assert process.wait() == 130
    assert len(workers) == 2
    assert not [pid for pid in workers if Path("/proc", pid).exists()]
    assert "Traceback" not in printed
    assert list(out.rglob("*.sqlite"))
    assert not leaks(printed)

    resumed = fedkey(*command)
    assert "word round 1 " not in resumed.stderr
    assert f"Report: {out / 'report.html'}" in resumed.stdout
    assert not leaks(resumed.stdout + resumed.stderr)


@pytest.mark.slow
def test_the_wheel_alone_runs_a_simulation_without_the_extras(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    for extra in "babel", "dp_accounting", "onnx", "scipy", "torch":
        (site / f"{extra}.py").write_text("raise ImportError")
    packages = ROOT.glob("*/fedkey*/py.typed")
    assert {it.name for it in site.glob("fedkey*") if (it / "__init__.py").exists()} == {
        it.parent.name for it in packages
    }
    log = write_log(tmp_path / "log.jsonl", users(20), count=10)
    command = ["simulate", log, "--out", "out", "--rounds", 1, "--cohort", 12, "--dropout", 0]
    result = fedkey(*command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)})
    assert result.returncode == 0, result.stderr
    assert "12 of 12 devices finished" in result.stderr
