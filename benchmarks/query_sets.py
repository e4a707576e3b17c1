"""The retrieval collections, their query sets, and nDCG@10 on them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from lipisearch import Hit, Index, index_files
from lipisearch.eval.measures import evaluate
from lipisearch.eval.trec import read_qrels
from lipisearch.queries.topics import read_topics


class QuerySet(NamedTuple):
    collection: str
    name: str
    first_step: float
    target: float

    def path(self, data: Path, split: str, suffix: str) -> Path:
        return data / "collections" / self.collection / f"{self.name}.{split}.{suffix}"

    def ndcg(
        self, data: Path, split: str, search: Callable[[Sequence[str]], list[list[Hit]]]
    ) -> float:
        topics = read_topics(self.path(data, split, "topics.tsv"))
        found = zip(topics, search(list(topics.values())), strict=True)
        run = {qid: {hit.id: hit.score for hit in hits} for qid, hits in found}
        return evaluate(read_qrels(self.path(data, split, "qrels")), run).means["nDCG@10"]


QUERY_SETS = [
    QuerySet("hi-songs", "roman-to-native", 0.88, 0.95),
    QuerySet("hi-songs", "native-to-roman", 0.88, 0.95),
    QuerySet("hi-songs", "mixed-titles", 0.97, 0.985),
    QuerySet("bn-songs", "poem-titles", 0.84, 0.92),
    QuerySet("bn-songs", "song-titles", 0.97, 0.985),
    QuerySet("bn-posts", "native-to-roman", 0.91, 0.965),
    QuerySet("hi-qa", "questions", 0.89, 0.93),
]


def documents_path(data: Path, collection: str) -> Path:
    return data / "collections" / collection / "docs.jsonl.gz"


def build_indexes(data: Path, scratch: Path) -> dict[str, Index]:
    """Every collection, indexed with default settings."""
    names = dict.fromkeys(query_set.collection for query_set in QUERY_SETS)
    for name in names:
        index_files([documents_path(data, name)], scratch / name)
    return {name: Index.open(scratch / name) for name in names}
