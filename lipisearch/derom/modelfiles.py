"""Finding, saving and loading models. A named tuple of arrays is stored as one `.npz` file."""

import shutil
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lipisearch.errors import LipisearchError
from lipisearch.formats.textfile import StrPath
from lipisearch.kernels.compiler import Array

BUNDLED = Path(__file__).parent / "models"

_STEPS = "_steps"
_Arrays = TypeVar("_Arrays", bound=NamedTuple)


def root(models: StrPath | None) -> Path:
    """The folder that a user names, or the bundled one."""
    if models is None:
        return BUNDLED
    if not (folder := Path(models).expanduser().resolve()).is_dir():
        raise LipisearchError(f"{models}: no such folder of models")
    return folder


def _path(kind: type[NamedTuple], folder: Path, name: str) -> Path:
    return folder / f"{name or kind.__name__.lower()}.npz"


def save(arrays: NamedTuple, folder: Path, name: str = "") -> None:
    fields: dict[str, Any] = dict(_packed(*field) for field in arrays._asdict().items())
    np.savez_compressed(_path(type(arrays), folder, name), **fields)


def _packed(field: str, values: Array) -> tuple[str, Array]:
    """Sorted offsets, such as a trie's, compress to a third as the steps between them."""
    if values.dtype == np.int32 and values.ndim == 1 and len(values):
        steps = np.diff(values, prepend=0)
        if steps.min() >= 0:
            return field + _STEPS, steps.astype(np.min_scalar_type(steps.max()))
    return field, values


def _unpacked(file: Mapping[str, Array], field: str) -> Array:
    return file[field] if field in file else file[field + _STEPS].cumsum(dtype=np.int32)


def load(kind: type[_Arrays], folder: Path, name: str = "") -> _Arrays:
    path = _path(kind, folder, name)
    try:
        with np.load(path) as file:
            return kind._make(_unpacked(file, field) for field in kind._fields)
    except OSError as error:
        raise LipisearchError(f"{path}: no model: {error.strerror}") from error
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise LipisearchError(f"{path}: damaged, or made by another version") from error


def copy(source: Path, target: Path) -> None:
    """Copy the model files without their permissions, as an installed package may be read-only."""
    for path in [*source.rglob("*.npz"), *source.rglob("*.onnx")]:
        (target / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target / path.relative_to(source))
