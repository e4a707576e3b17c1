"""The English spellings that a native word may have: words that sound like it, and acronyms.

`english.toml` says how English spells each sound, and what its letters are called.
"""

import re
import tomllib
from functools import cache
from itertools import groupby, islice, product, repeat
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lipisearch.derom.roman.conventions import (
    INHERENT_VOWEL,
    Choices,
    Convention,
    sound_pattern,
    spelling_table,
)
from lipisearch.derom.roman.distance import Costs, nearest
from lipisearch.derom.roman.evidence import Evidence
from lipisearch.derom.translit import ctc
from lipisearch.derom.translit.beam import Beam
from lipisearch.derom.translit.candidates import NETWORK, ROMAN, Candidates
from lipisearch.derom.translit.lexicon import COST_UNIT, UNKNOWN_COST, Lexicon, find_words
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged
from lipisearch.text.rules import Rules

SHORTEST_WORD, SHORTEST_ACRONYM = 3, 2
MAX_DISTANCE = 4
"""An English word may have two silent consonants. A missing sound alone costs more."""
MAX_MATCHES = 4
_BEAM = Beam(20, 2e-3, 1e-5)
_SMOOTHING = 0.55
"""The reverse model's probabilities are raised to this power, since English surprises it."""
_FREQUENCY_WEIGHT = 0.2
_FLATTENING = 4
"""The search divides word costs by this, so that it keeps to the list even in rare words."""
_ALPHABET = np.array([0, *map(ord, ROMAN)], np.uint32)

_TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_SOUND = re.compile("|".join(["[aeiou]+", *sorted(_TABLES["sounds"], key=len, reverse=True), "."]))
_NAME = sound_pattern(
    "|".join(f"(?P<{letter}>{name})" for letter, name in _TABLES["names"].items()).replace(
        "-", r"(?:[ə\u094d]|(?![V]))"
    )
)
_without_silent_letters = Rules(_TABLES["respell"].items())


class EnglishWords(NamedTuple):
    """The English words, as the trie of a `Lexicon`."""

    letters: Array
    children: Array
    costs: Array


class Match(NamedTuple):
    word: int
    roman: str
    is_acronym: bool
    distance: int


class EnglishList:
    """Finds the English words that a reverse model's frames may spell."""

    def __init__(self, words: EnglishWords, like: Lexicon) -> None:
        """`like` is any lexicon. It fills the fields that a search does not read."""
        trie = like._replace(alphabet=_ALPHABET, **words._asdict()).stored().completed()
        self._trie = trie._replace(best_costs=trie.best_costs // _FLATTENING)

    def costs(self, romans: list[str]) -> Array:
        """Each word's negative log frequency in `COST_UNIT`, or `UNKNOWN_COST`."""
        costs: Array = self._trie.costs[find_words(self._trie, *Ragged.of_strings(romans)).clip(0)]
        return costs

    def matches(self, convention: Convention, evidence: Evidence) -> list[Match]:
        """For each native word: its acronym, and the likeliest English words with its sounds."""
        names = map(acronym, convention.sounds(evidence.natives))
        acronyms = [Match(w, name, True, 0) for w, name in enumerate(names) if name]
        found = Candidates.none(len(evidence.natives), _BEAM.width)
        frames = evidence.frames._replace(values=evidence.frames.values**_SMOOTHING)
        ctc.propose(frames, self._trie, _BEAM, found)
        words, slots = (found.lengths >= SHORTEST_WORD).nonzero()
        romans = found.spelled(_ALPHABET, words, slots)
        costs = self.costs(romans)
        ranks = _FREQUENCY_WEIGHT * COST_UNIT * costs - found.features[words, slots, NETWORK]
        order = np.lexsort((ranks, words))
        order = order[costs[order] < UNKNOWN_COST]
        words, romans = words[order].tolist(), [romans[i] for i in order.tolist()]
        natives = [evidence.natives[w] for w in words]
        rows = map(Match, words, romans, repeat(False), distances(convention, natives, romans))
        close = groupby((x for x in rows if x.distance <= MAX_DISTANCE), attrgetter("word"))
        return [x for _, group in close for x in islice(group, MAX_MATCHES)] + acronyms


def acronym(sounds: str) -> str:
    """The letters whose names make up a word, if they do: `bbc` for the sounds of बीबीसी."""
    letters, end = "", 0
    while name := _NAME.match(sounds, end):
        letters, end = letters + (name.lastgroup or ""), name.end()
    return letters if end == len(sounds) and len(letters) >= SHORTEST_ACRONYM else ""


def distances(convention: Convention, natives: list[str], romans: list[str]) -> Array:
    """How far each English word is from having the sounds of its native word, and no others."""
    if not natives:
        return np.empty(0, np.int64)
    choices, (spellings, counts, is_vowel) = convention.choices(natives), _english_table(convention)
    sounds, rows = choices.sounds.values, choices.rows
    # English writes a diphthong or a doubled consonant with one letter.
    repeats = (is_vowel[rows] & np.roll(is_vowel[rows], 1)) | (sounds == np.roll(sounds, 1))
    repeats[choices.sounds.starts[:-1]] = False
    optional = repeats | (sounds == ord(INHERENT_VOWEL))
    allowed = Choices(choices.sounds, np.where(optional, 0, rows), spellings, counts)
    sounded = _without_silent_letters("\n".join(romans)).encode().split(b"\n")
    return nearest(allowed, np.arange(len(natives)), Ragged.of_bytes(sounded), _costs())[0]


def ends_in_vowel(roman: str) -> bool:
    """Whether an English word ends in a vowel that is sounded."""
    return _without_silent_letters(roman)[-1] in "aeiouy"


@cache
def _english_table(convention: Convention) -> tuple[Array, Array, Array]:
    """The convention's rows with English spellings, and whether each row is a vowel."""

    def in_english(spelling: str) -> list[str]:
        sounds = ["vowel" if x[0] in "aeiou" else x for x in _SOUND.findall(spelling)]
        single = [x for x, before in zip(sounds, ["", *sounds], strict=False) if x != before]
        return list(
            map("".join, product(*(_TABLES["sounds"].get(x, x).split("|") for x in single)))
        )

    rows = [sorted({x for y in row for x in in_english(y)}) for row in convention.spellings]
    is_vowel = [any(x.startswith(tuple("aeiou")) for x in row) for row in convention.spellings]
    return *spelling_table(rows), np.array(is_vowel)


@cache
def _costs() -> Costs:
    extra, lost = np.full(128, 2), MAX_DISTANCE + 1
    extra[list(b"aeiouy")], extra[ord("w")], extra[ord("h")] = 0, 1, lost  # h makes another sound
    return Costs(extra, np.full(128, lost), lost * (1 - np.eye(128, dtype=np.int64)))
