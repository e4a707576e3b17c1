"""Changing an index. Each function makes one commit or, after an error, none.

No segment keeps a document that was deleted or replaced: it is written again without it.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from lipisearch.errors import DamagedIndex, LipisearchError, OnBad, refuse
from lipisearch.formats.messages import log
from lipisearch.indexer.analysis.analyzer import Analyzer
from lipisearch.indexer.analysis.presets import DEFAULT
from lipisearch.indexer.batches import analyze, in_batches
from lipisearch.indexer.document import Document
from lipisearch.indexer.fields.catalog import FieldCatalog
from lipisearch.indexer.fields.choices import NO_CHOICES, Choices
from lipisearch.indexer.fields.source import SegmentSource
from lipisearch.indexer.intake import FileIds, in_language, without_repeats
from lipisearch.indexer.store import manifest, salvage
from lipisearch.indexer.store.builder import SegmentBuilder
from lipisearch.indexer.store.folder import erase_all_but, mark_as_unfinished, new_segment, writing
from lipisearch.indexer.store.manifest import Manifest
from lipisearch.indexer.store.rewriting import next_merge, rewrite
from lipisearch.indexer.store.segment import Segment, encoded
from lipisearch.indexer.store.stored_documents import stored_documents
from lipisearch.indexer.vectors.choice import EncoderChoice, check_same, chosen
from lipisearch.indexer.vectors.encoding import vectors_of
from lipisearch.indexer.vectors.model_files import EncoderId
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.garbage import collecting_rarely
from lipisearch.kernels.threads import ahead

Progress = Callable[[int], object]
"""Called with the number of documents analyzed since the last call."""


def create(
    folder: Path, preset: str, choices: Choices = NO_CHOICES, encoder: EncoderChoice = None
) -> None:
    Analyzer(preset)  # refuses an unknown preset before anything is written
    model = chosen(encoder, preset)
    with writing(folder) as last:
        if last:
            raise LipisearchError(f"{folder}: already an index; use Index.open")
        manifest.commit(folder, preset, [], choices, model)


def add(
    folder: Path,
    documents: Iterable[Document],
    lang: str | None = None,
    preset: str | None = None,
    progress: Progress | None = None,
    on_bad: OnBad = refuse,
    replace: bool = False,
    choices: Choices = NO_CHOICES,
    encoder: EncoderChoice = None,
) -> int:
    """Return the number added. If there is no index, one is made.

    A known id is replaced, unless it was made from a file's name: then `FileIds` decides.
    """
    documents, analyzer = in_language(documents, lang), Analyzer(preset or DEFAULT)
    with writing(folder) as last:
        model = last.encoder if last else chosen(encoder, analyzer.preset)
        if last is None:
            mark_as_unfinished(folder)
        elif preset not in (None, last.preset):
            raise LipisearchError(
                f"{folder}: has the preset {last.preset}, not {preset}; `reindex` can change it"
            )
        else:
            check_same(folder, encoder, model)
        preset, old = (last.preset, _current(folder, last)) if last else (analyzer.preset, [])
        file_ids = FileIds(partial(_look_up, old), replace, on_bad)
        batches = map(file_ids.assigned, in_batches(documents))
        new = _build(folder, batches, preset, model, progress, on_bad)
        ids = [encoded(list(file_ids.vacated)), *(segment.store.ids for segment in new)]
        rest = _without(folder, old, ids)
        fields = FieldCatalog(SegmentSource(rest + new))
        fields.check_count(FieldCatalog(SegmentSource(old)))
        fields.check(choices)
        choices = (last.choices if last else NO_CHOICES).updated(choices)
        _commit(folder, preset, rest + new, choices, model)
    if replaced := _count(old) - _count(rest):
        log.info("Earlier documents replaced by id: %s", f"{replaced:,}")
    return _count(new)


def delete(folder: Path, ids: list[str], missing_ok: bool = False) -> int:
    """Return the number deleted. Nothing of them is then in any file of the index."""
    Manifest.read(folder)
    with writing(folder) as last:
        old = _current(folder, last := last or Manifest.read(folder))
        keys, found = encoded(ids), np.zeros(len(ids), bool)
        for segment in old:
            found |= segment.find(keys) >= 0
        if not (missing_ok or found.all()):
            name = ids[found.argmin()][:100]
            raise LipisearchError(f"{folder}: no document has the id {name!r}; nothing was deleted")
        rest = _without(folder, old, [keys])
        _commit(folder, last.preset, rest, last.choices, last.encoder, must_erase=True)
    return _count(old) - _count(rest)


def migrate(folder: Path) -> None:
    """Bring the index up to date, unless another process just has."""
    with writing(folder) as last:
        if last and not last.is_current():
            _commit(folder, last.preset, _current(folder, last), last.choices, last.encoder)


def choose_fields(folder: Path, choices: Choices) -> None:
    """Set the types and weights of fields. Only the manifest changes."""
    Manifest.read(folder)
    with writing(folder) as last:
        segments = _current(folder, last := last or Manifest.read(folder))
        if segments:
            FieldCatalog(SegmentSource(segments)).check(choices)
        _commit(folder, last.preset, segments, last.choices.updated(choices), last.encoder)


def rebuild(
    source: Path,
    target: Path,
    preset: str | None = None,
    lang: str | None = None,
    progress: Progress | None = None,
    on_bad: OnBad = refuse,
    encoder: EncoderChoice = None,
) -> int:
    """Analyze the documents of `source` anew, in place or into an empty `target`.

    Without `preset`, `lang` or `encoder`, they stay as they were. `on_bad` is told of each document
    that damage has destroyed. Returns the number of the others.
    """
    with suppress(DamagedIndex):
        Manifest.read(source)
    with writing(target, repairing=True):
        last = salvage.manifest_of(source, on_bad)
        preset = preset or last.preset
        is_baseline = source != target and preset != last.preset  # a copy, for an experiment
        model = chosen(encoder, preset, None if is_baseline else last.encoder)
        documents = in_language(stored_documents(source, last, on_bad), lang)
        segments = _build(target, in_batches(documents), preset, model, progress, on_bad)
        _commit(target, preset, segments, last.choices, model)
    return _count(segments)


def _current(folder: Path, last: Manifest) -> list[Segment]:
    """An index's segments, analyzed anew if another format, analyzer or models made them.

    New segments count only once the caller commits them.
    """
    if last.is_current():
        return last.open(folder)
    log.info("The index was made by another version. Analyzing its stored documents again.")
    return _build(folder, in_batches(stored_documents(folder, last)), last.preset, last.encoder)


def _count(segments: list[Segment]) -> int:
    return sum(segment.doc_count for segment in segments)


def _look_up(segments: list[Segment], ids: list[str]) -> Iterator[Document]:
    keys = encoded(ids)
    for segment in segments:
        docs = segment.find(keys)
        yield from map(segment.document, docs[docs >= 0].tolist())


def _without(folder: Path, segments: list[Segment], ids: list[Array]) -> list[Segment]:
    """The segments without the `encoded` ids. Each segment that has one is written again."""
    rest = []
    for segment in segments:
        docs = np.unique(np.concatenate([segment.find(some) for some in ids]))
        gone = docs[docs >= 0].tolist()
        if len(gone) < segment.doc_count:
            rest.append(rewrite([segment], new_segment(folder), gone) if gone else segment)
    return rest


def _commit(
    folder: Path,
    preset: str,
    segments: list[Segment],
    choices: Choices,
    encoder: EncoderId | None,
    must_erase: bool = False,
) -> None:
    """Merge, commit, and remove the files that are no longer needed."""
    while group := next_merge(segments):
        merged = rewrite(group, new_segment(folder))
        segments = [segment for segment in segments if segment not in group] + [merged]
    manifest.commit(folder, preset, segments, choices, encoder)
    erase_all_but(folder, {segment.name for segment in segments}, must_erase)


@collecting_rarely()
def _build(
    folder: Path,
    batches: Iterable[list[Document]],
    preset: str,
    encoder: EncoderId | None,
    progress: Progress | None = None,
    on_bad: OnBad = refuse,
) -> list[Segment]:
    """Analyze the documents, and write them as segments."""
    written: list[Segment] = []
    builder, origins = SegmentBuilder(encoder), dict[str, str]()

    def write() -> None:
        written.append(builder.write(new_segment(folder)))
        for name in builder.ids:
            del origins[name]

    kept = (without_repeats(batch, origins, written, on_bad) for batch in batches)
    analyzer, report = Analyzer(preset), progress or (lambda _: None)
    for documents, batch in ahead(lambda x: (x, analyze(analyzer, x)), filter(None, kept)):
        if encoder:  # a model uses all cores by itself
            batch = batch._replace(vectors=vectors_of(batch, documents, encoder, report))
        else:
            report(len(batch.ids))
        if not builder.has_room(batch):
            write()
            builder = SegmentBuilder(encoder)
        builder.add(batch)
    if builder.ids:
        write()
    return written
