"""How far apart two spellings of a name are: a weighted edit distance between their sounds.

The unit is one consonant that is missing. `text/names.toml` explains the sounds.
"""

import numpy as np

from lipisearch.kernels.compiler import Array, inner

SPACE = ord(" ")
MAX_SOUNDS = 96
"""Longer names are matched by their parts."""

_EXACT = 100.0  # digits match only themselves
_GAPS = {"aeiou": 0.6, "a": 0.3, "hy": 0.4, "v": 0.6, "n": 0.7, "_. ": 0.03, "0123456789?": _EXACT}
_ALIKE = {
    "aeiou": 0.8,
    "_aeiou": 0.8,
    "ae ao au": 0.5,
    "ei ou iy uv vy _e _u": 0.35,
    "_o": 0.15,
    "_a .e .i": 0.0,
    ".a": 0.15,
    "bv": 0.2,
    "dr mn jy": 0.5,
    "dt gk bp cs js cj gj": 0.8,
}
_EDGE = 1.7
"""An edit costs this much more at the start of a word, and at the end of a name: Kumar, Kumari."""
_FINAL_NASAL = 0.35


def _tables() -> tuple[Array, Array]:
    gaps, substitutions = np.ones(128, np.float32), np.full((128, 128), 1.4, np.float32)
    for sounds, cost in _GAPS.items():
        gaps[list(sounds.encode())] = cost
    for groups, cost in _ALIKE.items():
        for group in groups.encode().split():
            substitutions[np.ix_(list(group), list(group))] = cost
    substitutions[gaps == _EXACT] = substitutions[:, gaps == _EXACT] = _EXACT
    np.fill_diagonal(substitutions, 0)
    return gaps, substitutions


GAPS, SUBSTITUTIONS = _tables()


@inner
def _emphasis(sounds: Array, i: int) -> float:
    starts_word = i == 0 or sounds[i - 1] == SPACE or sounds[i - 1] == ord(".")
    ends_name = i == len(sounds) - 2 and sounds[i] != ord("h")
    return _EDGE if starts_word or ends_name else 1.0


@inner
def _gap(sounds: Array, i: int) -> float:
    if i and sounds[i] == ord("n") and sounds[i + 1] == SPACE and GAPS[sounds[i - 1]] < 1:
        return _FINAL_NASAL
    if i > 1 and sounds[i - 1] == SPACE and sounds[i] == sounds[i - 2]:
        return 0.2  # a doubled letter is written once, where two words are joined
    return float(GAPS[sounds[i]] * _emphasis(sounds, i))


@inner
def length_of(sounds: Array) -> float:
    """The cost of missing every sound. A digit counts as a consonant."""
    length = 0.0
    for sound in sounds:
        length += 0.45 if sound == ord("_") or sound == ord("a") else min(GAPS[sound], 1)
    return length


@inner
def distance(first: Array, second: Array, most: float, spare: Array) -> float:
    """The distance between two names that end in a space, or some number above `most`.

    `spare` has three rows with room for `second`, and one more.
    """
    row, gaps, emphases = spare[0], spare[1], spare[2]
    row[0] = 0
    for j in range(len(second)):
        gaps[j], emphases[j] = _gap(second, j), _emphasis(second, j)
        row[j + 1] = row[j] + gaps[j]
    for i in range(len(first)):
        gap, emphasis, diagonal = _gap(first, i), _emphasis(first, i), row[0]
        row[0] = least = row[0] + gap
        for j in range(len(second)):
            changed = diagonal + SUBSTITUTIONS[first[i], second[j]] * max(emphasis, emphases[j])
            diagonal, row[j + 1] = row[j + 1], min(changed, row[j + 1] + gap, row[j] + gaps[j])
            least = min(least, row[j + 1])
        if least > most:
            return float(least)
    return float(row[len(second)])
