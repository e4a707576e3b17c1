"""Native script to Roman letters: a text to read or sing from, and a word as people may type it."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import regex

from lipisearch.derom import modelfiles
from lipisearch.derom.langid.detector import load_detector, trained_languages
from lipisearch.derom.translit.modelset import load_models
from lipisearch.derom.translit.spellings import spellings
from lipisearch.errors import LipisearchError, many
from lipisearch.formats.textfile import StrPath
from lipisearch.kernels.batch_cache import BatchCache
from lipisearch.kernels.compiler import Array
from lipisearch.text.languages import LANGUAGES, language
from lipisearch.text.normalization import MAX_WORD_LETTERS, plain_native
from lipisearch.text.scripts import SCRIPTS, Script, by_script, script_of
from lipisearch.text.tokens import PROSE_TOKEN

if TYPE_CHECKING:
    from lipisearch.derom.roman.speller import Speller

USUAL = 4.0
"""A spelling whose log score is within this of the best is one that people use."""
NEIGHBOURS = 8.0
"""The most that the lines before a line, or those after it, count for its language, in nats."""
_PUNCTUATION = {
    **dict.fromkeys("।॥৷॰੶૰۔٫", "."),
    **dict(zip("،٬؛؟٪٭", ",,;?%*", strict=True)),
    **dict.fromkeys("\u200f\u061c\u202b", ""),  # these would turn a Roman line around
}


def _spellings(script: Script | None, natives: list[str]) -> list[dict[str, float]]:
    """Each word's scored spellings, by the models of its script's default language, if any."""
    if script is None or script.language not in trained_languages():
        return [{}] * len(natives)
    models = load_models(modelfiles.BUNDLED / str(script.language))
    return spellings(models, list(map(plain_native, natives)))


@BatchCache
def usual_spellings(words: list[str]) -> Iterator[list[str]]:
    """How people type each native word, by the bundled models. Any other word has none."""
    for scores in by_script([x * (len(x) <= MAX_WORD_LETTERS) for x in words], _spellings):
        least = max(scores.values(), default=0) - USUAL
        yield [roman for roman, score in scores.items() if roman and score >= least]


class Romanizer:
    """Romanizes every native script, with the bundled models or those in `models`.

    `lang` is the language of the words in its script. With `auto`, each text's words decide between
    languages that share a script. Without `english`, English loans are spelled by their sounds too.
    """

    def __init__(
        self, models: StrPath | None = None, lang: str = "auto", english: bool = True
    ) -> None:
        self._root, self._english = modelfiles.root(models), english
        if not trained_languages(self._root):
            raise LipisearchError(f"{models}: no language has a folder of models here")
        self._lang = None if lang == "auto" else language(lang)
        self._arguments = models and self._root, lang, english

    def __reduce__(self) -> tuple[type["Romanizer"], tuple[object, ...]]:
        """Another process loads the models for itself."""
        return Romanizer, self._arguments

    def romanize(self, texts: Iterable[str]) -> list[str]:
        """Each text with its Indic words, digits and punctuation in Roman. All else stays."""
        return self._convert(list(many(texts)), 0)

    def romanize_lines(self, lines: Iterable[str]) -> list[str]:
        """The same for the lines of one file. A line tends to have the language of those around."""
        return self._convert(list(many(lines)), NEIGHBOURS)

    def _convert(self, texts: list[str], neighbours: float) -> list[str]:
        pieces = [PROSE_TOKEN.split(text) for text in texts]
        by_language: dict[tuple[str, str | None], list[tuple[int, list[str]]]] = defaultdict(list)
        for script, rows in _native_words(pieces).items():
            langs = self._languages(script, list(rows.values()), neighbours)
            for lang, text in zip(langs, rows.items(), strict=True):
                by_language[script, lang].append(text)
        spelled: list[dict[str, str]] = [{} for _ in texts]
        for (script, lang), group in by_language.items():
            speller = _speller(self._root, script, lang, self._english)
            romans = iter(speller.spell([word for _, words in group for word in words]))
            for row, words in group:
                spelled[row].update(zip(words, romans, strict=False))
        for parts, found in zip(pieces, spelled, strict=True):
            parts[1::2] = [found.get(word, word) for word in parts[1::2]]
        return [_signs().sub(_plain_sign, "".join(parts)) for parts in pieces]

    def _languages(
        self, script: str, texts: list[list[str]], neighbours: float
    ) -> list[str | None]:
        """The language of each text's words in one script. Odia's script has none."""
        if self._lang and script in self._lang.scripts:
            return [self._lang.code] * len(texts)
        codes = tuple(x for x in trained_languages() if script in LANGUAGES[x].scripts)
        if self._lang or len(codes) < 2:
            return [SCRIPTS[script].language] * len(texts)
        scores = load_detector(codes).scores(list(map(" ".join, texts)))[:, :-1]
        if neighbours:
            scores = (
                _carried(scores, neighbours) + _carried(scores[::-1], neighbours)[::-1] - scores
            )
        return [codes[best] for best in scores.argmax(1).tolist()]


def _native_words(pieces: list[list[str]]) -> dict[str, dict[int, list[str]]]:
    """The words of texts that `PROSE_TOKEN` has split, by script and by text."""
    found: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for row, parts in enumerate(pieces):
        for word in parts[1::2]:
            if script := script_of(word):
                found[script][row].append(word)
    return found


def _carried(scores: Array, limit: float) -> Array:
    """Each line's scores plus those of the lines before it, as far as they are within `limit`."""
    return np.array(list(accumulate(scores, lambda x, line: (x - x.max()).clip(-limit) + line)))


@cache
def _speller(root: Path, script: str, lang: str | None, english: bool) -> "Speller":
    from lipisearch.derom.roman.speller import Speller  # a search never needs it

    return Speller(root, script, lang, english)


@cache
def _signs() -> "regex.Pattern[str]":
    scripts = "".join(rf"\p{{{name}}}" for name in SCRIPTS)
    return regex.compile(rf"[{''.join(_PUNCTUATION)}[\p{{Nd}}&&[{scripts}]]]", regex.V1)


def _plain_sign(sign: "regex.Match[str]") -> str:
    return str(unicodedata.digit(sign[0], _PUNCTUATION.get(sign[0])))


def romanize(text: str, lang: str = "auto", *, english: bool = True) -> str:
    """`text` with its Indic words in Roman letters. `Romanizer` explains the options.

    >>> romanize("कमल कहाँ है?")
    'kamal kahan hai?'
    """
    return Romanizer(None, lang, english).romanize([text])[0]
