"""The features of a single word that the taggers take as input."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from lipisearch.derom import modelfiles
from lipisearch.derom.decode.decoder import load_decoder
from lipisearch.derom.langid.background import (
    BACKGROUND,
    load_background,
    softmax,
    spelling_features,
    sum_weights,
)
from lipisearch.derom.translit.candidates import ROMAN
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.hashing import find_keys
from lipisearch.kernels.ragged import Ragged
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.normalization import MAX_WORD_LETTERS, normalize, plain_roman

RAREST_ENGLISH = -18.0
"""The log frequency given to words that are not in the English list."""
SHORTEST_STEM, LONGEST_ENDING = 3, 6
_STEPS = np.arange(-10, 11, 2)

_LETTERS = regex.compile(r"[\p{Latin}\p{M}]+")
_SHAPES = [
    regex.compile(pattern)
    for pattern in (
        r"^\p{Lu}",
        r"^\p{Lu}\p{Lu}+$",
        r"^\p{Lu}\p{Ll}+$",
        r".\p{Lu}",
        r"\p{Latin}",
        r"^\p{Latin}+$",
        r"\d",
        r"^\d+$",
        r"\.",
        r"\p{L}\.\p{L}",
        r"\p{L}['’-]\p{L}",
        r"^[@#].",
        r"^[:;]",
        r"/",
        r"^\W",
        r"\W$",
        r"(\p{L})\1\1",
    )
]


class English(NamedTuple):
    """The English word list."""

    keys: Array
    """Sorted word hashes."""
    log_frequencies: Array
    capitals: Array
    """How often the word has a capital inside a sentence, from -1 (never) to 1; 0 if unseen."""

    def look_up(self, romans: Sequence[str]) -> tuple[Array, Array]:
        """The log frequency and the capitals of each word."""
        rows, known = find_keys(self.keys, romans)
        frequencies = np.where(known, self.log_frequencies[rows], RAREST_ENGLISH)
        return frequencies.astype(np.float32), self.capitals[rows] * known


@cache
def load_english(models: Path) -> English:
    return modelfiles.load(English, models)


def core(token: str) -> str:
    """A token's Roman letters, in `plain_roman` form."""
    return plain_roman(token) or plain_roman("".join(_LETTERS.findall(token)))


class WordFeatures:
    """Computes the taggers' inputs, in training and in use.

    It reads the shared models in the folder `models`, and those of the languages `langs` alone.
    """

    def __init__(self, models: Path, langs: Sequence[str]) -> None:
        self._english, self._background = load_english(models), load_background(models)
        self._decoders = [load_decoder(models / lang) for lang in langs]
        endings = (LANGUAGES[lang].endings for lang in (*BACKGROUND, *langs))
        self._endings = set().union(*endings) - set(ROMAN)

    def __call__(self, tokens: Sequence[str]) -> tuple[Ragged, Array]:
        """Per token: the hash buckets of its spelling, and a row of numeric features."""
        tokens = [normalize("NFC", token)[: MAX_WORD_LETTERS + 1] for token in tokens]
        romans = [core(token) for token in tokens]
        spelling = spelling_features([r or t for r, t in zip(romans, tokens, strict=True)])
        logs = np.log(softmax(sum_weights(self._background, spelling)) + 1e-9)
        english, capitals = self._english.look_up(romans)
        lengths = np.array([len(roman) for roman in romans])
        features = [*(logs[:, -1:] - logs[:, :-1]).T, 1.5 * (english + 11), 2 * lengths - 12]
        for decoder in self._decoders:
            native = decoder.lattice(romans).readings["nativeness"]
            features += [native + 14, 2 * (english - native), (english - native) / 2]
        features += self._stems(romans, lengths)
        # Each feature becomes a row of ramps, so a linear layer can learn any curve over it.
        steps = (np.stack(features, 1)[:, :, None] - _STEPS).clip(-1, 1) / 2
        shapes = [[shape.search(token) is not None for shape in _SHAPES] for token in tokens]
        steps *= lengths[:, None, None] > 0
        columns = [steps.reshape(len(tokens), -1), capitals[:, None], np.array(shapes)]
        return spelling, np.hstack(columns, dtype=np.float32)

    def _stems(self, romans: list[str], lengths: Array) -> list[Array]:
        """Features for an English stem with an Indic ending, as in `filmon`: its frequency before a
        known ending, the score of the best stem before any ending, and that ending's length.
        """
        cuts = np.arange(1, LONGEST_ENDING + 1)
        stems = [roman[:-cut] for roman in romans for cut in cuts.tolist()]
        frequencies = self._english.look_up(stems)[0].reshape(len(romans), -1)
        sizes = lengths[:, None] - cuts
        known = (frequencies > RAREST_ENGLISH) & (sizes >= SHORTEST_STEM)
        surprise = np.where(known, frequencies + 2.5 * sizes, RAREST_ENGLISH)
        endings = [[roman[-cut:] in self._endings for cut in cuts.tolist()] for roman in romans]
        mixed = np.where(
            endings & known & (sizes > SHORTEST_STEM), frequencies, RAREST_ENGLISH
        ).max(1)
        return [
            2 * (mixed + 12),
            1.5 * surprise.max(1),
            3 * np.where(known.any(1), surprise.argmax(1) - 2, -4),
        ]
