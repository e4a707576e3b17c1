"""The terms of metadata. Each is the hash of a field's name and of a key.

| key | is in the documents where the field | `Lata, Rafi` |
|---|---|---|
| empty | has any value | |
| `=` and a text | has this value, whatever its case | `=lata, rafi` |
| `,` and a text | has this item, or this value if that is no list | `,lata` and `,rafi` |
| a word's key | has this word | `lata` and `rafi` |
"""

from collections.abc import Iterable
from enum import IntEnum

from lipisearch.indexer.analysis.terms import FIELD, SOUND_FOLD, string_terms
from lipisearch.kernels.compiler import Array
from lipisearch.text.letters import letters_of
from lipisearch.text.normalization import digits_of, plain_word
from lipisearch.text.scripts import script_of


class Scale(IntEnum):
    """The kinds of number that a value may have. A range is on one of them."""

    NUMBER = 0
    DATE = 1
    DAY_FIRST = 2  # this and the next are the two readings of a date such as 03/04/2020
    MONTH_FIRST = 3


def word_key(word: str) -> str:
    """What a word of a value is indexed by: its sound if it is native, else its spelling.

    Roman values are not transliterated. They are often codes, and `red` must not match `read`.
    """
    if script_of(word) or digits_of(word):
        return bytes(filter(None, SOUND_FOLD[list(letters_of([word])[0])].tolist())).hex(":") + ":"
    return plain_word(word)


def text_key(text: str, is_item: bool) -> str:
    return ("," if is_item else "=") + plain_word(text)


def field_terms(pairs: Iterable[tuple[str, str]]) -> Array:
    """A term for each field name and key."""
    return string_terms([f"{name}\n{key}" for name, key in pairs], FIELD)


def name_term(name: str) -> Array:
    """The one term of every document that has this field."""
    return field_terms([(name, "")])


def text_terms(name: str, texts: Iterable[str], are_items: bool) -> Array:
    start = f"{name}\n{text_key('', are_items)}"
    return string_terms([start + text for text in map(plain_word, texts)], FIELD)


def scale_term(name: str, scale: Scale) -> int:
    """Names one scale of a field, for a back end that keeps the numbers of all fields together."""
    return int(field_terms([(name, f"#{scale:d}")])[0])
