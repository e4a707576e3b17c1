"""The terms that a query is searched by, and their weights."""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis import terms as kinds
from lipisearch.indexer.analysis.readings import WORD_TERMS, Analysis, append_spoken, append_written
from lipisearch.indexer.analysis.terms import (
    GRAM_FOLD,
    KIND_SHIFT,
    SKELETON_FOLD,
    grams,
    letter_terms,
)
from lipisearch.kernels.compiler import Array, inner, kernel
from lipisearch.kernels.hash_table import first_slot, next_slot
from lipisearch.kernels.ragged import Ragged
from lipisearch.queries.blends import NO_BLENDS, Blends
from lipisearch.settings import Settings
from lipisearch.text.letters import WORD_START

_CONTEXT = 8
"""The grams of an alternative reading may reach this many letters into the neighbouring words."""
_Plain = tuple[Array, Array, Array]
"""The fields of `WeightedTerms` without its blends."""
_TRACE = 1e-6
"""A spelling counts as a word of the query only if it has a weight, so a member's gets this."""
_LEAST_KEPT = 0.02
"""A word that gives nearly all its weight to its blend has no sound and stem terms outside it."""
_TITLE_WORDS = 3.0
"""A query of fewer words is probably a title. Many documents have such words, or such a name, so
its title terms gain in proportion, to keep that document among the candidates."""
CROSSING_WEIGHT = 0.5
"""In a question, whose words are rarely in a document's order, a gram across words weighs this."""

EMPHASIS = np.dtype(
    [
        ("is_set", np.bool_),  # if not, the word has the usual weights, and all else is 0
        ("is_number", np.bool_),
        ("is_minor", np.bool_),  # whether it is a function word
        ("has_synonyms", np.bool_),  # among those of the user
        ("slot", np.int64),  # its index among the words that were looked up
        ("longness", np.float64),  # of its query
        ("english", np.float64),  # the probability that it is an English word
        ("topic", np.float64),  # how much it says about the query's topic, up to 1
        ("whole", np.float64),  # the weight of its sound and stem; a common word has less
        ("share", np.float64),  # the fraction of that which goes to its blend instead
        ("letters", np.float64),  # the weight of its grams and skeletons
        ("translated", np.float64),  # how surely it has a translation or a synonym
        # The factors on the probabilities of its alternatives:
        ("to_indic", np.float64),
        ("to_english", np.float64),
        ("native_synonyms", np.float64),
    ],
    align=True,
)
"""The weights of one word of a query that has translations, or is a question."""
NO_EMPHASIS = np.zeros(0, EMPHASIS)


class WeightedTerms(NamedTuple):
    """Query `q` has the distinct terms `values[starts[q]:starts[q + 1]]`, each with a weight."""

    values: Array
    starts: Array
    weights: Array
    blends: Blends = NO_BLENDS


def with_terms(terms: WeightedTerms, added: Ragged, weights: Array) -> WeightedTerms:
    """Give each query a row of `added` terms too. Repeated ones are merged by `merge_repeats`."""
    joined = _joined(Ragged(terms.values, terms.starts), terms.weights, added, weights)
    return WeightedTerms(*joined, terms.blends)


def with_blends(terms: WeightedTerms, blends: Blends) -> WeightedTerms:
    """Give the queries these blends, whose members join their terms at no weight."""
    members = Ragged(blends.members.values, blends.members.starts[blends.starts])
    weights = _TRACE * (members.values >> KIND_SHIFT == kinds.SPELLING)
    return with_terms(terms._replace(blends=blends), members, weights)


@kernel
def _joined(old: Ragged, old_weights: Array, new: Ragged, new_weights: Array) -> _Plain:
    room, starts = len(old.values) + len(new.values), np.zeros(len(old.starts), np.int64)
    terms, weights = np.empty(room, np.int64), np.empty(room)
    for query in range(len(starts) - 1):
        first = size = starts[query]
        for i in range(old.starts[query], old.starts[query + 1]):
            terms[size], weights[size], size = old.values[i], old_weights[i], size + 1
        for i in range(new.starts[query], new.starts[query + 1]):
            terms[size], weights[size], size = new.values[i], new_weights[i], size + 1
        starts[query + 1] = first + merge_repeats(terms[first:size], weights[first:size])
    return terms[: starts[-1]], starts, weights[: starts[-1]]


@kernel
def merge_repeats(terms: Array, weights: Array) -> int:
    """Move the distinct terms to the front, with their weights added up; return their number.

    A negative weight marks a fallback: a term that has only such weights gets the largest of them.
    """
    slots, size = np.zeros(4 * len(terms) + 1, np.int32), 0  # indices from 1
    for i in range(len(terms)):
        term, weight, slot = terms[i], weights[i], first_slot(slots, terms[i])
        while slots[slot] and terms[slots[slot] - 1] != term:
            slot = next_slot(slots, slot)
        if not slots[slot]:
            slots[slot], terms[size], weights[size] = size + 1, term, weight
            size += 1
        else:
            old = weights[slots[slot] - 1]
            weights[slots[slot] - 1] = max(old, 0) + max(weight, 0) or min(old, weight)
    for i in range(size):
        weights[i] = abs(weights[i])
    return size


@kernel
def weigh_by_count(row_terms: Ragged, rows: Array) -> _Plain:
    """The terms of one row for each query. A term's weight is how often it occurs there."""
    terms, weights = np.empty(len(row_terms.values), np.int64), np.empty(len(row_terms.values))
    starts = np.zeros(len(rows) + 1, np.int64)
    for query, row in enumerate(rows):
        repeated = row_terms.values[row_terms.starts[row] : row_terms.starts[row + 1]]
        span = slice(starts[query], starts[query] + len(repeated))
        for i, term in enumerate(repeated):
            terms[span.start + i], weights[span.start + i] = term, 1
        starts[query + 1] = starts[query] + merge_repeats(terms[span], weights[span])
    return terms[: starts[-1]], starts, weights[: starts[-1]]


@kernel
def weigh_by_kind(
    analysis: Analysis,
    letters: Ragged,
    rows: Array,
    likeliest: Array,
    languages: Array,
    english: Array,
    emphasis: Array,
    record: Array,
) -> _Plain:
    """The default preset's terms. A term's weight is summed over its occurrences, times the weight
    that `languages` gives the row, and times the weight of its kind. Of several rows, the highest
    counts.

    `emphasis` has a record for each word of the analysis, or is empty.
    """
    settings: Settings = record[0]
    room = 0
    for readings in analysis.readings:
        for form in readings:
            room += 3 * (_length(analysis, form) + 2 * _CONTEXT) + WORD_TERMS if form >= 0 else 0
    terms, weights = np.empty(room, np.int64), np.empty(room)
    starts, by_kind = np.zeros(len(rows) + 1, np.int64), np.zeros(kinds.FIELD)
    for query in range(len(rows)):
        first = size = starts[query]
        for lang, share in enumerate(languages[query]):
            if not share:
                continue
            row, row_start = rows[query, lang], size
            text = letters.values[letters.starts[row] : letters.starts[row + 1]]
            own = _emphasis_of(analysis, row, emphasis)
            size += _row_terms(analysis, row, text, own, settings, terms[size:], weights[size:])
            for i in range(row_start, size):
                weights[i] *= -share  # the largest will count
        starts[query + 1] = size = first + merge_repeats(terms[first:size], weights[first:size])
        row = likeliest[query]
        words = float(analysis.starts[row + 1] - analysis.starts[row])
        for word in _emphasis_of(analysis, row, emphasis):
            words -= 1 - word.topic
        _kind_weights(words, english[query], settings, by_kind)
        for i in range(first, size):
            weights[i] *= by_kind[terms[i] >> KIND_SHIFT]
    # Hits keep these arrays alive, so they must not be views of the much larger buffers.
    return terms[: starts[-1]].copy(), starts, weights[: starts[-1]].copy()


@kernel
def _emphasis_of(analysis: Analysis, row: int, emphasis: Array) -> Array:
    """The records of a row's words, or none if they are not set."""
    own = emphasis[analysis.starts[row] : analysis.starts[row + 1]]
    return own if len(own) and own[0].is_set else own[:0]


@inner
def length_weight(words: float, settings: Settings) -> float:
    """Long queries are usually topical, so their word terms gain this factor over their grams."""
    return float(max(words / settings.short_query_words, 1.0) ** settings.long_query_power)


@inner
def _kind_weights(words: float, english: float, settings: Settings, out: Array) -> None:
    """Write the weight of each kind of term, for a query of so many words."""
    length = length_weight(words, settings)
    indic, plain = length * (1 - english), length * english
    out[kinds.GRAM], out[kinds.SKELETON] = 1, settings.skeleton_weight
    out[kinds.PREFIX] = settings.prefix_weight
    out[kinds.TITLE] = settings.title_weight * max(_TITLE_WORDS / max(words, 1), 1)
    out[kinds.SOUND] = out[kinds.PAIR] = length * settings.sound_weight
    out[kinds.STEM] = out[kinds.SHORT_STEM] = indic * settings.stem_weight
    out[kinds.VARIANT], spelling = settings.variant_weight, indic * settings.spelling_weight
    out[kinds.SPELLING] = spelling + plain * settings.english_spelling_weight
    out[kinds.ENGLISH_STEM] = spelling + plain * settings.english_stem_weight


@kernel
def _row_terms(
    analysis: Analysis,
    row: int,
    letters: Array,
    emphasis: Array,
    settings: Settings,
    terms: Array,
    weights: Array,
) -> int:
    """Write the distinct terms of one row, and their weights; return their number.

    Each alternative reading of a word adds the terms that the row would have with that reading.
    """
    is_short = grams(letters, GRAM_FOLD, 1, kinds.GRAM, terms) <= settings.prefix_letters
    forms, size, end = analysis.forms, _letter_terms(letters, is_short, terms), 0
    for t in range(size):
        weights[t] = 1
    spare = np.empty(len(forms.values) + 2 * _CONTEXT, np.uint8)
    if len(emphasis):
        count = _weigh_grams(letters, GRAM_FOLD, kinds.GRAM_SIZE, emphasis, weights)
        _weigh_grams(letters, SKELETON_FOLD, kinds.SKELETON_SIZE, emphasis, weights[count:])
    for i, w in enumerate(range(analysis.starts[row], analysis.starts[row + 1])):
        start, end = end, end + _length(analysis, analysis.readings[w, 0])
        whole, topic, kept, of_letters = (
            min(analysis.rarities[w] / settings.rare_word_nats, 1),
            1.0,
            1.0,
            1.0,
        )
        if len(emphasis):
            own = emphasis[i]
            whole, topic, kept = own.whole, own.topic, 1 - own.share
            of_letters = own.letters * (1 + _crossing(own.longness)) / 2
        first, size = size, append_written(analysis, w, terms, size)
        if _starts_pair(analysis, w) or (w > 0 and _starts_pair(analysis, w - 1)):
            terms[first], size = terms[size - 1], size - 1  # one character of a word is no match
        for t in range(first, size):
            weights[t] = topic * (kept if terms[t] >> KIND_SHIFT == kinds.ENGLISH_STEM else 1)
        for r, form in enumerate(analysis.readings[w]):
            if form < 0:
                break
            weight = -np.exp(-settings.other_reading_power * analysis.costs[w, r]) if r else 1.0
            first, size = size, append_spoken(analysis, form, True, terms, size)
            if kept < _LEAST_KEPT and size > first:  # the title's term is the last
                terms[first], size = terms[size - 1], first + 1
            for t in range(first, size):
                weights[t] = weight * whole * (1 if terms[t] >> KIND_SHIFT == kinds.TITLE else kept)
            if r:
                word = forms.values[forms.starts[form] : forms.starts[form + 1]]
                run = spare[: _in_context(word, letters, start, end, spare)]
                for _ in range(_letter_terms(run, is_short, terms[size:])):
                    weights[size], size = weight * of_letters, size + 1
    return merge_repeats(terms[:size], weights[:size])


@inner
def _in_context(word: Array, letters: Array, start: int, end: int, out: Array) -> int:
    """Write the letters around `start:end`, with `word` in its place; return their number."""
    size = 0
    for part in (letters[max(start - _CONTEXT, 0) : start], word, letters[end : end + _CONTEXT]):
        for letter in part:
            out[size], size = letter, size + 1
    return size


@kernel
def _weigh_grams(letters: Array, table: Array, n: int, emphasis: Array, weights: Array) -> int:
    """Give each n-gram of a row the weight of its word's letters; return their number."""
    owners, size, word, last = np.empty(len(letters), np.int64), 0, -1, 0
    for letter in letters:
        word += letter >= WORD_START
        owners[size] = word
        size, last = size + kinds.is_heard(table[letter], last), table[letter]
    for i in range(size - n + 1):
        first, final = emphasis[owners[i]], emphasis[owners[i + n - 1]]
        weights[i] = max(first.letters, final.letters)
        weights[i] *= 1 if owners[i] == owners[i + n - 1] else _crossing(first.longness)
    return max(size - n + 1, 0)


@inner
def _crossing(longness: float) -> float:
    return 1 + longness * (CROSSING_WEIGHT - 1)


@inner
def _length(analysis: Analysis, form: int) -> int:
    return int(analysis.forms.starts[form + 1] - analysis.forms.starts[form])


@inner
def _letter_terms(letters: Array, with_prefixes: bool, out: Array) -> int:
    size = letter_terms(letters, out)
    if with_prefixes:
        size += grams(letters, GRAM_FOLD, kinds.PREFIX_SIZE, kinds.PREFIX, out[size:])
    return size


@inner
def _starts_pair(analysis: Analysis, word: int) -> bool:
    return bool(analysis.written[word, 1] >> KIND_SHIFT == kinds.PAIR)
