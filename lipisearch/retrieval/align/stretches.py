"""Copying the letters of some candidates out of their segments.

Alignment can then treat all of a query's candidates together, however many segments they are in.
"""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.store.segment import Letters, Segment
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.retrieval.candidates import TEXT, TITLE
from lipisearch.text.letters import LINE_START

STRETCH = np.dtype(
    [
        ("start", np.int64),  # in the copied letters
        ("end", np.int64),
        (
            "origin",
            np.int64,
        ),  # where the document's first letter would be, since spans count from it
    ]
)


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


def stretches_of(segments: list[Segment], work: Round, found: Array, located: bool) -> Stretches:
    """With `located`, only the candidates that have a span are copied."""
    bounds = np.zeros((len(work.queries), work.end - work.start, 2), STRETCH)
    size, owners = 0, []
    for number, segment in enumerate(segments):
        docs, size = _lay_out(segment.letters, number, work, found, located, size, bounds)
        if len(docs):
            segment.check_letters(docs)
            owners.append(number)
    stretches = Stretches(np.empty(size, np.uint8), bounds)
    for number in owners:
        _copy(segments[number].letters, number, work, found, stretches)
    return stretches


@kernel
def _lay_out(
    docs: Letters, segment: int, work: Round, found: Array, located: bool, size: int, bounds: Array
) -> tuple[Array, int]:
    """Give this segment's candidates room after `size` letters. Return them, and the new size."""
    owned, count = np.empty(bounds.size, np.int64), 0
    for i, query in enumerate(work.queries):
        for rank in range(work.start, work.end):
            hit, fields = found[query, rank], bounds[i, rank - work.start]
            has_span = hit.similarities[TITLE] != 0 or hit.similarities[TEXT] != 0
            if hit.doc >= 0 and hit.segment == segment and (has_span or not located):
                title, start, end = docs.title_lengths[hit.doc], hit.window[0], hit.window[1]
                length = docs.letter_starts[hit.doc + 1] - docs.letter_starts[hit.doc]
                size = _place(fields[TITLE], 0, title, size)
                size = _place(fields[TEXT], start if end else title, end or length, size)
                owned[count], count = hit.doc, count + 1
    return owned[:count], size


@inner
def _place(stretch: np.void, start: int, end: int, size: int) -> int:
    stretch["start"], stretch["end"], stretch["origin"] = size, size + end - start, size - start
    return size + end - start + 1


@kernel
def _copy(docs: Letters, segment: int, work: Round, found: Array, out: Stretches) -> None:
    for i, query in enumerate(work.queries):
        for rank in range(work.start, work.end):
            hit, fields = found[query, rank], out.bounds[i, rank - work.start]
            if fields[TEXT].end and hit.segment == segment:
                for stretch in fields:
                    first = docs.letter_starts[hit.doc] + stretch.start - stretch.origin
                    _copy_one(docs.letters[first:], out.letters[stretch.start : stretch.end + 1])


@inner
def _copy_one(source: Array, out: Array) -> None:
    out[-1] = LINE_START  # what follows a segment's last letter
    for i in range(min(len(source), len(out))):
        out[i] = source[i]
