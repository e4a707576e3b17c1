"""Reading topics from `qid<TAB>query` files and from FIRE's `<top>` files."""

from collections.abc import Iterator

from lipisearch import sgml
from lipisearch.errors import LipisearchError
from lipisearch.textfile import StrPath, read_lines

_HEADERS = {"qid", "id", "topic", "query_id", "query-id"}

_Lines = list[tuple[int, str]]


def read_topics(path: StrPath) -> dict[str, str]:
    """Each topic's query by its id, in the file's order. A FIRE topic's query is its title."""
    lines = [(number, line) for number, line in read_lines(path) if line.strip()]
    is_fire = bool(lines) and lines[0][1].lstrip().startswith("<")
    topics: dict[str, str] = {}
    for number, qid, query in _fire(lines, path) if is_fire else _tsv(lines, path):
        if len(qid.split()) != 1 or not qid.isprintable():
            raise LipisearchError(f"{path}:{number}: the topic id {qid[:60]!r} is not one word")
        if qid in topics:
            raise LipisearchError(f"{path}:{number}: topic {qid} is given twice")
        topics[qid] = query
    if not topics:
        raise LipisearchError(f"{path}: no topics")
    return topics


def _tsv(lines: _Lines, path: StrPath) -> Iterator[tuple[int, str, str]]:
    for number, line in lines:
        qid, tab, query = line.partition("\t")
        if not tab:
            raise LipisearchError(f"{path}:{number}: expected a topic id, a tab and the query")
        if number != lines[0][0] or qid.strip().lower() not in _HEADERS:
            yield number, qid.strip(), query.strip()


def _fire(lines: _Lines, path: StrPath) -> Iterator[tuple[int, str, str]]:
    for number, body in sgml.records(lines, "top", path):
        qid, title = (sgml.take(body, tag)[0] for tag in ("num", "title"))
        if not (qid and title):
            raise LipisearchError(f"{path}:{number}: this <top> needs a <num> and a <title>")
        yield number, qid.removeprefix("Number:").strip(), title
