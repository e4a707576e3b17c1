"""Describing and checking an index, without changing it."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from lipisearch.errors import DamagedIndex, LipisearchError
from lipisearch.formats.textfile import StrPath
from lipisearch.indexer.address import folder_of
from lipisearch.indexer.fields.catalog import FieldCatalog, FieldInfo
from lipisearch.indexer.fields.source import SegmentSource
from lipisearch.indexer.snapshot import reindex_command, with_last_commit
from lipisearch.indexer.store.arrayfile import ArrayFile
from lipisearch.indexer.store.manifest import Manifest
from lipisearch.indexer.store.segment import Segment
from lipisearch.indexer.store.stored_documents import stored_documents


class Summary(NamedTuple):
    """How many documents have each language, script and field, by the names that filters use."""

    languages: dict[str, int]
    scripts: dict[str, int]
    fields: dict[str, int]


class Info(NamedTuple):
    format: int
    preset: str
    current: bool
    """If not, the index migrates when it is next opened, and its summary is empty."""
    documents: int
    deleted: int
    """Deleted or replaced documents that an older format keeps on the disk until it migrates."""
    segments: int
    bytes: int
    languages: dict[str, int]
    scripts: dict[str, int]
    fields: dict[str, int]
    """The last three are the index's `Summary`."""
    field_types: list[FieldInfo]
    encoder: str | None = None
    """Its name or its folder."""


def folder_info(folder: Path) -> Info:
    return with_last_commit(folder, _info)


def _info(folder: Path, manifest: Manifest) -> Info:
    if current := manifest.is_current():
        segments = manifest.open(folder)
        size = sum(segment.file.source.size for segment in segments)
        documents = sum(segment.doc_count for segment in segments)
    else:
        segments, documents = [], sum(1 for _ in stored_documents(folder, manifest))
        size = sum((folder / name).stat().st_size for name in manifest.segments)
    fields = FieldCatalog(SegmentSource(segments), manifest.choices)
    return Info(
        manifest.format,
        manifest.preset,
        current,
        documents,
        sum(len(entry.deleted) for entry in manifest.segments.values()),
        len(manifest.segments),
        size,
        *summary_of(segments, fields),
        fields.describe(),
        manifest.encoder.name if manifest.encoder else None,
    )


def summary_of(segments: list[Segment], fields: FieldCatalog) -> Summary:
    languages, scripts = Counter[str](), Counter[str]()
    for segment in segments:
        languages.update(segment.counts("labels"))
        scripts.update(segment.counts("scripts"))
    return Summary(dict(sorted(languages.items())), dict(sorted(scripts.items())), fields.counts)


def check_index(path: StrPath) -> int:
    """Compare every byte with its checksum; return the number of documents.

    Raises `DamagedIndex`, which names each file that fails.
    """
    return with_last_commit(folder_of(path), _check)


def _check(folder: Path, manifest: Manifest) -> int:
    if manifest.format == 1:
        raise LipisearchError(
            f"{folder}: index format {manifest.format} has no checksums; {reindex_command(folder)} "
            "adds them"
        )
    faults, documents = [], 0
    for name, entry in manifest.segments.items():
        try:
            file = ArrayFile(folder / name, entry.digest)
            file.check()
            documents += file.length("ids") - len(entry.deleted)
        except DamagedIndex as error:
            faults.append(error.args[0])
    if faults:
        raise DamagedIndex("; ".join(faults))
    return documents
