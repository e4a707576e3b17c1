"""Qrels and runs in TREC's formats."""

import math
from collections.abc import Iterator

from lipisearch.errors import LipisearchError
from lipisearch.textfile import StrPath, read_lines

Qrels = dict[str, dict[str, int]]
"""Relevance grades by topic, then by document."""
Run = dict[str, dict[str, float]]
"""Scores by topic, then by document."""

RUN_TAG = "lipisearch"


def read_qrels(path: StrPath) -> Qrels:
    qrels: Qrels = {}
    for place, (qid, _, doc, grade) in _rows(path, "topic 0 document grade"):
        if not grade.removeprefix("-").isdecimal() or len(grade) > 6:
            raise LipisearchError(f"{place}: the grade {grade!r} is not a small whole number")
        if qrels.setdefault(qid, {}).setdefault(doc, int(grade)) != int(grade):
            raise LipisearchError(f"{place}: {doc!r} has two different grades for topic {qid!r}")
    if not qrels:
        raise LipisearchError(f"{path}: no judgments")
    return qrels


def read_run(path: StrPath) -> Run:
    run: Run = {}
    for place, (qid, _, doc, _, score, _) in _rows(path, "topic Q0 document rank score tag"):
        scores = run.setdefault(qid, {})
        if doc in scores:
            raise LipisearchError(f"{place}: {doc!r} is listed twice for topic {qid!r}")
        try:
            scores[doc] = float(score)
        except ValueError:
            scores[doc] = math.nan
        if math.isnan(scores[doc]):
            raise LipisearchError(f"{place}: the score {score!r} is not a number")
    return run


def _rows(path: StrPath, layout: str) -> Iterator[tuple[str, list[str]]]:
    count = len(layout.split())
    for number, line in read_lines(path):
        if fields := line.split():
            if len(fields) != count:
                raise LipisearchError(f"{path}:{number}: expected {count} fields: {layout}")
            yield f"{path}:{number}", fields


def run_lines(run: Run) -> Iterator[str]:
    """The lines of a run file. Scores are written in full, so that no new ties arise."""
    for doc in {doc for scores in run.values() for doc in scores}:
        if " " in doc:
            raise LipisearchError(f"the id {doc!r} has a space, which a TREC run cannot hold")
    return (
        f"{qid} Q0 {doc} {rank} {score:.9g} {RUN_TAG}\n"
        for qid, scores in run.items()
        for rank, (doc, score) in enumerate(scores.items(), 1)
    )
