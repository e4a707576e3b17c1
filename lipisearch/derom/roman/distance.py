"""Matching a Roman spelling against the choices for a native word, by a weighted edit distance."""

from typing import NamedTuple

import numpy as np

from lipisearch.derom.roman.conventions import Choices
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.ragged import Ragged

_ORIGINS = 1 << 10
"""A cell of the table is its cost times this, plus where in the spelling its sound began."""


class Costs(NamedTuple):
    """Whole numbers, by ASCII code."""

    extra: Array
    """Of a letter of the spelling that no choice has."""
    missing: Array
    """Of a letter of a choice that the spelling lacks."""
    replaced: Array
    """By the letter of the choice, and that of the spelling."""


def _typing_costs() -> Costs:
    is_vowel = np.isin(np.arange(128), list(b"aeiou"))
    replaced = np.where(is_vowel[:, None] == is_vowel, np.where(is_vowel, 2, 3), 6)
    np.fill_diagonal(replaced, 0)
    return Costs(np.full(128, 4), np.full(128, 4), replaced)


TYPING = _typing_costs()
"""People vary most in their vowels, so replacing one by another costs least."""


@kernel
def nearest(choices: Choices, words: Array, romans: Ragged, costs: Costs) -> tuple[Array, Array]:
    """How far each of `romans` is from the nearest spelling of its word, and that spelling's
    choices. The second array has those of all the words, one after another.
    """
    edges, distances, size = choices.sounds.starts, np.empty(len(words), np.int64), 0
    for w in words:
        size += edges[w + 1] - edges[w]
    paths, size = np.empty(size, np.uint8), 0
    for n, w in enumerate(words):
        roman = romans.values[romans.starts[n] : romans.starts[n + 1]]
        rows = choices.rows[edges[w] : edges[w + 1]]
        table = np.empty((len(rows) + 1, len(roman) + 1, 2), np.int64)  # a cell, and its choice
        cells = np.empty(len(roman) + 1, np.int64)
        table[0, 0, 0] = 0
        for j, letter in enumerate(roman):
            table[0, j + 1, 0] = table[0, j, 0] + costs.extra[letter] * _ORIGINS
        for i, row in enumerate(rows):
            for c in range(choices.counts[row]):
                for j in range(len(cells)):
                    cells[j] = table[i, j, 0] // _ORIGINS * _ORIGINS + j
                _advance(cells, choices.spellings[row, c], roman, costs)
                for j, cell in enumerate(cells):
                    if c == 0 or cell // _ORIGINS < table[i + 1, j, 0] // _ORIGINS:
                        table[i + 1, j, 0], table[i + 1, j, 1] = cell, c
        distances[n], j = table[-1, -1, 0] // _ORIGINS, len(roman)
        for i in range(len(rows), 0, -1):
            paths[size + i - 1], j = table[i, j, 1], table[i, j, 0] % _ORIGINS
        size += len(rows)
    return distances, paths


@kernel
def _advance(cells: Array, spelling: Array, roman: Array, costs: Costs) -> None:
    """The usual rows of an edit distance, one for each letter of `spelling`."""
    for wanted in spelling:
        if wanted == 0:
            break
        diagonal = cells[0]
        cells[0] += costs.missing[wanted] * _ORIGINS
        for j, letter in enumerate(roman):
            best = min(
                diagonal + costs.replaced[wanted, letter] * _ORIGINS,
                cells[j] + costs.extra[letter] * _ORIGINS,
                cells[j + 1] + costs.missing[wanted] * _ORIGINS,
            )
            diagonal, cells[j + 1] = cells[j + 1], best
