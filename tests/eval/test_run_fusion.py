import importlib.util
import json
import os
import random
import subprocess
import sys
from math import inf

import pytest
from typer import BadParameter

from lipisearch import LipisearchError
from lipisearch.eval.fusion import fuse_runs
from lipisearch.eval.trec import read_run
from lipisearch.retrieval.fusion import NORMS, Fusion

A, B = {"1": {"x": 4.0, "y": 2.0, "z": 1.0}}, {"1": {"w": -3.0, "y": -1.0}}


def fused(runs, *arguments, **options):
    return dict(fuse_runs(dict(zip("abc", runs, strict=False)), Fusion(*arguments, **options)))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"constant": 0}, {"y": 1 / 2 + 1, "x": 1, "w": 1 / 2, "z": 1 / 3}),
        ({"weights": [3, 1]}, {"y": 3 / 62 + 1 / 61, "x": 3 / 61, "z": 3 / 63, "w": 1 / 62}),
        ({"method": "weighted", "weights": [3, 1]}, {"x": 3, "y": 2, "z": 0, "w": 0}),
        ({"method": "weighted", "norm": "sum"}, {"y": 1.25, "x": 0.75, "z": 0, "w": 0}),
        ({"method": "weighted", "norm": "none"}, {"x": 4, "z": 1, "y": 1, "w": -3}),
        ({"method": "mnz"}, {"y": 2 * (1 / 3 + 1), "x": 1, "z": 0, "w": 0}),
    ],
)
def test_by_hand(options, expected):
    scores = fused([A, B], **options)["1"]
    assert scores == pytest.approx(expected) and list(scores) == list(expected)


RANX = """
import json, sys
from ranx import Run, fuse
runs, cases = json.load(sys.stdin)
found = [fuse([Run(x) for x in runs], *case).to_dict() for case in cases]
json.dump(found, sys.stdout)
"""


def test_fusion_agrees_with_ranx(need):
    need(importlib.util.find_spec("ranx"), "the peers extra")
    rng, weights = random.Random(0), [0.5, 0.2, 0.3]
    runs = [
        {q: {f"d{n}": rng.uniform(0.1, 9) for n in rng.sample(range(30), 12)} for q in "123"}
        for _ in weights
    ]
    theirs = {"z-score": "zmuv", "none": None}
    cases = {Fusion(constant=7): (None, "rrf", {"k": 7}), Fusion("mnz"): ("min-max", "mnz")}
    for norm in NORMS:
        cases[Fusion("weighted", tuple(weights), norm)] = (
            theirs.get(norm, norm),
            "wsum",
            {"weights": weights},
        )
    output = subprocess.check_output(
        [sys.executable, "-c", RANX],
        input=json.dumps([runs, list(cases.values())]).encode(),
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},  # it would compile for minutes
    )
    for fusion, expected in zip(cases, json.loads(output), strict=True):
        for qid, scores in fuse_runs(dict(zip("abc", runs, strict=True)), fusion):
            assert scores == pytest.approx(expected[qid]), fusion


def test_a_single_hit_still_counts():
    assert fused([A, {"1": {"z": 7.0}}], "weighted")["1"] == {"z": 1, "x": 1, "y": 1 / 3}


def test_the_order_of_runs_and_lines_does_not_matter():
    rng = random.Random(1)
    runs = [{"1": {f"d{n}": float(rng.randrange(4)) for n in range(30)}} for _ in range(3)]
    turned = [{"1": dict(reversed(run["1"].items()))} for run in reversed(runs)]
    assert list(fused(runs)["1"].items()) == list(fused(turned)["1"].items())


@pytest.mark.parametrize(
    ("run", "norm", "message"),
    [(B, "max", "b, topic 1: no score is positive"), ({"1": {"x": inf}}, "sum", "is infinite")],
)
def test_scores_that_a_norm_cannot_take(run, norm, message):
    with pytest.raises(LipisearchError, match=message):
        fused([A, run], "weighted", norm=norm)


def test_the_command(cli, file, caplog):
    file("1 Q0 x 1 4 a\n007 Q0 x 1 1 a\n1 Q0 y 2 2 a\n", "a.run")
    file("1 Q0 y 1 9 b\n", "b.run")
    assert cli("fuse a.run b.run --constant 0 --tag both -k 1") == (
        "1 Q0 y 1 1.5 both\n007 Q0 x 1 1 both\n"
    )
    assert caplog.messages == ["b.run lacks topics, which get the other runs' hits: 007"]
    cli("fuse a.run b.run --weights 3,1 --output c.run")
    assert read_run("c.run") == {"1": {"x": 3, "y": 1}, "007": {"x": 3}}


@pytest.mark.parametrize(
    "options",
    ["", "a.run", "b.run --weights 1", "b.run --weights 1,x", "b.run --method rrf --norm max"],
)
def test_mistakes_on_the_command_line(cli, options):
    with pytest.raises(BadParameter):
        cli(f"fuse a.run {options}")
