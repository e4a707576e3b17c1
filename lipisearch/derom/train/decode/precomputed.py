"""Precomputing the readings of common words, so that indexing and search can look them up."""

from collections import defaultdict
from heapq import nlargest
from math import exp

from lipisearch.derom.decode.decoder import Decoder
from lipisearch.derom.decode.expansions import SPELLING_POWER, Expansions
from lipisearch.derom.decode.precomputed import Common, CommonDecoder
from lipisearch.derom.train.data.corpus import Corpus
from lipisearch.derom.translit.modelset import ModelSet
from lipisearch.derom.translit.spellings import spellings
from lipisearch.text.normalization import plain_roman

MAX_LENGTH = 14
ENGLISH_WEIGHT, TYPED_WEIGHT = 0.1, 0.1
"""The weights of English words and of typed spellings. The romanizer's spellings weigh 1."""


def common_words(corpus: Corpus, models: ModelSet, english: dict[str, float]) -> Common:
    """The readings of the Roman words that people are most likely to type.

    Chat readings are left out, since they made search for questions worse.
    """
    frequencies, size = _frequencies(corpus), corpus.size.common_spellings
    natives = nlargest(size, frequencies, frequencies.__getitem__)
    weights = defaultdict(float, {word: ENGLISH_WEIGHT * p for word, p in english.items()})
    for native, scores in zip(natives, spellings(models, natives), strict=True):
        odds = {roman: exp(SPELLING_POWER * score) for roman, score in scores.items()}
        for roman, value in odds.items():
            weights[plain_roman(roman)] += frequencies[native] * value / sum(odds.values())
    typed = corpus.pairs("typed")
    total = typed.total()
    for (roman, _), count in typed.items():
        weights[roman] += TYPED_WEIGHT * count / total
    short = (roman for roman in weights if 0 < len(roman) <= MAX_LENGTH)
    return Common.of(nlargest(size, short, weights.__getitem__), Decoder(models).lattice)


def common_expansions(corpus: Corpus, models: ModelSet) -> Common:
    """The query expansions of the commonest native words. `common_words` must be saved first."""
    frequencies = _frequencies(corpus)
    expand = Expansions(corpus.language.code, CommonDecoder(models)).lattice
    short = (word for word in frequencies if len(word) <= MAX_LENGTH)
    return Common.of(nlargest(corpus.size.common_words, short, frequencies.__getitem__), expand)


def _frequencies(corpus: Corpus) -> dict[str, float]:
    verse = corpus.mixture(corpus.sources["register"])
    return {word: p + verse.get(word, 0) for word, p in corpus.frequencies.items()}
