"""Lifting hits by a number in their metadata, such as how often a song was played."""

import numpy as np

from lipisearch.indexer.fields.catalog import FieldCatalog
from lipisearch.kernels.compiler import Array
from lipisearch.retrieval.browse.addresses import candidates_at
from lipisearch.retrieval.hit import Hit

BOOST_PART = "boost"
MAX_BOOST = 0.25
"""The fraction of its score that the hit with the greatest number gains."""


def boosted(hits: list[Hit], fields: FieldCatalog, name: str, k: int) -> list[Hit]:
    """The first `k` hits of one query, once their boosts are added."""
    scores = np.array([hit.score for hit in hits])
    boosts = MAX_BOOST * _scaled(_numbers(hits, fields, name)) * scores
    lifted = []
    for rank in (-scores - boosts).argsort(kind="stable")[:k].tolist():
        hit, boost = hits[rank], float(boosts[rank])
        lifted.append(hit.with_parts(hit.parts | {BOOST_PART: boost}))
        lifted[-1].score = hit.score + boost  # the sum of the parts may be rounded otherwise
    return lifted


def _numbers(hits: list[Hit], fields: FieldCatalog, name: str) -> Array:
    """Each hit's greatest number, or NaN."""
    found, (segments, candidates) = np.full(len(hits), np.nan), candidates_at(hits)
    for number, segment in enumerate(segments):
        docs, numbers = fields.numbers(name, segment)
        (indices,) = (candidates["segment"] == number).nonzero()
        wanted = candidates["doc"][indices].astype(docs.dtype)
        starts, ends = docs.searchsorted(wanted), docs.searchsorted(wanted, "right")
        for offset in range((ends - starts).max()):
            has = starts + offset < ends
            found[indices[has]] = np.fmax(found[indices[has]], numbers[starts[has] + offset])
    return found


def _scaled(numbers: Array) -> Array:
    """Numbers of any sign and size on a scale up to 1, where a missing one has 0.

    Half comes from the logarithm, which tells a million plays from a thousand. Half comes from the
    rank, so that one huge number does not make all others look alike.
    """
    scaled, has = np.zeros(len(numbers)), ~np.isnan(numbers)
    if has.any():
        distinct, ranks = np.unique(numbers[has], return_inverse=True)
        logs = np.log1p(distinct / 2 - distinct[0] / 2)  # halves cannot overflow
        scaled[has] = ((ranks + 1) / len(distinct) + (logs / (logs[-1] or 1))[ranks]) / 2
    return scaled
