"""The manifest: the one file that says what an index holds. Replacing it is the commit."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest

from lipisearch.derom import modelfiles
from lipisearch.derom.languages import LANGUAGES
from lipisearch.errors import DamagedIndex, LipisearchError
from lipisearch.indexer.analyzer import DEFAULT, Analyzer
from lipisearch.indexer.segment import Segment
from lipisearch.indexer.traits import LABELS

FORMAT = 3
FILE = "lipisearch.json"
PENDING_FILE = "lipisearch.json.pending"
LOCK_FILE = "lipisearch.lock"

_FORMAT_1_KEYS = {"format", "gram_sizes", "analyzer_fingerprint", "models_fingerprint", "segments"}


class Entry(NamedTuple):
    """A segment. The counts are over its live documents, so that opening need not read it."""

    digest: str
    deleted: list[int]
    terms: int
    langs: list[int]
    labels: list[int]

    @classmethod
    def of(cls, segment: Segment) -> "Entry":
        live = segment.live
        return cls(
            segment.digest,
            np.flatnonzero(~live).tolist(),
            int(segment.postings.lengths[live].sum()),
            np.bincount(segment.letters.langs[live], minlength=len(LANGUAGES)).tolist(),
            np.bincount(segment.traits.labels[live], minlength=len(LABELS)).tolist(),
        )


@dataclass
class Manifest:
    format: int
    preset: str
    analyzer_fingerprint: str
    models_fingerprint: str
    segments: dict[str, Entry] = field(default_factory=dict)
    """By file name."""

    @classmethod
    def new(cls, preset: str) -> "Manifest":
        return cls(FORMAT, preset, Analyzer(preset).fingerprint(), modelfiles.fingerprint())

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """The last commit. Its terms may be used only if it `is_current`."""
        path = folder / FILE
        try:
            fields = json.loads(path.read_bytes())
            if fields["format"] == 1 and fields.keys() == _FORMAT_1_KEYS:
                segments = {x: Entry("", gone, 0, [], []) for x, gone in fields["segments"].items()}
                return cls(1, DEFAULT, "", "", segments)
            if fields["format"] > FORMAT:
                raise LipisearchError(
                    f"{folder}: index format {fields['format']}, but this version of lipisearch "
                    f"reads only up to {FORMAT}"
                )
            if fields.pop("checksum") != _checksum(fields):
                raise DamagedIndex(f"{path}: altered")
            return cls(
                **fields | {"segments": {x: Entry(**e) for x, e in fields["segments"].items()}}
            )
        except (FileNotFoundError, NotADirectoryError):
            reason = f"not an index (it has no {FILE})" if folder.exists() else "no such index"
            raise LipisearchError(f"{folder}: {reason}") from None
        except OSError as error:
            raise LipisearchError(f"{path}: {error.strerror}") from error
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise DamagedIndex(f"{path}: cut short or altered") from error

    def is_current(self) -> bool:
        """Whether this version of lipisearch analyzes text as the index's writer did."""
        return replace(self, segments={}) == self.new(self.preset)

    def open(self, folder: Path, opened: Iterable[Segment] = ()) -> list[Segment]:
        """Segments that an earlier commit has `opened` are used again."""
        known = {(segment.name, segment.digest): segment for segment in opened}
        return [
            old.without(entry.deleted)
            if (old := known.get((name, entry.digest)))
            else Segment(folder / name, entry.digest, entry.deleted)
            for name, entry in self.segments.items()
        ]

    def commit(self, folder: Path) -> None:
        fields = vars(self) | {"segments": {x: e._asdict() for x, e in self.segments.items()}}
        with (folder / PENDING_FILE).open("w", encoding="utf-8") as file:
            file.write(json.dumps(fields | {"checksum": _checksum(fields)}))
            file.flush()
            os.fsync(file.fileno())
        _sync(folder)
        (folder / PENDING_FILE).replace(folder / FILE)
        _sync(folder)


def _checksum(fields: dict[str, Any]) -> str:
    return xxh3_64_hexdigest(json.dumps(fields, sort_keys=True).encode())


def _sync(folder: Path) -> None:
    """Make the names in `folder` durable. Windows cannot open a folder, and needs no sync."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
