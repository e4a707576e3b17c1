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
from lipisearch.settings import Settings
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.letters import LETTERS

MAX_ALIGNED_LETTERS = 64
"""Only the words within a query's first letters are aligned."""
UNEXPLAINED = -1


class Words(NamedTuple):
    """What the words of a batch's queries are worth."""

    counts: Array  # per row of the analysis: how many of its words are aligned
    sizes: Array  # per word of the analysis: the cost of missing each of its letters
    information: Ragged  # per query and word: its negative log frequency, which is capped


class Parts(NamedTuple):
    """All that decides how a batch's queries are cut."""

    words: Words
    names: Ragged  # per query: its `NAME` records
    opening: float  # the cost of any stretch of unexplained words
    per_nat: float  # and what each word adds to that, for its information
    per_size: float  # and for its size


class Table(NamedTuple):
    """For one candidate, the cheapest ways to account for words without its text."""

    costs: Array  # by (first, end): as a single part
    names: Array  # by (first, end): which of the query's names that part is, or `UNEXPLAINED`
    before: Array  # by word: the cost of all the words before it
    after: Array  # by word: the cost of it and all later words


def words_of(batch: QueryBatch, settings: Settings) -> Words:
    return _words(batch.analysis, len(batch.rows), _deletions(settings), settings.rare_word_nats)


def parts_of(words: Words, names: Ragged, settings: Settings) -> Parts:
    scales = settings.unexplained_nats_scale, settings.unexplained_size_scale
    return Parts(words, names, settings.unexplained_cost, *scales)


@lru_cache(64)
def _deletions(settings: Settings) -> Array:
    """By language and letter."""
    return np.array([costs_of(settings, lang).deletions for lang in range(len(LANGUAGES))]) / NAT


@kernel
def _words(analysis: Analysis, queries: int, deletions: Array, most: float) -> Words:
    """A word is as common as it is in the language that has it most. A query of emoji has none."""
    counts, sizes = np.zeros(len(analysis.texts), np.int64), np.zeros(len(analysis.rarities))
    starts, forms = np.zeros(queries + 1, np.int64), analysis.forms
    for row, query in enumerate(analysis.texts):
        starts[query + 1] = analysis.starts[row + 1] - analysis.starts[row]
    starts = starts.cumsum()
    information = np.full(starts[-1], most)
    for row, query in enumerate(analysis.texts):
        letters = sounds = 0
        for w in range(analysis.starts[row], analysis.starts[row + 1]):
            form, i = analysis.readings[w, 0], starts[query] + w - analysis.starts[row]
            information[i] = min(information[i], analysis.rarities[w])
            letters += forms.starts[form + 1] - forms.starts[form]
            if letters <= MAX_ALIGNED_LETTERS:
                counts[row] += 1
                for letter in forms.values[forms.starts[form] : forms.starts[form + 1]]:
                    sizes[w] += deletions[analysis.langs[row], letter]
                    sounds += letter % LETTERS > 0
        counts[row] *= sounds > 0
    return Words(counts, sizes, Ragged(information, starts))


@kernel
def new_table() -> Table:
    size = MAX_ALIGNED_LETTERS + 1
    return Table(
        np.empty((size, size)), np.empty((size, size), np.int8), np.empty(size), np.empty(size)
    )


@kernel
def sizes_of(parts: Parts, analysis: Analysis, row: int) -> Array:
    """The sizes of a row's aligned words."""
    first = analysis.starts[row]
    return parts.words.sizes[first : first + parts.words.counts[row]]


@inner
def fill(parts: Parts, sizes: Array, query: int, having: int, table: Table) -> None:
    """Fill the table for a candidate that has the query's names whose bits are set in `having`."""
    (costs, chosen, before, after), count = table, len(sizes)
    information = parts.words.information.values[parts.words.information.starts[query] :]
    for first in range(count):
        cost = parts.opening
        for w in range(first, count):
            cost += parts.per_nat * information[w] + parts.per_size * sizes[w]
            costs[first, w + 1], chosen[first, w + 1] = cost, UNEXPLAINED
    names = parts.names.values[parts.names.starts[query] : parts.names.starts[query + 1]]
    for i, name in enumerate(names if having else names[:0]):
        if having >> i & 1 and name.end <= count and name.cost < costs[name.first, name.end]:
            costs[name.first, name.end], chosen[name.first, name.end] = max(name.cost, 0), i
    before[0] = after[count] = 0
    for step in range(1, count + 1):
        first, before[step], after[count - step] = count - step, np.inf, np.inf
        for w in range(step):
            before[step] = min(before[step], before[w] + costs[w, step])
            after[first] = min(after[first], costs[first, count - w] + after[count - w])


@inner
def cut(table: Table, count: int, first: int, end: int, out: Array) -> int:
    """The cheapest parts around the words `first:end`, which the text explains.

    Writes a row (first, end, name) to `out` for each, in no order, and returns their number.
    """
    (costs, names, before, after), size = table, 0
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
def parts_around(
    parts: Parts, analysis: Analysis, query: int, row: int, hit: np.void, source: int
) -> Array:
    """The `cut` of one candidate, around the words that its title or text explains."""
    table, rows = new_table(), np.empty((MAX_ALIGNED_LETTERS, 3), np.int64)
    sizes, words = sizes_of(parts, analysis, row), hit["words"][source]
    fill(parts, sizes, query, hit["names"], table)
    return rows[: cut(table, len(sizes), np.int64(words[0]), np.int64(words[1]), rows)]
