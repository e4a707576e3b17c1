"""Where hits are stored. They may come from several searches, each with its own segments."""

import numpy as np

from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.compiler import Array
from lipisearch.retrieval.candidates import no_candidates
from lipisearch.retrieval.hit import Hit


def candidates_at(hits: list[Hit]) -> tuple[list[Segment], Array]:
    """The hits' segments, and a candidate for each hit that points into them."""
    numbers: dict[Segment, int] = {}
    (found,) = no_candidates(1, len(hits))
    if hits and all(hit.source is hits[0].source for hit in hits):
        segments, candidates = hits[0].source.segments, hits[0].source.candidates
        rows = candidates[[hit._rank for hit in hits]]
        used, found["segment"] = np.unique(rows["segment"], return_inverse=True)
        found["doc"] = rows["doc"]
        return [segments[number] for number in used.tolist()], found
    found["segment"] = [numbers.setdefault(hit.address[0], len(numbers)) for hit in hits]
    found["doc"] = [hit.address[1] for hit in hits]
    return list(numbers), found
