"""Recovering the documents of a damaged index, and naming those that cannot be recovered.

Records are found by searching a segment's bytes for JSON, so no other part of it has to be intact.
The other parts, where they are, say which documents there should have been. A single flipped bit
is found by trying each one against the checksum, so it loses no document.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from lipisearch.errors import DamagedIndex, LipisearchError, OnBad, refuse
from lipisearch.formats.messages import log
from lipisearch.indexer.analysis.presets import DEFAULT, PRESETS
from lipisearch.indexer.document import UNKNOWN_FILE, Document, is_id
from lipisearch.indexer.store import arrayfile, manifest, records, stored_vectors
from lipisearch.indexer.store.arrayfile import ArrayFile, Content, blocks_between, directory_span
from lipisearch.indexer.store.manifest import Entry, Manifest
from lipisearch.indexer.store.segment import document_of
from lipisearch.indexer.vectors.model_files import EncoderId

_UNKNOWN_FORMAT = 0
"""The format of a stand-in for a lost manifest, which lists the segments in the folder."""
_MOST_MENDED = 8
"""A flipped bit is looked for in this many blocks of a segment. Each search hashes 2 GB."""
_LONGEST_MENDED, _LONGEST_MENDED_MANIFEST = 1 << 16, 1 << 13
"""The most bytes in which a flipped bit is looked for. The time grows with their square."""
_SECTOR = 4096
_MOST_NAMED = 50
"""The most ids that one warning lists."""
_OBJECT_START = re.compile(r'\{"(?:[^"\\\x00-\x1f]|\\.)*+": ')


def manifest_of(folder: Path, on_bad: OnBad) -> Manifest:
    """The last commit. If it names missing segments, the folder's unnamed ones replace them."""
    last, present = _last_commit(folder, on_bad), _oldest_first(folder)
    missing = [name for name in last.segments if name not in present]
    unnamed = {name: Entry() for name in present if name not in last.segments}
    if not (missing and unnamed):
        return last
    count = sum(sum(last.segments[name].langs.values()) for name in missing)
    _risk(
        f"{folder}: missing {', '.join(missing)}, with {count:,} documents",
        f"The manifest may be outdated, so the documents of {', '.join(unnamed)} are taken instead",
        on_bad,
    )
    named = {name: entry for name, entry in last.segments.items() if name in present}
    return last._replace(segments=unnamed | named)


def _oldest_first(folder: Path) -> list[str]:
    paths = sorted(manifest.segment_files(folder), key=lambda path: path.stat().st_mtime_ns)
    return [path.name for path in paths]


def _last_commit(folder: Path, on_bad: OnBad) -> Manifest:
    """The manifest or, if that is damaged beyond repair, one that names all segments here."""
    text = b""
    try:
        return Manifest.parse(text := manifest.read_bytes(folder), folder)
    except DamagedIndex as error:
        problem = error.args[0]
    for candidate in _with_each_bit_flipped(bytearray(text[:_LONGEST_MENDED_MANIFEST])):
        with suppress(LipisearchError):
            if (mended := Manifest.parse(bytes(candidate), folder)).format > 1:  # 1 has no checksum
                return mended
    preset = next((name for name in PRESETS if f'"{name}"'.encode() in text), DEFAULT)
    names = _oldest_first(folder)
    _risk(
        problem,
        f"The documents of all {len(names):,} segment files are taken, and the preset is taken to "
        f"be {preset}. Deleted documents come back if a write was interrupted, or if the index is "
        "from version 0.4.0 or earlier",
        on_bad,
    )
    encoder = next(filter(None, (_encoder_in(folder / name) for name in reversed(names))), None)
    return Manifest(_UNKNOWN_FORMAT, preset, dict.fromkeys(names, Entry()), encoder=encoder)


def _encoder_in(path: Path) -> EncoderId | None:
    with suppress(LipisearchError, OSError, ValueError, KeyError, TypeError):
        source = arrayfile.open_file(path)
        digest = xxh3_64_hexdigest(source.read(*directory_span(source)))
        return stored_vectors.encoder_in(ArrayFile(path, digest, source))
    return None


class _Found(NamedTuple):
    """A document, and the bytes of the file that its JSON takes."""

    document: Document
    start: int
    end: int


def documents_in(path: Path, entry: Entry, format: int, on_bad: OnBad) -> list[Document]:
    """The documents that can be recovered from a segment. `on_bad` is told of the others."""
    remains = _Remains(path, entry.digest)
    found = list(_records(remains, has_headers=True))
    if is_older := not found and format < records.FIRST_FORMAT:
        found = list(_records(remains, has_headers=False))
    ids = remains.ids({each.document.id for each in found})
    deleted = {ids[doc] for doc in entry.deleted} if ids else set()
    if is_older:
        found = _older_records(remains, found, ids, deleted, on_bad)
        if entry.deleted and found and not ids:
            _risk(f"{path}: its ids are lost", "Documents that were deleted come back", on_bad)
    if ids:
        lost = sorted(set(ids) - deleted - {each.document.id for each in found})
        problems = [f"the document {id!r} is destroyed" for id in lost]
    elif not entry.langs:
        _risk(f"{path}: its ids are lost", "Any other documents that it had are lost", on_bad)
        problems = []
    else:
        problems = _unnamed_losses(found, sum(entry.langs.values()))
    for problem in problems:
        on_bad((DamagedIndex if on_bad is refuse else LipisearchError)(f"{path}: {problem}"))
    return [each.document for each in found]


def _risk(problem: str, consequence: str, on_bad: OnBad) -> None:
    """Warn of a risk to documents if the caller accepts losses, and otherwise raise an error."""
    if on_bad is refuse:
        raise DamagedIndex(problem)
    log.warning(f"{problem}. {consequence}.")


def _unnamed_losses(found: list[_Found], expected: int) -> list[str]:
    """Records are in the order of their ids, so their neighbours tell where the lost ones were."""
    if len(found) >= expected:
        return []
    problem = f"{expected - len(found):,} of its {expected:,} documents are lost with their ids"
    if not found:
        return [problem]
    gaps = [f"before {found[0].document.id!r}"]
    for before, after in pairwise(found):
        if after.start - before.end > records.HEADER_SIZE:
            gaps.append(f"between {before.document.id!r} and {after.document.id!r}")
    return [f"{problem}, which sort {', '.join(gaps)} or after {found[-1].document.id!r}"]


def _records(remains: "_Remains", has_headers: bool) -> Iterator[_Found]:
    """Each JSON object in the file that is a document, and has a valid header if it must."""
    text, decoder, start = remains.data.decode("latin-1"), json.JSONDecoder(), 0
    while match := _OBJECT_START.search(text, start):
        first, start = match.start(), match.start() + 1
        with suppress(ValueError, KeyError, RecursionError, LipisearchError):
            record, end = decoder.raw_decode(text, first)
            if has_headers:
                stored = records.verified(bytes(remains.data[first - records.HEADER_SIZE : end]))
            else:
                stored = records.Stored(bytes(remains.data[first:end]), None, UNKNOWN_FILE)
            if stored and "text" in record:
                yield _Found(document_of(stored, remains.path.name), first, end)
                start = end


def _older_records(
    remains: "_Remains", found: list[_Found], ids: list[str], deleted: set[str], on_bad: OnBad
) -> list[_Found]:
    """Formats 1 to 3 have no checksum for each record, so some records cannot be vouched for."""
    langs, wanted = dict(zip(ids, remains.langs(), strict=False)), set(ids) - deleted
    found = [
        each._replace(document=each.document._replace(lang=langs.get(each.document.id)))
        for each in found
        if each.document.id in wanted or not ids
    ]
    if doubtful := [x.document.id for x in found if not remains.is_intact(x.start, x.end)]:
        names = ", ".join(map(repr, doubtful[:_MOST_NAMED]))
        if len(doubtful) > _MOST_NAMED:
            names += f" and {len(doubtful) - _MOST_NAMED:,} more, up to {doubtful[-1]!r}"
        _risk(f"{remains.path}: may be altered in {names}", "These are kept as found", on_bad)
    return found


class _Remains:
    """A damaged segment's bytes, with flipped bits put right, and what can be told about them."""

    def __init__(self, path: Path, digest: str) -> None:
        self.path, self.data = path, _readable_bytes(path)
        self._file: ArrayFile | None = None
        self._damaged_blocks = set[int]()
        content = Content(self.data)
        digest = digest or xxh3_64_hexdigest(content.read(*directory_span(content)))
        with suppress(DamagedIndex, ValueError, KeyError, TypeError):
            file = _MendingFile(path, digest, self.data)
            for block in blocks_between(*file.span("records")):
                try:
                    file.check([block])
                except DamagedIndex:
                    self._damaged_blocks.add(block)
            self._file = file

    def is_intact(self, start: int, end: int) -> bool:
        return bool(self._file) and self._damaged_blocks.isdisjoint(blocks_between(start, end))

    def ids(self, found: set[str]) -> list[str]:
        """Each document's id, or none if they cannot be trusted.

        Ids that fail their checksum may only share a block with the damage. They are trusted if
        they are in order, and if the records that were `found` are all among them.
        """
        if not self._file:
            return []
        try:
            return [id.decode() for id in self._file.whole("ids").tolist()]
        except DamagedIndex:
            ids = [id.decode(errors="replace") for id in self._unchecked(self._file, "ids")]
        is_plausible = all(map(is_id, ids)) and sorted(set(ids)) == ids and found <= set(ids)
        return ids if is_plausible else []

    def langs(self) -> list[str | None]:
        """Each document's language in formats 2 and 3. A wrong one would alter no record."""
        codes = dict(enumerate(records.OLDER_LANGS))
        return list(map(codes.get, self._unchecked(self._file, "langs"))) if self._file else []

    def _unchecked(self, file: ArrayFile, name: str) -> list[Any]:
        start, end = file.span(name)
        return list(np.frombuffer(self.data[start:end], file.unloaded(name).dtype).tolist())


class _MendingFile(ArrayFile):
    """Where a checksum fails, it looks for one flipped bit, and puts that right in `data`."""

    def __init__(self, path: Path, digest: str, data: bytearray) -> None:
        self._data, self._attempts = data, 0
        super().__init__(path, digest, Content(data))

    def _verified(self, start: int, end: int, checksum: int, problem: str) -> bytes:
        part = self._data[start:end]
        is_due = self._attempts < _MOST_MENDED and len(part) <= _LONGEST_MENDED
        if is_due and xxh3_64_intdigest(part) != checksum:
            self._attempts += 1
            if checksum in map(xxh3_64_intdigest, _with_each_bit_flipped(part)):
                self._data[start:end] = part
                log.info(f"{self.path}: a flipped bit was found and put right.")
        return super()._verified(start, end, checksum, problem)


def _with_each_bit_flipped(data: bytearray) -> Iterator[bytearray]:
    """Changes `data` in place. If the caller stops, the bit stays flipped."""
    for i, byte in enumerate(bytes(data)):
        for bit in range(8):
            data[i] = byte ^ 1 << bit
            yield data
        data[i] = byte


def _readable_bytes(path: Path) -> bytearray:
    """A missing file is empty, and what the disk cannot read is zeros."""
    try:
        file = arrayfile.open_file(path)
    except DamagedIndex:
        return bytearray()
    data = bytearray(file.size)
    for start in range(0, file.size, _SECTOR):
        with suppress(OSError):
            part = file.read(start, start + _SECTOR)
            data[start : start + len(part)] = part
    return data
