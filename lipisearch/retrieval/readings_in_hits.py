"""The native words that a query's best hits have for each of its words.

The deromanizer reads a lone `kabi` as कबि. In the lines that it finds, the word is कभी, and that is
most likely what was meant.
"""

from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import groupby

import numpy as np

from lipisearch.indexer.analysis.analyzer import read_each
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.queries.explanation import Explanation
from lipisearch.queries.translation.entries import word_terms
from lipisearch.retrieval.highlight.resemblance import WORD_FOLD
from lipisearch.retrieval.highlight.snippets import SNIPPET_LENGTH
from lipisearch.retrieval.hit import Hit
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.letters import letters_of
from lipisearch.text.scripts import script_of
from lipisearch.text.tokens import WORD

BEST_HITS = 25
"""This is more than a page, since the very best hits often just repeat the query's spelling."""
_MIN_SCORE = 0.4
"""A hit below this fraction of the best score has only some of the words, in other senses."""
_MAX_WORDS, _MAX_NATIVES = 16, 64
"""This many of the query's words are compared with this many of the hits' commonest words."""
_MIN_SIMILARITY = 0.7


def readings_in_hits(
    explanation: Explanation, hits: Sequence[Hit], is_unfinished: bool = False
) -> list[list[str]]:
    """For each word of the query, the highlighted words that stand for it, commonest first.

    A highlighted word stands for the query words that it translates, or else for the one whose
    readings sound most like it. With `is_unfinished`, the last word's best reading may be only the
    start of it.
    """
    words = [_sounds(list(word.readings)) for word in explanation.words[:_MAX_WORDS]]
    found: list[list[str]] = [[] for _ in explanation.words]
    natives = _highlighted(hits[:BEST_HITS]) if words else []
    stems_of = partial(_stems, explanation.lang)
    translations = [stems_of(" ".join(word.translations).split()) for word in explanation.words]
    for native, sound in zip(natives, _sounds(natives), strict=True):
        if translated := [i for i, stems in enumerate(translations) if stems & stems_of([native])]:
            for n in translated:
                found[n].append(native)
            continue
        similarity = np.array([_similarity(sound, readings) for readings in words])
        if is_unfinished and len(words) == len(found) and sound.startswith(tuple(words[-1][:1])):
            similarity[-1] = 1
        for i in np.flatnonzero(similarity >= max(similarity.max(), _MIN_SIMILARITY)):
            found[i].append(native)
    return found


def _highlighted(hits: Sequence[Hit]) -> list[str]:
    """The highlighted words, as their lines read in native script. Better hits count more."""
    lines = [
        (text[: 3 * SNIPPET_LENGTH], spans, hit.lang, best.score)
        for best in hits
        if best.score >= _MIN_SCORE * hits[0].score
        for hit in (best, *best.copies[:1])
        for text, spans in ((hit.snippet, hit.highlights), (hit.title, hit.title_highlights))
        if spans and hit.lang in LANGUAGES
    ]
    if not lines:
        return []
    texts, highlights, langs, weights = zip(*lines, strict=True)
    analysis, natives = read_each(tokenize(texts), langs)
    counts = defaultdict[str, float](float)
    for row, line in enumerate(analysis.texts.tolist()):
        forms = analysis.readings[analysis.starts[row] : analysis.starts[row + 1], 0].tolist()
        for word, form in zip(WORD.finditer(texts[line]), forms, strict=True):
            if word.span() in highlights[line] and script_of(natives[form]):
                counts[natives[form]] += weights[line]
    return sorted(counts, key=lambda native: -counts[native])[:_MAX_NATIVES]


def _stems(lang: str | None, words: list[str]) -> set[int]:
    return {term for term, _ in word_terms(words, lang)}


def _sounds(natives: list[str]) -> list[bytes]:
    folded = (groupby(WORD_FOLD[list(letters)].tolist()) for letters in letters_of(natives))
    return [bytes(letter for letter, _ in runs if letter) for runs in folded]


def _similarity(sound: bytes, others: list[bytes]) -> float:
    """The similarity to the closest of the others, from 0 to 1."""
    return max((SequenceMatcher(None, other, sound).ratio() for other in set(others)), default=0)
