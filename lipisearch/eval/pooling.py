"""Pooling: the runs' best hits that nobody has judged yet, as a sheet for judges."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from lipisearch.errors import LipisearchError
from lipisearch.eval import spreadsheets
from lipisearch.eval.pool_sheet import KEY, Pooled, key_of
from lipisearch.eval.trec import Qrels, RunStream, RunView, ranking_of, topics_of
from lipisearch.formats import atomic
from lipisearch.formats.messages import log
from lipisearch.formats.textfile import StrPath, expanded
from lipisearch.formats.wording import counted, listed
from lipisearch.index import Index
from lipisearch.indexer.document import searchable
from lipisearch.retrieval.hit import Hit

Pool = dict[str, list[str]]
"""The documents to judge, by topic."""

DEPTH = 10
CHARACTERS = 3000
"""Of a longer text, a judge sees this much, around the part that matches the query."""
_WIDTHS = dict(zip(Pooled._fields, (8, 16, 7, 24, 24, 32, 24, 90, 24, 10), strict=True))


def unjudged(
    runs: Iterable[RunView | RunStream], qrels: Qrels | None = None, depth: int = DEPTH
) -> Pool:
    """Each run's best `depth` hits that `qrels` lack, by id, which hides their ranks and runs."""
    found: dict[str, set[str]] = {}
    for qid, scores in chain.from_iterable(map(topics_of, runs)):
        found.setdefault(qid, set()).update(ranking_of(scores)[:depth])
    judged = qrels or {}
    return {qid: sorted(docs - judged.get(qid, {}).keys()) for qid, docs in found.items()}


def sheet_rows(
    pool: Pool,
    index: Index,
    statements: Mapping[str, Mapping[str, str]],
    characters: int = CHARACTERS,
) -> Iterator[Pooled]:
    """A row for each pooled document of these topics, which come from `read_statements`."""
    if pool and statements.keys().isdisjoint(pool):
        raise LipisearchError("the runs have none of the topics: they have other ids")
    if others := [qid for qid in pool if qid not in statements]:
        log.warning("Left out the runs' topics that are not among the topics: %s", listed(others))
    unknown: dict[str, None] = {}
    for qid, statement in statements.items():
        if not (docs := pool.get(qid)):
            continue
        asked = [statement.get(tag, "") for tag in ("title", "desc", "narr")]
        (hits,) = index.search_many(asked[:1], len(docs), plain=True, among=docs)
        found = {hit.id: hit for hit in hits}
        for doc in docs:
            if doc not in found:
                unknown[doc] = None
            shown = _shown(found[doc], characters) if doc in found else ("", "", "")
            yield Pooled._make([qid, doc, "", *asked, *shown, key_of(qid, doc)])
    if unknown:
        count = counted(len(unknown), "pooled document")
        log.warning("The index lacks %s, whose rows have no text: %s", count, listed(list(unknown)))


def _shown(hit: Hit, characters: int) -> tuple[str, str, str]:
    """The title, the text and the metadata."""
    title, text = searchable(hit.document)
    if len(text) > characters:
        start = min(max(hit.position.start - characters // 3, 0), len(text) - characters)
        end = start + characters
        text = "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
    values = hit.metadata.items()
    metadata = "\n".join(
        f"{name}: {_plain(value)}" for name, value in values if value not in (None, "")
    )
    return title[:characters], text, metadata[:characters]


def _plain(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def write_sheet(path: StrPath, rows: Iterable[Pooled]) -> None:
    """Write a workbook if the name ends in `.xlsx`, TSV for `.tsv`, and otherwise CSV.

    A file that exists is refused, since it may hold judges' work.
    """
    target = expanded(path)
    if target.exists() and not atomic.is_stream(target):
        raise LipisearchError(f"{path}: exists, and may hold judgments; give a new name")
    if (suffix := target.suffix.lower()) == ".xlsx":
        spreadsheets.write_workbook(target, _WIDTHS, rows, ids=("topic", "document", KEY))
    else:
        lines = sheet_lines(rows, "\t" if suffix == ".tsv" else ",")
        atomic.write_file(Path(path), chain([spreadsheets.BYTE_ORDER_MARK], lines))


def sheet_lines(rows: Iterable[Sequence[str]], delimiter: str = ",") -> Iterator[str]:
    """The sheet as text, with a slash for each line break."""
    flat = ([" / ".join(filter(str.strip, cell.splitlines())) for cell in row] for row in rows)
    return spreadsheets.csv_lines(Pooled._fields, flat, delimiter)
