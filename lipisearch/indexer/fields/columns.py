"""The metadata of one segment: each field's distinct texts, and which documents have them.

A field has three *columns*: its values that are no lists, those that may be, and the items of the
latter. So it can be read as whole values or as single items, and a million distinct lists of a few
names need not be loaded. Columns follow each other in the arrays, in the order of their fields.

| array | holds |
|---|---|
| `field_names`, `value_texts` | sorted texts in UTF-8, each followed by a line break |
| `column_texts`, `column_values`, `column_entries` | where each column starts in the arrays below |
| `value_shapes`, `value_numbers` | for each text, its `Shape` and its number or NaN |
| `entry_docs`, `entry_values` | a document and the number of its text within the column, sorted |
| `shape_keys`, `shape_counts` | a field's number and a shape, and how many documents have that |
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Protocol

import numpy as np

from lipisearch.indexer.fields.analysis import AnalyzedFields, Value, day_and_month_swapped
from lipisearch.indexer.fields.shapes import NUMBERS, PLAIN_DATES, Shape
from lipisearch.indexer.fields.terms import Scale
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import starts_of

ARRAYS = (
    *("field_names", "shape_keys", "shape_counts"),
    *("column_texts", "column_values", "column_entries"),
    *("value_texts", "value_shapes", "value_numbers", "entry_docs", "entry_values"),
)
_SINGLES, _LISTS, _ITEMS = range(3)
_COLUMNS = 3
_SHAPE_BITS, _DOC_BITS, _VALUE_BITS = 5, 16, 32
_SHAPES_ON = {
    Scale.NUMBER: NUMBERS,
    Scale.DATE: PLAIN_DATES,
    Scale.DAY_FIRST: (Shape.EITHER_FIRST,),
    Scale.MONTH_FIRST: (Shape.EITHER_FIRST,),
}

_Key = tuple[str, int, str]
"""A field, one of its three columns, and a text."""


class Arrays(Protocol):
    """The file of a segment."""

    def whole(self, name: str) -> Array: ...
    def unloaded(self, name: str) -> Array: ...
    def load_rows(self, name: str, starts: Array, rows: Array) -> None: ...


class Column(NamedTuple):
    """A field in one segment. Document `docs[i]` has `texts[values[i]]`, and `docs` is sorted."""

    texts: list[str]
    docs: Array
    values: Array


class Numbering(dict[str, int]):
    """Numbers texts in the order in which they are first seen, starting with some distinct ones."""

    def __init__(self, distinct: Sequence[str] = ()) -> None:
        super().__init__(zip(distinct, range(len(distinct)), strict=True))

    def __missing__(self, text: str) -> int:
        self[text] = number = len(self)
        return number

    def of(self, texts: Sequence[str]) -> Array:
        return np.fromiter(map(self.__getitem__, texts), np.int64, len(texts))


class Columns:
    """Reads a segment's metadata. Only the columns that are asked for are loaded."""

    def __init__(self, file: Arrays) -> None:
        self._file = file
        self._numbers: dict[tuple[str, Scale], tuple[Array, Array]] = {}

    @cached_property
    def _fields(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(_decoded(self._file.whole("field_names")))}

    def shape_counts(self) -> Iterator[tuple[str, int, int]]:
        """Each field and shape, and the number of documents that have such a value there."""
        names = list(self._fields)
        keys, counts = (self._file.whole(name).tolist() for name in ("shape_keys", "shape_counts"))
        for key, count in zip(keys, counts, strict=True):
            yield names[key >> _SHAPE_BITS], key % (1 << _SHAPE_BITS), count

    def column(self, field: str, split: bool) -> Column:
        """A field's whole values or, with `split`, their items."""
        docs, values = self._entries(field, _SINGLES)
        texts, kind = self._texts(field, _SINGLES), _ITEMS if split else _LISTS
        if not (others := self._texts(field, kind)):
            return Column(texts, docs.astype(np.int32), values.astype(np.int32))
        indexes = Numbering(texts)
        pairs = [docs.astype(np.int64) << _VALUE_BITS | values]
        docs, values = self._entries(field, kind)
        pairs.append(docs.astype(np.int64) << _VALUE_BITS | indexes.of(others)[values])
        keys = _distinct(np.concatenate(pairs))
        docs, values = (keys >> _VALUE_BITS).astype(np.int32), keys.astype(np.int32)
        return Column(list(indexes), docs, values)

    def _texts(self, field: str, kind: int) -> list[str]:
        return _decoded(self._part(field, kind, "value_texts", "column_texts"))

    def numbers(self, field: str, scale: Scale) -> tuple[Array, Array]:
        """A document and a number for each of the field's values on this scale, by document."""
        if (field, scale) not in self._numbers:
            self._numbers[field, scale] = self._read_numbers(field, scale)
        return self._numbers[field, scale]

    def _read_numbers(self, field: str, scale: Scale) -> tuple[Array, Array]:
        docs, values = self._entries(field, _SINGLES)
        shapes, numbers = (
            self._part(field, _SINGLES, name, "column_values")
            for name in ("value_shapes", "value_numbers")
        )
        is_on_scale = np.isin(np.arange(len(Shape)), _SHAPES_ON[scale])[shapes][values]
        docs, numbers = docs[is_on_scale].astype(np.int32), numbers[values[is_on_scale]]
        return docs, day_and_month_swapped(numbers) if scale == Scale.MONTH_FIRST else numbers

    def _entries(self, field: str, kind: int) -> tuple[Array, Array]:
        docs = self._part(field, kind, "entry_docs", "column_entries")
        return docs, self._part(field, kind, "entry_values", "column_entries")

    def _part(self, field: str, kind: int, name: str, starts: str) -> Array:
        start = end = 0
        if field in self._fields:
            column = _COLUMNS * self._fields[field] + kind
            offsets = self._file.whole(starts)
            self._file.load_rows(name, offsets, np.array([column]))
            start, end = offsets[column : column + 2].tolist()
        return self._file.unloaded(name)[start:end]

    def copy_to(self, builder: "ColumnsBuilder", new_docs: Array) -> None:
        """Add the values of the documents whose new number is not -1."""
        whole, names = self._file.whole, list(self._fields)
        starts = whole("column_values").astype(np.int64)
        columns = np.repeat(np.arange(len(starts) - 1), np.diff(starts)).tolist()
        rows = zip(
            columns,
            _decoded(whole("value_texts")),
            *(whole(name).tolist() for name in ("value_shapes", "value_numbers")),
            strict=True,
        )
        ids = [builder.id_of((names[c // _COLUMNS], c % _COLUMNS, x), *r) for c, x, *r in rows]
        values = whole("entry_values") + np.repeat(starts[:-1], np.diff(whole("column_entries")))
        builder.add_entries(new_docs[whole("entry_docs")], np.array(ids, np.int64)[values])


class ColumnsBuilder:
    """Collects the metadata of one segment. Its arrays do not depend on the order of adding."""

    def __init__(self) -> None:
        self._ids: dict[_Key, int] = {}
        self._shapes: list[int] = []
        self._numbers: list[float] = []
        self._entries = [np.zeros((2, 0), np.int32)]

    def id_of(self, key: _Key, shape: int = Shape.ANY, number: float = np.nan) -> int:
        if (found := self._ids.setdefault(key, len(self._ids))) == len(self._shapes):
            self._shapes.append(shape)
            self._numbers.append(number)
        return found

    def add_entries(self, docs: Array, ids: Array) -> None:
        self._entries.append(np.array([docs, ids], np.int32))

    def add(self, fields: AnalyzedFields, docs: Array) -> None:
        """`docs` has a provisional number for each document of the batch."""
        rows = list(map(self._ids_of, fields.distinct))
        ids, starts = np.fromiter(chain.from_iterable(rows), np.int64), starts_of(rows)
        sizes = np.diff(starts)[fields.rows.values]
        firsts = starts[fields.rows.values] - (np.cumsum(sizes) - sizes)
        owners = np.repeat(np.repeat(docs, np.diff(fields.rows.starts)), sizes)
        self.add_entries(owners, ids[np.repeat(firsts, sizes) + np.arange(len(owners))])

    def _ids_of(self, value: Value) -> list[int]:
        field, text, parts, shape, number = value
        if parts == (text,):
            return [self.id_of((field, _SINGLES, text), shape, number)]
        items = (self.id_of((field, _ITEMS, part)) for part in parts)
        return [self.id_of((field, _LISTS, text), shape, number), *items]

    def arrays(self, new_docs: Array | None = None) -> dict[str, Array]:
        """`new_docs` maps each provisional number to the final one. -1 leaves a document out."""
        docs, ids = np.hstack(self._entries).astype(np.int64)
        docs = docs if new_docs is None else new_docs[docs].astype(np.int64)
        docs, ids, all_keys = docs[docs >= 0], ids[docs >= 0], list(self._ids)
        used = np.array(sorted(_distinct(ids).tolist(), key=all_keys.__getitem__), np.int64)
        keys = [all_keys[i] for i in used.tolist()]
        names = {name: i for i, name in enumerate(dict.fromkeys(key[0] for key in keys))}
        columns = np.array([_COLUMNS * names[name] + kind for name, kind, _ in keys], np.int64)
        ranks = np.zeros(len(all_keys), np.int64)
        ranks[used] = np.arange(len(used))
        pairs = _distinct(ranks[ids] << _DOC_BITS | docs)
        values, docs = pairs >> _DOC_BITS, pairs % (1 << _DOC_BITS)
        order = np.argsort(columns[values] << _DOC_BITS | docs, kind="stable")
        values, docs = values[order], docs[order]
        bounds = np.arange(_COLUMNS * len(names) + 1)
        value_starts, shapes = columns.searchsorted(bounds), np.array(self._shapes, np.uint8)[used]
        texts, text_starts = _encoded(key[2] for key in keys)
        return {
            "field_names": _encoded(names)[0],
            **_shape_counts(columns[values], shapes[values], docs),
            "column_texts": text_starts[value_starts],
            "column_values": value_starts,
            "column_entries": columns[values].searchsorted(bounds),
            "value_texts": texts,
            "value_shapes": shapes,
            "value_numbers": np.array(self._numbers, np.float64)[used],
            "entry_docs": docs.astype(np.uint16),
            "entry_values": (values - value_starts[columns[values]]).astype(np.uint32),
        }


def merged(sources: Sequence[tuple[Columns, Array]]) -> dict[str, Array]:
    """The arrays of a segment that is made of others, given each document's new number or -1."""
    builder = ColumnsBuilder()
    for columns, new_docs in sources:
        columns.copy_to(builder, new_docs)
    return builder.arrays()


def _shape_counts(columns: Array, shapes: Array, docs: Array) -> dict[str, Array]:
    """Count documents by field and shape, given each entry's column, shape and document."""
    is_whole = columns % _COLUMNS != _ITEMS
    fields = (columns[is_whole] // _COLUMNS) << _SHAPE_BITS + _DOC_BITS | docs[is_whole]
    in_order = np.sort(fields)
    several = in_order[1:][in_order[1:] == in_order[:-1]] | Shape.SEVERAL << _DOC_BITS
    shaped = fields | shapes[is_whole].astype(np.int64) << _DOC_BITS
    keys = _distinct(np.concatenate([fields, several, shaped])) >> _DOC_BITS
    keys, counts = np.unique(keys, return_counts=True)
    return {"shape_keys": keys, "shape_counts": counts.astype(np.uint32)}


def _distinct(keys: Array) -> Array:
    """`np.unique`, which for integers takes several times as long as this sort."""
    keys = np.sort(keys)
    distinct: Array = keys[np.diff(keys, prepend=-1) != 0]
    return distinct


def _encoded(texts: Iterable[str]) -> tuple[Array, Array]:
    """The texts as one array of bytes, and where each starts."""
    rows = [f"{text}\n".encode(errors="surrogatepass") for text in texts]
    return np.frombuffer(b"".join(rows), np.uint8), starts_of(rows)


def _decoded(data: Array) -> list[str]:
    return data.tobytes().decode(errors="surrogatepass").split("\n")[:-1]
