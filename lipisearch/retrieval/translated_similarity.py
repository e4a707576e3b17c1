"""How much of a query a hit has when translations count. Alignment compares only sounds."""

import numpy as np

from lipisearch.indexer.store.segment import Segment
from lipisearch.queries.analysis import QueryBatch
from lipisearch.retrieval.names.marking import terms_in

SURE = 0.3
"""A translation of this probability counts as the word itself, and a less likely one in part."""


def translated_similarity(batch: QueryBatch, query: int, segment: Segment, doc: int) -> float:
    """The fraction of the query's words that the document has anywhere, each weighed as in the
    ranking. It is 0 unless the document has some word only as a translation or a synonym.
    """
    terms, blends = batch.terms, batch.terms.blends
    if not len(blends.weights) or blends.starts[query] == blends.starts[query + 1]:
        return 0.0
    span = slice(*terms.starts[query : query + 2])
    values = terms.values[span]
    held = set(values[terms_in(segment, doc, values)].tolist())
    plain = dict(zip(values.tolist(), terms.weights[span].tolist(), strict=True))
    own = _own_terms(batch, query)
    has = np.array([not held.isdisjoint(some) for some in own], float)
    weights = np.array([sum(plain.get(term, 0.0) for term in some) for some in own])
    untranslated = has.copy()
    for blend in range(*blends.starts[query : query + 2]):
        words, members = slice(*blends.words[blend]), slice(*blends.members.starts[blend:][:2])
        is_held = [term in held for term in blends.members.values[members].tolist()]
        best = blends.probabilities[members][is_held].max(initial=0)
        has[words] = np.maximum(has[words], min(best / SURE, 1))
        weights[words] += blends.weights[blend] / max(words.stop - words.start, 1)
    return float(weights @ has / weights.sum()) if (has > untranslated).any() else 0.0


def _own_terms(batch: QueryBatch, query: int) -> list[set[int]]:
    """For each word, the terms of its spelling, and of its best reading in each language."""
    analysis, columns = batch.analysis, []
    for row in set(batch.rows[query].tolist()):
        words = slice(*analysis.starts[row : row + 2])
        columns += [analysis.written[words], analysis.spoken[analysis.readings[words, 0]]]
    return [set(some) - {0} for some in np.hstack(columns).tolist()]
