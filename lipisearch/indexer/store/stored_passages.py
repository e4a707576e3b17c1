"""The passages of a segment's long documents: their postings, and where their letters lie.

A passage stores no letters or text of its own. Its bounds point into its document's.
"""

from functools import cached_property

import numpy as np

from lipisearch.indexer.analysis.passages import BOUNDS
from lipisearch.indexer.store.arrayfile import ArrayFile
from lipisearch.indexer.store.inverted import InvertedIndex
from lipisearch.indexer.store.postings import Postings
from lipisearch.kernels.compiler import Array

OPENING_LETTERS = 3000
"""This many of a long text's first letters are loaded with its title."""

_PREFIX = "passage_"
ARRAYS = tuple(_PREFIX + name for name in ("docs", "bounds", *Postings._fields))
"""A segment without a long document has none of these."""


def passage_arrays(docs: Array, bounds: Array, postings: Postings) -> dict[str, Array]:
    """The `ARRAYS` of passages that are in the order of their documents, and of the text."""
    arrays = docs.astype(np.uint16), np.ascontiguousarray(bounds).view("<i4"), *postings
    return dict(zip(ARRAYS, arrays, strict=True))


class StoredPassages(InvertedIndex):
    """`docs` has each passage's document, and `bounds` its `BOUNDS`."""

    prefix = _PREFIX

    def __init__(self, file: ArrayFile) -> None:
        super().__init__(file)
        self.docs = file.whole(f"{_PREFIX}docs")
        self.bounds = file.whole(f"{_PREFIX}bounds").view(BOUNDS)
        self.starts = np.append(0, np.bincount(self.docs, minlength=file.length("ids")).cumsum())
        """Document `d` has the passages `starts[d]:starts[d + 1]`."""
        self.is_long = np.diff(self.starts) > 0
        """A flag for each document."""

    def __len__(self) -> int:
        return len(self.docs)

    def of(self, doc: int) -> range:
        """A document's passages. A short one has none."""
        return range(self.starts.item(doc), self.starts.item(doc + 1))

    @cached_property
    def added_terms(self) -> int:
        """How many more terms the passages have than their documents, as they overlap."""
        return int(self.postings.lengths.sum() - self.file.whole("lengths")[self.is_long].sum())

    def load(self, passages: Array) -> None:
        """Load these passages' letters, and the one past each end."""
        self.file.load_rows("letters", self._letter_spans, 2 * passages.astype(np.int64), past=1)

    def load_openings(self, docs: Array) -> None:
        """Load all letters of the short documents, and the title and opening of the long ones."""
        self.file.load_rows("letters", self._opening_spans, 2 * docs, past=1)

    @cached_property
    def _letter_spans(self) -> Array:
        return _flat(self.file.whole("letter_starts")[self.docs, None] + self.bounds["letters"])

    @cached_property
    def _opening_spans(self) -> Array:
        starts = self.file.whole("letter_starts")
        openings = starts[:-1] + self.file.whole("title_lengths") + OPENING_LETTERS
        ends = np.where(self.is_long, np.minimum(openings, starts[1:]), starts[1:])
        return _flat(np.column_stack([starts[:-1], ends]))


def _flat(spans: Array) -> Array:
    """Starts and ends by turns. It is read-only like a stored array, so kernels need no twin."""
    return np.frombuffer(spans.astype(np.int64).tobytes(), np.int64)
