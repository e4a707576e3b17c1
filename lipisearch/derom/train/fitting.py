"""What the networks' training shares: the device, padded words and the optimizer's loop."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from lipisearch.derom.train.corpus import MAX_LETTERS

log = logging.getLogger(__name__)

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
ROMAN = "abcdefghijklmnopqrstuvwxyz"
CHECKPOINT_STEPS = 250


def encode(words: Sequence[str], alphabet: str) -> Tensor:
    """One zero-padded row of letter numbers per word; the alphabet is numbered from 1."""
    numbers = np.zeros(ord(max(alphabet)) + 1, np.uint8)
    numbers[[ord(letter) for letter in alphabet]] = np.arange(1, len(alphabet) + 1)
    points = np.array(words, dtype=f"U{MAX_LETTERS}").view(np.uint32)
    return torch.from_numpy(numbers[points].reshape(-1, MAX_LETTERS)).to(DEVICE)


def low_precision() -> torch.autocast:
    """16-bit arithmetic, where the hardware has it."""
    fast = DEVICE.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=fast)


def draw(cumulative: Tensor, count: int) -> Tensor:
    """`count` row numbers, drawn in proportion to the weights whose running sum is given."""
    points = torch.rand(count, device=DEVICE, dtype=cumulative.dtype) * cumulative[-1]
    return torch.searchsorted(cumulative, points)


def fit(
    model: nn.Module, batch_loss: Callable[[], Tensor], steps: int, rate: float, checkpoint: Path
) -> None:
    """Train `model` for `steps` steps, going on from `checkpoint` if there is one."""
    model.to(DEVICE).train()
    optimizer = torch.optim.AdamW(
        model.parameters(), rate, (0.9, 0.98), weight_decay=0.05, fused=True
    )
    done = 0
    if checkpoint.exists():
        state = torch.load(checkpoint, map_location=DEVICE)
        model.load_state_dict(state["model"])
        done = state["done"]
        if done < steps:
            optimizer.load_state_dict(state["optimizer"])
    for step in range(done + 1, steps + 1):
        warm_up, cool_down = 30 * step / steps, 1.5 * (1 - (step - 1) / steps)
        optimizer.param_groups[0]["lr"] = rate * min(warm_up, 1, cool_down)
        with low_precision():
            loss = batch_loss()
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            log.info("%s: step %d of %d, loss %.4f", checkpoint, step, steps, loss.item())
            state = {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "done": step}
            torch.save(state, checkpoint.with_suffix(".tmp"))
            checkpoint.with_suffix(".tmp").replace(checkpoint)
    model.eval()
