"""CTC prefix beam search, guided by the lexicon."""

from typing import NamedTuple

import numpy as np

from lipisearch.derom.translit.candidates import IMPOSSIBLE, NETWORK, Candidates, find_or_add
from lipisearch.derom.translit.lexicon import COST_UNIT, UNKNOWN_COST, Lexicon, child
from lipisearch.kernels.compiler import Array, inner, kernel


class Beam(NamedTuple):
    width: int = 16
    min_letter: float = 3e-4
    """Letters less likely than this in a frame are not tried there."""
    min_ratio: float = 2e-5
    """Prefixes this far below the best one are dropped."""


GUIDANCE = np.exp(-0.45 * COST_UNIT * np.arange(UNKNOWN_COST + 1))
"""A prefix is ranked by its probability times this, at the cost of its commonest completion."""

_PREFIX = np.dtype(
    [
        ("parent", np.int32),
        ("letter", np.int32),
        ("length", np.int32),
        ("node", np.int32),  # in the lexicon, or -1
        ("child", np.int32),  # the newest longer prefix, or -1
        ("sibling", np.int32),
        ("guide", np.float64),
        ("closed", np.float64),  # probability of the paths that end in a blank
        ("open", np.float64),  # and of those that end in the letter
        ("incoming", np.float64),  # what the current frame adds to `open`; -1 until it is touched
    ]
)


@inner
def _likely(frame: Array, least: np.float32) -> int:
    count = 0
    for letter in range(1, len(frame)):
        count += frame[letter] > least
    return count


@inner
def _start(prefix: np.void, parent: int, letter: int, length: int, node: int, cost: int) -> None:
    prefix["parent"], prefix["letter"], prefix["length"] = parent, letter, length
    prefix["node"], prefix["guide"] = node, GUIDANCE[cost]
    prefix["child"] = prefix["sibling"] = prefix["incoming"] = -1
    prefix["closed"] = prefix["open"] = 0


@inner
def _settle(
    prefixes: Array, touched: Array, blank: float, limits: Beam, beam: Array, ranks: Array
) -> int:
    """End a frame: update the touched prefixes and keep the best in `beam`; return how many."""
    size = 0
    for i in range(len(touched)):
        prefix = prefixes[touched[i]]
        prefix.closed = (prefix.closed + prefix.open) * blank
        prefix.open, prefix.incoming = prefix.incoming, -1
        rank, slot = (prefix.closed + prefix.open) * prefix.guide, size
        while slot > 0 and ranks[slot - 1] < rank:
            beam[slot], ranks[slot] = beam[slot - 1], ranks[slot - 1]
            slot -= 1
        beam[slot], ranks[slot] = touched[i], rank
        if size < limits.width:
            size += 1
        else:
            prefixes[beam[limits.width]].closed = prefixes[beam[limits.width]].open = 0
    while ranks[size - 1] < limits.min_ratio * ranks[0]:
        size -= 1
        prefixes[beam[size]].closed = prefixes[beam[size]].open = 0
    return size


@kernel
def beam_search(
    frames: Array, lexicon: Lexicon, limits: Beam, candidates: Candidates, w: int
) -> None:
    """Add the likely outputs of `frames` (frame, letter; 0 is the blank) to word `w`'s."""
    letters, children, best_costs = lexicon.letters, lexicon.children, lexicon.best_costs
    least = np.float32(limits.min_letter)
    room = 1
    for f in range(len(frames)):
        room += limits.width * _likely(frames[f], least)
    prefixes = np.empty(room, _PREFIX)
    beam, ranks = np.zeros(limits.width + 1, np.int64), np.zeros(limits.width + 1)
    touched = np.empty(limits.width * frames.shape[1], np.int64)
    _start(prefixes[0], -1, 0, 0, 0, best_costs[0])
    prefixes[0].closed, ranks[0], size, made = 1, prefixes[0].guide, 1, 1
    for f in range(len(frames)):
        frame = frames[f]
        for i in range(size):
            prefix = prefixes[beam[i]]
            touched[i], prefix.incoming = beam[i], prefix.open * frame[prefix.letter]
        count = size
        for letter in range(1, len(frame) if _likely(frame, least) else 0):
            prob = frame[letter]
            for i in range(size if prob > least else 0):
                if ranks[i] * prob < limits.min_ratio * ranks[0]:
                    break
                prefix = prefixes[beam[i]]
                longer = prefix.child
                while longer >= 0 and prefixes[longer].letter != letter:
                    longer = prefixes[longer].sibling
                if longer < 0:
                    node = child(letters, children, prefix.node, letter)
                    cost = best_costs[node] if node >= 0 else UNKNOWN_COST
                    _start(prefixes[made], beam[i], letter, prefix.length + 1, node, cost)
                    prefixes[made].sibling, prefix.child = prefix.child, made
                    longer, made = made, made + 1
                if prefixes[longer].incoming < 0:
                    touched[count], prefixes[longer].incoming = longer, 0
                    count += 1
                repeat = prefix.letter == letter
                prefixes[longer].incoming += prob * (prefix.closed + (0 if repeat else prefix.open))
        size = _settle(prefixes, touched[:count], frame[0], limits, beam, ranks)
    word = np.empty(len(frames), np.uint8)
    for i in range(size):
        prefix = prefixes[beam[i]]
        length, prob = prefix.length, prefix.closed + prefix.open
        while prefix.length:
            word[prefix.length - 1] = prefix.letter
            prefix = prefixes[prefix.parent]
        c = find_or_add(candidates, w, word[:length])
        if c >= 0:
            candidates.features[w, c, NETWORK] = np.log(prob + np.exp(IMPOSSIBLE))
