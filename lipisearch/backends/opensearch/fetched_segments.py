"""Building fetched documents into a segment in memory, for the stages after the first."""

from collections.abc import Callable
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from lipisearch.backends.opensearch.held_arrays import HeldArrays
from lipisearch.backends.opensearch.packing import TERM_BYTES, PackedDocument, term_bytes, terms_of
from lipisearch.indexer.analysis.passages import BOUNDS, MOST_FIELD_TERMS
from lipisearch.indexer.analysis.terms import FIELD, KIND_SHIFT
from lipisearch.indexer.document import NO_FILE
from lipisearch.indexer.fields.analysis import analyze_fields
from lipisearch.indexer.fields.columns import Columns, ColumnsBuilder
from lipisearch.indexer.schema import fields_of
from lipisearch.indexer.store.postings import DOC_BITS, Postings, invert
from lipisearch.indexer.store.records import with_header
from lipisearch.indexer.store.segment import Detected, Letters, Segment, Store, encoded, parsed
from lipisearch.indexer.store.stored_passages import passage_arrays
from lipisearch.indexer.store.unpacking import ENTRY, Lists
from lipisearch.kernels.compiler import Array, bisect, kernel
from lipisearch.kernels.ragged import Ragged

_NO_POSTINGS = Postings(*(np.zeros(0, x) for x in (np.int64, np.uint32, np.uint64, np.int32)))
_GAP = rb"\n"
"""Stands for the passages that were not fetched, in a text as JSON has it."""

WholeRecord = Callable[[PackedDocument], dict[str, Any]]
"""Fetches the record of a long document."""


class Joined(NamedTuple):
    """A document with its passages put in place."""

    record: bytes
    letters: bytes
    bounds: Array
    """Their letters and bytes point into the above. Their other fields are the original's."""


class FetchedSegment(Segment):
    """Its postings have only the terms of words and of the metadata, and are never packed.

    A long document has only some of its passages here. Its record is that much of it, unless there
    is a way to `fetch` the whole.
    """

    def __init__(self, documents: list[PackedDocument], fetch: WholeRecord | None = None) -> None:
        self._documents = sorted(documents, key=attrgetter("id"))  # as a segment numbers them
        self._fetch = fetch
        self.file, self.doc_count = HeldArrays(_arrays(self._documents)), len(documents)

    def array(self, name: str) -> Array:
        return self.file.whole(name)

    @cached_property
    def _keys(self) -> tuple[Array, Array]:
        """The sorted keys of all terms, and a posting for each. Copies are compared without."""
        words = [x.words + b"".join([y.words for y in x.passages]) for x in self._documents]
        keys = _sorted_keys(words)
        return keys, keys.astype(np.uint16) + np.uint32(1 << DOC_BITS)

    def lists(self, terms: Array, rows: bool = True) -> Lists:
        return Lists(_entries(*self._keys, terms), self._keys)

    @cached_property
    def fields(self) -> Columns:
        """Few searches need the values, and analyzing them takes longer than all the rest."""
        entries = [list(fields_of(parsed(x.record.decode()))) for x in self._documents]
        (builder := ColumnsBuilder()).add(analyze_fields(entries), np.arange(len(entries)))
        return Columns(HeldArrays(builder.arrays()))

    def record(self, doc: int) -> dict[str, Any]:
        if not (document := self._documents[doc]).passages:
            return parsed(document.record.decode())
        return self._fetch(document) if self._fetch else super().record(doc)

    def text_lengths(self, docs: Array) -> Array:
        of_long = [self._documents[doc].text_length for doc in docs.tolist()]
        return np.maximum(super().text_lengths(docs), of_long)


def _arrays(documents: list[PackedDocument]) -> dict[str, Array]:
    """A short document's record stays compressed until `FetchedSegment.record` is asked for it."""
    ids, title_lengths, codes, _, letters, *_ = map(list, zip(*documents, strict=True))
    records, long = [b""] * len(ids), {i: joined(x) for i, x in enumerate(documents) if x.passages}
    for doc, whole in long.items():
        letters[doc], records[doc] = whole.letters, with_header(whole.record, "", NO_FILE)
    langs, scripts, labels = np.array(list(zip(*codes, strict=True)), np.uint8)
    parts = (
        _NO_POSTINGS._replace(lengths=np.zeros(len(ids), np.int32)),
        Letters(*Ragged.of_bytes(letters), np.array(title_lengths, np.uint32), langs),
        Detected(scripts, labels),
        Store(encoded(ids), *Ragged.of_bytes(records)),
    )
    arrays = {name: array for part in parts for name, array in zip(part._fields, part, strict=True)}
    if long:
        docs = np.repeat(range(len(ids)), [len(x.passages) for x in documents])
        bounds = np.concatenate([x.bounds for x in long.values()])
        names = {doc: _field_terms(documents[doc]) for doc in long}
        words = [x.words + names[doc] for doc in long for x in documents[doc].passages]
        postings = invert(_sorted_keys(words), np.zeros(len(words), np.int32))
        arrays |= passage_arrays(docs, bounds, postings)
    return arrays


def _field_terms(document: PackedDocument) -> bytes:
    terms = terms_of(document.words)
    return term_bytes(terms[terms >> KIND_SHIFT == FIELD][:MOST_FIELD_TERMS])


def _sorted_keys(rows: list[bytes]) -> Array:
    """A `term << DOC_BITS | row` for each of the rows' `term_bytes`."""
    keys = _keys_of(*Ragged.of_bytes(rows))
    keys.sort()
    return keys


@kernel
def _keys_of(words: Array, starts: Array) -> Array:
    keys = np.empty(len(words) // TERM_BYTES, np.uint64)
    for row in range(len(starts) - 1):
        for i in range(starts[row] // TERM_BYTES, starts[row + 1] // TERM_BYTES):
            term = np.int64(0)
            for j in range(TERM_BYTES):
                term |= np.int64(words[TERM_BYTES * i + j]) << 8 * j
            keys[i] = term << DOC_BITS | row
    return keys


@kernel
def _entries(keys: Array, postings: Array, terms: Array) -> Array:
    """Each term's `ENTRY`, whose list is the `postings` of its `keys`."""
    entries: Array = np.zeros(len(terms), ENTRY)
    for i, entry in enumerate(entries):
        start = bisect(keys, 0, len(keys), np.uint64(terms[i] << DOC_BITS))
        end = bisect(keys, start, len(keys), np.uint64(terms[i] + 1 << DOC_BITS))
        entry.at = np.int64(postings.ctypes.data) + 4 * start
        entry.df = entry.cf = end - start
    return entries


def joined(document: PackedDocument) -> Joined:
    """The first passage, which every long document is fetched with, tells where the text goes."""
    passages, record = document.passages, document.record
    original = np.frombuffer(b"".join(x.bounds for x in passages), BOUNDS)
    bounds, start = original.copy(), original["bytes"][0, 0]
    text, letters = bytearray(record[:start]), bytearray(document.letters)
    for i, passage in enumerate(passages):
        follows = i > 0 and passage.number == passages[i - 1].number + 1
        text += _GAP if i and not follows else b""
        for name, so_far, own in (
            ("bytes", text, passage.text),
            ("letters", letters, passage.letters),
        ):
            overlap = original[name][i - 1, 1] - original[name][i, 0] if follows else 0
            overlap = min(max(overlap, 0), len(own), len(so_far))
            bounds[name][i] = len(so_far) - overlap, len(so_far) - overlap + len(own)
            so_far += own[overlap:]
    return Joined(bytes(text) + record[start:], bytes(letters), bounds)


def ids_in(segment: Segment) -> list[str]:
    return [id.decode() for id in segment.store.ids.tolist()]
