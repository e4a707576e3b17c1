"""The manifest: the one file that says what an index holds. Replacing it is the commit."""

import json
import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from lipisearch.derom import modelfiles
from lipisearch.errors import LipisearchError
from lipisearch.indexer.analyzer import Analyzer

FORMAT = 1
FILE = "lipisearch.json"
PENDING_FILE = "lipisearch.json.pending"
LOCK_FILE = "lipisearch.lock"


@dataclass
class Manifest:
    format: int
    gram_sizes: list[int]
    analyzer_fingerprint: str
    models_fingerprint: str
    segments: dict[str, list[int]] = field(default_factory=dict)
    """Each segment's file, and the numbers of its deleted documents."""

    @classmethod
    def new(cls, analyzer: Analyzer) -> "Manifest":
        sizes = analyzer.gram_sizes.tolist()
        return cls(FORMAT, sizes, analyzer.fingerprint(), modelfiles.fingerprint())

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """The last commit. Its terms may be used only if it `is_current`."""
        path = folder / FILE
        if not path.is_file():
            reason = f"not an index (it has no {FILE})" if folder.exists() else "no such index"
            raise LipisearchError(f"{folder}: {reason}")
        try:
            fields = json.loads(path.read_bytes())
            if fields["format"] != FORMAT:
                raise LipisearchError(
                    f"{folder}: index format {fields['format']!r}, "
                    f"but this version of lipisearch reads format {FORMAT}"
                )
            manifest = cls(**fields)
            Analyzer(manifest.gram_sizes)
        except (ValueError, KeyError, TypeError) as error:
            raise LipisearchError(f"{path}: damaged ({error})") from error
        return manifest

    def is_current(self) -> bool:
        """Whether this version of lipisearch analyzes text as the index's writer did."""
        return replace(self, segments={}) == self.new(Analyzer(self.gram_sizes))

    def commit(self, folder: Path) -> None:
        with (folder / PENDING_FILE).open("w", encoding="utf-8") as file:
            json.dump(asdict(self), file)
            file.flush()
            os.fsync(file.fileno())
        _sync(folder)
        (folder / PENDING_FILE).replace(folder / FILE)
        _sync(folder)


def _sync(folder: Path) -> None:
    """Make the names in `folder` durable. Windows cannot open a folder, and needs no sync."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
