"""Which encoder an index has after a command that may name one."""

from pathlib import Path
from typing import Literal

from lipisearch.errors import LipisearchError
from lipisearch.formats.textfile import StrPath
from lipisearch.indexer.analysis.presets import DEFAULT
from lipisearch.indexer.vectors.encoder import choose_encoder
from lipisearch.indexer.vectors.model_files import EncoderId, check_extra, folder_of, full_name

EncoderChoice = StrPath | Literal[False] | None
"""A model's name or folder, False for no encoder, or None for the one that the index has."""


def chosen(given: EncoderChoice, preset: str, old: EncoderId | None = None) -> EncoderId | None:
    """For an index that is new, or is being rebuilt. A model that it has now keeps its revision."""
    if given is False or (given is None and not old):
        return None
    if preset != DEFAULT:
        hint = "; --no-encoder takes it off" * (given is None)
        raise LipisearchError(f"an encoder needs the default preset, and not {preset}{hint}")
    return old if given is None or (old and _is_at_hand(old, given)) else choose_encoder(given)


def check_same(folder: Path, given: EncoderChoice, old: EncoderId | None) -> None:
    """Documents can be added only with the encoder of the others."""
    if given is None or given is False or (old and _is_at_hand(old, given)):
        return
    if not (old and choose_encoder(given).fingerprint == old.fingerprint):
        has = f"other vectors, from {old.name[:200]!r} as it was then" if old else "no encoder"
        raise LipisearchError(f"{folder}: has {has}; `reindex --encoder` can change that")


def _is_at_hand(old: EncoderId, given: StrPath) -> bool:
    check_extra()
    folder = folder_of(old.name, old.revision) if full_name(given) == old.name else None
    return folder is not None and EncoderId.of(old.name, folder) == old
