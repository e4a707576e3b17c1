"""What a back end tells about its metadata, and how a folder's segments answer that."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from lipisearch.indexer.fields.columns import Columns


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
        counts = Counter[str]()
        for segment in self._segments:
            texts, _, values = segment.fields.column(field, split)
            counts.update(dict(zip(texts, np.bincount(values).tolist(), strict=True)))
            if len(counts) > limit:
                return None
        return counts

    def examples(self, field: str, count: int) -> list[str]:
        columns = (segment.fields.column(field, False).texts for segment in self._segments)
        return next(filter(None, columns), [])[:count]
