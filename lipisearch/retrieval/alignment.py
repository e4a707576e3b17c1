"""The second stage: where in a document the query fits best, and how well.

A bit-parallel edit distance finds the place. There, a weighted edit distance scores every reading
of the query's words against the document's letters, with the costs that training learned.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.languages import LANGUAGES
from lipisearch.derom.letters import NAMES, WORD_START, Confusions
from lipisearch.indexer.analysis import Analysis
from lipisearch.indexer.segment import Letters
from lipisearch.indexer.terms import GRAM_FOLD
from lipisearch.kernel import Array, kernel
from lipisearch.retrieval.query import Queries
from lipisearch.retrieval.settings import Settings

MAX_LETTERS = 64
"""Only the words within a query's first letters are aligned: one bit each."""
TITLE, TEXT = 0, 1
STEPS_PER_NAT = 16

_SLACK = 2
_START_BITS = 8
_WINDOW = 1 << _START_BITS
"""A cell is `cost << _START_BITS | start`, so the cheapest path carries its start along."""
_UNREACHED = 1 << 30


class Costs(NamedTuple):
    """Shifted as in a cell. Tables go by language, then by letter, with `WORD_START` or not."""

    substitutions: Array
    """By the query's letter, then by the document's."""
    deletions: Array
    insertions: Array
    boundary: int
    doubt_scale: float


@cache
def costs_of(settings: Settings) -> Costs:
    """Costs are log odds lost against a perfect match, so a rare letter is dearer to miss."""

    def cells(nats: Array) -> Array:
        steps = np.rint(nats.clip(min=0) * STEPS_PER_NAT).astype(np.int32) << _START_BITS
        padding = [(0, 0)] + [(0, WORD_START - len(NAMES))] * (nats.ndim - 1)
        return np.tile(np.pad(steps, padding), 2)

    learned = [modelfiles.load(Confusions, modelfiles.BUNDLED / code) for code in LANGUAGES]
    odds, gaps = map(np.array, zip(*learned, strict=True))
    perfect, insertions = odds.diagonal(axis1=1, axis2=2), -settings.gap_scale * gaps
    substitutions = perfect[:, :, None] - odds
    # Words of unknown scripts all have letter 0. Only their terms can tell that they match.
    substitutions[:, 0, 0] = perfect[:, 0] + insertions[:, 0]
    boundary = round(settings.boundary_cost * STEPS_PER_NAT) << _START_BITS
    return Costs(
        cells(substitutions),
        cells(perfect + insertions),
        cells(insertions),
        boundary,
        settings.doubt_scale * STEPS_PER_NAT,
    )


@kernel
def locate(text: Array, masks: Array, length: int) -> tuple[int, int]:
    """The end and edit distance of the first best match, by Myers's algorithm.

    Bit `i` of `masks[letter]` says that the query's letter `i` is like `letter`.
    At equal distance, a match of whole words wins.
    """
    one, top = np.uint64(1), np.uint64(1) << np.uint64(length - 1)
    plus, minus = ~np.uint64(0), np.uint64(0)
    distance, least, best_end, best_cuts = length, length, min(length, len(text)), 3
    for j in range(len(text)):
        equal = masks[text[j]]
        vertical = equal | minus
        horizontal = (((equal & plus) + plus) ^ plus) | equal
        rises, falls = minus | ~(horizontal | plus), plus & horizontal
        distance += int(rises & top != 0) - int(falls & top != 0)
        rises, falls = rises << one, falls << one
        plus, minus = falls | ~(vertical | rises), rises & vertical
        if distance <= least:
            cuts = int(j + 1 < len(text) and text[j + 1] < WORD_START)
            cuts += text[max(j + 1 - length, 0)] < WORD_START
            if distance < least or cuts < best_cuts:
                least, best_end, best_cuts = distance, j + 1, cuts
                if distance + cuts == 0:
                    break
    return best_end, least


@kernel
def fit(
    analysis: Analysis,
    first: int,
    last: int,
    text: Array,
    start: int,
    end: int,
    lang: int,
    costs: Costs,
    rows: Array,
) -> tuple[int, int, int]:
    """The least cost of words `first:last` against a part of `text[start:end]`, and that part."""
    width, window, insertions = end - start, text[start:end], costs.insertions[lang]
    before, after, row = rows[0], rows[1], rows[2]
    for j in range(width + 1):
        before[j] = j + (costs.boundary if j < width and window[j] < WORD_START else 0)
    for w in range(first, last):
        after[: width + 1] = _UNREACHED
        for r in range(analysis.readings.shape[1]):
            form = analysis.readings[w, r]
            if form < 0:
                break
            doubt = np.int32(costs.doubt_scale * analysis.doubts[w, r]) << _START_BITS
            for j in range(width + 1):
                row[j] = before[j] + doubt
            for i in range(analysis.forms.starts[form], analysis.forms.starts[form + 1]):
                letter = analysis.forms.values[i]
                against, deletion = costs.substitutions[lang, letter], costs.deletions[lang, letter]
                diagonal = row[0]
                left = row[0] = diagonal + deletion
                for j in range(width):
                    above = row[j + 1]
                    best = min(diagonal + against[window[j]], above + deletion)
                    left = min(best, left + insertions[window[j]])
                    row[j + 1], diagonal = left, above
            for j in range(width + 1):
                after[j] = min(after[j], row[j])
        before, after = after, before
    best, best_end = _UNREACHED, start
    for j in range(width + 1):
        cut = start + j < len(text) and text[start + j] < WORD_START
        cell = before[j] + (costs.boundary if cut else 0)
        if cell >> _START_BITS < best >> _START_BITS:
            best, best_end = cell, start + j
    return best & -_WINDOW, start + (best & _WINDOW - 1), best_end


@kernel
def _pattern(letters: Array, deletions: Array, masks: Array) -> tuple[int, int, int]:
    """Fill `masks` for the first words; return their count, length and cost if all are missing."""
    length = min(len(letters), MAX_LETTERS)
    while 0 < length < len(letters) and letters[length] < WORD_START:
        length -= 1
    by_class = np.zeros(WORD_START, np.uint64)
    words = worst = 0
    for i, letter in enumerate(letters[:length]):
        by_class[GRAM_FOLD[letter]] |= np.uint64(1) << np.uint64(i)
        words += letter >= WORD_START
        worst += deletions[letter]
    for letter in range(len(masks)):
        masks[letter] = by_class[GRAM_FOLD[letter]]
    return words, length, worst


@kernel
def align(queries: Queries, docs: Letters, segment: int, costs: Costs, found: Array) -> None:
    """Fill in the alignment of those candidates in `found` (query, rank) that lie in `segment`."""
    masks, rows = np.empty(2 * WORD_START, np.uint64), np.empty((3, _WINDOW), np.int32)
    analysis, letters = queries.analysis, queries.letters
    for query in range(len(found)):
        for lang, row in enumerate(queries.rows[query]):
            pattern = letters.values[letters.starts[row] : letters.starts[row + 1]]
            count, length, worst = _pattern(pattern, costs.deletions[lang], masks)
            first, last = analysis.starts[row], analysis.starts[row] + count
            for rank in range(found.shape[1] if worst else 0):
                out = found[query, rank]
                if out.doc < 0 or out.segment != segment or docs.langs[out.doc] != lang:
                    continue
                whole = docs.letters[docs.letter_starts[out.doc] : docs.letter_starts[out.doc + 1]]
                title = np.int64(docs.title_lengths[out.doc])
                for field, offset, text in (
                    (TITLE, 0, whole[:title]),
                    (TEXT, title, whole[title:]),
                ):
                    end, distance = locate(text, masks, length)
                    if 5 * distance > 3 * length:  # as far apart as unrelated texts are
                        continue
                    start = max(end - length - distance - _SLACK, 0)
                    end = min(end + distance + _SLACK, len(text))
                    cost, start, end = fit(
                        analysis, first, last, text, start, end, lang, costs, rows
                    )
                    out.similarities[field] = max(1 - cost / worst, 0)
                    out.places[field, 0], out.places[field, 1] = offset + start, offset + end
                    if field == TITLE:
                        out.title_share = (end - start) / title
