"""Building fetched documents into a segment in memory, for the stages after the first."""

from collections.abc import Callable
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from lipisearch.backends.opensearch.packing import TERM_BYTES, PackedDocument, term_bytes, terms_of
from lipisearch.indexer.analysis.passages import BOUNDS, MOST_FIELD_TERMS, Passages
from lipisearch.indexer.analysis.terms import FIELD, KIND_SHIFT
from lipisearch.indexer.batches import Batch
from lipisearch.indexer.fields.analysis import analyze_fields
from lipisearch.indexer.fields.columns import Columns
from lipisearch.indexer.schema import fields_of
from lipisearch.indexer.store.builder import SegmentBuilder
from lipisearch.indexer.store.segment import Segment, parsed
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged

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
    """Its postings have only the terms of words and of the metadata.

    A long document has only some of its passages here. Its record is that much of it, unless there
    is a way to `fetch` the whole.
    """

    def __init__(self, documents: list[PackedDocument], fetch: WholeRecord | None = None) -> None:
        documents = sorted(documents, key=attrgetter("id"))  # as a segment numbers them
        built = _built(_batch(documents))
        super().__init__(built.file.path, built.digest, built.file.source)  # type: ignore[arg-type]
        self._documents, self._fetch = documents, fetch

    @cached_property
    def fields(self) -> Columns:
        """Few searches need the values, and analyzing them takes as long as all the rest."""
        entries = [list(fields_of(parsed(x.record.decode()))) for x in self._documents]
        bare = [x._replace(words=b"", passages=()) for x in self._documents]
        return _built(_batch(bare)._replace(fields=analyze_fields(entries))).fields

    def record(self, doc: int) -> dict[str, Any]:
        if not (document := self._documents[doc]).passages:
            return parsed(document.record.decode())
        return self._fetch(document) if self._fetch else super().record(doc)

    def text_lengths(self, docs: Array) -> Array:
        of_long = [self._documents[doc].text_length for doc in docs.tolist()]
        return np.maximum(super().text_lengths(docs), of_long)


def _batch(documents: list[PackedDocument]) -> Batch:
    whole = [joined(x) if x.passages else x for x in documents]
    terms = _terms([x.words + b"".join(y.words for y in x.passages) for x in documents])
    codes = zip(*(x.codes for x in documents), strict=True)
    columns = np.array([np.diff(terms.starts), [x.title_length for x in documents], *codes])
    # A short document's record stays compressed until `FetchedSegment.record` is asked for it.
    ids, records = (
        [x.id for x in documents],
        [x.record if isinstance(x, Joined) else b"" for x in whole],
    )
    letters, fields = Ragged.of_bytes([x.letters for x in whole]), analyze_fields([()] * len(ids))
    batch = Batch(ids, records, letters, terms, fields, columns.astype(np.int64))
    if not (long := [x for x in documents if x.passages]):
        return batch
    docs = np.repeat(range(len(documents)), [len(x.passages) for x in documents])
    bounds = np.concatenate([x.bounds for x in whole if isinstance(x, Joined)])
    words = _terms([passage.words for x in long for passage in x.passages])
    names = _terms([own for x in long for own in [_field_terms(x)] * len(x.passages)])
    return batch._replace(passages=Passages(docs, bounds, words, names))


def _field_terms(document: PackedDocument) -> bytes:
    terms = terms_of(document.words)
    return term_bytes(terms[terms >> KIND_SHIFT == FIELD][:MOST_FIELD_TERMS])


def _built(batch: Batch) -> Segment:
    (builder := SegmentBuilder()).add(batch)
    return builder.in_memory()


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


def _terms(rows: list[bytes]) -> Ragged:
    values, starts = Ragged.of_bytes(rows)
    return Ragged(terms_of(values), starts // TERM_BYTES)
