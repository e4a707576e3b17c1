"""Which of a query's words its best hit has, and how. A word is known by its index."""

from collections import defaultdict
from itertools import compress
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis import terms as kinds
from lipisearch.indexer.analysis.readings import LIKELY
from lipisearch.queries.completion import completions
from lipisearch.queries.syntax import Query
from lipisearch.queries.translation.members import LEAST_HIGHLIGHTED
from lipisearch.retrieval.candidates import NAMES
from lipisearch.retrieval.hit import Hit
from lipisearch.retrieval.names.marking import terms_in
from lipisearch.retrieval.names.searched import MAX_NAMES
from lipisearch.settings import Settings
from lipisearch.text.tokens import WORD

_BITS = [1 << i for i in range(MAX_NAMES)]
_NAME_MARGIN = 0.65
"""A name counts if it is at most this much further from the words than the best hit's name is."""


class Name(NamedTuple):
    """A value of a field, which the query's words `first:end` may stand for."""

    bit: int  # in a candidate's `names`
    first: int
    end: int
    term: int
    distance: float


def word_terms(best: Hit, query: Query, settings: Settings) -> list[set[int]]:
    """For each word, the terms of its spelling, its likely readings and its translations."""
    batch, number = best.source.queries.batch, best.source.query
    analysis, blends, words = batch.analysis, batch.terms.blends, WORD.findall(query.text)
    spoken, terms = analysis.spoken, [set[int]() for _ in words]
    own_blends = range(*blends.starts[number : number + 2]) if len(blends.weights) else range(0)
    for row in set(batch.rows[number].tolist()):
        span = slice(analysis.starts[row], analysis.starts[row + 1])
        readings = analysis.readings[span]
        likely = np.where((readings >= 0) & (analysis.costs[span] <= LIKELY), readings, -1)
        for blend in own_blends:  # it knows better which of the other readings are likely
            likely[slice(*blends.words[blend]), 1:] = -1
        heard = (spoken[likely] * (likely >= 0)[..., None]).reshape(len(likely), -1)
        rows = np.concatenate([analysis.written[span], heard], 1)
        rows[rows >> kinds.KIND_SHIFT == kinds.SHORT_STEM] = 0
        rows[rows[:, 1] >> kinds.KIND_SHIFT == kinds.PAIR, 0] = 0  # one character is no match
        for word, some in zip(terms, rows.tolist(), strict=False):
            word.update(filter(None, some))
        if query.is_unfinished:
            lang = int(analysis.langs[row])
            terms[-1].update(completions(words[-1], lang, settings.completions).tolist())
    for blend in own_blends:
        members = slice(*blends.members.starts[blend : blend + 2])
        is_likely = blends.probabilities[members] >= LEAST_HIGHLIGHTED
        for word in terms[slice(*blends.words[blend])]:
            word.update(blends.members.values[members][is_likely].tolist())
    return terms


def terms_held(best: Hit, terms: list[set[int]]) -> dict[int, list[int]]:
    """For each word that the hit's title or text has, which of the word's `terms` it has."""
    pairs = [(word, term) for word, some in enumerate(terms) for term in some]
    flags = terms_in(*best.address, np.array([term for _, term in pairs], np.int64))
    held = defaultdict(list)
    for word, term in compress(pairs, flags.tolist()):
        held[word].append(term)
    return held


def aligned_words(best: Hit) -> set[int]:
    """The words that a stretch of the title or text is like, unless names alone do better."""
    found = best.source.candidates[0]
    source = found["similarities"].argmax()
    is_aligned = source != NAMES and found["spans"][source, 1]
    return set(range(*found["words"][source].tolist())) if is_aligned else set()


def spare_words(best: Hit) -> set[int]:
    """The words that the ranking left out. The hit may still have one by chance."""
    queries, query = best.source.queries, best.source.query
    starts, row = queries.batch.analysis.starts, queries.batch.rows[query, 0]
    is_spare = queries.parts.words["is_spare"][starts[row] : starts[row + 1]]
    return set(is_spare.nonzero()[0].tolist())


def names_of(best: Hit) -> list[Name]:
    """The query's names, without those that are spelled less like it than the best hit's."""
    records = best.source.queries.names(best.source.query)
    columns = (records[name].tolist() for name in Name._fields[1:])
    names = list(map(Name, _BITS, *columns))
    held, nearest = int(best.source.candidates[0]["names"]), dict[tuple[int, int], float]()
    for bit, first, end, _, distance in names:
        if held & bit:
            nearest[first, end] = min(distance, nearest.get((first, end), distance))
    return [x for x in names if x.distance <= nearest.get((x.first, x.end), 0) + _NAME_MARGIN]


def named_words(best: Hit, names: list[Name]) -> set[int]:
    held = int(best.source.candidates[0]["names"])
    return {word for name in names if held & name.bit for word in range(name.first, name.end)}
