"""Which segments to build again as one: small ones of like size, and those that are mostly gone."""

import math
from collections import defaultdict

from lipisearch.indexer import builder
from lipisearch.indexer.postings import MAX_DOCS
from lipisearch.indexer.segment import Segment

FAN_IN = 8
MOST_DELETED = 1 / 3


def next_merge(segments: list[Segment]) -> list[Segment]:
    """One segment with too many deleted documents; or `FAN_IN` that are within that factor of each
    other's size, and fit into one.
    """
    tiers = defaultdict(list)
    for segment in segments:
        if 1 - segment.live.mean() > MOST_DELETED:
            return [segment]
        size = builder.cost(int(segment.postings.lengths.sum()), len(segment.store.records))
        if size * FAN_IN <= builder.MAX_BYTES and len(segment.live) * FAN_IN <= MAX_DOCS:
            tiers[int(math.log(size, FAN_IN))].append(segment)
    return next((tier[:FAN_IN] for tier in tiers.values() if len(tier) >= FAN_IN), [])
