"""FIRE 2015 word labelling: nine languages, names, mixed words and symbols.

The tagger tells Indic words from the rest. Dictionaries and letter n-gram models, which need less
data than the tagger, then choose the Indic language for each stretch of the line.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.langid.background import softmax
from lipisearch.derom.langid.fire_labels import FIRE_LABELS, INDIC, MIXED, script_label
from lipisearch.derom.langid.tagger import Tagger
from lipisearch.derom.langid.word_features import WordFeatures, core
from lipisearch.derom.ngrams import LanguageModel, Ngrams, word_log_probs
from lipisearch.derom.translit.candidates import roman_letters
from lipisearch.errors import strings
from lipisearch.formats.textfile import StrPath
from lipisearch.kernels.batch_cache import BatchCache
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.hashing import find_keys
from lipisearch.text.tokens import Tokens

FOLDER = "fire"
SPOKEN = FIRE_LABELS[: len(INDIC) + 1]
"""The labels that have a dictionary: the Indic languages, and English."""
DISCOUNT = 0.5
NOISE = 0.003
"""Added to each language's probability for a word, so that no one word decides a line."""
SWITCH = 12.0
"""The log probability that it costs to change from one Indic language to another within a line."""
HINDI_PRIOR = 2.0
"""The log odds of a line's being in Hindi rather than in any one other Indic language."""
TAGGER_WEIGHT = 0.1
DICTIONARY_WEIGHT = 0.3
MIXED_BOOST = 4.0
"""The training posts label most mixed words with their line's language, so the tagger gives the
mixed label too rarely. Its probability is multiplied by this."""

_certain_labels = BatchCache(
    lambda words: [FIRE_LABELS.index(x) if (x := script_label(word)) else -1 for word in words]
)


class Dictionary(NamedTuple):
    keys: Array
    """Sorted word hashes."""
    counts: Array
    """By word and by label of `SPOKEN`."""


class Labelling(NamedTuple):
    labels: list[str]
    probabilities: list[float]


class Labeller:
    """Labels whitespace tokens, with the bundled models or those in `models`."""

    def __init__(self, models: StrPath | None = None) -> None:
        root = modelfiles.root(models)
        folder = root / FOLDER
        self._tagger = Tagger(folder, WordFeatures(root, ()))
        self._dictionary = modelfiles.load(Dictionary, folder)
        self._letters = [LanguageModel.of(modelfiles.load(Ngrams, folder, x)) for x in SPOKEN]
        self._tokens = self._dictionary.counts.sum(0, float)
        self._types = np.count_nonzero(self._dictionary.counts, 0)
        self._likelihoods = BatchCache(self._log_likelihoods)
        self._models = models and root

    def __reduce__(self) -> tuple[type["Labeller"], tuple[StrPath | None]]:
        """Another process loads the models for itself."""
        return Labeller, (self._models,)

    def label(self, lines: Iterable[str]) -> list[list[str]]:
        """Per line, a label for each whitespace token."""
        return [line.labels for line in self.analyze(lines)]

    def analyze(self, lines: Iterable[str]) -> list[Labelling]:
        """Per line, the labels and their probabilities."""
        tokens = Tokens.of(line.split() for line in strings(lines))
        if not len(tokens.ids):
            return []
        probs = self._probabilities(tokens)
        labels = np.array(FIRE_LABELS)[probs.argmax(1)].tolist()
        best = probs.max(1).tolist()
        spans = pairwise(tokens.starts.tolist())
        return [Labelling(labels[a : b - 1], best[a : b - 1]) for a, b in spans]

    def _probabilities(self, tokens: Tokens) -> Array:
        """By token and label. The chosen Indic language gets all Indic labels' probability."""
        n, rows = len(INDIC), np.arange(len(tokens.ids))
        probs = softmax(self._tagger.logits(tokens.words, tokens.ids), np.float64)
        indic = probs[:, :n].sum(1) + 1e-12
        likelihoods = np.array(self._likelihoods(tokens.words))[tokens.ids]
        evidence = np.log(softmax(likelihoods[:, :n]) + NOISE)
        evidence += TAGGER_WEIGHT * np.log(probs[:, :n] / indic[:, None] + NOISE)
        evidence *= indic[:, None]
        evidence[tokens.starts[:-1], INDIC.index("hi")] += HINDI_PRIOR
        langs = sticky_path(tokens.ids, evidence, SWITCH)
        log_ratio = (likelihoods[rows, langs] - likelihoods[:, n]).clip(-6, 6)
        probs[:, :n] = 0
        probs[rows, langs] = indic * np.exp(DICTIONARY_WEIGHT * log_ratio.clip(max=0))
        probs[:, n] *= np.exp(-DICTIONARY_WEIGHT * log_ratio.clip(min=0))
        probs[:, FIRE_LABELS.index(MIXED)] *= MIXED_BOOST
        certain = np.array(_certain_labels(tokens.words))
        known = certain[tokens.ids] >= 0
        probs[known] = np.eye(len(FIRE_LABELS))[certain[tokens.ids[known]]]
        probs /= probs.sum(1, keepdims=True)
        return probs

    def _log_likelihoods(self, words: list[str]) -> list[list[float]]:
        """log P(word | label): its count, with Witten-Bell back-off to the label's letters."""
        romans = [core(word) for word in words]
        letters = roman_letters(romans)
        spelled = np.stack([word_log_probs(model, letters) for model in self._letters], 1)
        rows, known = find_keys(self._dictionary.keys, romans)
        counts = (self._dictionary.counts[rows] - DISCOUNT).clip(0) * known[:, None]
        mixed = (counts + (self._types + 1) * np.exp(spelled)) / (self._tokens + self._types + 1)
        logs: list[list[float]] = (
            np.log(mixed + 1e-300) * np.diff(letters.starts)[:, None].clip(0, 1)
        ).tolist()
        return logs


@kernel
def sticky_path(ids: Array, scores: Array, switch: float) -> Array:
    """Viterbi: the best column of `scores` per token, if a change within a line costs `switch`."""
    totals, path = np.zeros(scores.shape), np.zeros(len(ids), np.int64)
    for t in range(len(ids)):
        if ids[t]:
            floor = totals[t - 1].max() - switch
            for column in range(scores.shape[1]):
                totals[t, column] = scores[t, column] + max(totals[t - 1, column], floor)
    for t in range(len(ids) - 2, -1, -1):
        best = totals[t].argmax()
        stays = ids[t + 1] and totals[t, path[t + 1]] >= totals[t, best] - switch
        path[t] = path[t + 1] if stays else best
    return path
