"""The retrieval collections, their query sets, and nDCG@10 on them."""

import gzip
import json
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import english
from benchmarks.slips import SLIPS, with_slip
from lipisearch import Index, index_files
from lipisearch.eval.measures import Evaluation, evaluate
from lipisearch.eval.trec import Qrels, Run, read_qrels
from lipisearch.indexer.analysis.presets import DEFAULT
from lipisearch.queries.topics import read_topics

MEASURE, K = "nDCG@10", 10


class QuerySet(NamedTuple):
    collection: str
    name: str
    first_step: float | None = None
    target: float | None = None


class Topics(NamedTuple):
    """One split of a query set."""

    collection: str
    name: str
    queries: dict[str, str]
    qrels: Qrels

    def evaluate(self, run: Run) -> Evaluation:
        return evaluate(self.qrels, run, [MEASURE])

    def search(self, index: Index, **options: Any) -> Evaluation:
        found = index.search_many(self.queries.values(), K, plain=True, **options)
        rows = zip(self.queries, found, strict=True)
        return self.evaluate({qid: {hit.id: hit.score for hit in hits} for qid, hits in rows})


QUERY_SETS = [
    QuerySet("hi-songs", "roman-to-native", 0.88, 0.95),
    QuerySet("hi-songs", "native-to-roman", 0.88, 0.95),
    QuerySet("hi-songs", "mixed-titles", 0.97, 0.985),
    QuerySet("bn-songs", "poem-titles", 0.84, 0.92),
    QuerySet("bn-songs", "song-titles", 0.97, 0.985),
    QuerySet("bn-posts", "native-to-roman", 0.91, 0.965),
    QuerySet("hi-qa", "questions", 0.89, 0.93),
]
CATALOGUE_SETS = [
    QuerySet("hi-catalogue", "line-and-name", 0.97, 0.985),
    QuerySet("hi-catalogue", "line-and-wish", 0.97, 0.99),
    QuerySet("hi-catalogue", "names", 0.9, 0.94),
]
CODE_MIXED_SETS = [
    QuerySet("hi-qa", "hinglish", 0.8, 0.84),
    QuerySet("hi-qa", "english", 0.8, 0.85),
]
INDIC_SETS = [
    QuerySet("indic-songs", "ur", target=0.97),
    QuerySet("indic-songs", "devanagari-to-urdu", target=0.97),
    QuerySet("indic-songs", "ta", target=0.96),
    QuerySet("indic-songs", "ml", target=0.97),
    QuerySet("indic-songs", "te", target=0.99),
    QuerySet("indic-songs", "kn", target=0.99),
    QuerySet("indic-songs", "pa", target=0.995),
    QuerySet("indic-songs", "mr", target=0.995),
    QuerySet("indic-songs", "native-to-roman", target=0.96),
]
ALL_SETS = [*QUERY_SETS, *CATALOGUE_SETS, *CODE_MIXED_SETS, *INDIC_SETS]
FRAGMENTS = QUERY_SETS[:2]
ENGLISH = QuerySet(english.COLLECTION, english.SET)


def documents_path(data: Path, collection: str) -> Path:
    return data / "collections" / collection / "docs.jsonl.gz"


def read_documents(data: Path, collection: str) -> list[dict[str, Any]]:
    with gzip.open(documents_path(data, collection), "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def load(data: Path, query_set: QuerySet, split: str) -> Topics:
    stem = data / "collections" / query_set.collection / f"{query_set.name}.{split}"
    return Topics(*query_set[:2], read_topics(f"{stem}.topics.tsv"), read_qrels(f"{stem}.qrels"))


def load_slips(data: Path, split: str) -> list[Topics]:
    """The lyrics fragments that are long enough, once with each kind of typing slip."""
    sets = [load(data, query_set, split) for query_set in FRAGMENTS]
    qrels = {f"{s.name} {qid}": judged for s in sets for qid, judged in s.qrels.items()}
    slipped = {
        slip: {f"{s.name} {qid}": q for s in sets for qid, q in with_slip(s.queries, slip).items()}
        for slip in SLIPS
    }
    return [
        Topics(sets[0].collection, slip, queries, {qid: qrels[qid] for qid in queries})
        for slip, queries in slipped.items()
    ]


def build(
    data: Path, sets: Iterable[Topics], scratch: Path, preset: str = DEFAULT
) -> dict[str, Index]:
    """The index of each set's collection. An index that is already in `scratch` is reused."""
    paths = {topics.collection: scratch / preset / topics.collection for topics in sets}
    for name, path in paths.items():
        if not path.exists():
            index_files([documents_path(data, name)], path, preset=preset)
    return {name: Index(path) for name, path in paths.items()}


def shuffled(data: Path, collection: str, split: str) -> Topics:
    """All of a collection's sets as one, in a random order."""
    sets = [load(data, x, split) for x in QUERY_SETS if x.collection == collection]
    queries = [(f"{x.name} {qid}", query) for x in sets for qid, query in x.queries.items()]
    random.Random(split).shuffle(queries)
    qrels = {f"{x.name} {qid}": judged for x in sets for qid, judged in x.qrels.items()}
    return Topics(collection, split, dict(queries), qrels)
