"""An index on disk: adding documents to it, and searching it."""

from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from lipisearch.errors import LipisearchError, many
from lipisearch.indexer import manifest
from lipisearch.indexer.analyzer import GRAM_SIZES, Analyzer
from lipisearch.indexer.document import Document
from lipisearch.indexer.readers import read_documents
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.indexer.writer import Progress, write
from lipisearch.retrieval.hit import Hit
from lipisearch.retrieval.scorers import BM25, Scorer
from lipisearch.retrieval.searcher import search
from lipisearch.textfile import StrPath


class Index:
    """Sees the commit that was current when it was opened, and its own additions.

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
    def create(cls, path: StrPath, *, gram_sizes: Iterable[int] = GRAM_SIZES) -> "Index":
        """Make an empty index in a folder that is new or empty."""
        if Path(path, manifest.FILE).exists():
            raise LipisearchError(f"{path}: already an index; use Index.open")
        write(Path(path), [], analyzer=Analyzer(gram_sizes))
        return cls(path)

    def __len__(self) -> int:
        return self._snapshot.doc_count

    def add(self, records: Iterable[Mapping[str, Any]], *, lang: str | None = None) -> int:
        """Add all `records` or, on an error, none; return their number.

        A record has `id`, `text` and perhaps `title`; its other fields are kept as metadata.
        It replaces any document with its id. Without `lang`, each one's language is detected.
        """
        documents = (Document.of(record, f"record {n}") for n, record in enumerate(records, 1))
        count = write(self.path, documents, lang)
        self._snapshot = Snapshot(self.path)
        return count

    def get(self, id: str) -> dict[str, Any] | None:
        """The record with this id, as it was added."""
        for segment in self._snapshot.segments:
            if (doc := segment.find(np.array([id]))[0]) >= 0:
                return segment.record(doc)
        return None

    def search(
        self, query: str, k: int = 10, *, scorer: Scorer = BM25(), align: bool = True
    ) -> list[Hit]:
        """The best `k` hits. Without `align`, they are `scorer`'s alone, however weak."""
        return self.search_many([query], k, scorer=scorer, align=align)[0]

    def search_many(
        self, queries: Iterable[str], k: int = 10, *, scorer: Scorer = BM25(), align: bool = True
    ) -> list[list[Hit]]:
        """`search` for each query, faster than one by one."""
        return search(self._snapshot, many(queries), k, scorer, align)


def index_files(
    sources: Iterable[StrPath],
    path: StrPath,
    *,
    lang: str | None = None,
    progress: Progress | None = None,
) -> int:
    """Add the documents of files and folders to the index at `path`; return their number.

    The index is made if there is none. After an error, all is as it was before.
    """
    readers = [read_documents(source) for source in many(sources)]
    return write(Path(path), chain.from_iterable(readers), lang, progress)
