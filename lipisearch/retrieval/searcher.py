"""From queries to hits: the stages in order."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, count, groupby, islice, repeat
from typing import NamedTuple

from lipisearch.derom.tokens import WORD
from lipisearch.errors import LipisearchError
from lipisearch.indexer.analyzer import DEFAULT
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.kernel import Array
from lipisearch.limits import MAX_GROUPED, MAX_GROUPS
from lipisearch.parallel import spread
from lipisearch.queries.syntax import Phrase, Query
from lipisearch.retrieval import alignment
from lipisearch.retrieval.candidates import ids_of
from lipisearch.retrieval.copies import groups_of
from lipisearch.retrieval.first_stage import FirstStage
from lipisearch.retrieval.hit import Evidence, Hit
from lipisearch.retrieval.query import Queries, prepare
from lipisearch.retrieval.rescoring import TERMS, rescore, with_copies
from lipisearch.retrieval.scope import Scope
from lipisearch.retrieval.scorers import Scorer
from lipisearch.retrieval.settings import Settings

CANDIDATES_PER_BATCH = 32_000
_LEAST_GROUPED = 100
"""Hits among which copies are grouped."""


class Ranking(NamedTuple):
    scorer: Scorer
    align: bool = True
    settings: Settings = Settings()


def search(
    snapshot: Snapshot, queries: Sequence[Query], k: int, ranking: Ranking
) -> list[list[Hit]]:
    """Each query's best `k` hits. They are the first of those for any larger `k`."""
    if not snapshot.doc_count:
        return [[] for _ in queries]
    k = min(k, snapshot.doc_count)
    size = max(1, CANDIDATES_PER_BATCH // (k + ranking.settings.depth))
    batches = list(_batches(queries, size))
    return list(chain.from_iterable(spread(partial(_search, snapshot, k, ranking), batches)))


def search_groups(snapshot: Snapshot, query: Query, k: int, ranking: Ranking) -> list[Hit]:
    """The best `k` hits that are no copy of a better one, each with its `copies`."""
    if k > MAX_GROUPS:
        raise LipisearchError(f"with collapse, k is at most {MAX_GROUPS:,}, not {k:,}")
    depth = max(2 * k, _LEAST_GROUPED)
    while True:
        (hits,) = search(snapshot, [query], depth, ranking)
        groups = groups_of(snapshot.segments, hits[0].row[: len(hits)], k) if hits else []
        if len(groups) >= k or len(hits) < depth or depth == MAX_GROUPED:
            for first, *others in groups:
                hits[first].copies = tuple(hits[place] for place in others)
            return [hits[group[0]] for group in groups]
        depth = min(4 * depth, MAX_GROUPED)


class _Batch(NamedTuple):
    """Queries that are searched among the same documents."""

    conditions: Query | None
    all_match: bool
    texts: list[str]


def _batches(queries: Sequence[Query], size: int) -> Iterator[_Batch]:
    def scope(query: Query) -> tuple[Query | None, bool]:
        if not (query.required or query.excluded):
            return None, False
        has_phrase = any(isinstance(test, Phrase) for test in query.required)
        return query._replace(text=""), has_phrase or not WORD.search(query.text)

    for key, run in groupby(queries, scope):
        while texts := [query.text for query in islice(run, size)]:
            yield _Batch(*key, texts)


def _search(snapshot: Snapshot, k: int, ranking: Ranking, batch: _Batch) -> list[list[Hit]]:
    scope, (scorer, align, settings) = Scope.whole(snapshot), ranking
    if batch.conditions:
        scope = Scope.of(snapshot, batch.conditions, batch.all_match)
    if snapshot.preset != DEFAULT and not align:  # its terms are those of the best readings
        settings = settings._replace(readings=1)
    queries, terms, *_ = prepare(batch.texts, snapshot, settings)
    if not align:
        found = FirstStage(scope, terms, scorer).best(k)
        found["parts"][..., TERMS] = found["score"]
        return _hits(snapshot, queries, found)
    found = FirstStage(scope, terms, scorer).candidates(settings.depth, k)
    alignment.align(queries, snapshot.segments, settings, found)
    rescore(found, queries, settings)
    return _hits(snapshot, queries, with_copies(scope, found, k, settings))


def _hits(snapshot: Snapshot, queries: Queries, found: Array) -> list[list[Hit]]:
    hits = []
    rows = zip(ids_of(found, snapshot.segments), found["score"].tolist(), strict=True)
    for query, (ids, scores) in enumerate(rows):
        evidence = Evidence(snapshot.segments, queries, found, query)
        hits.append(list(map(Hit, ids, scores, count(), repeat(evidence))))
    return hits
