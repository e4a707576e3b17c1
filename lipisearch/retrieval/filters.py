"""Which documents pass a query's filters."""

import numpy as np

from lipisearch.derom.languages import ENGLISH, LANGUAGES
from lipisearch.derom.romanizer import usual_spellings
from lipisearch.derom.spelling import plain_word
from lipisearch.derom.tokens import WORD
from lipisearch.indexer.analyzer import read
from lipisearch.indexer.metadata import field_terms, name_term, number_of, word_key
from lipisearch.indexer.segment import Segment
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.indexer.texts import tokenize
from lipisearch.indexer.traits import LABELS, SCRIPTS
from lipisearch.kernel import Array
from lipisearch.queries.syntax import Phrase, Query, Range, Value
from lipisearch.retrieval.phrases import LIKELY

_SCRIPT, _LANG = "script", "lang"
_READINGS = 3
_SYNONYMS = {
    _SCRIPT: [("roman", "latin"), ("bengali", "bangla")],
    _LANG: [(ENGLISH, "english"), *((code, x.name.lower()) for code, x in LANGUAGES.items())],
}


def is_field(snapshot: Snapshot, name: str) -> bool:
    term = name_term(name)
    return name in _SYNONYMS or any((s.having(term) & s.live).any() for s in snapshot.segments)


def passing(snapshot: Snapshot, query: Query) -> list[Array]:
    """Per segment and document. Phrases are not looked at."""
    kept = [segment.live.copy() for segment in snapshot.segments]
    for test, wanted in query.tests():
        if not isinstance(test, Phrase):
            for docs, passed in zip(kept, _passed(snapshot.segments, test), strict=True):
                docs &= passed == wanted
    return kept


def _passed(segments: list[Segment], test: Value | Range) -> list[Array]:
    if isinstance(test, Range):
        return [_in_range(segment, test) for segment in segments]
    if test.field in _SYNONYMS:
        return [_with_trait(segment, test) for segment in segments]
    number = number_of(test.text)
    words = [field_terms((test.field, key) for key in _keys(w)) for w in WORD.findall(test.text)]
    return [
        np.all([segment.having(terms) for terms in words], 0)
        | _in_range(segment, Range(test.field, number, number))
        for segment in segments
    ]


def _keys(word: str) -> set[str]:
    """The word as it is, and as it would be written in the other scripts."""
    analysis, natives = read(tokenize([word]), np.ones((1, len(LANGUAGES)), bool), _READINGS)
    likely = analysis.readings[(analysis.readings >= 0) & (analysis.doubts <= LIKELY)]
    (romans,) = usual_spellings([word])
    return set(map(word_key, [word, *romans, *(natives[form] for form in likely)]))


def _in_range(segment: Segment, test: Range) -> Array:
    fields, (term,) = segment.fields, name_term(test.field)
    own = slice(*fields.number_fields.searchsorted([term, term + 1]))
    inside = (fields.numbers[own] >= test.low) & (fields.numbers[own] <= test.high)
    found = np.zeros(len(segment.live), bool)
    found[fields.number_docs[own][inside]] = True
    return found


def _with_trait(segment: Segment, test: Value) -> Array:
    """A document's own field of this name overrules what was detected."""
    value = plain_word(test.text)
    names = next((names for names in _SYNONYMS[test.field] if value in names), (value,))
    traits = segment.traits
    known, column = (SCRIPTS, traits.scripts) if test.field == _SCRIPT else (LABELS, traits.labels)
    return np.where(
        segment.having(name_term(test.field)),
        segment.having(field_terms((test.field, word_key(name)) for name in names)),
        np.isin(known, names)[column],
    )
