"""Fusing the runs of several systems into one."""

from collections.abc import Iterator, Mapping
from itertools import chain

from lipisearch.eval.trec import RunView, ranking_of
from lipisearch.formats.messages import log
from lipisearch.formats.wording import listed
from lipisearch.retrieval.fusion import Fusion


def fuse_runs(
    runs: Mapping[str, RunView], fusion: Fusion | None = None, k: int = 1000
) -> Iterator[tuple[str, dict[str, float]]]:
    """Each topic of any of the named `runs`, with its best `k` documents by `fusion`.

    A run's own order is that of its scores, as in evaluation.
    """
    fusion, topics = fusion or Fusion(), dict.fromkeys(chain.from_iterable(runs.values()))
    for name, run in runs.items():
        if missing := [qid for qid in topics if qid not in run]:
            log.warning(
                "%s lacks topics, which get the other runs' hits: %s", name, listed(missing)
            )
    for qid in topics:
        lists = {}
        for name, run in runs.items():
            scores = run.get(qid, {})
            lists[f"{name}, topic {qid}"] = {doc: scores[doc] for doc in ranking_of(scores)}
        fused = fusion.scores(lists)
        yield qid, {doc: fused[doc] for doc in ranking_of(fused)[:k]}
