"""Reading queries for one index, and refusing what would silently give another answer there."""

import re
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Protocol

from lipisearch.errors import LipisearchError
from lipisearch.indexer.fields.catalog import FieldCatalog
from lipisearch.limits import MAX_CONDITIONS, MAX_QUERY
from lipisearch.queries.syntax import Filter, Query, parse, parse_filters
from lipisearch.retrieval.filter.fields import DETECTED, selection_of

_MISSPELLED = 0.8
"""A name this close to a field's, by `difflib`, is taken for a slip and not for a word."""
_LAST_CLAUSE = re.compile(r'(?<!\S)(?:[^\s"“”]*["“][^"“”]*|\S+)$')


class HasFields(Protocol):
    @property
    def fields(self) -> FieldCatalog: ...


def read_queries(
    index: HasFields,
    texts: Iterable[str],
    filters: Sequence[str] = (),
    plain: bool = False,
    prefix: bool = False,
) -> list[Query]:
    """Parse each text, and add the `filters` to it.

    With `prefix`, a last clause that cannot be understood is left out, as it is still being typed.
    """
    is_field = partial(_is_field, index)
    shared = _checked(index, parse_filters(filters, is_field)) if filters else Query("")

    def read(text: str, may_wait: bool) -> Query:
        try:
            return _checked(index, parse(text, is_field, plain))
        except LipisearchError as error:
            if not (may_wait and (last := _LAST_CLAUSE.search(text))) or len(text) > MAX_QUERY:
                raise
            rest = read(text[: last.start()], False)
            return rest._replace(notes=(*rest.notes, f"The end of the query is left out: {error}."))

    return [read(text, prefix).with_filters(shared, prefix) for text in texts]


def _is_field(index: HasFields, name: str) -> bool:
    return name in DETECTED or name in index.fields


def _checked(index: HasFields, query: Query) -> Query:
    if not (query.required or query.excluded or query.unknown):
        return query
    fields, notes = index.fields, list(query.notes)
    for name, is_meant in query.unknown[:MAX_CONDITIONS]:
        if is_meant or fields.similar_name(name, _MISSPELLED):
            raise LipisearchError(f"no document has the field {name[:60]!r}; {fields.advice(name)}")
        notes.append(f"No document has the field {name[:60]!r}, so it was searched as a word.")
    for condition, _ in query.with_filters(Query(""), False).conditions():
        if isinstance(condition, Filter):
            selection_of(condition, fields)
    return query._replace(notes=tuple(notes))


def check_filters(index: HasFields, scorer: object, query: Query) -> None:
    _checked(index, query)
