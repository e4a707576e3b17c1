"""Weighted edit distance from every reading of a query's words to short windows of text.

`LANES` windows advance in step, which the compiler turns into vector instructions. A row of the
dynamic programming table is laid out by column, then by lane. A cell is `cost << 12 | word << 8 |
offset`, so the cheapest path carries along where it started in the query and in the window.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lipisearch.derom.confusions import load_confusions
from lipisearch.indexer.analysis.readings import Analysis
from lipisearch.indexer.analysis.terms import GRAM_FOLD
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.settings import Settings
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.letters import LETTERS, LINE_START, NUMBERS, WORD_START

LANES = 32
START_BITS = 12
_OFFSET_BITS = 8  # this limits a window to 255 letters
_FIRST_WORDS = 1 << START_BITS - _OFFSET_BITS  # a match starts at one of these words of the query
_STEPS_PER_NAT = 16
NAT = _STEPS_PER_NAT << START_BITS
_UNREACHED = 1 << 30
_MOST_NATS = 6000  # two such costs and `_UNREACHED` add up without overflow
_i32 = np.int32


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
    """The windows that are in the lanes."""

    text: Array
    inserted: Array  # the cost of each letter of the text, if the query lacks it
    spare: Array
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
def _advance(row: Array, tile: _Tile, against: Array, deletion: int) -> None:
    """Turn `row` into the next one, for a query letter with these costs."""
    inserted, spare, above = tile.inserted, tile.spare, row[LANES:]
    for i in range(len(inserted)):
        spare[i] = min(_i32(row[i] + (_i32(against[i]) << START_BITS)), _i32(above[i] + deletion))
    for i in range(LANES):
        row[i] += deletion
    for i in range(len(inserted)):
        row[i + LANES] = min(spare[i], _i32(row[i] + inserted[i]))


@inner
def _between_words(row: Array, tile: _Tile, costs: Costs) -> None:
    """Advance `row` over a space in the query. The text may have extra words there, or no space.

    `held` carries along the cost of reaching the text's next word by skipping the current one.
    """
    text, held = tile.text, tile.spare
    join, skip, line = _i32(costs.join), _i32(costs.extra_word), _i32(costs.line)
    held[:LANES] = _UNREACHED
    for i in range(len(row)):
        starts_word, least = text[i] >= WORD_START, min(row[i], held[i])
        skipped = _i32(least + skip + (line if text[i] >= LINE_START else _i32(0)))
        held[i + LANES] = skipped if starts_word else held[i]
        row[i] = least if starts_word else _i32(row[i] + join)


@inner
def _read(forms: Ragged, form: int, costs: Costs, tile: _Tile, row: Array) -> None:
    """Advance `row` over the letters of one reading."""
    for offset in range(forms.starts[form], forms.starts[form + 1]):
        letter = forms.values[offset] + WORD_START * (offset == forms.starts[form])
        if not tile.slots[letter]:
            against, profile = costs.substitutions[letter], tile.profiles[tile.slots[-1]]
            for i in range(len(profile)):
                profile[i] = against[tile.text[i]] >> START_BITS
            tile.slots[letter] = tile.slots[-1] = tile.slots[-1] + 1
        _advance(row, tile, tile.profiles[tile.slots[letter] - 1], costs.deletions[letter])


@inner
def _deletion_cost(forms: Ragged, form: int, costs: Costs) -> int:
    """The cost of missing each letter of a reading, not shifted."""
    letters = 0
    for offset in range(forms.starts[form], forms.starts[form + 1]):
        letters += costs.deletions[forms.values[offset]] >> START_BITS
    return letters


@inner
def _plus(row: Array, cost: int, out: Array) -> None:
    for i in range(len(row)):
        out[i] = min(row[i] + _i32(cost), _i32(_UNREACHED))


@inner
def _keep_least(row: Array, out: Array) -> None:
    for i in range(len(row)):
        out[i] = min(out[i], row[i])


@inner
def _load(
    letters: Array, windows: Array, costs: Costs, tile: _Tile, starts: Array, ends: Array
) -> None:
    """Put each window in a lane, with the costs of starting and of ending at each letter."""
    starts[:], ends[:], tile.slots[:] = 0, _UNREACHED, 0
    for lane in range(len(windows)):
        start, end = windows[lane, 0], windows[lane, 1]
        for j in range(end - start + 1):
            letter = letters[start + j] if start + j < len(letters) else LINE_START
            tile.text[j * LANES + lane], starts[j * LANES + lane] = letter, j + costs.starts[letter]
            ends[j * LANES + lane] = costs.boundary * (letter < WORD_START)
            if j < end - start:
                tile.inserted[j * LANES + lane] = costs.insertions[letter]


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
    size = (windows[:, 1] - windows[:, 0]).max() * LANES + LANES
    tile = _Tile(
        np.zeros(size, np.uint8),
        np.zeros(size - LANES, _i32),
        np.empty(size + LANES, _i32),
        np.empty((2 * LETTERS, size - LANES), np.int16),
        np.empty(WORD_START + LETTERS + 1, np.int64),
    )
    # Separate arrays: rows unpacked from one would not be known to be contiguous.
    earlier, before, starts = np.empty(size, _i32), np.empty(size, _i32), np.empty(size, _i32)
    after, row, ends = np.empty(size, _i32), np.empty(size, _i32), np.empty(size, _i32)
    carried, by_lane, best = np.empty(size, _i32), np.zeros(LANES, _i32), np.empty((3, LANES), _i32)
    for lanes in range(0, len(windows), LANES):
        _load(letters, windows[lanes : lanes + LANES], costs, tile, starts, ends)
        carried[:], best[:], outside = _UNREACHED, _UNREACHED, around[lanes : lanes + LANES]
        for i in range(around.shape[2] - 1):
            w, after[:] = first + i, _UNREACHED
            _by_lane(outside[:, 0, i], i << _OFFSET_BITS, by_lane)
            by_lane[: LANES * (i >= _FIRST_WORDS)] = _UNREACHED
            _start(carried, starts, by_lane, before)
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
            _by_lane(outside[:, 1, i + 1], 0, by_lane)
            _finish(after, ends, by_lane, i + 1, best)
            _plus(carried, costs.missing_word + (missing << START_BITS), row)
            _keep_least(row, after)
            _between_words(after, tile, costs)
            earlier, before, carried, after = before, earlier, after, carried
        for lane in range(len(outside)):
            cell, window, out = best[0, lane], windows[lanes + lane], fits[lanes + lane]
            out[0] = (cell >> START_BITS << START_BITS) - costs.line
            out[1], out[2] = cell >> _OFFSET_BITS & _FIRST_WORDS - 1, best[1, lane]
            window[0], window[1] = window[0] + cell % (1 << _OFFSET_BITS), window[0] + best[2, lane]
    return fits


@inner
def _by_lane(nats: Array, start: int, out: Array) -> None:
    for lane in range(len(nats)):
        out[lane] = int(min(nats[lane], _MOST_NATS) * _STEPS_PER_NAT) << START_BITS | start


@inner
def _start(carried: Array, starts: Array, by_lane: Array, out: Array) -> None:
    """A match either goes on from the words before, or starts at this one."""
    for column in range(0, len(out), LANES):
        old, new, least = carried[column:], starts[column:], out[column:]
        for lane in range(LANES):
            least[lane] = min(old[lane], _i32(new[lane] + by_lane[lane]))


@inner
def _finish(row: Array, ends: Array, by_lane: Array, word: int, best: Array) -> None:
    """Try ending before `word`. `best` has each lane's cheapest cell, its word and its column."""
    cells, words, columns, cost_bits = best[0], best[1], best[2], _i32(-1 << START_BITS)
    for j in range(len(row) // LANES):
        here, ending = row[j * LANES :], ends[j * LANES :]
        for lane in range(LANES):
            cell = _i32(min(here[lane], _i32(_MOST_NATS * NAT)) + ending[lane] + by_lane[lane])
            is_better = _i32(cell & cost_bits) < _i32(cells[lane] & cost_bits)
            cells[lane] = cell if is_better else cells[lane]
            words[lane] = _i32(word) if is_better else words[lane]
            columns[lane] = _i32(j) if is_better else columns[lane]
