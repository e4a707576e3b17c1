"""Merging segments, and writing one again without some documents. Nothing is analyzed again.

The new file is, byte for byte, the one that a build from the remaining documents would write. So
nothing of the others is in it, and no search can tell how a segment came about.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.fields.columns import merged
from lipisearch.indexer.store import builder, stored_vectors
from lipisearch.indexer.store.arrayfile import Pieces
from lipisearch.indexer.store.inverted import InvertedIndex
from lipisearch.indexer.store.openfile import created
from lipisearch.indexer.store.postings import (
    DOC_BITS,
    MAX_DOCS,
    Postings,
    invert,
    joined,
    keys_between,
    whole_blocks,
)
from lipisearch.indexer.store.segment import Segment, write_segment
from lipisearch.indexer.store.stored_passages import passage_arrays
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.threads import ahead

FAN_IN = 8
"""The number of segments in one merge."""
CHUNK_WORDS = 1 << 15
"""Postings are rewritten about this many packed words at a time, so they stay in the cache."""
_BY_DOCUMENT = ("ids", "lengths", "title_lengths", "langs", "scripts", "labels")
_BY_SIZE = "records", stored_vectors.ROWS
_PAST_LAST_TERM = 1 << 64 - DOC_BITS


class _Source(NamedTuple):
    segment: Segment
    new_docs: Array
    """Each document's number in the new segment, or -1 if it is left out."""


def next_merge(segments: list[Segment]) -> list[Segment]:
    """`FAN_IN` segments that are within that factor of each other's size, and fit into one."""
    tiers = defaultdict(list)
    for segment in segments:
        parts = (segment, segment.passages) if segment.passages else (segment,)
        lengths = [part.file.whole(f"{part.prefix}lengths") for part in parts]
        stored = (segment.file.length(x) for x in _BY_SIZE if x in segment.file)
        size = builder.cost(sum(int(x.sum()) for x in lengths), sum(stored))
        if size * FAN_IN <= builder.MAX_BYTES and max(map(len, lengths)) * FAN_IN <= MAX_DOCS:
            tiers[int(math.log(size, FAN_IN))].append(segment)
    return next((tier[:FAN_IN] for tier in tiers.values() if len(tier) >= FAN_IN), [])


def rewrite(segments: list[Segment], path: Path, without: Iterable[int] = ()) -> Segment:
    """Write the documents of `segments` to a new file. They must fit one segment.

    `without` numbers those to leave out, counting through all the segments. At least one must stay.
    Every byte that is read is checked first, so damage never gets a new checksum.
    """
    old = {name: np.concatenate([x.array(name) for x in segments]) for name in _BY_DOCUMENT}
    all_ids = old.pop("ids")
    kept = np.delete(np.arange(len(all_ids)), list(without))
    order = kept[all_ids[kept].argsort(kind="stable")]
    sources = list(map(_Source, segments, _new_numbers(order, [x.doc_count for x in segments])))

    columns = {name: column[order] for name, column in old.items()}
    postings = _postings(sources, columns["lengths"])
    arrays: dict[str, Array | Pieces] = columns | postings._asdict() | _passages(sources)
    arrays["ids"] = np.array(all_ids[order].tolist())  # only as wide as the longest that stays
    arrays["letters"], arrays["letter_starts"] = _rows(segments, "letters", "letter_starts", order)
    arrays["records"], arrays["record_starts"] = _rows(segments, "records", "record_starts", order)
    arrays |= merged([(segment.fields, docs) for segment, docs in sources])
    arrays |= _vectors(segments, order)
    with created(path) as file:
        digest = write_segment(file, arrays)
    return Segment(path, digest)


def _new_numbers(order: Array, counts: list[int]) -> list[Array]:
    """For segments with these `counts` of rows: each row's index in `order`, or -1."""
    numbers = np.full(sum(counts), -1, np.int32)
    numbers[order] = np.arange(len(order))
    return np.split(numbers, np.cumsum(counts)[:-1])


def _passages(sources: list[_Source]) -> dict[str, Array]:
    """The arrays of the passages whose documents stay."""
    parts = [(x.passages, new_docs[x.passages.docs]) for x, new_docs in sources if x.passages]
    if not any((docs >= 0).any() for _, docs in parts):
        return {}
    old, docs = [x for x, _ in parts], np.concatenate([docs for _, docs in parts])
    order = docs.argsort(kind="stable")[np.count_nonzero(docs < 0) :]
    lengths = np.concatenate([x.postings.lengths for x in old])[order]
    renumbered = list(zip(old, _new_numbers(order, list(map(len, old))), strict=True))
    bounds = np.concatenate([x.bounds for x in old])[order]
    return passage_arrays(docs[order], bounds, _postings(renumbered, lengths))


def _vectors(segments: list[Segment], order: Array) -> dict[str, Array | Pieces]:
    """All segments of a commit have the same encoder, or none."""
    encoder, rows, starts = stored_vectors.ARRAYS
    if encoder not in segments[0].file:
        return {}
    arrays = segments[0].file.whole(encoder), *_rows(segments, rows, starts, order)
    return dict(zip(stored_vectors.ARRAYS, arrays, strict=True))


def _postings(sources: Sequence[tuple[InvertedIndex, Array]], lengths: Array) -> Postings:
    """Unpack, renumber and pack a range of terms at a time. Threads work on ranges in parallel."""
    old = [source.all_postings() for source, _ in sources]
    bounds = {0, _PAST_LAST_TERM}
    for postings in old:
        is_first = np.diff(postings.block_starts[:-1] // CHUNK_WORDS) > 0
        bounds.update(postings.block_terms[1:][is_first].tolist())

    def keys_of(terms: tuple[int, int]) -> Array:
        keys = [keys_between(x, *terms, new) for x, (_, new) in zip(old, sources, strict=True)]
        return np.sort(np.concatenate(keys)) if len(keys) > 1 else keys[0]

    chunks = _in_whole_blocks(ahead(keys_of, pairwise(sorted(bounds))))
    return joined(list(ahead(partial(invert, lengths=lengths), chunks)))


def _in_whole_blocks(chunks: Iterable[Array]) -> Iterator[Array]:
    """Move the terms that do not fill a chunk's last block to the next chunk."""
    rest = np.empty(0, np.uint64)
    for chunk in chunks:
        keys = np.concatenate([rest, chunk])
        end = whole_blocks(keys)
        yield keys[:end]
        rest = keys[end:]
    yield rest


def _rows(segments: list[Segment], name: str, starts: str, order: Array) -> tuple[Pieces, Array]:
    """The rows of an array of bytes in the new order, and where each then starts."""
    offsets = [segment.file.whole(starts) for segment in segments]
    owners = np.repeat(np.arange(len(segments)), [x.doc_count for x in segments])[order]
    firsts = np.concatenate([x[:-1] for x in offsets])[order]
    ends = np.concatenate([x[1:] for x in offsets])[order]

    def pieces() -> Iterator[Array]:
        """Rows that were neighbours before are one piece."""
        values = [segment.file.copy_of(name) for segment in segments]
        breaks = np.flatnonzero((np.diff(owners) != 0) | (firsts[1:] != ends[:-1])) + 1
        for first, end in pairwise([0, *breaks.tolist(), len(order)]):
            yield values[owners[first]][firsts[first] : ends[end - 1]]

    return Pieces(np.dtype(np.uint8), pieces()), np.append(0, np.cumsum(ends - firsts))
