"""Choosing the languages that a query is read in, among those that an index holds."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lipisearch.derom.langid.detector import trained_languages
from lipisearch.derom.romanizer import usual_spellings
from lipisearch.indexer.analysis.detection import (
    HEAD_STARTS,
    IS_NATIVE,
    LABELS,
    READ_AS,
    SCRIPTS,
    WRITES,
)
from lipisearch.indexer.analysis.tokenized import Texts, tokenize
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.settings import Settings
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.scripts import needs_models

MUCH_ENGLISH = 0.25
"""If more than this fraction of the documents are English, a query may be in any language, since
it is translated to find them."""
_ASKED_IN = np.append(0.3 * np.exp(HEAD_STARTS.clip(max=0)), 1)
"""By language: how much the English documents count for it then. It is little, since one of ten
languages is likely to fit any name in an English query."""
_FLATTENING = 0.3
"""The exponent of a language's odds in the weight of its terms."""
_RELATIVE_COST, _SCRIPT_COST = 2.0, 2.0
"""In nats: how far below a language its relatives may be, and one that a query only sounds like."""
_FEW_LANGUAGES = 2
"""An index with so few languages judges by sound only where a script's letters are too poor."""


class Choice(NamedTuple):
    """The languages that queries to one index may be in."""

    codes: tuple[str, ...]
    counts: Array  # the index's `lang_counts`
    relatives: Array  # by two of its languages: whether their Roman documents are read alike
    distant: Array  # by a query's script and a language of another: whether to judge by its sound
    distant_scripts: frozenset[int]  # those with any such language

    def probabilities(
        self, texts: Texts, settings: Settings, to_english: bool
    ) -> tuple[Array, Array]:
        """Each query's probability of being plain English and, if it is not, of each language.

        The index's documents give the priors. But where queries are translated `to_english`, one
        that is not English may be meant for the English documents.
        """
        scores = _with_priors(texts.scores, self.counts, to_english, settings.language_prior)
        if not self.distant_scripts.isdisjoint(texts.scripts.tolist()):
            self._add_by_sound(texts, self.distant[texts.scripts], scores[:, :-1])
        rivals = max(len(self.codes) - 1, 1)
        return _normalized(scores, self.relatives, settings.min_language_odds / rivals)

    def _add_by_sound(self, texts: Texts, is_distant: Array, scores: Array) -> None:
        """Raise the score of a distant language for a native query that sounds as if it were in it.

        People write the songs of other languages in their own script.
        """
        queries = np.count_nonzero(is_distant, 1) > 0
        (words, ids, starts), _ = texts.tokens.select(queries)
        typed = [x[0] if x else word for word, x in zip(words, usual_spellings(words), strict=True)]
        romans = (" ".join(typed[i] for i in ids[a:b]) for a, b in pairwise(starts.tolist()))
        heard = tokenize(romans, self.codes).scores[:, :-1]
        heard += scores[queries].max(1, keepdims=True) - heard.max(1, keepdims=True) - _SCRIPT_COST
        scores[queries] = np.maximum(scores[queries], np.where(is_distant[queries], heard, -np.inf))


def term_shares(probabilities: Array) -> Array:
    """The weight of each language's terms, up to 1. These are more even than the probabilities,
    since a few words are weak evidence, and only candidates get the chance to show that they fit.
    """
    shares: Array = (probabilities / probabilities.max(1, keepdims=True)) ** _FLATTENING
    return shares


def choice_of(lang_counts: Array) -> Choice:
    return _choice(*lang_counts.tolist())


@lru_cache(64)
def _choice(*counts: int) -> Choice:
    *held, english = counts
    codes = tuple(code for code, count in zip(LANGUAGES, held, strict=True) if count)
    relatives = (READ_AS[:, None] == READ_AS) & (np.outer(held, held) > 0)
    is_open = english > MUCH_ENGLISH * sum(held)
    distant = np.zeros(WRITES.shape, bool)
    for script, lang in np.argwhere(IS_NATIVE[:, None] & ~WRITES & np.array(held, bool)).tolist():
        is_poor = needs_models(SCRIPTS[script], LANGUAGES[LABELS[lang]].scripts[0])
        distant[script, lang] = is_poor or len(codes) > _FEW_LANGUAGES
    codes, scripts = trained_languages() if is_open else codes, distant.nonzero()[0].tolist()
    return Choice(codes, np.array(counts), relatives, distant, frozenset(scripts))


@kernel
def _with_priors(scores: Array, counts: Array, to_english: bool, power: float) -> Array:
    """The last column, and the last count, are of English."""
    out = np.empty(scores.shape)
    for query, row in enumerate(scores):
        is_translated = False
        for score in row:
            is_translated |= to_english and score > row[-1]
        for lang in range(len(row)):
            count = max(counts[lang], is_translated * counts[-1] * _ASKED_IN[lang])
            out[query, lang] = row[lang] + power * np.log(count)
    return out


@kernel
def _normalized(scores: Array, relatives: Array, min_odds: float) -> tuple[Array, Array]:
    """A softmax over each row, whose last column is English. Unlikely languages get 0."""
    english, languages = np.empty(len(scores)), np.empty((len(scores), len(relatives)))
    for query, row in enumerate(scores):
        best, total, kept = -np.inf, 0.0, 0.0
        for score in row[:-1]:
            best = max(best, score)
        for lang in range(len(relatives)):
            score = row[lang]
            for other in range(len(relatives)):
                score = max(score, row[other] - _RELATIVE_COST) if relatives[lang, other] else score
            odds = np.exp(score - best)
            languages[query, lang] = odds * (odds >= min_odds)
            total, kept = total + odds, kept + languages[query, lang]
        english[query] = 1 / (1 + total * np.exp(best - row[-1]))
        for lang in range(len(relatives)):
            languages[query, lang] /= kept
    return english, languages
