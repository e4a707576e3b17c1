"""Scoring blends, whose members' frequencies are added up before the scorer sees them."""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.store.postings import DOC_BITS
from lipisearch.kernels.addresses import array_at
from lipisearch.kernels.compiler import Array, inline, inner, kernel
from lipisearch.kernels.hash_table import first_slot, next_slot
from lipisearch.kernels.ragged import Ragged
from lipisearch.queries.blends import NO_BLENDS, Blends
from lipisearch.queries.weights import WeightedTerms
from lipisearch.retrieval.lexical.scorers import BM25, Constants, Scorer, add_row, idf, term_score

TIE_BREAKER = 0.1
"""An engine without blends takes the best member's score, and this fraction of each other one's."""


class ScoringBlends(NamedTuple):
    """A batch's blends, whose members are given as indices into the batch's terms."""

    blends: Blends
    per_blend: Array  # from `Scorer.constants`


NOTHING_TO_BLEND = ScoringBlends(NO_BLENDS, np.zeros(0))


def scoring_blends(
    terms: WeightedTerms, df: Array, cf: Array, scorer: Scorer, docs: int, tokens: int
) -> ScoringBlends:
    """`df` and `cf` are those of the plain terms, in an index of so many documents and terms."""
    if not len((blends := terms.blends).weights):
        return NOTHING_TO_BLEND
    indices = _indices(Ragged(terms.values, terms.starts), blends)
    counts = np.minimum(blends.counts(df[indices]), docs), blends.counts(cf[indices])
    blends = blends._replace(members=Ragged(indices, blends.members.starts))
    return ScoringBlends(blends, scorer.constants(*counts, docs, tokens)[1])


def member_boosts(blends: Blends, df: Array, doc_count: int, scorer: Scorer) -> Array:
    """The weights with which an engine that has no blends should score their members singly.

    `df` is that of each member. Under BM25, a document of mean length that has one member once
    then gets exactly the blend's score.
    """
    k1, p = scorer.k1 if isinstance(scorer, BM25) else 1.0, blends.probabilities
    gains = blends.weights * idf(np.minimum(blends.counts(df), doc_count), doc_count)
    gains = gains.repeat(np.diff(blends.members.starts)) / idf(np.minimum(df, doc_count), doc_count)
    boosts: Array = gains * p * (1 + k1) / (p + k1)
    return boosts


@kernel
def _indices(terms: Ragged, blends: Blends) -> Array:
    """The index of each member among the terms of its query."""
    members, values = blends.members, terms.values
    indices = np.empty(len(members.values), np.int64)
    for query in range(len(terms.starts) - 1):
        first, end = members.starts[blends.starts[query]], members.starts[blends.starts[query + 1]]
        if first == end:
            continue
        slots = np.full(4 * (terms.starts[query + 1] - terms.starts[query]), -1, np.int32)
        for i in range(terms.starts[query], terms.starts[query + 1]):
            slot = first_slot(slots, values[i])
            while slots[slot] >= 0:
                slot = next_slot(slots, slot)
            slots[slot] = i
        for m in range(first, end):
            slot = first_slot(slots, members.values[m])
            while values[slots[slot]] != members.values[m]:
                if slots[slot] < 0:
                    raise ValueError("a member of a blend is not among its query's terms")
                slot = next_slot(slots, slot)
            indices[m] = slots[slot]
    return indices


@inline
def clear(sums: Array) -> None:
    for i in range(len(sums)):
        sums[i] = 0


@inner
def add_blends(
    scoring: ScoringBlends,
    query: int,
    entries: Array,
    lengths: Array,
    shared: Array,
    sums: Array,
    scores: Array,
) -> None:
    """Add the weighted score of each of a query's blends to its documents.

    `sums` is scratch space with a float for each document.
    """
    blends = scoring.blends
    if not len(blends.starts) or blends.starts[query] == blends.starts[query + 1]:
        return
    clear(sums)
    for b in range(blends.starts[query], blends.starts[query + 1]):
        first, end = blends.members.starts[b], blends.members.starts[b + 1]
        members = blends.members.values[first:end]
        constants = shared, scoring.per_blend[b], blends.weights[b]
        if _add_up(entries, members, blends.probabilities[first:end], sums):
            add_row(sums, lengths, constants, scores)
            clear(sums)
        else:
            _add_listed(entries, members, lengths, constants, sums, scores)


@inner
def _add_up(entries: Array, members: Array, probabilities: Array, sums: Array) -> bool:
    """Add the members' weighted frequencies to `sums`. Returns whether any member is a row."""
    has_row = False
    for m, term in enumerate(members):
        entry, p = entries[term], np.float32(probabilities[m])
        if entry.is_row:
            row, has_row = array_at(entry.at, len(sums), np.uint8), True
            for doc in range(len(sums)):
                sums[doc] += p * np.float32(row[doc])
        else:
            for posting in array_at(entry.at, entry.df, np.uint32):
                sums[np.uint16(posting)] += p * np.float32(np.int32(posting >> DOC_BITS))
    return has_row


@inner
def _add_listed(
    entries: Array, members: Array, lengths: Array, constants: Constants, sums: Array, scores: Array
) -> None:
    """Score the members' documents, and clear their `sums`, so that each is scored once."""
    for term in members:
        entry = entries[term]
        for posting in array_at(entry.at, entry.df, np.uint32):
            doc = np.uint16(posting)
            if sums[doc]:
                scores[doc] += term_score(sums[doc], lengths[doc], constants)
                sums[doc] = 0
