"""The normal forms in which the models see words."""

import re
import unicodedata
from itertools import repeat
from typing import Literal

import regex

MAX_WORD_LETTERS = 40
"""Longer runs of Roman letters are not words, and are never transliterated."""

_LONGEST_NORMALIZED = 1000
_SCHOLARLY = str.maketrans({"ā": "aa", "ś": "sh", "ṣ": "sh", "ṃ": "n", "ṁ": "n"})
_IGNORED = regex.compile(r"[\p{M}\p{Cf}'’]+")
_STRETCHED = re.compile(r"(.)(?=\1\1)")
_INDIC_START = regex.compile(r"[\p{L}&&[\u0900-\u0DFF]]", regex.V1)
_FORMATTING = regex.compile(r"\p{Cf}+")


def normalize(form: Literal["NFC", "NFD", "NFKC"], word: str) -> str:
    """Unicode normalization, except of runs far longer than any word, where it is quadratic."""
    return unicodedata.normalize(form, word) if len(word) <= _LONGEST_NORMALIZED else word


def normalized(form: Literal["NFC", "NFD"], words: list[str]) -> list[str]:
    """Words without their joiners, normalized. Usually none has one, and none is very long."""
    if "".join(words).isprintable() and max(map(len, words), default=0) <= _LONGEST_NORMALIZED:
        return list(map(unicodedata.normalize, repeat(form), words))
    return [normalize(form, unformatted(word)) for word in words]


def plain_roman(word: str) -> str:
    """`word` in the letters a to z, unstretched; empty if it is not a Roman word."""
    plain = word.lower()
    if not (plain.isascii() and plain.isalpha()):
        if _INDIC_START.match(word):
            return ""
        plain = normalize("NFKC", word).lower().translate(_SCHOLARLY)
        plain = _IGNORED.sub("", normalize("NFD", plain))
        if not (plain.isascii() and plain.isalpha()):
            return ""
    return _STRETCHED.sub("", plain) if len(plain) <= MAX_WORD_LETTERS else ""


def plain_word(word: str) -> str:
    """A word of any script, without its case and the quirks of its encoding."""
    if word.isascii():
        return word.lower()
    return plain_native(normalize("NFKC", word).casefold()).replace("’", "'")


def plain_native(word: str) -> str:
    """`word` in NFC, without joiners."""
    return normalize("NFC", unformatted(word))


def unformatted(word: str) -> str:
    return word if word.isprintable() else _FORMATTING.sub("", word)
