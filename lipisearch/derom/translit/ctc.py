"""Running the two convolutional CTC networks: Roman to native, and native to Roman."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from lipisearch.derom.onnx_sessions import Session, flatten
from lipisearch.derom.translit.beam import Beam, beam_search
from lipisearch.derom.translit.candidates import IMPOSSIBLE, NETWORK, Candidates
from lipisearch.derom.translit.lexicon import Lexicon
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.kernels.ragged import Ragged

SLOTS = 3
"""Output letters that one input letter can give."""
LETTERS_PER_RUN = 512
"""A network is fastest when its activations stay in the processor's cache."""


class Ctc:
    def __init__(self, path: Path) -> None:
        self._session = Session(path)

    def frames(self, words: Ragged) -> Ragged:
        """Each word's output frames: `SLOTS` per input letter, then `SLOTS` of padding. A frame
        has a probability for the CTC blank, at index 0, and for each output letter.
        """
        flat, edges, cuts = _runs(words)
        runs = [self._session(flat[a : b + 1])[0][1:] for a, b in pairwise(cuts.tolist())]
        frames = np.concatenate(runs) if runs[1:] else runs[0]
        return Ragged(frames.reshape(-1, frames.shape[2]), edges)

    def likelihoods(self, sources: Ragged, targets: Ragged, rows: Array) -> Array:
        """log P(target | source) for each source, and the row of `targets` that `rows` names."""
        return _likelihoods(self.frames(sources), targets, rows)


@kernel
def _runs(words: Ragged) -> tuple[Array, Array, Array]:
    """The network's input; where each word's frames start; and the 0s at which to cut the input."""
    edges, cuts = np.empty(len(words.starts), np.int64), np.zeros(len(words.starts), np.int64)
    size = 1
    for w, start in enumerate(words.starts):
        edges[w] = (start + w) * SLOTS
        if start + w - cuts[size - 1] >= LETTERS_PER_RUN or 0 < w == len(edges) - 1:
            cuts[size], size = start + w, size + 1
    return flatten(words), edges, cuts[:size]


@kernel
def _frames_of(frames: Ragged, word: int) -> Array:
    return frames.values[frames.starts[word] : frames.starts[word + 1] - SLOTS]


@inner
def likelihood(frames: Array, letters: Array, paths: Array) -> float:
    """log P(`letters`), summed over all CTC paths. `paths` is scratch space.

    Row `i` of `paths` is for the first `i` letters: ending in a blank, and ending in the letter.
    """
    for i in range(len(letters) + 1):
        paths[i, 0], paths[i, 1] = i == 0, 0
    for f, frame in enumerate(frames):
        for i in range(min(f + 1, len(letters)), 0, -1):
            before = paths[i - 1, 0]
            if i == 1 or letters[i - 2] != letters[i - 1]:
                before += paths[i - 1, 1]
            paths[i, 0] = (paths[i, 0] + paths[i, 1]) * frame[0]
            paths[i, 1] = (paths[i, 1] + before) * frame[letters[i - 1]]
        paths[0, 0] *= frame[0]
    total: float = np.log(paths[len(letters), 0] + paths[len(letters), 1] + np.exp(IMPOSSIBLE))
    return total


@kernel
def propose(frames: Ragged, lexicon: Lexicon, beam: Beam, candidates: Candidates) -> None:
    """Add each word's likely outputs."""
    for w in range(len(candidates.counts)):
        beam_search(_frames_of(frames, w), lexicon, beam, candidates, w)


@kernel
def score_network(frames: Ragged, candidates: Candidates) -> None:
    """Score the candidates that the beam did not find."""
    paths = np.empty((candidates.letters.shape[2] + 1, 2))
    for w, count in enumerate(candidates.counts):
        for c in range(count):
            if np.isnan(candidates.features[w, c, NETWORK]):
                letters = candidates.letters[w, c, : candidates.lengths[w, c]]
                candidates.features[w, c, NETWORK] = likelihood(
                    _frames_of(frames, w), letters, paths
                )


@kernel
def _likelihoods(frames: Ragged, targets: Ragged, rows: Array) -> Array:
    longest = 0
    for row in rows:
        longest = max(longest, targets.starts[row + 1] - targets.starts[row])
    scores, paths = np.empty(len(rows)), np.empty((longest + 1, 2))
    for i, row in enumerate(rows):
        target = targets.values[targets.starts[row] : targets.starts[row + 1]]
        scores[i] = likelihood(_frames_of(frames, i), target, paths)
    return scores
