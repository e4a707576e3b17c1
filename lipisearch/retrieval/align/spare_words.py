"""Finding a query's *spare* words, which nothing explains, such as `lyrics` in `tum hi ho lyrics`.

No list says which these are. The best candidates are aligned once more, at costs that would rather
leave a word out than match it poorly. The words that one of them then leaves out are suspects.
But they may as well be misspelled words of a line, and dropping those would lose its song. So the
evidence is weighed first. Leaving a spare word out is then free for every document.
"""

import numpy as np

from lipisearch.indexer.analysis.tokenized import Texts
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.kernels.settings_record import record_of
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


def mark_spare_words(
    batch: QueryBatch,
    parts: tuple[Parts, Parts],
    found: tuple[Array, Array],
    queries: Array,
    settings: Settings,
) -> Array:
    """Flag the spare words of these queries, and return those that have any.

    The pairs hold the usual costs and candidates, and then the strict ones.
    """
    english = _english_words(batch.texts)
    return _mark(batch.rows, batch.traits, parts, found, queries, english, record_of(settings))


def _english_words(texts: Texts) -> Ragged:
    """For each text and each of its words, whether that is plainly English."""
    words, ids, starts = texts.tokens
    is_long = np.fromiter(map(len, words), int, len(words)) >= _ENGLISH_LETTERS
    is_english = is_long & (texts.evidence[:, -1] >= _ENGLISH_EVIDENCE)
    (positions,) = ids.nonzero()
    return Ragged(is_english[ids[positions]], positions.searchsorted(starts))


@kernel
def _mark(
    rows: Array,
    traits: Array,
    parts: tuple[Parts, Parts],
    found: tuple[Array, Array],
    queries: Array,
    english: Ragged,
    record: Array,
) -> Array:
    settings: Settings = record[0]
    (usual, strict), having, size = parts, np.empty(len(queries), np.int64), 0
    for query in queries:
        is_english, whole, most = english.values[english.starts[query] :], 0.0, 0.0
        # English is ranked by its words wherever they stand, so only a name leaves any spare.
        is_plain_english = traits[query].english > 0.5
        for hit in found[0][query]:
            whole = max(whole, hit.similarities[TITLE], hit.similarities[TEXT])
            if is_plain_english and hit.spelling_coverage > 0.99:
                most = np.inf  # this document has all the words
        # Our reading of a Roman document may be what fails to match a native word.
        whole += _NATIVE_DOUBT * traits[query].is_native
        spare = np.zeros(0, np.bool_)
        for hit in found[1][query]:
            for source in (NAMES, TITLE, TEXT):
                if not hit.similarities[source] or (is_plain_english and source != NAMES):
                    continue
                words, worth = words_in(strict, hit.row), hit.similarities[source]
                # A text has many places where a word or two may match by chance.
                worth += (source == NAMES) * settings.text_cost / size_of(words)
                if worth > most:
                    suspects = _suspects(strict, query, hit, source, is_english)
                    if _are_spare(words, suspects, is_english, hit, source, whole, settings):
                        spare, most = suspects, worth
        having[size], size = query, size + (len(spare) > 0)
        for row in rows[query]:
            _spare(words_in(strict, row), spare, words_in(usual, row))
    return having[:size]


@kernel
def _suspects(strict: Parts, query: int, hit: np.void, source: int, is_english: Array) -> Array:
    """Flag the words that a candidate leaves out. A query too long to be aligned whole has none."""
    row, names = hit["row"], strict.names
    suspects = np.zeros(strict.counts[row], np.bool_)
    if len(suspects) < strict.starts[row + 1] - strict.starts[row]:
        return suspects
    for part in parts_around(strict, query, row, hit, source):
        for w in range(part[0], part[1]):
            suspects[w] = part[2] == UNEXPLAINED
    for i, had in enumerate(names.values[names.starts[query] : names.starts[query + 1]]):
        if hit["names"] >> i & 1 and had.distance <= SAME_NAME:
            for w in range(had.first, min(had.end, len(suspects))):
                suspects[w] = False
    start = 0
    while start < len(suspects) and suspects[start] and not is_english[start]:
        start += 1
    if source != NAMES and start < len(suspects) and suspects[-1] and not suspects[start]:
        for w in range(start):
            suspects[w] = False  # these are likelier to be a misspelled start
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
