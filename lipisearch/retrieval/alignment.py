"""The second stage: where in each candidate the query fits best, and how well."""

import numpy as np

from lipisearch.derom.letters import WORD_START
from lipisearch.indexer.segment import Letters
from lipisearch.kernel import Array, inner, kernel
from lipisearch.retrieval import locating
from lipisearch.retrieval.fitting import Costs, fit
from lipisearch.retrieval.locating import locate, masks_of
from lipisearch.retrieval.query import Queries

MAX_LETTERS = 64
"""Only the words within a query's first letters are aligned."""
TITLE, TEXT = 0, 1

_UNRELATED = 0.6
"""Past this many edits a letter, a place is no closer than chance, and is not weighed."""


@inner
def _head(pattern: Array, deletions: Array) -> tuple[int, int, int]:
    """Of the words that are aligned: their count, their length, and the cost of missing all."""
    length = min(len(pattern), MAX_LETTERS)
    while 0 < length < len(pattern) and pattern[length] < WORD_START:
        length -= 1
    words = worst = 0
    for letter in pattern[:length]:
        words += letter >= WORD_START
        worst += deletions[letter]
    return words, length, worst


@kernel
def _fields(
    docs: Letters, segment: int, lang: int, field: int, found: Array
) -> tuple[Array, Array]:
    """The ranks of the candidates with this segment, language and field, and the field's spans."""
    ranks, spans, count = np.empty(len(found), np.int64), np.empty((len(found), 2), np.int64), 0
    for rank in range(len(found)):
        doc = found[rank].doc
        if doc >= 0 and found[rank].segment == segment and docs.langs[doc] == lang:
            start, end = docs.letter_starts[doc], docs.letter_starts[doc + 1]
            middle = start + docs.title_lengths[doc]
            ranks[count], spans[count] = rank, (start, middle) if field == TITLE else (middle, end)
            count += spans[count, 0] < spans[count, 1]
    return ranks[:count], spans[:count]


@kernel
def _windows(letters: Array, spans: Array, pattern: Array) -> tuple[Array, Array]:
    """Which spans have a place like `pattern`, and a window around each such place."""
    located = min(len(pattern), locating.MAX_LETTERS)
    ends, distances = locate(letters, spans, masks_of(pattern[:located]), located)
    kept, windows, count = np.empty(len(spans), np.int64), np.empty_like(spans), 0
    rest, margin = len(pattern) - located, 2 + len(pattern) // 4
    for i in range(len(spans)):
        kept[count] = i
        windows[count, 0] = max(ends[i] - located - margin, spans[i, 0])
        windows[count, 1] = min(ends[i] + rest + margin, spans[i, 1])
        count += distances[i] <= _UNRELATED * located
    return kept[:count], windows[:count]


@kernel
def align(queries: Queries, docs: Letters, segment: int, costs: Costs, found: Array) -> None:
    """Fill in the alignment of those candidates in `found` (query, rank) that lie in `segment`."""
    analysis, patterns = queries.analysis, queries.letters
    for query in range(len(found)):
        for lang, row in enumerate(queries.rows[query]):
            pattern = patterns.values[patterns.starts[row] : patterns.starts[row + 1]]
            words, length, worst = _head(pattern, costs.deletions[lang])
            first = analysis.starts[row]
            for field in (TITLE, TEXT):
                ranks, spans = _fields(docs, segment, lang, field, found[query])
                if len(ranks) == 0 or length == 0:
                    continue
                kept, windows = _windows(docs.letters, spans, pattern[:length])
                if len(kept) == 0:
                    continue
                least = fit(analysis, first, first + words, docs.letters, windows, lang, costs)
                for i, (start, end) in enumerate(windows):
                    out = found[query, ranks[kept[i]]]
                    offset = docs.letter_starts[out.doc]
                    out.similarities[field] = max(1 - least[i] / worst, 0)
                    out.places[field, 0], out.places[field, 1] = start - offset, end - offset
                    if field == TITLE:
                        out.title_share = (end - start) / docs.title_lengths[out.doc]
