"""Weighted edit distance from every reading of a query's words to short windows of text.

`LANES` windows advance in step. A row of the dynamic programming table is laid out by column, then
by lane. A cell is `cost << 12 | word << 8 | offset`, so the cheapest path carries along where it
started in the query and in the window.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lipisearch.derom.confusions import load_confusions
from lipisearch.indexer.analysis.readings import Analysis
from lipisearch.indexer.analysis.terms import GRAM_FOLD
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.kernels.lanes import LANES, Lanes, filled, load, minimum, store, where
from lipisearch.kernels.ragged import Ragged
from lipisearch.settings import Settings
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.letters import LETTERS, LINE_START, NUMBERS, WORD_START

START_BITS = 12
_OFFSET_BITS = 8  # this limits a window to 255 letters
_FIRST_WORDS = 1 << START_BITS - _OFFSET_BITS  # a match starts at one of these words of the query
_STEPS_PER_NAT = 16
NAT = _STEPS_PER_NAT << START_BITS
_COST_BITS, _UNREACHED = -1 << START_BITS, 1 << 30
_MOST_NATS = 6000  # two such costs and `_UNREACHED` add up without overflow


class Costs(NamedTuple):
    """One language's costs, shifted as in a cell. Tables are indexed by letter, with its flag."""

    substitutions: Array  # by the query's letter, then by the document's
    deletions: Array
    insertions: Array
    starts: Array  # for starting at a letter of the document, plus `line`
    boundary: int  # for ending inside a word
    line: int
    join: int
    extra_word: int
    swap: int
    missing_word: int
    missing_scale: float
    reading_cost_scale: float


class _Tile(NamedTuple):
    """The windows that are in the lanes, by column and lane."""

    text: Array
    inserted: Array  # the cost of each letter of the text, if the query lacks it
    starts: Array  # the cell of a match that starts at this letter
    ends: Array  # the cost of ending before it
    profiles: Array  # a row for each query letter seen: its unshifted costs against the text
    slots: Array  # each letter's row of `profiles`, from 1, or 0; and last, the number of rows


@lru_cache(64)
def costs_of(settings: Settings, lang: int) -> Costs:
    """A cost is the log odds lost against a perfect match, so missing a rare letter costs more."""

    def cells(nats: Array | float) -> Array:
        steps: Array = np.rint(np.maximum(nats, 0) * _STEPS_PER_NAT).astype(np.int32)
        return steps << START_BITS

    odds, gaps = load_confusions(list(LANGUAGES)[lang])
    flagged = np.arange(256)
    letter = flagged % LETTERS
    odds, gaps = odds[letter][:, letter], -settings.gap_scale * gaps[letter]
    perfect = odds.diagonal()
    alike = (GRAM_FOLD[:, None] == GRAM_FOLD) & (GRAM_FOLD > 0)
    mistaken = (perfect[:, None] - odds).clip(0) * np.where(alike, settings.alike_scale, 1)
    in_word, new_line = flagged < WORD_START, flagged >= LINE_START
    line, split = cells(settings.line_cost) * new_line, cells(settings.join_cost) * ~in_word
    weak = np.where(letter == NUMBERS["nasal"], settings.alike_scale, 1)
    # A match that starts a line has crossed no line break, and gets that cost back.
    starts = cells(settings.boundary_cost) * in_word + cells(settings.inside_line_cost) * ~new_line
    return Costs(
        np.ascontiguousarray(cells(mistaken) + line + split * in_word[:, None]),
        cells(weak * (perfect + gaps)),
        cells(weak * gaps) + line + split,
        starts + cells(settings.line_cost) - line,
        int(cells(settings.boundary_cost * settings.end_boundary_scale)),
        int(cells(settings.line_cost)),
        int(cells(settings.join_cost)),
        int(cells(settings.extra_word_cost)),
        int(cells(settings.swap_cost)),
        int(cells(settings.missing_word_cost)),
        settings.missing_word_scale,
        settings.reading_cost_scale * _STEPS_PER_NAT,
    )


@inner
def _advance(row: Array, against: Array, inserted: Array, deletion: int) -> None:
    """Turn `row` into the next one, for a query letter with these costs."""
    diagonal = load(row, 0)
    left = diagonal + deletion
    store(row, 0, left)
    for j in range(len(row) - 1):
        above = load(row, j + 1)
        best = minimum(diagonal + (load(against, j) << START_BITS), above + deletion)
        diagonal, left = above, minimum(best, left + load(inserted, j))
        store(row, j + 1, left)


@inner
def _between_words(row: Array, text: Array, costs: Costs) -> None:
    """Advance `row` over a space in the query. The text may have extra words there, or no space.

    `held` carries along the cost of reaching the text's next word by skipping the current one.
    """
    held = filled(_UNREACHED)
    for j in range(len(row)):
        letter, cell = load(text, j), load(row, j)
        in_word, least = letter < WORD_START, minimum(cell, held)
        skipped = least + costs.extra_word + where(letter < LINE_START, 0, costs.line)
        held = where(in_word, held, skipped)
        store(row, j, where(in_word, cell + costs.join, least))


@inner
def _read(forms: Ragged, form: int, costs: Costs, tile: _Tile, row: Array) -> None:
    """Advance `row` over the letters of one reading."""
    for offset in range(forms.starts[form], forms.starts[form + 1]):
        letter = forms.values[offset] + WORD_START * (offset == forms.starts[form])
        if not tile.slots[letter]:
            against, profile = costs.substitutions[letter], tile.profiles[tile.slots[-1]]
            for j in range(len(profile)):
                for lane in range(LANES):
                    profile[j, lane] = against[tile.text[j, lane]] >> START_BITS
            tile.slots[letter] = tile.slots[-1] = tile.slots[-1] + 1
        _advance(row, tile.profiles[tile.slots[letter] - 1], tile.inserted, costs.deletions[letter])


@inner
def _deletion_cost(forms: Ragged, form: int, costs: Costs) -> int:
    """The cost of missing each letter of a reading, not shifted."""
    letters = 0
    for offset in range(forms.starts[form], forms.starts[form + 1]):
        letters += costs.deletions[forms.values[offset]] >> START_BITS
    return letters


@inner
def _plus(row: Array, cost: int, out: Array) -> None:
    for j in range(len(row)):
        store(out, j, minimum(load(row, j) + cost, _UNREACHED))


@inner
def _keep_least(row: Array, out: Array) -> None:
    for j in range(len(row)):
        store(out, j, minimum(load(out, j), load(row, j)))


@inner
def _clear(row: Array) -> None:
    for j in range(len(row)):
        store(row, j, _UNREACHED)


@inner
def _load(letters: Array, windows: Array, costs: Costs, tile: _Tile) -> None:
    """Put each window in a lane. No match can end in the columns that it does not fill."""
    for letter in range(len(tile.slots)):
        tile.slots[letter] = 0
    for j in range(len(tile.text)):
        for lane in range(LANES):
            tile.text[j, lane] = 0
        store(tile.inserted, j, 0)
        store(tile.starts, j, 0)
    _clear(tile.ends)
    for lane in range(len(windows)):
        start, end = windows[lane, 0], windows[lane, 1]
        for j in range(end - start + 1):
            letter = letters[start + j] if start + j < len(letters) else LINE_START
            tile.text[j, lane], tile.inserted[j, lane] = letter, costs.insertions[letter]
            tile.starts[j, lane] = j + costs.starts[letter]
            tile.ends[j, lane] = costs.boundary * (letter < WORD_START)


@kernel
def fit(
    analysis: Analysis, first: int, letters: Array, windows: Array, around: Array, costs: Costs
) -> Array:
    """The cheapest match of some consecutive words of a query with any part of each window.

    The query's words start at `first`. `around[window, 0, w]` is the cost in nats of the words
    before `w`, if the match starts there, and `around[window, 1, w]` that of the words from `w` on.
    Within the match, a word may be missing, or swapped with its neighbour.

    A window is a row (start, end) of offsets in `letters`, and is narrowed to the part that
    matches. Returns a row for each: the whole cost, the match's first word, and its end.
    """
    fits, forms, readings = np.empty((len(windows), 3), np.int64), analysis.forms, analysis.readings
    slots, best = np.empty(WORD_START + LETTERS + 1, np.int64), np.empty((3, LANES), np.int32)
    by_lane = np.zeros(LANES, np.int32)
    for lanes in range(0, len(windows), LANES):
        some, outside, size = windows[lanes : lanes + LANES], around[lanes : lanes + LANES], 0
        for lane in range(len(some)):
            size = max(size, some[lane, 1] - some[lane, 0] + 1)
        rows, text = np.empty((8, size, LANES), np.int32), np.empty((size, LANES), np.uint8)
        profiles = np.empty((2 * LETTERS, size, LANES), np.int16)
        tile = _Tile(text, rows[0], rows[1], rows[2], profiles, slots)
        earlier, before, after, carried, row = rows[3], rows[4], rows[5], rows[6], rows[7]
        _load(letters, some, costs, tile)
        _clear(carried)
        _clear(best)
        for i in range(around.shape[2] - 1):
            w, start = first + i, _cells(outside[:, 0, i], by_lane) | i << _OFFSET_BITS
            _start(carried, tile.starts, start if i < _FIRST_WORDS else filled(_UNREACHED), before)
            _clear(after)
            missing = int(costs.missing_scale * _deletion_cost(forms, readings[w, 0], costs))
            for r, form in enumerate(readings[w]):
                if form >= 0:
                    # Missing a much shorter reading must not be a cheap way to miss the word.
                    cost = max(missing - _deletion_cost(forms, form, costs), 0)
                    cost += int(costs.reading_cost_scale * analysis.costs[w, r])
                    _plus(before, cost << START_BITS, row)
                    _read(forms, form, costs, tile, row)
                    _keep_least(row, after)
            if i:
                _plus(earlier, costs.swap, row)
                _read(forms, readings[w, 0], costs, tile, row)
                _read(forms, readings[w - 1, 0], costs, tile, row)
                _keep_least(row, after)
            _finish(after, tile.ends, _cells(outside[:, 1, i + 1], by_lane), i + 1, best)
            _plus(carried, costs.missing_word + (missing << START_BITS), row)
            _keep_least(row, after)
            _between_words(after, tile.text, costs)
            earlier, before, carried, after = before, earlier, after, carried
        for lane in range(len(some)):
            cell, window, out = best[0, lane], some[lane], fits[lanes + lane]
            out[0] = (cell >> START_BITS << START_BITS) - costs.line
            out[1], out[2] = cell >> _OFFSET_BITS & _FIRST_WORDS - 1, best[1, lane]
            window[0], window[1] = window[0] + cell % (1 << _OFFSET_BITS), window[0] + best[2, lane]
    return fits


@inner
def _cells(nats: Array, spare: Array) -> Lanes:
    for lane in range(len(nats)):
        spare[lane] = int(min(nats[lane], _MOST_NATS) * _STEPS_PER_NAT) << START_BITS
    return load(spare, 0)


@inner
def _start(carried: Array, starts: Array, cost: Lanes, out: Array) -> None:
    """A match either goes on from the words before, or starts at this one for this `cost`."""
    for j in range(len(out)):
        store(out, j, minimum(load(carried, j), load(starts, j) + cost))


@inner
def _finish(row: Array, ends: Array, cost: Lanes, word: int, best: Array) -> None:
    """Try ending before `word`. `best` has each lane's cheapest cell, its word and its column."""
    cells, words, columns = load(best, 0), load(best, 1), load(best, 2)
    for j in range(len(row)):
        cell = minimum(load(row, j), _MOST_NATS * NAT) + load(ends, j) + cost
        is_better = cell & _COST_BITS < cells & _COST_BITS
        cells, words = where(is_better, cell, cells), where(is_better, word, words)
        columns = where(is_better, j, columns)
    store(best, 0, cells)
    store(best, 1, words)
    store(best, 2, columns)
