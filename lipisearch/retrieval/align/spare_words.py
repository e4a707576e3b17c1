"""Finding a query's *spare* words, which nothing explains, such as `lyrics` in `tum hi ho lyrics`.

No list says which these are. The best candidates are aligned once more, at costs that would rather
leave a word out than match it poorly. The words that one of them then leaves out are suspects.
But they may as well be misspelled words of a line, and dropping those would lose its song. So the
evidence is weighed first. Leaving a spare word out is then free for every document.
"""

from collections.abc import Sequence

import numpy as np

from lipisearch.indexer.analysis.readings import Analysis
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.queries.analysis import QueryBatch
from lipisearch.retrieval.align.segmentation import (
    UNEXPLAINED,
    Parts,
    parts_around,
    size_of,
    words_in,
)
from lipisearch.retrieval.candidates import NAMES, TEXT, TITLE
from lipisearch.retrieval.names.searched import SAME_NAME
from lipisearch.settings import Settings

_WORST_MISFIT = 0.8
_NATIVE_DOUBT = 0.1
_REST_FACTOR = 1.5
"""How much it counts against the suspects that the other words match poorly too."""
_ENGLISH_EVIDENCE, _ENGLISH_LETTERS = 0.25, 4
"""A word is plainly English if it adds this much to the log likelihood of English, and is this
long. Shorter ones, such as `he` and `to`, are often Hindi too."""


def english_words(texts: Sequence[str], langs: tuple[str, ...]) -> Ragged:
    """For each text and each of its words, whether that is plainly English."""
    tokenized = tokenize(texts, langs)
    words, ids, starts = tokenized.tokens
    is_long = np.fromiter(map(len, words), int, len(words)) >= _ENGLISH_LETTERS
    is_english = is_long & (tokenized.evidence[:, -1] >= _ENGLISH_EVIDENCE)
    return Ragged(is_english[ids[ids > 0]], np.append(0, (ids > 0).cumsum())[starts])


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
        is_english, whole, most = english.values[english.starts[i] :], 0.0, 0.0
        # English is ranked by its words wherever they stand, so only a name leaves any spare.
        is_plain_english = batch.english[query] > 0.5
        for hit in found[0][query]:
            whole = max(whole, hit.similarities[TITLE], hit.similarities[TEXT])
            if is_plain_english and hit.spelling_coverage > 0.99:
                most = np.inf  # this document has all the words
        # Our reading of a Roman document may be what fails to match a native word.
        whole += _NATIVE_DOUBT * batch.is_native[query]
        spare = np.zeros(0, np.bool_)
        for hit in found[1][query]:
            for source in (NAMES, TITLE, TEXT):
                if not hit.similarities[source] or (is_plain_english and source != NAMES):
                    continue
                words = words_in(strict, analysis, hit.row)
                # A text has many places where a word or two may match by chance.
                worth = hit.similarities[source] + (source == NAMES) * settings.text_cost / size_of(
                    words
                )
                if worth > most:
                    suspects = _suspects(strict, analysis, query, hit, source, is_english)
                    if _are_spare(words, suspects, is_english, hit, source, whole, settings):
                        spare, most = suspects, worth
        has_spare[i] = len(spare) > 0
        for row in batch.rows[query]:
            _spare(words_in(strict, analysis, row), spare, words_in(usual, analysis, row))
    return has_spare


@kernel
def _suspects(
    strict: Parts, analysis: Analysis, query: int, hit: np.void, source: int, is_english: Array
) -> Array:
    """Flag the words that a candidate leaves out. A query too long to be aligned whole has none."""
    row, names = hit["row"], strict.names
    suspects = np.zeros(strict.counts[row], np.bool_)
    if len(suspects) < analysis.starts[row + 1] - analysis.starts[row]:
        return suspects
    for first, end, name in parts_around(strict, analysis, query, row, hit, source):
        suspects[first:end] = name == UNEXPLAINED
    for i, had in enumerate(names.values[names.starts[query] : names.starts[query + 1]]):
        if hit["names"] >> i & 1 and had.distance <= SAME_NAME:
            suspects[had.first : had.end] = False
    start = suspects.argmin()
    if source != NAMES and suspects[-1] and not is_english[:start].any():
        suspects[:start] = False  # these are likelier to be a misspelled start
    return suspects


@inner
def _are_spare(
    words: Array,
    suspects: Array,
    is_english: Array,
    best: np.void,
    source: int,
    whole: float,
    settings: Settings,
) -> bool:
    """The strict match of `best` leaves the `suspects` out. `whole` is the best usual similarity.

    They are spare if even the best match of the whole query fits them poorly. People add such words
    at the end, often in English, and mostly to the start of a title, so those need less evidence.
    """
    total = size = cost = 0.0
    count, english, is_ending = 0, 0, True
    for w, word in enumerate(words):
        total, is_ending = total + word.size, is_ending and (suspects[w] or not count)
        if suspects[w]:
            size, cost, count = size + word.size, cost + word.cost, count + 1
            english += is_english[w]
    if not (0 < count <= settings.max_spare_words and size < total):
        return False
    rest = (1 - best["similarities"][source]) * total - cost  # the cost of the other words
    mixing = settings.mixing_cost * (source == NAMES)
    misfit = min(((1 - whole) * total - rest - mixing) / size, _WORST_MISFIT)
    misfit -= _REST_FACTOR * rest / (total - size)
    misfit += settings.spare_ending_bonus * is_ending + settings.spare_english_bonus * (english > 0)
    # Many words of the line's own language, or few that are left, suggest a misspelled line.
    doubts = max(count - english - 2, 0) + (source != NAMES) * max(3 - len(words) + count, 0)
    misfit -= settings.spare_doubt_cost * doubts
    if source == TITLE and best["spans"][TITLE, 0] == 0 and not suspects[0]:
        misfit += settings.spare_title_bonus * min((len(words) - count - 1) / 2, 1)
    needed = settings.spare_name_misfit if source == NAMES else settings.spare_misfit
    return bool(misfit >= needed)


@inner
def _spare(strict: Array, is_spare: Array, words: Array) -> None:
    """A spare word keeps its strict cost, so a document that really has it still gains a little."""
    for w in range(min(len(words), len(is_spare))):
        if is_spare[w]:
            words[w].cost, words[w].opening, words[w].is_spare = strict[w].cost, 0, True
