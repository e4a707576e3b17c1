"""Putting the documents of another system's run in our order."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from lipisearch.errors import LipisearchError
from lipisearch.eval.trec import RunView, ranking_of
from lipisearch.formats.messages import log
from lipisearch.formats.wording import counted, listed
from lipisearch.index import Index

_LEAST_SCORE = 1e-20
"""A document that shares nothing with the query scores less than this."""


def rerank_topics(
    index: Index, topics: Mapping[str, str], run: RunView, k: int | None = None, **options: Any
) -> Iterator[tuple[str, dict[str, float]]]:
    """Each of the `topics` that `run` has, with exactly its documents there, or the best `k`.

    The `options` are those of `Index.search_many`. Ids that the index lacks, and topics that only
    one side has, are logged as warnings.
    """
    if not (shared := [qid for qid in topics if qid in run]):
        raise LipisearchError("the run to rerank has none of the topics: they have other ids")
    if others := [qid for qid in run if qid not in topics]:
        log.warning("Left out the run's topics that are not among the topics: %s", listed(others))
    if absent := [qid for qid in topics if qid not in run]:
        log.warning("The run has nothing to rerank for the topics %s", listed(absent))
    unknown: dict[str, None] = {}
    has_known = False
    for qid in shared:
        docs = ranking_of(run[qid])
        scores, lacking = reranked(index, topics[qid], docs, **options)
        unknown |= dict.fromkeys(lacking)
        has_known |= len(lacking) < len(docs)
        yield qid, dict(islice(scores.items(), k))
    if unknown and not has_known:
        raise LipisearchError(f"the index has none of the run's ids, such as {min(unknown)!r}")
    report_lacking(unknown)


def report_lacking(ids: Iterable[str]) -> None:
    if distinct := list(dict.fromkeys(ids)):
        count = counted(len(distinct), "document")
        log.warning("The index lacks %s of the run, which rank last: %s", count, listed(distinct))


def reranked(
    index: Index, query: str, docs: list[str], **options: Any
) -> tuple[dict[str, float], list[str]]:
    """The scores of all `docs`, best first, and the ids among them that the index lacks.

    Documents that share nothing with the query follow the others, and then come those that the
    index lacks. Both keep their order in `docs`, through the scores -1, -2 and so on.
    """
    if not docs:
        return {}, []
    (hits,) = index.search_many([query], len(docs), plain=True, among=docs, **options)
    scores, known = {x.id: x.score for x in hits if x.score > _LEAST_SCORE}, {x.id for x in hits}
    if len(scores) == len(hits) > 1 and hits[0].score == hits[-1].score:
        scores = {}  # as for an empty query, where the final score scales "nothing" up to 1
    rest = sorted((doc for doc in docs if doc not in scores), key=lambda doc: doc not in known)
    scores |= {doc: -float(rank) for rank, doc in enumerate(rest, 1)}
    return scores, [doc for doc in rest if doc not in known]
