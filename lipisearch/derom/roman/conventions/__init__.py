"""Each language's convention: the Roman spellings that it allows for each sound of a word.

A convention is one TOML file in this folder; `brahmic.toml` explains the fields. It first rewrites
a word as *sounds*, with one character for each. For the Brahmic scripts those are Devanagari's
consonants and full vowels, and `ə` for the vowel that a consonant has when no sign follows it.

| word | sounds | spellings |
|---|---|---|
| `कमल` | `क ə म ə ल ə` | `k a m (a or none) l (none or a)` |
| `ভোরের` | `भ ओ र ए र ə` | `bh o r e r (none or o)` |
"""

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged
from lipisearch.text.rules import Rules
from lipisearch.text.scripts import SCRIPTS

_FOLDER = Path(__file__).parent
INHERENT_VOWEL = "ə"
_CONSONANTS, _VOWELS = "क-ह\u0958-\u095f", "ऄ-औॠॡॲ"
_CLASSES = {"C": _CONSONANTS, "V": f"ə{_VOWELS}"}
_ESCAPE = re.compile(r"\\u(....)")
_DEVANAGARI, _BLOCK, _LAST_BLOCK_END = 0x900, 0x80, 0xD80
_ONTO_DEVANAGARI = {x: _DEVANAGARI + x % _BLOCK for x in range(_DEVANAGARI, _LAST_BLOCK_END)}
"""Unicode gives a letter the same place in the block of each Brahmic script."""
_NUKTA_LETTERS = {unicodedata.normalize("NFD", chr(x)): chr(x) for x in range(0x958, 0x960)}
_FULL_VOWELS = str.maketrans("ािीुूृॄॅॆेैॉॊोौ", "आइईउऊऋॠऍऎएऐऑऒओऔ")
_sounds_of_letters = Rules(
    [
        *_NUKTA_LETTERS.items(),
        ("\u093c", ""),
        (f"(?<=[{_CONSONANTS}])(?![\u093e-\u094d])", "ə"),
        ("\u094d(?!$)|\u200c", ""),
    ]
)

_LOOSE = {"ee": "i", "oo": "a", "o": "a", "u": "a", "uu": "a", "w": "v", "bh": "v", "sh": "s"}
_LOOSE |= {"ph": "f", "chh": "c", "cch": "c", "ch": "c", "z": "j"}
_LOOSE_SOUND = re.compile("|".join([*sorted(_LOOSE, key=len, reverse=True), r"(.)\1"]))


class Choices(NamedTuple):
    """A batch of words, with the spellings that each of their sounds may have."""

    sounds: Ragged
    """Each word's code points."""
    rows: Array
    """For each of `sounds.values`, its row of `spellings`."""
    spellings: Array
    """By row, choice and letter: ASCII codes, padded with zeros. The usual choice comes first."""
    counts: Array
    """The number of choices in each row."""


def spelling_table(rows: list[list[str]]) -> tuple[Array, Array]:
    """The `spellings` and `counts` of `Choices`."""
    width = max(map(len, rows))
    strings = np.array([row + [""] * (width - len(row)) for row in rows], "S")
    return strings.view(np.uint8).reshape(*strings.shape, -1), np.array(list(map(len, rows)))


def loosely(roman: str) -> str:
    """One form for the spellings that differ only in their conventions, and not in their sounds."""
    return _LOOSE_SOUND.sub(lambda x: _LOOSE.get(x[0], x[0][0]), roman)


def sound_pattern(pattern: str) -> re.Pattern[str]:
    """A regular expression over sounds, from one in any Brahmic script with the classes C and V."""
    plain = _ESCAPE.sub(lambda x: chr(int(x[1], 16)), pattern).translate(_ONTO_DEVANAGARI)
    return re.compile(re.sub("[CV]", lambda x: _CLASSES[x[0]], plain), re.MULTILINE)


class Convention:
    def __init__(self, name: str) -> None:
        tables = _tables(name)
        self.odds: dict[str, float] = tables["odds"]
        self.stand_ins = str.maketrans(tables["stand_ins"])
        self._respell = Rules(tables["respell"].items())
        self._letters = {
            ord(sound): row
            for row, sounds in enumerate(tables["letters"], 1)
            for sound in sounds.translate(_ONTO_DEVANAGARI)
        }
        self._contexts = sound_pattern("|".join(f"({x})" for x in tables["contexts"]))
        listed = ["", *tables["letters"].values(), *tables["contexts"].values()]
        self.spellings = [x.split("|") for x in listed]
        """The rows of choices: a silent one, then those of the letters and of the contexts."""
        self._table = spelling_table(self.spellings)
        self._first_context = len(tables["letters"])

    def sounds(self, words: list[str]) -> list[str]:
        """The sounds of words in `plain_native` form."""
        text = self._respell("\n".join(words)).translate(_ONTO_DEVANAGARI)
        return _sounds_of_letters(text).translate(_FULL_VOWELS).split("\n") if words else []

    def choices(self, words: list[str]) -> Choices:
        text = "\n".join(sounds := self.sounds(words))
        rows = np.array([self._letters.get(ord(sound), 0) for sound in text], np.int64)
        for match in self._contexts.finditer(text):
            rows[match.start() : match.end()] = 0
            rows[match.start()] = self._first_context + (match.lastindex or 0)
        is_sound = Ragged.of_strings([text]).values != ord("\n")
        return Choices(Ragged.of_strings(sounds), rows[is_sound], *self._table)


def _tables(name: str) -> dict[str, dict[str, Any]]:
    """A file's tables, completed from the file that it is `like`."""
    own: dict[str, Any] = tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))
    base = _tables(own["like"]) if "like" in own else {}
    keys = ("odds", "stand_ins", "respell", "letters")
    contexts = own.get("contexts", {})
    contexts |= {x: y for x, y in base.get("contexts", {}).items() if x not in contexts}
    return {key: base.get(key, {}) | own.get(key, {}) for key in keys} | {"contexts": contexts}


@cache
def convention_of(script: str, lang: str | None = None) -> Convention:
    """The language's convention or, if it has none, that of the script."""
    names = (lang, SCRIPTS[script].language, script, "brahmic")
    return Convention(next(x for x in names if x and (_FOLDER / f"{x}.toml").exists()))
