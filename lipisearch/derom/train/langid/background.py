"""Training the background model: a logistic regression over hashed character n-grams."""

import numpy as np
import torch

from lipisearch.derom.langid.background import BUCKETS, Spellings, spelling_features
from lipisearch.derom.train.neural.optimization import minimize
from lipisearch.kernels.compiler import Array

_ITERATIONS = 60
_REGULARIZATION = 2e-5


def train_spellings(languages: list[dict[str, float]]) -> Spellings:
    """Fit a column of weights to each language's word frequencies, flattened by a square root."""
    weights = regress([{word: p**0.5 for word, p in words.items()} for words in languages])
    return Spellings((weights * 64).round().astype(np.float16) / 64)  # rounded to compress well


def regress(classes: list[dict[str, float]]) -> Array:
    """Weights by (bucket, class), from each class's weighted strings. Classes count equally."""
    strings = sorted({string for listed in classes for string in listed})
    targets = torch.tensor([[listed.get(string, 0.0) for listed in classes] for string in strings])
    targets /= targets.sum(0).clamp(min=1e-30)
    buckets, starts = map(torch.from_numpy, spelling_features(strings))
    rows = torch.arange(len(strings)).repeat_interleave(starts.diff())
    weights = torch.zeros(BUCKETS, len(classes), requires_grad=True)

    def loss() -> torch.Tensor:
        scores = torch.zeros_like(targets).index_add(0, rows, weights.index_select(0, buckets))
        return _REGULARIZATION * weights.square().sum() - (targets * scores.log_softmax(1)).sum()

    minimize(loss, [weights], _ITERATIONS, history=10)
    return np.array(weights.detach())
