"""Finding where a pattern fits best in many texts at once, by Myers's bit-parallel edit distance.

Texts are cut into overlapping pieces, and `LANES` pieces advance in step.
"""

import numpy as np

from lipisearch.indexer.analysis.terms import GRAM_FOLD
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.kernels.lanes import LANES, filled, load, minimum, store
from lipisearch.text.letters import LETTERS, WORD_START

MAX_PATTERN_LETTERS = 31
"""Each takes one bit of a 32-bit lane. The last bit says that a word starts."""

_STEPS = 192
_STARTS_WORD = -1 << MAX_PATTERN_LETTERS
_FAR = 1 << 30


@kernel
def masks_of(pattern: Array) -> Array:
    """For each letter, a bit for each position of `pattern` whose letter folds to the same."""
    by_class, masks = np.zeros(LETTERS, np.int32), np.empty(len(GRAM_FOLD), np.int32)
    for i, letter in enumerate(pattern):
        by_class[GRAM_FOLD[letter]] |= 1 << i
    for letter in range(len(masks)):
        masks[letter] = by_class[GRAM_FOLD[letter]] | _STARTS_WORD * (letter >= WORD_START)
    return masks


@inner
def _scan(columns: Array, length: int, out: Array) -> None:
    """Run all lanes over their masks, and write each one's least `distance << 10 | cut words << 8
    | end` to `out`.
    """
    top, best, distance = length - 1, filled(_FAR), filled(length)
    plus, minus, starts = filled(-1), filled(0), filled(0)
    for step in range(len(columns)):
        equal = load(columns, step)
        starts_here = equal >> MAX_PATTERN_LETTERS
        cuts = 2 - (starts >> top & 1) - starts_here
        best, starts = minimum(best, distance << 10 | cuts << 8 | step), starts << 1 | starts_here

        vertical, horizontal = equal | minus, (equal & plus) + plus ^ plus | equal
        rises, falls = minus | (horizontal | plus) ^ -1, plus & horizontal
        distance = distance + (rises >> top & 1) - (falls >> top & 1)
        plus, minus = falls << 1 | (vertical | rises << 1) ^ -1, rises << 1 & vertical
    store(out, 0, best)


@inner
def _load(piece: Array, masks: Array, lane: int, columns: Array) -> None:
    """Fill one lane. What follows the text's end matches nothing, and starts a word."""
    for step in range(len(piece)):
        columns[np.uint64(step), np.uint64(lane)] = masks[piece[step]]
    for step in range(len(piece), len(columns)):
        columns[np.uint64(step), np.uint64(lane)] = _STARTS_WORD * (step == len(piece))


@kernel
def locate(letters: Array, spans: Array, masks: Array, length: int) -> tuple[Array, Array]:
    """For each span (start, end) of `letters`, where its best match ends, and its edit distance.

    At equal distance a match of whole words wins, and then the first.
    """
    keys, ends, steps = np.empty(len(spans), np.int64), np.empty(len(spans), np.int64), 0
    for span in range(len(spans)):
        keys[span], steps = _FAR, min(max(steps, spans[span, 1] - spans[span, 0] + 1), _STEPS)
    columns, bests = np.empty((steps, LANES), np.int32), np.empty(LANES, np.int32)
    owners, firsts = np.empty(LANES, np.int64), np.empty(LANES, np.int64)
    span, first = 0, spans[0, 0]
    while span < len(spans):
        used = 0
        while used < LANES and span < len(spans):
            owners[used], firsts[used] = span, first
            _load(letters[first : min(first + steps, spans[span, 1])], masks, used, columns)
            used += 1
            if first + steps > spans[span, 1]:
                span += 1
                first = spans[min(span, len(spans) - 1), 0]
            else:
                first += steps - 2 * length  # no best match is longer than the overlap
        _scan(columns, length, bests)
        for lane in range(used):
            owner, best = owners[lane], bests[lane]
            if best >> 8 < keys[owner]:
                keys[owner] = best >> 8
                ends[owner] = min(firsts[lane] + (best & 255), spans[owner, 1])
    for span in range(len(spans)):
        keys[span] >>= 2
    return ends, keys
