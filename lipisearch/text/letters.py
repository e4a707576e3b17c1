"""Canonical letters: one alphabet of sounds into which every script is converted.

| word | letters |
|---|---|
| `किताब` | k i t aa b |
| `सुंदर`, `सुन्दर` | s u n d r |
| `গাড়ি` | g aa r i |
| `அன்பு` | a n p u |
| `دوستی` | d o s t ii |
| `१९`, `১৯`, `19` | 1 9 |
| `1,000` | 1 0 0 0 |
"""

import re
import tomllib
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from lipisearch.text.normalization import digits_of, normalized, plain_word
from lipisearch.text.rules import Rules
from lipisearch.text.scripts import Script, by_script
from lipisearch.text.tokens import EMOJI

DIGITS = tuple("0123456789")
NUMBERS: dict[str, int] = {name: number for number, name in enumerate(("?", *DIGITS))}
NUMBERS |= tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
NAMES = tuple(sorted(NUMBERS, key=NUMBERS.__getitem__))
"""By letter number."""
LETTERS = 85
"""Letter numbers are below this, so that a byte can hold a letter in any of three positions."""
WORD_START, LINE_START = LETTERS, 2 * LETTERS
"""A text is stored as one byte a letter. `WORD_START` is added to the first letter of a word, or
`LINE_START` if that word starts a line. So a byte's letter is `byte % LETTERS`."""
_SEPARATOR = b"\xff"
_NAMED_LETTER, _PRIVATE_USE = re.compile("/([a-z]+)/"), 0xE000


def letters_of(words: Sequence[str]) -> list[bytes]:
    """The letter numbers of each word. Every word has at least one."""
    return by_script(words, _letters)


def _letters(script: Script | None, words: list[str]) -> Iterable[bytes]:
    if script is None:
        return map(_other, words)
    respell, table = _tables(script)
    text = respell("\n".join(normalized("NFD", words))).translate(table)
    return [letters or b"\0" for letters in text.encode("latin-1").split(_SEPARATOR)]


@cache
def _tables(script: Script) -> tuple[Rules, dict[int, int | None]]:
    """A script's respelling rules, and its characters' letter numbers for `str.translate`."""
    table = defaultdict[int, int | None](lambda: None, {ord("\n"): _SEPARATOR[0]})
    for name, characters in script.letters.items():
        table.update(dict.fromkeys(map(ord, characters), NUMBERS[name]))
    table.update({_PRIVATE_USE + number: number for number in NUMBERS.values()})
    return Rules((_as_characters(x), _as_characters(y)) for x, y in script.respell.items()), table


def _as_characters(rule: str) -> str:
    """A rule may name a canonical letter, as in `/kh/`. A private-use character stands for it."""
    return _NAMED_LETTER.sub(lambda name: chr(_PRIVATE_USE + NUMBERS[name[1]]), rule)


def _other(word: str) -> bytes:
    """A number is its digits. A word of an unknown script is letter 0 and four digits of its hash.

    An emoji is letter 0 alone, so that it adds little distance between the words around it.
    """
    if digits := digits_of(word):
        return bytes(NUMBERS[DIGITS[int(digit)]] for digit in digits)
    if EMOJI.match(word):
        return b"\0"
    return b"\0" + _other(f"{zlib.crc32(plain_word(word).encode()) % 10_000:04}")
