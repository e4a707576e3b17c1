"""An index's fields, with their types and their distinct values, whichever back end holds them."""

import heapq
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property, partial
from threading import Lock
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache

from lipisearch.errors import LipisearchError
from lipisearch.formats.messages import log
from lipisearch.formats.wording import listed
from lipisearch.indexer.fields.analysis import value_of
from lipisearch.indexer.fields.choices import NO_CHOICES, Choices
from lipisearch.indexer.fields.columns import Columns
from lipisearch.indexer.fields.field import Field
from lipisearch.indexer.fields.inference import Census, inferred_type, is_searched
from lipisearch.indexer.fields.lists import aliases_of
from lipisearch.indexer.fields.shapes import Shape, is_blank, year_in
from lipisearch.indexer.fields.source import FieldSource, HasColumns
from lipisearch.indexer.fields.terms import Scale, text_terms
from lipisearch.indexer.schema import field_name, fields_of
from lipisearch.kernels.compiler import Array
from lipisearch.limits import (
    MAX_DESCRIBED,
    MAX_DISTINCT,
    MAX_FIELDS,
    MAX_SEARCHED_FIELDS,
    MAX_SEARCHED_VALUES,
)

_Kept = TypeVar("_Kept")

_RECENT = 256
_ORDERS = {"date-dmy": Scale.DAY_FIRST, "date-mdy": Scale.MONTH_FIRST}
_EXAMPLES, _CLOSE = 3, 0.7
FEW_VALUES = 50_000
"""A field's values are read for a side issue, such as examples, only if there are this few."""
_ALWAYS_ROOM = 5000
"""A field with so few values is searched even if the others have reached their limit."""


class Values(NamedTuple):
    """Distinct texts of a field. Each has a number of documents, and a term that finds them."""

    texts: list[str]
    counts: Array
    terms: Array


class FieldInfo(NamedTuple):
    """A field as users see it."""

    name: str
    type: str
    documents: int
    weight: float
    """0 if plain queries do not search it."""
    examples: list[str]
    chosen: bool
    """Whether the type was set, and not inferred."""
    distinct: int | None
    """The number of its distinct values as they were written, or None if there are very many."""
    is_year: bool
    """Whether its numbers are years."""


class FieldCatalog:
    """The fields of one snapshot. Everything is worked out when it is first needed, and kept."""

    def __init__(self, source: FieldSource, choices: Choices = NO_CHOICES) -> None:
        self._source, self.choices = source, choices
        self._fields: dict[str, Field] = {}
        self._values: dict[tuple[str, bool], Values] = {}
        self._exceeded: dict[tuple[str, bool], int] = {}
        self._kept: dict[Hashable, Any] = {}
        self._recent, self._lock = LRUCache[Hashable, Any](_RECENT), Lock()
        self._columns = WeakKeyDictionary[Columns, dict[tuple[str, bool], tuple[Array, Array]]]()

    @cached_property
    def _shapes(self) -> Mapping[str, Mapping[int, int]]:
        return self._source.shapes()

    @cached_property
    def counts(self) -> dict[str, int]:
        """The number of documents with each field, by name."""
        return {name: self._shapes[name].get(Shape.ANY, 0) for name in sorted(self._shapes)}

    @cached_property
    def commonest(self) -> list[str]:
        """The names of all fields, those of the most documents first."""
        return sorted(self.counts, key=lambda name: -self.counts[name])

    def __contains__(self, name: str) -> bool:
        return name in self.counts

    def __getitem__(self, name: str) -> Field:
        if (plain := name if name in self else field_name(name)) not in self:
            raise LipisearchError(f"no document has the field {name[:60]!r}; {self.advice(plain)}")
        if plain not in self._fields:
            self._fields[plain] = self._field(plain)
        return self._fields[plain]

    def kept(self, key: Hashable, make: Callable[[], _Kept]) -> _Kept:
        """What `make` gives, made once for this snapshot."""
        if key not in self._kept:
            self._kept[key] = make()
        found: _Kept = self._kept[key]
        return found

    def recent(self, key: Hashable, make: Callable[[], _Kept]) -> _Kept:
        """Like `kept`, for keys that come from queries. Only the last few are kept."""
        with self._lock:
            found: _Kept | None = self._recent.get(key)
        if found is None:
            found = make()
            with self._lock:
                self._recent[key] = found
        return found

    def similar_name(self, name: str) -> str | None:
        """The field that a misspelled name most likely means."""
        import difflib  # only a mistake needs it

        close = difflib.get_close_matches(name, self.commonest[:MAX_DESCRIBED], 1, _CLOSE)
        return close[0] if close else None

    def advice(self, name: str) -> str:
        """What to tell a user who named a field that does not exist."""
        if similar := self.similar_name(name):
            return f"did you mean {similar!r}?"
        return f"the fields are {listed(self.commonest)}" if self.counts else "there is no metadata"

    def check(self, choices: Choices) -> None:
        """Refuse choices for a field that no document has, since its name is likely misspelled."""
        for name in choices.names():
            self[name]

    def check_count(self, before: "FieldCatalog") -> None:
        """Refuse a change that takes the number of fields past the limit, or further past it."""
        if len(self._shapes) > MAX_FIELDS and len(self._shapes) > len(before._shapes):
            raise LipisearchError(
                f"an index has at most {MAX_FIELDS:,} metadata fields, and these records make it "
                f"{len(self._shapes):,}; keys such as {self.commonest[-1][:60]!r} should be values"
            )

    def _field(self, name: str) -> Field:
        census, chosen = Census(self._shapes[name], name), self.choices.types.get(name, "")
        type = chosen.partition("-")[0] or inferred_type(census, partial(self._few_wholes, name))
        only = self.choices.searched
        searched = is_searched(type, census) if only is None else name in only
        weight = float(self.choices.weights.get(name, searched))
        order = _ORDERS.get(chosen, census.date_order)
        return Field(name, type, self.counts[name], weight, census, order)

    def _few_wholes(self, name: str) -> list[str] | None:
        values = self.values_within(name, False, FEW_VALUES)
        return values.texts if values else None

    def values_within(self, name: str, split: bool, limit: int | None = None) -> Values | None:
        """A field's whole values or their items, sorted. None if there are more than `limit`."""
        key, limit = (name, split), MAX_DISTINCT if limit is None else limit
        if key not in self._values and self._exceeded.get(key, -1) < limit:
            if (counts := self._source.texts(name, split, limit)) is None:
                self._exceeded[key] = limit
                return None
            texts = sorted(counts)
            numbers = np.fromiter(map(counts.__getitem__, texts), np.int64, len(texts))
            self._values[key] = Values(texts, numbers, text_terms(name, texts, split))
        values = self._values.get(key)
        return values if values and len(values.texts) <= limit else None

    def values(self, name: str) -> Values:
        """A field's distinct values as they were written. The names of a list count singly."""
        field = self[name]
        if (values := self.values_within(field.name, field.is_split)) is None:
            raise LipisearchError(
                f"the field {field.name!r} has more than {MAX_DISTINCT:,} distinct values, which "
                "is too many to list, count or sort by; it can still be filtered by"
            )
        return values

    @cached_property
    def searched(self) -> list[tuple[Field, Values]]:
        """The texts that plain queries search in each field. An alias has the term of its name."""
        chosen = [self[name] for name in self.choices.names() if name in self]
        others = [x for x in map(self.__getitem__, self.commonest[:MAX_DESCRIBED]) if x.weight]
        found: list[tuple[Field, Values]] = []
        room = MAX_SEARCHED_VALUES
        for field in chosen + sorted(others, key=lambda field: field.type == "code"):
            is_inferred = field.name not in (*self.choices.weights, *(self.choices.searched or ()))
            is_full = is_inferred and len(found) >= MAX_SEARCHED_FIELDS
            if is_full or not field.weight or any(field is x for x, _ in found):
                continue
            limit = max(room, _ALWAYS_ROOM) if is_inferred else MAX_DISTINCT
            if values := self.values_within(field.name, field.is_split, limit):
                found.append((field, _searchable(field, values)))
                room -= len(values.texts)
            elif not is_inferred:
                log.warning("The field %r has too many distinct values to be searched.", field.name)
        return found

    def describe(self) -> list[FieldInfo]:
        """The commonest fields, as users see them."""
        weights = {field.name: field.weight for field, _ in self.searched}
        names = self.commonest[:MAX_DESCRIBED]
        return [self._info(self[name], weights.get(name, 0.0)) for name in names]

    def _info(self, field: Field, weight: float) -> FieldInfo:
        name, type, documents = field[:3]
        if values := self._values.get((name, field.is_split)):
            counts: Mapping[str, int] | None = dict(
                zip(values.texts, values.counts.tolist(), strict=True)
            )
        else:  # these are not kept, or describing many fields would hold all their values
            counts = self._source.texts(name, field.is_split, FEW_VALUES)
        if counts is None:
            examples, distinct = self._source.examples(name, _EXAMPLES), None
        else:
            ranked = ((-count, text) for text, count in counts.items() if not is_blank(text))
            examples = [text for _, text in heapq.nsmallest(_EXAMPLES, ranked)]
            distinct = len(counts)
        chosen = name in self.choices.types
        return FieldInfo(name, type, documents, weight, examples, chosen, distinct, field.is_year)

    def values_in(self, metadata: Mapping[str, Any]) -> list[tuple[str, str, str]]:
        """A record's single values, which filters can select: its key, the field and the text."""
        found = []
        for key, held in metadata.items():
            for value in map(value_of, reversed(list(fields_of({key: held})))):
                if value.field in self and (field := self[value.field]).type != "text":
                    texts = value.parts if field.is_split else [value.text]
                    found += [(key, field.name, text) for text in texts if not is_blank(text)]
        return found

    def keys(self, name: str, texts: Sequence[str]) -> list[Hashable]:
        return self[name].keys(texts)

    def number_of(self, name: str, text: str) -> float:
        return self[name].number_of(text)

    def numbers(self, name: str, segment: HasColumns) -> tuple[Array, Array]:
        """A document and a number for each number or date in a segment's field, by document."""
        field, cache = self[name], self._columns.setdefault(segment.fields, {})
        if (key := (field.name, True)) not in cache:
            pairs = [(x, *segment.fields.numbers(field.name, x)) for x in field.scales()]
            docs = np.concatenate([docs for _, docs, _ in pairs])
            numbers = np.concatenate([field.on_one_scale(x, some) for x, _, some in pairs])
            order = docs.argsort(kind="stable")
            cache[key] = docs[order], numbers[order]
        return cache[key]

    def column(self, name: str, segment: HasColumns) -> tuple[Array, Array]:
        """A document and an index into `values` for each value in a segment, by document."""
        field, cache = self[name], self._columns.setdefault(segment.fields, {})
        if (key := (field.name, False)) not in cache:
            known = self.values(name).texts
            indexes = self.kept(field.name, lambda: {text: i for i, text in enumerate(known)})
            texts, docs, values = segment.fields.column(field.name, field.is_split)
            # A cluster may have gained a value since its values were read.
            values = np.array([indexes.get(text, -1) for text in texts], np.int32)[values]
            cache[key] = docs[values >= 0], values[values >= 0]
        return cache[key]


def _searchable(field: Field, values: Values) -> Values:
    """The values without the blank ones, and then their aliases."""
    texts = [(year_in(x) or x) for x in values.texts] if field.is_year else values.texts
    rows = [row for row, text in enumerate(texts) if not is_blank(text)]
    if field.is_numeric:
        rows = [row for row in rows if any(map(str.isdecimal, texts[row]))]
    found = [texts[row] for row in rows]
    if field.type in ("name", "names"):
        aliases = [(row, x) for row in rows for x in aliases_of(texts[row]) if not is_blank(x)]
        rows += [row for row, _ in aliases]
        found += [alias for _, alias in aliases]
    return Values(found, values.counts[rows], values.terms[rows])
