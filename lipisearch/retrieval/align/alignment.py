"""Finding the span of each candidate's title and text that is most like the query.

A fast, unweighted edit distance locates a span in every candidate. The slower, weighted edit
distance then scores a shortlist of those spans.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.readings import Analysis
from lipisearch.indexer.analysis.terms import KIND_SHIFT, VARIANT
from lipisearch.indexer.store.segment import Letters, Segment
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.queries.analysis import QueryBatch
from lipisearch.retrieval.align import myers
from lipisearch.retrieval.align.edit_distance import LANES, NAT, Costs, costs_of, fit
from lipisearch.retrieval.align.myers import locate, masks_of
from lipisearch.retrieval.align.segmentation import (
    MAX_ALIGNED_LETTERS,
    UNEXPLAINED,
    Parts,
    cut,
    fill,
    new_table,
    sizes_of,
)
from lipisearch.retrieval.candidates import NAMES, TEXT, TITLE
from lipisearch.retrieval.top_k import floor_of
from lipisearch.settings import Settings
from lipisearch.text.letters import LETTERS, WORD_START

_MARGIN = 5
"""A span is widened by this many letters on each side, so it may hold a word the query lacks."""
_UNRELATED = 0.6
"""A span that needs more edits per letter is no closer than chance, and is dropped."""


class _Round(NamedTuple):
    """Some queries, the range of ranks to align for each, and the size of the shortlist."""

    queries: Array
    start: int
    end: int
    shortlist: int


def align(
    batch: QueryBatch, parts: Parts, segments: list[Segment], settings: Settings, found: Array
) -> None:
    """Fill in the alignment of each query's first `settings.depth` candidates.

    A query with a clear winner in the first round, among its very best, skips the second round.
    """
    depth = min(settings.depth, found.shape[1])
    first = min(settings.first_depth, depth)
    for number, segment in enumerate(segments):
        _by_names(batch, parts, segment.letters, number, depth, found)
    align_round = partial(_align, batch, parts, segments, settings, found)
    align_round(_Round(np.arange(len(found)), 0, first, LANES))
    if first < depth and len(queries := _undecided(batch.letter_counts, settings, first, found)):
        align_round(_Round(queries, first, depth, settings.shortlist))


def _align(
    batch: QueryBatch,
    parts: Parts,
    segments: list[Segment],
    settings: Settings,
    found: Array,
    work: _Round,
) -> None:
    groups = []
    for number, segment in enumerate(segments):
        if len(docs := _docs(number, work, found)):
            segment.check_letters(docs)
            _locate(batch, segment.letters, number, work, found)
            groups += [(number, lang) for lang in set(segment.letters.langs[docs].tolist())]
    _shortlist(settings, work, found)
    for number, lang in groups:
        letters, scripts = segments[number].letters, segments[number].detected.scripts
        _fit(batch, parts, letters, scripts, number, lang, costs_of(settings, lang), work, found)


@kernel
def _docs(segment: int, work: _Round, found: Array) -> Array:
    """The round's documents in this segment."""
    docs, size = np.empty(len(work.queries) * (work.end - work.start), np.int64), 0
    for query in work.queries:
        for hit in found[query, work.start : work.end]:
            docs[size] = hit.doc
            size += hit.doc >= 0 and hit.segment == segment
    return docs[:size]


@kernel
def _undecided(letter_counts: Array, settings: Settings, depth: int, found: Array) -> Array:
    """The queries that have no clear winner within `depth`."""
    is_clear = letter_counts >= settings.early_stop_letters
    for query in range(len(found)):
        close, is_named = 0, False
        for hit in found[query, :depth]:
            is_named |= hit.similarities[NAMES] >= settings.early_stop_similarity
            similarity = max(hit.similarities[TITLE], hit.similarities[TEXT])
            close += similarity >= settings.early_stop_similarity
        is_clear[query] &= 0 < close <= settings.early_stop_matches
        is_clear[query] |= is_named and close == 0
    return np.flatnonzero(~is_clear)


@kernel
def _by_names(
    batch: QueryBatch, parts: Parts, docs: Letters, segment: int, depth: int, found: Array
) -> None:
    """Set each candidate's `row`, its similarity by names alone, and the `words` to look for in its
    title and text: those between the names that start and end the query, or all if none is left.
    """
    table, rows = new_table(), np.empty((MAX_ALIGNED_LETTERS, 3), np.int64)
    for query, candidates in enumerate(found):
        for hit in candidates[:depth]:
            if hit.doc < 0 or hit.segment != segment:
                continue
            hit.row = batch.rows[query, docs.langs[hit.doc]]
            first, end = 0, parts.words.counts[hit.row]
            if hit.names and end:
                sizes = sizes_of(parts, batch.analysis, hit.row)
                fill(parts, sizes, query, hit.names, table)
                low, high = end, 0
                for i in range(cut(table, len(sizes), np.int64(0), np.int64(0), rows)):
                    if rows[i, 2] == UNEXPLAINED:
                        low, high = min(low, rows[i, 0]), max(high, rows[i, 1])
                    else:
                        hit.similarities[NAMES] = max(1 - table.after[0] / sizes.sum(), 1e-6)
                first, end = (low, high) if low < high else (first, end)
            hit.words[:NAMES, 0], hit.words[:NAMES, 1] = first, end


@kernel
def _ranks_in(docs: Letters, segment: int, lang: int, work: _Round, found: Array) -> Array:
    """The ranks of the candidates with this segment and language."""
    ranks, count = np.empty(len(found), np.int64), 0
    for rank in range(work.start, work.end):
        doc, ranks[count] = found[rank].doc, rank
        count += doc >= 0 and found[rank].segment == segment and docs.langs[doc] == lang
    return ranks[:count]


@kernel
def _fields(docs: Letters, field: int, ranks: Array, found: Array) -> tuple[Array, Array]:
    """The ranks of the candidates that have this field, and where its letters start and end."""
    kept, spans, count = np.empty_like(ranks), np.empty((len(ranks), 2), np.int64), 0
    for rank in ranks:
        doc = found[rank].doc
        start, end = docs.letter_starts[doc], docs.letter_starts[doc + 1]
        middle = start + docs.title_lengths[doc]
        window = found[rank].window
        text = (start + window[0], start + window[1]) if window[1] else (middle, end)
        kept[count], spans[count] = rank, (start, middle) if field == TITLE else text
        count += spans[count, 0] < spans[count, 1]
    return kept[:count], spans[:count]


@kernel
def _locate(batch: QueryBatch, docs: Letters, segment: int, work: _Round, found: Array) -> None:
    """Set each candidate's `spans` to a window around its best match, if that is close enough."""
    patterns = batch.letters
    for query in work.queries:
        candidates = found[query]
        for lang, row in enumerate(batch.rows[query]):
            pattern = patterns.values[patterns.starts[row] : patterns.starts[row + 1]]
            starts = np.append(np.flatnonzero(pattern >= WORD_START), len(pattern))
            left = _ranks_in(docs, segment, lang, work, candidates)
            while len(left):  # those that look for the same words are done together
                words, is_alike = candidates[left[0]].words[TEXT], np.empty(len(left), np.bool_)
                for i, rank in enumerate(left):
                    other = candidates[rank].words[TEXT]
                    is_alike[i] = other[0] == words[0] and other[1] == words[1]
                part = starts[words[0]], starts[words[1]]
                for field in (TITLE, TEXT):
                    _locate_part(docs, field, pattern, part, left[is_alike], candidates)
                left = left[~is_alike]


@kernel
def _locate_part(
    docs: Letters, field: int, pattern: Array, part: tuple[int, int], chosen: Array, found: Array
) -> None:
    """Look for a `part` of the query's letters. The window has room for the others as well."""
    ranks, spans = _fields(docs, field, chosen, found)
    length, located = min(len(pattern), MAX_ALIGNED_LETTERS), part[1] - part[0]
    if len(ranks) == 0 or located == 0:
        return
    named, margin = length - located, _MARGIN + length // 4
    located = min(located, myers.MAX_PATTERN_LETTERS)
    masks = masks_of(pattern[part[0] : part[0] + located])
    ends, distances = locate(docs.letters, spans, masks, located)
    for i, rank in enumerate(ranks):
        if distances[i] <= _UNRELATED * located:
            out, start = found[rank], ends[i] - located - part[0]
            offset = docs.letter_starts[out.doc]
            out.similarities[field] = 1 - distances[i] / (located + named)
            if field == TITLE:
                out.title_coverage = min((length - named) / docs.title_lengths[out.doc], 1)
            out.spans[field, 0] = max(start - margin, spans[i, 0]) - offset
            out.spans[field, 1] = min(start + length + margin, spans[i, 1]) - offset


@kernel
def _shortlist(settings: Settings, work: _Round, found: Array) -> None:
    """Keep only the most promising spans of each query."""
    for query in work.queries:
        row, top = found[query, work.start : work.end], found[query, 0].score
        priority = np.zeros(2 * len(row), np.float32)
        for i in range(len(priority)):
            hit = row[i // 2]
            similarity, whole = hit.similarities[i % 2], hit.title_coverage * (i % 2 == TITLE)
            if similarity:
                priority[i] = similarity + settings.shortlist_term_weight * hit.score / top
                priority[i] += settings.whole_title_weight * similarity**4 * whole
        keys = priority.view(np.int32).astype(np.int64) << 32 | np.arange(len(priority), 0, -1)
        least = floor_of(keys, work.shortlist, work.shortlist)
        for i, key in enumerate(keys):
            if key < least:
                row[i // 2].similarities[i % 2] = 0
                row[i // 2].spans[i % 2, :] = 0


@kernel
def _fit(
    batch: QueryBatch,
    parts: Parts,
    docs: Letters,
    scripts: Array,
    segment: int,
    lang: int,
    costs: Costs,
    work: _Round,
    found: Array,
) -> None:
    """Score each span by the weighted edit distance, and narrow it to the part that matches."""
    analysis, table = batch.analysis, new_table()
    owners = np.empty((2 * found.shape[1], 2), np.int64)
    windows = np.empty_like(owners)
    for query in work.queries:
        row, count = batch.rows[query, lang], 0
        for rank in _ranks_in(docs, segment, lang, work, found[query]):
            hit = found[query, rank]
            for field in (TITLE, TEXT):
                if hit.similarities[field]:
                    offset, span = docs.letter_starts[hit.doc], hit.spans[field]
                    owners[count] = rank, field
                    windows[count] = offset + span[0], offset + span[1]
                    count += 1
        if count == 0:
            continue
        sizes, first, having = sizes_of(parts, analysis, row), analysis.starts[row], 0
        words, around = len(sizes), np.empty((count, 2, len(sizes) + 1))
        for i in range(count):
            if i == 0 or found[query, owners[i, 0]].names != having:
                having = found[query, owners[i, 0]].names
                fill(parts, sizes, query, having, table)
            for w in range(words + 1):
                around[i, 0, w], around[i, 1, w] = table.before[w], table.after[w]
        fits = fit(analysis, first, docs.letters, windows[:count], around, costs)
        worst = NAT * sizes.sum()
        for i in range(count):
            hit, field = found[query, owners[i, 0]], owners[i, 1]
            start, end, offset = windows[i, 0], windows[i, 1], docs.letter_starts[hit.doc]
            hit.similarities[field] = max(1 - fits[i, 0] / worst, 0) if start < end else 0
            hit.words[field, 0], hit.words[field, 1] = fits[i, 1], fits[i, 2]
            hit.spans[field, 0], hit.spans[field, 1] = start - offset, end - offset
            if start < end < len(docs.letters):
                hit.ends_inside |= docs.letters[end] < WORD_START
            if batch.native_scripts[query] >= 0:
                native = _native_coverage(analysis, first, first + words, docs.letters, start, end)
                hit.native_coverage = max(hit.native_coverage, native)
            hit.script = scripts[hit.doc]
            if field == TITLE:
                hit.title_coverage = (end - start) / docs.title_lengths[hit.doc]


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
                past = offset + same
                is_whole = past == len(letters) or letters[past] >= WORD_START
                has_it |= same == len(word) and letters[offset] >= WORD_START and is_whole
            words, found = words + 1, found + has_it
    return found / words if words else 1.0
