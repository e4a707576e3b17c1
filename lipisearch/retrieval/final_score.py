"""The final score: the first stage's score, plus bonuses for alignment and exact spellings."""

import numpy as np

from lipisearch.indexer.analysis.detection import IS_NATIVE
from lipisearch.kernels.bits import width_of
from lipisearch.kernels.compiler import Array, inline, inner, kernel
from lipisearch.retrieval.align.segmentation import Parts, size_of, words_in
from lipisearch.retrieval.candidates import (
    ALIGNMENT_PART,
    NAMES,
    NAMES_PART,
    SPELLING_PART,
    TERMS_PART,
    TEXT,
    TITLE,
    TITLE_PART,
)
from lipisearch.settings import Settings

_ENGLISH_NAMES = 0.7  # names lose this part of what alignment loses in English
_CHANCE_NAMES, _SURE_NAMES = 0.75, 0.9  # similarities
_LOAN_SIMILARITY, _CHANCE_LETTERS = 0.9, 4
_MOST_DISCOUNT, _MOST_SHARPENED = 0.8, 1000.0
_WHOLE_LINE = 0.85
"""If some text is this similar to all the words, the query is one line, and a match of a title's
start is no better than any other."""
_TRANSLATED_SHARPNESS = 3.0
"""A query that is all translated gains this factor of `sharpness`, so that what it means outranks
what only sounds a little like it. An exact quotation loses nothing."""


@kernel
def rescore(found: Array, rows: Array, traits: Array, parts: Parts, record: Array) -> None:
    """Give each candidate its final score, and drop those that match too weakly.

    Bonuses are never negative, so the candidates past `settings.depth`, which get none, stay last.
    """
    settings: Settings = record[0]
    for query in range(len(found)):
        row, own, words = found[query], traits[query], words_in(parts, rows[query, 0])
        names = parts.names.values[parts.names.starts[query] : parts.names.starts[query + 1]]
        top = _discount_chance_names(row, settings.depth, names, len(words))
        best_coverage = best_similarity = with_spare = 0.0
        for word in words:
            with_spare += word.size
        size = size_of(words)
        letters = own.letters * (size / with_spare if size else 1)
        length = max(letters / settings.short_query_letters, 1)
        sharpness = settings.sharpness * length**settings.long_query_sharpness
        sharpness *= 1 + _TRANSLATED_SHARPNESS * own.translated
        english = max(own.english, own.translated * (1 - _loaned(row, letters)))
        english *= settings.english_alignment - 1
        weight = settings.alignment_weight * (1 + english)
        # In English, terms count for more. Names then count for less, but must not bury a title.
        name_weight, title_weight = settings.name_weight * (1 + _ENGLISH_NAMES * english), weight
        for hit in row[: settings.depth]:
            if hit.similarities[NAMES] >= settings.min_similarity:
                title_weight = settings.alignment_weight
            best_coverage = max(best_coverage, hit.variant_coverage)
            if hit.words[TEXT, 1] - hit.words[TEXT, 0] == len(words):
                best_similarity = max(best_similarity, hit.similarities[TEXT])
        has_extras = letters < own.letters or best_similarity < _WHOLE_LINE
        for rank in range(len(row)):
            hit = row[rank]
            title, text = hit.similarities[TITLE], hit.similarities[TEXT]
            hit.is_rescored = rank < settings.depth
            has_word = hit.word_coverage + hit.spelling_coverage > 0
            is_similar = max(title, text, hit.similarities[NAMES]) >= settings.min_similarity
            if hit.is_rescored and not (has_word or is_similar):
                hit.doc = -1
            if hit.doc < 0:
                continue
            exactness = hit.spelling_coverage and hit.spelling_coverage**settings.exact_sharpness
            hit.parts[TERMS_PART] = hit.score / top
            hit.parts[SPELLING_PART] = settings.exact_weight * exactness
            if title or text:
                both_native = IS_NATIVE[hit.script] and own.is_native
                power = sharpness * (settings.native_strictness if both_native else 1)
                kept = 1 - _sound_alike_cost(hit, own, best_coverage, settings)
                title, text = _sharpened(kept * title, power), _sharpened(kept * text, power)
                whole_title = title * hit.title_coverage**settings.whole_title_sharpness
                matched = hit.words[TITLE, 1] - hit.words[TITLE, 0]
                if has_extras and matched < len(words) and hit.spans[TITLE, 0] == 0:
                    start = settings.title_start_weight * min(
                        matched / settings.title_start_words, 1
                    )
                    whole_title += start * title * (1 - hit.title_coverage / 2)
                hit.parts[ALIGNMENT_PART] = weight * max(title, text)
                hit.parts[TITLE_PART] = title_weight * settings.whole_title_weight * whole_title
            if hit.similarities[NAMES]:
                cost = max(1 - hit.similarities[NAMES], 0) * size
                named = name_weight * hit.name_weight * np.exp(-cost / settings.name_decay)
                shared = min(named, hit.parts[ALIGNMENT_PART] + hit.parts[TITLE_PART])
                hit.parts[NAMES_PART] = named - settings.name_overlap * shared
            hit.score = 0
            for part in hit.parts:
                hit.score += part
            for field in range(NAMES):
                if hit.similarities[field] < settings.min_similarity:
                    hit.spans[field, 0] = hit.spans[field, 1] = 0


@inner
def _sharpened(similarity: float, power: float) -> float:
    """With spare words a similarity may exceed 1, and its power must not overflow."""
    return float(min(similarity**power, _MOST_SHARPENED))


@inner
def _loaned(row: Array, letters: float) -> float:
    """How sure it is that a document has the query's English words as loans, such as ফেব্রুয়ারি.

    A short word may sound like another by chance, as `war` does like बार.
    """
    best = 0.0
    for hit in row:
        best = max(best, hit.similarities[TITLE], hit.similarities[TEXT])
    return (best >= _LOAN_SIMILARITY) * min(max(letters / _CHANCE_LETTERS - 1, 0), 1)


@inner
def _discount_chance_names(row: Array, depth: int, names: Array, words: int) -> float:
    """Take back the first-stage score of names that explain the query poorly; return the best.

    They were only there to make their documents candidates. Those past the `depth` stay below.
    """
    best, lowest, last = 0.0, np.inf, 0.0
    for hit in row[:depth]:
        if hit.doc < 0:
            continue
        quality, named, last = hit.similarities[NAMES], 0.0, hit.score
        for field in (TITLE, TEXT):
            if hit.words[field, 1] - hit.words[field, 0] < words:
                quality = max(quality, hit.similarities[field])
        for i in range(width_of(hit.names)):
            named += names[i].score * (hit.names >> i & 1)
        chance = min(max((_SURE_NAMES - quality) / (_SURE_NAMES - _CHANCE_NAMES), 0), 1)
        hit.score -= chance * min(named, _MOST_DISCOUNT * hit.score)
        best, lowest = max(best, hit.score), min(lowest, hit.score)
    for hit in row[depth:] if lowest < last else row[:0]:
        hit.score *= lowest / last
    return best


@inline
def _sound_alike_cost(
    hit: np.void, query: np.void, best_coverage: float, settings: Settings
) -> float:
    """The fraction of its similarity that a hit loses for only sounding like the query's native
    words, when another candidate really has `best_coverage` of them.

    In the query's script, the hit's spellings settle this. In another script we have only our
    reading of the hit. That may be wrong, and a long query that aligns well suggests that it is.
    """
    if hit["ends_inside"] and settings.end_boundary_scale == 0:  # it may complete a prefix
        return 0.0
    if hit["script"] == query["native_script"]:
        lacking = best_coverage - hit["variant_coverage"]
    else:
        shortness = min(settings.sound_alike_letters / query["letters"], 1)
        lacking = max(best_coverage - hit["native_coverage"], 0) * shortness**4
    # One word among many costs less than in proportion, since it may just be misspelled.
    return float(settings.sound_alike_cost * lacking * (1 + lacking) / 2)
