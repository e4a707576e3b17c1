"""An index as PyTerrier transformers. They need the `pyterrier` extra, and no Java."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd
import pyterrier as pt

from lipisearch.errors import LipisearchError
from lipisearch.eval.reranking import report_lacking, reranked
from lipisearch.eval.runs import search_topics
from lipisearch.eval.systems import System
from lipisearch.formats.textfile import StrPath
from lipisearch.index import Index
from lipisearch.indexer.document import searchable
from lipisearch.queries.synonyms import Synonyms
from lipisearch.retrieval.feedback import Feedback
from lipisearch.retrieval.lexical.scorers import Scorer
from lipisearch.settings import Settings

_ALL_FIELDS = "*"


class Retriever(pt.Transformer):
    """From `qid` and `query` to `docno`, `score` and `rank`. Queries are plain text.

    Given another retriever's results, it reranks exactly those. With `text`, it adds each hit's
    `title` and `text`. The other options are those of `Index.search`.
    """

    def __init__(
        self,
        index: Index | StrPath,
        num_results: int = 1000,
        *,
        scorer: Scorer | None = None,
        align: bool | None = None,
        settings: Settings | None = None,
        feedback: Feedback | None = None,
        translate: bool = True,
        synonyms: Synonyms | None = None,
        encoder: bool = True,
        text: bool = False,
    ) -> None:
        self.index = index if isinstance(index, Index) else Index.open(index)
        self.num_results, self.text = num_results, text
        # As attributes, these can be set by `pt.GridSearch`.
        self.scorer, self.align, self.settings = scorer, align, settings
        self.feedback, self.translate, self.synonyms = feedback, translate, synonyms
        self.encoder = encoder

    @property
    def _options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in System().options()}

    def __repr__(self) -> str:
        return f"lipisearch({self.index.preset})"

    def text_loader(
        self, fields: list[str] | str = _ALL_FIELDS, *, verbose: bool = False
    ) -> "TextLoader":
        """PyTerrier's protocol for `pt.text.get_text`."""
        return TextLoader(self.index, fields, verbose=verbose)

    def transform(self, frame: pd.DataFrame) -> pd.DataFrame:
        with pt.validate.any(frame) as check:
            check.query_frame(extra_columns=["query"], mode="retrieve")
            check.result_frame(extra_columns=["query"], mode="rerank")
        hits = list(self._retrieved(frame) if check.mode == "retrieve" else self._reranked(frame))
        rows, docs, scores, ranks = map(list, zip(*hits, strict=True)) if hits else [[]] * 4
        found = frame.iloc[rows].assign(docno=docs, score=scores, rank=ranks).reset_index(drop=True)
        return self.text_loader(["title", "text"])(found) if self.text else found

    def _retrieved(self, topics: pd.DataFrame) -> Iterator[tuple[int, str, float, int]]:
        """For each hit: the row of the input that it extends, its id, its score and its rank."""
        queries = {str(row): query for row, query in enumerate(topics["query"])}
        for row, scores in search_topics(self.index, queries, self.num_results, **self._options):
            for rank, (doc, score) in enumerate(scores.items()):
                yield int(row), doc, score, rank

    def _reranked(self, results: pd.DataFrame) -> Iterator[tuple[int, str, float, int]]:
        unknown: list[str] = []
        for _, topic in results.reset_index(drop=True).groupby("qid", sort=False):
            if "score" in topic:
                topic = topic.sort_values("score", ascending=False, kind="stable")
            rows = dict(zip(map(str, topic["docno"]), topic.index, strict=True))
            scores, lacking = reranked(self.index, topic["query"].iloc[0], [*rows], **self._options)
            unknown += lacking
            for rank, (doc, score) in enumerate(scores.items()):
                yield rows[doc], doc, score, rank
        report_lacking(unknown)


class TextLoader(pt.Transformer):
    """Adds fields of the stored record to each row with a `docno`: `title`, `text` or metadata.

    A title or a text that a document lacks is empty, and any other field is None.
    """

    def __init__(
        self, index: Index, fields: list[str] | str = _ALL_FIELDS, *, verbose: bool = False
    ) -> None:
        self.index, self.fields, self.verbose = index, fields, verbose

    def __repr__(self) -> str:
        return f"lipisearch.text_loader({self.fields!r})"

    def transform(self, frame: pd.DataFrame) -> pd.DataFrame:
        pt.validate.columns(frame, includes=["docno"])
        docs = list(map(str, frame["docno"]))
        distinct = pt.tqdm(dict.fromkeys(docs), unit="doc", disable=not self.verbose)
        records = {doc: self._record(doc) for doc in distinct}
        names: Iterable[str] = [self.fields] if isinstance(self.fields, str) else self.fields
        if self.fields == _ALL_FIELDS:
            # Metadata must not replace a column such as `score` or `query`.
            stored = (name for record in records.values() for name in record if name != "id")
            names = ["title", "text", *(x for x in dict.fromkeys(stored) if x not in frame)]
        return frame.assign(**{name: [records[doc].get(name) for doc in docs] for name in names})

    def _record(self, doc: str) -> dict[str, Any]:
        if (record := self.index.get(doc)) is None:
            raise LipisearchError(f"{self.index.path}: no document has the id {doc!r}")
        return record | dict(zip(("title", "text"), searchable(record), strict=True))
