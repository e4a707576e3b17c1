"""The part of the first stage that does not depend on where the postings are stored."""

from abc import ABC, abstractmethod

import numpy as np

from lipisearch.indexer.analysis.presets import PRESETS
from lipisearch.indexer.analysis.terms import KIND_SHIFT, SPELLING, VARIANT
from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.compiler import Array
from lipisearch.queries.analysis import IndexStatistics
from lipisearch.queries.weights import WeightedTerms
from lipisearch.retrieval.candidates import candidates_of, joined, no_candidates
from lipisearch.retrieval.collectors import Collector, TopK
from lipisearch.retrieval.lexical import coverage
from lipisearch.retrieval.lexical.maxscore import SegmentPostings
from lipisearch.retrieval.lexical.scorers import idf
from lipisearch.retrieval.passage_hits import with_passages
from lipisearch.settings import Settings

MATCH_ALL_SCORE = np.float32(1e-30)
"""The score of a match that has none of the terms. It is too small to change any other score."""
NO_TERMS = np.zeros(0, bool)  # as `required`, this asks for no term in particular


class FirstStage(ABC):
    """Scores documents by a batch's terms. With `match_all`, every document in scope matches."""

    def __init__(
        self, index: IndexStatistics, segments: list[Segment], terms: WeightedTerms, match_all: bool
    ) -> None:
        self._index, self._segments = index, segments
        self._terms, self._match_all = terms, match_all
        self._size = index.doc_count  # what document frequencies are counted among

    @abstractmethod
    def collect(self, collector: Collector, required: Array = NO_TERMS) -> None:
        """Hand the matches to the collector. If `required` flags terms, a match must have one."""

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

    def _passage_postings(self) -> list[SegmentPostings]:
        stored = [(number, x.passages) for number, x in enumerate(self._segments) if x.passages]
        terms = self._terms.values
        return [
            SegmentPostings(number, x.lists(terms), x.postings.lengths, np.ones(len(x), bool))
            for number, x in stored
        ]

    def _postings(self) -> list[SegmentPostings]:
        terms = self._terms.values
        return [
            SegmentPostings(number, x.lists(terms), x.postings.lengths, np.ones(x.doc_count, bool))
            for number, x in enumerate(self._segments)
        ]

    def boost_native_words(self, letter_counts: Array, settings: Settings) -> None:
        """Give the native words of short queries more weight, to make their documents candidates.

        The boost fades for a word with more documents than alignment looks at. Some of those are
        candidates anyway, and more would only crowd out the word's spellings in other scripts.
        """
        terms, starts, weights = self._terms[:3]
        if not (is_variant := terms >> KIND_SHIFT == VARIANT).any():
            return
        short, room = settings.sound_alike_letters, 0.75 * settings.depth
        shortness = np.repeat(short / np.maximum(letter_counts, short), np.diff(starts))
        if (wanted := is_variant & (shortness > 0.5)).any():
            rareness = room / np.maximum(self._document_frequencies(wanted), room)
            boosts = wanted * settings.rare_native_weight * shortness**8 * rareness**4
            # Half goes to the spelling as typed, which is the term before.
            spellings = np.roll(boosts, -1) * (terms >> KIND_SHIFT == SPELLING)
            weights += (boosts + spellings) / 2

    def best(self, k: int, queries: Array | None = None, required: Array = NO_TERMS) -> Array:
        """The top `k` of these queries or of all, as `CANDIDATE` records by (query, rank)."""
        top = TopK(np.arange(len(self._terms.starts) - 1) if queries is None else queries, k)
        self.collect(top, required)
        return top.candidates(self._segments)

    def candidates(self, depth: int, k: int) -> Array:
        """The top `depth` documents and passages, with their coverage of the query filled in.

        The final score may drop those that lack a whole word of the query. So they are followed by
        further documents that have one, until the best `k` of that sort are all there.
        """
        index, (terms, starts, weights) = self._index, self._terms[:3]
        found, measures = self.best(depth), coverage.MEASURES[terms >> KIND_SHIFT]
        if not PRESETS[index.preset].has_word_terms:  # then every term stands in for a word
            measures[:] = coverage.WORDS
        # For the other measures it matters only whether the coverage is 0.
        df = self._document_frequencies(measures == coverage.SPELLINGS)
        worth = np.where(measures == coverage.SPELLINGS, weights * idf(df, self._size), 1)

        def cover(candidates: Array, segments: list[SegmentPostings]) -> None:
            for postings in segments:
                coverage.fill_in(postings, starts, measures, worth, candidates)
            if self._match_all:
                candidates["word_coverage"] += MATCH_ALL_SCORE

        cover(found, self._postings())
        keys = self._passage_keys(found, depth)
        found = self._with_further(found, measures != coverage.NONE, depth, k)
        if keys is None:
            return found
        cover(passages := candidates_of(keys), self._passage_postings())
        return with_passages(found, passages, self._segments, depth)

    def _with_further(self, found: Array, is_word: Array, depth: int, k: int) -> Array:
        """Append documents with one of the flagged terms to the rows that have fewer than `k`."""
        if found.shape[1] < depth:
            return found
        have = np.count_nonzero(found["word_coverage"] + found["spelling_coverage"], axis=1)
        short = np.flatnonzero((have < k) & (found["doc"][:, -1] >= 0))
        if not len(short):
            return found
        others = self.best(k, short, NO_TERMS if self._match_all else is_word)
        others["doc"][np.arange(others.shape[1]) < have[short, None]] = -1
        rest = no_candidates(len(found), others.shape[1])
        rest.view(np.uint8)[short] = others.view(np.uint8)
        return joined(found, rest)
