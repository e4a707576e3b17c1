"""Packing all that a search needs of a candidate into one value.

A search fetches up to 200 candidates. Reading their sources, which hold all their terms, would take
the cluster four times as long as reading this value from a column of doc values. Alignment needs
no record, so that is compressed on its own, and inflated only for a hit that is shown.

| bytes | hold |
|---|---|
| 8 | the XXH3 of all that follows |
| 8 each | the numbers of letters in the title and in a long text |
| 4 each | the sizes of the next five parts |
| | the id; the version and the codes, with a space between each two |
| | the letters; the words; the record, compressed |
| the rest | the passages, if any, compressed: each one's number, four sizes and four parts |
"""

import struct
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from pybase64 import b64decode, b64encode_as_string
from xxhash import xxh3_64_digest

from lipisearch.indexer.analysis.detection import CODES
from lipisearch.indexer.analysis.passages import BOUNDS
from lipisearch.kernels.compiler import Array

TERM_BYTES = 6
_CHECKSUM_BYTES = 8
_HEADER, _PASSAGE_HEADER = struct.Struct("<2Q5I"), struct.Struct("<5I")


def term_bytes(terms: Array) -> bytes:
    return terms.astype("<i8").view(np.uint8).reshape(-1, 8)[:, :TERM_BYTES].tobytes()


def terms_of(packed: bytes | Array) -> Array:
    """What `term_bytes` was given."""
    halves = np.frombuffer(packed, [("low", "<u4"), ("high", "<u2")])
    terms: Array = halves["high"].astype(np.int64) << 32 | halves["low"]
    return terms


def deflate(data: bytes) -> bytes:
    return zlib.compress(data, level=1)


class PackedPassage(NamedTuple):
    number: int
    """Its place among the document's passages, from 0."""
    bounds: bytes
    """One record of `BOUNDS`."""
    text: bytes
    """As the document's record has it, in JSON but without quotes."""
    letters: bytes
    words: bytes


class PackedDocument(NamedTuple):
    """A long document has some or all of its `passages`, in order, and no text outside them.

    A passage by itself is packed as a document that has nothing else but its id and its version.
    """

    id: str
    title_length: int
    codes: tuple[int, ...]
    """Its language, its script and its label, as indexes into `CODES`."""
    deflated_record: bytes
    letters: bytes
    words: bytes
    """The distinct terms of its words and its metadata, as `term_bytes`."""
    version: str = ""
    """For a long document, a digest of all that its passages depend on."""
    passages: tuple[PackedPassage, ...] = ()
    text_length: int = 0
    """For a long document, how many letters all of its text has."""

    @property
    def record(self) -> bytes:
        return zlib.decompress(self.deflated_record)

    def with_passages(self, more: Iterable[PackedPassage]) -> "PackedDocument":
        by_number = {passage.number: passage for passage in (*self.passages, *more)}
        return self._replace(passages=tuple(sorted(by_number.values())))

    def pack(self) -> str:
        """The layout above, in base64."""
        codes = (known[i] for known, i in zip(CODES.values(), self.codes, strict=True))
        labels = " ".join([self.version, *codes]).encode()
        parts = [self.id.encode(), labels, self.letters, self.words, self.deflated_record]
        header = _HEADER.pack(self.title_length, self.text_length, *map(len, parts))
        if self.passages:
            parts.append(deflate(b"".join(map(_passage_bytes, self.passages))))
        content = b"".join([header, *parts])
        return b64encode_as_string(xxh3_64_digest(content) + content)

    @classmethod
    def unpack(cls, packed: object) -> "PackedDocument":
        """Raises `ValueError` unless `pack` made this. Kernels trust the lengths in it."""
        text = str(packed)  # some versions of OpenSearch leave out the padding
        data = b64decode(text + "=" * (-len(text) % 4), validate=True)
        if xxh3_64_digest(data[_CHECKSUM_BYTES:]) != data[:_CHECKSUM_BYTES]:
            raise ValueError("the checksum does not match")
        try:
            title_length, text_length, *sizes = _HEADER.unpack_from(data, _CHECKSUM_BYTES)
            parts, end = _cut(data, _CHECKSUM_BYTES + _HEADER.size, sizes)
            passages = tuple(_passages(zlib.decompress(data[end:]))) if end < len(data) else ()
        except (struct.error, zlib.error) as error:
            raise ValueError("not a packed document") from error
        id, labels, letters, words, record = parts
        if title_length > len(letters) or len(words) % TERM_BYTES:
            raise ValueError("out of range")
        version, _, codes = labels.decode().partition(" ")
        stored = record, letters, words, version, passages, text_length
        return cls(id.decode(), title_length, _indexes(codes), *stored)


@lru_cache
def _indexes(codes: str) -> tuple[int, ...]:
    return tuple(x.index(code) for x, code in zip(CODES.values(), codes.split(" "), strict=True))


def _cut(data: bytes, start: int, sizes: list[int]) -> tuple[list[bytes], int]:
    """The consecutive parts with these sizes, and where they end."""
    parts = []
    for size in sizes:
        parts.append(data[start : start + size])
        start += size
    return parts, start


def _passage_bytes(passage: PackedPassage) -> bytes:
    parts = passage[1:]
    return b"".join([_PASSAGE_HEADER.pack(passage.number, *map(len, parts)), *parts])


def _passages(data: bytes) -> Iterator[PackedPassage]:
    start = 0
    while start < len(data):
        number, *sizes = _PASSAGE_HEADER.unpack_from(data, start)
        parts, start = _cut(data, start + _PASSAGE_HEADER.size, sizes)
        passage = PackedPassage(number, *parts)
        if len(passage.bounds) != BOUNDS.itemsize or len(passage.words) % TERM_BYTES:
            raise ValueError("out of range")
        yield passage


def extended(
    documents: list[PackedDocument], parts: Iterable[PackedDocument]
) -> list[PackedDocument]:
    """The documents, each with those of these single passages that are its own."""
    by_version = defaultdict[str, list[PackedPassage]](list)
    for part in parts:
        by_version[part.version] += part.passages
    return [x.with_passages(by_version[x.version]) if x.version else x for x in documents]
