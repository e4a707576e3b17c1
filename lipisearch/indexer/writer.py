"""Changing an index. Each function makes one commit or, after an error, none."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from lipisearch.errors import LipisearchError, OnBad, refuse
from lipisearch.indexer.analyzer import DEFAULT, Analyzer
from lipisearch.indexer.batches import analyze, in_batches
from lipisearch.indexer.builder import SegmentBuilder
from lipisearch.indexer.document import Document
from lipisearch.indexer.folder import mark_as_unfinished, new_segment, writing
from lipisearch.indexer.intake import in_language, without_repeats
from lipisearch.indexer.manifest import Entry, Manifest
from lipisearch.indexer.merging import next_merge
from lipisearch.indexer.segment import Segment, encoded
from lipisearch.indexer.stored import documents_of, stored_documents
from lipisearch.kernel import Array
from lipisearch.parallel import ahead

log = logging.getLogger(__name__)

Progress = Callable[[int], object]
"""Called with the number of documents analyzed since the last call."""


def create(folder: Path, preset: str) -> None:
    manifest = Manifest.new(preset)
    with writing(folder) as last:
        if last:
            raise LipisearchError(f"{folder}: already an index; use Index.open")
        manifest.commit(folder)


def add(
    folder: Path,
    documents: Iterable[Document],
    lang: str | None = None,
    preset: str | None = None,
    progress: Progress | None = None,
    on_bad: OnBad = refuse,
) -> int:
    """Return the number added. A known id is replaced. If there is no index, one is made."""
    documents, fresh = in_language(documents, lang), Manifest.new(preset or DEFAULT)
    with writing(folder) as last:
        if last is None:
            mark_as_unfinished(folder)
        elif preset not in (None, last.preset):
            raise LipisearchError(
                f"{folder}: has the preset {last.preset}, not {preset}; `reindex` can change it"
            )
        manifest, old = _current(folder, last or fresh)
        new = _build(folder, documents, manifest.preset, progress, on_bad)
        replaced = sum(_remove(old, segment.store.ids).sum() for segment in new)
        _commit(folder, manifest, old + new)
    if replaced:
        log.info("Earlier documents replaced by id: %s", f"{replaced:,}")
    return sum(len(segment.live) for segment in new)


def delete(folder: Path, ids: list[str], missing_ok: bool = False) -> int:
    """Return the number deleted."""
    Manifest.read(folder)
    ids = list(dict.fromkeys(ids))
    with writing(folder) as last:
        manifest, segments = _current(folder, last or Manifest.read(folder))
        found = _remove(segments, encoded(ids))
        if not (missing_ok or found.all()):
            name = ids[found.argmin()][:100]
            raise LipisearchError(f"{folder}: no document has the id {name!r}; nothing was deleted")
        _commit(folder, manifest, segments)
    return int(found.sum())


def migrate(folder: Path) -> None:
    """Bring the index up to date, unless another process just has."""
    with writing(folder) as last:
        if last and not last.is_current():
            _commit(folder, *_current(folder, last))


def rebuild(
    source: Path,
    target: Path,
    preset: str | None = None,
    lang: str | None = None,
    progress: Progress | None = None,
) -> int:
    """Analyze the documents of `source` anew, in place or into an empty `target`.

    Without `preset` or `lang`, they stay as they were. Returns the number of documents.
    """
    Manifest.read(source)
    with writing(target):
        last = Manifest.read(source)
        manifest, documents = Manifest.new(preset or last.preset), stored_documents(source, last)
        segments = _build(
            target, in_language(documents, lang, again=True), manifest.preset, progress
        )
        _commit(target, manifest, segments)
    return sum(len(segment.live) for segment in segments)


def _current(folder: Path, last: Manifest) -> tuple[Manifest, list[Segment]]:
    """An index's segments, analyzed anew if another format, analyzer or models made them.

    New segments count only once the returned manifest is committed.
    """
    if last.is_current():
        return last, last.open(folder)
    log.info("The index was made by another version. Analyzing its stored documents again.")
    return Manifest.new(last.preset), _build(folder, stored_documents(folder, last), last.preset)


def _remove(segments: list[Segment], ids: Array) -> Array:
    """Mark the documents with these ids as gone; return which ids were found."""
    found = np.zeros(len(ids), bool)
    for segment in segments:
        docs = segment.find(ids)
        segment.live[docs[docs >= 0]] = False
        found |= docs >= 0
    return found


def _commit(folder: Path, manifest: Manifest, segments: list[Segment]) -> None:
    segments = [segment for segment in segments if segment.live.any()]
    while group := next_merge(segments):
        merged = _build(folder, documents_of(group), manifest.preset, whole=True)
        segments = [segment for segment in segments if segment not in group] + merged
    replace(manifest, segments={s.name: Entry.of(s) for s in segments}).commit(folder)


def _build(
    folder: Path,
    documents: Iterator[Document],
    preset: str,
    progress: Progress | None = None,
    on_bad: OnBad = refuse,
    whole: bool = False,
) -> list[Segment]:
    """Write the documents as segments: as one if `whole`, which they must then fit."""
    written: list[Segment] = []
    builder, origins = SegmentBuilder(), dict[str, str]()

    def write() -> None:
        written.append(builder.write(new_segment(folder)))
        for name in builder.ids:
            del origins[name]

    kept = (without_repeats(batch, origins, written, on_bad) for batch in in_batches(documents))
    for batch in ahead(partial(analyze, Analyzer(preset)), filter(None, kept)):
        if not (whole or builder.has_room(batch)):
            write()
            builder = SegmentBuilder()
        builder.add(batch)
        if progress:
            progress(len(batch.ids))
    if builder.ids:
        write()
    return written
