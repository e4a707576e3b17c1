"""Training the model of a language's English loans. The pair files do not mark them.

A word counts as a loan if people typed an English word for it that has its sounds. That is often
chance, as with `col` for কোল. So a word that is common in literature counts as native, unless its
English spelling is long, and far more usual than the one by sound.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate, compress
from typing import NamedTuple

import numpy as np
import torch

from lipisearch.derom.roman import english
from lipisearch.derom.roman.conventions import Convention, loosely
from lipisearch.derom.roman.evidence import Evidence
from lipisearch.derom.roman.loans import (
    FOREIGN_UNIT,
    SHORT_WORD,
    LoanFinder,
    Loans,
    foreign_features,
    stems_of,
)
from lipisearch.derom.roman.speller import WORDS_PER_BATCH
from lipisearch.derom.train.neural.optimization import minimize
from lipisearch.derom.translit.lexicon import UNKNOWN_COST
from lipisearch.derom.translit.lexicon_builder import Pair
from lipisearch.derom.translit.modelset import ModelSet
from lipisearch.kernels.batching import batches
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.hashing import hash_strings

BUCKETS = 1 << 16
HIDDEN_UNITS = 12
UNSEEN_WORDS, SEEN_WORDS = 12_000, 3000
"""The network is fitted to words whose pairs are hidden from all its features, and to others."""
LITERARY_FREQUENCY = 2e-6
"""A word that is rarer than this in literature is not known from there."""
MIN_ENDING_USES, LONGEST_ENDING = 2, 9
MIN_INFLECTED = 0.3
LONG_WORD = 8
_COMMON_COST = 130
"""Below this cost, an English word is seldom an Indian name."""
_LETTERS_DECAY, _NETWORK_DECAY = 0.15, 1.5


class LoanExamples:
    """Which of a language's typed and literary words are loans."""

    def __init__(
        self,
        pairs: dict[Pair, float],
        literature: dict[str, float],
        convention: Convention,
        spell: Callable[[list[str]], list[str]],
        listed: english.EnglishList,
    ) -> None:
        """`literature` has word frequencies, and `spell` spells words by their sounds."""
        self.literature = literature
        self.typed: dict[str, dict[str, float]] = {word: {} for word in self.literature}
        for (roman, native), weight in pairs.items():
            self.typed.setdefault(native, {})[roman] = weight
        self._convention, self._listed = convention, listed
        self.by_sound = dict(zip(self.typed, spell(list(self.typed)), strict=True))
        self.english = {w: x for w, x in self._english().items() if self.weight(w, x)}
        self.endings, self.inflected = self._endings()

    def weight(self, word: str, roman: str) -> float:
        """How much people's use of an English spelling says that the word is a loan."""
        weight, native = self.typed[word].get(roman, 0), self.native_weight(word)
        is_alike = loosely(roman) == loosely(self.by_sound[word])
        if word in self.literature:
            is_chance = is_alike or len(roman) <= english.SHORTEST_WORD or weight <= 3 * native
        else:
            is_chance = not is_alike and weight * (1 if len(roman) <= SHORT_WORD else 2) <= native
        return 0 if is_chance else weight

    def native_weight(self, word: str) -> float:
        """How much people typed the word by its sounds."""
        own = loosely(self.by_sound[word])
        return sum(weight for x, weight in self.typed[word].items() if loosely(x) == own)

    def native_words(self) -> set[str]:
        """The words of literature, and those that people typed by their sounds."""
        return self.literature.keys() | set(filter(self.native_weight, self.typed))

    def _english(self) -> dict[str, str]:
        """For each word that people typed as an English one, their commonest such spelling."""
        pairs = [
            (x, w) for w, uses in self.typed.items() for x in sorted(uses, key=uses.__getitem__)
        ]
        pairs = [pair for pair in pairs if len(pair[0]) >= english.SHORTEST_WORD]
        pairs = list(compress(pairs, self._listed.costs([x for x, _ in pairs]) < UNKNOWN_COST))
        romans, natives = [x for x, _ in pairs], [w for _, w in pairs]
        fits = english.distances(self._convention, natives, romans) <= english.MAX_DISTANCE
        names = map(english.acronym, self._convention.sounds(list(self.typed)))
        acronyms = {w: x for w, x in zip(self.typed, names, strict=True) if x in self.typed[w]}
        return {native: roman for roman, native in compress(pairs, fits)} | acronyms

    def _endings(self) -> tuple[dict[str, str], set[str]]:
        """The endings that people put after loans, with their spellings; and those words."""
        loans = {
            w: x for w, x in self.english.items() if x != self.by_sound[w] and len(x) >= SHORT_WORD
        }
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        inflected = set()
        for word in self.typed:
            if word in self.english:
                continue
            endings = {word[-size:] for size in range(1, LONGEST_ENDING + 1)}
            for stem, ending in stems_of(word, endings):
                typed = (x for x in self.typed[word] if x.startswith(loans[stem]))
                if stem in loans and any(self.weight(word, x) for x in typed):
                    inflected.add(word)
                    rest = self.by_sound[word].removeprefix(self.by_sound[stem])
                    if rest != self.by_sound[word] and loans[stem] + rest in self.typed[word]:
                        spellings[ending][rest] += bool(rest)
        common = {x for x, uses in spellings.items() if uses.total() >= MIN_ENDING_USES}
        return {x: spellings[x].most_common(1)[0][0] for x in self._native(common)}, inflected

    def _native(self, endings: set[str]) -> list[str]:
        """The endings that mostly leave another word when they are taken off a native one."""
        words = self.literature.keys() - self.english.keys()
        uses, inflections = Counter[str](), Counter[str]()
        for word in words:
            cuts = stems_of(word, endings)
            uses.update({ending for _, ending in cuts})
            inflections.update({ending for stem, ending in cuts if stem in self.typed})
        return [x for x in sorted(endings) if inflections[x] >= MIN_INFLECTED * uses[x]]

    def labels(self) -> dict[str, tuple[float, float]]:
        """Each word's weight as a loan, and as a native word. Some words could be either."""
        romans, labels = [x for x in self.english.values() if len(x) >= SHORT_WORD], {}
        common = set(compress(romans, self._listed.costs(romans) < _COMMON_COST))
        for word, uses in self.typed.items():
            typed = min(sum(uses.values()), 1)
            if word in self.english or word in self.inflected:
                roman = self.english.get(word, "")
                if loosely(roman) != loosely(self.by_sound[word]) or roman in common:
                    labels[word] = typed, 0.0
            else:
                literary = self.literature.get(word, 0) / LITERARY_FREQUENCY
                labels[word] = 0.0, max(typed, min(0.3 * literary**0.5, 3))
        return labels


def fit_loans(
    examples: LoanExamples,
    careful: list[str],
    finder_of: Callable[[Loans], LoanFinder],
    models: ModelSet,
    scaled: Callable[[float], int],
) -> Loans:
    """`careful` are the words that several people were asked to spell."""
    rng, labels = random.Random(0), examples.labels()
    careful = rng.sample(careful, len(careful))
    unseen = careful[: min(scaled(UNSEEN_WORDS), len(careful) // 2)]
    literary = sorted(examples.literature, key=examples.literature.__getitem__, reverse=True)
    seen = literary[: scaled(SEEN_WORDS)] + careful[len(unseen) :][: scaled(SEEN_WORDS)]
    # Had nobody typed a word, literature would still have made it a native one.
    hidden = {w for w in unseen if w not in examples.literature or labels.get(w, (1, 0))[0]}
    foreignness = fit_foreignness({w: x for w, x in labels.items() if w not in hidden})
    endings = np.array(list(examples.endings.items()), str).reshape(-1, 2)
    finder = finder_of(Loans(foreignness, endings, hash_strings([""]), np.empty(0), np.empty(0)))
    choices = [
        choice
        for words, hide in ((unseen, True), ([w for w in seen if w not in hidden], False))
        for batch in batches(words, max_items=WORDS_PER_BATCH)
        if (choice := _choices(examples, finder, Evidence(models, batch, hide)))
    ]
    network = fit_network(choices) if choices else (np.empty(0), np.empty(0))
    model = Loans(fit_foreignness(labels), endings, hash_strings([""]), *network)
    mistaken = _mistaken(examples, finder_of(model), models)
    return model._replace(natives=np.sort(hash_strings(["", *mistaken])))


def _mistaken(examples: LoanExamples, finder: LoanFinder, models: ModelSet) -> Iterator[str]:
    """The native words that would be written in English.

    Where nobody has typed a word, a long English spelling is not taken to be chance.
    """
    loans = examples.english.keys() | examples.inflected
    for batch in batches(sorted(examples.native_words() - loans), max_items=WORDS_PER_BATCH):
        plain = [examples.by_sound[word] for word in batch]
        for word, roman in zip(
            batch, finder.spellings(Evidence(models, batch), plain), strict=True
        ):
            is_known = examples.typed[word] or len(roman) < LONG_WORD
            if is_known and roman != examples.by_sound[word]:
                yield word


class _Choices(NamedTuple):
    """A batch of words, each to be written by sound or as one of its English proposals."""

    features: Array
    """By proposal."""
    words: Array
    """Each proposal's word."""
    english: Array
    """The probability that each proposal is the right choice."""
    size: int
    """The number of words."""


def _choices(examples: LoanExamples, finder: LoanFinder, evidence: Evidence) -> _Choices | None:
    natives = evidence.natives
    proposals, features = finder.proposals(evidence, [examples.by_sound[x] for x in natives])
    if not proposals:
        return None
    words = np.array([x.word for x in proposals])
    weights = np.array([examples.weight(natives[x.word], x.typed) for x in proposals], float)
    plain = [examples.typed[x].get(examples.by_sound[x], 0) for x in natives]
    totals = np.bincount(words, weights, len(natives)) + plain
    return _Choices(features, words, weights / totals[words].clip(1e-9), len(natives))


def fit_foreignness(labels: dict[str, tuple[float, float]]) -> Array:
    """The weights for the log odds of a loan, from each word's weight as a loan and as none."""
    buckets, starts = map(torch.from_numpy, foreign_features(list(labels), BUCKETS))
    loan, native = torch.tensor(list(labels.values())).T
    rows = torch.arange(len(labels)).repeat_interleave(starts.diff())
    weights = torch.zeros(BUCKETS, requires_grad=True)

    def loss() -> torch.Tensor:
        odds = torch.zeros_like(loan).index_add(0, rows, weights.index_select(0, buckets))
        errors = (loan + native) * torch.nn.functional.softplus(odds) - loan * odds
        total: torch.Tensor = errors.sum() + _LETTERS_DECAY * weights.square().sum()
        return total

    minimize(loss, [weights], 50, history=10)
    return np.array(weights.detach() / FOREIGN_UNIT).round().clip(-127, 127).astype(np.int8)


def fit_network(choices: list[_Choices]) -> tuple[Array, Array]:
    """The `hidden` and `output` weights, by the likelihood of each word's choice."""
    features = np.concatenate([x.features for x in choices])
    starts = list(accumulate((x.size for x in choices), initial=0))
    words = torch.cat([torch.tensor(x.words) + n for x, n in zip(choices, starts, strict=False)])
    right = torch.cat([torch.tensor(x.english) for x in choices]).float()
    mean, scale = features.mean(0), features.std(0) + 0.1
    inputs = torch.tensor((features - mean) / scale).float()
    generator = torch.Generator().manual_seed(0)
    hidden, output = (
        (0.2 * torch.randn(*shape, generator=generator)).requires_grad_()
        for shape in ((inputs.shape[1] + 1, HIDDEN_UNITS), (HIDDEN_UNITS,))
    )

    def loss() -> torch.Tensor:
        odds = (inputs @ hidden[:-1] + hidden[-1]).tanh() @ output
        sums = torch.ones(starts[-1]).index_add(0, words, odds.clamp(max=30).exp())
        size = hidden[:-1].square().sum() + 0.1 * output.square().sum()
        total: torch.Tensor = sums.log().sum() - right @ odds + _NETWORK_DECAY * size
        return total

    minimize(loss, [hidden, output], 150, history=20)
    weights = hidden.detach().numpy().copy()
    weights[:-1] /= scale[:, None]
    weights[-1] -= mean @ weights[:-1]
    return weights, output.detach().numpy()
