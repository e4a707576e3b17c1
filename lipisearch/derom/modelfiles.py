"""Where models lie, and how their arrays are stored: one `.npz` file per tuple of arrays."""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from lipisearch.errors import LipisearchError

BUNDLED = Path(__file__).parent / "models"

_Arrays = TypeVar("_Arrays", bound=NamedTuple)


def path_of(kind: type[NamedTuple], folder: Path) -> Path:
    return folder / f"{kind.__name__.lower()}.npz"


def save(arrays: NamedTuple, folder: Path) -> None:
    np.savez_compressed(path_of(type(arrays), folder), **arrays._asdict())


def load(kind: type[_Arrays], folder: Path) -> _Arrays:
    try:
        with np.load(path_of(kind, folder)) as file:
            return kind._make(file[name] for name in kind._fields)
    except OSError as error:
        raise LipisearchError(f"{path_of(kind, folder)}: no model: {error.strerror}") from error


@cache
def fingerprint() -> str:
    """A digest of the bundled models."""
    digest = hashlib.sha256()
    for path in sorted([*BUNDLED.rglob("*.npz"), *BUNDLED.rglob("*.onnx")], key=Path.as_posix):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
