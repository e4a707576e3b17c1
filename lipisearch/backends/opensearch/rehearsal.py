"""Compiling the kernels that only a cluster's candidates need, before the index has any."""

import numpy as np

from lipisearch.backends.opensearch.fetched_segments import FetchedSegment
from lipisearch.backends.opensearch.packing import PackedDocument, term_bytes
from lipisearch.backends.opensearch.ranking import keys_of_matches


def rehearse_fetching() -> None:
    terms = np.ones(1, np.int64)
    document = PackedDocument("1", 0, (0, 0, 0), b"", b"", term_bytes(terms))
    FetchedSegment([document]).lists(terms)
    keys_of_matches([[(1.0, 0, 0)]])
