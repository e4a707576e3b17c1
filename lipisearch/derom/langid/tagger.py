"""The neural tagger, which labels each word from its spelling, its capitals and its line."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.langid.background import sum_weights
from lipisearch.derom.langid.word_features import WordFeatures
from lipisearch.derom.onnx_sessions import Session
from lipisearch.kernels.batch_cache import BatchCache
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.ragged import Ragged

CONTEXT_FILE = "tagger.onnx"
SPELLING_UNIT = 1 / 16
BLOCKS = 3
"""Each block of the context network sees one more word on either side."""
_WORDS_PER_RUN = 2048


class Embeddings(NamedTuple):
    spelling: Array
    """A row per hash bucket, in `SPELLING_UNIT`s."""
    projection: Array
    """The matrix from a word's summed `spelling` rows and its numeric features to its vector."""


class Tagger:
    def __init__(self, folder: Path, features: WordFeatures) -> None:
        self._embeddings, self._features = modelfiles.load(Embeddings, folder), features
        self._context = Session(folder / CONTEXT_FILE)
        self._vectors = BatchCache(self._embed)

    def logits(self, words: list[str], tokens: Array) -> Array:
        """A row of label scores per token. `tokens` index `words`, and 0 ends a line."""
        packed = bytearray().join(self._vectors(words))
        vectors = np.frombuffer(packed, np.float32).reshape(len(words), -1)
        vectors[0] = 0
        ids = np.pad(tokens, BLOCKS)
        pools, lines = pool_lines(ids, vectors)
        runs = []
        for first in range(0, len(tokens), _WORDS_PER_RUN):
            run = slice(first, first + _WORDS_PER_RUN + 2 * BLOCKS)
            inside = (ids[run, None] > 0).astype(np.float32)
            runs.append(
                self._context(vectors[ids[run]], pools[lines[run]], inside)[0][BLOCKS:-BLOCKS]
            )
        return np.concatenate(runs)

    def _embed(self, words: list[str]) -> list[bytes]:
        table, projection = self._embeddings
        vectors: list[bytes] = []
        for first in range(0, len(words), _WORDS_PER_RUN):
            (buckets, starts), numeric = self._features(words[first : first + _WORDS_PER_RUN])
            spelling = sum_weights(table, Ragged(buckets % len(table), starts))
            spelling *= SPELLING_UNIT / np.sqrt(np.diff(starts))[:, None]
            # Unlike a matrix product, this sums in the same order for a batch of any size.
            vectors += map(
                bytes, np.einsum("wi,iv->wv", np.hstack([spelling, numeric]), projection)
            )
        return vectors


@kernel
def pool_lines(ids: Array, vectors: Array) -> tuple[Array, Array]:
    """Per line, its words' mean vector, shrunk if they are few; and each token's line."""
    lines, counts, line = np.empty(len(ids), np.int64), np.zeros(len(ids) + 1, np.int64), 0
    for t, word in enumerate(ids):
        lines[t] = line = line + (word == 0)
        counts[line] += 1
    pools = np.zeros((line + 1, vectors.shape[1]), np.float32)
    for t, word in enumerate(ids):
        for i in range(vectors.shape[1]):
            pools[lines[t], i] += vectors[word, i] / (counts[lines[t]] + 1)
    return pools, lines
