"""Telling when a native word is an English one, which people expect in its own spelling.

डॉक्टर is `doctor`, but বুকের is not `booker`. The candidates are English words with the word's
sounds, such words with a native ending, and acronyms. A small network weighs each of them against
the spelling by sound.
"""

from collections.abc import Container
from itertools import compress
from typing import NamedTuple

import numpy as np

from lipisearch.derom.langid.background import spelling_features, sum_weights
from lipisearch.derom.roman import english
from lipisearch.derom.roman.conventions import Convention, loosely
from lipisearch.derom.roman.distance import TYPING, nearest
from lipisearch.derom.roman.evidence import Evidence
from lipisearch.derom.translit.lexicon import COST_UNIT, UNKNOWN_COST, find_words
from lipisearch.derom.translit.modelset import ModelSet
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.hashing import find_keys
from lipisearch.kernels.ragged import Ragged

FOREIGN_UNIT = 1 / 16
MIN_FOREIGNNESS = -4.5
"""A word whose letters give lower log odds of a loan is not looked up in English."""
SOMEWHAT_FOREIGN, CLEARLY_FOREIGN, SURELY_FOREIGN = -3.0, 0.0, 2.0
SHORT_WORD = 5
"""An English word of up to this many letters often has a native word's sounds by chance."""
MIN_ODDS = -0.3
"""The log odds above which a word is written in English."""
VERSE_WEIGHT = 1.5
"""The training words come from Wikipedia, which has more loans than verse has."""
_LARGEST = 25
MIN_ACRONYM_USES = 4
MIN_ENGLISH_RATIO = -1.2
SHORTEST_STEM = 3
_VIRAMA, _BLOCK = 0x4D, 0x80


class Loans(NamedTuple):
    """One language's model of its English loans."""

    foreignness: Array
    """A logistic regression on a native word's character n-grams, in `FOREIGN_UNIT`."""
    endings: Array
    """Rows of a native ending that loans take, and its Roman spelling."""
    natives: Array
    """Sorted hashes of the native words that the network would take for loans, and one more."""
    hidden: Array
    """By feature and unit; the last row is the bias."""
    output: Array


class Proposal(NamedTuple):
    word: int
    match: english.Match
    """For the word or its stem."""
    ending: str

    @property
    def typed(self) -> str:
        """As people type it, with one e where the two parts meet."""
        stem = self.match.roman
        return stem + self.ending.removeprefix("e" * stem.endswith("e"))


def foreign_features(natives: list[str], buckets: int) -> Ragged:
    features = spelling_features(natives)
    return features._replace(values=features.values % buckets)


def stems_of(word: str, endings: Container[str]) -> list[tuple[str, str]]:
    """The ways to cut a word into a stem and an ending. A stem that loses a vowel sign is also
    tried with a virama, which the southern scripts write after a last consonant.
    """
    virama = chr(ord(word[0]) // _BLOCK * _BLOCK + _VIRAMA)
    cuts = [cut for cut in range(SHORTEST_STEM, len(word)) if word[cut:] in endings]
    return [(word[:cut] + end, word[cut:]) for cut in cuts for end in ("", virama)]


class _Stem(NamedTuple):
    """What is known of the part of a word that a proposal writes in English."""

    uses: float
    """How often people typed it so."""
    foreignness: float
    english_ratio: float
    """The log of the English word's frequency over the native one's."""


def _is_possible(proposal: Proposal, by_sound: str, stem: _Stem) -> bool:
    match, is_foreign = proposal.match, stem.foreignness > CLEARLY_FOREIGN
    if by_sound in ("", proposal.typed):
        return False
    if match.is_acronym:  # the names of two letters are often a word, as सीटी is
        is_long = len(match.roman) > english.SHORTEST_ACRONYM
        return is_long or stem.uses >= MIN_ACRONYM_USES or stem.foreignness > SURELY_FOREIGN
    if loosely(proposal.typed) == loosely(by_sound):  # `star` for स्टार, but not `ram` for राम
        is_long = len(match.roman) >= SHORT_WORD
        return (is_foreign or is_long) and stem.english_ratio > MIN_ENGLISH_RATIO
    if len(match.roman) <= SHORT_WORD and not stem.uses and stem.foreignness < SOMEWHAT_FOREIGN:
        return False
    last_sound = by_sound.removesuffix(proposal.ending)[-1:]
    return last_sound in "aeiouyvw" or not english.ends_in_vowel(match.roman)


class LoanFinder:
    def __init__(
        self, model: Loans, convention: Convention, models: ModelSet, listed: english.EnglishList
    ) -> None:
        self._model, self._convention, self._models = model, convention, models
        self._listed, self._endings = listed, {"": "", **dict(model.endings.tolist())}

    def spellings(self, evidence: Evidence, by_sound: list[str]) -> list[str]:
        """Each word's English spelling if it is a loan, and otherwise the one in `by_sound`."""
        proposals, features = self.proposals(evidence, by_sound)
        best, hidden, output = list(by_sound), self._model.hidden, self._model.output
        if proposals and len(output):
            odds = np.tanh(features @ hidden[:-1] + hidden[-1]) @ output
            words = np.array([x.word for x in proposals])
            odds -= VERSE_WEIGHT * evidence.usage(words)[:, 1].clip(0)
            for i in odds.argsort()[np.sort(odds) > MIN_ODDS].tolist():
                best[proposals[i].word] = self._written(proposals[i])
        return best

    def proposals(self, evidence: Evidence, by_sound: list[str]) -> tuple[list[Proposal], Array]:
        """The English candidates for a batch of words, and a row of features for each."""
        if not (cuts := self._cuts(evidence.natives)):
            return [], np.empty(0)
        stems = Evidence(self._models, [stem for _, stem, _ in cuts], evidence.hide_pairs)
        matches = self._listed.matches(self._convention, stems)
        rows, romans = np.array([x.word for x in matches], np.int64), [x.roman for x in matches]
        frequencies = stems.usage(np.arange(len(cuts)))[:, 0]
        facts = np.column_stack(
            [
                stems.typed(rows, romans).sum(1),
                self._foreignness(stems.natives)[rows],
                -COST_UNIT * self._listed.costs(romans) - frequencies[rows],
            ]
        )
        found: dict[tuple[int, str], Proposal] = {}
        for match, stem in zip(matches, map(_Stem._make, facts.tolist()), strict=True):
            w, _, ending = cuts[match.word]
            proposal = Proposal(w, match, self._endings[ending])
            if _is_possible(proposal, by_sound[w], stem):
                # Of two cuts that are typed alike, as train-er and trainer, the commoner stem wins.
                rival = found.setdefault((w, proposal.typed), proposal)
                if frequencies[match.word] > frequencies[rival.match.word]:
                    found[w, proposal.typed] = proposal
        proposals = list(found.values())
        if not proposals:
            return [], np.empty(0)
        return proposals, self._features(proposals, evidence, stems, by_sound)

    def _cuts(self, natives: list[str]) -> list[tuple[int, str, str]]:
        """Rows of a word, what may be English in it, and its ending. A stem is a known word."""
        is_native = find_keys(self._model.natives, natives)[1]
        foreign = np.flatnonzero(
            (self._foreignness(natives) > MIN_FOREIGNNESS) & ~is_native
        ).tolist()
        cuts = [(w, *cut) for w in foreign for cut in stems_of(natives[w], self._endings)]
        if cuts:
            stems, lexicon = [stem for _, stem, _ in cuts], self._models.lexicon
            costs = lexicon.costs[find_words(lexicon, *Ragged.of_strings(stems)).clip(0)]
            likely = (costs < UNKNOWN_COST) & (self._foreignness(stems) > SOMEWHAT_FOREIGN)
            cuts = list(compress(cuts, likely))
        return [(w, natives[w], "") for w in foreign] + cuts

    def _foreignness(self, natives: list[str]) -> Array:
        weights = self._model.foreignness
        return FOREIGN_UNIT * sum_weights(weights, foreign_features(natives, len(weights)))

    def _features(
        self, proposals: list[Proposal], evidence: Evidence, stems: Evidence, by_sound: list[str]
    ) -> Array:
        """Of the whole word, by sound and as proposed; then of the stem and its English word."""
        words, matches = np.array([x.word for x in proposals]), [x.match for x in proposals]
        rows, romans = np.array([x.word for x in matches]), [x.roman for x in matches]
        distinct, places = np.unique(words, return_inverse=True)
        plain, typed = [by_sound[w] for w in distinct.tolist()], [x.typed for x in proposals]
        of_words = [
            evidence.spelled(distinct, plain),
            evidence.read_back(distinct, plain),
            np.log1p(evidence.typed(distinct, plain)),
            evidence.usage(distinct),
            self._foreignness([evidence.natives[w] for w in distinct.tolist()]),
            self._listed.costs(plain) * COST_UNIT,
        ]
        choices = self._convention.choices([evidence.natives[w] for w in distinct.tolist()])
        columns = [
            np.column_stack(of_words)[places],
            evidence.spelled(words, typed),
            np.log1p(evidence.typed(words, typed)),
            nearest(choices, places, Ragged.of_bytes([x.encode() for x in typed]), TYPING)[0] / 2,
            stems.spelled(rows, romans),
            stems.read_back(rows, romans),
            np.log1p(stems.typed(rows, romans)),
            stems.usage(rows),
            self._foreignness(stems.natives)[rows],
            self._listed.costs(romans) * COST_UNIT,
            [(x.distance, len(x.roman), len(x.roman) < 5, x.is_acronym) for x in matches],
            [x.is_acronym and len(x.roman) > english.SHORTEST_ACRONYM for x in matches],
            [(len(x.ending), x.ending != "") for x in proposals],
        ]
        features: Array = np.column_stack(columns).clip(-_LARGEST, _LARGEST)
        return features

    def _written(self, proposal: Proposal) -> str:
        """A hyphen sets an ending apart where it would change how the English word is read."""
        stem, ending = proposal.match.roman, proposal.ending
        if proposal.match.is_acronym:
            return "-".join(filter(None, [stem.upper(), ending]))
        if not ending:
            return stem
        merges = ending == "e" or (stem[-1] in "aeiou" and ending[0] in "aeiou")
        is_english = self._listed.costs([stem + ending])[0] < UNKNOWN_COST
        return f"{stem}-{ending}" if merges or is_english else stem + ending
