"""Finding the span of each candidate's title and text that is most like the query.

A fast, unweighted edit distance locates a span in every candidate. The slower, weighted edit
distance then scores a shortlist of those spans.
"""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.readings import Analysis
from lipisearch.indexer.analysis.terms import KIND_SHIFT, VARIANT
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.retrieval.align import myers
from lipisearch.retrieval.align.edit_distance import NAT, Costs, fit
from lipisearch.retrieval.align.myers import locate, masks_of
from lipisearch.retrieval.align.segmentation import (
    MAX_ALIGNED_LETTERS,
    UNEXPLAINED,
    Parts,
    cut,
    fill,
    new_table,
    similarity_of,
    words_in,
)
from lipisearch.retrieval.align.stretches import Round, Stretches
from lipisearch.retrieval.candidates import NAMES, TEXT, TITLE
from lipisearch.retrieval.top_k import floor_of
from lipisearch.settings import Settings
from lipisearch.text.letters import LETTERS, WORD_START

_MARGIN = 5
"""A span is widened by this many letters on each side, so it may hold a word the query lacks."""
_TITLE_START, _MIXING = 0.2, 0.12
"""For the shortlist: what the start of a title gains if the query has other parts too, and what a
span loses if names explain the rest, since a short span often matches by chance."""
_UNRELATED = 0.6
"""A span that needs more edits per letter is no closer than chance, and is dropped."""


class _Part(NamedTuple):
    """The letters of a query that are looked for in a candidate."""

    start: int
    size: int
    counted: int  # the letters of all aligned words that are not spare
    total: int


@kernel
def match_names(parts: Parts, work: Round, found: Array) -> None:
    """Set each candidate's similarity by names alone, and the `words` to look for in its title and
    text. Those lie between the names and spare words that start and end the query. If none is left,
    they are all but the spare words.
    """
    table, rows = new_table(), np.empty((MAX_ALIGNED_LETTERS, 3), np.int64)
    for query in work.queries:
        row, having, similarity, weight, first, end = -1, 0, 0.0, 0.0, 0, 0
        names = parts.names.values[parts.names.starts[query] :]
        for hit in found[query, work.start : work.end]:
            if hit.doc < 0:
                continue
            if hit.row != row or hit.names != having:
                row, having, similarity, weight = hit.row, hit.names, 0.0, 0.0
                words, named, used = words_in(parts, row), 0, 0
                fill(parts, words, query, having, False, table)
                for i in range(cut(table, len(words), hit.words[NAMES], rows)):
                    if rows[i, 2] != UNEXPLAINED:
                        similarity = similarity_of(words, table.after[0])
                        used += 1
                        weight += (names[rows[i, 2]].field_weight - weight) / used
                        for w in range(rows[i, 0], rows[i, 1]):
                            named |= 1 << w
                first, end = _words_left(words, named)
                if end == 0:
                    first, end = _words_left(words, 0)
            hit.similarities[NAMES], hit.name_weight = similarity, weight
            for field in range(NAMES):
                hit.words[field, 0], hit.words[field, 1] = first, end


@inner
def _words_left(words: Array, named: int) -> tuple[int, int]:
    """The first and the end of the words that are neither spare nor have a bit in `named`."""
    first = end = 0
    for w in range(len(words)):
        if not (words[w].is_spare or named >> w & 1):
            first, end = first if end else w, w + 1
    return first, end


@kernel
def locate_spans(
    patterns: Ragged, parts: Parts, stretches: Stretches, work: Round, found: Array
) -> None:
    """Set each candidate's `spans` to a window around its best match, if that is close enough.

    `patterns` has the letters of each row. Candidates that look for the same ones go together.
    """
    count = work.end - work.start
    ranks, groups = np.empty(count, np.int64), np.empty(count, np.int64)
    for i, query in enumerate(work.queries):
        hits = found[query, work.start : work.end]
        for rank, hit in enumerate(hits):
            sought = np.int64(hit.words[TEXT, 0]) << 8 | np.int64(hit.words[TEXT, 1])
            groups[rank] = hit.row << 16 | sought if hit.doc >= 0 else -1
        for leader, hit in enumerate(hits):
            group, size = groups[leader], 0
            for rank in range(leader, count if group >= 0 else 0):
                if groups[rank] == group:
                    ranks[size], groups[rank], size = rank, -1, size + 1
            if size:
                pattern = patterns.values[patterns.starts[hit.row] : patterns.starts[hit.row + 1]]
                part = _part_of(pattern, words_in(parts, hit.row), hit.words[TEXT])
                _locate_part(
                    pattern, part, stretches.letters, stretches.bounds[i], ranks[:size], hits
                )


@kernel
def _locate_part(
    pattern: Array, part: _Part, letters: Array, bounds: Array, ranks: Array, hits: Array
) -> None:
    located = min(part.size, myers.MAX_PATTERN_LETTERS)
    masks = masks_of(pattern[part.start : part.start + located])
    owners, spans = np.empty(len(ranks), np.int64), np.empty((len(ranks), 2), np.int64)
    for field in range(NAMES):
        size = 0
        for rank in ranks:
            stretch, owners[size] = bounds[rank, field], rank
            spans[size, 0], spans[size, 1] = stretch.start, stretch.end
            size += stretch.start < stretch.end
        if size and located:
            ends, distances = locate(letters, spans[:size], masks, located)
            for i, rank in enumerate(owners[:size]):
                _set_window(hits[rank], field, bounds[rank, field], part, ends[i], distances[i])


@inner
def _part_of(pattern: Array, words: Array, sought: Array) -> _Part:
    start, size, counted, w = 0, 0, 0, -1
    for letter in pattern:
        w += letter >= WORD_START
        start, size = start + (w < sought[0]), size + (sought[0] <= w < sought[1])
        counted += w < len(words) and not words[w].is_spare
    return _Part(start, size, counted, len(pattern))


@inner
def _set_window(
    hit: np.void, field: int, stretch: np.void, part: _Part, end: int, distance: int
) -> None:
    """The `part` has been found up to `end`. The window has room for the other letters as well."""
    length, located = (
        min(part.total, MAX_ALIGNED_LETTERS),
        min(part.size, myers.MAX_PATTERN_LETTERS),
    )
    start, margin, span = end - located - part.start, _MARGIN + length // 4, hit["spans"][field]
    hit["similarities"][field] = span[0] = span[1] = 0
    if distance <= _UNRELATED * located:
        similarity = 1 - distance / located * np.sqrt(part.size / part.counted)
        similarity -= _MIXING * (part.size < part.counted)
        if field == TITLE:
            hit["title_coverage"] = min(part.size / (stretch["end"] - stretch["start"]), 1)
            is_start = part.size < part.total and end - stretch["start"] <= located + 1
            similarity += _TITLE_START * is_start
        hit["similarities"][field] = similarity
        span[0] = max(start - margin, stretch["start"]) - stretch["origin"]
        span[1] = min(start + length + margin, stretch["end"]) - stretch["origin"]


@kernel
def keep_shortlist(record: Array, size: int, work: Round, found: Array) -> None:
    """Keep only the most promising spans of each query."""
    settings: Settings = record[0]
    keys = np.empty(2 * (work.end - work.start), np.int64)
    for query in work.queries:
        hits, top = found[query, work.start : work.end], found[query, 0].score
        for i in range(len(keys)):
            hit, priority = hits[i // 2], 0.0
            similarity, whole = hit.similarities[i % 2], hit.title_coverage * (i % 2 == TITLE)
            if similarity:
                priority = similarity + settings.shortlist_term_weight * hit.score / top
                priority += settings.whole_title_weight * similarity**4 * whole
            keys[i] = np.int64(np.float32(priority).view(np.int32)) << 32 | len(keys) - i
        least = floor_of(keys, size, size)
        for i in range(len(keys)):
            if keys[i] < least:
                hit, field = hits[i // 2], i % 2
                hit.similarities[field] = hit.spans[field, 0] = hit.spans[field, 1] = 0


@kernel
def fit_spans(
    analysis: Analysis,
    parts: Parts,
    stretches: Stretches,
    lang: int,
    costs: Costs,
    work: Round,
    found: Array,
) -> None:
    """Score the spans that are compared in one language by the weighted edit distance, and narrow
    each to the part that matches.
    """
    table, letters, room = new_table(), stretches.letters, 2 * (work.end - work.start)
    owners, windows = np.empty((room, 2), np.int64), np.empty((room, 2), np.int64)
    for n, query in enumerate(work.queries):
        hits, bounds, row, count = found[query, work.start : work.end], stretches.bounds[n], 0, 0
        for rank, hit in enumerate(hits):
            for field in range(NAMES):
                if hit.similarities[field] and analysis.langs[hit.row] == lang:
                    owners[count, 0], owners[count, 1], row = rank, field, hit.row
                    for side in range(2):
                        windows[count, side] = bounds[rank, field].origin + hit.spans[field, side]
                    count += 1
        if count == 0:
            continue
        word_costs, first, having = words_in(parts, row), analysis.starts[row], 0
        words, around = len(word_costs), np.empty((count, 2, len(word_costs) + 1))
        for i in range(count):
            if i == 0 or hits[owners[i, 0]].names != having:
                having = hits[owners[i, 0]].names
                fill(parts, word_costs, query, having, True, table)
            for w in range(words + 1):
                around[i, 0, w], around[i, 1, w] = table.before[w], table.after[w]
        fits = fit(analysis, first, letters, windows[:count], around, costs)
        for i in range(count):
            hit, field, start, end = hits[owners[i, 0]], owners[i, 1], windows[i, 0], windows[i, 1]
            stretch = bounds[owners[i, 0], field]
            hit.similarities[field] = (
                similarity_of(word_costs, fits[i, 0] / NAT) if start < end else 0
            )
            hit.words[field, 0], hit.words[field, 1] = fits[i, 1], fits[i, 2]
            hit.spans[field, 0], hit.spans[field, 1] = start - stretch.origin, end - stretch.origin
            hit.ends_inside |= start < end and letters[end] < WORD_START
            native = _native_coverage(analysis, first, first + words, letters, start, end)
            hit.native_coverage = max(hit.native_coverage, native)
            if field == TITLE:
                hit.title_coverage = (end - start) / (stretch.end - stretch.start)


@inner
def _native_coverage(
    analysis: Analysis, first: int, last: int, letters: Array, start: int, end: int
) -> float:
    """The fraction of the native words in `first:last` that a span has, letter for letter."""
    words = found = 0
    for w in range(first, last):
        if analysis.written[w, 1] >> KIND_SHIFT == VARIANT:
            forms, form = analysis.forms, analysis.readings[w, 0]
            word, has_it = forms.values[forms.starts[form] : forms.starts[form + 1]], False
            for offset in range(start, end - len(word) + 1):
                same = 0
                while same < len(word) and letters[offset + same] % LETTERS == word[same]:
                    same += 1
                is_whole = letters[offset + same] >= WORD_START
                has_it |= same == len(word) and letters[offset] >= WORD_START and is_whole
            words, found = words + 1, found + has_it
    return found / words if words else 1.0
