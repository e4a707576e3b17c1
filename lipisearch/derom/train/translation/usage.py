"""How much more often each word is used in talk and posts than in informative writing."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping

import numpy as np

from lipisearch.derom.decode.decoder import Decoder
from lipisearch.derom.train.data import english
from lipisearch.derom.train.data.corpus import Corpus, read_counts
from lipisearch.derom.train.data.posts import read_posts
from lipisearch.derom.train.translation.recipes import Recipe
from lipisearch.derom.translations import NAT_UNIT, Usage, packed_lines
from lipisearch.text.languages import ENGLISH
from lipisearch.text.normalization import plain_roman

TALK_SOURCES = {"opensubtitles": 0.7, "tatoeba": 0.3, "common-voice": 0.1, "storyweaver": 0.1}
"""The weight of each text file whose name has this in it. Posts weigh as much as all of them."""
WRITING_SOURCE = "wikipedia"
SMOOTHING, UNSEEN_RATIO = 2e-5, 0.3
"""Words much rarer than the first number tend towards the second as their ratio."""
TALK_IN_WORDFREQ = 0.25
"""English writing is estimated as wordfreq's mixture of sources, less this much talk."""
_DISCOUNT = 0.7
"""This is taken off each count in the posts, since they are few."""
_RAREST = 20.0


def train_usage(corpus: Corpus, decoder: Decoder, recipe: Recipe) -> Usage:
    english_posts, indic_posts, native_posts = _posts(corpus, decoder)
    names = corpus.sources["text"]
    spoken = {x: weight for x in names for part, weight in TALK_SOURCES.items() if part in x}
    talk = _mean(_talk(corpus, spoken, recipe.talk_discount), native_posts)
    writing = _mean(corpus.mixture({name: 1 for name in names if WRITING_SOURCE in name}))
    subtitles, general = _english_frequencies(corpus)
    talk |= (english_talk := _mean(subtitles, english_posts))
    writing |= {
        word: max(p - TALK_IN_WORDFREQ * english_talk.get(word, 0), p / 10)
        for word, p in general.items()
    }
    indic, least = _mean(indic_posts), recipe.least_frequency
    common = (x for counts in (talk, writing) for x, p in counts.items() if p >= least)
    words = sorted({*common, *(word for word in indic if word in general)})
    rows = [
        (
            math.log((talk.get(x, 0) + SMOOTHING * UNSEEN_RATIO) / (writing.get(x, 0) + SMOOTHING)),
            *(-math.log(counts.get(x, 0) + math.exp(-_RAREST)) for counts in (talk, indic)),
        )
        for x in words
    ]
    alphabet, (packed,) = packed_lines(words)
    return Usage(alphabet, packed, *(np.array(rows).T / NAT_UNIT).round().astype(np.int8))


def _talk(corpus: Corpus, weights: dict[str, float], discount: float) -> dict[str, float]:
    """The mixture of these files. Each count loses `discount` times its file's lowest one."""
    talk = defaultdict[str, float](float)
    for name, weight in weights.items():
        frequencies = corpus.mixture({name: weight})
        lost = discount * min(frequencies.values(), default=0)
        for word, p in frequencies.items():
            talk[word] += max(p - lost, 0)
    return talk


def _mean(*sources: Mapping[str, float]) -> dict[str, float]:
    """The mean of the relative frequencies in the sources that are not empty."""
    mean = defaultdict[str, float](float)
    totals = [(counts, total) for counts in sources if (total := sum(counts.values()))]
    for counts, total in totals:
        for word, count in counts.items():
            mean[word] += count / total / len(totals)
    return dict(mean)


def _english_frequencies(corpus: Corpus) -> list[dict[str, float]]:
    """In subtitles, and in wordfreq."""
    import wordfreq

    spoken = ((fields[0], n) for fields, n in read_counts(corpus.data / english.COUNT_FILE))
    found = []
    for source in (spoken, wordfreq.get_frequency_dict(ENGLISH).items()):
        counts = defaultdict[str, float](float)
        for word, count in source:
            counts[plain_roman(word)] += count
        counts.pop("", 0)
        found.append(_mean(counts))
    return found


def _posts(corpus: Corpus, decoder: Decoder) -> list[Mapping[str, float]]:
    """The counts in posts of English words, of Roman Indic words, and of the native words that
    those are read as. The last also counts romanized talk, but not romanized Wikipedia.
    """
    training, tuning = read_posts(corpus.data, corpus.sources["labelled"])
    labelled = [(plain_roman(word), label) for post in training + tuning for word, label in post]
    english_words, indic = (
        Counter(word for word, label in labelled if word and label == code)
        for code in (ENGLISH, corpus.language.code)
    )
    natives = Counter[str]()
    for roman, readings in zip(
        indic, decoder.lattice(list(indic)).natives if indic else (), strict=True
    ):
        natives[readings[0]] += indic[roman]
    for name in corpus.sources["running"]:
        if "dakshina" not in name:
            natives.update(
                x for sentence in corpus.aligned(corpus.data / name) for _, x in sentence
            )
    discounted = [
        {x: n - _DISCOUNT for x, n in counts.items()} for counts in (english_words, natives)
    ]
    return [discounted[0], indic, discounted[1]]
