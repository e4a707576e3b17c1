"""Which documents pass a filter. The field's type decides what the filter's value means."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from typing import TypeVar

import numpy as np

from lipisearch.errors import LipisearchError
from lipisearch.indexer.fields.analysis import shortened
from lipisearch.indexer.fields.catalog import FEW_VALUES, FieldCatalog
from lipisearch.indexer.fields.dates import parse_span
from lipisearch.indexer.fields.field import Field
from lipisearch.indexer.fields.numbers import ascii_digits
from lipisearch.indexer.fields.shapes import NUMBERS, Shape, read
from lipisearch.indexer.fields.terms import name_term, text_terms
from lipisearch.indexer.schema import tidy
from lipisearch.queries.conditions import Filter, Value
from lipisearch.retrieval.filter.intervals import (
    Interval,
    date_period,
    interval_of,
    number_period,
    year_period,
)
from lipisearch.retrieval.filter.languages import DETECTED, code_of, refusal, written_in
from lipisearch.retrieval.filter.names import FieldNames, with_words
from lipisearch.retrieval.filter.ranges import between, dates_in, numbers_in
from lipisearch.retrieval.filter.selection import Documents, FieldLookup, Selection, any_of
from lipisearch.text.normalization import plain_word
from lipisearch.text.tokens import WORD

__all__ = ["DETECTED", "FieldLookup", "names_of", "passing", "selection_of"]

_Set = TypeVar("_Set", bound=Documents)

_COMPARISON = re.compile(r"(?:[<>≤≥]|=[<>]).*|[^\s.]*\.\.[^\s.]*|[\[{]\S+ (?i:to) \S+[\]}]")
_NOT_UNDERSTOOD = {
    r".*\*.*|\w+\?\w+": "there are no wildcards",
    r".*(?:~\d*|\^[\d.]+)": "there is no fuzziness or boost to set",
    r"[-!]\D.*|NOT .*": "an exclusion has its minus sign before the field's name",
    r"\([^)]*|[^(]*\)|\(.*[,|].*\)": "brackets do not group, and alternatives are written a|b",
    r".*(?:&&| AND | NOT ).*": "for two values at once, give two filters",
}
_LONGEST_CHECKED = 300
_FORMS = {
    "number": "a number, a comparison such as >1990, or a range such as 1960..1969",
    "date": "a date such as 2020-06-30 or 2020-06, a comparison such as >2020-06-30, or a range "
    "such as 2020-01-01..2020-06-30",
}


def passing(
    condition: Filter, fields: FieldCatalog, parts: Sequence[FieldLookup[_Set]]
) -> list[_Set]:
    """The documents of each part that pass the filter."""
    selection = selection_of(condition, fields)
    return [selection.found_in(part) for part in parts]


def selection_of(condition: Filter, fields: FieldCatalog) -> Selection:
    """Raises an error for a value that means nothing in its field."""
    return fields.recent(condition, lambda: any_of(_select(x, fields) for x in condition.values))


def names_of(field: Field, fields: FieldCatalog) -> FieldNames | None:
    """The names of a field, or None if it has too many."""
    if not (values := fields.values_within(field.name, field.is_split)):
        return None
    return fields.kept((FieldNames, field.name), partial(FieldNames, field, values))


def _select(value: Value, fields: FieldCatalog) -> Selection:
    value = value._replace(text=tidy(value.text))
    if value.field not in DETECTED:
        return _in_field(value, fields[value.field], fields)
    if code := code_of(value.field, value.text):
        found = written_in(value.field, code, fields)
    else:
        found = (
            _in_field(value, fields[value.field], fields) if value.field in fields else Selection()
        )
    if found.detected or found.ranges or _has_any(value.field, found, fields):
        return found
    raise refusal(value.field, value.text)


def _in_field(value: Value, field: Field, fields: FieldCatalog) -> Selection:
    if value.is_exact:
        return _exactly(value.text, field, fields)
    if value.text == "*" and not value.is_quoted:
        return Selection(name_term(field.name))
    if field.is_numeric:
        return _numeric(value, field, fields)
    as_written = _as_written(value.text, field)
    if not value.is_quoted:
        is_comparison = _COMPARISON.fullmatch(value.text)
        interval = interval_of(value.text, number_period) if field.census.count(*NUMBERS) else None
        may_range = field.type != "code" or field.census.has_numbers  # 12-34 may be a code
        is_range = interval and interval.low != interval.high and may_range
        reason = _reason_against(value.text[:_LONGEST_CHECKED], field)
        if (is_comparison or is_range or reason) and not _has_any(field.name, as_written, fields):
            if interval:
                return any_of([as_written, numbers_in(interval, field, fields)])
            raise _refusal(value, reason or f"the field has {_plural(field)}, which have no order")
    is_flag = field.census.has_flags and read(value.text.upper()).shape == Shape.FLAG
    if field.type == "code" or (is_flag and _has_any(field.name, as_written, fields)):
        return as_written
    if _is_address(value.text, as_written, field, fields):
        return as_written
    if field.type != "text" and (names := names_of(field, fields)):
        return any_of([as_written, names.matching(value.text)])
    return any_of([as_written, with_words(field.name, value.text, fields)])


def _is_address(text: str, as_written: Selection, field: Field, fields: FieldCatalog) -> bool:
    """Whether a text is an e-mail address, or a link that some document has. Another with the same
    words leads elsewhere."""
    if not field.census.count(Shape.LINK) or read(text).shape != Shape.LINK:
        return False
    is_mail = "@" in text and "/" not in text and field.census.fraction(Shape.LINK) == 1
    return is_mail or _has_any(field.name, as_written, fields)


def _exactly(text: str, field: Field, fields: FieldCatalog) -> Selection:
    """The values that have the same `Field.keys` as `text`."""
    found = Selection(text_terms(field.name, [shortened(text)], field.is_split))
    if field.type in ("name", "names") and (names := names_of(field, fields)):
        return any_of([found, names.spelled(text)])
    if not field.is_numeric:
        return found
    if span := parse_span(text):
        return _spans(field, fields, Interval(Decimal(span[0]), Decimal(span[1])), exactly=True)
    if read(text).shape == Shape.LONG_NUMBER and (number := number_period(text)):
        is_few = fields.values_within(field.name, False, FEW_VALUES)
        return numbers_in(number, field, fields) if is_few else found
    return found if math.isnan(x := field.number_of(text)) else between(field, x, x)


def _numeric(value: Value, field: Field, fields: FieldCatalog) -> Selection:
    text, as_written = value.text, _as_written(value.text, field)
    shape = read(text).shape
    if shape == Shape.LONG_NUMBER and text[-1].isdecimal():
        return _exactly(text, field, fields)
    if shape in (Shape.TWO_DIGITS, Shape.PADDED) and field.census.count(shape):
        return as_written
    if field.type == "date":
        dates = interval_of(text, partial(date_period, field.order), are_years=True)
        found = dates_in(dates, field) if dates else None
    else:
        in_years = partial(year_period, may_be_short=field.census.is_called_year)
        numbers = interval_of(text, in_years if field.is_year else number_period, field.is_year)
        found = numbers_in(numbers, field, fields) if numbers else None
    if found and shape == Shape.SPAN and (years := year_period(text)):
        return any_of([found, _spans(field, fields, years)])
    if found:  # a number may also be an item of a list
        return any_of([found, as_written]) if shape in NUMBERS else found
    if not re.search(r"[\d<>≤≥=]", text) and _has_remark(field, text, fields):
        return any_of([as_written, with_words(field.name, text, fields)])
    if _has_any(field.name, as_written, fields):
        return as_written
    raise _refusal(value, f"the field takes {_FORMS[field.type]}")


def _has_remark(field: Field, text: str, fields: FieldCatalog) -> bool:
    """Whether a value of a numeric field has these words, as `1972 (not released)` does."""
    words = set(WORD.findall(plain_word(text)))
    values = fields.values_within(field.name, False, FEW_VALUES)
    remarks = (
        plain_word(each) for each in (values.texts if values else ()) if not each.isdecimal()
    )
    return bool(words) and any(words <= set(WORD.findall(remark)) for remark in remarks)


def _spans(
    field: Field, fields: FieldCatalog, years: Interval[Decimal], exactly: bool = False
) -> Selection:
    """The values such as `1940s` that lie within these years, or that are `exactly` these."""
    if not (field.census.count(Shape.SPAN) and (values := fields.values_within(field.name, False))):
        return Selection()
    spans = [(row, span) for row, text in enumerate(values.texts) if (span := parse_span(text))]
    if exactly:
        rows = [row for row, span in spans if tuple(map(Decimal, span)) == (years.low, years.high)]
    else:
        rows = [row for row, span in spans if all(years.holds(Decimal(end)) for end in span)]
    return Selection(values.terms[rows])


def _as_written(text: str, field: Field) -> Selection:
    """The values and items that are this text, whatever their case."""
    texts = {shortened(text), shortened(ascii_digits(text))}
    return Selection(np.concatenate([text_terms(field.name, texts, x) for x in (False, True)]))


def _has_any(name: str, selection: Selection, fields: FieldCatalog) -> bool:
    """Whether a field is known to have a value with one of the selection's terms."""
    if not (name in fields and len(selection.terms)):
        return False
    readings = (fields.values_within(name, split, FEW_VALUES) for split in (True, False))
    return any(values and np.isin(selection.terms, values.terms).any() for values in readings)


def _reason_against(text: str, field: Field) -> str | None:
    if field.type == "names" and " or " in text:
        return "alternatives are written a|b"
    reasons = (why for pattern, why in _NOT_UNDERSTOOD.items() if re.fullmatch(pattern, text))
    return next(reasons, None)


def _plural(field: Field) -> str:
    return {"code": "codes", "text": "texts"}.get(field.type, "names")


def _refusal(value: Value, reason: str) -> LipisearchError:
    return LipisearchError(f"{f'{value.field}:{value.text}'[:80]!r} is not understood: {reason}")
