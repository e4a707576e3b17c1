"""Reading every Roman word of a text as a word of one language."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipisearch.cache import BatchCache
from lipisearch.derom import modelfiles
from lipisearch.derom.lattice import READINGS, Weights, decode, rank
from lipisearch.derom.lexicon import Lexicon, find_words
from lipisearch.derom.spelling import plain_native, plain_roman
from lipisearch.derom.transliterator import NETWORK_FILE, Transliterator
from lipisearch.derom.trigrams import Trigrams
from lipisearch.kernel import Array
from lipisearch.ragged import Ragged

_WORDS_PER_BATCH = 960
_Entry = tuple[list[str], bytes]


class Lattice(NamedTuple):
    """The readings of distinct words. A word that is not Roman has one: itself."""

    natives: list[list[str]]
    readings: Array


class Decoder:
    """One language's transliterator, weights and language model."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.lexicon = modelfiles.load(Lexicon, folder)
        self.trigrams = modelfiles.load(Trigrams, folder)
        self.weights = modelfiles.load(Weights, folder)
        self._transliterations = BatchCache(self._transliterate)
        self._entries = BatchCache(self._look_up)

    @cached_property
    def transliterator(self) -> Transliterator:
        return Transliterator(self._folder / NETWORK_FILE, self.lexicon)

    def lattice(self, words: list[str]) -> Lattice:
        entries = self._entries(words)
        packed = bytearray().join([readings for _, readings in entries])
        return Lattice([natives for natives, _ in entries], np.frombuffer(packed, READINGS))

    def choose(self, lattice: Lattice, ids: Array) -> Array:
        """For each token of `ids`, the place of its best reading in `lattice.natives`."""
        return decode(ids, lattice.readings, self.trigrams, self.weights.context.item())

    def _look_up(self, words: list[str]) -> list[_Entry]:
        """Spellings that differ only in case, accents or stretching share one entry."""
        romans = [plain_roman(word) for word in words]
        others = [word for word, roman in zip(words, romans, strict=True) if not roman]
        read, kept = (
            iter(self._transliterations([r for r in romans if r])),
            iter(self._keep(others)),
        )
        return [next(read if roman else kept) for roman in romans]

    def _keep(self, words: list[str]) -> list[_Entry]:
        nodes = find_words(self.lexicon, *Ragged.of_strings([plain_native(w) for w in words]))
        readings = np.zeros(len(words), READINGS)
        readings["count"] = 1
        readings["ids"][:, 0] = self.lexicon.model_ids[nodes.clip(min=0)]
        return list(zip([[word] for word in words], _packed(readings), strict=True))

    def _transliterate(self, romans: list[str]) -> list[_Entry]:
        entries: list[_Entry] = []
        for first in range(0, len(romans), _WORDS_PER_BATCH):
            batch = romans[first : first + _WORDS_PER_BATCH]
            candidates = self.transliterator.candidates(batch)
            readings = np.zeros(len(batch), READINGS)
            readings["count"] = 1
            chosen = rank(candidates, self.weights, self.lexicon.model_ids, readings)
            spelled = candidates.natives()
            natives = iter(spelled[np.nonzero(chosen >= 0)[0], chosen[chosen >= 0]].tolist())
            counts = (chosen >= 0).sum(1).tolist()
            for roman, count, packed in zip(batch, counts, _packed(readings), strict=True):
                entries.append(([next(natives) for _ in range(count)] or [roman], packed))
        return entries


def _packed(readings: Array) -> list[bytes]:
    packed: list[bytes] = readings.view(f"V{READINGS.itemsize}").tolist()
    return packed
