"""The analyzer, which documents and queries share."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from itertools import chain, compress

import numpy as np

from lipisearch.cache import BatchCache
from lipisearch.derom import modelfiles
from lipisearch.derom.decoder import load_decoder
from lipisearch.derom.detector import load_detector
from lipisearch.derom.languages import LANGUAGES, language
from lipisearch.derom.letters import letters_of
from lipisearch.derom.tokens import WORD_OR_BREAK, Tokens
from lipisearch.errors import LipisearchError
from lipisearch.indexer import terms
from lipisearch.indexer.analysis import Analysis, best_letters, best_terms
from lipisearch.kernel import Array, kernel
from lipisearch.ragged import Ragged, starts_of

VERSION = 2
"""Raise this when a change to the code alters the letters or terms of any text."""
GRAM_SIZES = (3, 5)

_letters = BatchCache(lambda words: map(letters_of, words))


@kernel
def _options(
    ids: Array, choices: Array, readings: Array, firsts: Array, width: int
) -> tuple[Array, Array]:
    """Per token, its chosen reading and then the likeliest others, numbered from `firsts`."""
    options, doubts = np.full((len(ids), width), -1), np.zeros((len(ids), width), np.float32)
    for t, word in enumerate(ids):
        here, size = readings[word], 1
        options[t, 0] = firsts[word] + choices[t]
        for r in range(here.count):
            if r != choices[t] and size < width:
                options[t, size] = firsts[word] + r
                doubts[t, size] = max(here.scores[choices[t]] - here.scores[r], 0)
                size += 1
    return options, doubts


class Analyzer:
    """Text to canonical letters and terms.

    Every Roman word is read as an Indic word, and keeps its spelling as a term as well. So English
    needs no label: `doctor` finds both `doctor` and `डॉक्टर`. The result for a text never depends on
    the other texts or on an index.
    """

    def __init__(self, gram_sizes: Iterable[int] = GRAM_SIZES) -> None:
        sizes = sorted(set(gram_sizes))
        if not all(1 <= size <= terms.LONGEST_GRAM for size in sizes):
            raise LipisearchError(f"n-gram sizes go from 1 to {terms.LONGEST_GRAM}, not {sizes}")
        self.gram_sizes = np.array(sizes, np.int64)

    def fingerprint(self) -> str:
        """A digest of all that decides a text's letters and terms, the models aside."""
        tables = [
            (x.code, x.script, x.head_start, x.letters, x.respell) for x in LANGUAGES.values()
        ]
        rules = [VERSION, self.gram_sizes.tolist(), terms.GRAM_GROUPS, terms.SOUND_GROUPS, tables]
        return hashlib.sha256(json.dumps(rules).encode()).hexdigest()[:16]

    def tokenize(self, texts: Iterable[str]) -> Tokens:
        return Tokens.of(map(WORD_OR_BREAK.findall, texts))

    def language_scores(self, tokens: Tokens) -> Array:
        """Per text, the log likelihood of each of `LANGUAGES`."""
        return load_detector(modelfiles.BUNDLED).text_scores(tokens)

    def analyze(self, texts: Sequence[str], lang: str | None = None) -> Analysis:
        """One row per text, in `lang` or else in its likeliest language. Rows go by language."""
        tokens = self.tokenize(texts)
        if lang is None:
            head_starts = [x.head_start for x in LANGUAGES.values()]
            langs = (self.language_scores(tokens) + head_starts).argmax(1)
        else:
            langs = np.full(len(texts), list(LANGUAGES).index(language(lang).code))
        return self.read(tokens, langs[:, None] == np.arange(len(LANGUAGES)))

    def read(self, tokens: Tokens, wanted: Array, width: int = 1) -> Analysis:
        """A row for each true cell of `wanted` (text, language), with `width` readings a word."""
        natives: list[str] = []
        parts = []
        for column, code in enumerate(LANGUAGES):
            if wanted[:, column].any():
                parts.append(self._read(tokens.select(wanted[:, column]), code, width, natives))
        counts, spellings, readings, doubts = map(np.concatenate, zip(*parts, strict=True))
        used = np.zeros(len(natives) + 1, bool)
        used[readings] = True
        used[-1] = False
        forms = Ragged.of_bytes(_letters(list(compress(natives, used.tolist()))))
        readings = np.where(readings < 0, -1, used.cumsum()[readings] - 1)
        langs, texts = wanted.T.nonzero()
        sounds = terms.sound_terms(forms)
        starts = np.append(0, counts.cumsum())
        return Analysis(
            texts.copy(), langs.copy(), starts, spellings, readings, doubts, forms, sounds
        )

    def letters_and_terms(self, analysis: Analysis, title_words: Array) -> tuple[Ragged, Ragged]:
        """Per row, the letters and the terms of its best reading. Its first words are a title."""
        letters = best_letters(analysis)
        return letters, best_terms(analysis, letters, title_words, self.gram_sizes)

    def _read(self, tokens: Tokens, lang: str, width: int, natives: list[str]) -> tuple[Array, ...]:
        """Word counts, spellings, readings and doubts. Readings index `natives`, which grows."""
        decoder = load_decoder(modelfiles.BUNDLED / lang)
        lattice = decoder.lattice(tokens.words)
        is_word = tokens.ids > 0
        ids, choices = tokens.ids[is_word], decoder.choose(lattice, tokens.ids)[is_word]
        firsts = starts_of(lattice.natives) + len(natives)
        natives += chain.from_iterable(lattice.natives)
        counts = np.add.reduceat(is_word, tokens.starts[:-1], dtype=np.int64)
        spellings = np.array(terms.spelling_terms(tokens.words), np.int64)[ids]
        return counts, spellings, *_options(ids, choices, lattice.readings, firsts, width)
