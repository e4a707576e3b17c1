"""Normalization: one form for all the ways in which a word may be encoded or capitalized."""

import re
import unicodedata
from functools import cache
from itertools import repeat
from typing import Literal

import regex

from lipisearch.text.rules import Rules
from lipisearch.text.schemes import everyday_spelling
from lipisearch.text.scripts import Script, scripts_in

MAX_WORD_LETTERS = 40
"""Longer runs of Roman letters are not words, and are never transliterated."""

_LONGEST_NORMALIZED = 1000
_IGNORED = regex.compile(r"[\p{M}\p{Cf}'’]+")
_STRETCHED = re.compile(r"(.)(?=\1\1)")
_INDIC_START = regex.compile(r"[\p{L}&&[\u0900-\u0DFF]]", regex.V1)
_FORMATTING = regex.compile(r"\p{Cf}+")
_STYLES = regex.compile(r"[\p{Variation_Selector}\p{Emoji_Modifier}]")


class _ScriptRules:
    """One script's rules. A text pays only for those of the scripts that it has."""

    def __init__(self, script: Script) -> None:
        look_alikes, forms = script.look_alikes.items(), script.presentation_forms
        self.presentation_forms = re.compile(f"[{forms}]+") if forms else None
        self.without_joiner = Rules(rule for rule in look_alikes if r"\u200D" in rule[0])
        self.usual_encoding = Rules(look_alikes)
        self.one_variant = Rules(script.variants.items())


_rules = cache(_ScriptRules)


def normalize(form: Literal["NFC", "NFD", "NFKC"], word: str) -> str:
    """Unicode normalization, except of runs far longer than any word, where it is quadratic."""
    return unicodedata.normalize(form, word) if len(word) <= _LONGEST_NORMALIZED else word


def normalized(form: Literal["NFC", "NFD"], words: list[str]) -> list[str]:
    """Like `plain_native` for many words at once, in either form. No word may have a line break."""
    lines = _unformatted("\n".join(words)).split("\n") if words else []
    if max(map(len, lines), default=0) <= _LONGEST_NORMALIZED:
        return list(map(unicodedata.normalize, repeat(form), lines))
    return [normalize(form, word) for word in lines]


def plain_roman(word: str) -> str:
    """`word` in the letters a to z, with no letter three times in a row; empty if not Roman."""
    plain = word.lower()
    if not (word.isascii() and word.isalpha() and word[1:] == plain[1:]):
        if _INDIC_START.match(word) or len(word) > _LONGEST_NORMALIZED:
            return ""
        plain = everyday_spelling(normalize("NFKC", word)).lower()
        plain = _IGNORED.sub("", normalize("NFD", plain))
        if not (plain.isascii() and plain.isalpha()):
            return ""
    return _STRETCHED.sub("", plain) if len(plain) <= MAX_WORD_LETTERS else ""


def plain_word(word: str) -> str:
    """A word of any script, without its case and the quirks of its encoding."""
    if word.isascii():
        return word.lower()
    plain = plain_native(normalize("NFKC", word).casefold()).replace("’", "'")
    return _STYLES.sub("", plain) or plain


def plain_native(word: str) -> str:
    """`word` in NFC, without joiners, and with look-alike sequences in their usual encoding."""
    return normalize("NFC", _unformatted(word))


def variant_keys(words: list[str]) -> list[str]:
    """For each native word, a form that it shares only with other spellings of that word."""
    text = "\n".join(normalized("NFD", words)).replace("'", "").replace("’", "")
    for script in scripts_in(text):
        text = _rules(script).one_variant(text)
    return text.split("\n") if words else []


def alternations(word: str) -> list[str]:
    """The other spellings of a native word that have other canonical letters: `लिये` for `लिए`."""
    word = plain_native(word)
    rules = (rule for script in scripts_in(word) for rule in script.alternations.items())
    return [other for old, new in rules if (other := re.sub(old, new, word)) != word]


def digits_of(word: str) -> str:
    """A number without the commas that group its digits; empty if the word is no number."""
    digits = word.replace(",", "")
    return digits if digits.isdecimal() else ""


def _unformatted(text: str) -> str:
    """Joiners can hide a look-alike, so they are removed first, except where a rule needs one."""
    scripts = scripts_in(text)
    if not text.isprintable() and _FORMATTING.search(text):
        for script in scripts:
            text = _rules(script).without_joiner(text)
        text = _FORMATTING.sub("", text)
    for rules in map(_rules, scripts):
        if rules.presentation_forms:
            text = rules.presentation_forms.sub(lambda forms: normalize("NFKC", forms[0]), text)
        text = rules.usual_encoding(text)
    return text
