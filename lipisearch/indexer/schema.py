"""Metadata as filters see it: fields with numbers, and fields with words."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from lipisearch.indexer.analysis.terms import FIELD, SOUND_FOLD, string_terms
from lipisearch.kernels.batch_cache import BatchCache
from lipisearch.kernels.compiler import Array
from lipisearch.text.letters import letters_of
from lipisearch.text.normalization import digits_of, plain_word
from lipisearch.text.scripts import script_of
from lipisearch.text.tokens import WORD

NUMBER = r"[-+]?\d+(?:\.\d+)?"
_NUMBER = re.compile(NUMBER)
_LONGEST_NAME = 200
"""A field with a longer name is stored, but not indexed: no one would type it in a filter."""
NOT_METADATA = ("id", "title", "text")

Entry = tuple[str, str, bool]
"""A field's name, one of its values as text, and whether that is an item of an array."""
Field = tuple[str, str | float]
"""A name, and one of its values."""


@lru_cache(1024)
def field_name(name: str) -> str:
    """The name that filters use: `Music Director` becomes `music_director`."""
    return "_".join(plain_word(name).split())


def metadata_of(record: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in record.items() if name not in NOT_METADATA}


def entries_of(record: Mapping[str, Any]) -> Iterator[Entry]:
    """The metadata, flattened. An array gives an entry for each item, an object `outer.inner`."""
    pending = [(name, value, False) for name, value in metadata_of(record).items()]
    while pending:
        name, value, is_item = pending.pop()
        if type(value) is not str:
            if isinstance(value, Mapping) and len(str(name)) <= _LONGEST_NAME:
                pending += ((f"{name}.{inner}", item, is_item) for inner, item in value.items())
                continue
            if isinstance(value, list | tuple):
                pending += ((name, item, True) for item in value)
                continue
            value = _written(value)
        if len(name := str(name)) <= _LONGEST_NAME and (text := tidy(value)):
            yield field_name(name), text, is_item


def tidy(text: str) -> str:
    """A value with single spaces. A line break, which may separate names, becomes a semicolon."""
    if text.isprintable():
        return " ".join(text.split())
    return "; ".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


def _written(value: object) -> str:
    """A program that met a missing value writes NaN for it, and 1977.0 for the year beside it."""
    if isinstance(value, float):
        return float.__repr__(value).removesuffix(".0") if math.isfinite(value) else ""
    return "" if value is None else str(value)


def fields_of(record: Mapping[str, Any]) -> Iterator[Field]:
    """The metadata, flattened. A list gives a field for each item, and an object `outer.inner`."""
    pending = list(metadata_of(record).items())
    while pending:
        name, value = pending.pop()
        if len(str(name)) > _LONGEST_NAME:
            continue
        if isinstance(value, Mapping):
            pending += ((f"{name}.{inner}", item) for inner, item in value.items())
        elif isinstance(value, list | tuple):
            pending += ((name, item) for item in value)
        elif value is not None and (text := str(value).strip()):
            number = float(value) if isinstance(value, float) else number_of(text)
            if math.isfinite(number) or not isinstance(value, float):
                yield field_name(str(name)), number if math.isfinite(number) else text


def number_of(text: str) -> float:
    """The number that `text` is, in any script's digits; otherwise NaN."""
    return float(text) if _NUMBER.fullmatch(text) else math.nan


def word_key(word: str) -> str:
    """What a word of a value is indexed by: its sound if it is native, else its spelling.

    Roman values are not transliterated. They are often codes, and `red` must not match `read`.
    """
    if script_of(word) or digits_of(word):
        return bytes(filter(None, SOUND_FOLD[list(letters_of([word])[0])].tolist())).hex(":") + ":"
    return plain_word(word)


def field_terms(pairs: Iterable[tuple[str, str]]) -> Array:
    """A term for each field name and word key. The empty key stands for having the field."""
    return string_terms([f"{name}\n{key}" for name, key in pairs], FIELD)


def name_term(name: str) -> Array:
    """The one term of every document that has this field."""
    return field_terms([(name, "")])


_word_keys = BatchCache(lambda words: map(word_key, words))


def terms_of(fields: list[Field]) -> list[list[int]]:
    """Each field's terms: that of its name, and one for each word of its value."""
    words = [WORD.findall(value if isinstance(value, str) else "") for _, value in fields]
    keys = iter(_word_keys(list(chain.from_iterable(words))))
    pairs = (
        (name, key)
        for (name, _), row in zip(fields, words, strict=True)
        for key in ("", *islice(keys, len(row)))
    )
    terms = iter(field_terms(pairs).tolist())
    return [list(islice(terms, 1 + len(row))) for row in words]
