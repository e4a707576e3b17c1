"""Which documents have a phrase: its words in a row, in any script, split or joined in any way."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lipisearch.derom.languages import ENGLISH, LANGUAGES
from lipisearch.derom.lattice import MAX_READINGS
from lipisearch.derom.letters import WORD_START
from lipisearch.derom.romanizer import usual_spellings
from lipisearch.derom.spelling import plain_roman
from lipisearch.derom.tokens import WORD
from lipisearch.errors import LipisearchError
from lipisearch.indexer.analyzer import read
from lipisearch.indexer.segment import Letters, Segment
from lipisearch.indexer.terms import SOUND_FOLD, is_heard
from lipisearch.indexer.texts import tokenize
from lipisearch.indexer.traits import LABELS
from lipisearch.kernel import Array, inner, kernel
from lipisearch.limits import MAX_PHRASE
from lipisearch.queries.syntax import Phrase
from lipisearch.ragged import Ragged, starts_of

LIKELY = 3.0
"""A reading within this many nats of the best counts in any document."""
_LONGEST_HOLD = 16
"""Repeats of a letter that count as one. Without a bound, `aa aa aa …` takes quadratic time."""


class _Option(NamedTuple):
    """One way in which a word of the phrase may stand in a document."""

    letters: bytes
    spelling: int
    """The documents with this term count."""
    by_sound: bool
    """Whether others count too. English ones never do for a Roman word: `ship` is not `sheep`."""
    is_roman: bool


def having_phrase(segments: list[Segment], phrase: Phrase) -> list[Array]:
    """Per segment and document."""
    typed = WORD.findall(phrase.text)
    if len(typed) > MAX_PHRASE:
        raise LipisearchError(f"a phrase has at most {MAX_PHRASE} words, not {len(typed):,}")
    found = [np.zeros(len(segment.live), bool) for segment in segments]
    for lang in range(len(LANGUAGES)):
        wanted = [segment.live & (segment.letters.langs == lang) for segment in segments]
        if not any(docs.any() for docs in wanted):
            continue
        words = list(_options(typed, lang))
        options = [option for word in words for option in word]
        forms, firsts = Ragged.of_bytes([option.letters for option in options]), starts_of(words)
        for segment, docs, out in zip(segments, wanted, found, strict=True):
            allowed = np.array([_allowed(segment, option) for option in options])
            docs &= np.logical_or.reduceat(allowed, firsts[:-1]).all(0)
            numbers = np.flatnonzero(docs)
            segment.check_letters(numbers)
            _scan(segment.letters, numbers, phrase.in_title, forms, firsts, allowed, out)
    return found


def _options(words: list[str], lang: int) -> Iterator[list[_Option]]:
    """A document may have read a spelling in any of its ways, so all of them are options."""
    spellings = [[word, *usual_spellings(word)] for word in words]
    tokens = tokenize(spelling for own in spellings for spelling in own)
    wanted = np.tile(np.arange(len(LANGUAGES)) == lang, (len(tokens.scripts), 1))
    analysis = read(tokens, wanted, MAX_READINGS).analysis
    for own, first in zip(spellings, starts_of(spellings).tolist(), strict=False):
        yield [
            _Option(
                analysis.forms.row(form).tobytes(),
                analysis.written[w, 0],
                w == first and analysis.doubts[w, r] <= LIKELY and analysis.spoken[form, 0] != 0,
                bool(plain_roman(own[0])),
            )
            for w in range(first, first + len(own))
            for r, form in enumerate(analysis.readings[w])
            if form >= 0
        ]


def _allowed(segment: Segment, option: _Option) -> Array:
    docs = segment.having(np.array([option.spelling]))
    if option.by_sound:
        docs |= (segment.traits.labels != LABELS.index(ENGLISH)) | (not option.is_roman)
    return docs


@inner
def _read_on(text: Array, place: int, start: int, form: Array) -> int:
    """Where `form`'s sounds end, if they come next in a match that began at `start`; else -1."""
    last = SOUND_FOLD[text[place - 1]] if place > start else 0
    for letter in form:
        sound = SOUND_FOLD[letter]
        if is_heard(sound, last):
            limit = min(place + _LONGEST_HOLD, len(text))
            while place < limit and not is_heard(SOUND_FOLD[text[place]], last):
                last = SOUND_FOLD[text[place]]
                place += 1
            if place == limit or SOUND_FOLD[text[place]] != sound:
                return -1
            place += 1
        last = sound
    return place


@inner
def _ends_word(text: Array, place: int) -> bool:
    while place < len(text) and text[place] < WORD_START:
        if is_heard(SOUND_FOLD[text[place]], SOUND_FOLD[text[place - 1]]):
            return False
        place += 1
    return True


@inner
def _is_at(
    text: Array, start: int, forms: Ragged, firsts: Array, allowed: Array, ends: Array
) -> bool:
    """Follows every choice of options at once. A row of `ends` holds the places that they reach."""
    ends[0, 0], count = start, 1
    for w in range(len(firsts) - 1):
        before, after, size = ends[w % 2], ends[1 - w % 2], 0
        for option in range(firsts[w], firsts[w + 1]):
            form = forms.values[forms.starts[option] : forms.starts[option + 1]]
            for place in before[: count if allowed[option] else 0]:
                after[size] = end = _read_on(text, place, start, form)
                known = 0
                while after[known] != end:
                    known += 1
                size += known == size and end > start
        if size == 0:
            return False
        count = size
    for place in ends[(len(firsts) - 1) % 2, :count]:  # noqa: SIM110 (no generators in kernels)
        if _ends_word(text, place):
            return True
    return False


@kernel
def _scan(
    docs: Letters,
    numbers: Array,
    in_title: bool,
    forms: Ragged,
    firsts: Array,
    allowed: Array,
    found: Array,
) -> None:
    """Word `w` has the options `firsts[w]:firsts[w + 1]`. `allowed` goes by option and document."""
    may_start = np.zeros(256, np.bool_)
    for option in range(firsts[1]):
        sound = SOUND_FOLD[forms.values[forms.starts[option]]]
        may_start[WORD_START:] |= (SOUND_FOLD[WORD_START:] == sound) | (sound == 0)
    longest = np.diff(docs.letter_starts).max()
    ends = np.empty((2, longest + 2), np.int64)
    for doc in numbers:
        start, end = docs.letter_starts[doc], docs.letter_starts[doc + 1]
        middle = start + docs.title_lengths[doc]
        for text in (
            docs.letters[start:middle],
            docs.letters[middle : middle if in_title else end],
        ):
            for place, letter in enumerate(text):
                if may_start[letter] and _is_at(text, place, forms, firsts, allowed[:, doc], ends):
                    found[doc] = True
                    break
