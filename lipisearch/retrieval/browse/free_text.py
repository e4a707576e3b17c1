"""Which documents match a query's free text in full, and so count for totals, facets and sorting.

The best hit shows which words matter: `lyrics` does not in `tum hi ho lyrics`. A match has each
word that the best hit explains, in its title, its text or a searched name, in any spelling or
inflection. If the best hit has a word only as a name, as a film's songs have `sholay`, a match must
too. A document that ranks early and aligns closely is a match too, since the query or the document
may be misspelled. So is one that an encoder finds close in meaning.
"""

from collections.abc import Iterator

import numpy as np

from lipisearch.kernels.compiler import Array
from lipisearch.queries.syntax import Phrase, Query
from lipisearch.retrieval.browse.best_hit import (
    Name,
    aligned_words,
    named_words,
    names_of,
    spare_words,
    terms_held,
    word_terms,
)
from lipisearch.retrieval.browse.ranking import Ranking
from lipisearch.retrieval.candidates import COPY_PART, NAMES, TITLE, TITLE_PART
from lipisearch.retrieval.hit import Hit
from lipisearch.retrieval.matches import Matching
from lipisearch.settings import Settings
from lipisearch.text.tokens import WORD

NOTHING = Matching((np.zeros(0, np.int64),))
MOST_CLOSE = 50
"""Only so many of the first hits can be matches by their alignment alone."""
_CLOSE, _FAR = 0.9, 0.7
"""Similarities. Once the hits have fallen below the second, no more of them can be close."""
_NAMES_MARGIN = 0.1
"""Names alone explain a query if their similarity is at most this much below that of the text."""
_TITLE_SHARE = 0.1
"""A hit that has this fraction of its score from the title part was asked for by its title."""


def free_words(query: Query) -> list[bool]:
    """For each word of the query's text, whether it stands outside its phrases."""
    quoted = {y for x in query.required if isinstance(x, Phrase) for y in WORD.findall(x.text)}
    return [word not in quoted for word in WORD.findall(query.text)]


def by_words(query: Query, ranking: Ranking, settings: Settings) -> Matching:
    """The matches of a query whose hits, without any filters, are `ranking`."""
    if not (hits := ranking.until(_have_fallen, MOST_CLOSE)):
        return NOTHING
    best, is_free, near = hits[0], free_words(query), _close_in_meaning(hits[0])
    terms, names = word_terms(best, query, settings), names_of(best)
    in_text, in_names = aligned_words(best), named_words(best, names)
    if len(settled := in_text | spare_words(best)) < len(terms):
        others = [set() if word in settled else some for word, some in enumerate(terms)]
        in_text.update(terms_held(best, others))
    if not (needed := [word for word in sorted(in_text | in_names) if is_free[word]]):
        return Matching() if query.matches_all else NOTHING._replace(ids=(best.id, *near))
    for word in in_names - in_text:
        terms[word].clear()
    for name in names:
        for word in range(name.first, name.end):
            terms[word].add(name.term)
    clauses = dict.fromkeys(tuple(sorted(terms[word])) for word in needed)
    close = tuple(_close(hits, needed, names, in_text))
    return Matching(tuple(np.array(clause, np.int64) for clause in clauses), close + near)


def _close_in_meaning(best: Hit) -> tuple[str, ...]:
    segments, near = best.source.segments, (best.source.neighbours or {}).items()
    return tuple(segments[n].store.ids[doc].decode() for (n, doc), x in near if x.is_close)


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
    queries, query = best.source.queries, best.source.query
    found, names = best.source.candidates[0], queries.names(query)
    is_title = found["parts"][TITLE_PART] > _TITLE_SHARE * best.score
    if is_title or found["similarities"][NAMES] < best.similarity - _NAMES_MARGIN:
        return None
    fields, good = queries.searched.entries["field"], {name.term for name in names_of(best)}
    clauses = []
    for used in queries.used(query, found, NAMES):
        is_alike = (names["first"] == used["first"]) & (names["end"] == used["end"])
        is_alike &= fields[names["entry"]] == fields[used["entry"]]
        clauses.append(
            np.array([x for x in names["term"][is_alike].tolist() if x in good], np.int64)
        )
    return Matching(tuple(clauses), (best.id,)) if clauses else None


def _early(hits: list[Hit]) -> Array:
    """The candidates of the hits, up to the first that is far from the query and is no copy."""
    found: Array = hits[0].source.candidates[: len(hits)]
    is_far = (found["similarities"].max(1) < _FAR) & (found["parts"][:, COPY_PART] == 0)
    return found[: max(is_far.argmax(), 1)] if is_far.any() else found


def _have_fallen(hits: list[Hit]) -> bool:
    return len(_early(hits)) < len(hits)


def _close(
    hits: list[Hit], needed: list[int], names: list[Name], in_text: set[int]
) -> Iterator[str]:
    """The best hit, its copies, and the early hits that align closely with the needed words,
    apart from those that their names explain. What the best hit has only as a name, another may
    have in its title: beside the genre History, `history` also counts A History of Bread."""
    found = _early(hits)
    if len(found) == 1:
        yield hits[0].id
        return
    similarities = found["similarities"][:, :NAMES]
    spans = found["words"][np.arange(len(found)), similarities.argmax(1)].tolist()
    titles = found["words"][:, TITLE] * (similarities[:, TITLE, None] >= _CLOSE)
    columns = similarities.max(1).tolist(), found["parts"][:, COPY_PART].tolist(), titles.tolist()
    for hit, span, held, similarity, copy, title in zip(
        hits, spans, found["names"].tolist(), *columns, strict=False
    ):
        if copy or hit is hits[0]:
            yield hit.id
        elif similarity >= _CLOSE:
            named = (range(x.first, x.end) for x in names if held & x.bit)
            if in_text.intersection(range(*span)).union(range(*title), *named).issuperset(needed):
                yield hit.id
