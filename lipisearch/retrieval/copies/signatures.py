"""Comparing candidates by their consonants, which copies share in any script and spelling."""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.terms import (
    GRAM,
    GRAM_FOLD,
    GRAM_SIZE,
    SKELETON_FOLD,
    fold,
    fold_table,
    grams,
)
from lipisearch.indexer.store.segment import Segment
from lipisearch.indexer.store.stored_passages import OPENING_LETTERS
from lipisearch.kernels.bits import count_ones, mark
from lipisearch.kernels.cancellation import checkpoint
from lipisearch.kernels.compiler import Array, inline, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.retrieval.copies import overlap
from lipisearch.retrieval.copies.openings import openings_of
from lipisearch.retrieval.copies.overlap import SHINGLE, is_copy, share_enough, shingle_hash
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.scripts import SCRIPTS

MAX_COMPARED_LETTERS = OPENING_LETTERS
"""Only the start of a text counts. A long one shares much with any other by chance."""
ALMOST_AS_LONG = 0.9
"""A copy of a long text has this fraction of its letters, so no book is a copy of a song in it."""
SAMPLED_GRAMS = 20

_BITS = 14
_IS_DEFECTIVE = np.array([SCRIPTS[x.scripts[0]].is_defective for x in LANGUAGES.values()])
_WITHOUT_VOICING = fold_table("k g, t d, p b, s c j")
"""Tamil has one letter for each of these groups, and Urdu has z where others may write s."""


class Signatures(NamedTuple):
    """What is compared of each candidate."""

    consonants: Array
    lengths: Array
    langs: Array
    shingles: Array  # a bit set of hashed shingles, which tells most texts apart cheaply
    sizes: Array  # the letters of the whole text, if any text is long
    least_sizes: Array  # the fewest that a copy of it may have


@kernel
def _sign(texts: Ragged, out: Signatures) -> None:
    for row in range(len(out.lengths)):
        text = texts.values[texts.starts[row] : texts.starts[row + 1]]
        out.lengths[row] = length = fold(text, SKELETON_FOLD, out.consonants[row])
        _mark_shingles(out.consonants[row][:length], out.shingles[row])


@inline
def _mark_shingles(consonants: Array, bits: Array) -> None:
    for start in range(len(consonants) - SHINGLE + 1):
        mark(bits, shingle_hash(consonants, start, _BITS), 1)


def signatures_of(segments: list[Segment], found: Array) -> Signatures:
    texts, langs = openings_of(segments, found, MAX_COMPARED_LETTERS)
    signatures = Signatures(
        np.empty((len(found), MAX_COMPARED_LETTERS), np.uint8),
        np.empty(len(found), np.int64),
        langs,
        np.zeros((len(found), (1 << _BITS) // 64), np.uint64),
        *np.zeros((2, len(found))),
    )
    _sign(texts, signatures)
    if any(segment.passages for segment in segments):
        for number in set(found["segment"].tolist()):
            segment, rows = segments[number], found["segment"] == number
            signatures.sizes[rows] = sizes = segment.text_lengths(docs := found["doc"][rows])
            if segment.passages:
                is_long = segment.passages.is_long[docs]
                signatures.least_sizes[rows] = ALMOST_AS_LONG * sizes * is_long
    return signatures


@kernel
def are_copies(signatures: Signatures, ours: Array, theirs: Array) -> Array:
    """Compare `ours[i]` with `theirs[i]`. Both are indices into `signatures`.

    A text in Tamil or Urdu is compared with one in another language by fewer kinds of consonant.
    """
    consonants, lengths, langs, shingles, sizes, least_sizes = signatures
    copies, table = np.zeros(len(ours), np.bool_), np.zeros(0, np.bool_)
    for i in range(len(ours)):
        one, other = ours[i], theirs[i]
        if sizes[one] < least_sizes[other] or sizes[other] < least_sizes[one]:
            continue
        texts = consonants[one, : lengths[one]], consonants[other, : lengths[other]]
        bits, same_language = (shingles[one], shingles[other]), langs[one] == langs[other]
        if not same_language and (_IS_DEFECTIVE[langs[one]] or _IS_DEFECTIVE[langs[other]]):
            first, second = _unvoiced(texts[0], bits[0]), _unvoiced(texts[1], bits[1])
            texts, bits = (first[0], second[0]), (first[1], second[1])
        if _share_shingles(bits[0], bits[1]):
            table = table if len(table) else np.zeros(1 << overlap.TABLE_BITS, np.bool_)
            copies[i] = is_copy(texts[0], texts[1], same_language, table)
    return copies


@kernel
def _unvoiced(consonants: Array, shingles: Array) -> tuple[Array, Array]:
    """A text's consonants and shingles, with voiced and voiceless consonants taken for one."""
    folded, bits = _WITHOUT_VOICING[consonants], np.zeros(len(shingles), np.uint64)
    _mark_shingles(folded, bits)
    return folded, bits


@inline
def _share_shingles(ours: Array, theirs: Array) -> bool:
    a, b, both = 0, 0, 0
    for j in range(len(ours)):
        a, b = a + count_ones(ours[j]), b + count_ones(theirs[j])
        both += count_ones(ours[j] & theirs[j])
    by_chance = a * b / (1 << _BITS)
    return share_enough(both - by_chance, a, b)


def groups_of(segments: list[Segment], found: Array, most: int) -> list[list[int]]:
    """Up to `most` groups of ranks. Each holds the best candidate left, and then its copies."""
    signatures = signatures_of(segments, found)
    groups: list[list[int]] = []
    left = np.arange(len(found))
    while len(left) and len(groups) < most:
        checkpoint()
        joins = are_copies(signatures, np.full_like(left, left[0]), left)
        joins[0] = True
        groups.append(left[joins].tolist())
        left = left[~joins]
    return groups


@kernel
def _sample(texts: Ragged) -> tuple[Array, Array]:
    starts, terms = np.zeros(len(texts.starts), np.int64), np.empty(MAX_COMPARED_LETTERS, np.int64)
    samples = np.zeros((len(starts) - 1) * SAMPLED_GRAMS, np.int64)
    for row in range(len(starts) - 1):
        text = texts.values[texts.starts[row] : texts.starts[row + 1]]
        count = grams(text, GRAM_FOLD, GRAM_SIZE, GRAM, terms)
        for j in range(SAMPLED_GRAMS if count else 0):
            samples[starts[row] + j] = terms[j * count // SAMPLED_GRAMS]
        starts[row + 1] = starts[row] + SAMPLED_GRAMS
    return samples, starts


def sampled_terms(segments: list[Segment], found: Array) -> Ragged:
    """For each candidate, grams from all over its text, as a query that finds its copies."""
    return Ragged(*_sample(openings_of(segments, found, MAX_COMPARED_LETTERS)[0]))
