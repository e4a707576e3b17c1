"""Making a run: searching every topic."""

from collections.abc import Mapping

from lipisearch.eval.trec import Run
from lipisearch.index import Index
from lipisearch.retrieval.scorers import BM25, Scorer

_TOPICS_PER_BATCH = 32


def make_run(
    index: Index,
    topics: Mapping[str, str],
    k: int = 1000,
    *,
    scorer: Scorer = BM25(),
    align: bool = True,
) -> Run:
    """Search every topic. Each topic's documents are in rank order."""
    queries, run = list(topics.items()), {}
    for first in range(0, len(queries), _TOPICS_PER_BATCH):
        qids, texts = zip(*queries[first : first + _TOPICS_PER_BATCH], strict=True)
        for qid, hits in zip(
            qids, index.search_many(texts, k, scorer=scorer, align=align), strict=True
        ):
            run[qid] = {hit.id: hit.score for hit in hits}
    return run
