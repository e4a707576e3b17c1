"""The Indic languages. Each is one TOML file in this folder; `hi.toml` explains the fields."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lipisearch.errors import LipisearchError
from lipisearch.text.scripts import SCRIPTS, script_of

ENGLISH = "en"


@dataclass(frozen=True, eq=False)
class Language:
    code: str
    name: str
    scripts: list[str]
    snowball: str = ""
    inflections: list[str] = field(default_factory=list)
    agglutinative: bool = False
    head_start: float = -6.0
    read_as: str = ""
    endings: list[str] = field(default_factory=list)
    suffixes: dict[str, str] = field(default_factory=dict)
    links: dict[str, dict[str, str]] = field(default_factory=dict)
    repetition: str = " "
    header_words: list[str] = field(default_factory=list)
    train: dict[str, Any] = field(default_factory=dict)

    @property
    def characters(self) -> str:
        """The letters and signs of its scripts, to go between a regular expression's brackets."""
        return "".join(SCRIPTS[name].characters for name in self.scripts)

    def writes(self, word: str) -> bool:
        """Whether the word is in one of this language's scripts."""
        return script_of(word) in self.scripts


LANGUAGES = {
    path.stem: Language(path.stem, **tomllib.loads(path.read_text(encoding="utf-8")))
    for path in sorted(Path(__file__).parent.glob("*.toml"))
}
"""By code. A language's position here changes when another is added, so only codes are stored."""


def language(code: str) -> Language:
    """The language with this code."""
    if code not in LANGUAGES:
        raise LipisearchError(f"unknown language {code!r}; choose one of {', '.join(LANGUAGES)}")
    return LANGUAGES[code]
