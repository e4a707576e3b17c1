"""A field's values as users see them: the spellings of one name together, under the commonest."""

from collections.abc import Hashable
from functools import cached_property, partial

import numpy as np

from lipisearch.indexer.fields.catalog import FieldCatalog
from lipisearch.indexer.fields.shapes import is_blank
from lipisearch.kernels.compiler import Array
from lipisearch.queries.syntax import exact_filter
from lipisearch.retrieval.matches import sort_key


class _Filters(dict[int, str]):
    """Each group's filter, written when it is first asked for."""

    def __init__(self, name: str, labels: list[str]) -> None:
        self._name, self._labels = name, labels

    def __missing__(self, group: int) -> str:
        return self.setdefault(group, exact_filter(self._name, [self._labels[group]]))


class GroupedValues:
    """The groups of a field's distinct `texts`. They are numbered in the order of their labels."""

    def __init__(self, fields: FieldCatalog, name: str) -> None:
        self.texts, counts, _ = fields.values(name)
        keys = fields.keys(name, self.texts)
        commonest: dict[Hashable, int] = {}
        for index in np.argsort(-counts, kind="stable").tolist():
            commonest.setdefault(keys[index], index)
        commonest.pop(None, None)
        chosen = sorted(commonest.values())
        self.by_key = {keys[index]: number for number, index in enumerate(chosen)}
        self.labels = [self.texts[index] for index in chosen]
        self.groups = np.array([self.by_key.get(key, -1) for key in keys], np.int64)
        self.filters = _Filters(name, self.labels)

    @staticmethod
    def of(fields: FieldCatalog, name: str) -> "GroupedValues":
        return fields.kept((GroupedValues, name), partial(GroupedValues, fields, name))

    @cached_property
    def ranks(self) -> Array:
        """Each text's place in a sorted list, or -1 if it says that the value is missing."""
        keys = [None if is_blank(text) else sort_key(text) for text in self.texts]
        ranks = {key: rank for rank, key in enumerate(sorted({x for x in keys if x is not None}))}
        return np.array([-1 if key is None else ranks[key] for key in keys], np.int64)
