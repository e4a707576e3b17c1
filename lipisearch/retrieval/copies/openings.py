"""Reading the start of some candidates' texts, in whichever segments they are."""

import numpy as np

from lipisearch.indexer.store.segment import LETTER_ADDRESSES, Segment
from lipisearch.kernels.addresses import array_at
from lipisearch.kernels.compiler import Array, inline, kernel
from lipisearch.kernels.ragged import Ragged


def openings_of(segments: list[Segment], found: Array, most: int) -> tuple[Ragged, Array]:
    """The first `most` letters of each one's text, and the language that it was read in."""
    table = np.frombuffer(b"".join([x.letter_addresses[0] for x in segments]), LETTER_ADDRESSES)
    letters, starts, langs, unloaded = _copied(table, found, most)
    if len(unloaded):
        for number, block in unloaded.tolist():
            segments[number].file.load([block])
        letters, starts, langs, _ = _copied(table, found, most)
    return Ragged(letters, starts), langs


@kernel
def _copied(addresses: Array, found: Array, most: int) -> tuple[Array, Array, Array, Array]:
    """The letters are right only if the last array, of each (segment, block) to load, is empty."""
    starts, langs, room = np.zeros(len(found) + 1, np.int64), np.empty(len(found), np.uint8), 0
    for i in range(len(found)):
        own = addresses[found[i].segment]
        start, end = _span(own, found[i].doc, most)
        starts[i + 1], room = starts[i] + end - start, room + (end - start) // own.block_size + 2
        langs[i] = array_at(own.langs, own.docs, np.uint8)[found[i].doc]
    letters, unloaded, count = np.empty(starts[-1], np.uint8), np.empty((room, 2), np.int64), 0
    for i in range(len(found)):
        own, out = addresses[found[i].segment], letters[starts[i] : starts[i + 1]]
        start, end = _span(own, found[i].doc, most)
        first, last = (
            (own.offset + start) // own.block_size,
            (own.offset + end - 1) // own.block_size,
        )
        for block in range(first, last + 1 if len(out) else 0):
            unloaded[count, 0], unloaded[count, 1] = found[i].segment, block
            count += not array_at(own.loaded, own.blocks, np.bool_)[block]
        text = array_at(own.letters + start, len(out), np.uint8)
        for j in range(len(out)):
            out[j] = text[j]
    return letters, starts, langs, unloaded[:count]


@inline
def _span(own: np.void, doc: int, most: int) -> tuple[int, int]:
    starts = array_at(own["starts"], own["docs"] + 1, np.int64)
    start = starts[doc] + array_at(own["title_lengths"], own["docs"], np.uint32)[doc]
    return start, min(starts[doc + 1], start + most)
