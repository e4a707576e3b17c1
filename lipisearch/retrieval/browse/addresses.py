"""Where hits are stored. They may come from several searches, each with its own segments."""

from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.compiler import Array
from lipisearch.retrieval.candidates import no_candidates
from lipisearch.retrieval.hit import Hit


def candidates_at(hits: list[Hit]) -> tuple[list[Segment], Array]:
    """The hits' segments, and a candidate for each hit that points into them."""
    numbers: dict[Segment, int] = {}
    (found,) = no_candidates(1, len(hits))
    found["segment"] = [numbers.setdefault(hit.address[0], len(numbers)) for hit in hits]
    found["doc"] = [hit.address[1] for hit in hits]
    return list(numbers), found
