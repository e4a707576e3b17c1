"""Picking the highest scores.

A match is packed into one integer, its *key*: `score bits << 32 | segment << DOC_BITS | document`.
A score is a positive float32, whose bits sort as its value does. The key 0 means no match.
"""

from typing import Any, NamedTuple

import numpy as np

from lipisearch.indexer.store.postings import DOC_BITS, MAX_DOCS
from lipisearch.kernels import bits
from lipisearch.kernels.addresses import array_at
from lipisearch.kernels.compiler import Array, inline, inner

SCORE_SHIFT = 32
ADDRESS_MASK = (1 << SCORE_SHIFT) - 1
DOCS_AT_ONCE = 64
"""So many flags are gathered in one word, which saves mispredicted branches."""
_BYTES_TO_BITS = np.uint64(0x0102_0408_1020_4080)  # gathers eight flags in the highest byte
_COLUMNS_PER_KEY = 4
_FEWEST_COLUMNS = 256


class Room(NamedTuple):
    """Scratch space with an item for each document of a segment."""

    scores: Array
    kept: Array
    spare: Array
    flags: Array  # these two are rounded up to a multiple of `DOCS_AT_ONCE`
    sums: Array


@inline
def key_of(score: float, segment: int, doc: int) -> int:
    score_bits = np.int64(np.float32(score).view(np.int32))
    return int(score_bits << SCORE_SHIFT | segment << DOC_BITS | doc)


@inline
def score_of(key: int) -> Any:
    return np.int32(key >> SCORE_SHIFT).view(np.float32)


@inline
def address_in(key: int) -> tuple[int, int]:
    """A key's segment and document."""
    return key >> DOC_BITS & MAX_DOCS - 1, key & MAX_DOCS - 1


@inner
def floor_of(values: Array, k: int, room: int) -> int:
    """A threshold that at least `k` of the integers reach and, ties aside, at most `room`.

    It is 0 for fewer than `k`. Its bits are found one by one by counting, which vectorizes.
    """
    found, reaching = 0, len(values)
    for bit in range(8 * values.itemsize - 2, -1, -1):
        if reaching <= room and (found or reaching < k):
            break
        trial, count = values.dtype.type(found | 1 << bit), values.dtype.type(0)
        for i in range(len(values)):
            count = values.dtype.type(count + (values[i] >= trial))
        if count >= k:
            found, reaching = int(trial), int(count)
    return found


@inline
def _update_maxima(maxima: Array, scores: Array, allowed: Array) -> None:
    for i in range(len(scores)):
        maxima[i] = max(maxima[i], scores[i] if allowed[i] else np.int32(0))


@inner
def reached_score(scores: Array, allowed: Array, k: int, spare: Array) -> Any:
    """A score that `k` allowed documents reach, and not many more; or 0 if there is none.

    The scores are laid out as a table, and the threshold is taken among its columns' maxima.
    """
    width = min(max(_COLUMNS_PER_KEY * k, _FEWEST_COLUMNS), len(scores))
    maxima, score_bits = spare[:width].view(np.int32), scores.view(np.int32)
    for i in range(width):
        maxima[i] = 0
    for start in range(0, len(scores), width):
        _update_maxima(maxima, score_bits[start : start + width], allowed[start : start + width])
    return np.int32(floor_of(maxima, k, k + k // 8)).view(np.float32)


@inner
def docs_reaching(scores: Array, allowed: Array, least: float, flags: Array, out: Array) -> int:
    """Write the allowed documents with a positive score of at least `least` to `out`.

    Returns their number, or -1 if they do not fit. `flags` is that of a `Room`.
    """
    floor, size = max(np.float32(least), np.float32(1e-37)), 0
    for doc in range(len(scores)):
        flags[doc] = (scores[doc] >= floor) & allowed[doc]
    for doc in range(len(scores), len(flags)):
        flags[doc] = False
    words = array_at(flags.ctypes.data, len(flags) // 8, np.uint64)
    for first in range(0, len(words), 8):
        mask = np.uint64(0)
        for i in range(8):
            byte = words[np.uint64(first + i)] * _BYTES_TO_BITS >> np.uint64(56)
            mask |= byte << np.uint64(8 * i)
        if size + bits.count_ones(mask) > len(out):
            return -1
        while mask:
            out[size], size = 8 * first + bits.lowest(mask), size + 1
            mask &= mask - np.uint64(1)
    return size
