"""The dictionaries and parallel texts of one language, found by their names in the data folder."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from lipisearch.derom.train.data.corpus import Corpus
from lipisearch.formats.textfile import read_lines
from lipisearch.text.normalization import plain_native, plain_roman
from lipisearch.text.tokens import WORD

HELD_OUT = ("ntrex", "mt-testsets")
"""Translation is measured on the first, a parallel text. The second has its native side."""
MAX_SENTENCE_WORDS, MAX_GLOSS_WORDS = 64, 3
_GRAMMAR = re.compile(r"\b(?:form|spelling|plural|participle|inflection|singular|stem) of\b")
_ASIDES = re.compile(r"\([^()]*\)")
_ARTICLE = re.compile(r"^\s*(?:to|an?|the) ")
_POSSESSIVE = re.compile(r"['’]s\b")


class TextPair(NamedTuple):
    english: list[str]
    native: list[str]
    is_term: bool  # whether it is from a dictionary, rather than a sentence


def is_held_out(name: str) -> bool:
    return any(part in name for part in HELD_OUT)


class Bitext:
    def __init__(self, corpus: Corpus) -> None:
        self._data, self._language = corpus.data, corpus.language

    def files(self) -> list[str]:
        code = self._language.code
        patterns = (
            f"dict/*/en-{code}.tsv*",
            f"dict/*/{code}-en.jsonl*",
            f"parallel/*/en-{code}.tsv*",
        )
        paths = (path.relative_to(self._data) for x in patterns for path in self._data.glob(x))
        return sorted(name for path in paths if not is_held_out(name := path.as_posix()))

    @cached_property
    def pairs(self) -> list[TextPair]:
        """Every dictionary entry and sentence pair, as words in normal form."""
        pairs = []
        for name in self.files():
            for left, right in self._texts(name):
                english = list(
                    filter(None, map(plain_roman, WORD.findall(_POSSESSIVE.sub("", left))))
                )
                native = [plain_native(x) for x in WORD.findall(right) if self._language.writes(x)]
                if english and native and max(len(english), len(native)) <= MAX_SENTENCE_WORDS:
                    pairs.append(TextPair(english, native, name.startswith("dict/")))
        return pairs

    def _texts(self, name: str) -> Iterator[tuple[str, str]]:
        for _, line in read_lines(self._data / name):
            if ".jsonl" in name and line.strip():
                entry = json.loads(line)
                yield from ((gloss, entry["word"]) for gloss in _short_glosses(entry["glosses"]))
            elif len(cells := line.split("\t")) > 1:
                yield cells[0], cells[1]


def _short_glosses(glosses: list[str]) -> Iterator[str]:
    """The parts of Wiktionary's glosses that translate a word, rather than explain it."""
    for gloss in glosses:
        for part in () if _GRAMMAR.search(gloss) else re.split("[,;]", _ASIDES.sub("", gloss)):
            if len((short := _ARTICLE.sub("", part)).split()) <= MAX_GLOSS_WORDS:
                yield short
