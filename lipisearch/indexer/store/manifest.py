"""The manifest: the one file that says what an index holds. Replacing it is the commit."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from xxhash import xxh3_64_hexdigest

from lipisearch.errors import DamagedIndex, LipisearchError
from lipisearch.indexer.analysis.analyzer import Analyzer, language_fingerprints
from lipisearch.indexer.analysis.presets import DEFAULT
from lipisearch.indexer.fields.choices import NO_CHOICES, Choices
from lipisearch.indexer.store.openfile import created, retried, sync_folder
from lipisearch.indexer.store.records import FIRST_FORMAT, OLDER_LANGS
from lipisearch.indexer.store.segment import Segment
from lipisearch.indexer.vectors.model_files import EncoderId

FORMAT = 6
FILE = "lipisearch.json"
PENDING_FILE = "lipisearch.json.pending"
LOCK_FILE = "lipisearch.lock"
SEGMENT_FILE = re.compile(r"segment-[0-9a-f]{32}")

_FORMAT_1_KEYS = {"format", "gram_sizes", "analyzer_fingerprint", "models_fingerprint", "segments"}
_READ_ATTEMPTS = 20
"""Windows refuses to open a file at the moment when it is being replaced."""


class Entry(NamedTuple):
    """A segment's digest and counts, so that opening the index need not read the segment."""

    digest: str = ""
    terms: int = 0
    langs: Mapping[str, int] = {}
    labels: Mapping[str, int] = {}
    """These two count its documents by language code."""
    scripts: Mapping[str, int] = {}
    deleted: Sequence[int] = ()
    """Formats 1 to 3 kept deleted documents in their segments, and listed their numbers here."""


class Manifest(NamedTuple):
    format: int
    preset: str
    segments: dict[str, Entry]
    """By file name."""
    analyzer_fingerprint: str = ""
    language_fingerprints: Mapping[str, str] = {}
    """By code, for each language that any document was read in."""
    choices: Choices = NO_CHOICES
    encoder: EncoderId | None = None

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """The last commit. Its terms may be used only if it `is_current`."""
        return cls.parse(read_bytes(folder), folder)

    @classmethod
    def parse(cls, text: bytes, folder: Path) -> "Manifest":
        try:
            fields = json.loads(text)
            _verify(fields, folder)
            format, preset = fields["format"], fields.get("preset", DEFAULT)
            entries = {name: _entry(each, format) for name, each in fields["segments"].items()}
            languages = fields.get("language_fingerprints", {})
            choices = Choices.from_json(fields.get("choices"))
            encoder = EncoderId.from_json(fields["encoder"]) if "encoder" in fields else None
            analyzer = fields["analyzer_fingerprint"]
            return cls(format, preset, entries, analyzer, languages, choices, encoder)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise DamagedIndex(f"{folder / FILE}: cut short or altered") from error

    def is_current(self) -> bool:
        """Whether this version of lipisearch would analyze the index's documents the same way."""
        return (
            self.format == FORMAT
            and self.analyzer_fingerprint == Analyzer(self.preset).fingerprint()
            and self.language_fingerprints == language_fingerprints(self.language_fingerprints)
        )

    def open(self, folder: Path, opened: Iterable[Segment] = ()) -> list[Segment]:
        """Segments that an earlier commit has `opened` are used again."""
        known = {(x.name, x.digest): x for x in opened if x.file.source.is_at(folder / x.name)}
        return [
            known.get((name, entry.digest)) or Segment(folder / name, entry.digest)
            for name, entry in self.segments.items()
        ]


def commit(
    folder: Path,
    preset: str,
    segments: list[Segment],
    choices: Choices,
    encoder: EncoderId | None = None,
) -> None:
    """Make these segments, which this version has analyzed, the content of the index."""
    entries: dict[str, Any] = {
        segment.name: {"digest": segment.digest, "terms": int(segment.array("lengths").sum())}
        | {name: segment.counts(name) for name in ("langs", "labels", "scripts")}
        for segment in segments
    }
    languages = language_fingerprints({code for x in entries.values() for code in x["langs"]})
    fields = Manifest(FORMAT, preset, entries, Analyzer(preset).fingerprint(), languages)._asdict()
    fields["choices"] = choices.to_json()
    del fields["encoder"]
    fields |= {"encoder": encoder._asdict()} if encoder else {}
    commit_bytes(folder, json.dumps(fields | {"checksum": _checksum(fields)}).encode())


def _verify(fields: dict[str, Any], folder: Path) -> None:
    """Refuse a manifest that was altered, or that is of a newer format."""
    format, is_format_1 = fields["format"], fields.keys() == _FORMAT_1_KEYS
    checksum = fields.pop("checksum", None)
    if format > FORMAT:
        if checksum in (_checksum(fields | {"format": n}) for n in range(FORMAT + 1)):
            raise DamagedIndex(f"{folder / FILE}: altered to index format {format}")
        raise LipisearchError(
            f"{folder}: index format {format}, but this version of lipisearch reads only up to "
            f"{FORMAT}"
        )
    is_intact = (format == 1 and is_format_1) or checksum == _checksum(fields)
    if not (is_intact and all(map(SEGMENT_FILE.fullmatch, fields["segments"]))):
        raise DamagedIndex(f"{folder / FILE}: altered")


def _entry(stored: Any, format: int) -> Entry:
    """Format 1 listed only a segment's deleted documents. Formats 2 and 3 had counts in lists."""
    if format == 1:
        return Entry(deleted=stored)
    if format >= FIRST_FORMAT:
        return Entry(**stored)
    langs = dict(zip(OLDER_LANGS, stored.get("langs", ()), strict=False))
    return Entry(stored["digest"], langs=langs, deleted=stored["deleted"])


def read_bytes(folder: Path) -> bytes:
    try:
        return retried((folder / FILE).read_bytes, _READ_ATTEMPTS)
    except (FileNotFoundError, NotADirectoryError):
        if is_lost(folder):
            raise DamagedIndex(f"{folder}: an index that has lost its {FILE}") from None
        reason = f"not an index (it has no {FILE})" if folder.exists() else "no such index"
        raise LipisearchError(f"{folder}: {reason}") from None
    except OSError as error:
        raise LipisearchError(f"{folder / FILE}: {error.strerror}") from error


def commit_bytes(folder: Path, text: bytes) -> None:
    with created(folder / PENDING_FILE, "wb") as file:
        file.write(text)
    sync_folder(folder)
    retried(partial((folder / PENDING_FILE).replace, folder / FILE))
    sync_folder(folder)


def is_lost(folder: Path) -> bool:
    """Whether there are segments, but neither a manifest nor the mark of a first write."""
    names = {path.name for path in folder.glob("*")}
    return any(map(SEGMENT_FILE.fullmatch, names)) and not names & {FILE, PENDING_FILE}


def segment_files(folder: Path) -> list[Path]:
    """All segments in the folder, whether or not a commit names them."""
    return [path for path in folder.iterdir() if SEGMENT_FILE.fullmatch(path.name)]


def _checksum(fields: dict[str, Any]) -> str:
    return xxh3_64_hexdigest(json.dumps(fields, sort_keys=True).encode())
