"""The skeletons and grams that a document must have if it has a phrase."""

import numpy as np

from lipisearch.indexer.analysis import terms as kinds
from lipisearch.indexer.analysis.terms import GRAM_FOLD, GRAM_SIZE, SKELETON_FOLD, packed_terms
from lipisearch.kernels.compiler import Array

MAX_CLAUSES = 4
_MAX_TERMS, _MOST_CONTINUED = 128, 32
_GRAM_LETTERS = [bytes([x]) for x in np.unique(GRAM_FOLD[GRAM_FOLD > 0]).tolist()]

Words = list[list[bytes]]
"""For each word of a phrase, the letters of its options."""


def skeleton_clauses(words: Words) -> list[Array]:
    """Sets of terms; a match needs one term of each."""
    size = kinds.SKELETON_SIZE
    return [_terms(x, size, kinds.SKELETON) for x in _runs(words, SKELETON_FOLD, size)]


def gram_clauses(words: Words) -> list[Array]:
    """The same for grams, which a phrase of few consonants may still have.

    If it is one letter short of a gram, any letter may follow it, or the end of the text.
    """
    if clauses := _runs(words, GRAM_FOLD, GRAM_SIZE):
        return [_terms(runs, GRAM_SIZE, kinds.GRAM) for runs in clauses]
    return [
        _terms([gram for run in runs for gram in _continued(run)], GRAM_SIZE, kinds.GRAM)
        for runs in _runs(words, GRAM_FOLD, GRAM_SIZE - 1)[:1]
        if len(runs) <= _MOST_CONTINUED
    ]


def _continued(run: bytes) -> list[bytes]:
    """The last of these is what `last_grams` makes of a text that ends with the run."""
    return [*(run + x for x in _GRAM_LETTERS), run[: kinds.PREFIX_SIZE].ljust(GRAM_SIZE, b"\0")]


def _terms(runs: list[bytes], size: int, kind: int) -> Array:
    return packed_terms(np.frombuffer(b"".join(runs), np.uint8).reshape(-1, size), kind)


def _runs(words: Words, fold: Array, size: int) -> list[list[bytes]]:
    """Sets of runs of so many folded letters, the smallest first. A match has a run of each."""
    table = fold.tobytes()
    folded = [{x.translate(table).replace(b"\0", b"") for x in word} for word in words]
    tails = _heads([{option[::-1] for option in word} for word in reversed(folded)], size)
    clauses = {*_heads(folded, size), *(frozenset(run[::-1] for run in runs) for runs in tails)}
    return sorted(map(sorted, clauses), key=lambda runs: (len(runs), runs))[:MAX_CLAUSES]


def _heads(words: list[set[bytes]], size: int) -> list[frozenset[bytes]]:
    """For each word that is sure to start a whole run, the runs that it may start."""
    found, following = [], {b""}
    for options in reversed(words):
        following = {run for option in options for run in _before(option, following, size)}
        if len(following) > _MAX_TERMS:
            following = {b""}
        elif all(len(run) == size for run in following):
            found.append(frozenset(following))
    return found


def _before(letters: bytes, runs: set[bytes], size: int) -> set[bytes]:
    """Prepend letters to each run. A doubled one may count once or twice in a document."""
    for i in reversed(range(len(letters))):
        letter = letters[i : i + 1]
        doubled = {run for run in runs if run.startswith(letter)}
        runs = {(letter + run)[:size] for run in runs} | doubled
    return runs
