"""What a language's table says about a query's words, as records that kernels can read."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import compress, groupby

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.langid.word_features import English
from lipisearch.derom.translations import Translation, TranslationTable, load_translations
from lipisearch.indexer.analysis.terms import KIND_SHIFT, STEM, spoken_forms, written_terms
from lipisearch.kernels.batch_cache import BatchCache, packed, unpacked
from lipisearch.kernels.compiler import Array
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.normalization import plain_native, plain_roman
from lipisearch.text.scripts import language_of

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
    romans, found = list(filter(plain_roman, words)), dict[str, tuple[int, int]]()
    if romans:
        found = {
            x: (y, 0) for x, (_, y) in zip(romans, written_terms(romans).tolist(), strict=True)
        }
    if natives := [word for word in words if word not in found]:
        apart, spoken = set(_listed_apart(lang, natives)), spoken_forms(natives, lang)[1]
        for word, (sound, stem) in zip(natives, spoken.tolist(), strict=True):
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

    def of_native(self, natives: list[str]) -> list[list[Translation]]:
        """Each word's English translations, and then its synonyms."""
        found: list[list[Translation]] = []
        for table, run in groupby(natives, partial(_table_of, self.lang)):
            words = list(run)
            if table:
                found += (_with_synonyms(table, row) for row in table.to_english(words))
            else:
                found += ([] for _ in words)
        return found

    def _typed_entries(self, words: list[str]) -> list[bytes]:
        romans = list(map(plain_roman, words))
        usage = self._usage(romans)
        for row, frequency in zip(usage, _english_words().look_up(romans)[0].tolist(), strict=True):
            row[1] = min(row[1], -frequency)
        return self._entries(romans, self.of_english(words), usage)

    def _read_entries(self, words: list[str]) -> list[bytes]:
        rows = self.of_native(natives := list(map(plain_native, words)))
        usage = self._usage(natives + [word for row in rows for word, _ in row[:PIVOTS]])
        of_pivots = iter(usage[len(words) :])
        for own, row in zip(usage, rows, strict=False):
            weights = [BORROWED_CHATTINESS * p for _, p in row[:PIVOTS]]
            borrowed = sum(weight * next(of_pivots)[0] for weight in weights)
            own[0] = max(own[0], (own[0] + borrowed) / (1 + sum(weights)))
        return self._entries(natives, rows, usage[: len(words)])

    def _entries(
        self, words: list[str], alternatives: list[list[Translation]], usage: list[list[float]]
    ) -> list[bytes]:
        rows, records = [row[:MOST_ALTERNATIVES] for row in alternatives], []
        terms = iter(word_terms([word for row in rows for word, _ in row], self.lang))
        for word, row, used in zip(words, rows, usage, strict=True):
            filled = [(*next(terms), weight) for _, weight in row]
            columns = zip(*filled, *[(0, 0, 0)] * (MOST_ALTERNATIVES - len(row)), strict=True)
            records.append((*columns, len(row), len(word) < 3, *used))
        return packed(np.array(records, ENTRY))

    def _usage(self, words: Sequence[str]) -> list[list[float]]:
        """Each word's last three fields of `ENTRY`."""
        unknown = UNKNOWN_CHATTINESS, UNKNOWN_RARITY, UNKNOWN_RARITY
        if not (self.table and any(words)):
            return [list(unknown) for _ in words]
        rows = zip(*(column.tolist() for column in self.table.usage(words)), strict=True)
        return [row if is_listed else list(unknown) for row, is_listed in rows]


def _with_synonyms(table: TranslationTable, english: list[Translation]) -> list[Translation]:
    pivots = [pair for pair in english if not pair[0].isdecimal()][:PIVOTS]
    rows = zip(pivots, table.from_english([word for word, _ in pivots]), strict=True)
    synonyms = [(x, p * q) for (_, p), row in rows for x, q in row[:SYNONYMS_PER_PIVOT]]
    best = dict(sorted(synonyms, key=lambda pair: pair[1]))
    return english[: MOST_ALTERNATIVES - len(best)] + list(best.items())


@cache
def load_entries(lang: str) -> Entries:
    return Entries(lang)
