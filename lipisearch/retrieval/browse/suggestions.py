"""A field's values for what a person has typed of one so far, in any script or spelling.

Each typed word must start a word of the value. That is tried as it is written, and then by sound.
"""

import re
from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from lipisearch.indexer.fields.catalog import FieldCatalog
from lipisearch.indexer.fields.numbers import ascii_digits
from lipisearch.kernels.cancellation import checkpoint
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import starts_of
from lipisearch.retrieval.browse.facets import commonest, facets_of, with_chosen
from lipisearch.retrieval.browse.filtered import FilteredMatches
from lipisearch.retrieval.browse.results import FacetValue
from lipisearch.retrieval.browse.values import GroupedValues
from lipisearch.retrieval.filter.fields import names_of
from lipisearch.retrieval.filter.languages import DETECTED, code_of
from lipisearch.retrieval.matches import Groups
from lipisearch.text.names import name_sounds, name_words
from lipisearch.text.normalization import plain_roman, plain_word

_MOST_WORDS, _LONGEST = 8, 200
_MOST_NUMBERS = 50_000
"""Nobody picks from more distinct numbers or dates than this, so none of those is suggested."""
_FEWEST_LETTERS = 3
"""With fewer, a Roman text goes by sound only to other scripts: `f` does not suggest Pradeep."""
_WEAK_VOWEL = re.compile(r"(?<=[^aeiou ])a")


def suggested(found: FilteredMatches, name: str, typed: str, k: int) -> list[FacetValue]:
    """The commonest such values among the matches. Those that start as typed come first."""
    fields, typed = found.index.fields, " ".join(typed[:_LONGEST].split()[:_MOST_WORDS])
    if not typed or name in DETECTED:
        values = facets_of(found, [name], k)[name]
        start, code = plain_word(typed), name in DETECTED and code_of(name, typed)
        return [x for x in values if plain_word(x.value).startswith(start) or x.value == code]
    if fields[name].is_numeric and not fields.values_within(name, False, _MOST_NUMBERS):
        return []
    grouped = GroupedValues.of(fields, name)
    starts = fields.kept((_Starts, name), partial(_Starts, fields, name, grouped.texts))
    written, heard = (np.isin(grouped.groups, grouped.groups[x]) for x in starts.matching(typed))
    tiers = [np.where(x, grouped.groups, -1) for x in (written, heard & ~written) if x.any()]
    counts = found.without(name).counts([Groups(name, groups, k) for groups in tiers])
    values = [x for some in counts for x in commonest(grouped, some, k)][:k]
    return with_chosen(found, name, values)[: len(values)]


class _Starts:
    """Finds the texts of a field whose words start in some way."""

    def __init__(self, fields: FieldCatalog, name: str, texts: list[str]) -> None:
        field = fields[name]
        self._names = names_of(field, fields) if field.type in ("name", "names") else None
        self._is_roman = np.array([text.isascii() for text in texts], bool)
        self._spelled = _words if self._names else _whole
        self._written = _Lines(list(map(self._spelled, texts)))
        sounds = _sounds(texts) if self._names else []
        self._heard, self._roughly = _Lines(sounds), _Lines(list(map(_rough, sounds)))

    def matching(self, typed: str) -> tuple[Array, Array]:
        """The indices of the texts that start as it is written, and as it sounds."""
        written = self._written.starting(self._spelled(typed))
        if not self._names:
            return written, written
        (sounds,) = _sounds([typed], is_unfinished=True)
        heard = self._heard.starting(sounds)
        if typed.isascii() and len(typed) < _FEWEST_LETTERS:
            heard = heard[~self._is_roman[heard]]
        if len(rough := _rough(sounds)) >= _FEWEST_LETTERS:
            misspelled = self._names.index.matching(typed)
            heard = np.concatenate([heard, self._roughly.starting(rough), misspelled])
        return written, heard


class _Lines:
    """Rows of words as one text, which a pattern scans quickly."""

    def __init__(self, rows: Sequence[str]) -> None:
        lines = [f" {row}\n" for row in rows]
        self._text, self._starts = "".join(lines), starts_of(lines)

    def starting(self, words: str) -> Array:
        """The rows with a word that starts as each of these, or as all of them joined."""
        each = reduce(np.intersect1d, map(self._rows, words.split() or ["\n\n"]))
        return np.union1d(each, self._rows(words.replace(" ", ""))) if " " in words else each

    def _rows(self, start: str) -> Array:
        checkpoint()
        pattern = " " + " ?".join(map(re.escape, start))
        offsets = [found.start() for found in re.finditer(pattern, self._text)]
        return np.unique(self._starts.searchsorted(offsets, "right") - 1)


def _whole(text: str) -> str:
    """The signs in a number, a date or a code are part of it."""
    return plain_word(ascii_digits(text))


def _words(text: str) -> str:
    words = name_words(ascii_digits(text))
    return " ".join(plain_roman(word) or plain_word(word) for word in words)


def _sounds(texts: list[str], is_unfinished: bool = False) -> list[str]:
    """In an unfinished native word, a vowel sign may yet replace the last inherent vowel."""
    rows = [sounds.decode().replace(".", "").rstrip() for sounds in name_sounds(texts)]
    rows = [f"{row} ".replace("_ ", " ").rstrip() for row in rows] if is_unfinished else rows
    return [row.replace("_", "a") for row in rows]


def _rough(sounds: str) -> str:
    """Scripts and spellings differ in whether they write the vowel a."""
    return _WEAK_VOWEL.sub("", sounds)
