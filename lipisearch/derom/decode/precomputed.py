"""The analyzer's decoder, which looks up the readings of common spellings in a table."""

from codecs import charmap_decode
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.decode.decoder import Decoder
from lipisearch.derom.decode.lattice import READINGS, Entry, Lattice
from lipisearch.derom.translit.modelset import ModelSet, load_models
from lipisearch.derom.translit.transliterator import Quick
from lipisearch.kernels.batch_cache import packed
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged


class Common(NamedTuple):
    """A stored table of words and their readings, with the fields that the analyzer uses."""

    romans: Array
    """The words, sorted, in UTF-8. In the table of expansions they are native words."""
    alphabet: Array
    natives: Array
    """All words' readings as indexes into `alphabet`. Spaces separate those of one word."""
    sizes: Array
    """Per word, its length in `natives`."""
    counts: Array
    """Per word, the `count` and `listed` of its `READINGS`."""
    ids: Array
    scores: Array

    @classmethod
    def of(cls, words: list[str], read: Callable[[list[str]], Lattice]) -> "Common":
        natives, readings = read(words := sorted(words))
        points, starts = Ragged.of_strings([" ".join(row) for row in natives])
        alphabet, indexes = np.unique(points, return_inverse=True)
        return cls(
            np.array([word.encode() for word in words], bytes),
            alphabet,
            indexes.astype(np.uint8),
            np.diff(starts).astype(np.uint16),
            np.stack([readings["count"], readings["listed"]], 1).astype(np.uint8),
            readings["ids"].astype(np.min_scalar_type(readings["ids"].max())),
            readings["scores"].astype(np.float16),
        )


class ReadingTable:
    """Looks words up in `Common`."""

    def __init__(self, common: Common) -> None:
        self._common, self._starts = common, np.append(0, common.sizes.cumsum(dtype=np.int64)).data
        self._alphabet = "".join(map(chr, common.alphabet))

    def find(self, words: list[str]) -> list[int]:
        """Each word's row, or -1."""
        keys, listed = [word.encode() for word in words], self._common.romans
        rows = listed[:-1].searchsorted(np.array(keys, listed.dtype)).tolist()
        return [row if listed.item(row) == key else -1 for row, key in zip(rows, keys, strict=True)]

    def starting(self, prefix: str) -> tuple[list[bytes], Array]:
        """The words with this prefix, and their best readings' ids in the language model."""
        listed, key = self._common.romans, prefix.encode()
        rows = slice(*listed.searchsorted(np.array([key, key + b"\xff"], listed.dtype)))
        return listed[rows].tolist(), self._common.ids[rows, 0]

    def entries(self, words: list[str], read: Callable[[list[str]], list[Entry]]) -> list[Entry]:
        """Each word's entry. `read` is called for the words that the table lacks."""
        rows = self.find(words)
        rare = [word for word, row in zip(words, rows, strict=True) if row < 0]
        known, others = self._listed([x for x in rows if x >= 0]), iter(read(rare) if rare else ())
        return [next(others if row < 0 else known) for row in rows]

    def _listed(self, rows: list[int]) -> Iterator[Entry]:
        common, readings, chosen = self._common, np.zeros(len(rows), READINGS), np.array(rows)
        readings["count"], readings["listed"] = common.counts.take(chosen, 0).T
        readings["ids"] = common.ids.take(chosen, 0)
        readings["scores"] = common.scores.take(chosen, 0)
        for row, record in zip(rows, packed(readings), strict=True):
            letters = common.natives.data[self._starts[row] : self._starts[row + 1]]
            yield tuple(charmap_decode(letters, None, self._alphabet)[0].split()), record


class CommonDecoder(Decoder):
    """Reads the words that its table lacks by the `Quick` method."""

    heeds_capitals = False  # a search for `userid` must find `userId`
    margin = 3.0  # context overrules more than this for one word in 500

    def __init__(self, models: ModelSet) -> None:
        super().__init__(models, Quick)
        self.table = ReadingTable(modelfiles.load(Common, models.folder))

    def transliterate(self, romans: list[str]) -> list[Entry]:
        return self.table.entries(romans, super().transliterate)


@cache
def load_common_decoder(lang: str) -> CommonDecoder:
    """The process's one decoder for this language's bundled models."""
    return CommonDecoder(load_models(modelfiles.BUNDLED / lang))
