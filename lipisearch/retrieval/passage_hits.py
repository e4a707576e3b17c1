"""Making candidates of the passages of long documents, and then one hit of each document.

A passage competes with short documents for the places that alignment looks at. Its candidate names
its document, and has the passage as its `window`. A long document competes as a whole too, so it
is still a hit when none of its passages is among the best.
"""

import numpy as np

from lipisearch.indexer.analysis.detection import SCRIPTS
from lipisearch.indexer.store.postings import DOC_BITS, MAX_DOCS
from lipisearch.indexer.store.segment import Segment
from lipisearch.kernels.compiler import Array, inline, kernel
from lipisearch.retrieval.candidates import joined, keys_of
from lipisearch.retrieval.ordering import order_of
from lipisearch.retrieval.top_k import floor_of

PER_DOCUMENT = 32
"""So many passages of one document may be candidates. It is less than alignment's shortlist."""
NO_TEXT = 1, 1
"""An empty window. Of a long document as a whole, only the title is aligned."""
SPELLED_ELSEWHERE = 0.97
"""The factor on a document's spelling coverage when a passage takes it over. The passage then
gets 0.6 of the bonus for having all the words as typed, so one that really has them still wins."""

_FIRST, _FURTHER, _DROPPED = range(3)
_ROMAN = SCRIPTS.index("roman")
_PASSAGE = MAX_DOCS - 1


@kernel
def best_passages(keys: Array, docs: Array) -> tuple[Array, Array]:
    """From each query's row of keys of one segment's passages, which belong to these `docs`: the
    best passage of each document, and its next best. The earlier passage wins a tie.
    """
    firsts, further = np.zeros_like(keys), np.zeros_like(keys)
    by_passage, own = np.zeros(len(docs), np.int64), np.empty(len(docs), np.int64)
    for query, row in enumerate(keys):
        for key in row:
            if key:
                by_passage[key & _PASSAGE] = key ^ _PASSAGE
        size = first_count = further_count = 0
        for passage in range(len(docs)):
            own[size], by_passage[passage] = by_passage[passage], 0
            size += own[size] != 0
            if size == 0 or (passage + 1 < len(docs) and docs[passage + 1] == docs[passage]):
                continue
            best = own[:size].max()
            least = floor_of(own[:size], PER_DOCUMENT, PER_DOCUMENT) if size > PER_DOCUMENT else 0
            firsts[query, first_count], first_count = best ^ _PASSAGE, first_count + 1
            for key in own[:size]:
                if least <= key < best:
                    further[query, further_count], further_count = key ^ _PASSAGE, further_count + 1
            size = 0
    return firsts, further


def with_passages(found: Array, passages: Array, segments: list[Segment], depth: int) -> Array:
    """Merge candidates whose `doc` is a passage's number into the first `depth` of `found`.

    The documents that they displace come right after, if they have a word of the query.
    """
    for number, is_here in _by_segment(passages, segments):
        stored, chosen = segments[number].passages, passages["doc"][is_here]
        assert stored
        stored.load(chosen)
        windows = stored.bounds["letters"][chosen]
        passages["window"][is_here] = np.where(windows[:, 1:] > 0, windows, NO_TEXT)
        # In a book of two scripts, a Roman passage is not held to the native spellings.
        passages["script"][is_here] = _ROMAN * stored.bounds["has_roman"][chosen]
        passages["doc"][is_here] = stored.docs[chosen]
    _credit_other_words(passages, found, depth)
    both = joined(found[:, :depth], passages)
    merged = _merged(both, order_of(keys_of(both), segments, both.shape[1]), depth)
    for number, is_here in _by_segment(best := merged[:, :depth], segments):
        stored = segments[number].passages
        assert stored
        is_here[is_here] = stored.is_long[best["doc"][is_here]]
        best["window"][is_here & (best["window"][..., 1] == 0)] = NO_TEXT
    return joined(merged, found[:, depth:])


def _by_segment(found: Array, segments: list[Segment]) -> list[tuple[int, Array]]:
    """For each segment that has passages and candidates: its number, and flags for those."""
    owners = np.where(found["doc"] >= 0, found["segment"], -1)
    used = np.flatnonzero(np.bincount(owners.ravel() + 1)[1:]).tolist()
    return [(number, owners == number) for number in used if segments[number].passages]


@kernel
def _credit_other_words(passages: Array, found: Array, depth: int) -> None:
    """Add to a passage's score what its document earns for the query's words that it lacks.

    So of two books with equal passages, the one that has the other words elsewhere comes first.
    """
    for query, row in enumerate(passages):
        for hit in row:
            for whole in found[query, : depth if hit.doc >= 0 else 0]:
                if whole.doc != hit.doc or whole.segment != hit.segment:
                    continue
                if whole.word_coverage > hit.word_coverage:
                    hit.score += whole.score * (1 - hit.word_coverage / whole.word_coverage)
                spelled = SPELLED_ELSEWHERE * whole.spelling_coverage
                hit.spelling_coverage = max(hit.spelling_coverage, spelled)


@inline
def _index_of(hit: np.void, addresses: Array, count: int) -> int:
    """The index of a candidate's document among the first `count` addresses, or else `count`."""
    addresses[count], index = np.int64(hit["segment"]) << DOC_BITS | hit["doc"], 0
    while addresses[index] != addresses[count]:
        index += 1
    return index


@kernel
def _merged(found: Array, order: Array, depth: int) -> Array:
    """The best `depth` of each row, and then the displaced documents. Those have no window.

    A document's further passages may take only half of the places, unless others are left empty.
    As a whole, a long document yields to any passage of its own that ranks higher.
    """
    width, widest = found.shape[1], depth
    merged = np.zeros((len(found), depth + width), found.dtype)
    kinds, addresses = np.empty(width, np.int64), np.empty(width + 1, np.int64)
    for query, row in enumerate(found):
        ranks, counts, seen, firsts = order[query], np.zeros(width + 1, np.int64), 0, 0
        _order_windows(row, ranks)
        for i, rank in enumerate(ranks):
            hit, kinds[i] = row[rank], _DROPPED
            merged[query, depth + i].doc = -1
            if hit.doc < 0:
                continue
            index, is_passage = _index_of(hit, addresses, seen), hit.window[1] > 0
            if counts[index] == 0:
                kinds[i], firsts = _FIRST, firsts + 1
            elif is_passage and counts[index] < PER_DOCUMENT:
                kinds[i] = _FURTHER
            counts[index], seen = counts[index] + is_passage, seen + (is_passage and index == seen)
        size, end, room = 0, depth, max(depth // 2, depth - firsts)
        for i, rank in enumerate(ranks):
            hit = row[rank]
            if size < depth and (kinds[i] == _FIRST or (kinds[i] == _FURTHER and room > 0)):
                merged[query, size], size, room = hit, size + 1, room - (kinds[i] == _FURTHER)
            elif hit.window[1] == 0 and hit.word_coverage + hit.spelling_coverage > 0:
                out, end = merged[query, end], end + 1
                out.segment, out.doc, out.score = hit.segment, hit.doc, hit.score
        for rank in range(size, depth):
            merged[query, rank].doc = -1
        widest = max(widest, end)
    return merged[:, :widest].copy()


@inline
def _order_windows(row: Array, ranks: Array) -> None:
    """Put a document's passages that have equal scores in the order of the text."""
    for last in range(1, len(ranks)):
        for i in range(last, 0, -1):
            one, other = row[ranks[i - 1]], row[ranks[i]]
            is_tie = one.score == other.score and one.doc == other.doc
            if not (is_tie and one.segment == other.segment and one.window[1] > other.window[1]):
                break
            ranks[i - 1], ranks[i] = ranks[i], ranks[i - 1]


def keep_best_passages(found: Array, segments: list[Segment]) -> None:
    """Of the candidates that are one document, drop all but the first with the highest score."""
    if any(segment.passages for segment in segments):
        _keep_best(found)


@kernel
def _keep_best(found: Array) -> None:
    addresses = np.empty(found.shape[1] + 1, np.int64)
    for row in found:
        best, count = np.full(len(row), -1), 0
        for hit in row:
            if hit.doc >= 0 and hit.window[1] > 0:
                count += _index_of(hit, addresses, count) == count
        for rank, hit in enumerate(row):
            index = _index_of(hit, addresses, count) if hit.doc >= 0 else count
            if index == count:
                continue
            loser = rank
            if best[index] < 0 or hit.score > row[best[index]].score:
                loser, best[index] = best[index], rank
            if loser >= 0:
                row[loser].doc = -1
