"""Training one network for all languages, which each language's own network then starts from.

Related languages spell alike in Roman letters, so they teach each other. They share the
convolutions, and each has its own first and last layer.
"""

import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor, nn

from lipisearch.derom.train.data.corpus import PAIR_KINDS, STYLES, Corpus
from lipisearch.derom.train.data.vocabulary import letter_name
from lipisearch.derom.train.job import Job, file_hashes
from lipisearch.derom.train.neural.ctc import Network
from lipisearch.derom.train.neural.optimization import (
    BATCH,
    DEVICE,
    LEARNING_RATE,
    Rows,
    fit,
    save_state,
)
from lipisearch.derom.train.translit.examples import real_rows
from lipisearch.derom.translit.candidates import ROMAN


class Shape(NamedTuple):
    width: int
    blocks: int
    steps_per_language: int
    is_reversed: bool
    """Whether it goes from native to Roman."""


SHAPES = {"channel": Shape(64, 5, 400, True), "network": Shape(96, 6, 800, False)}
LANGUAGES_PER_BATCH = 2
_LANGUAGE_SCALE = 0.5


class Multilingual:
    """The shared networks of these languages. They are trained when one is first asked for."""

    def __init__(self, corpora: Sequence[Corpus], job: Job) -> None:
        self._corpora = corpora
        files = {name for corpus in corpora for name in corpus.files(PAIR_KINDS)}
        self.record = {
            "shapes": {name: shape._asdict() for name, shape in SHAPES.items()},
            "data": file_hashes(corpora[0].data, files),
        }
        self._job = job.checkpoints("multilingual", self.record)

    def network(self, name: str, corpus: Corpus) -> Network:
        """A copy of the shared network `name`, with the first and last layer of one language."""
        path = self._job.work / f"{name}-{corpus.language.code}.pt"
        if not path.exists():
            self._train(name)
        network = _untrained(SHAPES[name], corpus.alphabet)
        network.load_state_dict(torch.load(path, map_location=DEVICE))
        return network

    @cached_property
    def rows(self) -> list[Rows]:
        """Languages may share a script, so none learns from a word that any of them holds out."""
        held_out = {word for corpus in self._corpora for word in corpus.held_out}

        def rows_of(corpus: Corpus) -> Rows:
            pairs = {style: corpus.pairs(style).items() for style in STYLES}
            kept = {
                style: Counter({pair: n for pair, n in counts if pair[1] not in held_out})
                for style, counts in pairs.items()
            }
            return real_rows(kept, corpus.alphabet)

        return list(map(rows_of, self._corpora))

    def _train(self, name: str) -> None:
        torch.manual_seed(0)
        shape = SHAPES[name]
        networks = [_untrained(shape, corpus.alphabet) for corpus in self._corpora]
        for network in networks:
            network.blocks, network.norm = networks[0].blocks, networks[0].norm
        draw = [(x.reversed() if shape.is_reversed else x).sampler() for x in self.rows]

        def batch_loss() -> Tensor:
            chosen = torch.randperm(len(networks))[:LANGUAGES_PER_BATCH].tolist()
            losses = [networks[i].losses(*draw[i](BATCH // len(chosen))) for i in chosen]
            return torch.cat(losses).mean()

        steps, work = self._job.scaled(shape.steps_per_language * len(networks)), self._job.work
        fit(nn.ModuleList(networks), batch_loss, steps, LEARNING_RATE, work / f"{name}.pt")
        for corpus, network in zip(self._corpora, networks, strict=True):
            save_state(network.state_dict(), work / f"{name}-{corpus.language.code}.pt")


def _untrained(shape: Shape, alphabet: str) -> Network:
    """A letter's embedding starts as a vector for the letter, plus one for the language."""
    inputs, outputs = (alphabet, ROMAN) if shape.is_reversed else (ROMAN, alphabet)
    network = Network(len(inputs), len(outputs), shape.width, shape.blocks)
    letters = torch.stack([_vector(letter, shape.width) for letter in " " + inputs])
    network.embed.weight.data = letters + _LANGUAGE_SCALE * torch.randn(shape.width)
    return network


def _vector(letter: str, width: int) -> Tensor:
    """The same in every script that has the letter."""
    seed = zlib.crc32(letter_name(letter).encode())
    return torch.randn(width, generator=torch.Generator().manual_seed(seed))
