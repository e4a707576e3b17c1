"""An index on disk: adding documents to it, and searching it."""

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from lipisearch.errors import LipisearchError, OnBad, many, refuse
from lipisearch.indexer import writer
from lipisearch.indexer.analyzer import DEFAULT
from lipisearch.indexer.document import Document
from lipisearch.indexer.readers import read_documents
from lipisearch.indexer.readers.layout import Layout
from lipisearch.indexer.segment import encoded
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.indexer.writer import Progress
from lipisearch.limits import MAX_CONDITIONS, MAX_K, MAX_QUERY
from lipisearch.queries.syntax import Query, parse
from lipisearch.retrieval.explanation import Explanation, explain
from lipisearch.retrieval.filters import is_field
from lipisearch.retrieval.hit import Hit
from lipisearch.retrieval.scorers import Scorer, default_scorer
from lipisearch.retrieval.searcher import Ranking, search, search_groups
from lipisearch.textfile import StrPath


class Index:
    """Sees the commit that was current when it was opened, and its own changes.

    >>> index = Index.create("songs.idx")
    >>> index.add([{"id": "1", "title": "चाँद की रात", "text": "फिर आई चाँद की रात"}])
    1
    >>> index.search("chand ki raat")[0].title
    'चाँद की रात'
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self._snapshot = Snapshot(self.path)

    @classmethod
    def open(cls, path: StrPath) -> "Index":
        return cls(path)

    @classmethod
    def create(cls, path: StrPath, *, preset: str = DEFAULT) -> "Index":
        """Make an empty index in a folder that is new or empty."""
        writer.create(Path(path), preset)
        return cls(path)

    def __len__(self) -> int:
        return self._snapshot.doc_count

    @property
    def preset(self) -> str:
        return self._snapshot.preset

    def add(self, records: Iterable[Mapping[str, Any]], *, lang: str | None = None) -> int:
        """Add all `records` or, on an error, none; return their number.

        A record has `id`, `text` and perhaps `title`; its other fields are kept as metadata.
        It replaces any document with its id. Without `lang`, each one's language is detected.
        """
        documents = (Document.of(record, f"record {n}") for n, record in enumerate(records, 1))
        count = writer.add(self.path, documents, lang)
        self._snapshot = Snapshot(self.path)
        return count

    def delete(self, ids: Iterable[str], *, missing_ok: bool = False) -> int:
        """Delete all these documents or, on an error, none; return their number."""
        count = writer.delete(self.path, list(map(str, many(ids))), missing_ok)
        self._snapshot = Snapshot(self.path)
        return count

    def get(self, id: str) -> dict[str, Any] | None:
        """The record with this id, as it was added."""
        for segment in self._snapshot.segments:
            if (doc := segment.find(encoded([str(id)]))[0]) >= 0:
                return segment.record(doc)
        return None

    def search(
        self,
        query: str,
        k: int = 10,
        *,
        scorer: Scorer | None = None,
        align: bool | None = None,
        plain: bool = False,
        collapse: bool = False,
    ) -> list[Hit]:
        """The best `k` hits. `scorer` and `align` default to those of the index's preset.

        Without `align`, the hits are `scorer`'s alone, however weak. With `plain`, quotes, colons
        and minus signs mean nothing. `collapse` moves a hit's copies into its `copies`.
        """
        return self.search_many(
            [query], k, scorer=scorer, align=align, plain=plain, collapse=collapse
        )[0]

    def search_many(
        self,
        queries: Iterable[str],
        k: int = 10,
        *,
        scorer: Scorer | None = None,
        align: bool | None = None,
        plain: bool = False,
        collapse: bool = False,
    ) -> list[list[Hit]]:
        """`search` for each query, faster than one by one."""
        if not 1 <= k <= MAX_K:
            raise LipisearchError(f"k must be at least 1 and at most {MAX_K:,}, not {k}")
        snapshot = self._snapshot
        ranking = Ranking(
            scorer or default_scorer(self.preset),
            self.preset == DEFAULT if align is None else align,
        )
        parsed = [_parsed(snapshot, query, plain) for query in many(queries)]
        if collapse:
            return [search_groups(snapshot, query, k, ranking) for query in parsed]
        return search(snapshot, parsed, k, ranking)

    def explain(self, query: str, *, plain: bool = False) -> Explanation:
        """How `search` reads the query. Each hit's `parts` explain its score."""
        return explain(self._snapshot, _parsed(self._snapshot, query, plain))


def _parsed(snapshot: Snapshot, text: str, plain: bool) -> Query:
    if len(text) > MAX_QUERY:
        raise LipisearchError(f"a query has at most {MAX_QUERY:,} characters, not {len(text):,}")
    query = Query(text) if plain else parse(text, partial(is_field, snapshot))
    if len(query.required) + len(query.excluded) > MAX_CONDITIONS:
        raise LipisearchError(f"a query has at most {MAX_CONDITIONS} phrases and filters")
    return query


def index_files(
    sources: Iterable[StrPath],
    path: StrPath,
    *,
    lang: str | None = None,
    preset: str | None = None,
    layout: Layout = Layout(),
    on_bad: OnBad = refuse,
    progress: Progress | None = None,
) -> int:
    """Add the documents of files and folders to the index at `path`; return their number.

    The index is made, with `preset`, if there is none. After an error, all is as it was before.
    `on_bad` gets the error of each bad record. If it returns, the record is left out.
    """
    readers = [read_documents(source, layout, on_bad) for source in many(sources)]
    return writer.add(Path(path), chain.from_iterable(readers), lang, preset, progress, on_bad)


def reindex(
    path: StrPath,
    *,
    lang: str | None = None,
    preset: str | None = None,
    progress: Progress | None = None,
) -> int:
    """Build the index anew from its stored documents, in one commit; return their number.

    Without `preset` or `lang`, these stay as they were. The language `auto` is detected again.
    """
    return writer.rebuild(Path(path), Path(path), preset, lang, progress)
