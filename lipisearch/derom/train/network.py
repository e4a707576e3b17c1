"""The transliterator's network: residual convolutions over letters, with a CTC output."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import torch
from torch import Tensor, nn

from lipisearch.derom.train.corpus import MAX_LETTERS
from lipisearch.derom.train.fitting import DEVICE, ROMAN, draw, fit

WIDTH = 128
BLOCKS = 10
SLOTS = 3
"""Native letters that one Roman letter can give."""
BATCH = 1024


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.convolve = nn.Linear(3 * WIDTH, 2 * WIDTH)
        self.project = nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, x: Tensor, inside: Tensor) -> Tensor:
        y = self.norm(x) * inside
        y = torch.cat([y[:-2], y[1:-1], y[2:]], 1)
        return x + nn.functional.pad(self.project(self.convolve(y).relu()), (0, 0, 1, 1))


class Network(nn.Module):
    """Maps letter numbers to `SLOTS` rows of logits each; class 0 is CTC's blank.

    A batch is one flat sequence with a 0 before and after each word. Convolutions see zeros
    there, so words of any lengths share a batch without padding and never affect each other.
    """

    def __init__(self, native_letters: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(len(ROMAN) + 1, WIDTH)
        self.blocks = nn.ModuleList(Block() for _ in range(BLOCKS))
        self.norm = nn.LayerNorm(WIDTH)
        self.output = nn.Linear(WIDTH, SLOTS * (native_letters + 1))

    def forward(self, letters: Tensor) -> Tensor:
        x, inside = self.embed(letters), (letters > 0)[:, None].float()
        for block in self.blocks:
            x = block(x, inside)
        return torch.unflatten(self.output(self.norm(x)), 1, (SLOTS, -1))

    def learn(
        self, examples: Callable[[], tuple[Tensor, ...]], steps: int, checkpoint: Path
    ) -> None:
        """Train on padded (romans, natives, running sum of the rows' weights).

        `examples` is slow, and is not called if the checkpoint is already complete.
        """
        examples = cache(examples)
        positions = torch.arange(MAX_LETTERS, device=DEVICE)

        def batch_loss() -> Tensor:
            romans, natives, cumulative = examples()
            rows = draw(cumulative, BATCH)
            roman, native = romans[rows].long(), natives[rows].long()
            lengths = (roman > 0).sum(1)
            padded = nn.functional.pad(roman, (1, 0))
            kept = nn.functional.pad(roman > 0, (1, 0), value=True)
            logits = self(nn.functional.pad(padded[kept], (0, 1)))
            starts = (lengths + 1).cumsum(0) - lengths
            spread = (starts[:, None] + positions).flatten() % len(logits)
            frames = logits.float().log_softmax(-1).index_select(0, spread)
            frames = frames.view(BATCH, MAX_LETTERS * SLOTS, -1).transpose(0, 1)
            loss = nn.functional.ctc_loss(
                frames,
                native,
                lengths * SLOTS,
                (native > 0).sum(1),
                reduction="sum",
                zero_infinity=True,
            )
            return loss / BATCH

        fit(self, batch_loss, steps, 4e-3, checkpoint)
