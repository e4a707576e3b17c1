"""Packing all that a search needs of a candidate into one value.

A search fetches 200 candidates. Reading their sources, which hold all their terms, would take the
cluster four times as long as reading this value from a column of doc values.
"""

import json
import zlib
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import NamedTuple

from lipisearch.indexer.analysis.detection import CODES
from lipisearch.indexer.analysis.passages import BOUNDS

TERM_BYTES = 8
_PIECES = 4
"""A document and each of its passages have this many byte strings."""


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
    codes: list[str]
    """Its language, its script and its label."""
    record: bytes
    letters: bytes
    words: bytes
    """The distinct terms of its words and its metadata, in eight bytes each, little-endian."""
    version: str = ""
    """For a long document, a digest of all that its passages depend on."""
    passages: tuple[PackedPassage, ...] = ()
    text_length: int = 0
    """For a long document, how many letters all of its text has."""

    def with_passages(self, more: Iterable[PackedPassage]) -> "PackedDocument":
        by_number = {passage.number: passage for passage in (*self.passages, *more)}
        return self._replace(passages=tuple(sorted(by_number.values())))

    def pack(self) -> str:
        """A line of JSON and then the byte strings, compressed, in base64."""
        pieces = [self.version.encode(), self.record, self.letters, self.words]
        pieces += (piece for passage in self.passages for piece in passage[1:])
        numbers = [passage.number for passage in self.passages]
        header = [self.id, self.title_length, self.codes, numbers, self.text_length]
        content = b"".join([json.dumps([*header, list(map(len, pieces))]).encode(), b"\n", *pieces])
        return b64encode(zlib.compress(content, level=1)).decode()

    @classmethod
    def unpack(cls, packed: object) -> "PackedDocument":
        """Raises `ValueError` unless `pack` made this. Kernels trust the lengths in it."""
        try:
            # Some versions of OpenSearch leave out the padding.
            header, _, rest = zlib.decompress(b64decode(f"{packed}==")).partition(b"\n")
            id, title_length, codes, numbers, text_length, sizes = json.loads(header)
            pieces = [rest[a:b] for a, b in pairwise(accumulate(sizes, initial=0))]
            version, record, letters, words = pieces[:_PIECES]
            passages = tuple(
                PackedPassage(int(number), *pieces[_PIECES * i : _PIECES * (i + 1)])
                for i, number in enumerate(numbers, 1)
            )
            if (
                all(x in known for x, known in zip(codes, CODES.values(), strict=True))
                and 0 <= title_length <= len(letters)
                and not len(words) % TERM_BYTES
                and all(map(_is_whole, passages))
            ):
                parts = record, letters, words, version.decode(), passages, int(text_length)
                return cls(str(id), title_length, codes, *parts)
        except (zlib.error, TypeError) as error:
            raise ValueError("not a packed document") from error
        raise ValueError("out of range")


def _is_whole(passage: PackedPassage) -> bool:
    return len(passage.bounds) == BOUNDS.itemsize and not len(passage.words) % TERM_BYTES


def extended(
    documents: list[PackedDocument], parts: Iterable[PackedDocument]
) -> list[PackedDocument]:
    """The documents, each with those of these single passages that are its own."""
    by_version = defaultdict[str, list[PackedPassage]](list)
    for part in parts:
        by_version[part.version] += part.passages
    return [x.with_passages(by_version[x.version]) if x.version else x for x in documents]
