"""Which words of a document match a query. The index's letters spare reading it all again."""

from difflib import SequenceMatcher
from itertools import compress
from typing import NamedTuple

import numpy as np

from lipisearch.derom.languages import LANGUAGES
from lipisearch.derom.lattice import MAX_READINGS
from lipisearch.derom.letters import WORD_START
from lipisearch.indexer.analyzer import read
from lipisearch.indexer.terms import GRAM_FOLD, SOUND, STEM, sound_term
from lipisearch.indexer.texts import tokenize
from lipisearch.kernel import Array, bisect, inline, kernel
from lipisearch.retrieval.alignment import MAX_LETTERS


class Indexed(NamedTuple):
    """A document as the index read it."""

    letters: Array
    lang: int

    def word_starts(self) -> Array:
        return np.append(np.flatnonzero(self.letters >= WORD_START), len(self.letters))


def aligned_words(document: Indexed, places: list[tuple[int, int]], pattern: Array) -> Array:
    """Per word: whether it is in one of the `places`, and most of its letters pair up with the
    query's `pattern`. A place's likest word always counts.
    """
    starts, theirs = document.word_starts(), GRAM_FOLD[pattern[:MAX_LETTERS]].tolist()
    aligned = np.zeros(len(starts) - 1, bool)
    for start, end in places:
        if start < end:
            paired = np.zeros(len(document.letters))
            paired[start:end] = 0.01
            ours = GRAM_FOLD[document.letters[start:end]].tolist()
            for first, _, size in SequenceMatcher(None, ours, theirs).get_matching_blocks():
                paired[start + first : start + first + size] = 1
            likeness = np.add.reduceat(paired, starts[:-1]) / np.minimum(np.diff(starts) / 2, 3)
            aligned |= likeness >= min(likeness.max(), 1)
    return aligned


def words_with_terms(document: Indexed, words: list[str], terms: Array) -> Array:
    """Per word: whether it has one of the `terms` by its spelling, its sound or its stem."""
    terms, starts = np.sort(terms), document.word_starts()
    (_, ids, _), written, *_ = tokenize([" ".join(words)])
    written = np.resize(written[ids[:-1]], (len(starts) - 1, 2))
    matched, sounds = _matched(document.letters, starts, written, terms)
    if sounds.any():  # only a word's reading tells whether it has the stem that it starts with
        doubtful = list(compress(words, sounds.tolist()))
        wanted = np.arange(len(LANGUAGES))[None] == document.lang
        spoken = read(tokenize([" ".join(doubtful)]), wanted, MAX_READINGS).analysis.spoken
        matched |= np.isin(sounds, spoken[np.isin(spoken[:, 1], terms), 0]) & (sounds != 0)
    return matched


@inline
def _has(terms: Array, term: int) -> bool:
    place = bisect(terms, 0, len(terms), term)
    return bool(term != 0 and place < len(terms) and terms[place] == term)


@kernel
def _matched(letters: Array, starts: Array, written: Array, terms: Array) -> tuple[Array, Array]:
    """Per word: whether it matches as a whole; and else its sound, if it starts with a stem."""
    matched, sounds = np.zeros(len(written), np.bool_), np.zeros(len(written), np.int64)
    spare = np.empty(len(letters), np.uint8)
    for w in range(len(written)):
        word = letters[starts[w] : starts[w + 1]]
        sound = sound_term(word, SOUND, spare)
        matched[w] = _has(terms, sound) or _has(terms, written[w, 0]) or _has(terms, written[w, 1])
        for end in range(1, 0 if matched[w] else min(len(word), MAX_LETTERS) + 1):
            if _has(terms, sound_term(word[:end], STEM, spare)):
                sounds[w] = sound
    return matched, sounds
