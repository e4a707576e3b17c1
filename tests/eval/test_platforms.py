"""The measures on Python 3.14, and the commands on a platform that installs without them."""

import ast
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from lipisearch.cli.demo import SAMPLE
from lipisearch.eval.measures import evaluate

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
REQUIRED = {each.name: each for each in map(Requirement, PROJECT["project"]["dependencies"])}


def without_measures(*args):
    code = "import sys; sys.modules['ir_measures'] = sys.modules['pytrec_eval'] = None\n"
    code += "from lipisearch.cli.app import main; main()"
    command = [sys.executable, "-c", code, *args]
    return subprocess.run(command, cwd=SAMPLE, capture_output=True, encoding="utf-8")


def test_the_measures_need_nothing_that_python_3_14_removed(monkeypatch):
    for name in ("Num", "Str", "Bytes", "NameConstant", "Ellipsis"):
        monkeypatch.delattr(ast, name, raising=False)
    means = evaluate({"1": {"a": 1}}, {"1": {"b": 2.0, "a": 1.0}}).means
    assert (means["nDCG@1"], means["MRR"], means["R@10"]) == (0, 0.5, 1)
    names = ["P(rel=1,judged_only=True)@1", "Judged@2", "P_2"]
    means = evaluate({"1": {"a": 1}}, {"1": {"b": 2.0, "a": 1.0}}, names).means
    assert list(means.values()) == [1, 0.5, 0.5]


def test_the_demo_works_without_the_measures():
    result = without_measures("demo")
    assert result.returncode == 0 and "*चाँद* *की* *रात*" in result.stdout
    assert "nDCG" not in result.stdout and "pip install ir-measures" in result.stderr


@pytest.mark.parametrize("args", ["eval qrels.txt x", "experiment docs.jsonl topics.tsv qrels.txt"])
def test_commands_that_need_the_measures_name_the_step_first(args):
    result = without_measures(*args.split())
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and "run `pip install ir-measures`" in line


@pytest.mark.parametrize(
    ("platform", "machine", "has_measures"),
    [
        ("linux", "x86_64", True),
        ("linux", "aarch64", False),
        ("darwin", "arm64", True),
        ("win32", "AMD64", True),
    ],
)
def test_where_the_measures_are_installed(platform, machine, has_measures):
    target = {"sys_platform": platform, "platform_machine": machine}
    assert REQUIRED["ir-measures"].marker.evaluate(target) == has_measures


def test_numba_has_an_upper_bound():
    assert "<" in {clause.operator for clause in REQUIRED["numba"].specifier}
