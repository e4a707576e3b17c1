"""Pairing up the letters of two short texts, by Ratcliff and Obershelp's method as in difflib."""

import numpy as np

from lipisearch.kernels.compiler import Array, inline, kernel


@inline
def _put(row: Array, values: tuple[int, int, int, int]) -> None:
    """Assigning a whole row would compile Numba's message for unequal shapes, which takes 2 s."""
    for i, value in enumerate(values):
        row[i] = value


@kernel
def paired_letters(ours: Array, theirs: Array, fold: Array) -> Array:
    """Flag the letters of `ours` that are in the longest run which the folded texts share, and
    repeat that for what is left on either side of the run.
    """
    paired, runs = np.zeros(len(ours), np.bool_), np.empty(len(theirs) + 1, np.int64)
    pending, count = np.empty((len(ours) + 2, 4), np.int64), 1
    _put(pending[0], (0, len(ours), 0, len(theirs)))
    while count:
        count -= 1
        start, end, low, high = pending[count]
        size, our_end, their_end = 0, 0, 0
        runs[:] = 0
        for i in range(start, end):
            before = 0
            for j in range(low, high):
                before, runs[j] = runs[j], (before + 1) * (fold[ours[i]] == fold[theirs[j]])
                if runs[j] > size:
                    size, our_end, their_end = runs[j], i + 1, j + 1
        if size:
            paired[our_end - size : our_end] = True
            _put(pending[count], (start, our_end - size, low, their_end - size))
            _put(pending[count + 1], (our_end, end, their_end, high))
            count += 2
    return paired
