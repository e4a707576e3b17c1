"""The table of translations between English and one language, and how its words are used.

A language's `translation` folder has three files: the English words with their translations, the
native words with theirs, and the usage of common words of both. Only queries are translated, so
no index depends on these files.
"""

from bisect import bisect_left
from codecs import charmap_decode
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.normalization import MAX_WORD_LETTERS, normalized, variant_keys
from lipisearch.text.stems import english_stems, native_stems

FOLDER = "translation"
ENGLISH_FILE, NATIVE_FILE = "english", "native"
WEIGHT_UNIT, NAT_UNIT = 0.25, 0.2
"""The negative log of a weight is stored in multiples of the first, and usage in the second."""
SHORTEST_STEM = 3
"""A shorter stem is shared by unrelated words, so such a word is listed by itself."""
SHORTEST_START, START_WEIGHT = 4, 0.7
"""In an agglutinative language, an unlisted word is translated as its start is, at this weight."""
APART = "!"
"""A key that starts with this is a whole word, which means something else than its stem does."""
_WHOLE = "="
_VIRAMA = 0x4D
"""Its place in the Unicode block of each Brahmic script."""

Translation = tuple[str, float]
"""A word, and its weight from 0 to 1."""


class Headwords(NamedTuple):
    """The words of one language, sorted by their keys, and their translations into the other."""

    alphabet: Array
    keys: Array
    """As indices into `alphabet`, with a line break between two keys."""
    endings: Array
    """Likewise, what each key lacks of being a word. After `=` it is the whole word instead."""
    counts: Array
    """How many translations each has."""
    targets: Array
    """The translations' numbers among the other language's headwords, best first: a row of high
    bytes and a row of low bytes, which compress better apart."""
    costs: Array

    @classmethod
    def of(
        cls, words: Mapping[str, str], rows: Sequence[Sequence[tuple[int, float]]]
    ) -> "Headwords":
        """`words` has a word for each key, in the order of the keys and of the `rows`."""
        endings = (w.removeprefix(k) if w.startswith(k) else _WHOLE + w for k, w in words.items())
        alphabet, (keys, ends) = packed_lines(list(words), list(endings))
        targets = np.array([target for row in rows for target, _ in row], np.int64)
        costs = -np.log([weight for row in rows for _, weight in row]) / WEIGHT_UNIT
        columns = [len(row) for row in rows], np.divmod(targets, 256), costs.round()
        return cls(alphabet, keys, ends, *(np.array(x, np.uint8) for x in columns))


class Usage(NamedTuple):
    """Common English and native words, sorted, and what sets their use in talk apart."""

    alphabet: Array
    words: Array
    chattiness: Array
    """The log of a word's frequency in talk and posts over that in informative writing."""
    rarities: Array
    """Its negative log frequency in talk and posts."""
    indic_rarities: Array
    """For a Roman word, its negative log frequency among the Indic words of posts."""


def packed_lines(*columns: list[str]) -> tuple[Array, list[Array]]:
    """The characters that the columns use, and each column's lines with one byte a character."""
    points, starts = Ragged.of_strings(["\n".join(column) for column in columns])
    alphabet, indices = np.unique(points, return_inverse=True)
    return alphabet, np.split(indices.astype(np.uint8), starts[1:-1])


def _lines(alphabet: Array, indices: Array) -> list[str]:
    return charmap_decode(indices.data, None, "".join(map(chr, alphabet)))[0].split("\n")


def native_keys(words: list[str], lang: str | None) -> list[str]:
    """All inflections of a native word and all its variant spellings have one key."""
    pairs = zip(native_stems(words, lang), words, strict=True)
    stems = [stem if len(stem) >= SHORTEST_STEM else word for stem, word in pairs]
    return normalized("NFC", variant_keys(stems))


def apart_keys(words: list[str]) -> list[str]:
    """The keys of native words that are listed apart, as वर्षा (rain) is from वर्ष (year)."""
    return [APART + key for key in normalized("NFC", variant_keys(words))]


def _row_of(keys: list[str], key: str) -> int:
    row = bisect_left(keys, key)
    return row if keys[row : row + 1] == [key] else -1


class _Side:
    def __init__(self, stored: Headwords) -> None:
        self.keys, self._endings = (_lines(stored.alphabet, x) for x in stored[1:3])
        self._starts = np.append(0, stored.counts.cumsum(dtype=np.int64))
        self._targets = stored.targets[0].astype(np.uint16) << 8 | stored.targets[1]
        self._costs = stored.costs
        self._weights: list[float] = np.exp(-WEIGHT_UNIT * np.arange(256)).tolist()

    def word(self, row: int) -> str:
        ending = self._endings[row]
        return ending[1:] if ending[:1] == _WHOLE else self.keys[row] + ending

    def translations(self, row: int, other: "_Side") -> list[Translation]:
        span = slice(*self._starts[row : row + 2].tolist()) if row >= 0 else slice(0)
        pairs = zip(self._targets[span].tolist(), self._costs[span].tolist(), strict=True)
        return [(other.word(target), self._weights[cost]) for target, cost in pairs]


class TranslationTable:
    """Looks words up in one language's files. Each is read when it is first needed."""

    def __init__(self, folder: Path, lang: str | None = None) -> None:
        self._folder, self._lang = folder, lang
        self._is_agglutinative = lang is not None and LANGUAGES[lang].agglutinative

    @cached_property
    def _english(self) -> _Side:
        return _Side(modelfiles.load(Headwords, self._folder, ENGLISH_FILE))

    @cached_property
    def _native(self) -> _Side:
        return _Side(modelfiles.load(Headwords, self._folder, NATIVE_FILE))

    @cached_property
    def _apart(self) -> frozenset[str]:
        keys = self._native.keys
        return frozenset(keys[bisect_left(keys, APART) : bisect_left(keys, chr(ord(APART) + 1))])

    @cached_property
    def _usage(self) -> tuple[list[str], Array]:
        stored = modelfiles.load(Usage, self._folder)
        return _lines(stored.alphabet, stored.words), NAT_UNIT * np.column_stack(stored[2:])

    def from_english(self, words: Sequence[str]) -> list[list[Translation]]:
        """The native translations of words in lower case. A word that is not listed gets those of
        another inflection.
        """
        side = self._english
        rows = [_row_of(side.keys, word) for word in words]
        rows = [self._inflection(x) if row < 0 else row for x, row in zip(words, rows, strict=True)]
        return [side.translations(row, self._native) for row in rows]

    def to_english(self, words: list[str]) -> list[list[Translation]]:
        """The English translations of native words."""
        side, wholes = self._native, apart_keys(words)
        keys = zip(wholes, native_keys(words, self._lang), strict=True)
        rows = (_row_of(side.keys, whole if whole in self._apart else key) for whole, key in keys)
        found = [side.translations(row, self._english) for row in rows]
        if self._is_agglutinative:
            return [row or self._of_start(x[1:]) for x, row in zip(wholes, found, strict=True)]
        return found

    def are_apart(self, words: list[str]) -> list[bool]:
        """Whether each native word shares its stem with a commoner word of another meaning."""
        return [key in self._apart for key in apart_keys(words)]

    def usage(self, words: Sequence[str]) -> tuple[Array, Array]:
        """Each word's last three columns of `Usage`, in nats, and whether it is listed there."""
        listed, columns = self._usage
        rows = np.array([_row_of(listed, word) for word in words], np.int64)
        return columns[rows], rows >= 0

    def _of_start(self, word: str) -> list[Translation]:
        """The translations of the longest key that a word starts with. The word has endings that
        the stemmer does not know, or is a compound. A key's last consonant may have a virama.
        """
        side, virama = self._native, word and chr(ord(word[0]) & ~0x7F | _VIRAMA)
        starts = (word[:n] for n in range(min(len(word), MAX_WORD_LETTERS), SHORTEST_START - 1, -1))
        for key in (start + end for start in starts for end in ("", virama)):
            if found := side.translations(_row_of(side.keys, key), self._english):
                return [(english, START_WEIGHT * weight) for english, weight in found]
        return []

    def _inflection(self, word: str) -> int:
        """The row of an English word with the same stem, or -1. A stem may end in a new letter."""
        keys, (stem,) = self._english.keys, english_stems([word])
        if len(start := stem[:-1]) < SHORTEST_STEM:
            return -1
        first = bisect_left(keys, start)
        following = (keys[row] for row in range(first, len(keys)))
        stems = english_stems(
            list(islice(takewhile(lambda x: x.startswith(start), following), 100))
        )
        return first + stems.index(stem) if stem in stems else -1


@cache
def load_translations(lang: str) -> TranslationTable | None:
    """The process's one bundled table for this language, if it has one."""
    folder = modelfiles.BUNDLED / lang / FOLDER
    return TranslationTable(folder, lang) if folder.is_dir() else None
