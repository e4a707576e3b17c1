"""Gathering each word's readings, translations and synonyms into a blend."""

from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.readings import Analysis
from lipisearch.indexer.analysis.terms import ENGLISH_STEM, KIND_SHIFT, STEM
from lipisearch.kernels.compiler import Array, inline, inner, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.queries.blends import Blends
from lipisearch.queries.translation.emphasis import NATIVE_SHARE, LookedUp
from lipisearch.queries.translation.entries import MOST_ALTERNATIVES
from lipisearch.queries.weights import length_weight
from lipisearch.settings import Settings

BLEND_WEIGHT = 1.4
"""A blend weighs this many times what a word's sound and stem weigh together."""
LEAST_IN_QUESTION, LEAST_IN_KEYWORDS = 0.03, 0.12
"""The least probability of a member. In a short query, one weak member would make a hit."""
LEAST_HIGHLIGHTED = 0.1
PARTLY, MOSTLY = 0.6, 0.9
"""Between these fractions of sure translations, a query comes to be ranked by its meaning."""
FEWEST_LINE_WORDS, MOST_WISH_WORDS, WISH_WEIGHT = 3, 6, 0.3
"""A short query that is mostly not translated is often a line, and then a word for what is wanted
of it. That word's translations must not push the line's documents out, so they have this weight."""

ADDITION = np.dtype(
    [
        ("first", np.int64),  # it stands for the query's words from `first` up to `end`
        ("end", np.int64),
        ("part", np.int64),  # 0 to join those words' blends; or else the number of its own blend
        ("term", np.int64),
        ("sound", np.int64),
        ("weight", np.float64),
    ]
)
"""A term for some words of one query. In a blend of its own, `weight` is that of the blend."""


class Languages(NamedTuple):
    """The languages of a batch's queries."""

    rows: Array  # by (query, language): its row of the analysis
    likeliest: Array  # by query: its row in its likeliest language
    probabilities: Array  # by (query, language)
    english: Array  # by query: how far it is weighed as plain English


class _Draft(NamedTuple):
    """Blends that are being written. Blend `b` has the members from `ends[b]` to `ends[b + 1]`."""

    terms: Array
    sounds: Array
    probabilities: Array
    ends: Array
    weights: Array
    words: Array


@kernel
def blends_of(
    analysis: Analysis,
    languages: Languages,
    looked_up: LookedUp,
    emphasis: Array,
    additions: Ragged,
    record: Array,
) -> tuple[Blends, Ragged, Array]:
    """The blends; each query's terms that are worth highlighting; and how far each query is
    ranked by meaning. A word has one blend for all the languages that it is read in.
    """
    settings: Settings = record[0]
    room = (2 * MOST_ALTERNATIVES + analysis.readings.shape[1] + 1) * len(looked_up.words)
    for x in additions.values:
        room += x.end - x.first + 1
    count, queries, b = len(looked_up.words) + len(additions.values), len(languages.rows), 0
    terms, sounds, probabilities = (
        np.empty(room, np.int64),
        np.empty(room, np.int64),
        np.empty(room),
    )
    ends, weights, words = (
        np.zeros(count + 1, np.int64),
        np.zeros(count),
        np.zeros((count, 2), np.int64),
    )
    draft = _Draft(terms, sounds, probabilities, ends, weights, words)
    starts, translated = np.zeros(queries + 1, np.int64), np.zeros(queries)
    for query, odds in enumerate(languages.probabilities):
        best, most = languages.likeliest[query], odds[analysis.langs[languages.likeliest[query]]]
        own = emphasis[analysis.starts[best] : analysis.starts[best + 1]]
        if len(own) and own[0].is_set:
            added = additions.values[additions.starts[query] : additions.starts[query + 1]]
            length, total, english = 0.0, 1e-9, languages.english[query]
            for i, word in enumerate(own):
                length, total = length + word.topic, total + word.whole
                translated[query] += word.whole * word.translated
                ends[b + 1], weights[b] = ends[b], 0
                for lang in range(len(odds)):
                    if odds[lang]:
                        w = analysis.starts[languages.rows[query, lang]] + i
                        weight = _weight(emphasis[w].whole, word.topic, english, settings)
                        weights[b] += odds[lang] * emphasis[w].share * weight
                        power = _reading_power(emphasis[w].english, settings)
                        _add_readings(analysis, w, odds[lang] / most, power, draft, b)
                        _add_alternatives(emphasis[w], looked_up, odds[lang] / most, draft, b)
                if not weights[b]:  # only a number before it can still give it one, as in `2 bar`
                    ends[b + 1] = ends[b]
                    weights[b] = NATIVE_SHARE * _weight(word.whole, word.topic, english, settings)
                for x in added:
                    if x.part == 0 and x.first <= i < x.end:
                        _add(draft, b, x.term, x.sound, x.weight)
                words[b, 0], words[b, 1] = i, i + 1
                b += not word.is_minor and weights[b] > 0 and ends[b + 1] > ends[b]
            b = _add_own_blends(added, own, english, settings, draft, b)
            translated[query] = min(
                max(translated[query] / total - PARTLY, 0) / (MOSTLY - PARTLY), 1
            )
            has_wish = FEWEST_LINE_WORDS < len(own) <= MOST_WISH_WORDS and not translated[query]
            for blend in range(starts[query], b):
                is_wish = has_wish and words[blend, 0] == len(own) - 1 and not own[-1].has_synonyms
                weights[blend] *= length_weight(length, settings) * (WISH_WEIGHT if is_wish else 1)
        starts[query + 1] = b
    # Hits keep these arrays alive, so they must not be views of the much larger buffers.
    members = Ragged(terms[: ends[b]].copy(), ends[: b + 1])
    blends = Blends(starts, weights[:b], members, probabilities[: ends[b]].copy(), words[:b])
    return blends, _highlighted(draft, starts), translated


@inline
def _weight(whole: float, topic: float, english: float, settings: Settings) -> float:
    """A blend takes the place of a word's sound and stem or, in plain English, its English stem."""
    indic = BLEND_WEIGHT * (settings.sound_weight + settings.stem_weight)
    return (1 - english) * whole * indic + english * topic * settings.english_stem_weight


@inline
def _reading_power(english: float, settings: Settings) -> float:
    """The readings of an English word or name are guesses, and its unlikely ones are other words:
    `warsaw` may be read as वर्स, which sounds like वर्ष (year). So they count by their plain odds.
    """
    return english + (1 - english) * settings.other_reading_power


@inner
def _add(draft: _Draft, b: int, term: int, sound: int, p: float) -> None:
    """Add a term to blend `b`, which is the last. A repeated term keeps its best probability."""
    m = draft.ends[b]
    while m < draft.ends[b + 1] and draft.terms[m] != term:
        m += 1
    if m < draft.ends[b + 1]:
        draft.probabilities[m] = max(draft.probabilities[m], min(p, 1.0))
    elif term and p > 0:
        draft.terms[m], draft.sounds[m], draft.probabilities[m] = term, sound, min(p, 1.0)
        draft.ends[b + 1] += 1


@inner
def _add_readings(
    analysis: Analysis, w: int, scale: float, power: float, draft: _Draft, b: int
) -> None:
    """Add the word itself, as it is spelled and as it sounds."""
    if analysis.written[w, 1] >> KIND_SHIFT == ENGLISH_STEM:
        _add(draft, b, analysis.written[w, 1], 0, 1.0)
    for r, form in enumerate(analysis.readings[w]):
        if form >= 0:
            sound, stem = analysis.spoken[form, 0], analysis.spoken[form, 1]
            p = scale * np.exp(-power * analysis.costs[w, r])
            _add(draft, b, stem if stem >> KIND_SHIFT == STEM else sound, sound, p)


@inner
def _add_alternatives(
    word: np.void, looked_up: LookedUp, scale: float, draft: _Draft, b: int
) -> None:
    least = LEAST_IN_KEYWORDS + word["longness"] * (LEAST_IN_QUESTION - LEAST_IN_KEYWORDS)
    typed, read = looked_up.typed[word["slot"]], looked_up.read[word["slot"]]
    for a in range(typed.count):
        p = scale * word["to_indic"] * typed.weights[a]
        _add(draft, b, typed.terms[a], typed.sounds[a], p * (p >= least))
    for a in range(read.count):
        is_english = read.terms[a] >> KIND_SHIFT == ENGLISH_STEM
        p = (
            scale
            * (word["to_english"] if is_english else word["native_synonyms"])
            * read.weights[a]
        )
        _add(draft, b, read.terms[a], read.sounds[a], p * (p >= least))


@inner
def _add_own_blends(
    added: Array, words: Array, english: float, settings: Settings, draft: _Draft, b: int
) -> int:
    """Write the blends that additions have to themselves, from `b` on; return the next number."""
    for n, x in enumerate(added):
        if x.part and (n == 0 or added[n - 1].part != x.part):
            topic, draft.ends[b + 1] = words[x.first].topic, draft.ends[b]
            draft.weights[b] = x.weight * _weight(topic, topic, english, settings)
            draft.words[b, 0], draft.words[b, 1] = x.first, x.end
            b += 1
        if x.part:
            _add(draft, b - 1, x.term, x.sound, np.float64(1))
    return b


@kernel
def _highlighted(draft: _Draft, blend_starts: Array) -> Ragged:
    """A native member comes with its sound, by which a snippet's line is chosen."""
    terms, size = np.empty(2 * draft.ends[blend_starts[-1]], np.int64), 0
    starts = np.zeros(len(blend_starts), np.int64)
    for query in range(len(starts) - 1):
        for m in range(draft.ends[blend_starts[query]], draft.ends[blend_starts[query + 1]]):
            if draft.probabilities[m] >= LEAST_HIGHLIGHTED:
                terms[size], terms[size + 1] = draft.terms[m], draft.sounds[m]
                size += 1 + (draft.sounds[m] != 0)
        starts[query + 1] = size
    return Ragged(terms[:size], starts)
