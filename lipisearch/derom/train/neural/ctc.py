"""Residual convolutions over letters with a CTC output, for transliterating in either direction."""

import torch
from torch import Tensor, nn

from lipisearch.derom.train.neural.optimization import DEVICE, Transducer
from lipisearch.derom.translit.ctc import SLOTS

_LENGTH_UNIT = 64
"""Batches are padded to a multiple of this, since each new length compiles its matrix products."""


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.convolve = nn.Linear(3 * width, 2 * width)
        self.project = nn.Linear(2 * width, width)

    def forward(self, x: Tensor, inside: Tensor) -> Tensor:
        y = self.norm(x) * inside
        if torch.is_autocast_enabled(DEVICE.type):
            y = y.bfloat16()  # before it is copied three times
        y = torch.cat([y[:-2], y[1:-1], y[2:]], 1)
        return x + nn.functional.pad(self.project(self.convolve(y).relu()), (0, 0, 1, 1))


class Convolutions(nn.Module):
    """Maps each letter number to a vector.

    A batch is one flat sequence with a 0 before and after each word. Convolutions see zeros
    there, so words of any lengths share a batch without padding and never affect each other.
    """

    def __init__(self, letters: int, width: int, blocks: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(letters + 1, width)
        self.blocks = nn.ModuleList(Block(width) for _ in range(blocks))
        self.norm = nn.LayerNorm(width)

    def forward(self, letters: Tensor) -> Tensor:
        x, inside = self.embed(letters), (letters > 0)[:, None].float()
        for block in self.blocks:
            x = block(x, inside)
        normed: Tensor = self.norm(x)
        return normed


def flatten(words: Tensor) -> tuple[Tensor, Tensor]:
    """Padded words as one flat sequence, and the indices that turn it back into padded rows."""
    lengths = (words > 0).sum(1)
    kept = nn.functional.pad(words > 0, (1, 0), value=True)
    letters = nn.functional.pad(nn.functional.pad(words, (1, 0))[kept], (0, 1))
    starts = (lengths + 1).cumsum(0) - lengths
    indices = starts[:, None] + torch.arange(int(lengths.max()), device=DEVICE)
    return letters, indices % len(letters)


class Network(Convolutions, Transducer):
    """Gives `SLOTS` rows of logits per letter; class 0 is CTC's blank."""

    def __init__(self, inputs: int, outputs: int, width: int, blocks: int) -> None:
        super().__init__(inputs, width, blocks)
        self.output = nn.Linear(width, SLOTS * (outputs + 1))

    def forward(self, letters: Tensor) -> Tensor:
        return torch.unflatten(self.output(super().forward(letters)), 1, (SLOTS, -1))

    def frames(self, sources: Tensor) -> Tensor:
        """Log probabilities, indexed by word, frame and class."""
        letters, indices = flatten(sources)
        letters = nn.functional.pad(letters, (0, -len(letters) % _LENGTH_UNIT))
        frames: Tensor = self(letters).float().log_softmax(-1).index_select(0, indices.flatten())
        return frames.view(len(sources), indices.shape[1] * SLOTS, -1)

    def losses(self, sources: Tensor, targets: Tensor) -> Tensor:
        """A target that is too long for its source's frames has a loss of zero."""
        frames = self.frames(sources).transpose(0, 1)
        sizes = (sources > 0).sum(1) * SLOTS, (targets > 0).sum(1)
        return nn.functional.ctc_loss(frames, targets, *sizes, reduction="none", zero_infinity=True)
