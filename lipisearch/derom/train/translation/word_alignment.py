"""Which words translate each other in pairs of texts, by IBM Model 1 (Brown et al. 1993)."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from lipisearch.kernels.compiler import Array

ROUNDS = 6
_UNALIGNED = 0.02
"""The weight of a word's having no counterpart, where each candidate weighs its probability."""


def linked_counts(pairs: Sequence[tuple[Array, Array]], shape: tuple[int, int]) -> sparse.csr_array:
    """The expected number of times that each two words translate each other.

    A pair has the numbers of the words on its two sides. Both directions are trained together, and
    a link counts as far as both agree on it (Liang et al. 2006). That keeps a rare word from
    claiming all the words of its sentence.
    """
    if not pairs:
        return sparse.csr_array(shape)
    offsets = np.cumsum([[0, 0], *((len(a), len(b)) for a, b in pairs)], axis=0)
    grids = [np.indices((len(a), len(b))).reshape(2, -1) for a, b in pairs]
    tokens = np.hstack(
        [grid + offset[:, None] for grid, offset in zip(grids, offsets, strict=False)]
    )
    left, right = (np.concatenate([x[side] for x in pairs])[tokens[side]] for side in (0, 1))
    keys, cells = np.unique(left * shape[1] + right, return_inverse=True)
    words = np.divmod(keys, shape[1])
    counts: Array = np.ones(len(keys))
    for _ in range(ROUNDS):
        links = np.ones(len(cells))
        for given, produced in zip(words, tokens[::-1], strict=True):
            p = (counts / (np.bincount(given, counts)[given] + 1e-12))[cells]
            links *= p / (np.bincount(produced, p)[produced] + _UNALIGNED)
        counts = np.bincount(cells, np.sqrt(links))
    return sparse.csr_array((np.bincount(cells, links), words), shape)
