"""Which documents match a query's free text in full, and so count for totals, facets and sorting.

The best hit shows which words matter: `lyrics` does not in `tum hi ho lyrics`. A match has each
word that the best hit explains, in its title, its text or a searched name, in any spelling or
inflection. A document that ranks early and aligns closely is a match too, since the query or the
document may be misspelled.
"""

from collections.abc import Iterator

import numpy as np

from lipisearch.indexer.analysis import terms as kinds
from lipisearch.indexer.analysis.readings import LIKELY
from lipisearch.queries.completion import completions
from lipisearch.queries.syntax import Phrase, Query
from lipisearch.retrieval.browse.matches import Matching
from lipisearch.retrieval.browse.ranking import Ranking
from lipisearch.retrieval.candidates import COPY_PART
from lipisearch.retrieval.hit import Hit
from lipisearch.settings import Settings
from lipisearch.text.tokens import WORD

NOTHING = Matching((np.zeros(0, np.int64),))
FIRST_LOOK = 24
"""So many hits are usually enough to find all that align closely."""
_MOST_CLOSE = 100
_CLOSE, _FAR = 0.9, 0.7
"""Similarities. Once the hits have fallen below the second, no more of them can be close."""
_NAME_MARGIN = 0.65
"""A name counts if it is at most this much further from the words than the best hit's name is."""


def free_words(query: Query) -> list[bool]:
    """For each word of the query's text, whether it stands outside its phrases."""
    quoted = {y for x in query.required if isinstance(x, Phrase) for y in WORD.findall(x.text)}
    return [word not in quoted for word in WORD.findall(query.text)]


def by_words(query: Query, ranking: Ranking, settings: Settings) -> Matching:
    """The matches of a query whose hits, without any filters, are `ranking`."""
    if not (hits := ranking.first(FIRST_LOOK)):
        return NOTHING
    best, offsets = hits[0], [word.start() for word in WORD.finditer(query.text)]
    explained = [part for part in best.query_parts if part.field]
    terms = _word_terms(best, query, settings)
    for first, end, term in _names(best):
        for word in terms[first:end]:
            word.add(term)
    clauses = {
        frozenset(word)
        for word, offset, is_free in zip(terms, offsets, free_words(query), strict=False)
        if is_free and any(part.start <= offset < part.end for part in explained)
    }
    if not clauses and query.matches_all:
        return Matching()
    if (close := _close(hits)) is None:
        close = _close(hits := ranking.first(_MOST_CLOSE), is_all=True)
    arrays = tuple(np.array(sorted(clause), np.int64) for clause in clauses)
    return Matching(arrays or NOTHING.clauses, tuple(hits[rank].id for rank in close or [0]))


def by_any_term(best: Hit) -> Matching:
    """The documents with any term of the query. Without alignment, those are its hits."""
    terms, query = best.source.queries.batch.terms, best.source.query
    span = slice(*terms.starts[query : query + 2])
    is_member = np.isin(terms.values[span], terms.blends.members.values)
    return Matching((terms.values[span][(terms.weights[span] > 0) | is_member],))


def by_names(best: Hit) -> Matching | None:
    """If the best hit explains a query by names alone: all the documents that it explains so."""
    parts = [part for part in best.query_parts if part.field]
    if not parts or any(part.value is None for part in parts):
        return None
    _, _, _, queries, query = best.source
    offsets = np.array([word.start() for word in WORD.finditer(queries.texts[query])])
    names, clauses = queries.names(query), []
    fields = np.array(queries.searched.fields)[queries.searched.entries["field"][names["entry"]]]
    good = np.isin(names["term"], [term for *_, term in _names(best)])
    for part in parts:
        first, end = offsets.searchsorted([part.start, part.end])
        is_alike = (fields == part.field) & (names["first"] == first) & (names["end"] == end)
        clauses.append(names["term"][good & is_alike])
    return Matching(tuple(clauses), (best.id,))


def _word_terms(best: Hit, query: Query, settings: Settings) -> list[set[int]]:
    """For each word, the terms of its spelling, its likely readings and its translations."""
    batch, number = best.source.queries.batch, best.source.query
    analysis, blends, words = batch.analysis, batch.terms.blends, WORD.findall(query.text)
    spoken, terms = analysis.spoken, [set[int]() for _ in words]
    for row in set(batch.rows[number].tolist()):
        span = slice(analysis.starts[row], analysis.starts[row + 1])
        readings = analysis.readings[span]
        likely = np.where((readings >= 0) & (analysis.costs[span] <= LIKELY), readings, -1)
        heard = (spoken[likely] * (likely >= 0)[..., None]).reshape(len(likely), -1)
        rows = np.concatenate([analysis.written[span], heard], 1)
        rows[rows >> kinds.KIND_SHIFT == kinds.SHORT_STEM] = 0
        rows[rows[:, 1] >> kinds.KIND_SHIFT == kinds.PAIR, 0] = 0  # one character is no match
        for word, some in zip(terms, rows.tolist(), strict=False):
            word.update(filter(None, some))
        if query.is_unfinished:
            lang = int(analysis.langs[row])
            terms[-1].update(completions(words[-1], lang, settings.completions).tolist())
    for blend in range(*blends.starts[number : number + 2]) if len(blends.weights) else ():
        for word in terms[slice(*blends.words[blend])]:
            word.update(blends.members.row(blend).tolist())
    return terms


def _names(best: Hit) -> Iterator[tuple[int, int, int]]:
    """The first and the end of some of the query's words, and the term of a name that they are."""
    names = best.source.queries.names(best.source.query)
    rows, held = names[["first", "end", "term", "distance"]].tolist(), int(_row(best)["names"])
    nearest: dict[tuple[int, int], float] = {}
    for bit, (first, end, _, distance) in enumerate(rows):
        if held >> bit & 1:
            nearest[first, end] = min(distance, nearest.get((first, end), distance))
    return (x[:3] for x in rows if x[3] <= nearest.get(x[:2], 0) + _NAME_MARGIN)


def _row(best: Hit) -> np.void:
    row: np.void = best.source.candidates[0]
    return row


def _close(hits: list[Hit], is_all: bool = False) -> list[int] | None:
    """The ranks of the best hit, its copies and the close hits; or None if more may follow."""
    found = hits[0].source.candidates[: len(hits)]
    similarities, is_copy = found["similarities"].max(1), found["parts"][:, COPY_PART] > 0
    ranks = [0]
    for rank, (similarity, copies) in enumerate(zip(similarities.tolist(), is_copy, strict=True)):
        if rank and (copies or similarity >= _CLOSE):
            ranks.append(rank)
        elif similarity < _FAR:
            return ranks
    return ranks if is_all or len(hits) < FIRST_LOOK else None
