"""What a back end tells about its metadata, and how a folder's segments answer that."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from lipisearch.indexer.fields.columns import Columns, Numbering


class FieldSource(Protocol):
    """Every count is of documents."""

    def shapes(self) -> Mapping[str, Mapping[int, int]]:
        """The counts by field and `Shape`."""

    def texts(self, field: str, split: bool, limit: int) -> Mapping[str, int] | None:
        """The counts of a field's whole values or items; None if more than `limit` are distinct."""

    def examples(self, field: str, count: int) -> list[str]:
        """A few whole values of a field that has too many for `texts`."""


class HasColumns(Protocol):
    """A segment."""

    @property
    def fields(self) -> Columns: ...


class SegmentSource:
    def __init__(self, segments: Sequence[HasColumns]) -> None:
        self._segments = segments

    def shapes(self) -> Mapping[str, Mapping[int, int]]:
        shapes = defaultdict[str, dict[int, int]](dict)
        for segment in self._segments:
            for field, shape, count in segment.fields.shape_counts():
                shapes[field][shape] = shapes[field].get(shape, 0) + count
        return shapes

    def texts(self, field: str, split: bool, limit: int) -> Mapping[str, int] | None:
        known, counts = Numbering(), np.zeros(0, np.int64)
        for segment in self._segments:
            texts, _, values = segment.fields.column(field, split)
            if len(texts) > limit:
                return None
            numbers = known.of(texts)
            if len(known) > limit:
                return None
            counts = np.pad(counts, (0, len(known) - len(counts)))
            counts[numbers] += np.bincount(values)
        return dict(zip(known, counts.tolist(), strict=True))

    def examples(self, field: str, count: int) -> list[str]:
        columns = (segment.fields.column(field, False).texts for segment in self._segments)
        return next(filter(None, columns), [])[:count]
