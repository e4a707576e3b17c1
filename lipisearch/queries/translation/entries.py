"""What a language's table says about a query's words, as records that kernels can read."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import compress, groupby

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.langid.word_features import English
from lipisearch.derom.translations import Translation, TranslationTable, load_translations
from lipisearch.indexer.analysis.terms import KIND_SHIFT, STEM, spoken_terms, written_terms
from lipisearch.kernels.batch_cache import BatchCache, packed, unpacked
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.letters import letters_of
from lipisearch.text.normalization import plain_native, plain_roman
from lipisearch.text.scripts import language_of
from lipisearch.text.stems import native_stems

MOST_ALTERNATIVES = 14
PIVOTS, SYNONYMS_PER_PIVOT = 2, 4
"""A native word's synonyms are the best translations of its best translations."""
UNKNOWN_CHATTINESS, UNKNOWN_RARITY = -1.2, 20.0
BORROWED_CHATTINESS = 0.7
"""A native word's chattiness rises to its mean with that of its best translations, which have
this weight each. There is far more English talk to count, and it has polite thanks and requests."""
_CACHED_WORDS = 20_000

ENTRY = np.dtype(
    [
        # The word's alternatives, which are its translations and its native synonyms:
        ("terms", np.int64, MOST_ALTERNATIVES),
        ("sounds", np.int64, MOST_ALTERNATIVES),  # of the native ones, for highlighting
        ("weights", np.float32, MOST_ALTERNATIVES),
        ("count", np.int32),
        ("is_tiny", np.bool_),  # whether it has only one or two characters
        ("chattiness", np.float32),  # these are as in `Usage`
        ("rarity", np.float32),
        ("indic_rarity", np.float32),
    ],
    align=True,
)


def word_terms(words: Sequence[str], lang: str | None = None) -> list[tuple[int, int]]:
    """The term by which each word is found in all its inflections, and a native word's sound.

    A very short stem is shared by unrelated words, so the word's sound takes its place. The same
    goes for a word that its table lists apart from its stem. `lang` tells which of the languages
    that share a script its words are in.
    """
    return _cached_terms(lang)(words)


@cache
def _cached_terms(lang: str | None) -> BatchCache[tuple[int, int]]:
    return BatchCache(partial(_terms, lang))


def _terms(lang: str | None, words: list[str]) -> list[tuple[int, int]]:
    romans = [word for word in words if plain_roman(word)]
    natives = [word for word in words if not plain_roman(word)]
    found = {
        x: (term, 0) for x, (_, term) in zip(romans, written_terms(romans).tolist(), strict=True)
    }
    apart = set(_listed_apart(lang, natives))
    forms = (Ragged.of_bytes(letters_of(x)) for x in (natives, native_stems(natives, lang)))
    for word, (sound, stem) in zip(natives, spoken_terms(*forms).tolist(), strict=True):
        found[word] = stem if stem >> KIND_SHIFT == STEM and word not in apart else sound, sound
    return [found[word] for word in words]


def _table_of(lang: str | None, native: str) -> TranslationTable | None:
    """A word in another script than that of `lang` is in that script's language."""
    code = lang if lang and LANGUAGES[lang].writes(native) else native and language_of(native)
    return load_translations(code) if code else None


def _listed_apart(lang: str | None, natives: list[str]) -> Iterator[str]:
    for table, run in groupby(natives, partial(_table_of, lang)):
        if table:
            words = list(run)
            yield from compress(words, table.are_apart(words))


@cache
def _english_words() -> English:
    return modelfiles.load(English, modelfiles.BUNDLED)


class Entries:
    """An `ENTRY` for each word of a query that is read in one language. An empty word has none."""

    def __init__(self, lang: str) -> None:
        self.lang, self.table = lang, load_translations(lang)
        self._typed = BatchCache(self._typed_entries, _CACHED_WORDS)
        self._read = BatchCache(self._read_entries, _CACHED_WORDS)

    def as_typed(self, words: Sequence[str]) -> Array:
        """The entries of words that are taken for English, or are numbers."""
        return unpacked(self._typed(words), ENTRY)

    def as_read(self, natives: Sequence[str]) -> Array:
        """The entries of native words."""
        return unpacked(self._read(natives), ENTRY)

    def of_english(self, words: Sequence[str]) -> list[list[Translation]]:
        """The translations of English words. A number gets its names in both languages."""
        keys = [str(int(x)) if x.isdecimal() and len(x) < 4 else plain_roman(x) for x in words]
        if not (table := self.table):
            return [[] for _ in words]
        rows = zip(keys, table.from_english(keys), strict=True)
        return [row + table.to_english([x])[0] if x.isdecimal() else row for x, row in rows]

    def of_native(self, native: str) -> list[Translation]:
        """A word's English translations, and then its synonyms."""
        if not (table := _table_of(self.lang, native)):
            return []
        (english,) = table.to_english([native])
        pivots = [pair for pair in english if not pair[0].isdecimal()][:PIVOTS]
        rows = zip(pivots, table.from_english([word for word, _ in pivots]), strict=True)
        synonyms = [(x, p * q) for (_, p), row in rows for x, q in row[:SYNONYMS_PER_PIVOT]]
        best = dict(sorted(synonyms, key=lambda pair: pair[1]))
        return english[: MOST_ALTERNATIVES - len(best)] + list(best.items())

    def _typed_entries(self, words: list[str]) -> list[bytes]:
        romans = list(map(plain_roman, words))
        entries = self._entries(romans, self.of_english(words))
        entries["rarity"] = np.minimum(entries["rarity"], -_english_words().look_up(romans)[0])
        return packed(entries)

    def _read_entries(self, words: list[str]) -> list[bytes]:
        natives = list(map(plain_native, words))
        entries = self._entries(natives, rows := list(map(self.of_native, natives)))
        if pivots := [(i, x, p) for i, row in enumerate(rows) for x, p in row[:PIVOTS]]:
            at, others, p = zip(*pivots, strict=True)
            weights = BORROWED_CHATTINESS * np.array(p)
            borrowed = np.bincount(at, weights * self._usage(others)[:, 0], len(words))
            own, total = entries["chattiness"], 1 + np.bincount(at, weights, len(words))
            entries["chattiness"] = np.maximum(own, (own + borrowed) / total)
        return packed(entries)

    def _entries(self, words: list[str], alternatives: list[list[Translation]]) -> Array:
        entries, rows = np.zeros(len(words), ENTRY), [x[:MOST_ALTERNATIVES] for x in alternatives]
        entries["count"], entries["is_tiny"] = list(map(len, rows)), [len(x) < 3 for x in words]
        if pairs := [pair for row in rows for pair in row]:
            filled = np.arange(MOST_ALTERNATIVES) < entries["count"][:, None]
            others, entries["weights"][filled] = zip(*pairs, strict=True)
            terms = np.array(word_terms(others, self.lang))
            entries["terms"][filled], entries["sounds"][filled] = terms.T
        entries["chattiness"], entries["rarity"], entries["indic_rarity"] = self._usage(words).T
        return entries

    def _usage(self, words: Sequence[str]) -> Array:
        usage = np.tile([UNKNOWN_CHATTINESS, UNKNOWN_RARITY, UNKNOWN_RARITY], (len(words), 1))
        if self.table and any(words):
            listed, is_listed = self.table.usage(words)
            usage[is_listed] = listed[is_listed]
        return usage


@cache
def load_entries(lang: str) -> Entries:
    return Entries(lang)
