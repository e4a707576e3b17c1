"""Names by their sounds, so that all spellings of one name look alike.

This needs no model, so it is quick for a hundred thousand names, and the same in every language.
The rules are in `names.toml`.

| name | sounds | key |
|---|---|---|
| `Kishore`, `Kishor` | `kisor` | `kisor` |
| `किशोर` | `kisor_` | `kisor` |
| `கமல்` | `Qamal` | `kamal` |
| `R. D. Burman` | `.r. .d. burman` | `rdburmn` |
"""

import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import regex

from lipisearch.kernels.batch_cache import BatchCache
from lipisearch.text.letters import NAMES, letters_of
from lipisearch.text.normalization import normalized, plain_roman
from lipisearch.text.rules import Rules
from lipisearch.text.scripts import Script, by_script
from lipisearch.text.tokens import WORD, compiled_when_used

_BARE_CONSONANT = regex.compile(
    r"\p{InSC=Consonant}\p{InSC=Nukta}?+(?![\p{InSC=Vowel_Dependent}\p{InSC=Virama}])"
)
_SILENT = re.compile(
    r"""_ (?=[ ])                                 # the inherent vowel at the end of a word
      | (?<=[aeiou_][^aeiou_ \n]) _ (?=[^aeiou_ ] (?:[aeiou] | _[^aeiou_ ]_[ ]))  # or in हसरत
      | (?<=[dt]r|sn|pt|[^aeiou]y) a (?=[ ])      # as Roman names write it, in Mitra
    """,
    re.VERBOSE,
)
_NOT_IN_KEYS = re.compile(r"[.]|(?<!\d) | (?!\d)")
_WEAK_VOWEL = re.compile(r"(?<=[^aeiou \n])[ao](?=[^aeiou \n])")  # Bengali names often have o
_LOOSELY = str.maketrans("vyf", "bep")
_LIKELIEST = bytes.maketrans(b"QTPSWY*", b"ktpsui_")
"""A key takes one of the sounds that a script leaves open."""
_LONG_KEY = 7
"""Without its weak vowels a shorter name would be taken for others, as Anaadi for Aandhi."""
_DOUBLED = re.compile(r"([a-z])(?=\1)", re.IGNORECASE)
_AFTER_INITIAL = re.compile(r"\.(?=[^\W\d])")
_CODE = regex.compile(r"[0-9]++(?:(?:\.[0-9]++)++|[a-zA-Z](?!\w))")
_NAME_WORD = compiled_when_used(f"{_CODE.pattern}|{WORD.pattern}")


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def _rules(script: Script | None) -> Rules:
    tables = (script.name, "native", "common") if script else ("roman", "common")
    return Rules(rule for name in tables for rule in _file().get(name, {}).items())


@cache
def _spelling() -> Rules:
    return Rules(_file()["spelling"].items())


@cache
def _letter_sounds() -> list[str]:
    """By letter number."""
    return [_file()["letters"].get(name, name[0]) for name in NAMES]


def _by_rule(script: Script | None, words: list[str]) -> Iterable[str]:
    """A number is its digits, and a word of an unknown script is `?` and digits of its hash."""
    plain = ["" if script else plain_roman(word.replace(".", "")) for word in words]
    others = [word for word, roman in zip(words, plain, strict=True) if not roman]
    if script and "a" in script.letters:
        inherent = rf"\g<0>{script.letters['a'][0]}"
        respelled = _spelling()("\n".join(normalized("NFD", others)))
        others = _BARE_CONSONANT.sub(inherent, respelled).split("\n")
    table, rows = _letter_sounds(), letters_of(others) if others else ()
    spelled = (letters.decode("latin-1").translate(table) for letters in rows)
    text = "\n".join(roman or next(spelled) for roman in plain)
    return _rules(script)(text).split("\n")


@cache
def _usual_forms() -> dict[str, str]:
    """The sounds of each name that has a more usual form, and that form's sounds."""
    rows = (by_script([usual, *others], _by_rule) for usual, others in _file()["same"].items())
    return {other: usual for usual, *others in map(list, rows) for other in others}


@BatchCache
def word_sounds(words: list[str]) -> list[bytes]:
    """The sounds of each word, as ASCII letters."""
    usual, numerals = _usual_forms(), _file()["numerals"]

    def chosen(word: str, sounds: str) -> str:
        if word[0].isdigit() and _CODE.fullmatch(word):
            return word.lower().replace(".", "?")
        return numerals.get(word.lower()) or usual.get(sounds, sounds)

    return [x.encode() for x in map(chosen, words, by_script(words, _by_rule))]


def name_words(text: str) -> list[str]:
    """A dot ends an initial here, and is no sign of ITRANS. `1.5` and `8a` are one word each."""
    if text.isascii() and text.replace(" ", "").isalpha():
        return text.split()
    words: list[str] = _NAME_WORD.findall(_AFTER_INITIAL.sub(" ", text) if "." in text else text)
    return words


@BatchCache
def name_sounds(texts: list[str]) -> list[bytes]:
    """The sounds of each name, with a space after each word. Each commit asks for all again."""
    words = list(map(name_words, texts))
    sounds = iter(word_sounds(list(chain.from_iterable(words))))
    return [b" ".join([*islice(sounds, len(row)), b""]) for row in words]


def name_keys(texts: Sequence[str]) -> list[bytes]:
    """For each name, a key that it shares only with other spellings of it, in any script."""
    sounds = b"\n".join(name_sounds(texts)).translate(_LIKELIEST).decode()
    spoken = _SILENT.sub("", sounds).replace("_", "a")
    loose = _WEAK_VOWEL.sub("", spoken.replace(".", "")).lower().translate(_LOOSELY)
    strict, loose = (_DOUBLED.sub("", _NOT_IN_KEYS.sub("", x)) for x in (spoken, loose))
    pairs = zip(texts, strict.encode().split(b"\n"), loose.encode().split(b"\n"), strict=False)
    return [short if len(short) >= _LONG_KEY else full for _, full, short in pairs]
