"""The native words that a query's best hits have for each of its words.

The deromanizer reads a lone `kabi` as कबि. In the lines that it finds, the word is कभी, and that is
most likely what was meant.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from lipisearch.indexer.analysis.analyzer import read_each
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged
from lipisearch.queries.explanation import Explanation
from lipisearch.queries.translation.entries import word_terms
from lipisearch.retrieval.highlight.resemblance import WORD_FOLD, reading_masks, word_similarities
from lipisearch.retrieval.highlight.snippets import SNIPPET_LENGTH
from lipisearch.retrieval.hit import Hit, highlight
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.letters import letters_of
from lipisearch.text.scripts import script_of
from lipisearch.text.tokens import WORD

BEST_HITS = 25
"""This is more than a page, since the very best hits often just repeat the query's spelling."""
_MIN_SCORE = 0.4
"""A hit below this fraction of the best score has only some of the words, in other senses."""
_MAX_NATIVES = 64
"""The query's words are compared with this many of the hits' commonest words."""
_MIN_SIMILARITY = 0.7


def readings_in_hits(
    explanation: Explanation, hits: Sequence[Hit], is_unfinished: bool = False
) -> list[list[str]]:
    """For each word of the query, the highlighted words that stand for it, commonest first.

    A highlighted word stands for the query words that it translates, or else for the one whose
    readings sound most like it. With `is_unfinished`, the last word's best reading may be only the
    start of it.
    """
    words, lang = explanation.words, explanation.lang
    found: list[list[str]] = [[] for _ in words]
    if not (natives := _highlighted(hits) if words else []):
        return found
    similarities = _similarities(natives, [list(word.readings) for word in words])
    if is_unfinished and similarities.shape[1] == len(words):
        start = tuple(_sounds(list(words[-1].readings)[:1]))
        similarities[[sound.startswith(start) for sound in _sounds(natives)], -1] = 1
    translations = [_stems(lang, " ".join(word.translations).split()) for word in words]
    for native, row in zip(natives, similarities.tolist(), strict=True):
        own, least = _stems(lang, [native] * any(translations)), max(*row, _MIN_SIMILARITY)
        translated = [i for i, stems in enumerate(translations) if stems & own]
        for i in translated or (i for i, similarity in enumerate(row) if similarity >= least):
            found[i].append(native)
    return found


def telling_hits(hits: Sequence[Hit]) -> list[tuple[Hit, float]]:
    """The hits whose highlights `readings_in_hits` reads, and their weights."""
    return [
        (hit, best.score)
        for best in hits[:BEST_HITS]
        if best.score >= _MIN_SCORE * hits[0].score
        for hit in (best, *best.copies[:1])
        if hit.lang in LANGUAGES
    ]


def _highlighted(hits: Sequence[Hit]) -> list[str]:
    """The highlighted words, as their lines read in native script. Better hits count more."""
    telling, counts, to_read = telling_hits(hits), defaultdict[str, float](float), []
    highlight(hit for hit, _ in telling)
    for hit, weight in telling:
        for text, spans in (hit.snippet, hit.highlights), (hit.title, hit.title_highlights):
            if all(map(script_of, words := [text[start:end] for start, end in spans])):
                for word in words:
                    counts[word] += weight
            else:
                to_read.append((text[: 3 * SNIPPET_LENGTH], spans, hit.lang, weight))
    if to_read:
        texts, highlights, langs, weights = zip(*to_read, strict=True)
        analysis, natives = read_each(tokenize(texts), langs)
        for row, line in enumerate(analysis.texts.tolist()):
            forms = analysis.readings[analysis.starts[row] : analysis.starts[row + 1], 0].tolist()
            for match, form in zip(WORD.finditer(texts[line]), forms, strict=True):
                if match.span() in highlights[line] and script_of(natives[form]):
                    counts[natives[form]] += weights[line]
    return sorted(counts, key=lambda native: -counts[native])[:_MAX_NATIVES]


def _stems(lang: str | None, words: list[str]) -> set[int]:
    return {term for term, _ in word_terms(words, lang)}


def _sounds(natives: list[str]) -> list[bytes]:
    folded = (groupby(WORD_FOLD[list(letters)].tolist()) for letters in letters_of(natives))
    return [bytes(letter for letter, _ in runs if letter) for runs in folded]


def _similarities(natives: list[str], readings: list[list[str]]) -> Array:
    """By native word and query word, from 0 to 1. Only a query's first words are compared."""
    counts = np.array(list(map(len, readings)))
    is_reading = np.arange(counts.max()) < counts[:, None]
    numbers = np.where(is_reading, is_reading.cumsum().reshape(is_reading.shape) - 1, -1)
    letters = Ragged.of_bytes(letters_of([reading for some in readings for reading in some]))
    masks = reading_masks(numbers, *letters)
    return word_similarities(*Ragged.of_bytes(letters_of(natives)), masks)
