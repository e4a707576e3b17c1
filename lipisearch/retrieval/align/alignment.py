"""Finding the span of each candidate's title and text that is most like the query.

A fast, unweighted edit distance locates a span in every candidate. The slower, weighted edit
distance then scores a shortlist of those spans.
"""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.readings import Analysis
from lipisearch.indexer.analysis.terms import KIND_SHIFT, VARIANT
from lipisearch.indexer.store.segment import Letters
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.queries.analysis import QueryBatch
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


class Round(NamedTuple):
    """Some queries, the range of ranks to align for each, and the size of the shortlist."""

    queries: Array
    start: int
    end: int
    shortlist: int


@kernel
def match_names(
    batch: QueryBatch,
    parts: Parts,
    docs: Letters,
    segment: int,
    queries: Array,
    depth: int,
    found: Array,
) -> None:
    """Set each candidate's `row`, its similarity by names alone, and the `words` to look for in its
    title and text. Those lie between the names and spare words that start and end the query. If
    none is left, they are all but the spare words.
    """
    table, rows = new_table(), np.empty((MAX_ALIGNED_LETTERS, 3), np.int64)
    for query in queries:
        row, having, similarity, weight, first, end = -1, 0, 0.0, 0.0, 0, 0
        names = parts.names.values[parts.names.starts[query] :]
        for hit in found[query, :depth]:
            if hit.doc < 0 or hit.segment != segment:
                continue
            hit.row = batch.rows[query, docs.langs[hit.doc]]
            if hit.row != row or hit.names != having:
                row, having, similarity, weight, used = hit.row, hit.names, 0.0, 0.0, 0
                words = words_in(parts, batch.analysis, row)
                fill(parts, words, query, having, False, table)
                is_left = ~words["is_spare"]
                for i in range(cut(table, len(words), hit.words[NAMES], rows)):
                    if rows[i, 2] != UNEXPLAINED:
                        similarity = similarity_of(words, table.after[0])
                        used += 1
                        weight += (names[rows[i, 2]].field_weight - weight) / used
                        is_left[rows[i, 0] : rows[i, 1]] = False
                left = np.flatnonzero(is_left if is_left.any() else ~words["is_spare"])
                first, end = (left[0], left[-1] + 1) if len(left) else (0, 0)
            hit.similarities[NAMES], hit.name_weight = similarity, weight
            hit.words[:NAMES, 0], hit.words[:NAMES, 1] = first, end


@kernel
def _ranks_in(docs: Letters, segment: int, lang: int, work: Round, found: Array) -> Array:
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
def locate_spans(
    batch: QueryBatch, parts: Parts, docs: Letters, segment: int, work: Round, found: Array
) -> None:
    """Set each candidate's `spans` to a window around its best match, if that is close enough."""
    patterns = batch.letters
    for query in work.queries:
        candidates = found[query]
        for lang, row in enumerate(batch.rows[query]):
            left = _ranks_in(docs, segment, lang, work, candidates)
            if len(left) == 0:
                continue
            pattern = patterns.values[patterns.starts[row] : patterns.starts[row + 1]]
            starts = np.append(np.flatnonzero(pattern >= WORD_START), len(pattern))
            words = words_in(parts, batch.analysis, row)
            counted = (np.diff(starts[: len(words) + 1]) * ~words["is_spare"]).sum()
            while len(left):  # those that look for the same words are done together
                sought, is_alike = candidates[left[0]].words[TEXT], np.empty(len(left), np.bool_)
                for i, rank in enumerate(left):
                    other = candidates[rank].words[TEXT]
                    is_alike[i] = other[0] == sought[0] and other[1] == sought[1]
                part = starts[sought[0]], starts[sought[1]], counted
                for field in (TITLE, TEXT):
                    _locate_part(docs, field, pattern, part, left[is_alike], candidates)
                left = left[~is_alike]


@kernel
def _locate_part(
    docs: Letters,
    field: int,
    pattern: Array,
    part: tuple[int, int, int],
    chosen: Array,
    found: Array,
) -> None:
    """Look for a `part` of the query's letters. The window has room for the others as well."""
    ranks, spans = _fields(docs, field, chosen, found)
    length, size = min(len(pattern), MAX_ALIGNED_LETTERS), part[1] - part[0]
    if len(ranks) == 0 or size == 0:
        return
    margin = _MARGIN + length // 4
    located = min(size, myers.MAX_PATTERN_LETTERS)
    masks = masks_of(pattern[part[0] : part[0] + located])
    ends, distances = locate(docs.letters, spans, masks, located)
    for i, rank in enumerate(ranks):
        out, start = found[rank], ends[i] - located - part[0]
        out.similarities[field], out.spans[field, :] = 0, 0
        if distances[i] <= _UNRELATED * located:
            offset = docs.letter_starts[out.doc]
            out.similarities[field] = 1 - distances[i] / located * np.sqrt(size / part[2])
            out.similarities[field] -= _MIXING * (size < part[2])
            if field == TITLE:
                out.title_coverage = min(size / docs.title_lengths[out.doc], 1)
                is_start = size < len(pattern) and ends[i] - offset <= located + 1
                out.similarities[field] += _TITLE_START * is_start
            out.spans[field, 0] = max(start - margin, spans[i, 0]) - offset
            out.spans[field, 1] = min(start + length + margin, spans[i, 1]) - offset


@kernel
def keep_shortlist(settings: Settings, work: Round, found: Array) -> None:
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
def fit_spans(
    batch: QueryBatch,
    parts: Parts,
    docs: Letters,
    scripts: Array,
    segment: int,
    lang: int,
    costs: Costs,
    work: Round,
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
        word_costs, first, having = words_in(parts, analysis, row), analysis.starts[row], 0
        words, around = len(word_costs), np.empty((count, 2, len(word_costs) + 1))
        for i in range(count):
            if i == 0 or found[query, owners[i, 0]].names != having:
                having = found[query, owners[i, 0]].names
                fill(parts, word_costs, query, having, True, table)
            for w in range(words + 1):
                around[i, 0, w], around[i, 1, w] = table.before[w], table.after[w]
        fits = fit(analysis, first, docs.letters, windows[:count], around, costs)
        for i in range(count):
            hit, field = found[query, owners[i, 0]], owners[i, 1]
            start, end, offset = windows[i, 0], windows[i, 1], docs.letter_starts[hit.doc]
            hit.similarities[field] = (
                similarity_of(word_costs, fits[i, 0] / NAT) if start < end else 0
            )
            hit.words[field, 0], hit.words[field, 1] = fits[i, 1], fits[i, 2]
            hit.spans[field, 0], hit.spans[field, 1] = start - offset, end - offset
            if start < end < len(docs.letters):
                hit.ends_inside |= docs.letters[end] < WORD_START
            if batch.native_scripts[query] >= 0:
                native = _native_coverage(analysis, first, first + words, docs.letters, start, end)
                hit.native_coverage = max(hit.native_coverage, native)
            hit.script = hit.script or scripts[hit.doc]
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
