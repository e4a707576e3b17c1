"""Alternatives that a word's own entry cannot give: a user's synonyms, and joined numbers."""

from collections.abc import Iterator

import numpy as np

from lipisearch.indexer.analysis.analyzer import Reading
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged
from lipisearch.queries.synonyms import Match, Synonyms, Term
from lipisearch.queries.translation.entries import load_entries, word_terms
from lipisearch.queries.translation.members import ADDITION
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.scripts import script_of

Matches = dict[int, list[Match]]
"""By query."""


def synonym_matches(synonyms: Synonyms, reading: Reading) -> Matches:
    found: Matches = {}
    for row, query in enumerate(reading.analysis.texts.tolist()):
        for match in synonyms.matches(reading.analysis, row):
            found.setdefault(query, []).append(match)
    return found


def joined_numbers(reading: Reading, numbers: Array) -> Iterator[tuple[int, Match]]:
    """Each of these words, a number, by its name and joined to the next word: দুইবার for `2 bar`."""
    analysis, natives = reading
    for w in numbers.tolist():
        row = int(analysis.starts.searchsorted(w, "right")) - 1
        if w + 1 == analysis.starts[row + 1]:
            continue
        number, following = (natives[form] for form in analysis.readings[w : w + 2, 0])
        lang = list(LANGUAGES)[analysis.langs[row]]
        (names,) = load_entries(lang).of_english([number])
        first = w - int(analysis.starts[row])
        for name, weight in names:
            if script_of(name) and script_of(name) == script_of(following):
                ((term, sound),) = word_terms([name + following], lang)
                words = (Term(frozenset([term]), sound, 0.0),)
                yield (
                    int(analysis.texts[row]),
                    Match(first, first + 2, name + following, weight, words),
                )


def additions_of(matches: Matches, queries: int) -> Ragged:
    """Each query's `ADDITION` records.

    A synonym of one word joins the blends of the words that it stands for. The index cannot count
    a phrase, so each word of a longer one gets a blend of its own, and they divide the weight.
    Only the rarest of them counts as having the query's words.
    """
    records, counts, part = [], np.zeros(queries + 1, np.int64), 0
    for query in sorted(matches):
        distinct: dict[tuple[int, int, str], Match] = {}
        for match in matches[query]:  # each language of the query may read a synonym its own way
            other = distinct.setdefault(match[:3], match)
            pairs = zip(match.words, other.words, strict=True)
            words = tuple(x._replace(terms=x.terms | y.terms) for x, y in pairs)
            distinct[match[:3]] = match._replace(words=words)
        for first, end, _, weight, words in distinct.values():
            rarest = max(words, key=lambda word: word.rarity)
            for word in words:
                part += 1
                where = (first, end if word is rarest else first, part * (len(words) > 1))
                divided = weight * (end - first) / len(words) if len(words) > 1 else weight
                records += [(*where, term, word.sound, divided) for term in sorted(word.terms)]
        counts[query + 1 :] = len(records)
    return Ragged(np.array(records, ADDITION), counts)
