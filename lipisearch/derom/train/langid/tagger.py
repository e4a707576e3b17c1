"""Training the neural tagger: a vector per word, then convolutions over the line."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from lipisearch.derom import modelfiles
from lipisearch.derom.langid.background import BACKGROUND
from lipisearch.derom.langid.tagger import BLOCKS, CONTEXT_FILE, SPELLING_UNIT, Embeddings
from lipisearch.derom.langid.word_features import WordFeatures
from lipisearch.derom.train.data.posts import Utterance
from lipisearch.derom.train.job import Job
from lipisearch.derom.train.langid.labelled_words import LabelledWords
from lipisearch.derom.train.langid.synthetic_queries import tagger_sources
from lipisearch.derom.train.neural.ctc import Block
from lipisearch.derom.train.neural.export import export
from lipisearch.derom.train.neural.optimization import DEVICE, fit
from lipisearch.text.languages import ENGLISH
from lipisearch.text.tokens import Tokens

BATCH = 96
LEARNING_RATE = 5e-3
_IGNORED = -100


class Recipe(NamedTuple):
    width: int
    spelling_width: int
    buckets: int
    steps: int
    dropout: float
    """The probability that a character n-gram is hidden, to prepare the tagger for unseen words."""


LANGUAGE_TAGGER = Recipe(width=32, spelling_width=12, buckets=1 << 15, steps=6_000, dropout=0.2)
SMALL_TAGGER = LANGUAGE_TAGGER._replace(buckets=1 << 14, steps=1_500)
FIRE_TAGGER = Recipe(width=48, spelling_width=16, buckets=1 << 15, steps=1_900, dropout=0.3)


class Context(nn.Module):
    """Maps word vectors to label logits. Lines form one sequence, with zero rows between them."""

    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.word = nn.Linear(width, width)
        self.line = nn.Linear(width, width)
        self.blocks = nn.ModuleList(Block(width) for _ in range(BLOCKS))
        self.norm = nn.LayerNorm(width)
        self.output = nn.Linear(width, labels)

    def forward(self, words: Tensor, lines: Tensor, inside: Tensor) -> Tensor:
        """`lines` has, for each word, the pooled vectors of its whole line."""
        x = words + self.word(words.relu()) + self.line(lines)
        for block in self.blocks:
            x = block(x, inside)
        logits: Tensor = self.output(self.norm(x))
        return logits


class Network(nn.Module):
    """The whole tagger, with the features of every training word computed once."""

    def __init__(self, recipe: Recipe, labels: int, words: list[str], features: WordFeatures):
        super().__init__()
        parts = [features(words[i : i + 10_000]) for i in range(0, len(words), 10_000)]
        self._buckets = np.concatenate([spelling.values for spelling, _ in parts]) % recipe.buckets
        self._counts = np.concatenate([np.diff(spelling.starts) for spelling, _ in parts])
        self._starts = self._counts.cumsum() - self._counts
        self._measures = torch.from_numpy(np.concatenate([m for _, m in parts])).to(DEVICE)
        self._dropout = recipe.dropout
        self.embed = nn.EmbeddingBag(recipe.buckets, recipe.spelling_width, mode="sum")
        nn.init.zeros_(self.embed.weight)
        inputs = recipe.spelling_width + self._measures.shape[1]
        self.project = nn.Linear(inputs, recipe.width, bias=False)
        self.context = Context(recipe.width, labels)

    def inputs(self, ids: np.ndarray) -> tuple[Tensor, Tensor, Tensor]:
        """The inputs of `context`, for word ids with a 0 before and after each line."""
        counts = self._counts[ids]
        offsets = counts.cumsum() - counts
        indices = np.arange(counts.sum()) + (self._starts[ids] - offsets).repeat(counts)
        weights = counts.repeat(counts) ** -0.5
        if self.training:
            # Each word has its own rate, so that some keep all and some nearly nothing.
            rates = np.random.uniform(0, 2 * self._dropout, len(ids)).repeat(counts)
            weights *= np.random.random(len(indices)) > rates
        buckets, starts, scales, words = (
            torch.from_numpy(x).to(DEVICE)
            for x in (self._buckets[indices], offsets, weights.astype(np.float32), ids)
        )
        inside = (words > 0)[:, None].float()
        features = torch.cat([self.embed(buckets, starts, scales), self._measures[words]], 1)
        vectors = self.project(nn.functional.dropout(features, 0.1, self.training)) * inside
        lines = (words == 0).cumsum(0)
        pools = torch.zeros_like(vectors).index_add(0, lines, vectors)
        return vectors, pools.index_select(0, lines) / (lines.bincount()[lines, None] + 1), inside


def recipe_of(code: str) -> Recipe:
    """The languages with the most data get the larger tagger."""
    return LANGUAGE_TAGGER if code in BACKGROUND else SMALL_TAGGER


def train_language_tagger(labelled: LabelledWords, job: Job) -> None:
    """The tagger that tells one language's words from English ones."""
    code = labelled.code
    features = WordFeatures(job.folder.parent, [code])
    train_tagger(tagger_sources(labelled, job), (code, ENGLISH), recipe_of(code), features, job)


def train_tagger(
    sources: list[tuple[list[Utterance], float]],
    labels: Sequence[str],
    recipe: Recipe,
    features: WordFeatures,
    job: Job,
) -> None:
    """Train and write a tagger. Each source supplies the given fraction of a batch."""
    torch.manual_seed(0)
    np.random.seed(0)
    rng = random.Random(0)
    utterances = [utterance for source, _ in sources for utterance in source]
    weights = np.cumsum([part / len(source) for source, part in sources for _ in source]).tolist()
    tokens = Tokens.of([word for word, _ in utterance] for utterance in utterances)
    numbers = {label: number for number, label in enumerate(labels)}
    gold = (label for rows in utterances for _, label in [*rows, ("", "")])
    targets = np.array([numbers.get(label, _IGNORED) for label in gold])
    network = Network(recipe, len(labels), tokens.words, features)

    def draw() -> np.ndarray:
        rows = rng.choices(range(len(utterances)), cum_weights=weights, k=BATCH)
        return np.concatenate([[-1], *(np.arange(*tokens.starts[r : r + 2]) for r in rows)])

    def batch_loss() -> Tensor:
        indices = draw()
        logits = network.context(*network.inputs(tokens.ids[indices]))
        return nn.functional.cross_entropy(logits, torch.from_numpy(targets[indices]).to(DEVICE))

    fit(network, batch_loss, job.scaled(recipe.steps), LEARNING_RATE, job.work / "tagger.pt")
    with torch.no_grad():
        samples = [[x.cpu() for x in network.inputs(tokens.ids[draw()])] for _ in range(40)]
        table = (network.cpu().embed.weight / SPELLING_UNIT).round().clip(-127, 127)
        projection = network.project.weight.T.contiguous()
    modelfiles.save(Embeddings(table.char().numpy(), projection.detach().numpy()), job.folder)
    export(network.context, samples, [1, 1, 1], job.folder / CONTEXT_FILE)
