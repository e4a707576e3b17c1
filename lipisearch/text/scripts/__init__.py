"""The native scripts. Each is one TOML file in this folder; `devanagari.toml` explains the fields.

A script says how its characters are normalized and which canonical letters they stand for. None of
that depends on the language: Hindi and Marathi words in Devanagari get the same letters.
"""

import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import TypeVar

_Value = TypeVar("_Value")


@dataclass(frozen=True, eq=False)
class Script:
    name: str
    characters: str
    letters: dict[str, str]
    language: str | None = None
    is_defective: bool = False
    presentation_forms: str = ""
    respell: dict[str, str] = field(default_factory=dict)
    look_alikes: dict[str, str] = field(default_factory=dict)
    variants: dict[str, str] = field(default_factory=dict)
    alternations: dict[str, str] = field(default_factory=dict)
    stand_in_digits: str = ""
    visarga_prefixes: list[str] = field(default_factory=list)
    visarga_words: list[str] = field(default_factory=list)


SCRIPTS = {
    path.stem: Script(path.stem, **tomllib.loads(path.read_text(encoding="utf-8")))
    for path in sorted(Path(__file__).parent.glob("*.toml"))
}
_CHARACTERS = {script: f"[{script.characters}]" for script in SCRIPTS.values()}


@lru_cache(4096)
def _script_of(character: str) -> Script | None:
    if character.isascii():
        return None
    return next((x for x, pattern in _CHARACTERS.items() if re.match(pattern, character)), None)


@cache
def _others(known: frozenset[Script]) -> re.Pattern[str]:
    """Matches a character of any script but these."""
    characters = "".join(x.characters for x in SCRIPTS.values() if x not in known)
    return re.compile(f"[{characters}]" if characters else "(?!)")


@lru_cache(4096)
def _first_script(character: str) -> tuple[tuple[Script, ...], re.Pattern[str]]:
    """The character's script, if it has one, and a pattern for the characters of the others."""
    found = tuple(filter(None, [_script_of(character)]))
    return found, _others(frozenset(found))


def scripts_in(text: str) -> tuple[Script, ...]:
    """The native scripts that the text has characters of, in the order of their first ones."""
    found, others = _first_script(text[:1])
    start = 0
    while match := others.search(text, start):
        found, start = found + _first_script(match[0])[0], match.end()
        others = _others(frozenset(found))
    return found


def script_of(word: str) -> str | None:
    """The name of the native script in which the word starts, if any."""
    return script.name if (script := _script_of(word[:1])) else None


def language_of(word: str) -> str | None:
    """The code of the language that the word is taken for because of its script, if any."""
    return script.language if (script := _script_of(word[:1])) else None


def needs_models(one: str | None, other: str | None) -> bool:
    """Whether a word's letters in one native script say too little of its letters in the other.

    It is then romanized and read back.
    """
    if not one or not other or one == other:
        return False
    return SCRIPTS[one].is_defective or SCRIPTS[other].is_defective


def by_script(
    words: Sequence[str], convert: Callable[[Script | None, list[str]], Iterable[_Value]]
) -> list[_Value]:
    """Convert the words of each script in one call. The results are in the order of `words`."""
    scripts = [_script_of(word[:1]) for word in words]
    if len(set(scripts)) == 1:
        return list(convert(scripts[0], list(words)))
    results = {
        script: iter(
            convert(script, [w for w, x in zip(words, scripts, strict=True) if x is script])
        )
        for script in set(scripts)
    }
    return list(map(next, map(results.__getitem__, scripts)))
