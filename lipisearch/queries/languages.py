"""Choosing the languages that a query is read in, among those that an index holds."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lipisearch.derom.langid.detector import trained_languages
from lipisearch.indexer.analysis.detection import HEAD_STARTS, READ_AS
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.settings import Settings
from lipisearch.text.languages import LANGUAGES

MUCH_ENGLISH = 0.25
"""If more than this fraction of the documents are English, a query may be in any language, since
it is translated to find them."""
_FLATTENING = 0.4
_ASKED_IN = np.append(np.exp(HEAD_STARTS.clip(max=0) / 4), 1)
"""By language: how much the English documents count for it then."""


class Choice(NamedTuple):
    """The languages that queries to one index may be in."""

    codes: tuple[str, ...]
    counts: Array  # the index's `lang_counts`
    relatives: list[Array]  # groups of its languages whose Roman documents are read alike

    def stand_in(self, lang: int) -> int:
        """The language itself or, if it has hardly any documents, the commonest one."""
        return lang if self.counts[lang] else int(self.counts[:-1].argmax())

    def probabilities(
        self, scores: Array, settings: Settings, to_english: bool
    ) -> tuple[Array, Array]:
        """Each query's probability of being plain English and, if it is not, of each language.

        `scores` are the log likelihoods of its words, and the index's documents give the priors.
        But where queries are translated `to_english`, one that is not English may be meant for the
        English documents.
        """
        counts, scores = self.counts, scores.copy()
        for group in self.relatives:
            scores[:, group] = scores[:, group].max(1, keepdims=True)
        if to_english:
            is_indic = scores[:, :-1].max(1, keepdims=True) > scores[:, -1:]
            counts = np.maximum(counts, is_indic * counts[-1] * _ASKED_IN)
        with np.errstate(divide="ignore"):
            priors = settings.language_prior * np.log(counts)
        return _normalized(scores + priors, settings.min_language_odds / max(len(self.codes) - 1, 1))


def term_shares(probabilities: Array) -> Array:
    """The weight of each language's terms. They are more even than its probabilities, since a few
    words are weak evidence, and only candidates get the chance to show that they fit.
    """
    flattened: Array = probabilities**_FLATTENING
    return flattened / flattened.sum(1, keepdims=True)


def choice_of(lang_counts: Array) -> Choice:
    return _choice(*lang_counts.tolist())


@lru_cache(64)
def _choice(*counts: int) -> Choice:
    *held, english = counts
    codes = tuple(code for code, count in zip(LANGUAGES, held, strict=True) if count)
    groups = (np.flatnonzero((lang == READ_AS) * held) for lang in set(READ_AS.tolist()))
    relatives = [group for group in groups if len(group) > 1]
    is_open = english > MUCH_ENGLISH * sum(held)
    return Choice(trained_languages() if is_open else codes, np.array(counts), relatives)


@kernel
def _normalized(scores: Array, min_odds: float) -> tuple[Array, Array]:
    """A softmax over each row, whose last column is English. Unlikely languages get 0."""
    english, languages = np.empty(len(scores)), np.empty((len(scores), scores.shape[1] - 1))
    for query, row in enumerate(scores):
        best, total, kept = row[:-1].max(), 0.0, 0.0
        for lang in range(len(row) - 1):
            odds = np.exp(row[lang] - best)
            languages[query, lang] = odds * (odds >= min_odds)
            total, kept = total + odds, kept + languages[query, lang]
        english[query] = 1 / (1 + total * np.exp(best - row[-1]))
        for lang in range(len(row) - 1):
            languages[query, lang] /= kept
    return english, languages
