"""The ways to turn Roman words into ranked native candidates, behind one interface."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.translit import ctc, joint, lexicon_features, typos
from lipisearch.derom.translit.attention import EncoderDecoder, files_of
from lipisearch.derom.translit.beam import Beam
from lipisearch.derom.translit.candidates import (
    ATTENTION,
    CHANNEL,
    JOINT,
    NETWORK,
    REVERSE_ATTENTION,
    Candidates,
    roman_letters,
)
from lipisearch.derom.translit.ctc import Ctc
from lipisearch.derom.translit.modelset import ATTENTION_MODEL, JOINT_MODEL, ModelSet
from lipisearch.derom.translit.ranker import SETTINGS, Ranker, even_odds, rerank, shortlist
from lipisearch.errors import LipisearchError
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.hashing import hash_strings
from lipisearch.kernels.ragged import Ragged

MAX_NBEST = 10


class Ranked(NamedTuple):
    candidates: Candidates
    probs: Array
    """By word, candidate and setting. A word's candidates sum to 1."""


class Batch(NamedTuple):
    """A batch of words in the cascade: their letters, the network's output, their candidates."""

    romans: Ragged
    frames: Ragged
    candidates: Candidates


class Transliterator(ABC):
    """Ranks native candidates for Roman words. A word's result never depends on its batch."""

    name: ClassVar[str]
    words_per_batch: ClassVar[int] = 192
    optional_file: ClassVar[str] = ""
    """A file that a language has only if it was trained for this method."""

    def __init__(self, models: ModelSet) -> None:
        self.models = models

    @abstractmethod
    def rank(self, words: Sequence[str]) -> Ranked:
        """The candidates of one or more words, which are in `plain_roman` form."""


class Joint(Transliterator):
    """The joint 6-gram model alone."""

    name = "joint"
    optional_file = f"{JOINT_MODEL}.npz"

    def rank(self, words: Sequence[str]) -> Ranked:
        candidates = Candidates.none(len(words))
        joint.propose(*self.models.joint, roman_letters(words), candidates, MAX_NBEST)
        return _by_score(self.models, candidates, JOINT)


class Attention(Transliterator):
    """The attention encoder-decoder alone."""

    name = "attention"
    optional_file = files_of(Path(), ATTENTION_MODEL)[0].name
    words_per_batch = 32
    margin = 12.0

    def rank(self, words: Sequence[str]) -> Ranked:
        candidates = Candidates.none(len(words))
        self.models.attention.search(
            roman_letters(words), candidates, candidates.filled(), MAX_NBEST, self.margin
        )
        return _by_score(self.models, candidates, ATTENTION)


def _by_score(models: ModelSet, candidates: Candidates, feature: int) -> Ranked:
    """Rank by one model's score. The lexicon only supplies the words' ids, for the decoder."""
    lexicon_features.describe(models.lexicon, models.letters, candidates)
    scores = np.where(candidates.filled(), candidates.features[..., feature], -1e9)
    probs = np.exp(scores - scores.max(1, keepdims=True)).clip(1e-30)
    probs /= probs.sum(1, keepdims=True)
    return Ranked(candidates, probs[..., None].repeat(len(SETTINGS), 2))


class Discriminative(Transliterator):
    """The network's candidates, ranked by weights that were learned together.

    It is a cascade. The first ranker sees every candidate; the second sees a shortlist, which the
    slower models have scored too.
    """

    name = "discriminative"
    beam = Beam()
    shortlist_size, shortlist_ratio = 5, 0.04

    @cached_property
    def rankers(self) -> list[Ranker]:
        return [modelfiles.load(Ranker, self.models.folder, f"{self.name}-{n}") for n in (1, 2)]

    def rank(self, words: Sequence[str]) -> Ranked:
        batch = self.propose(words)
        probs, chosen = self.narrow(batch, self.rankers[0])
        rerank(self.rankers[1], batch.candidates, chosen, probs)
        return Ranked(batch.candidates, probs)

    def propose(self, words: Sequence[str]) -> Batch:
        """The candidates, with the features that the first ranker sees."""
        romans, lexicon = roman_letters(words), self.models.lexicon
        batch = Batch(romans, self.models.network.frames(romans), Candidates.none(len(words)))
        ctc.propose(batch.frames, lexicon, self.beam, batch.candidates)
        lexicon_features.propose(hash_strings(words), lexicon, batch.candidates)
        self._describe(batch)
        return batch

    def narrow(self, batch: Batch, ranker: Ranker) -> tuple[Array, Array]:
        """The probabilities by `ranker`, and a shortlist, which gets the slower models' scores."""
        candidates = batch.candidates
        filled, probs = even_odds(candidates.counts, candidates.lengths.shape[1])
        rerank(ranker, candidates, filled, probs)
        chosen = shortlist(probs, candidates.counts, self.shortlist_size, self.shortlist_ratio)
        self._score_shortlist(batch, chosen)
        return probs, chosen

    def _describe(self, batch: Batch) -> None:
        ctc.score_network(batch.frames, batch.candidates)
        lexicon_features.describe(self.models.lexicon, self.models.letters, batch.candidates)

    def _score_shortlist(self, batch: Batch, chosen: Array) -> None:
        chosen &= chosen.sum(1, keepdims=True) > 1
        natives, words = batch.candidates.rows(chosen)
        if len(words):
            for feature, model in self._reverse_models().items():
                scores = model.likelihoods(natives, batch.romans, words)
                batch.candidates.features[chosen, feature] = scores

    def _reverse_models(self) -> dict[int, Ctc | EncoderDecoder]:
        """The models of P(Roman spelling | native word), by the feature that they fill."""
        return {CHANNEL: self.models.channel}


class Quick(Discriminative):
    """A narrower search, for the analyzer. The readings that it loses do not affect retrieval."""

    beam = Beam(12, 1e-3, 2e-4)
    shortlist_size, shortlist_ratio = 4, 0.1


class Pooled(Discriminative):
    """The candidates of all three transliterators, each scored by all three.

    It also knows the supplement's words, and allows for a typo.
    """

    name = "pooled"
    optional_file = f"{name}-1.npz"
    words_per_batch = 48
    shortlist_size, shortlist_ratio = 8, 0.003
    beam_width, beam_margin = 3, 4.0

    def propose(self, words: Sequence[str]) -> Batch:
        batch = super().propose(words)
        joint.propose(*self.models.joint, batch.romans, batch.candidates, MAX_NBEST)
        self._describe(batch)
        corrections = typos.propose(words, self.models.lexicon, batch.candidates)
        self._describe(batch)
        typos.mark(batch.candidates, corrections)
        typos.forgive(batch.candidates, [NETWORK])
        return batch

    def _describe(self, batch: Batch) -> None:
        super()._describe(batch)
        if supplement := self.models.supplement:
            lexicon_features.add_frequencies(self.models.lexicon, supplement, batch.candidates)

    def _score_shortlist(self, batch: Batch, chosen: Array) -> None:
        romans, _, candidates = batch
        self.models.attention.search(romans, candidates, chosen, self.beam_width, self.beam_margin)
        chosen |= ~np.isnan(candidates.features[..., ATTENTION])
        self._describe(batch)
        joint.score(*self.models.joint, romans, candidates, chosen)
        super()._score_shortlist(batch, chosen)
        typos.forgive(candidates, [ATTENTION, JOINT, *self._reverse_models()])

    def _reverse_models(self) -> dict[int, Ctc | EncoderDecoder]:
        return {**super()._reverse_models(), REVERSE_ATTENTION: self.models.reverse_attention}


METHODS: dict[str, type[Transliterator]] = {
    method.name: method for method in (Discriminative, Joint, Attention, Pooled)
}


def methods_of(folder: Path) -> dict[str, type[Transliterator]]:
    """The methods that a language's folder has the models for, by name."""
    return {
        name: method
        for name, method in METHODS.items()
        if not method.optional_file or (folder / method.optional_file).exists()
    }


def choose_method(folder: Path, name: str | None, accurate: bool) -> type[Transliterator]:
    """The method that a user names. Without a name it is the default or, if `accurate`, the most
    accurate one that the language's folder has the models for.
    """
    available = methods_of(folder)
    if not name:
        return available.get(Pooled.name, Discriminative) if accurate else Discriminative
    if accurate and name != Pooled.name:
        raise LipisearchError(f"accurate means the method {Pooled.name!r}, not {name!r}")
    if name not in METHODS:
        raise LipisearchError(f"unknown method {name!r}; choose {', '.join(METHODS)}")
    if name not in available:
        raise LipisearchError(
            f"the language {folder.name!r} has no models for the method {name!r}; "
            f"choose {', '.join(available)}"
        )
    return METHODS[name]
