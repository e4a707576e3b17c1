"""What a language's transliteration models know about spellings of a batch of native words."""

import numpy as np

from lipisearch.derom.translit.candidates import letter_numbers, roman_letters
from lipisearch.derom.translit.ctc import SLOTS, likelihood
from lipisearch.derom.translit.lexicon import COST_UNIT, find_words
from lipisearch.derom.translit.modelset import ModelSet
from lipisearch.derom.translit.spellings import pair_counts
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.hashing import hash_strings
from lipisearch.kernels.ragged import Ragged


class Evidence:
    """Each method takes the words' indices in the batch, and a spelling for each."""

    def __init__(self, models: ModelSet, natives: list[str], hide_pairs: bool = False) -> None:
        """With `hide_pairs`, the words are treated as if nobody had typed them."""
        self.natives, self._models, self.hide_pairs = natives, models, hide_pairs
        self._letters = letter_numbers(natives, models.alphabet)
        self.frames = models.channel.frames(self._letters)
        self._nodes = find_words(models.lexicon, *Ragged.of_strings(natives))

    def spelled(self, words: Array, romans: list[str]) -> Array:
        """log P(spelling | word), by the reverse model."""
        return _likelihoods(self.frames, words, roman_letters(romans))

    def read_back(self, words: Array, romans: list[str]) -> Array:
        """log P(word | spelling), by the forward network."""
        return self._models.network.likelihoods(roman_letters(romans), self._letters, words)

    def typed(self, words: Array, romans: list[str]) -> Array:
        """How often people typed each spelling: in running text, and in word lists."""
        counts = pair_counts(self._models.lexicon, hash_strings(romans), self._nodes[words])
        return counts * (not self.hide_pairs)

    def usage(self, words: Array) -> Array:
        """In logs: a word's frequency, its ratio in verse, and how often it was typed at all."""
        lexicon, nodes = self._models.lexicon, self._nodes[words].clip(0)
        ids = lexicon.model_ids[nodes]
        verse = np.where(ids > 0, np.log(self._models.register[ids]), 0)
        typed = np.log1p(lexicon.typed_totals[nodes] * float(not self.hide_pairs))
        return np.column_stack([-COST_UNIT * lexicon.costs[nodes], verse, typed])


@kernel
def _likelihoods(frames: Ragged, words: Array, romans: Ragged) -> Array:
    scores, paths = np.empty(len(words)), np.empty((len(romans.values) + 1, 2))
    for i, w in enumerate(words):
        letters = romans.values[romans.starts[i] : romans.starts[i + 1]]
        own = frames.values[frames.starts[w] : frames.starts[w + 1] - SLOTS]
        scores[i] = likelihood(own, letters, paths)
    return scores
