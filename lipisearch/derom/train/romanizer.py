"""An attention encoder-decoder that spells native words in Roman letters, as typists would.

Its samples give the transliterator spellings of every word in the lexicon.
"""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from lipisearch.derom.train.corpus import MAX_LETTERS
from lipisearch.derom.train.fitting import DEVICE, ROMAN, draw, fit, low_precision

WIDTH = 384
BATCH = 2048
SAMPLING_BATCH = 16384 if DEVICE.type == "cuda" else 512
TEMPERATURE = 0.9

State = tuple[Tensor, Tensor]


class Romanizer(nn.Module):
    """The decoder's first symbol names the style of spelling; 0 pads and ends a word."""

    def __init__(self, native_letters: int, styles: int) -> None:
        super().__init__()
        self.native = nn.Embedding(native_letters + 1, WIDTH)
        self.roman = nn.Embedding(len(ROMAN) + 1 + styles, WIDTH)
        self.encoder = nn.LSTM(
            WIDTH, WIDTH // 2, 2, batch_first=True, bidirectional=True, dropout=0.2
        )
        self.decoder = nn.LSTM(WIDTH, WIDTH, batch_first=True)
        self.output = nn.Sequential(
            nn.Dropout(0.2),
            nn.Linear(2 * WIDTH, WIDTH),
            nn.GELU(),
            nn.Linear(WIDTH, len(ROMAN) + 1),
        )
        self.dropout = nn.Dropout(0.2)

    def read(self, natives: Tensor) -> Tensor:
        memory: Tensor = self.encoder(self.dropout(self.native(natives)))[0]
        return memory

    def write(self, memory: Tensor, letters: Tensor, state: State | None) -> tuple[Tensor, State]:
        hidden, after = self.decoder(self.dropout(self.roman(letters)), state)
        context = torch.softmax(hidden @ memory.transpose(1, 2), -1) @ memory
        return self.output(torch.cat([hidden, context], -1)), after

    def learn(
        self, columns: Sequence[Tensor], weights: Tensor, steps: int, checkpoint: Path
    ) -> None:
        """Train on rows of (romans, natives, styles), drawn by `weights`."""
        cumulative = weights.cumsum(0)

        def batch_loss() -> Tensor:
            rows = draw(cumulative, BATCH)
            romans, natives, styles = (column[rows].long() for column in columns)
            before = torch.cat([styles[:, None] + len(ROMAN) + 1, romans[:, :-1]], 1)
            logits, _ = self.write(self.read(natives), before, None)
            return nn.functional.cross_entropy(
                logits.transpose(1, 2), romans.where(before > 0, -100)
            )

        fit(self, batch_loss, steps, 2e-3, checkpoint)

    @torch.no_grad()
    def sample(self, natives: Tensor, styles: Tensor) -> Tensor:
        """One random spelling per row."""
        romans = torch.zeros_like(natives)
        for rows in torch.arange(len(natives), device=DEVICE).split(SAMPLING_BATCH):
            with low_precision():
                memory, state = self.read(natives[rows].long()), None
                letters = styles[rows, None] + len(ROMAN) + 1
                for position in range(MAX_LETTERS):
                    logits, (hidden, cell) = self.write(memory, letters, state)
                    chances = torch.softmax(logits[:, 0].float() / TEMPERATURE, -1)
                    letters = torch.multinomial(chances, 1)
                    romans[rows, position] = letters[:, 0].byte()
                    going = letters[:, 0] > 0
                    if not going.any():
                        break
                    rows, memory, letters = rows[going], memory[going], letters[going]
                    state = hidden[:, going], cell[:, going]
        return romans
