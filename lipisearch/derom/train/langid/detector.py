"""Training a language's profile, from which the detector tells how likely a word is in it."""

from collections import defaultdict
from heapq import nlargest
from math import exp, log
from typing import NamedTuple

from lipisearch.derom.langid.profiles import ORDER, Profile, marked
from lipisearch.derom.train.langid.labelled_words import LabelledWords
from lipisearch.derom.translit.spellings import spellings
from lipisearch.text.normalization import plain_roman


class Size(NamedTuple):
    """How many n-grams and whole words a profile keeps for one script."""

    grams: int
    words: int


ROMAN, NATIVE, ENGLISH = Size(38_000, 10_000), Size(3_500, 1_500), Size(30_000, 14_000)
FLATTENING = 0.25
"""The letters are learned from words weighted by this power of their frequency, since they have
to explain the rare words."""
DISCOUNT = 3.0
UNLISTED = 0.4
"""The fraction of real text that has words, or spellings, that training never saw."""
NATIVE_WORDS = 30_000
"""So many native words are learned from. Those that nobody has spelled are romanized."""
_RAREST = 1e-7
UNSEEN_LETTER = -12.0
"""The log probability of a letter that has no weight. It is the same in all profiles."""


def language_profile(words: LabelledWords) -> Profile:
    """The pairs come mostly from Wikipedia, so the romanizer adds the words of other writing."""
    corpus, romans = words.corpus, dict(words.spellings)
    frequencies = corpus.frequencies
    natives = nlargest(NATIVE_WORDS, frequencies, frequencies.__getitem__)
    spelled = {native for style in ("careful", "typed") for _, native in corpus.pairs(style)}
    unspelled = [native for native in natives if native not in spelled]
    scored = zip(unspelled, spellings(words.decoder.models, unspelled), strict=True)
    made = [(plain_roman(r), word) for word, x in scored for r in nlargest(2, x, x.__getitem__)]
    for roman, native in [*made, *corpus.pairs("mined")]:
        if roman and roman not in words.english.frequencies:
            romans.setdefault(roman, frequencies.get(native, _RAREST) / 2)
    as_written = _weights({word: frequencies[word] for word in natives}, NATIVE)
    return Profile.of(as_written | _weights(romans, ROMAN))


def english_profile(frequencies: dict[str, float]) -> Profile:
    return Profile.of(_weights(frequencies, ENGLISH))


def _weights(frequencies: dict[str, float], size: Size) -> dict[str, float]:
    """The weights of n-grams and of the commonest words. A word's add up to its log probability."""
    total = sum(frequencies.values())
    common = nlargest(size.words, frequencies, frequencies.__getitem__)
    listed = {marked(word): (1 - UNLISTED) * frequencies[word] / total for word in common}
    start = marked(common[0])[0]
    weights = _letter_weights(_counts(frequencies), start, size.grams)
    weights[start] += log(1 - sum(listed.values()))
    spelled = {
        word: sum(weights.get(gram, 0) for gram in _grams(word)) + UNSEEN_LETTER * (len(word) - 1)
        for word in listed
    }
    for word, p in listed.items():
        weights[word] += log(p + exp(spelled[word])) - spelled[word]
    return weights


def _grams(word: str) -> list[str]:
    return [word[i : i + n] for n in range(1, ORDER + 1) for i in range(len(word) - n + 1)]


def _counts(frequencies: dict[str, float]) -> dict[str, float]:
    """How often each n-gram occurs, where the average word counts once."""
    scale = len(frequencies) / sum(p**FLATTENING for p in frequencies.values())
    counts = defaultdict[str, float](float)
    for word, p in frequencies.items():
        weight = scale * p**FLATTENING
        for gram in _grams(marked(word)):
            counts[gram] += weight
    return counts


def _letter_weights(counts: dict[str, float], start: str, size: int) -> defaultdict[str, float]:
    """Interpolated absolute discounting, over the `size` commonest n-grams.

    An n-gram's weight is what it adds to the log probability of its last letter, over backing off,
    plus the log of the probability that is left for backing off after it.
    """
    kept = sorted(sorted(counts, key=lambda gram: (-counts[gram], len(gram)))[:size], key=len)
    letters = sum(counts[gram] for gram in kept if len(gram) == 1 and gram != start)
    own = {g: max(counts[g] - DISCOUNT, 0) / counts[g[:-1]] for g in kept if len(g) > 1}
    left = defaultdict[str, float](lambda: 1.0)
    for gram, p in own.items():
        left[gram[:-1]] -= p
    probabilities = {gram: counts[gram] / letters for gram in kept if len(gram) == 1}
    weights = defaultdict(float, {g: log(p) - UNSEEN_LETTER for g, p in probabilities.items()})
    weights[start] = 0
    for gram, p in own.items():
        backed_off = left[gram[:-1]] * probabilities[gram[1:]]
        probabilities[gram] = p + backed_off
        weights[gram] = log(probabilities[gram] / backed_off)
    for context, p in left.items():
        weights[context] += log(p)
    return weights
