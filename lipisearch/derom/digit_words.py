"""Words that are typed with a digit: `dheere2` for a repeated word, and `5ta` or `10baje`."""

from pathlib import Path

import numpy as np
import regex

from lipisearch.derom.decode.decoder import Decoder
from lipisearch.derom.decode.viterbi import context_scores
from lipisearch.derom.langid.word_features import load_english
from lipisearch.text.languages import Language
from lipisearch.text.normalization import plain_roman

COMMON = -9.5
"""The log frequency from which a word is common enough to follow a number, or to be repeated."""
REPEATED = 1.0
"""A rarer word is repeated only if the word model has it after itself, with this log ratio.
With a capital it is more often the title of a sequel."""

_DIGIT_WORD = regex.compile(
    r"(?=.*[aeiou])(?:(?P<number>[0-9]+)(?P<letters>[a-z]{2,20})|(?P<letters>[A-Za-z][a-z]{1,20})2)"
)


class DigitWords:
    """Tells such words from codes, such as `mp3`, `9am` and `Dhoom2`, by their letters alone."""

    def __init__(self, root: Path, language: Language, decoder: Decoder) -> None:
        self._root, self._language, self._decoder = root, language, decoder

    def written(self, word: str) -> str | None:
        """The word in native script, or None if it is not one of these."""
        if word.isalpha() or not (match := _DIGIT_WORD.fullmatch(word)):
            return None
        number, roman = match["number"], plain_roman(match["letters"])
        if number and roman in self._language.suffixes:
            return f"{number}{self._language.suffixes[roman]}"
        (natives,), (readings,) = self._decoder.lattice([roman])
        if readings["nativeness"] < load_english(self._root).look_up([roman])[0][0]:
            return None
        is_common = readings["nativeness"] > COMMON
        if number:
            return f"{number}{natives[0]}" if is_common else None
        ids = readings["ids"][: readings["count"]].tolist()
        ratios = np.array([self._after_itself(word_id) for word_id in ids])
        best = (readings["scores"][: len(ids)] + ratios.clip(0)).argmax()
        is_repeated = is_common or (word.islower() and ratios[best] > REPEATED)
        return self._language.repetition.join([natives[best]] * 2) if is_repeated else None

    def _after_itself(self, word_id: int) -> float:
        """log P(word | word) / P(word), by the word model."""
        line, path = np.array([1, 1, 0]), np.full(3, word_id, np.int32)
        model = self._decoder.models.words
        scores = context_scores(line, path, model, np.array([1]), path[None, :1].copy())
        return float(scores[0, 0]) if word_id else 0.0
