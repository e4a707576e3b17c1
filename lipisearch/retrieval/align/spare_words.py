"""Finding a query's *spare* words, which nothing explains, such as `lyrics` in `tum hi ho lyrics`.

No list says which these are. The best candidates are aligned once more, at costs that would rather
leave a word out than match it poorly. The words that the best of them then leaves out are suspects.
But they may as well be misspelled words of a line, and dropping those would lose its song. So the
evidence is weighed first. Leaving a spare word out is then free for every document.
"""

from collections.abc import Sequence

import numpy as np

from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.queries.analysis import QueryBatch
from lipisearch.retrieval.align.segmentation import UNEXPLAINED, Parts, parts_around, words_in
from lipisearch.retrieval.candidates import NAMES, TEXT, TITLE
from lipisearch.settings import Settings

_WORST_MISFIT = 0.8
_ENGLISH_EVIDENCE = 0.35
"""A word is plainly English if it adds this much to the log likelihood of English."""


def english_words(texts: Sequence[str]) -> Ragged:
    """For each text and each of its words, whether that is plainly English."""
    tokenized = tokenize(texts)
    _, ids, starts = tokenized.tokens
    is_english = tokenized.evidence[ids[ids > 0], -1] >= _ENGLISH_EVIDENCE
    return Ragged(is_english, np.append(0, (ids > 0).cumsum())[starts])


@kernel
def mark_spare_words(
    batch: QueryBatch,
    parts: tuple[Parts, Parts],
    found: tuple[Array, Array],
    queries: Array,
    english: Ragged,
    settings: Settings,
) -> Array:
    """Flag the spare words of these queries, and return whether each query has any.

    The pairs hold the usual costs and candidates, and then the strict ones.
    """
    analysis, (usual, strict), has_spare = batch.analysis, parts, np.zeros(len(queries), np.bool_)
    for i, query in enumerate(queries):
        rank, source = _best(batch, strict, settings, found[1][query])
        if rank < 0:
            continue
        best = found[1][query, rank]
        words = words_in(strict, analysis, best.row)
        if len(words) < analysis.starts[best.row + 1] - analysis.starts[best.row]:
            continue
        suspects = np.zeros(len(words), np.bool_)
        for first, end, name in parts_around(strict, analysis, query, best.row, best, source):
            suspects[first:end] = name == UNEXPLAINED
        is_english, explained = english.values[english.starts[i] :], np.flatnonzero(~suspects)
        if source != NAMES and suspects[-1] and not is_english[: explained[0]].any():
            suspects[: explained[0]] = False  # then these are likelier to be a misspelled start
        match, candidates = (source, best.similarities[source]), found[0][query, : settings.depth]
        has_spare[i] = _are_spare(words, suspects, is_english, match, candidates, settings)
        for row in batch.rows[query] if has_spare[i] else batch.rows[query, :0]:
            _spare(words_in(strict, analysis, row), suspects, words_in(usual, analysis, row))
    return has_spare


@inner
def _are_spare(
    words: Array,
    suspects: Array,
    is_english: Array,
    match: tuple[int, float],
    candidates: Array,
    settings: Settings,
) -> bool:
    """`match` is the source and the strict similarity of the candidate that leaves `suspects` out.

    They are spare if even the best match of the whole query fits them poorly. People add such words
    at the end, and often in English, so those need less evidence.
    """
    total = size = cost = whole = 0.0
    count, english, is_ending = 0, False, True
    for w, word in enumerate(words):
        total, is_ending = total + word.size, is_ending and (suspects[w] or not count)
        if suspects[w]:
            size, cost, count = size + word.size, cost + word.cost, count + 1
            english |= is_english[w]
    if not (0 < count <= settings.max_spare_words and size < total):
        return False
    for hit in candidates:
        whole = max(whole, hit.similarities[TITLE], hit.similarities[TEXT])
    source, similarity = match
    rest = (1 - similarity) * total - cost  # the cost of the other words
    misfit = min(((1 - whole) * total - rest) / size, _WORST_MISFIT) - rest / (total - size)
    misfit += settings.spare_ending_bonus * is_ending + settings.spare_english_bonus * english
    return bool(
        misfit >= (settings.spare_name_misfit if source == NAMES else settings.spare_misfit)
    )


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
