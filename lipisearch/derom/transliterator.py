"""Native candidates for Roman words, from the network and the lexicon."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipisearch.derom.beam import WIDTH, beam_search
from lipisearch.derom.lexicon import COST_UNIT, UNKNOWN_COST, Lexicon, spell
from lipisearch.derom.spelling import MAX_WORD_LETTERS
from lipisearch.hashing import hash_strings
from lipisearch.kernel import Array, bisect, kernel
from lipisearch.ragged import starts_of

NETWORK_FILE = "network.onnx"
MAX_CANDIDATES = WIDTH + 4
MAX_NATIVE_LETTERS = MAX_WORD_LETTERS + 8
WORDS_PER_RUN = 48
"""The network is fastest when a batch's activations stay in the processor's cache."""
FEATURES = (
    "network",
    "frequency",
    "high frequency",
    "unknown",
    "typed pair",
    "listed pair",
    "known pair",
    "typed word",
    "length",
)
_HIGH_FREQUENCY = -11.0
_MISSED = -9.0
"""The network's log probability, at most, of a known pair that the beam did not find."""


class Candidates(NamedTuple):
    """Unranked candidates. Each array is indexed by word, then by candidate."""

    counts: Array
    points: Array
    nodes: Array
    features: Array

    def natives(self) -> Array:
        """`points` as strings."""
        return self.points.view(f"U{MAX_NATIVE_LETTERS}")[..., 0]


@kernel
def _collect(frames: Array, starts: Array, keys: Array, lexicon: Lexicon, out: Candidates) -> None:
    """Fill `out` from the frames of a batch, adding the known pairs that the beam missed."""
    scores, pairs = np.empty(MAX_CANDIDATES), np.empty((MAX_CANDIDATES, 2))
    for w, key in enumerate(keys):
        points, nodes = out.points[w], out.nodes[w]
        own = frames[starts[w] + w + 1 : starts[w + 1] + w + 1]
        count = beam_search(own.reshape(-1, frames.shape[2]), lexicon, points, nodes, scores)
        pairs[:] = 0
        row = bisect(lexicon.pair_keys, 0, len(lexicon.pair_keys), key)
        while row < len(lexicon.pair_keys) and lexicon.pair_keys[row] == key:
            node, c = lexicon.pair_nodes[row], 0
            while c < count and nodes[c] != node:
                c += 1
            if c == count < MAX_CANDIDATES:
                nodes[c], scores[c], count = node, _MISSED, count + 1
                spell(lexicon, node, points[c])
            if c < count:
                pairs[c, 0], pairs[c, 1] = lexicon.pair_counts[row, 0], lexicon.pair_counts[row, 1]
            row += 1
        out.counts[w] = count
        for c in range(count):
            node, features = nodes[c], out.features[w, c]
            cost = lexicon.costs[node] if node >= 0 else UNKNOWN_COST
            known = pairs[c, 0] + pairs[c, 1] > 0
            features[0] = max(scores[c], _MISSED) if known else scores[c]
            features[1] = -COST_UNIT * cost
            features[2] = max(features[1] - _HIGH_FREQUENCY, 0)
            features[3] = cost == UNKNOWN_COST
            features[4] = np.log1p(pairs[c, 0])
            features[5] = np.log1p(pairs[c, 1])
            features[6] = known
            features[7] = np.log1p(lexicon.typed_totals[node]) if node >= 0 else 0
            features[8] = points[c].argmin()


def network_input(words: Sequence[str]) -> Array:
    """Letter numbers from 1, with a 0 before and after each word."""
    text = f"`{'`'.join(words)}`"  # the character before "a"
    return np.frombuffer(text.encode(), np.uint8).astype(np.int64) - ord("`")


class Transliterator:
    """One language's network, run by ONNX Runtime, and its lexicon."""

    def __init__(self, network: Path, lexicon: Lexicon) -> None:
        import onnxruntime  # slow to import, and not needed for native text

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        self._lexicon = lexicon

    def candidates(self, words: Sequence[str]) -> Candidates:
        """The candidates of words in `plain_roman` form."""
        shape = (len(words), MAX_CANDIDATES)
        out = Candidates(
            np.zeros(len(words), np.int64),
            np.zeros((*shape, MAX_NATIVE_LETTERS), np.uint32),
            np.full(shape, -1, np.int64),
            np.zeros((*shape, len(FEATURES)), np.float32),
        )
        keys = hash_strings(words)
        for first in range(0, len(words), WORDS_PER_RUN):
            run = slice(first, first + WORDS_PER_RUN)
            (frames,) = self._session.run(None, {"letters": network_input(words[run])})
            part = Candidates(*(array[run] for array in out))
            _collect(frames, starts_of(words[run]), keys[run], self._lexicon, part)
        return out
