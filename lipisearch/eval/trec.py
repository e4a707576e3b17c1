"""Qrels and runs in TREC's formats."""

import math
from collections.abc import Iterator, Mapping
from itertools import chain

from lipisearch.errors import LipisearchError
from lipisearch.tables import column_key, find_header, split
from lipisearch.textfile import StrPath, name_of, read_lines

Qrels = dict[str, dict[str, int]]
"""Relevance grades by topic, then by document."""
Run = dict[str, dict[str, float]]
"""Scores by topic, then by document."""

RUN_TAG = "lipisearch"

_COLUMNS = {
    "topic": ("topic", "topicid", "qid", "queryid", "query"),
    "document": ("document", "documentid", "doc", "docid", "docno", "corpusid"),
    "grade": ("grade", "relevance", "rel", "label", "score", "judgment"),
    "score": ("score",),
}
"""What a header may call each column that is read."""


def read_qrels(path: StrPath) -> Qrels:
    """Also in BEIR's three columns, and under a header."""
    qrels: Qrels = {}
    for place, fields in _rows(path, "topic 0 document grade", optional="0"):
        qid, doc, grade = fields[0], fields[-2], _number(fields[-1])
        if not (grade.is_integer() and abs(grade) < 1e6):
            raise LipisearchError(f"{place}: the grade {fields[-1]!r} is not a small whole number")
        if qrels.setdefault(qid, {}).setdefault(doc, int(grade)) != grade:
            raise LipisearchError(f"{place}: {doc!r} has two different grades for topic {qid!r}")
    if not qrels:
        raise LipisearchError(f"{name_of(path)}: no judgments")
    return qrels


def read_run(path: StrPath) -> Run:
    run: Run = {}
    for place, (qid, _, doc, _, score, _) in _rows(path, "topic Q0 document rank score tag"):
        scores = run.setdefault(qid, {})
        if doc in scores:
            raise LipisearchError(f"{place}: {doc!r} is listed twice for topic {qid!r}")
        scores[doc] = _number(score)
        if math.isnan(scores[doc]):
            raise LipisearchError(f"{place}: the score {score!r} is not a number")
    return run


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _rows(path: StrPath, layout: str, optional: str = "") -> Iterator[tuple[str, list[str]]]:
    """Fields stand between blanks or, as a spreadsheet saves them, commas or semicolons.

    Every line has as many as the first, so that one cut short is not read in a shorter layout.
    """
    names, source = layout.split(), name_of(path)
    counts, delimiter = {len(names), len(names) - (optional in names)}, None
    header, lines = find_header(read_lines(path), lambda cells: bool(_order(cells, names)), "\t,; ")
    order = _order(split(next(lines)[1], header), names) if header else None
    for number, line in lines:
        if not line.strip(" \t\r\n,;") or line.startswith("# "):
            continue
        if delimiter is None:
            if line.split()[1:2] in (["0"], ["Q0"]) and not header:  # the full layout, cut or not
                counts = {len(names)}
            fitting = (d for d in ("\t", " ", ",", ";") if len(_fields(line, d)) in counts)
            delimiter = header or next(fitting, " ")
        fields = split(line, header) if header else _fields(line, delimiter)
        if order and len(fields) > max(order) and all(fields[place] for place in order):
            fields = [fields[place] for place in order]
        elif order or len(fields) not in counts or not all(fields):
            shown = layout if len(names) in counts and not order else layout.replace(" 0", "")
            problem = f"expected {len(shown.split())} fields ({shown}), not {line.strip()[:40]!r}"
            raise LipisearchError(f"{source}:{number}: {problem}")
        counts = {len(fields)}
        yield f"{source}:{number}", fields


def _fields(line: str, delimiter: str) -> list[str]:
    if delimiter in " \t" and '"' not in line:
        return line.split()
    return split(line, delimiter)


def _order(header: list[str], names: list[str]) -> list[int] | None:
    """The column of each name, if this is a header with all that are read. Others get column 0."""
    keys = list(map(column_key, header))
    places = [
        next((i for i, key in enumerate(keys) if key in _COLUMNS.get(x, keys)), -1) for x in names
    ]
    return None if -1 in places else places


def run_lines(run: Run) -> Iterator[str]:
    """The lines of a run file. Scores are written in full, so that no new ties arise."""
    for doc in set[str]().union(*run.values()):
        if " " in doc:
            problem = "has a space, which a TREC run cannot hold; index it under another id"
            raise LipisearchError(f"the id {doc!r} {problem}")
    return chain.from_iterable(map(_topic_lines, run, run.values()))


def _topic_lines(qid: str, scores: Mapping[str, float]) -> list[str]:
    rows = enumerate(scores.items(), 1)
    return [f"{qid} Q0 {doc} {n} {score:.9g} {RUN_TAG}\n" for n, (doc, score) in rows]
