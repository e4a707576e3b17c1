"""Tuning the decoder's weights on held-out words and sentences."""

import logging
from pathlib import Path

import numpy as np
import torch

from lipisearch.derom import modelfiles
from lipisearch.derom.decoder import Decoder
from lipisearch.derom.lattice import Weights, decode
from lipisearch.derom.lexicon import Lexicon
from lipisearch.derom.tokens import Tokens
from lipisearch.derom.train.corpus import Corpus, Pair
from lipisearch.derom.transliterator import (
    MAX_CANDIDATES,
    NETWORK_FILE,
    Transliterator,
)
from lipisearch.kernel import Array

log = logging.getLogger(__name__)

CONTEXT_WEIGHTS = np.arange(0, 1.25, 0.05)


def tune(corpus: Corpus, lexicon: Lexicon, folder: Path) -> None:
    """Write the `Weights` for the models in `folder`."""
    transliterator = Transliterator(folder / NETWORK_FILE, lexicon)
    sentences = corpus.running[1]
    running = [pair for sentence in sentences for pair in sentence]
    words = list(corpus.word_pairs(corpus.language.train["tuning_words"]))
    # The lexicon has no pair for a tuning word. By themselves they would teach that known pairs
    # are wrong, so words of running text and of the training lists join them.
    listed = list(corpus.pairs("careful"))
    alone = words + _spread(running, len(words)) + _spread(listed, len(words) // 3)
    weights = Weights(_fit(transliterator, running), _fit(transliterator, alone), np.zeros(1))
    modelfiles.save(weights, folder)

    decoder = Decoder(folder)
    tokens = Tokens.of([roman for roman, _ in sentence] for sentence in sentences)
    lattice, is_word = decoder.lattice(tokens.words), tokens.ids > 0

    def accuracy(context: float) -> float:
        choices = decode(tokens.ids, lattice.readings, decoder.trigrams, context)
        rows = zip(tokens.ids[is_word], choices[is_word], running, strict=True)
        return sum(lattice.natives[w][c] == native for w, c, (_, native) in rows) / len(running)

    best = max(CONTEXT_WEIGHTS, key=accuracy)
    log.info(
        "%s: %.4f with context weight %.2f, %.4f without",
        folder,
        accuracy(best),
        best,
        accuracy(0.0),
    )
    modelfiles.save(weights._replace(context=np.array([best])), folder)


def _spread(pairs: list[Pair], count: int) -> list[Pair]:
    return pairs[:: max(1, len(pairs) // max(1, count))]


def _fit(transliterator: Transliterator, pairs: list[Pair]) -> Array:
    """The feature weights under which the right candidates are most likely."""
    found = transliterator.candidates([roman for roman, _ in pairs])
    natives = np.array([native for _, native in pairs])
    right = torch.from_numpy(found.natives() == natives[:, None])
    unused = torch.from_numpy(np.arange(MAX_CANDIDATES) >= found.counts[:, None])
    features = torch.from_numpy(found.features).double()
    weights = torch.zeros(features.shape[2], dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        log_chances = (features @ weights).masked_fill(unused, -1e9).log_softmax(1)
        value = (weights.square().sum() - log_chances[right].sum()) / len(pairs)
        value.backward()
        return value

    optimizer.step(loss)
    return weights.detach().numpy()
