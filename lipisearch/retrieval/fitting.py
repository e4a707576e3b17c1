"""Weighted edit distance from every reading of a query's words to short windows of text.

`LANES` windows advance in step, which the compiler turns into vector instructions. A row of the
table is laid out by column, then by lane. A cell is `cost << 8 | start`, so the cheapest path
carries its start along.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.languages import LANGUAGES
from lipisearch.derom.letters import NAMES, WORD_START, Confusions
from lipisearch.indexer.analysis import Analysis
from lipisearch.kernel import Array, inner, kernel
from lipisearch.retrieval.settings import Settings

LANES = 16
START_BITS = 8
"""So a window has fewer than 256 letters."""

_STEPS_PER_NAT = 16
_UNREACHED = 1 << 30
_i32 = np.int32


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
        steps = np.rint(nats.clip(min=0) * _STEPS_PER_NAT).astype(np.int32) << START_BITS
        padding = [(0, 0)] + [(0, WORD_START - len(NAMES))] * (nats.ndim - 1)
        return np.tile(np.pad(steps, padding), 2)

    learned = [modelfiles.load(Confusions, modelfiles.BUNDLED / code) for code in LANGUAGES]
    odds, gaps = map(np.array, zip(*learned, strict=True))
    perfect, insertions = odds.diagonal(axis1=1, axis2=2), -settings.gap_scale * gaps
    substitutions = perfect[:, :, None] - odds
    # Words of unknown scripts all have letter 0. Only their terms can tell that they match.
    substitutions[:, 0, 0] = perfect[:, 0] + insertions[:, 0]
    return Costs(
        cells(substitutions),
        cells(perfect + insertions),
        cells(insertions),
        round(settings.boundary_cost * _STEPS_PER_NAT) << START_BITS,
        settings.doubt_scale * _STEPS_PER_NAT,
    )


@inner
def _advance(
    row: Array, text: Array, inserted: Array, against: Array, deletion: int, spare: Array
) -> None:
    """Turn `row` into the next one, for a query letter with these costs."""
    for i in range(len(text)):
        spare[i] = against[text[i]]
    above = row[LANES:]
    for i in range(len(text)):
        spare[i] = min(_i32(row[i] + spare[i]), _i32(above[i] + deletion))
    for i in range(LANES):
        row[i] += deletion
    for i in range(len(text)):
        row[i + LANES] = min(spare[i], _i32(row[i] + inserted[i]))


@kernel
def fit(
    analysis: Analysis,
    first: int,
    last: int,
    letters: Array,
    windows: Array,
    lang: int,
    costs: Costs,
) -> Array:
    """The least cost of words `first:last` against any part of each window.

    A window is a row (start, end) of places in `letters`, and is narrowed to that part.
    """
    least = np.zeros(len(windows), np.int64)
    size = (windows[:, 1] - windows[:, 0]).max() * LANES
    # Separate arrays: rows unpacked from one would not be known to be contiguous.
    text, inserted, spare = np.zeros(size, np.uint8), np.zeros(size, _i32), np.empty(size, _i32)
    before = np.empty(size + LANES, _i32)
    after, row = np.empty_like(before), np.empty_like(before)
    for tile in range(0, len(windows), LANES):
        before[:] = 0
        for lane, (start, end) in enumerate(windows[tile : tile + LANES]):
            for j in range(end - start + 1):
                before[j * LANES + lane] = j + _cut(letters, start + j, costs.boundary)
            for j, letter in enumerate(letters[start:end]):
                text[j * LANES + lane], inserted[j * LANES + lane] = (
                    letter,
                    costs.insertions[lang, letter],
                )
        for w in range(first, last):
            after[:] = _UNREACHED
            for r in range(analysis.readings.shape[1]):
                form = analysis.readings[w, r]
                if form < 0:
                    break
                doubt = _i32(costs.doubt_scale * analysis.doubts[w, r]) << START_BITS
                for i in range(len(row)):
                    row[i] = before[i] + doubt
                for place in range(analysis.forms.starts[form], analysis.forms.starts[form + 1]):
                    letter = analysis.forms.values[place]
                    against, deletion = (
                        costs.substitutions[lang, letter],
                        costs.deletions[lang, letter],
                    )
                    _advance(row, text, inserted, against, deletion, spare)
                for i in range(len(row)):
                    after[i] = min(after[i], row[i])
            before, after = after, before
        for lane in range(min(LANES, len(windows) - tile)):
            least[tile + lane] = _finish(
                before[lane:], letters, windows[tile + lane], costs.boundary
            )
    return least


@inner
def _cut(letters: Array, place: int, cost: int) -> int:
    return cost if place < len(letters) and letters[place] < WORD_START else 0


@inner
def _finish(cells: Array, letters: Array, window: Array, boundary: int) -> int:
    """One lane's cheapest end. Returns its cost, and narrows `window`."""
    start, best, best_end = window[0], _UNREACHED, 0
    for j in range(window[1] - start + 1):
        cell = cells[j * LANES] + _cut(letters, start + j, boundary)
        if cell >> START_BITS < best >> START_BITS:
            best, best_end = cell, j
    window[0], window[1] = start + best % (1 << START_BITS), start + best_end
    return best >> START_BITS << START_BITS
