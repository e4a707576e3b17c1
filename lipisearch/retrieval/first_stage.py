"""The first stage: each query's best documents by its terms alone."""

import numpy as np

from lipisearch.indexer.analyzer import DEFAULT
from lipisearch.indexer.postings import DOC_BITS
from lipisearch.indexer.terms import KIND_SHIFT
from lipisearch.indexer.unpacking import Lists
from lipisearch.kernel import Array, kernel
from lipisearch.retrieval import pruning
from lipisearch.retrieval.candidates import candidates_of, joined, no_candidates
from lipisearch.retrieval.pruning import Plan, Pool, Source, collect
from lipisearch.retrieval.query import Terms
from lipisearch.retrieval.scope import Scope
from lipisearch.retrieval.scorers import Scorer, idf
from lipisearch.retrieval.selection import order_of
from lipisearch.retrieval.shares import NO_SHARE, SHARES, WORDS, add_shares

_EVERY_DOCUMENT = np.float32(1e-30)
"""A score too small to change any other."""
_NO_TERMS = np.zeros(0, bool)
_DEEPER = 4
"""How many times more documents are read for a phrase, when some of the best have failed it."""


class FirstStage:
    """A batch of queries, with their terms looked up in an index that is not empty."""

    def __init__(self, scope: Scope, terms: Terms, scorer: Scorer) -> None:
        snapshot, self._sources = scope.snapshot, []
        df, cf = np.zeros((2, len(terms.values)), np.int64)
        for number, segment in enumerate(snapshot.segments):
            lists = segment.lists(terms.values, rows=scorer.is_bounded)
            _count(lists, segment.live, df, cf)
            lengths, allowed = segment.postings.lengths, scope.allowed[number]
            self._sources.append(Source(number, lists, lengths, allowed))
        shared, own = scorer.constants(df, cf, snapshot.doc_count, snapshot.total_terms)
        order = np.sort(_rarity_keys(terms.starts, df)) & 0xFFFFFFFF
        base = _EVERY_DOCUMENT * scope.all_match
        self._plan = Plan(terms.starts, order, terms.weights, own, shared, base, pruning.NARROW_AT)
        self._scope, self._terms, self._df = scope, terms, df

    def best(self, k: int) -> Array:
        """`CANDIDATE`s by (query, rank)."""
        return self._best(k, np.arange(len(self._terms.starts) - 1), _NO_TERMS)

    def candidates(self, depth: int, more: int) -> Array:
        """The `best` to `depth`, with their shares of the query; then some that have a word of it.

        Of those with a word, the best `more` are all there.
        """
        (snapshot, _, all_match, _), (terms, starts, weights) = self._scope, self._terms
        found, kinds = self.best(depth), SHARES[terms >> KIND_SHIFT]
        if snapshot.preset != DEFAULT:  # its terms are all that it knows of words
            kinds[:] = WORDS
        worth = weights * idf(self._df, snapshot.doc_count)
        for source in self._sources:
            add_shares(source, starts, kinds, worth, found)
        if all_match:
            found["words"] += _EVERY_DOCUMENT
        if found.shape[1] < depth:
            return found
        have = np.count_nonzero(found["words"] + found["spellings"], axis=1)
        short = np.flatnonzero((have < more) & (found["doc"][:, -1] >= 0))
        if not len(short):
            return found
        others = self._best(more, short, _NO_TERMS if all_match else kinds != NO_SHARE)
        others["doc"][np.arange(others.shape[1]) < have[short, None]] = -1
        rest = no_candidates(len(found), others.shape[1])
        rest.view(np.uint8)[short] = others.view(np.uint8)
        return joined(found, rest)

    def _best(self, k: int, queries: Array, needed: Array) -> Array:
        """Only documents that rank are read for phrases, until that would be most of them."""
        doubts, depth = self._scope.doubts, k
        while doubts and doubts.count > _DEEPER * depth * len(queries):
            found = self._collected(k, queries, needed)
            if doubts.settle(found):
                return found
            depth *= _DEEPER
            doubts.settle(self._collected(depth, queries, needed))
        if doubts:
            doubts.settle()
        return self._collected(k, queries, needed)

    def _collected(self, k: int, queries: Array, needed: Array) -> Array:
        room = sum(min(k, len(source.allowed)) for source in self._sources)
        pool = Pool(k, queries, np.zeros((len(queries), room), np.int64), np.zeros_like(queries))
        for source in self._sources:
            collect(self._plan, source, needed, pool)
        keys = np.ascontiguousarray(pool.keys[:, : pool.sizes.max(initial=1)])
        return candidates_of(keys, order_of(keys, self._scope.snapshot.segments, k))


@kernel
def _count(lists: Lists, live: Array, df: Array, cf: Array) -> None:
    """Add each term's live documents to `df`, and its count in them to `cf`."""
    all_live = np.count_nonzero(live) == len(live)
    for term, entry in enumerate(lists.entries):
        having = occurrences = 0
        if all_live:
            having, occurrences = entry.df, entry.cf
        elif entry.is_row:
            row = lists.rows[entry.start :]
            for doc in range(len(live)):
                having += (row[doc] > 0) & live[doc]
                occurrences += row[doc] * live[doc]
        else:
            for posting in lists.postings[entry.is_kept][entry.start : entry.start + entry.df]:
                having += live[np.uint16(posting)]
                occurrences += (posting >> DOC_BITS) * live[np.uint16(posting)]
        df[term] += having
        cf[term] += occurrences


@kernel
def _rarity_keys(starts: Array, df: Array) -> Array:
    """`query, df, term` in one number, with the term in the low 32 bits. Of `df`, only the leading
    bits count.
    """
    keys = np.empty_like(df)
    for query in range(len(starts) - 1):
        for term in range(starts[query], starts[query + 1]):
            keys[term] = (query << 10 | np.float32(df[term]).view(np.int32) >> 21) << 32 | term
    return keys
