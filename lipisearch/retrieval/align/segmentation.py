"""Cutting a query into parts: one stretch of a document's text, its names, and the words left over.

`tere bina aandhi lyrics` is a line, a film, and a word that the document does not explain. Each
part has a cost in nats, and the cheapest cut wins. The cost of a stretch of text is its edit
distance. This module gives the costs of the words before and after that stretch.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.readings import Analysis
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.queries.analysis import QueryBatch
from lipisearch.retrieval.align.edit_distance import NAT, costs_of
from lipisearch.retrieval.candidates import NAMES
from lipisearch.settings import Settings
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.letters import LETTERS

MAX_ALIGNED_LETTERS = 64
"""Only the words within a query's first letters are aligned."""
UNEXPLAINED = -1
_MOST_SIMILAR = 1.04
"""A document that has the spare words too gains up to this, and they may match by chance."""


WORD_COSTS = np.dtype(
    [
        ("size", np.float64),  # the cost of missing each of its letters
        ("cost", np.float64),  # of leaving it unexplained
        ("opening", np.float64),  # a stretch of unexplained words pays the highest of these once
        ("is_spare", np.bool_),  # see `spare_words`
    ],
    align=True,
)


class Parts(NamedTuple):
    """All that decides how a batch's queries are cut."""

    words: Array  # `WORD_COSTS` for each word of the analysis
    starts: Array  # per row of the analysis: where its words start
    counts: Array  # and how many of them are aligned
    names: Ragged  # per query: its `NAME` records
    mixing: float  # what a name costs more beside a stretch of text


class Table(NamedTuple):
    """For one candidate, the cheapest ways to account for words without its text."""

    costs: Array  # by (first, end): as a single part
    names: Array  # by (first, end): which of the query's names that part is, or `UNEXPLAINED`
    before: Array  # by word: the cost of all the words before it
    after: Array  # by word: the cost of it and all later words


def parts_of(batch: QueryBatch, names: Ragged, settings: Settings, strict: bool = False) -> Parts:
    """At `strict` costs, leaving a word out is cheaper than matching it poorly."""
    usual = settings.unexplained_cost, settings.unexplained_word_cost, settings.unexplained_scale
    costs = (0.0, settings.spare_word_cost, settings.spare_scale) if strict else usual
    words, counts = _words(batch.analysis, _deletions(settings, batch.langs), *costs)
    return Parts(words, batch.analysis.starts, counts, names, settings.mixing_cost)


@lru_cache(64)
def _deletions(settings: Settings, langs: frozenset[int]) -> Array:
    """By language and letter. Only these languages are loaded."""
    deletions = np.zeros((len(LANGUAGES), LETTERS))
    for lang in langs:
        deletions[lang] = costs_of(settings, lang).deletions[:LETTERS] / NAT
    return deletions


@kernel
def _words(
    analysis: Analysis, deletions: Array, opening: float, per_word: float, per_size: float
) -> tuple[Array, Array]:
    """`Parts.words` and `Parts.counts`. A query of only emoji has no aligned word."""
    words, forms = np.zeros(len(analysis.readings), WORD_COSTS), analysis.forms
    counts = np.zeros(len(analysis.texts), np.int64)
    for row, lang in enumerate(analysis.langs):
        letters = sounds = 0
        for w in range(analysis.starts[row], analysis.starts[row + 1]):
            form, word = analysis.readings[w, 0], words[w]
            letters += forms.starts[form + 1] - forms.starts[form]
            if letters > MAX_ALIGNED_LETTERS:
                break
            for letter in forms.values[forms.starts[form] : forms.starts[form + 1]]:
                word.size += deletions[lang, letter]
                sounds += letter % LETTERS > 0
            word.cost, word.opening = per_word + per_size * word.size, opening
            counts[row] += 1
        counts[row] *= sounds > 0
    return words, counts


@kernel
def new_table() -> Table:
    size = MAX_ALIGNED_LETTERS + 1
    return Table(
        np.empty((size, size)), np.empty((size, size), np.int8), np.empty(size), np.empty(size)
    )


@kernel
def words_in(parts: Parts, row: int) -> Array:
    """The `WORD_COSTS` of a row's aligned words."""
    return parts.words[parts.starts[row] : parts.starts[row] + parts.counts[row]]


@inner
def size_of(words: Array) -> float:
    """The cost of missing every letter, except those of spare words."""
    size = 0.0
    for word in words:
        size += 0 if word.is_spare else word.size
    return size


@inner
def similarity_of(words: Array, cost: float) -> float:
    """1 for no cost but that of leaving out the spare words, and 0 for missing every letter."""
    for word in words:
        cost -= word.cost * word.is_spare
    return min(max(1 - cost / size_of(words), 1e-6), _MOST_SIMILAR)


@inner
def fill(parts: Parts, words: Array, query: int, having: int, mixed: bool, table: Table) -> None:
    """Fill the table for a candidate that has the query's names whose bits are set in `having`.

    `mixed` says whether its text explains some of the words too.
    """
    (costs, chosen, before, after), count = table, len(words)
    for first in range(count):
        cost = opening = 0.0
        for w in range(first, count):
            cost, opening = cost + words[w].cost, max(opening, words[w].opening)
            costs[first, w + 1], chosen[first, w + 1] = opening + cost, UNEXPLAINED
    names = parts.names.values[parts.names.starts[query] : parts.names.starts[query + 1]]
    for i, name in enumerate(names if having else names[:0]):
        cost = max(name.cost + parts.mixing * mixed, 0)
        if having >> i & 1 and name.end <= count and cost < costs[name.first, name.end]:
            costs[name.first, name.end], chosen[name.first, name.end] = cost, i
    before[0] = after[count] = 0
    for step in range(1, count + 1):
        first, before[step], after[count - step] = count - step, np.inf, np.inf
        for w in range(step):
            before[step] = min(before[step], before[w] + costs[w, step])
            after[first] = min(after[first], costs[first, count - w] + after[count - w])


@inner
def cut(table: Table, count: int, span: Array, out: Array) -> int:
    """The cheapest parts around the `span` (first, end) of words that the text explains.

    Writes a row (first, end, name) to `out` for each, in no order, and returns their number.
    """
    (costs, names, before, after), size = table, 0
    first, end = int(np.int64(span[0])), int(np.int64(span[1]))
    while first > 0:
        start = 0
        while before[start] + costs[start, first] > before[first]:
            start += 1
        out[size, 0], out[size, 1], out[size, 2] = start, first, names[start, first]
        size, first = size + 1, start
    while end < count:
        stop = count
        while costs[end, stop] + after[stop] > after[end]:
            stop -= 1
        out[size, 0], out[size, 1], out[size, 2] = end, stop, names[end, stop]
        size, end = size + 1, stop
    return size


@kernel
def parts_around(parts: Parts, query: int, row: int, hit: np.void, source: int) -> Array:
    """The `cut` of one candidate, around the words that its title or text explains."""
    table, rows = new_table(), np.empty((MAX_ALIGNED_LETTERS, 3), np.int64)
    words, span = words_in(parts, row), hit["words"][source]
    fill(parts, words, query, hit["names"], source != NAMES, table)
    return rows[: cut(table, len(words), span, rows)]
