"""An immutable segment: up to 65,536 documents, their postings and their letters.

Kernels do not check bounds, so nothing of the file reaches one before its checksum has passed.
Per-document arrays are loaded whole, when they are first used. Of the postings and letters, only
the parts that a search asks for are loaded. Records are read each time, and not kept.
"""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from lipisearch.errors import DamagedIndex
from lipisearch.indexer.analysis.detection import CODES
from lipisearch.indexer.document import Document
from lipisearch.indexer.fields import columns
from lipisearch.indexer.store import records, stored_passages, stored_vectors
from lipisearch.indexer.store.arrayfile import ArrayFile, Content, Pieces, write_arrays
from lipisearch.indexer.store.inverted import InvertedIndex
from lipisearch.indexer.store.records import HEADER_SIZE
from lipisearch.indexer.store.stored_passages import StoredPassages
from lipisearch.kernels.addresses import address_of, array_at
from lipisearch.kernels.compiler import Array, inline, kernel

_LARGE = ("letters", "records")
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


class Letters(NamedTuple):
    """Each document's canonical letters, title first, for alignment."""

    letters: Array
    letter_starts: Array
    title_lengths: Array
    langs: Array
    """The index in `LANGUAGES` of the language that the document was read in."""


class Detected(NamedTuple):
    """Per document: its index in `detection.SCRIPTS` and `detection.LABELS`."""

    scripts: Array
    labels: Array


_BY_DOC = {"starts": np.int64, "title_lengths": np.uint32, "langs": np.uint8, "scripts": np.uint8}
_SIZES = "docs", "blocks", "length", "offset", "block_size"
LETTER_ADDRESSES = np.dtype([(x, np.int64) for x in (*_BY_DOC, "letters", "loaded", *_SIZES)])
"""Where a segment's `Letters`, its scripts and its flags of loaded blocks are in memory. Then come
its numbers of documents, blocks and letters, and the letters' offset and block size in the file."""


class Store(NamedTuple):
    ids: Array
    """In UTF-8, and sorted, so a document's number is its id's rank."""
    records: Array
    """The original documents, as `records.with_header` makes them."""
    record_starts: Array


_PLAIN = "ids", "stream", "passage_stream", "records", stored_vectors.ROWS
"""These are not compressed. Postings and vectors are dense already, and repair reads the others.
The records lie away from both ends and from the ids, so that one accident seldom hits both."""


def write_segment(
    file: BinaryIO, arrays: Mapping[str, Array | Pieces], compress: bool = True
) -> str:
    """Write the arrays of all of a segment's parts, and return the file's digest.

    An array of `CODES` is stored as the codes that occur, and each document's index among those.
    """
    stored = dict(arrays)
    for name, codes in CODES.items():
        by_document = encoded(list(codes))[np.asarray(arrays[name])]
        used, indexes = np.unique(by_document, return_inverse=True)
        stored[f"{name}_codes"], stored[name] = used, indexes.astype(np.uint8)
    plain = {name: stored.pop(name) for name in _PLAIN if name in stored}
    others = {name: stored[name] for name in sorted(stored)}
    return write_arrays(file, plain, others) if compress else write_arrays(file, plain | others)


def encoded(ids: list[str]) -> Array:
    return np.array([name.encode(errors="surrogatepass") for name in ids], bytes)


class Segment(InvertedIndex):
    """The arrays of a segment's file, which has the given digest."""

    def __init__(self, path: Path, digest: str, content: Content | None = None) -> None:
        super().__init__(ArrayFile(path, digest, content))
        self.name, self.digest, self.doc_count = path.name, digest, self.file.length("ids")

    def _arrays(self, names: tuple[str, ...]) -> list[Array]:
        return [self.file.unloaded(x) if x in _LARGE else self.array(x) for x in names]

    def array(self, name: str) -> Array:
        """A whole array. Stored codes become indexes into `CODES`."""
        if name not in CODES:
            return self.file.whole(name)
        indexes = bytes(map(CODES[name].index, self._codes(name))).ljust(256)
        return np.frombuffer(self.file.whole(name).tobytes().translate(indexes), np.uint8)

    def counts(self, name: str) -> dict[str, int]:
        """The number of documents with each code, in one of the arrays of `CODES`."""
        counts = np.bincount(self.file.whole(name)).tolist()
        return dict(zip(self._codes(name), counts, strict=True))

    def _codes(self, name: str) -> list[str]:
        return [code.decode() for code in self.file.whole(f"{name}_codes").tolist()]

    @cached_property
    def letters(self) -> Letters:
        """A document's letters are zeros until `check_letters` has loaded them."""
        return Letters(*self._arrays(Letters._fields))

    @cached_property
    def detected(self) -> Detected:
        return Detected(*self._arrays(Detected._fields))

    @cached_property
    def letter_addresses(self) -> tuple[bytes, list[Array]]:
        """Its `LETTER_ADDRESSES` record, and the arrays that this points into."""
        (letters, *by_doc), loaded = self.letters, self.file.loaded
        arrays = [*map(np.asarray, [*by_doc, self.detected.scripts], _BY_DOC.values())]
        arrays += letters, loaded
        offset, *_, block_size = self.file.layout("letters")
        sizes = self.doc_count, len(loaded), len(letters), offset, block_size
        return np.array([*map(address_of, arrays), *sizes], np.int64).tobytes(), arrays

    @cached_property
    def fields(self) -> columns.Columns:
        return columns.Columns(self.file)

    @cached_property
    def store(self) -> Store:
        """Its `records` are zeros: `record` reads them."""
        return Store(*self._arrays(Store._fields))

    @cached_property
    def id_address(self) -> bytes:
        """Its row of an `id_table`."""
        return np.array([address_of(self.store.ids), self.store.ids.itemsize], np.int64).tobytes()

    @cached_property
    def passages(self) -> StoredPassages | None:
        """None if no document is long."""
        return StoredPassages(self.file) if stored_passages.ARRAYS[0] in self.file else None

    def bounds_of(self, doc: int) -> Array | None:
        """The `BOUNDS` of a document's passages, or None if it is short."""
        if self.passages and (found := self.passages.of(doc)):
            return self.passages.bounds[found.start : found.stop]
        return None

    def text_lengths(self, docs: Array) -> Array:
        """How many letters the whole text of each document has."""
        _, starts, title_lengths, _ = self.letters
        lengths: Array = starts[docs + 1] - starts[docs] - title_lengths[docs]
        return lengths

    def check_letters(self, docs: Array) -> None:
        """Load these documents' letters, and the one past each end, which alignment looks at.

        Of a long text only the opening is loaded. `passages.load` loads other parts of it.
        """
        if self.passages:
            self.passages.load_openings(docs)
        else:
            self.file.load_rows("letters", self.letters.letter_starts, docs, past=1)

    def find(self, ids: Array) -> Array:
        """The number of the document with each `encoded` id, or -1."""
        docs = np.searchsorted(self.store.ids[:-1], ids)
        return np.where(self.store.ids[docs] == ids, docs, -1)

    def record(self, doc: int) -> dict[str, Any]:
        return parsed(self._stored(doc).record.decode())

    def head(self, doc: int) -> dict[str, Any]:
        """The record, for its title and metadata. A long text is not read, and is left empty."""
        if (bounds := self.bounds_of(doc)) is None:
            return self.record(doc)
        start, end = self.store.record_starts[doc : doc + 2].tolist()
        before = self._record_bytes(doc, 0, bounds["bytes"].item(0, 0))
        after = self._record_bytes(doc, bounds["bytes"].item(-1, 1), end - start - HEADER_SIZE)
        return parsed((before + after).decode())

    def text_in(self, doc: int, bounds: Array) -> str:
        """A long text from the start of the first of these `BOUNDS` to the end of the last."""
        stored = self._record_bytes(doc, bounds["bytes"].item(0, 0), bounds["bytes"].item(-1, 1))
        return str(json.loads(b'"' + stored + b'"'))

    def _record_bytes(self, doc: int, start: int, end: int) -> bytes:
        offset = self.store.record_starts.item(doc) + HEADER_SIZE
        return self.file.checked_bytes("records", offset + start, offset + end)

    def document(self, doc: int) -> Document:
        return document_of(self._stored(doc), self.name)

    def documents(self) -> Iterator[Document]:
        return map(self.document, range(self.doc_count))

    def _stored(self, doc: int) -> records.Stored:
        start, end = self.store.record_starts[doc : doc + 2].tolist()
        if stored := records.verified(self.file.unchecked_bytes("records", start, end)):
            return stored
        id = self.store.ids[doc].decode()
        raise DamagedIndex(f"{self.file.path}: altered in the record of {id!r}")


def document_of(stored: records.Stored, origin: str) -> Document:
    return Document.again(parsed(stored.record.decode()), origin, stored.lang, stored.file_digest)


def encoded_ids(segments: list[Segment], owners: Array, docs: Array) -> Array:
    """The ids of `docs`, where `owners` has the index of each one's segment."""
    ids = _gathered(id_table(segments), owners.astype(np.int64), docs.astype(np.int64))
    return ids.view(f"S{ids.shape[1]}").ravel()


def id_table(segments: list[Segment]) -> Array:
    """For each segment in turn, the address of its ids and the bytes that each takes."""
    return np.frombuffer(b"".join([segment.id_address for segment in segments]), np.int64)


@inline
def id_byte(table: Array, segment: int, doc: int, index: int) -> int:
    """One byte of a document's id, which is 0 past its end."""
    address, width = table[2 * segment], table[2 * segment + 1]
    return int(array_at(address + doc * width, width, np.uint8)[index]) if index < width else 0


@kernel
def _gathered(table: Array, owners: Array, docs: Array) -> Array:
    width = 1
    for segment in owners:
        width = max(width, table[2 * segment + 1])
    ids = np.empty((len(docs), width), np.uint8)
    for i in range(len(docs)):
        for index in range(width):
            ids[i, index] = id_byte(table, owners[i], docs[i], index)
    return ids


def parsed(stored: str) -> dict[str, Any]:
    """A stored record. NaN, which pandas writes for a missing value, becomes None."""
    record: dict[str, Any] = _DECODER.decode(stored)
    return record
