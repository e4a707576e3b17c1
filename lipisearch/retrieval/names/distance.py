"""How far apart two spellings of a name are: a weighted edit distance between their sounds.

The unit is one consonant that is missing. `text/names.toml` explains the sounds.
"""

import numpy as np

from lipisearch.kernels.bits import count_ones
from lipisearch.kernels.compiler import Array, inner

SPACE = ord(" ")
_A, _H, _N, _DOT = b"ahn."
MAX_SOUNDS = 96
"""Longer names are matched by their parts."""

_EXACT = 100.0  # digits match only themselves
_GAPS = {
    "aeiouWY": 0.6,
    "a": 0.3,
    "hy": 0.4,
    "v": 0.6,
    "n": 0.7,
    "_.*": 0.01,
    " ": 0.03,
    "0123456789?": _EXACT,
}
_ALIKE = {
    "aeiou": 0.8,
    "_aeiou": 0.8,
    "ae ao au": 0.5,
    "ei ou iy uv vy _e _u": 0.35,
    "_o": 0.15,
    "_a .e .i": 0.0,
    ".a": 0.15,
    "bBv": 0.2,
    "bB dD gG jJ kK": 0.12,
    "fp": 0.6,
    "dr Dr mn jy": 0.5,
    "dt gk bp cs js cj gj": 0.8,
}
_OPEN = {
    "Q": {"k": 0.0, "gGK": 0.06, "h": 0.15},
    "T": {"t": 0.0, "dD": 0.06},
    "P": {"p": 0.0, "bBf": 0.06},
    "S": {"s": 0.0, "c": 0.06, "jJ": 0.25},
    "W": {"ou": 0.0, "v": 0.1},
    "Y": {"ei": 0.0, "y": 0.15},
    "*": {"_a": 0.0, "iu": 0.04, "eo": 0.12},
}
"""What each sound that Tamil or Urdu leaves open may be. Others cost as much as for the first."""
_SHORT_VOWELS = tuple(b"_a*")
_EDGE = 1.7
"""An edit costs this much more at the start of a word, and at the end of a name: Kumar, Kumari."""
_FINAL_NASAL, _FINAL_A = 0.35, 0.7  # missing the last sound of a word: Nahin, Nahi; Amita, Amit


def _tables() -> tuple[Array, Array]:
    gaps, substitutions = np.ones(128, np.float32), np.full((128, 128), 1.4, np.float32)
    for sounds, cost in _GAPS.items():
        gaps[list(sounds.encode())] = cost
    for groups, cost in _ALIKE.items():
        for group in groups.encode().split():
            substitutions[np.ix_(list(group), list(group))] = cost
    np.fill_diagonal(substitutions, 0)
    for sound, costs in _OPEN.items():
        row = substitutions[ord(next(iter(costs))[0])].copy()
        for others, cost in costs.items():
            row[list(others.encode())] = cost
        substitutions[ord(sound)] = substitutions[:, ord(sound)] = row
    substitutions[gaps == _EXACT] = substitutions[:, gaps == _EXACT] = _EXACT
    np.fill_diagonal(substitutions, 0)
    return gaps, substitutions


GAPS, SUBSTITUTIONS = _tables()
_BITS = np.zeros(128, np.int64)  # sounds that are cheap to confuse share a bit, or have none
for _bit, _group in enumerate(b"bBv c dD e f gG h i jJ kK l m n p r s t u y".split()):
    _BITS[list(_group)] = 1 << _bit
_BITS[ord(".")] = 1 << 30
_BITS[list(map(ord, _OPEN))] = 1 << 31
_WILD = int(_BITS[ord("e")] | _BITS[ord("i")] | _BITS[ord(".")])
_FIRM, _SOLID = (int(_BITS[list(x)].sum()) for x in (b"cdfgjklmprst", b"cgklst"))
_LEAST_EDIT, _FIRM_EDIT, _SOLID_EDIT = 0.35, 0.5, 0.8
"""The least that it costs to lack a sound with a bit, one of the firm ones, and a solid one."""


@inner
def sound_set(sounds: Array) -> int:
    """Which sounds a name has, as bits."""
    bits = 0
    for sound in sounds:
        bits |= _BITS[sound]
    return bits


@inner
def has_open_sounds(bits: int) -> bool:
    """Whether a `sound_set` has any of the sounds that Tamil or Urdu leaves open."""
    return bits >> 31 != 0


@inner
def least_distance(first: int, second: int) -> float:
    """A lower bound on the distance between two names, from their `sound_set`s."""
    if has_open_sounds(first | second):
        return 0.0
    counted = ~_WILD if (first | second) >> 30 else -1
    missing, extra = first & ~second & counted, second & ~first & counted
    return max(_least_cost(missing), _least_cost(extra)) - 1e-4


@inner
def _least_cost(lacking: int) -> float:
    cost = _LEAST_EDIT * count_ones(np.uint64(lacking))
    cost += (_FIRM_EDIT - _LEAST_EDIT) * count_ones(np.uint64(lacking & _FIRM))
    return float(cost + (_SOLID_EDIT - _FIRM_EDIT) * count_ones(np.uint64(lacking & _SOLID)))


@inner
def _emphasis(sounds: Array, i: int) -> float:
    if i and sounds[i] != SPACE and GAPS[sounds[i - 1]] == _EXACT:
        return _EXACT  # the letter of 8a
    starts_word = i == 0 or sounds[i - 1] == SPACE or sounds[i - 1] == _DOT
    ends_name = i == len(sounds) - 2 and sounds[i] != _H
    return _EDGE if starts_word or ends_name else 1.0


@inner
def _gap(sounds: Array, i: int) -> float:
    if i and sounds[i] == _N and sounds[i + 1] == SPACE and GAPS[sounds[i - 1]] < 1:
        return _FINAL_NASAL
    if i > 1 and sounds[i] == _A and sounds[i + 1] == SPACE:
        return _FINAL_A
    if i > 1 and sounds[i - 1] == SPACE and sounds[i] == sounds[i - 2]:
        return 0.2  # a doubled letter is written once, where two words are joined
    return float(GAPS[sounds[i]] * _emphasis(sounds, i))


@inner
def length_of(sounds: Array) -> float:
    """The cost of missing every sound. A digit counts as a consonant."""
    length = 0.0
    for sound in sounds:
        length += 0.45 if sound in _SHORT_VOWELS else min(GAPS[sound], 1)
    return float(length)


@inner
def prepare(sounds: Array, table: Array) -> None:
    """Make a name ready for `distance`. `table` has four rows with room for it, and one more."""
    table[3, 0] = 0
    for j in range(len(sounds)):
        table[1, j], table[2, j] = _gap(sounds, j), _emphasis(sounds, j)
        table[3, j + 1] = table[3, j] + table[1, j]


@inner
def distance(first: Array, second: Array, most: float, table: Array) -> float:
    """The distance between two names that end in a space, or some number above `most`.

    `table` has been prepared for `second`.
    """
    row, gaps, emphases = table[0], table[1], table[2]
    for j in range(len(second) + 1):
        row[j] = table[3, j]
    for i in range(len(first)):
        gap, emphasis, diagonal = (
            np.float32(_gap(first, i)),
            np.float32(_emphasis(first, i)),
            row[0],
        )
        changes = SUBSTITUTIONS[first[i]]
        row[0] = left = least = row[0] + gap
        for j in range(len(second)):
            changed = diagonal + changes[second[j]] * max(emphasis, emphases[j])
            diagonal = row[j + 1]
            row[j + 1] = left = min(min(changed, diagonal + gap), left + gaps[j])
            least = min(least, left)
        if least > most:
            return float(least)
    return float(row[len(second)])
