"""Qrels and runs in TREC's formats."""

import pickle
import re
import tempfile
from array import array
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from typing import IO

from lipisearch.errors import LipisearchError
from lipisearch.eval.trec_layout import COMMENT, QRELS, RUN
from lipisearch.eval.trec_rows import read_rows
from lipisearch.formats.atomic import reported_as
from lipisearch.formats.textfile import StrPath, name_of

Qrels = dict[str, dict[str, int]]
"""Relevance grades by topic, then by document."""
Run = dict[str, dict[str, float]]
"""Scores by topic, then by document."""
RunView = Mapping[str, dict[str, float]]
"""A `Run`, or one that `open_run` keeps on the disk."""
RunStream = Iterable[tuple[str, dict[str, float]]]
"""A run that comes one topic at a time, so that it need not fit in memory."""

RUN_TAG = "lipisearch"

MAX_GRADE = 1_000_000
"""trec_eval allocates a counter for every grade up to the highest."""
_SPOOL_BYTES = 1 << 23
"""A run that takes more than this waits in a temporary file while it is read."""
_BLANK = re.compile(r"\s", re.ASCII)


def read_qrels(path: StrPath, *more: StrPath) -> Qrels:
    """Read TREC's four columns, BEIR's three, a table with a header, or a pool's sheet.

    The judgments of several files are joined. They must agree wherever they overlap.
    """
    qrels: Qrels = {}
    for each in (path, *more):
        for origin, qid, doc, grade in read_rows(each, QRELS):
            if not (grade.is_integer() and abs(grade) < MAX_GRADE):
                problem = f"the grade '{grade:g}' is not a small whole number"
            elif (other := qrels.setdefault(qid, {}).setdefault(doc, int(grade))) != grade:
                problem = f"{doc!r} has two different grades for topic {qid!r}"
                problem += f", {other} and {grade:g}"
            else:
                continue
            raise LipisearchError(f"{origin}: {problem}")
    if not qrels:
        raise LipisearchError(f"{name_of(path)}: no judgments")
    return qrels


def read_run(path: StrPath) -> Run:
    """Read TREC's six columns, or a table with a header."""
    return dict(stream_run(path))


def stream_run(path: StrPath) -> Iterator[tuple[str, dict[str, float]]]:
    """`read_run`, with only one topic in memory at a time."""
    with open_run(path) as run:
        yield from run.items()


@contextmanager
def open_run(path: StrPath) -> Iterator[RunView]:
    """A run file as a mapping that loads a topic's scores each time that they are asked for.

    A topic's lines may lie anywhere in the file, and a pipe can be read only once. So each block of
    lines with one topic is set aside, and a topic's blocks are joined when they are needed.
    """
    blocks: dict[str, array[int]] = {}
    with tempfile.SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        with reported_as("the temporary folder"):
            for qid, rows in groupby(read_rows(path, RUN), itemgetter(1)):
                blocks.setdefault(qid, array("q")).append(spool.tell())
                pickle.dump([(origin, doc, score) for origin, _, doc, score in rows], spool)
            spool.flush()
        yield _SpooledRun(spool, blocks)


class _SpooledRun(Mapping[str, dict[str, float]]):
    def __init__(self, spool: IO[bytes], blocks: Mapping[str, Iterable[int]]) -> None:
        self._spool, self._blocks = spool, blocks

    def __iter__(self) -> Iterator[str]:
        return iter(self._blocks)

    def __len__(self) -> int:
        return len(self._blocks)

    def __contains__(self, qid: object) -> bool:
        return qid in self._blocks

    def __getitem__(self, qid: str) -> dict[str, float]:
        scores: dict[str, float] = {}
        for offset in self._blocks[qid]:
            self._spool.seek(offset)
            for origin, doc, score in pickle.load(self._spool):
                if doc in scores:
                    raise LipisearchError(f"{origin}: {doc!r} is listed twice for topic {qid!r}")
                scores[doc] = score
        return scores


def ranking_of(scores: Mapping[str, float]) -> list[str]:
    """A topic's documents in trec_eval's order: by falling score, and ties by falling id."""
    return [doc for _, doc in sorted(zip(scores.values(), scores, strict=True), reverse=True)]


def topics_of(run: RunView | RunStream) -> RunStream:
    return run.items() if isinstance(run, Mapping) else run


def run_lines(run: RunView | RunStream, tag: str = RUN_TAG) -> Iterator[str]:
    """The lines of a run file. Scores are written in full, so that no new ties arise."""
    check_tag(tag)
    for qid, scores in topics_of(run):
        _check_ids(qid, scores)
        values = list(scores.values())
        # Nine digits tell any two 32-bit floats apart. Other numbers are written as Python does.
        digits = ".9g" if array("f", values).tolist() == values else ""
        for rank, (doc, score) in enumerate(scores.items(), 1):
            yield f"{qid} Q0 {doc} {rank} {score:{digits}} {tag}\n"


def qrels_lines(qrels: Qrels) -> Iterator[str]:
    """The lines of a qrels file in TREC's four columns."""
    for qid, grades in qrels.items():
        _check_ids(qid, grades)
        yield from (f"{qid} 0 {doc} {grade}\n" for doc, grade in grades.items())


def check_tag(tag: str) -> None:
    if tag.split() != [tag] or not tag.isprintable():
        raise LipisearchError(f"a run's tag is one word, not {tag[:60]!r}")


def _check_ids(qid: str, docs: Iterable[str]) -> None:
    """Refuse an id that would not be read back from a run file."""
    if str(qid).startswith(COMMENT) or _BLANK.search(str(qid)):
        problem = f"starts with {COMMENT} or has a space, which a TREC run cannot hold"
        raise LipisearchError(f"the topic id {qid!r} {problem}; give the topic another id")
    for doc in filter(_BLANK.search, docs):
        problem = "has a space, which a TREC run cannot hold; index it under another id"
        raise LipisearchError(f"the id {doc!r} {problem}")
