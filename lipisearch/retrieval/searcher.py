"""From queries to hits: the stages in order, and the final score."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np

from lipisearch.errors import LipisearchError
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.kernel import Array, kernel
from lipisearch.retrieval import alignment
from lipisearch.retrieval.alignment import TEXT, TITLE
from lipisearch.retrieval.candidates import first_stage, ranked
from lipisearch.retrieval.fitting import costs_of
from lipisearch.retrieval.hit import Evidence, Hit
from lipisearch.retrieval.query import Queries, prepare
from lipisearch.retrieval.scorers import Scorer
from lipisearch.retrieval.settings import Settings

CANDIDATES_PER_BATCH = 200_000


def search(
    snapshot: Snapshot,
    texts: Sequence[str],
    k: int,
    scorer: Scorer,
    align: bool,
    settings: Settings = Settings(),
) -> list[list[Hit]]:
    """Each query's best `k` hits. Their order depends neither on `k` nor on the other queries."""
    if k < 1:
        raise LipisearchError(f"k must be at least 1, not {k}")
    if not snapshot.doc_count:
        return [[] for _ in texts]
    depth = min(max(k, settings.depth) if align else k, snapshot.doc_count)
    size = max(1, CANDIDATES_PER_BATCH // depth)
    hits = []
    for first in range(0, len(texts), size):
        queries = prepare(
            texts[first : first + size], snapshot.analyzer, snapshot.lang_counts, settings
        )
        found = first_stage(snapshot, queries.terms, queries.weights, scorer, depth)
        if align:
            for number, segment in enumerate(snapshot.segments):
                alignment.align(queries, segment.letters, number, costs_of(settings), found)
            _rescore(found, np.diff(queries.analysis.starts)[queries.rows[:, 0]], settings)
            found = ranked(found, snapshot.segments, min(k, depth))
        hits += _hits(snapshot, queries, found)
    return hits


@kernel
def _rescore(found: Array, word_counts: Array, settings: Settings) -> None:
    """Give the final scores, and drop what is no match.

    Bonuses are never negative, so the candidates past `settings.depth`, which get none, stay last.
    """
    for query, row in enumerate(found):
        top, best = row[0].score, 0.0
        for rank in range(min(len(row), settings.depth)):
            best = max(best, row[rank].similarities.max())
        weight = settings.alignment_weight * best**settings.trust
        for rank in range(len(row)):
            hit = row[rank]
            title, text = hit.similarities[TITLE], hit.similarities[TEXT]
            if hit.sounds + hit.spellings == 0 and max(title, text) < settings.min_similarity:
                hit.doc = -1
                continue
            score = hit.score / top
            if rank < settings.depth:
                whole_title = title**settings.whole_title_sharpness * hit.title_share
                whole_title *= settings.whole_title_weight
                score += weight * (max(title, text) ** settings.sharpness + whole_title)
                score += settings.shared_words_weight * hit.sounds
                exact = hit.spellings**settings.exact_sharpness
                score += settings.exact_weight * exact / word_counts[query]
            hit.score = score
            for field in (TITLE, TEXT):
                if hit.similarities[field] < settings.min_similarity:
                    hit.places[field, :] = 0


def _hits(snapshot: Snapshot, queries: Queries, found: Array) -> list[list[Hit]]:
    ids = np.empty(found.shape, object)
    filled = found["doc"] >= 0
    for number, segment in enumerate(snapshot.segments):
        own = filled & (found["segment"] == number)
        ids[own] = segment.store.ids[found["doc"][own]]
    hits = []
    rows = zip(ids.tolist(), found["score"].tolist(), filled.sum(1).tolist(), strict=True)
    for query, (own_ids, scores, count) in enumerate(rows):
        evidence = Evidence(snapshot.segments, queries, found, query)
        hits.append(list(map(Hit, own_ids, scores, range(count), repeat(evidence))))
    return hits
