"""Which documents match a query's free text in full, and so count for totals, facets and sorting.

The best hit shows which words matter: `lyrics` does not in `tum hi ho lyrics`. A match has each
word that the best hit explains, in its title, its text or a searched name, in any spelling or
inflection. If the best hit has a word only as a name, as a film's songs have `sholay`, a match must
too. A document that ranks early and aligns closely is a match too, since the query or the document
may be misspelled.
"""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis import terms as kinds
from lipisearch.indexer.analysis.readings import LIKELY
from lipisearch.kernels.compiler import Array
from lipisearch.queries.completion import completions
from lipisearch.queries.syntax import Phrase, Query
from lipisearch.retrieval.browse.matches import Matching
from lipisearch.retrieval.browse.ranking import Ranking
from lipisearch.retrieval.candidates import COPY_PART, NAMES, TITLE_PART
from lipisearch.retrieval.hit import Hit
from lipisearch.retrieval.names.marking import terms_in
from lipisearch.settings import Settings
from lipisearch.text.tokens import WORD

NOTHING = Matching((np.zeros(0, np.int64),))
MOST_CLOSE = 50
"""Only so many of the first hits can be matches by their alignment alone."""
_CLOSE, _FAR = 0.9, 0.7
"""Similarities. Once the hits have fallen below the second, no more of them can be close."""
_NAME_MARGIN = 0.65
"""A name counts if it is at most this much further from the words than the best hit's name is."""
_NAMES_MARGIN = 0.1
"""Names alone explain a query if their similarity is at most this much below that of the text."""
_TITLE_SHARE = 0.1
"""A hit that has this fraction of its score from the title part was asked for by its title."""


class _Name(NamedTuple):
    """A value of a field, which the query's words `first:end` may stand for."""

    bit: int  # in a candidate's `names`
    first: int
    end: int
    term: int
    distance: float


def free_words(query: Query) -> list[bool]:
    """For each word of the query's text, whether it stands outside its phrases."""
    quoted = {y for x in query.required if isinstance(x, Phrase) for y in WORD.findall(x.text)}
    return [word not in quoted for word in WORD.findall(query.text)]


def by_words(query: Query, ranking: Ranking, settings: Settings) -> Matching:
    """The matches of a query whose hits, without any filters, are `ranking`."""
    if not (hits := ranking.until(_have_fallen, MOST_CLOSE)):
        return NOTHING
    best, is_free = hits[0], free_words(query)
    terms, names = _word_terms(best, query, settings), _names(best)
    held = int(best.source.candidates[0]["names"])
    in_text = _in_text(best, terms)
    in_names = {word for x in names if held & x.bit for word in range(x.first, x.end)}
    if not (needed := [word for word in sorted(in_text | in_names) if is_free[word]]):
        return Matching() if query.matches_all else NOTHING._replace(ids=(best.id,))
    for word in in_names - in_text:
        terms[word].clear()
    for name in names:
        for word in range(name.first, name.end):
            terms[word].add(name.term)
    clauses = dict.fromkeys(tuple(sorted(terms[word])) for word in needed)
    close = tuple(_close(hits, needed, names, in_text))
    return Matching(tuple(np.array(clause, np.int64) for clause in clauses), close)


def _in_text(best: Hit, terms: list[set[int]]) -> set[int]:
    """The words that a hit's title or text has, or aligns with. `terms` are those of each word."""
    found, flat = best.source.candidates[0], np.array([x for word in terms for x in word], np.int64)
    owners = (word for word, some in enumerate(terms) for _ in some)
    words = set(compress(owners, terms_in(*best.address, flat).tolist()))
    source = found["similarities"].argmax()
    if source != NAMES and found["spans"][source, 1]:
        words.update(range(*found["words"][source].tolist()))
    return words


def by_any_term(best: Hit) -> Matching:
    """The documents with any term of the query. Without alignment, those are its hits."""
    terms, query = best.source.queries.batch.terms, best.source.query
    span = slice(*terms.starts[query : query + 2])
    is_member = np.isin(terms.values[span], terms.blends.members.values)
    return Matching((terms.values[span][(terms.weights[span] > 0) | is_member],))


def by_names(best: Hit) -> Matching | None:
    """If names alone explain the query as well as anything does in its best hit: all documents
    with such names in the same fields. None if the query is the best hit's whole title.
    """
    _, candidates, _, queries, query = best.source
    found, names = candidates[0], queries.names(query)
    is_title = found["parts"][TITLE_PART] > _TITLE_SHARE * best.score
    if is_title or found["similarities"][NAMES] < best.similarity - _NAMES_MARGIN:
        return None
    fields, good = queries.searched.entries["field"], {name.term for name in _names(best)}
    clauses = []
    for used in queries.used(query, found, NAMES):
        is_alike = (names["first"] == used["first"]) & (names["end"] == used["end"])
        is_alike &= fields[names["entry"]] == fields[used["entry"]]
        clauses.append(
            np.array([x for x in names["term"][is_alike].tolist() if x in good], np.int64)
        )
    return Matching(tuple(clauses), (best.id,)) if clauses else None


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


def _names(best: Hit) -> list[_Name]:
    """The query's names, without those that are spelled less like it than the best hit's."""
    records = best.source.queries.names(best.source.query)[["first", "end", "term", "distance"]]
    names = [_Name(1 << i, *record) for i, record in enumerate(records.tolist())]
    held, nearest = int(best.source.candidates[0]["names"]), dict[tuple[int, int], float]()
    for bit, first, end, _, distance in names:
        if held & bit:
            nearest[first, end] = min(distance, nearest.get((first, end), distance))
    return [x for x in names if x.distance <= nearest.get((x.first, x.end), 0) + _NAME_MARGIN]


def _early(hits: list[Hit]) -> Array:
    """The candidates of the hits, up to the first that is far from the query and is no copy."""
    found: Array = hits[0].source.candidates[: len(hits)]
    is_far = (found["similarities"].max(1) < _FAR) & (found["parts"][:, COPY_PART] == 0)
    return found[: max(is_far.argmax(), 1)] if is_far.any() else found


def _have_fallen(hits: list[Hit]) -> bool:
    return len(_early(hits)) < len(hits)


def _close(
    hits: list[Hit], needed: list[int], names: list[_Name], in_text: set[int]
) -> Iterator[str]:
    """The best hit, its copies, and the early hits that align closely with the needed words,
    apart from those that their names explain."""
    found = _early(hits)
    similarities = found["similarities"][:, :NAMES]
    spans = found["words"][np.arange(len(found)), similarities.argmax(1)].tolist()
    columns = similarities.max(1).tolist(), found["parts"][:, COPY_PART].tolist()
    for hit, span, held, similarity, copy in zip(
        hits, spans, found["names"].tolist(), *columns, strict=False
    ):
        if copy or hit is hits[0]:
            yield hit.id
        elif similarity >= _CLOSE:
            named = (range(x.first, x.end) for x in names if held & x.bit)
            if in_text.intersection(range(*span)).union(*named).issuperset(needed):
                yield hit.id
