"""One commit of an index, open for reading. Later commits do not change it."""

import os
import shlex
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TypeVar

from lipisearch.errors import DamagedIndex
from lipisearch.formats.escaping import inert
from lipisearch.formats.messages import log
from lipisearch.indexer import writer
from lipisearch.indexer.analysis.detection import lang_counts
from lipisearch.indexer.fields.catalog import FieldCatalog
from lipisearch.indexer.fields.source import SegmentSource
from lipisearch.indexer.store.manifest import Manifest
from lipisearch.indexer.store.segment import Segment

_Result = TypeVar("_Result")


class Snapshot:
    """The segments, and statistics over their documents."""

    def __init__(self, folder: Path, opened: Iterable[Segment] = ()) -> None:
        manifest, self.segments = with_last_commit(folder, partial(_open, opened=opened))
        entries = manifest.segments.values()
        self.preset, self.encoder = manifest.preset, manifest.encoder
        langs, labels, scripts = (
            sum((Counter(getattr(entry, name)) for entry in entries), Counter[str]())
            for name in ("langs", "labels", "scripts")
        )
        self.doc_count, self.lang_counts = langs.total(), lang_counts(langs, labels, scripts)
        self.fields = FieldCatalog(SegmentSource(self.segments), manifest.choices)
        self.total_terms = sum(entry.terms for entry in entries)


def with_last_commit(folder: Path, read: Callable[[Path, Manifest], _Result]) -> _Result:
    """Call `read` without a lock. If a writer removes a segment meanwhile, use the new commit."""
    while True:
        manifest = Manifest.read(folder)
        try:
            return read(folder, manifest)
        except DamagedIndex:
            if Manifest.read(folder) == manifest:
                raise


def reindex_command(folder: Path) -> str:
    return f"`lipisearch reindex --index {shlex.quote(inert(str(folder)))}`"


def _open(
    folder: Path, manifest: Manifest, opened: Iterable[Segment] = ()
) -> tuple[Manifest, list[Segment]]:
    if manifest.is_current():
        return manifest, manifest.open(folder, opened)
    if os.access(folder, os.W_OK):
        writer.migrate(folder)
        return with_last_commit(folder, _open)
    log.warning(
        "The index was made by another version and is read-only, so each opening converts a copy. "
        "Run %s once with write access.",
        reindex_command(folder),
    )
    # The segments are open, so they stay readable after the folder is removed.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        writer.rebuild(folder, Path(scratch))
        return with_last_commit(Path(scratch), _open)
