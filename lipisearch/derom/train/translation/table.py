"""Choosing and weighing each word's translations, by an encoder and by word alignment.

The encoder knows rare words, but gives every word neighbours, even one that has no translation.
Alignment is sure of common words and of names, and knows nothing of the rest. A translation's
weight is the probability that either is right. The numbers were tuned on hi-qa's dev topics.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lipisearch.derom.train.translation.numbers import add_numbers
from lipisearch.derom.train.translation.recipes import Recipe, Side
from lipisearch.derom.train.translation.sources import TextPair
from lipisearch.derom.train.translation.vectors import Neighbours, nearest
from lipisearch.derom.train.translation.word_alignment import linked_counts
from lipisearch.derom.translations import Headwords, apart_keys, native_keys
from lipisearch.kernels.compiler import Array
from lipisearch.text.stems import english_stems

BEST_NEIGHBOUR, FALL = 0.7, 15.0
"""The nearest word has the first weight. Others lose so many nats for each unit of cosine."""
SURE_COSINE, DOUBT = 0.9, 10.0
"""All of them lose so many nats for each unit that the nearest word's cosine is below the first."""
LINK_SMOOTHING, LINK_POWER, LINK_FRACTION = 2.0, 0.7, 0.05
"""An aligned word weighs a power of its count over the best one's, which is smoothed. It weighs
less if the count is below this fraction of all its links, as that of a function word is."""
LEAST_LINK, LEAST_WEIGHT = 0.02, 0.06
APART_COSINE, APART_FORMS = 0.7, 15_000
"""A native word is listed apart from its stem if its cosine to that stem's commonest word is below
the first number. Only so many of the commonest words have vectors that are good enough to tell."""
LEAST_UNLISTED_WEIGHT = 0.4
"""A word that only the dictionaries have is kept if its best translation has this weight."""

Stemmer = Callable[[list[str]], list[str]]
Rows = dict[str, dict[str, float]]
"""For each word, the weight of each of its translations."""


class Vocabulary(NamedTuple):
    """One language's words: first the encoded ones, commonest first, then those of the bitext."""

    words: list[str]
    stems: Array  # each word's, as a number
    usual: list[str]  # for each stem, its commonest word
    numbers: dict[str, int]  # each word's stem again

    @classmethod
    def of(cls, words: Iterable[str], stem: Stemmer) -> "Vocabulary":
        distinct, usual = list(dict.fromkeys(words)), dict[str, str]()
        for word, key in zip(distinct, keys := stem(distinct), strict=True):
            usual.setdefault(key, word)
        numbers = {key: n for n, key in enumerate(usual)}
        stems = [numbers[key] for key in keys]
        return cls(
            distinct, np.array(stems), list(usual.values()), dict(zip(distinct, stems, strict=True))
        )


def train_table(
    english: list[str],
    native: list[str],
    pairs: list[TextPair],
    encode: Callable[[list[str]], Array],
    recipe: Recipe,
    lang: str,
) -> tuple[Headwords, Headwords]:
    """The English headwords and the native ones, from each language's words, commonest first."""
    stems = partial(native_keys, lang=lang)
    encoded = (
        _encoded(english, recipe.english, english_stems),
        _encoded(native, recipe.native, stems),
    )
    vectors = encode(encoded[0]), encode(encoded[1])
    keys = partial(_keys, stems, _listed_apart(encoded[1][:APART_FORMS], vectors[1], stems))
    listed = [x for pair in pairs for x in pair.english], [x for p in pairs for x in p.native]
    sides = (
        Vocabulary.of([*encoded[0], *_commonest_first(listed[0], english)], english_stems),
        Vocabulary.of([*encoded[1], *_commonest_first(listed[1], native)], keys),
    )
    numbered = [
        (np.array([sides[0].numbers[x] for x in a]), np.array([sides[1].numbers[x] for x in b]))
        for a, b, _ in pairs
    ]
    links = linked_counts(numbered, (len(sides[0].usual), len(sides[1].usual)))
    links.data[links.data < LEAST_LINK] = 0
    links.eliminate_zeros()
    forward = _rows(*sides, nearest(*vectors), links, recipe.english)
    backward = _rows(*sides[::-1], nearest(*vectors[::-1]), links.T.tocsr(), recipe.native)
    usual = {x: sides[1].usual[stem] for x, stem in sides[1].numbers.items()}
    add_numbers(forward, backward, pairs, {x: usual[x] for x in usual if usual[x] in backward})
    english_words = {word: word for word in sorted(forward)}
    native_words = dict(sorted(zip(keys(list(backward)), backward, strict=True)))
    return _packed(english_words, forward, native_words), _packed(
        native_words, backward, english_words
    )


def _encoded(words: list[str], side: Side, stem: Stemmer) -> list[str]:
    """The commonest words, and then one word for each further stem. The stems go by their words'
    summed frequencies, so a verb with many rare forms is not left out.
    """
    if len(words) <= side.encoded or side.encoded <= side.encoded_forms:
        return words[: side.encoded]
    stems, usual = stem(words), dict[str, str]()
    totals = defaultdict[str, float](float)
    for rank, (word, key) in enumerate(zip(words, stems, strict=True), 1):
        usual.setdefault(key, word)
        totals[key] += 1 / rank  # Zipf's law
    further = (usual[key] for key in sorted(totals, key=lambda key: -totals[key]))
    return list(dict.fromkeys([*words[: side.encoded_forms], *further]))[: side.encoded]


def _commonest_first(words: list[str], by_frequency: list[str]) -> list[str]:
    ranks = {word: rank for rank, word in enumerate(by_frequency)}
    return sorted(dict.fromkeys(words), key=lambda word: ranks.get(word, len(ranks)))


def _listed_apart(words: list[str], vectors: Array, stems: Stemmer) -> set[str]:
    """The keys of the words that share only their stem with a commoner word, and not its meaning.
    A variant spelling goes where its commonest spelling does.
    """
    commonest, is_apart = dict[str, Array](), dict[str, bool]()
    for stem, whole, vector in zip(stems(words), apart_keys(words), vectors, strict=False):
        is_apart.setdefault(whole, commonest.setdefault(stem, vector) @ vector < APART_COSINE)
    return {key for key in is_apart if is_apart[key]}


def _keys(stems: Stemmer, apart: set[str], words: list[str]) -> list[str]:
    pairs = zip(apart_keys(words), stems(words), strict=True)
    return [whole if whole in apart else stem for whole, stem in pairs]


def _rows(
    sources: Vocabulary, targets: Vocabulary, near: Neighbours, links: sparse.csr_array, side: Side
) -> Rows:
    """The translations of each stem's usual word and of the commonest words."""
    cosines = near.cosines.max(1, keepdims=True)
    doubts = FALL * (cosines - near.cosines) + DOUBT * np.maximum(SURE_COSINE - cosines, 0)
    by_encoder, totals, rows = BEST_NEIGHBOUR * np.exp(-doubts), links.sum(0), {}
    for rank, (word, stem) in enumerate(zip(sources.words, sources.stems.tolist(), strict=True)):
        is_encoded = rank < len(cosines)
        if word != sources.usual[stem] and rank >= min(side.listed_forms, len(cosines)):
            continue
        weights = defaultdict[int, float](float)
        if is_encoded:
            stems = targets.stems[near.words[rank]].tolist()
            for target, weight in zip(stems, by_encoder[rank].tolist(), strict=True):
                weights[target] = max(weights[target], weight)
        span = slice(*links.indptr[stem : stem + 2])
        most = max(counts := links.data[span].tolist(), default=0)
        for target, count in zip(links.indices[span].tolist(), counts, strict=True):
            weight = (count / (most + LINK_SMOOTHING)) ** LINK_POWER
            weight *= math.sqrt(min(count / totals[target] / LINK_FRACTION, 1))
            weights[target] = 1 - (1 - weights[target]) * (1 - weight)
        size = next(size for limit, size in side.translations.items() if rank < limit)
        best = sorted(weights, key=lambda x: -weights[x])[:size]
        if is_encoded or (best and weights[best[0]] >= LEAST_UNLISTED_WEIGHT):
            rows[word] = {targets.usual[x]: weights[x] for x in best if weights[x] >= LEAST_WEIGHT}
        if len(rows) == side.headwords:
            break
    return rows


def _packed(words: dict[str, str], rows: Rows, others: dict[str, str]) -> Headwords:
    """A translation that is not among the `others` is left out."""
    numbers = {word: n for n, word in enumerate(others.values())}
    best = (sorted(rows[word].items(), key=lambda pair: -pair[1]) for word in words.values())
    return Headwords.of(words, [[(numbers[x], p) for x, p in row if x in numbers] for row in best])
