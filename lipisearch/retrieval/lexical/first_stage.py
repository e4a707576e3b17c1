"""The part of the first stage that does not depend on where the postings are stored."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.presets import PRESETS
from lipisearch.indexer.analysis.terms import KIND_SHIFT, SPELLING, VARIANT
from lipisearch.indexer.store.segment import Segment, id_table
from lipisearch.indexer.store.term_lists import TermLists
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.kernels.hash_table import find_slot
from lipisearch.queries.analysis import IndexStatistics
from lipisearch.queries.weights import WeightedTerms
from lipisearch.retrieval.candidates import candidates_of, joined, keys_of
from lipisearch.retrieval.lexical.coverage import NONE, SPELLINGS, Coverage, measures_of, worth_of
from lipisearch.retrieval.lexical.rescoring import measured
from lipisearch.retrieval.ordering import NO_IDS, best_keys
from lipisearch.retrieval.passage_hits import with_passages
from lipisearch.retrieval.top_k import ADDRESS_MASK, key_of, score_of
from lipisearch.settings import Settings

MATCH_ALL_SCORE = np.float32(1e-30)
"""The score of a match that has none of the terms. It is too small to change any other score."""
NO_TERMS = np.zeros(0, bool)  # as `required`, this asks for no term in particular
_JUST_BELOW = 1 - 1e-5  # a factor that float32 does not round away
_SLOT = np.dtype([("key", np.int64)])


class LikelyBest(NamedTuple):
    found: Array  # `CANDIDATE` records by (query, rank)
    is_estimate: Array  # for each query, whether a better document may have been missed


class FirstStage(ABC):
    """Scores documents by a batch's terms. With `match_all`, every document in scope matches."""

    budget = 0.0
    """As `Settings.postings_budget`. A back end that cannot keep to one is exact."""
    min_fraction = 0.0
    """`likely_best` may leave out the matches below this fraction of their query's best score."""

    def __init__(
        self, index: IndexStatistics, segments: list[Segment], terms: WeightedTerms, match_all: bool
    ) -> None:
        self._index, self._segments = index, segments
        self._terms, self._match_all = terms, match_all
        self._size = index.doc_count  # what document frequencies are counted among

    @abstractmethod
    def _matches(self, queries: Array, k: int, required: Array) -> Array:
        """For each of these queries, a row of `top_k` keys that include those of its best `k`.

        They are in any order, and padded with zeros. If `required` flags terms, a match has one.
        """

    @abstractmethod
    def _document_frequencies(self, wanted: Array) -> Array:
        """One count for each term. Only those that `wanted` flags have to be right."""

    def by_passage(self) -> "FirstStage":
        """A stage whose `candidates` include the passages of long documents."""
        return self

    def _passage_keys(self, found: Array, depth: int) -> Array | None:
        """Each query's best passages, as keys with a passage's number in place of a document's.

        The best `depth` documents are `found`. None means that there are no passages to score.
        """
        return None

    def _passage_lists(self) -> TermLists:
        return TermLists([x.passages for x in self._segments], self._terms.values, True, True)

    def _lists(self) -> TermLists:
        return TermLists(self._segments, self._terms.values, True, True)

    def looked_up(self) -> tuple[WeightedTerms, TermLists]:
        """The terms, and their postings among the documents."""
        return self._terms, self._lists()

    def boost_native_words(self, letter_counts: Array, settings: Settings) -> None:
        """Give the native words of short queries more weight, to make their documents candidates.

        The boost fades for a word with more documents than alignment looks at. Some of those are
        candidates anyway, and more would only crowd out the word's spellings in other scripts.
        """
        terms, starts, weights = self._terms[:3]
        short, room = settings.sound_alike_letters, 0.75 * settings.depth
        if len(shortness := _shortness(terms, starts, letter_counts, short)):
            df = self._document_frequencies(shortness > 0)
            _boost(terms, shortness, df, room, settings.rare_native_weight, weights)

    def best(self, k: int, queries: Array | None = None, required: Array = NO_TERMS) -> Array:
        """The top `k` of these queries or of all, as `CANDIDATE` records by (query, rank)."""
        return candidates_of(self._best_keys(k, queries, required))

    def _best_keys(self, k: int, queries: Array | None = None, required: Array = NO_TERMS) -> Array:
        queries = np.arange(len(self._terms.starts) - 1) if queries is None else queries
        return best_keys(self._matches(queries, k, required), self._segments, k)

    def likely_best(self, k: int, coverage: Coverage | None = None) -> LikelyBest:
        """Like `best`, but a stage may keep to its `budget`, and so miss some of the best.

        The `coverage` is filled in if it is given.
        """
        keys, is_estimate = self._likely_keys(k)
        if not coverage:
            return LikelyBest(candidates_of(keys), is_estimate)
        found = measured(keys, self._lists(), id_table(self._segments), coverage, k)
        return LikelyBest(found, is_estimate)

    def _likely_keys(self, k: int) -> tuple[Array, Array]:
        """The keys and the flags of `likely_best`."""
        return (keys := self._best_keys(k)), np.zeros(len(keys), bool)

    def stop_early(self, settings: Settings, are_settled: Callable[[Array], Array]) -> None:
        """A stage for which `candidates` are costly may try the best `settings.first_depth` first.

        It then gives no others to the queries that `are_settled` by those.
        """
        return

    def candidates(self, depth: int, k: int) -> Array:
        """The likely top `depth` documents and passages, with their coverage of the query.

        The final score may drop those that lack a whole word of the query. So they are followed by
        further documents that have one, until the best `k` of that sort are all there.
        """
        terms, starts, weights = self._terms[:3]
        measures = measures_of(terms, PRESETS[self._index.preset].has_word_terms)
        # For the other measures it matters only whether the coverage is 0.
        df = self._document_frequencies(measures == SPELLINGS)
        coverage = Coverage(starts, measures, worth_of(measures, weights, df, self._size))
        best = self.likely_best(depth, coverage)
        keys = self._passage_keys(self._matching_all(best.found), depth)
        found = self._with_further(best, measures != NONE, depth, k)
        if keys is None:
            return found
        passages = measured(keys, self._passage_lists(), NO_IDS, coverage, keys.shape[1])
        return with_passages(found, self._matching_all(passages), self._segments, depth)

    def _matching_all(self, found: Array) -> Array:
        if self._match_all:
            found["word_coverage"] += MATCH_ALL_SCORE
        return found

    def _with_further(self, best: LikelyBest, is_word: Array, depth: int, k: int) -> Array:
        """Append documents with one of the flagged terms to the rows that have fewer than `k`."""
        found = best.found
        if found.shape[1] < depth or not len(short := _short_of_words(*best, k)):
            return found
        others = self._best_keys(k, short, NO_TERMS if self._match_all else is_word)
        rest = np.zeros((len(found), others.shape[1]), np.int64)
        _keep_new(keys_of(found), best.is_estimate, short, others, rest)
        return joined(found, candidates_of(rest))


@kernel
def _shortness(terms: Array, starts: Array, letter_counts: Array, short: int) -> Array:
    """For a variant term, `short` over its query's letters, from 0.5 to 1; else 0.

    It is empty if all would be 0.
    """
    shortness, count = np.zeros(len(terms)), 0
    for query in range(len(starts) - 1):
        for i in range(starts[query], starts[query + 1]):
            if terms[i] >> KIND_SHIFT == VARIANT and letter_counts[query] < 2 * short:
                shortness[i], count = short / max(letter_counts[query], short), len(terms)
    return shortness[:count]


@inner
def _boost(terms: Array, shortness: Array, df: Array, room: float, most: float, out: Array) -> None:
    for i in range(len(terms)):
        half = most * shortness[i] ** 8 * (room / max(df[i], room)) ** 4 / 2
        out[i] += half
        if i and terms[i - 1] >> KIND_SHIFT == SPELLING:  # the other half is for the word as typed
            out[i - 1] += half


@kernel
def _short_of_words(found: Array, is_estimate: Array, k: int) -> Array:
    """The queries that may have more matches, but have fewer than `k` candidates with a word."""
    short, size = np.empty(len(found), np.int64), 0
    for query in range(len(found)):
        count = 0
        for hit in found[query]:
            count += hit.word_coverage + hit.spelling_coverage > 0
        short[size] = query
        size += count < k and (is_estimate[query] or found[query, found.shape[1] - 1].doc >= 0)
    return short[:size]


@kernel
def _keep_new(known: Array, is_estimate: Array, queries: Array, others: Array, out: Array) -> None:
    """Copy to `out` those of the queries' ranked `others` that are not among their `known` keys.

    A document that the budget missed is there only when `k` is large, so it must not outrank a
    candidate. All scores of its row are then scaled down, by a factor that `k` does not change.
    """
    for i, query in enumerate(queries):
        slots, size, factor, last = np.zeros(4 * known.shape[1], _SLOT), 0, 1.0, 0
        for key in known[query]:
            if key:
                slots[find_slot(slots, key | ~ADDRESS_MASK)].key, last = key | ~ADDRESS_MASK, key
        lowest = score_of(last)
        for key in others[i]:
            if key and not slots[find_slot(slots, key | ~ADDRESS_MASK)].key:
                if not size and is_estimate[query]:
                    factor = min(_JUST_BELOW * lowest / score_of(key), 1.0)
                out[query, size] = key_of(factor * score_of(key), 0, 0) | key & ADDRESS_MASK
                size += 1
