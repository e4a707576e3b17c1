"""Copying the letters of some candidates out of their segments.

Alignment can then treat all of a query's candidates together, however many segments they are in.
"""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.store.segment import LETTER_ADDRESSES, Segment
from lipisearch.kernels.addresses import array_at
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.retrieval.candidates import TEXT, TITLE
from lipisearch.text.letters import LINE_START

STRETCH = np.dtype([("start", np.int64), ("end", np.int64), ("origin", np.int64)])
"""Offsets in the copied letters. Spans count from the `origin`, where the document would start."""


class Round(NamedTuple):
    """Some queries, and the range of their ranks to align."""

    queries: Array
    start: int
    end: int


class Stretches(NamedTuple):
    """The titles and texts of a round's candidates. Each is followed by its next letter."""

    letters: Array
    bounds: Array
    """A `STRETCH` by query of the round, rank within it, and `TITLE` or `TEXT`."""


class StoredLetters:
    """The letters of some segments. One kernel call serves them all."""

    def __init__(self, segments: list[Segment]) -> None:
        self._segments, self._held = segments, [x.letter_addresses for x in segments]
        self._addresses = np.frombuffer(b"".join([x for x, _ in self._held]), LETTER_ADDRESSES)

    def set_rows(self, rows: Array, depth: int, found: Array) -> None:
        """Give each query's first candidates their `script`, and the `row` for their language."""
        _set_rows(self._addresses, rows, depth, found)

    def stretches(self, work: Round, found: Array, located: bool) -> Stretches:
        """With `located`, only the candidates that have a span are copied."""
        bounds, size, unloaded = _lay_out(self._addresses, work, found, located)
        for number, block in unloaded.tolist():
            self._segments[number].file.load([block])
        return Stretches(_copied(self._addresses, work, found, bounds, size), bounds)


@kernel
def _set_rows(addresses: Array, rows: Array, depth: int, found: Array) -> None:
    for query in range(len(found)):
        for hit in found[query, :depth]:
            if hit.doc >= 0:
                own = addresses[hit.segment]
                hit.row = rows[query, array_at(own.langs, own.docs, np.uint8)[hit.doc]]
                hit.script = hit.script or array_at(own.scripts, own.docs, np.uint8)[hit.doc]


@kernel
def _lay_out(
    addresses: Array, work: Round, found: Array, located: bool
) -> tuple[Array, int, Array]:
    """`Stretches.bounds`; the number of letters; and each (segment, block) that is not loaded."""
    bounds, size, room = np.zeros((len(work.queries), work.end - work.start, 2), STRETCH), 0, 0
    for i, query in enumerate(work.queries):
        for rank, hit in enumerate(found[query, work.start : work.end]):
            has_span = hit.similarities[TITLE] != 0 or hit.similarities[TEXT] != 0
            if hit.doc >= 0 and (has_span or not located):
                own, start, end = addresses[hit.segment], hit.window[0], hit.window[1]
                title = array_at(own.title_lengths, own.docs, np.uint32)[hit.doc]
                length = _first_letter(own, hit.doc + 1) - _first_letter(own, hit.doc)
                size = _place(bounds[i, rank, TITLE], 0, title, size)
                size = _place(bounds[i, rank, TEXT], start if end else title, end or length, size)
                room += (
                    title + (end - start if end else length)
                ) // own.block_size + 5  # a stretch may start and end inside a block
    unloaded, count = np.empty((room, 2), np.int64), 0
    for i, query in enumerate(work.queries):
        for rank, hit in enumerate(found[query, work.start : work.end]):
            for stretch in _placed(bounds[i, rank]):
                own = addresses[hit.segment]
                start, end = _source(own, hit.doc, stretch)
                first, last = own.offset + start, own.offset + end - 1
                for block in range(first // own.block_size, last // own.block_size + 1):
                    unloaded[count, 0], unloaded[count, 1] = hit.segment, block
                    count += not array_at(own.loaded, own.blocks, np.bool_)[block]
    return bounds, size, unloaded[:count]


@inner
def _first_letter(own: np.void, doc: int) -> int:
    return int(array_at(own["starts"], own["docs"] + 1, np.int64)[doc])


@inner
def _place(stretch: np.void, start: int, end: int, size: int) -> int:
    stretch["start"], stretch["end"], stretch["origin"] = size, size + end - start, size - start
    return size + end - start + 1


@kernel
def _placed(fields: Array) -> Array:
    """A candidate's two stretches, or none if it is not copied."""
    return fields if fields[TEXT].end else fields[:0]


@inner
def _source(own: np.void, doc: int, stretch: np.void) -> tuple[int, int]:
    """Where a stretch and its next letter, if there is one, lie among the segment's letters."""
    shift = _first_letter(own, doc) - stretch["origin"]
    return shift + stretch["start"], min(shift + stretch["end"] + 1, own["length"])


@kernel
def _copied(addresses: Array, work: Round, found: Array, bounds: Array, size: int) -> Array:
    letters = np.empty(size, np.uint8)
    for i, query in enumerate(work.queries):
        for rank, hit in enumerate(found[query, work.start : work.end]):
            for stretch in _placed(bounds[i, rank]):
                own, letters[stretch.end] = addresses[hit.segment], LINE_START
                start, end = _source(own, hit.doc, stretch)
                _copy(
                    array_at(own.letters + start, end - start, np.uint8), letters[stretch.start :]
                )
    return letters


@inner
def _copy(source: Array, out: Array) -> None:
    for i in range(len(source)):
        out[i] = source[i]
