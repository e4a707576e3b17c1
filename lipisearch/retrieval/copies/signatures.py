"""Comparing candidates by their consonants, which copies share in any script and spelling."""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.terms import GRAM, GRAM_FOLD, GRAM_SIZE, SKELETON_FOLD, fold, grams
from lipisearch.indexer.store.segment import Letters, Segment
from lipisearch.indexer.store.stored_passages import OPENING_LETTERS
from lipisearch.kernels.bits import count_ones, mark
from lipisearch.kernels.cancellation import checkpoint
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.retrieval.candidates import by_segment
from lipisearch.retrieval.copies import overlap
from lipisearch.retrieval.copies.overlap import SHINGLE, is_copy, share_enough, shingle_hash

MAX_COMPARED_LETTERS = OPENING_LETTERS
"""Only the start of a text counts. A long one shares much with any other by chance."""
ALMOST_AS_LONG = 0.9
"""A copy of a long text has this fraction of its letters, so no book is a copy of a song in it."""
SAMPLED_GRAMS = 20

_BITS = 14


class Signatures(NamedTuple):
    """What is compared of each candidate."""

    consonants: Array
    lengths: Array
    langs: Array
    shingles: Array  # a bit set of hashed shingles, which tells most texts apart cheaply
    sizes: Array  # the letters of the whole text, if any text is long
    least_sizes: Array  # the fewest that a copy of it may have


@kernel
def _text_of(docs: Letters, doc: int) -> Array:
    start = docs.letter_starts[doc] + docs.title_lengths[doc]
    return docs.letters[start : min(docs.letter_starts[doc + 1], start + MAX_COMPARED_LETTERS)]


@kernel
def _sign(letters: Letters, rows: Array, docs: Array, out: Signatures) -> None:
    for i, row in enumerate(rows):
        consonants, out.langs[row] = out.consonants[row], letters.langs[docs[i]]
        out.lengths[row] = length = fold(_text_of(letters, docs[i]), SKELETON_FOLD, consonants)
        for start in range(length - SHINGLE + 1):
            mark(out.shingles[row], shingle_hash(consonants, start, _BITS), 1)


def signatures_of(segments: list[Segment], found: Array) -> Signatures:
    signatures = Signatures(
        np.empty((len(found), MAX_COMPARED_LETTERS), np.uint8),
        np.zeros(len(found), np.int64),
        np.zeros(len(found), np.uint8),
        np.zeros((len(found), (1 << _BITS) // 64), np.uint64),
        *np.zeros((2, len(found))),
    )
    has_long_texts = any(segment.passages for segment in segments)
    for letters, rows, docs in by_segment(segments, found):
        _sign(letters, rows, docs, signatures)
        if has_long_texts:
            segment = segments[found["segment"][rows[0]]]
            signatures.sizes[rows] = sizes = segment.text_lengths(docs)
            if segment.passages:
                signatures.least_sizes[rows] = (
                    ALMOST_AS_LONG * sizes * segment.passages.is_long[docs]
                )
    return signatures


@kernel
def are_copies(signatures: Signatures, ours: Array, theirs: Array) -> Array:
    """Compare `ours[i]` with `theirs[i]`. Both are indices into `signatures`."""
    consonants, lengths, langs, shingles, sizes, least_sizes = signatures
    copies, table = np.zeros(len(ours), np.bool_), np.zeros(0, np.bool_)
    for i in range(len(ours)):
        one, other, a, b, both = ours[i], theirs[i], 0, 0, 0
        if sizes[one] < least_sizes[other] or sizes[other] < least_sizes[one]:
            continue
        for j in range(shingles.shape[1]):
            a, b = a + count_ones(shingles[one, j]), b + count_ones(shingles[other, j])
            both += count_ones(shingles[one, j] & shingles[other, j])
        by_chance = a * b / (1 << _BITS)
        if share_enough(both - by_chance, a, b):
            table = table if len(table) else np.zeros(1 << overlap.TABLE_BITS, np.bool_)
            texts = consonants[one, : lengths[one]], consonants[other, : lengths[other]]
            copies[i] = is_copy(texts[0], texts[1], langs[one] == langs[other], table)
    return copies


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
def _sample(letters: Letters, rows: Array, docs: Array, samples: Array) -> None:
    terms = np.empty(MAX_COMPARED_LETTERS, np.int64)
    for i, row in enumerate(rows):
        count = grams(_text_of(letters, docs[i]), GRAM_FOLD, GRAM_SIZE, GRAM, terms)
        for j in range(SAMPLED_GRAMS if count else 0):
            samples[row, j] = terms[j * count // SAMPLED_GRAMS]


def sampled_terms(segments: list[Segment], found: Array) -> Ragged:
    """For each candidate, grams from all over its text, as a query that finds its copies."""
    samples = np.zeros((len(found), SAMPLED_GRAMS), np.int64)
    for group in by_segment(segments, found):
        _sample(*group, samples)
    return Ragged(samples.ravel(), np.arange(0, samples.size + 1, SAMPLED_GRAMS))
