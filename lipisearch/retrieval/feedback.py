"""Pseudo-relevance feedback: adding terms of a query's best hits to it, for a second search.

The index has no list of a document's terms, so the hits' texts are analyzed again. With the default
preset only their stems are used. With any other, all terms are. A long text gives the passage that
matched or, in a search without alignment, its first pages.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, NamedTuple

import numpy as np

from lipisearch.errors import LipisearchError
from lipisearch.indexer.analysis import terms as kinds
from lipisearch.indexer.analysis.analyzer import Analyzer
from lipisearch.indexer.analysis.detection import CODES, LABELS
from lipisearch.indexer.analysis.presets import PRESETS
from lipisearch.indexer.document import searchable
from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged, starts_of
from lipisearch.queries.weights import WeightedTerms, with_terms
from lipisearch.retrieval.highlight.excerpts import passage_text
from lipisearch.retrieval.searchable import Searchable
from lipisearch.text.languages import ENGLISH

MAX_DOCS, MAX_TERMS = 100, 500
STOP_WORD_FRACTION = 0.1
"""RM3 takes a term that is in more than this fraction of the documents for a stop word."""


class Evidence(NamedTuple):
    """A query, and the distinct terms of its best hits in rising order."""

    query_weights: Array
    scores: Array  # of each hit
    tf: Array  # by (hit, term)
    is_in_query: Array  # these three have a value per term
    df: Array
    cf: Array
    doc_count: int


@dataclass(frozen=True)
class _Model:
    docs: int
    """How many of the best hits are taken to be relevant."""
    terms: int
    """How many of their terms are added."""

    def __post_init__(self) -> None:
        for name, value, most in (("docs", self.docs, MAX_DOCS), ("terms", self.terms, MAX_TERMS)):
            if not (isinstance(value, int | np.integer) and 1 <= value <= most):
                raise LipisearchError(f"feedback takes from 1 to {most} {name}, not {value!r}")


@dataclass(frozen=True)
class RM3(_Model):
    """The relevance model, mixed with the query, as Anserini has it.

    A hit's model is its `terms` most frequent terms. The hits' models are summed, each weighted by
    its score, and the best `terms` of the sum make up `1 - query_weight` of the new query.
    """

    name: ClassVar = "rm3"
    docs: int = 10
    terms: int = 10
    query_weight: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0.001 <= self.query_weight <= 1:
            raise LipisearchError(f"RM3's query weight is from 0.001 to 1, not {self.query_weight}")

    def weights(self, evidence: Evidence) -> Array:
        """What each term adds to the query, whose own weights stay as they are."""
        tf = evidence.tf * (evidence.df <= STOP_WORD_FRACTION * evidence.doc_count)
        model = _largest(evidence.scores @ _to_unit_sum(_largest(tf, self.terms)), self.terms)
        odds = (1 - self.query_weight) / self.query_weight
        weights: Array = odds * evidence.query_weights.sum() * _to_unit_sum(model)
        return weights


@dataclass(frozen=True)
class Bo1(_Model):
    """Amati's Bose-Einstein model with its parameter-free normalization, as Terrier has it.

    A term that is not in the query must be in two of the hits, if there are two.
    """

    name: ClassVar = "bo1"
    docs: int = 3
    terms: int = 10

    def weights(self, evidence: Evidence) -> Array:
        """What each term adds to the query, whose own weights stay as they are."""

        def information(tf: Array, cf: Array) -> Array:
            mean = np.maximum(cf, 1) / evidence.doc_count
            bits: Array = tf * np.log2((1 + mean) / mean) + np.log2(1 + mean)
            return bits

        tf, is_shared = evidence.tf.sum(0), (evidence.tf > 0).sum(0) >= min(len(evidence.tf), 2)
        bits = _largest(
            information(tf, evidence.cf) * (is_shared | evidence.is_in_query), self.terms
        )
        # The unit is what the best term would have if it occurred in these hits alone.
        most = tf[bits.argmax()]
        weights: Array = evidence.query_weights.max() * bits / information(most, most)
        return weights


Feedback = RM3 | Bo1
MODELS: dict[str, type[Feedback]] = {model.name: model for model in (RM3, Bo1)}


def choose_feedback(name: str | None, parameters: Mapping[str, Any]) -> Feedback | None:
    """The model of this `name`, if any, with the parameters that are not None."""
    given = {key: value for key, value in parameters.items() if value is not None}
    if name is None:
        if given:
            raise LipisearchError(f"feedback's parameters need a model: {' or '.join(MODELS)}")
        return None
    for key in given.keys() - {field.name for field in fields(MODELS[name])}:
        raise LipisearchError(f"{MODELS[name].__name__} has no parameter {key}")
    counts = {key: int(x) for key, x in given.items() if key in ("docs", "terms") and x % 1 == 0}
    return MODELS[name](**given | counts)


def expanded(
    feedback: Feedback,
    index: Searchable,
    terms: WeightedTerms,
    segments: list[Segment],
    found: Array,
) -> WeightedTerms:
    """Each query's `terms`, with those that `feedback` draws from its ranked row of `found`."""
    all_terms, all_weights, blends = [], [], terms.blends
    for query, row in enumerate(found):
        own = slice(*terms.starts[query : query + 2])
        # Without any blends, `blends.starts` may have no entry for this query.
        blended = slice(*blends.starts[query : query + 2]) if len(blends.weights) else slice(0)
        weights = np.append(terms.weights[own], blends.weights[blended])
        hits = row[row["doc"] >= 0][: feedback.docs if weights.any() else 0]
        distinct, tf = term_frequencies(index.preset, segments, hits)
        added = np.zeros(0)
        if len(distinct):
            scores, is_own = hits["score"].astype(np.float64), np.isin(distinct, terms.values[own])
            df, cf = index.term_statistics(distinct)
            added = feedback.weights(Evidence(weights, scores, tf, is_own, df, cf, index.doc_count))
        all_terms.append(distinct[added > 0])
        all_weights.append(added[added > 0])
    rows = Ragged(np.concatenate(all_terms), starts_of(all_terms))
    return with_terms(terms, rows, np.concatenate(all_weights))


def term_frequencies(preset: str, segments: list[Segment], hits: Array) -> tuple[Array, Array]:
    """The distinct terms of the `hits` that feedback may use, and their counts by (hit, term)."""
    if not len(hits):
        return np.zeros(0, np.int64), np.zeros((0, 0))
    addresses = [(segments[number], doc) for number, doc in hits[["segment", "doc"]].tolist()]
    texts, langs = [], []
    for (segment, doc), window in zip(addresses, hits["window"], strict=True):
        texts.append(f"{searchable(segment.head(doc))[0]}\n{passage_text(segment, doc, window)}")
        langs.append(CODES["langs"][int(segment.letters.langs[doc])])
    tokens = Analyzer(preset).tokens(texts, langs)
    rows = [np.array(row, np.int64) for row in tokens]
    if PRESETS[preset].has_word_terms:
        for i, (segment, doc) in enumerate(addresses):
            is_english = LABELS[int(segment.detected.labels[doc])] == ENGLISH
            wanted = kinds.ENGLISH_STEM if is_english else kinds.STEM, kinds.PAIR
            rows[i] = rows[i][np.isin(rows[i] >> kinds.KIND_SHIFT, wanted)]
    distinct = np.unique(np.concatenate(rows))
    counts = [np.bincount(distinct.searchsorted(row), minlength=len(distinct)) for row in rows]
    return distinct, np.array(counts, np.float64)


def _largest(values: Array, count: int) -> Array:
    """`values` with all but the largest `count` of each row set to 0. The earlier wins a tie."""
    ranks = (-values).argsort(kind="stable").argsort()
    return np.where(ranks < count, values, 0)


def _to_unit_sum(values: Array) -> Array:
    """Each row over its sum. A row of zeros stays as it is."""
    sums = values.sum(-1, keepdims=True)
    scaled: Array = values / np.where(sums > 0, sums, 1)
    return scaled
