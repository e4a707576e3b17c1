"""Training the spelling detector and each language's CRF."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pycrfsuite

from lipisearch.derom.detector import BUCKETS, LABELS, Spellings
from lipisearch.derom.languages import ENGLISH
from lipisearch.derom.tagger import SUMMARY_FEATURES, Crf, English, WordFeatures
from lipisearch.derom.train.labelled import Labelled, Utterance
from lipisearch.derom.train.regression import regress
from lipisearch.hashing import hash_strings

FLATTENING = 0.5
"""A word's weight in training is its frequency to this power."""
_ROLES = ("own", "after", "before")


def english_list(frequencies: dict[str, float]) -> English:
    keys = hash_strings(list(frequencies))
    order = keys.argsort()
    return English(keys[order], np.log(list(frequencies.values())).astype(np.float16)[order])


def spelling_frequencies(labelled: Labelled) -> dict[str, float]:
    """Roughly how often each Roman spelling of a language is typed."""
    corpus = labelled.corpus
    pairs = corpus.pairs("careful") + corpus.pairs("typed")
    totals: Counter[str] = Counter()
    for (_, native), count in pairs.items():
        totals[native] += count
    frequencies: dict[str, float] = defaultdict(float)
    for (roman, native), count in pairs.items():
        if labelled.is_indic(roman, native):
            frequencies[roman] += corpus.frequencies.get(native, 1e-7) * count / totals[native]
    typed = [word for post in labelled.posts[0] for word, english in post if not english]
    for word in typed:
        frequencies[word] += 0.5 / len(typed)
    return dict(frequencies)


def train_spellings(frequencies: dict[str, dict[str, float]]) -> Spellings:
    """Fit the detector to each label's word frequencies. Coarse weights compress well."""
    weights = regress(
        [{w: p**FLATTENING for w, p in frequencies[label].items()} for label in LABELS]
    )
    return Spellings((weights * 64).round().astype(np.float16) / 64)


def crfsuite_items(utterances: list[Utterance], features: WordFeatures) -> list[list[list[str]]]:
    """Each utterance as CRFsuite takes it: per word, the names of its features."""
    words = sorted({word for utterance in utterances for word, _ in utterance})
    spelling, summary = features(words)
    names = {
        word: [[f"{role} {i}" for i in np.flatnonzero(summary[w])] for role in _ROLES]
        for w, word in enumerate(words)
    }
    for w, word in enumerate(words):
        names[word][0] += [f"spelling {bucket}" for bucket in spelling.row(w)]
    edge: list[list[str]] = [[], [], []]
    padded = ([edge, *(names[word] for word, _ in utterance), edge] for utterance in utterances)
    return [
        [row[t][0] + row[t - 1][1] + row[t + 1][2] for t in range(1, len(row) - 1)]
        for row in padded
    ]


def train_crf(utterances: list[Utterance], features: WordFeatures, steps: int, path: Path) -> Crf:
    """Train with CRFsuite, which writes its model to `path`, and take the weights out of it."""
    trainer = pycrfsuite.Trainer(verbose=False)
    trainer.set_params({"c1": 0.3, "c2": 3.0, "max_iterations": steps})
    for utterance, items in zip(utterances, crfsuite_items(utterances, features), strict=True):
        trainer.append(items, [ENGLISH if english else "indic" for _, english in utterance])
    trainer.train(str(path))
    tagger = pycrfsuite.Tagger()
    tagger.open(str(path))
    model = tagger.info()
    crf = Crf(np.zeros(BUCKETS, np.float32), np.zeros((SUMMARY_FEATURES, 3)), np.zeros((2, 2)))
    for (name, label), weight in model.state_features.items():
        role, number = name.split()
        table = crf.spelling if role == "spelling" else crf.summary[:, _ROLES.index(role)]
        table[int(number)] += weight if label == ENGLISH else -weight
    for (label, following), weight in model.transitions.items():
        crf.transitions[int(label == ENGLISH), int(following == ENGLISH)] = weight
    return crf
