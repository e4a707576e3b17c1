"""Keeping segments few: small ones of like size are built again as one."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from lipisearch.derom.languages import LANGUAGES
from lipisearch.indexer import builder
from lipisearch.indexer.analyzer import Analyzer
from lipisearch.indexer.builder import SegmentBuilder
from lipisearch.indexer.document import Document
from lipisearch.indexer.segment import MAX_DOCS, Segment

FAN_IN = 8


def crowded(segments: list[Segment]) -> list[Segment]:
    """`FAN_IN` segments within that factor of each other's size, if they fit into one."""
    tiers = defaultdict(list)
    for segment in segments:
        size = builder.cost(int(segment.postings.lengths.sum()), len(segment.store.records))
        if size * FAN_IN <= builder.MAX_BYTES and len(segment.live) * FAN_IN <= MAX_DOCS:
            tiers[int(math.log(size, FAN_IN))].append(segment)
    return next((tier[:FAN_IN] for tier in tiers.values() if len(tier) >= FAN_IN), [])


def merged(segments: list[Segment], analyzer: Analyzer) -> SegmentBuilder:
    """The live documents, each read in the language that it had."""
    result = SegmentBuilder(analyzer)
    for number, lang in enumerate(LANGUAGES):
        documents = stored_documents(segments, number)
        while batch := builder.take(documents, MAX_DOCS):
            result.add(batch, lang)
    return result


def stored_documents(segments: list[Segment], lang: int) -> Iterator[Document]:
    """The live documents that were read in one of `LANGUAGES`."""
    for segment in segments:
        for doc in np.flatnonzero(segment.live & (segment.letters.langs == lang)).tolist():
            yield Document.of(segment.record(doc), segment.name)
