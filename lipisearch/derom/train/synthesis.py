"""The transliterator's training rows: real pairs, and spellings sampled from the romanizer."""

from collections import Counter
from pathlib import Path

import torch
from torch import Tensor

from lipisearch.derom.train.corpus import MAX_LETTERS, STYLES, Pair
from lipisearch.derom.train.fitting import DEVICE, ROMAN, draw, encode
from lipisearch.derom.train.romanizer import Romanizer

STYLE_SHARES = {"careful": 0.4, "typed": 0.3, "mined": 0.3}
"""Shares of the real pairs in a batch."""
SAMPLED_STYLES = {"careful": 0.55, "typed": 0.35, "mined": 0.1}
SYNTHETIC_SHARE = 0.75
FLATTENING = 0.4
"""Words are sampled by their frequency to this power, so that rare ones are seen too."""
CHAT_SHARE = 0.05
"""Share of the sampled spellings that lose inner vowels, as in chat."""


class Examples:
    """Rows of encoded pairs, each with the weight by which it is drawn."""

    def __init__(self, pairs: dict[str, Counter[Pair]], frequencies: dict[str, float]) -> None:
        rows = [
            (roman, native, STYLES.index(style), count**0.5)
            for style, counts in pairs.items()
            for (roman, native), count in counts.items()
            if len(roman) < MAX_LETTERS
        ]
        romans, natives, styles, weights = zip(*rows, strict=True)
        self.alphabet = "".join(sorted(set("".join([*natives, *frequencies]))))
        self.romans, self.natives = encode(romans, ROMAN), encode(natives, self.alphabet)
        self.styles = torch.tensor(styles, device=DEVICE)
        self.weights = torch.tensor(weights, dtype=torch.float64, device=DEVICE)
        shares = torch.tensor([STYLE_SHARES[style] for style in STYLES], device=DEVICE)
        self.weights *= (shares / self.styles.bincount(self.weights, len(STYLES)))[self.styles]
        self._words = encode(list(frequencies), self.alphabet)
        self._frequencies = torch.tensor(
            list(frequencies.values()), dtype=torch.float64, device=DEVICE
        )

    def romanizer(self, steps: int, checkpoint: Path) -> Romanizer:
        """A romanizer trained on the real pairs."""
        romanizer = Romanizer(len(self.alphabet), len(STYLES))
        romanizer.learn([self.romans, self.natives, self.styles], self.weights, steps, checkpoint)
        return romanizer

    def with_samples(self, romanizer: Romanizer, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """The real pairs and `count` sampled ones, as `Network.learn` takes them."""
        natives = self._words[draw((self._frequencies**FLATTENING).cumsum(0), count)]
        shares = torch.tensor([SAMPLED_STYLES[style] for style in STYLES], device=DEVICE)
        romans = drop_vowels(romanizer.sample(natives, draw(shares.cumsum(0), count)))
        weights = (romans[:, 0] > 0).double() * SYNTHETIC_SHARE / count
        return (
            torch.cat([self.romans, romans]),
            torch.cat([self.natives, natives]),
            torch.cat([self.weights * (1 - SYNTHETIC_SHARE), weights]).cumsum(0),
        )


def drop_vowels(romans: Tensor) -> Tensor:
    """`romans`, with some rows rewritten without most of their inner vowels."""
    chances = torch.zeros(len(ROMAN) + 1, device=DEVICE)
    for vowel, chance in {"a": 0.7, "o": 0.5, "e": 0.3, "i": 0.15, "u": 0.15}.items():
        chances[ROMAN.index(vowel) + 1] = chance
    dropped = torch.rand(romans.shape, device=DEVICE) < chances[romans.long()]
    dropped &= torch.rand(len(romans), 1, device=DEVICE) < CHAT_SHARE
    dropped &= romans.roll(-1, 1) > 0
    dropped[:, 0] = False
    return (romans * ~dropped).gather(1, dropped.byte().argsort(dim=1, stable=True))
