"""The training loop of all the networks, and the tensors of word pairs that it draws from."""

import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import LBFGS, AdamW, Muon

from lipisearch.derom.translit.lexicon_builder import MAX_TRAINED_LETTERS
from lipisearch.formats import atomic
from lipisearch.formats.messages import log

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
BATCH = 512
LEARNING_RATE = 6e-3
CHECKPOINT_STEPS = 250


def encode(words: Sequence[str], alphabet: str) -> Tensor:
    """One zero-padded row of letter numbers per word; the alphabet is numbered from 1."""
    numbers = np.zeros(ord(max(alphabet)) + 1, np.uint8)
    numbers[[ord(letter) for letter in alphabet]] = np.arange(1, len(alphabet) + 1)
    points = np.array(words, dtype=f"U{MAX_TRAINED_LETTERS}").view(np.uint32)
    return torch.from_numpy(numbers[points].reshape(-1, MAX_TRAINED_LETTERS)).to(DEVICE)


def low_precision() -> torch.autocast:
    """16-bit arithmetic, where the hardware has it."""
    fast = DEVICE.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=fast)


class Rows(NamedTuple):
    """Zero-padded word pairs, each with its sampling weight."""

    sources: Tensor
    targets: Tensor
    weights: Tensor

    def reversed(self) -> "Rows":
        return Rows(self.targets, self.sources, self.weights)

    def sampler(self) -> Callable[[int], tuple[Tensor, Tensor]]:
        """A function that draws a batch of the given size, as sources and targets."""
        cumulative = self.weights.cumsum(0)

        def draw(count: int) -> tuple[Tensor, Tensor]:
            points = torch.rand(count, device=DEVICE, dtype=cumulative.dtype) * cumulative[-1]
            rows = torch.searchsorted(cumulative, points)
            return self.sources[rows].long(), self.targets[rows].long()

        return draw


class Transducer(nn.Module, ABC):
    @abstractmethod
    def losses(self, sources: Tensor, targets: Tensor) -> Tensor:
        """-log P(target | source) for each pair of padded words."""


def fit_pairs(model: Transducer, rows: Callable[[], Rows], steps: int, checkpoint: Path) -> None:
    """Minimize `model.losses`. `rows` is slow, so it is not called if training has finished."""
    sampler = cache(lambda: rows().sampler())
    fit(model, lambda: model.losses(*sampler()(BATCH)).mean(), steps, LEARNING_RATE, checkpoint)


def _optimizers(model: nn.Module) -> list[torch.optim.Optimizer]:
    """Muon, which needs fewer steps, trains the hidden matrices, and AdamW trains the rest."""
    named = dict(model.named_parameters())
    names = [n for n in named if named[n].ndim == 2 and "embed" not in n and "output" not in n]
    hidden, rest = [named.pop(name) for name in names], list(named.values())
    return [
        Muon(hidden, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
        AdamW(rest, betas=(0.9, 0.98), weight_decay=0.05, fused=True),
    ]


def fit(
    model: nn.Module, batch_loss: Callable[[], Tensor], steps: int, rate: float, checkpoint: Path
) -> None:
    """Train `model` for `steps` steps, resuming from `checkpoint` if there is one."""
    torch.set_flush_denormal(True)  # tiny gradients are slow on a CPU
    model.to(DEVICE).train()
    optimizers = _optimizers(model)
    done = 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=DEVICE)
        model.load_state_dict(state["model"])
        done = state["done"]
        for optimizer, saved in zip(optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
    for step in range(done + 1, steps + 1):
        warm_up, cool_down = 30 * step / steps, 1.5 * (1 - (step - 1) / steps)
        with low_precision():
            loss = batch_loss()
        model.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = rate * min(warm_up, 1, cool_down)
            optimizer.step()
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            log.info("%s: step %d of %d, loss %.4f", checkpoint, step, steps, loss.item())
            saved = [optimizer.state_dict() for optimizer in optimizers]
            state = {"model": model.state_dict(), "optimizers": saved, "done": step}
            save_state(state, checkpoint)
    model.eval()


def save_state(state: object, path: Path) -> None:
    torch.save(state, content := io.BytesIO())  # torch hides why a write to a file failed
    with atomic.file_draft(path) as draft:
        draft.write_bytes(content.getbuffer())


def minimize(loss: Callable[[], Tensor], free: Sequence[Tensor], steps: int, history: int) -> None:
    """Fit a small model's `free` parameters to all its data at once, by L-BFGS."""
    optimizer = LBFGS(free, max_iter=steps, history_size=history, line_search_fn="strong_wolfe")

    def evaluate() -> Tensor:
        optimizer.zero_grad()
        (value := loss()).backward()
        return value

    optimizer.step(evaluate)
