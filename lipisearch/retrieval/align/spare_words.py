"""Finding a query's *spare* words, which nothing explains, such as `lyrics` in `tum hi ho lyrics`.

No list says which these are. The best candidates are aligned once more, at costs that would rather
leave a word out than match it poorly. If the best of them then explains the other words well, those
that it leaves out are spare. Leaving them out is free for every document.
"""

import numpy as np

from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.queries.analysis import QueryBatch
from lipisearch.retrieval.align.segmentation import UNEXPLAINED, Parts, parts_around, words_in
from lipisearch.retrieval.candidates import NAMES, TEXT, TITLE
from lipisearch.settings import Settings


@kernel
def mark_spare_words(
    batch: QueryBatch, strict: Parts, parts: Parts, settings: Settings, queries: Array, found: Array
) -> Array:
    """Flag the spare words of these queries in `parts`, and return whether each query has any.

    `found` are their best candidates, aligned at the `strict` costs.
    """
    analysis, has_spare = batch.analysis, np.zeros(len(queries), np.bool_)
    for i, query in enumerate(queries):
        rank, source = _best(batch, strict, settings, found[query])
        if rank < 0:
            continue
        best = found[query, rank]
        words = words_in(strict, analysis, best.row)
        is_spare, total, size, cost = np.zeros(len(words), np.bool_), 0.0, 0.0, 0.0
        for first, end, name in parts_around(strict, analysis, query, best.row, best, source):
            is_spare[first:end] = name == UNEXPLAINED
        for w, word in enumerate(words):
            total, size = total + word.size, size + word.size * is_spare[w]
            cost += word.cost * is_spare[w]
        is_whole = len(words) == analysis.starts[best.row + 1] - analysis.starts[best.row]
        if not (is_whole and 0 < is_spare.sum() <= settings.max_spare_words and size < total):
            continue
        similarity = 1 - ((1 - best.similarities[source]) * total - cost) / (total - size)
        is_enough = source == NAMES or 1 - size / total >= settings.spare_coverage
        has_spare[i] = is_enough and similarity >= settings.spare_similarity
        for row in batch.rows[query] if has_spare[i] else batch.rows[query, :0]:
            _spare(words_in(strict, analysis, row), is_spare, words_in(parts, analysis, row))
    return has_spare


@inner
def _spare(strict: Array, is_spare: Array, words: Array) -> None:
    """A spare word keeps its strict cost, so a document that really has it still gains a little."""
    for w in range(min(len(words), len(is_spare))):
        if is_spare[w]:
            words[w].cost, words[w].opening, words[w].is_spare = strict[w].cost, 0, True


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
                similarity += (
                    settings.text_cost / words_in(parts, batch.analysis, hit.row)["size"].sum()
                )
            if similarity > most:
                best, most = (rank, source), similarity
    return best
