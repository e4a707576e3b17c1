"""Making a run: searching every topic."""

from collections.abc import Mapping

from lipisearch.eval.trec import Run
from lipisearch.index import Index
from lipisearch.retrieval.scorers import Scorer

_HITS_PER_BATCH = 256_000


def make_run(
    index: Index,
    topics: Mapping[str, str],
    k: int = 1000,
    *,
    scorer: Scorer | None = None,
    align: bool | None = None,
) -> Run:
    """Search every topic, as plain text. Each topic's documents are in rank order."""
    queries, run, size = list(topics.items()), {}, 1 + _HITS_PER_BATCH // max(k, 1)
    for first in range(0, len(queries), size):
        qids, texts = zip(*queries[first : first + size], strict=True)
        found = index.search_many(texts, k, scorer=scorer, align=align, plain=True)
        for qid, hits in zip(qids, found, strict=True):
            run[qid] = {hit.id: hit.score for hit in hits}
    return run
