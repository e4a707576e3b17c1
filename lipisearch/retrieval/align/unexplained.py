"""Discounting the words of a query that nothing explains, such as `lyrics` in `tum hi ho lyrics`.

No list says which these are. They are the words that the best candidate leaves over, if it explains
the others well. Similarities are then taken as if the query had only those others.
"""

import numpy as np

from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.queries.analysis import QueryBatch
from lipisearch.retrieval.align.segmentation import (
    MAX_ALIGNED_LETTERS,
    UNEXPLAINED,
    Parts,
    cut,
    fill,
    new_table,
    sizes_of,
)
from lipisearch.retrieval.candidates import NAMES, TEXT, TITLE
from lipisearch.settings import Settings


@kernel
def discount(batch: QueryBatch, parts: Parts, settings: Settings, found: Array) -> Array:
    """Raise the candidates' similarities, and return the fraction of each query that counts."""
    table, rows = new_table(), np.empty((MAX_ALIGNED_LETTERS, 3), np.int64)
    counted = np.ones(len(found))
    for query, candidates in enumerate(found):
        rank, source = _best(batch, parts, settings, candidates[: settings.depth])
        if rank < 0:
            continue
        best = candidates[rank]
        sizes = sizes_of(parts, batch.analysis, best.row)
        fill(parts, sizes, query, best.names, table)
        cost = size = words = 0.0
        first, end = np.int64(best.words[source, 0]), np.int64(best.words[source, 1])
        for i in range(cut(table, len(sizes), first, end, rows)):
            first, end = rows[i, 0], rows[i, 1]
            if rows[i, 2] == UNEXPLAINED:
                cost, size = cost + table.costs[first, end], size + sizes[first:end].sum()
                words += end - first
        total = sizes.sum()
        has_all = len(sizes) == np.diff(batch.analysis.starts[best.row : best.row + 2])[0]
        if not (has_all and 0 < words <= settings.max_unexplained_words and size < total):
            continue
        similarity = 1 - ((1 - best.similarities[source]) * total - cost) / (total - size)
        share = _ramp(similarity, settings.discount_similarity)
        if source != NAMES:
            share *= _ramp(1 - size / total, settings.discount_coverage)
        counted[query] = 1 - share * size / total
        for hit in candidates[: settings.depth]:
            for i, raw in enumerate(hit.similarities):
                lost = max(1 - raw - share * cost / total, 0)
                hit.similarities[i] = max(1 - lost / counted[query], 1e-6) if raw else 0
    return counted


@inner
def _ramp(value: float, middle: float) -> float:
    """It rises from 0 to 1 while `value` passes `middle`."""
    return min(max(0.5 + (value - middle) / 0.2, 0), 1)


@kernel
def _best(
    batch: QueryBatch, parts: Parts, settings: Settings, candidates: Array
) -> tuple[int, int]:
    """The rank of the candidate that explains most, and the source of its similarity; or -1.

    A text has many places where a word or two may match by chance, so names alone count for more.
    """
    best, most = (-1, 0), 0.0
    for rank, hit in enumerate(candidates):
        for source in (NAMES, TITLE, TEXT):
            similarity = np.float64(hit.similarities[source])
            if similarity and source == NAMES:
                similarity += settings.text_cost / sizes_of(parts, batch.analysis, hit.row).sum()
            if similarity > most:
                best, most = (rank, source), similarity
    return best
