"""Which language a text is in, judged by how likely its words are in each language's profile.

English has a profile too. A text in an Indic language is taken to be half English, so English
words favour no Indic language, and a text is plain English only if nearly all its words are.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from lipisearch.derom import modelfiles
from lipisearch.derom.langid.profiles import Profile, Profiles
from lipisearch.kernels.compiler import Array
from lipisearch.text.languages import LANGUAGES, language
from lipisearch.text.normalization import plain_roman
from lipisearch.text.scripts import script_of
from lipisearch.text.tokens import PROSE_TOKEN, Tokens

DETECTOR_FILE = "detector"
"""A language's profile, in its folder. That of English is beside the folders."""
_TEMPERATURE = 0.55
"""The factor on a Roman word's log likelihoods. Profiles are too sure of words unlike their own."""
_NOISE = 0.02
"""The probability that a word says nothing about its text's language, as a name or a typo."""
_OTHER_SCRIPT = -12.0
"""The evidence of a native word for an Indic language that is not written in its script."""
_RELATIVE_MARGIN = 0.2
"""What each word counts against a language that is read as a close relative. Hindi songs are full
of Urdu and Punjabi words, and are Hindi all the same."""


@cache
def trained_languages(models: Path = modelfiles.BUNDLED) -> tuple[str, ...]:
    """The codes of the languages that have a folder of models."""
    return tuple(code for code in LANGUAGES if (models / code).is_dir())


def head_starts(codes: Sequence[str], ids: Array, starts: Array) -> Array:
    """By text and language: what is added to its log likelihood. The arrays are of `Tokens`."""
    words = np.diff(np.append(0, (ids > 0).cumsum())[starts])
    margins = [_RELATIVE_MARGIN * bool(language(code).read_as) for code in codes]
    added: Array = [language(code).head_start for code in codes] - np.outer(words, margins)
    return added


class Detector:
    """Chooses among the languages `codes` and plain English, and reads no other's files."""

    def __init__(self, models: Path, codes: Sequence[str]) -> None:
        self._models, self.codes = models, tuple(codes)

    @cached_property
    def _profiles(self) -> Profiles:
        folders = [*(self._models / code for code in self.codes), modelfiles.BUNDLED]
        return Profiles([modelfiles.load(Profile, folder, DETECTOR_FILE) for folder in folders])

    def languages(self, texts: Sequence[str]) -> list[str]:
        """The code of each text's likeliest Indic language."""
        return [self.codes[best] for best in self.scores(texts)[:, :-1].argmax(1).tolist()]

    def scores(self, texts: Sequence[str]) -> Array:
        """Each text's log likelihood plus head start: a column per language, then plain English."""
        words, ids, starts = Tokens.of(map(PROSE_TOKEN.findall, texts))
        romans = [plain_roman(word) if word[0].isalpha() else "" for word in words]
        evidence = self.evidence(words, romans, list(map(script_of, words)))
        scores: Array = np.add.reduceat(evidence[ids], starts[:-1], dtype=np.float64)
        scores[:, :-1] += head_starts(self.codes, ids, starts)
        return scores

    def evidence(self, words: list[str], romans: list[str], scripts: list[str | None]) -> Array:
        """What each word adds to its text's log likelihood: a column per language, then English.

        `romans` and `scripts` have each word's `plain_roman` and `script_of`.
        """
        evidence = np.zeros((len(words), len(self.codes) + 1))
        by_script = defaultdict[str | bool, list[int]](list)  # or by whether a word is Roman
        for row, (roman, script) in enumerate(zip(romans, scripts, strict=True)):
            by_script[script or bool(roman)].append(row)
        for kind, rows in by_script.items():
            if isinstance(kind, str):
                evidence[rows] = self._native([words[row] for row in rows], kind)
            elif kind:
                evidence[rows] = self._roman([romans[row] for row in rows])
            else:  # as likely in any language as in English
                evidence[rows] = np.log(2 + _NOISE)
        return evidence

    def _roman(self, romans: list[str]) -> Array:
        logs = _TEMPERATURE * self._profiles.log_likelihoods(romans)
        shares = np.exp(logs - np.logaddexp(logs[:, :-1].max(1), logs[:, -1])[:, None])
        evidence: Array = np.log(shares + shares[:, -1:] + _NOISE)
        return evidence

    def _native(self, words: list[str], script: str) -> Array:
        """Profiles are needed only if languages share the script, as Hindi and Marathi do."""
        evidence = np.full((len(words), len(self.codes) + 1), np.log(_NOISE))
        if writers := [i for i, code in enumerate(self.codes) if script in language(code).scripts]:
            evidence[:, :-1], shares = _OTHER_SCRIPT, np.ones((1, 1))
            if writers[1:]:
                logs = self._profiles.log_likelihoods(words)[:, writers]
                shares = np.exp(logs - logs.max(1, keepdims=True))
            evidence[:, writers] = np.log(shares + _NOISE)
        return evidence


_detector = cache(Detector)


def load_detector(
    codes: tuple[str, ...] | None = None, models: Path = modelfiles.BUNDLED
) -> Detector:
    """The process's one detector for these languages, or for all that have models."""
    return _detector(models, trained_languages(models) if codes is None else codes)
