"""How much each word of a query weighs, and how much of that goes to its blend.

The numbers here were tuned on the dev sets of `python -m benchmarks.translation`.
"""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.readings import Analysis
from lipisearch.indexer.analysis.terms import ENGLISH_STEM, KIND_SHIFT
from lipisearch.kernels.compiler import Array, inline, inner, kernel
from lipisearch.queries.translation.reach import Reach, is_small_number, longness
from lipisearch.queries.translation.subject import topic_weights
from lipisearch.queries.weights import EMPHASIS, length_weight
from lipisearch.settings import Settings

TYPED_AS_READ = 0.1
"""The fraction of a native word's uses in which it is typed as a given English word is spelled."""
RAREST_READING = 17.0
LEAST_ENGLISH = 0.1
"""A word that is less likely than this to be English is not translated from English."""
COMMON_WORD_NATS = 12.0
"""In a question, a word whose negative log frequency is lower weighs less, in proportion."""
FUNCTION_WORD_NATS = 6.0
"""A word as frequent as `of` gets no blend, which would be slow and add nothing. It loses its
share all the same, so that an English `the` is not searched as थे."""
NAME_NATS, NAME_LETTERS = 13.0, 2.0
"""A Roman word whose reading is rarer than the first is most often a name, whose native spelling
is hard to guess. So in a question its grams weigh the second number."""
TRANSLATED_LETTERS = 0.3
"""The weight of the grams of an English word that surely has a translation."""
NATIVE_SHARE = 0.5
"""The part of a native word's weight that goes to its blend, if the documents are not English."""
UNWRAPPED_WORDS, WRAPPED_WORDS = 7, 10
"""Between these lengths, a query becomes long enough to have a plea around its subject."""
_ROUNDS = 3


class LookedUp(NamedTuple):
    """The words of the queries that need the table. All three arrays have an item for each."""

    words: Array  # `WORD` records
    typed: Array  # the `ENTRY` of each as it was typed
    read: Array  # and that of its best reading


@kernel
def emphases(
    analysis: Analysis, looked_up: LookedUp, has_synonyms: Array, reach: Reach, record: Array
) -> tuple[Array, Array]:
    """An `EMPHASIS` for each word of the analysis, and the words that are translated numbers."""
    settings: Settings = record[0]
    found, first = np.zeros(len(analysis.written), EMPHASIS), 0
    numbers, number_count = np.empty(len(found), np.int64), 0
    english, chattiness, topics = np.empty(len(found)), np.empty(len(found)), np.empty(len(found))
    for row in range(len(analysis.texts)):
        start, count = analysis.starts[row], analysis.starts[row + 1] - analysis.starts[row]
        if not count or first == len(looked_up.words) or looked_up.words[first].word != start:
            continue
        end, long = first + count, longness(count)
        _english_probabilities(analysis, looked_up, first, english[first:end], topics[first:end])
        for i in range(first, end):
            typed, read = looked_up.typed[i], looked_up.read[i]
            chattiness[i] = english[i] * typed.chattiness + (1 - english[i]) * read.chattiness
        topic_weights(chattiness[first:end], topics[first:end])
        wrapped = min(max((count - UNWRAPPED_WORDS) / (WRAPPED_WORDS - UNWRAPPED_WORDS), 0), 1)
        length = 0.0
        for i in range(first, end):
            topics[i] **= wrapped * reach.topic_power
            length += topics[i]
        letters = length_weight(length, settings) ** (long / 2)
        for i in range(first, end):
            w, word = looked_up.words[i].word, found[looked_up.words[i].word]
            word.is_set, word.slot, word.english, word.topic = True, i, english[i], topics[i]
            word.is_number, word.longness = is_small_number(analysis, w), long
            rarity = min(analysis.rarities[w], looked_up.read[i].rarity)
            rarity = english[i] * looked_up.typed[i].rarity + (1 - english[i]) * rarity
            nats = long * COMMON_WORD_NATS + (1 - long) * settings.rare_word_nats
            word.whole = topics[i] * min(rarity / nats, 1)
            word.is_minor = rarity < FUNCTION_WORD_NATS and not has_synonyms[w]
            word.has_synonyms = has_synonyms[w]
            _share(word, looked_up.typed[i], looked_up.read[i], reach)
            numbers[number_count] = w
            number_count += word.is_number and word.to_indic > 0
            is_name = _is_roman(analysis, w) and analysis.rarities[w] > NAME_NATS
            word.letters = topics[i] * (1 - (1 - TRANSLATED_LETTERS) * word.translated * english[i])
            word.letters *= letters * NAME_LETTERS ** (long * is_name)
        first = end
    return found, numbers[:number_count]


@inline
def _is_roman(analysis: Analysis, word: int) -> bool:
    return bool(analysis.written[word, 1] >> KIND_SHIFT == ENGLISH_STEM)


@inner
def _english_probabilities(
    analysis: Analysis, looked_up: LookedUp, first: int, out: Array, odds: Array
) -> None:
    """Write the probability that each word of a row is English.

    A word's frequency as English is set against its frequency as a spelling of a native word. The
    prior is the fraction of the row that is English, so `main` follows the words around it.
    """
    romans = 0
    for i in range(len(out)):
        word, typed = looked_up.words[first + i], looked_up.typed[first + i]
        odds[i], is_roman = 0, _is_roman(analysis, word.word)
        romans += is_roman
        if is_roman and word.token:
            read = TYPED_AS_READ * np.exp(-min(analysis.rarities[word.word], RAREST_READING))
            odds[i] = np.exp(word.spelling_odds - typed.rarity) / (
                read + np.exp(-typed.indic_rarity)
            )
    prior = 0.5
    for _ in range(_ROUNDS):
        total = 0.0
        for i in range(len(out)):
            out[i] = prior * odds[i] / (prior * odds[i] + 1 - prior)
            total += out[i]
        prior = (total + 0.5) / (romans + 1)


@inline
def _share(word: np.void, typed: np.void, read: np.void, reach: Reach) -> None:
    """Set the weights of a word's kinds of alternatives, and what follows from them."""
    english, long, has_synonyms = word["english"], word["longness"], word["has_synonyms"]
    from_english = english * (english >= LEAST_ENGLISH)
    if word["is_number"]:
        from_english = 1.0
    elif typed["is_tiny"] and not word["is_minor"]:  # in a line or a name, `o` and `d` are sounds
        from_english *= long
    to_english = max(reach.to_english, long * reach.questions_to_english)
    word["to_indic"] = from_english * reach.to_indic * (typed["count"] > 0)
    word["to_english"] = (1 - english) * to_english * (read["count"] > 0)
    word["native_synonyms"] = (1 - english) * long * reach.native_synonyms * (read["count"] > 0)
    native = min(max(word["to_english"], 2 * word["native_synonyms"]), 1 - english)
    native *= NATIVE_SHARE + (1 - NATIVE_SHARE) * reach.english_docs
    share = min(word["to_indic"], from_english) * (NATIVE_SHARE if word["is_number"] else 1)
    word["share"] = (
        1 if has_synonyms else min(share + native * (long if word["is_minor"] else 1), 1)
    )
    sure = word["to_indic"] * typed["weights"][0] * (not word["is_number"])
    sure += word["to_english"] * read["weights"][0] * reach.english_docs
    word["translated"] = 1 if has_synonyms else min(sure, 1)
