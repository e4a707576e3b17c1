"""The normal forms in which the models see words."""

import unicodedata

import regex

MAX_WORD_LETTERS = 40
"""Longer runs of Roman letters are not words, and are never transliterated."""

_SCHOLARLY = str.maketrans({"ā": "aa", "ś": "sh", "ṣ": "sh", "ṃ": "n", "ṁ": "n"})
_IGNORED = regex.compile(r"[\p{M}\p{Cf}'’]+")
_STRETCHED = regex.compile(r"(.)\1{2,}")
_FORMATTING = regex.compile(r"\p{Cf}+")


def plain_roman(word: str) -> str:
    """`word` in the letters a to z, unstretched; empty if it is not a Roman word."""
    plain = word.lower()
    if not (plain.isascii() and plain.isalpha()):
        plain = unicodedata.normalize("NFKC", word).lower().translate(_SCHOLARLY)
        plain = _IGNORED.sub("", unicodedata.normalize("NFD", plain))
        if not (plain.isascii() and plain.isalpha()):
            return ""
    return _STRETCHED.sub(r"\1\1", plain) if len(plain) <= MAX_WORD_LETTERS else ""


def plain_native(word: str) -> str:
    """`word` in NFC, without joiners."""
    return unicodedata.normalize("NFC", word if word.isprintable() else _FORMATTING.sub("", word))
