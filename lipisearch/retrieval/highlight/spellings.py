"""What only a document's text tells about its words: where they stand, and whether they have the
query's spellings or stems.

The word pattern is slow, and no word contains a space. So its results are cached for each *run* of
characters between spaces.
"""

from collections import defaultdict
from functools import cache, partial
from struct import Struct

import numpy as np

from lipisearch.derom.decode.lattice import MAX_READINGS
from lipisearch.indexer.analysis.analyzer import read_in
from lipisearch.indexer.analysis.terms import KIND_SHIFT, PAIR, written_terms
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.kernels.batch_cache import BatchCache, unpacked
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.retrieval.highlight.layout import MATCHED, PLACED_WORD, UNMATCHED
from lipisearch.retrieval.highlight.words import index_of
from lipisearch.text.tokens import WORD, with_followers

_STEP = np.dtype([("gap", np.int32), ("length", np.int32), ("terms", np.int64, 2)])
"""The characters to skip, and then a word and its `written_terms`. A run's last has no word."""
_PACKED_STEP = Struct("=iiqq")
_LONGEST_CACHED = 40
_written = BatchCache(lambda words: map(tuple, written_terms(words).tolist()))


def _steps(runs: list[str]) -> list[bytes]:
    found = [list(WORD.finditer(run)) for run in runs]
    terms, results = iter(_written(with_followers([x for some in found for x in some]))), []
    for run, words in zip(runs, found, strict=True):
        steps, done = [], 0
        for start, end in (word.span() for word in words):
            steps.append(_PACKED_STEP.pack(start - done, end - start, *next(terms)))
            done = end
        results.append(b"".join(steps) + _PACKED_STEP.pack(len(run) + 1 - done, 0, 0, 0))
    return results


_cached_steps = BatchCache(_steps, 50_000)


def _steps_in(runs: list[str]) -> list[bytes]:
    """A text without spaces is one long run, and such runs would fill the memory."""
    if max(map(len, runs)) <= _LONGEST_CACHED:
        return _cached_steps(runs)
    short = iter(_cached_steps([run for run in runs if len(run) <= _LONGEST_CACHED]))
    long = iter(_steps([run for run in runs if len(run) > _LONGEST_CACHED]))
    return [next(short if len(run) <= _LONGEST_CACHED else long) for run in runs]


def placed_words(
    text: str, ends: Array, states: Array, pieces: Array, langs: Array, terms: Ragged
) -> Array:
    """The `PLACED_WORD`s of the pieces, which `text` joins by line breaks, and which end at `ends`.

    `states` and `pieces` are from `words.scanned`. `langs` and `terms` have each hit's own.
    """
    steps = _steps_in(text.replace("\n", " ").split(" "))
    words, doubtful = _placed(unpacked(steps, _STEP), ends, states, pieces, *terms)
    if len(doubtful):
        _match_stems(text, words, doubtful, langs, terms)
    return words


@kernel
def _placed(
    steps: Array, ends: Array, states: Array, pieces: Array, all_terms: Array, term_starts: Array
) -> tuple[Array, Array]:
    """Match words by their written terms, or as the end of a pair of characters.

    The second result has the word and its hit for each one that only a stem can still match.
    """
    words, doubtful = np.zeros(pieces[-1], PLACED_WORD), np.empty((pieces[-1], 2), np.int64)
    piece, w, end, count, ends_pair = 0, 0, 0, 0, False
    for step in steps:
        start = end + step.gap
        end = start + step.length
        while step.length and start > ends[piece]:
            piece += 1
            w = pieces[piece]
        if step.length and w < pieces[piece + 1]:
            terms = all_terms[term_starts[piece // 2] : term_starts[piece // 2 + 1]]
            word, has_second = words[w], index_of(terms, step.terms[1]) >= 0
            word.start, word.end, word.spelling, word.state = start, end, step.terms[0], states[w]
            if ends_pair or has_second or index_of(terms, word.spelling) >= 0:
                word.state = min(word.state, MATCHED)
            if word.state > UNMATCHED:
                doubtful[count, 0], doubtful[count, 1], count = w, piece // 2, count + 1
            w, ends_pair = w + 1, has_second and step.terms[1] >> KIND_SHIFT == PAIR
    return words, doubtful[:count]


def _match_stems(text: str, words: Array, doubtful: Array, langs: Array, terms: Ragged) -> None:
    by_lang = defaultdict(list)
    for w, hit in doubtful.tolist():
        start, end, _, sound = words.item(w)
        by_lang[langs.item(hit)].append((text[start:end], sound, w, hit))
    for lang, rows in by_lang.items():
        spoken = _stems(lang)([row[0] for row in rows])
        for (_, sound, w, hit), readings in zip(rows, spoken, strict=True):
            stems = {stem for other, stem in readings if other == sound}
            if not stems.isdisjoint(terms.row(hit).tolist()):
                words["state"][w] = MATCHED


@cache
def _stems(lang: int) -> BatchCache[list[list[int]]]:
    """Only a word's reading tells whether it has the stem that it starts with."""
    return BatchCache(partial(_spoken, lang))


def _spoken(lang: int, words: list[str]) -> list[list[list[int]]]:
    """For each word, the sound and stem terms of each of its readings."""
    analysis = read_in(tokenize(["\n".join(words)]), [lang], MAX_READINGS).analysis
    return [analysis.spoken[forms[forms >= 0]].tolist() for forms in analysis.readings]
