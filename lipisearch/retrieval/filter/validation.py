"""Reading queries for one index, and refusing what would silently give another answer there."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Protocol

from lipisearch.errors import LipisearchError
from lipisearch.indexer.fields.catalog import FieldCatalog
from lipisearch.indexer.schema import NOT_METADATA, field_name
from lipisearch.limits import MAX_CONDITIONS, MAX_QUERY
from lipisearch.queries.syntax import Filter, Query, parse, parse_filters
from lipisearch.retrieval.filter.fields import DETECTED, names_of, selection_of

_SHORT_WORD = 4
_PLAIN = r"""[^\s:"“”'‘|=-]{1,60}"""
_BEFORE_WORD = re.compile(rf"(?<!\S)-?({_PLAIN}):({_PLAIN}) +({_PLAIN})(?!\S)")
_LAST_CLAUSE = re.compile(r'(?<!\S)(?:(?:OR|AND|NOT) +\S*|[^\s"“”]*["“][^"“”]*|\S+)$')


class HasFields(Protocol):
    @property
    def doc_count(self) -> int: ...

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
    shared = (
        _checked(index, parse_filters(filters, is_field, index.fields.advice))
        if filters
        else Query("")
    )

    def read(text: str, may_wait: bool) -> Query:
        try:
            query = _checked(index, parse(text, is_field, plain))
            cut = _cut_names(index.fields, text) if query.required or query.excluded else ()
            return query._replace(notes=(*query.notes, *cut)) if cut else query
        except LipisearchError as error:
            if not (may_wait and (last := _LAST_CLAUSE.search(text))) or len(text) > MAX_QUERY:
                raise
            rest = read(text[: last.start()], False)
            return rest._replace(notes=(*rest.notes, f"The end of the query is left out: {error}."))

    return [read(text, prefix).with_filters(shared, prefix) for text in texts]


def _is_field(index: HasFields, name: str) -> bool:
    return name in DETECTED or name in index.fields


def _cut_names(fields: FieldCatalog, text: str) -> list[str]:
    """A note for each filter that ends within a name, as `singer:kishore kumar` does."""
    notes = []
    for typed, first, second in _BEFORE_WORD.findall(text)[:MAX_CONDITIONS]:
        if (name := field_name(typed)) in fields and fields[name].type in ("name", "names"):
            names = names_of(fields[name], fields)
            if names and names.has_all([first, second]):
                notes.append(
                    f"The filter ends at the space, so {second} was searched as a word. "
                    f'For the whole name, write {name}:"{first} {second}".'
                )
    return notes


def _is_slip(name: str, field: str | None) -> bool:
    """Whether a name is a field's with one letter wrong, missing, extra or out of place.

    A short word with another letter, such as `dear` or `yeah`, is not taken for `year`.
    """
    if not field:
        return False
    wrong = max((Counter(name) - Counter(field)).total(), (Counter(field) - Counter(name)).total())
    is_other_word = wrong and len(name) == len(field) <= _SHORT_WORD
    return wrong <= 1 and name[0] == field[0] and not is_other_word


def _checked(index: HasFields, query: Query) -> Query:
    if not (query.required or query.excluded or query.unknown):
        return query
    fields, notes = index.fields, list(query.notes)
    for name, is_meant in query.unknown[:MAX_CONDITIONS]:
        if name in NOT_METADATA:
            problem = advice = f"documents cannot be filtered by their {name}"
        else:
            problem = f"no document has the field {name[:60]!r}"
            advice = f"{problem}; {fields.advice(name)}"
        if index.doc_count and (is_meant or _is_slip(name, fields.similar_name(name))):
            raise LipisearchError(advice)
        notes.append(f"{name[:60]}: was searched as a word, since {problem}.")
    for condition, _ in query.with_filters(Query(""), False).conditions():
        if isinstance(condition, Filter):
            selection_of(condition, fields)
    return query._replace(notes=tuple(notes))
