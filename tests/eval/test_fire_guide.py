"""The commands of the guide for FIRE, run as they stand."""

import re
from pathlib import Path

from lipisearch.eval.trec import read_qrels, read_run

GUIDE = (Path(__file__).parents[2] / "docs" / "fire.md").read_text("utf-8")


def test_the_guide_ends_in_runs_and_a_table(cli):
    for line in (
        "".join(re.findall(r"```sh\n(.*?)```", GUIDE, re.S)).replace("\\\n", "").splitlines()
    ):
        cli(line.removeprefix("lipisearch "))
    reranked, given = read_run("rerank.run"), read_run("rm3.run")
    assert len(given) == 30 and all(reranked[qid].keys() == given[qid].keys() for qid in given)
    assert read_qrels("more-qrels.txt") == read_qrels("qrels.txt")
    assert re.search(r"^Ours & .*uparrow", Path("table.tex").read_text("utf-8"), re.M)
