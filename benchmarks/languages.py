"""Search in ten languages: indic-songs, Gujarati queries, and three collections in one index."""

import argparse
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks import dakshina_queries
from benchmarks.query_sets import (
    INDIC_SETS,
    MEASURE,
    QUERY_SETS,
    K,
    Topics,
    build,
    load,
    read_documents,
)
from benchmarks.report import print_table
from lipisearch import Analyzer, Index
from lipisearch.eval.measures import Evaluation
from lipisearch.indexer.analysis.terms import KIND_SHIFT, SKELETON

TOGETHER = ("hi-songs", "bn-songs", "indic-songs")
SETS = [x for x in (*INDIC_SETS, *QUERY_SETS) if x.collection in TOGETHER]
COPY_OVERLAP = 0.5
"""Two documents are copies if they share this fraction of the skeletons of the one with fewer."""
FEWEST_SKELETONS = 20


class Together:
    """An index of several collections. A document's id is its collection, a slash and its own."""

    def __init__(self, data: Path, path: Path) -> None:
        self._documents = {
            f"{name}/{document['id']}": document
            for name in TOGETHER
            for document in read_documents(data, name)
        }
        self.index = index_of(path, (x | {"id": id} for id, x in self._documents.items()))
        self._skeletons = cache(self._skeletons_of)

    def search(self, topics: Topics, **options: Any) -> Evaluation:
        """A copy of a relevant document in another collection counts as that document."""
        found, run = (
            self.index.search_many(topics.queries.values(), 2 * K, plain=True, **options),
            {},
        )
        for qid, hits in zip(topics.queries, found, strict=True):
            relevant = [f"{topics.collection}/{id}" for id, x in topics.qrels[qid].items() if x]
            ids = self._merged([hit.id for hit in hits], relevant, topics.collection)
            run[qid] = {
                id.removeprefix(f"{topics.collection}/"): float(-rank)
                for rank, id in enumerate(dict.fromkeys(ids))
            }
        return topics.evaluate(run)

    def _merged(self, ids: list[str], relevant: list[str], collection: str) -> Iterator[str]:
        missing = set(relevant)
        for id in ids:
            if missing and not id.startswith(f"{collection}/"):
                overlap, original = max((self._overlap(id, x), x) for x in relevant)
                id = original if overlap >= COPY_OVERLAP else id
            missing.discard(id)
            yield id

    def _overlap(self, one: str, other: str) -> float:
        a, b = self._skeletons(one), self._skeletons(other)
        return len(a & b) / max(min(len(a), len(b)), FEWEST_SKELETONS)

    def _skeletons_of(self, id: str) -> set[int]:
        terms = map(int, Analyzer()(self._documents[id]["text"]))
        return {term for term in terms if term >> KIND_SHIFT == SKELETON}


def index_of(path: Path, documents: Iterable[dict[str, Any]]) -> Index:
    """An index that is already at `path` is reused."""
    if not path.exists():
        Index.create(path).add(documents)
    return Index(path)


def gujarati(data: Path, split: str, scratch: Path) -> Evaluation:
    """indic-songs has no Gujarati topics, so Dakshina's sentences are added to it."""
    documents, topics = dakshina_queries.collection(data, "gu", split)
    documents += read_documents(data, "indic-songs")
    return topics.search(index_of(scratch / "gujarati", documents))


def main(data: Path, split: str, scratch: Path) -> None:
    sets = [load(data, query_set, split) for query_set in SETS]
    indexes, together = build(data, sets, scratch), Together(data, scratch / "together")
    rows: list[tuple[object, ...]] = []
    for query_set, topics in zip(SETS, sets, strict=True):
        own = topics.search(indexes[topics.collection]).means[MEASURE]
        joint = together.search(topics).means[MEASURE]
        figures = f"{own:.3f}", query_set.target, f"{joint:.3f}", f"{joint - own:+.3f}"
        rows.append((f"{topics.collection} {topics.name}", *figures))
    rows.append(
        ("Dakshina gu", f"{gujarati(data, split, scratch).means[MEASURE]:.3f}", *[None] * 3)
    )
    print_table((MEASURE, "own index", "target", "one index", "difference"), rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.languages", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    with tempfile.TemporaryDirectory() as folder:
        main(**vars(parser.parse_args()), scratch=Path(folder))
