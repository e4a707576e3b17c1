"""Finding the names that some words may stand for, among a field's distinct values.

A *run* is a name's first words, its last words, one of its words, or all of them. Runs with the
same sounds share one *form*. Forms are looked up by a hash of their consonants, also with any one
left out (as in SymSpell), and those that turn up are then compared by `distance`.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.analyzer import read_each
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.kernels.compiler import Array, bisect, inner, kernel
from lipisearch.kernels.hashing import hash_values
from lipisearch.kernels.ragged import Ragged
from lipisearch.retrieval.names.distance import (
    MAX_SOUNDS,
    SPACE,
    distance,
    has_open_sounds,
    least_distance,
    length_of,
    prepare,
    sound_set,
)
from lipisearch.text.names import name_keys, name_sounds, name_words
from lipisearch.text.scripts import language_of

MAX_WORDS = 12
RUN = np.dtype(
    [
        ("hash", np.int64),  # of 62 bits
        ("start", np.int64),  # in `Forms.sounds`
        ("name", np.int32),
        ("size", np.int32),
        ("coverage", np.float32),  # the fraction of the name that it is
    ],
    align=True,
)
MATCH = np.dtype(
    [("first", np.int32), ("end", np.int32), ("form", np.int32), ("distance", np.float32)]
)
"""The words `first:end` of a text, and a form that is like them."""

_FORM_BITS = 26
_FEWEST_TO_DELETE = 5
_MAX_MATCHES = 1024
_UNTOLERATED, _LONGEST_TOLERATED = 1.3, 9
"""Tolerance grows with a name's length from the first of these on, since short names differ by
little, as Aandhi and Anaadi do. It stops at the second, or a name would swallow a short word."""
_FILTER_TOLERANCE = 0.135
"""A filter's value may differ from a name by this fraction of its length."""
_FILTER_MARGINS = 0.25, 0.65
"""How much farther than the nearest name another may be: for one word (Austen, Austin), or more."""
_FULL_NAME_WORDS = 4
_FUNCTION_WORD_NATS, _TITLES_SHARE, _SAMPLE, _COMMONEST = 6.5, 0.08, 300, 12
"""Names are titles, and not people, if this share of them has a word as common as `ki` or `dil`."""
_TITLE_LANGUAGES = ("bn", "hi")
"""The languages in which Roman words are looked up for that."""

_CLASSES = np.zeros(
    128, np.uint8
)  # vowels, h, y and n are left out, since spellings differ in them
for _group in b"kKgGQ cjJsS tdDT pfbBvP m l r 0 1 2 3 4 5 6 7 8 9".split():
    _CLASSES[list(_group)] = _group[0]
_OTHER_CLASSES = _CLASSES.copy()  # inside a name, Tamil's Q may be an h, and Urdu's W a v
_OTHER_CLASSES[list(b"QW")] = _CLASSES[list(b"hv")]


class Forms(NamedTuple):
    sounds: Array  # of all names
    runs: Array  # `RUN` records by form; within one, whole names and then the commonest are first
    starts: Array  # where each form's runs start
    counts: Array  # per name: its documents
    documents: Array  # per form: the documents of all names that have it
    keys: Array  # sorted: a hash of consonants, and a form in the low `_FORM_BITS`
    sound_sets: Array  # per key: its form's `sound_set`, which rules most forms out
    buckets: Array  # where the keys with each value of `_bucket` start


class NameIndex:
    """Distinct names, each of which `counts` documents have."""

    def __init__(self, texts: Sequence[str], counts: Array) -> None:
        self._texts, sounds = texts, Ragged.of_bytes(name_sounds(texts))
        runs = _runs(sounds, (-counts).argsort(kind="stable"))
        runs = runs.take((runs["hash"] << 1 | (runs["coverage"] < 1)).argsort(kind="stable"))
        starts = np.append(np.flatnonzero(np.diff(runs["hash"], prepend=-1)), len(runs))
        documents = np.diff(np.append(0, counts[runs["name"]].cumsum())[starts])
        keys, sound_sets = _keys(sounds.values, runs.take(starts[:-1]))
        keys.sort()
        sound_sets = sound_sets[keys & (1 << _FORM_BITS) - 1]
        lists = keys, sound_sets, _buckets(keys)
        self.forms = Forms(sounds.values, runs, starts, counts, documents, *lists)

    def matching(self, text: str) -> Array:
        """The indices of the names that a filter with this value means.

        Those are the names that have all its words, and short forms of a person's name: `Rafi`
        for `mohammed rafi`, unless other people in the field share that word.
        """
        (sounds,) = name_sounds([text])
        words = np.frombuffer(bytearray(sounds), np.uint8)
        found, count = matches(self.forms, words, _FILTER_TOLERANCE), sounds.count(b" ")
        count = min(count, 2 * MAX_WORDS)
        margin = _FILTER_MARGINS[count > 1]

        def runs(first: int, end: int) -> Array:
            rows = found[(found["first"] == first) & (found["end"] == end)]
            forms = rows["form"][rows["distance"] <= rows["distance"].min(initial=99) + margin]
            starts, all_runs = self.forms.starts, self.forms.runs
            return np.concatenate(
                [all_runs[:0], *(all_runs[starts[x] : starts[x + 1]] for x in forms)]
            )

        names = np.unique(runs(0, count)["name"])
        if len(set(sounds.split()[:count])) > 1:
            by_word = [runs(w, w + 1)["name"] for w in range(count)]
            names = np.union1d(names, reduce(np.intersect1d, by_word))
        may_be_full = 1 < count <= _FULL_NAME_WORDS and not re.search(rb"\d", sounds)
        parts = [(0, 1), (count - 1, count)] if may_be_full else []
        short, most = names[:0], 0
        for others in (runs(*part) for part in parts):
            others = others[~np.isin(others["name"], names)]
            counts, is_whole = self.forms.counts[others["name"]], others["coverage"] == 1
            if counts[is_whole].sum() > max(counts[~is_whole].sum(), most):
                short, most = others["name"][is_whole], counts[is_whole].sum()
        names = np.union1d(names, short) if most and self._are_people else names
        return np.flatnonzero(np.isin(self._groups, self._groups[names]))

    @cached_property
    def _groups(self) -> Array:
        """A number that spellings of one name share. A filter takes all of them or none."""
        return np.unique(np.array(name_keys(self._texts), object), return_inverse=True)[1]

    @cached_property
    def _are_people(self) -> bool:
        return are_people(self._texts)


def are_people(texts: Sequence[str]) -> bool:
    """Whether names are of people, who have short names. A film `Dil` is not short for `Dil Se`."""
    sample = [set(name_words(x.casefold())) for x in texts[:: len(texts) // _SAMPLE + 1]]
    counts = Counter(word for words in sample for word in sorted(words) if len(word) > 1)
    if not (words := [word for word, _ in counts.most_common(_COMMONEST)]):
        return False
    analysis = read_each(tokenize(words, _TITLE_LANGUAGES), list(map(language_of, words))).analysis
    is_common = np.append(0, (analysis.rarities < _FUNCTION_WORD_NATS).cumsum())[analysis.starts]
    common = {words[i] for i in analysis.texts[np.diff(is_common) > 0]}
    return sum(not common.isdisjoint(words) for words in sample) < _TITLES_SHARE * len(sample)


@inner
def _word_starts(sounds: Array, out: Array) -> int:
    """Write where the first words start, and where the last of them ends; return their number."""
    out[0] = count = 0
    for i, sound in enumerate(sounds):
        if sound == SPACE and count + 1 < len(out):
            count += 1
            out[count] = i + 1
    return count


@kernel
def _runs(names: Ragged, order: Array) -> Array:
    words = 0
    for sound in names.values:
        words += sound == SPACE
    runs, size = np.empty(3 * words, RUN), 0
    starts = np.empty(4 * MAX_WORDS, np.int64)
    for name in order:
        sounds = names.values[names.starts[name] : names.starts[name + 1]]
        count, length = _word_starts(sounds, starts), length_of(sounds)
        for first in range(count):
            for end in range(first + 1, min(first + MAX_WORDS, count) + 1):
                part = sounds[starts[first] : starts[end]]
                if (first == 0 or end == count or end == first + 1) and len(part) <= MAX_SOUNDS:
                    run, size = runs[size], size + 1
                    run.hash = hash_values(part, 0) >> np.uint64(2)
                    run.start = names.starts[name] + starts[first]
                    run.name, run.size, run.coverage = name, len(part), length_of(part) / length
    return runs[:size]


@inner
def _consonants(sounds: Array, classes: Array, out: Array) -> int:
    """Write the consonants' classes to `out`; return their number."""
    size = 0
    for i, sound in enumerate(sounds):
        out[size] = classes[sound] if i and sounds[i - 1] != SPACE else _CLASSES[sound]
        size += out[size] != 0 and (size == 0 or out[size] != out[size - 1])
    return size


@inner
def _hashes(sounds: Array, with_deletions: bool, spare: Array, out: Array) -> int:
    """Write the hashes that a form is filed or sought under; return their number."""
    count = 0
    if has_open_sounds(sound_set(sounds)):
        size = _consonants(sounds, _OTHER_CLASSES, spare)
        out[0], count = hash_values(spare[:size], 0) >> np.uint64(_FORM_BITS + 1), 1
    size = _consonants(sounds, _CLASSES, spare)
    out[count], count = hash_values(spare[:size], 0) >> np.uint64(_FORM_BITS + 1), count + 1
    for i in range(size if with_deletions and size >= _FEWEST_TO_DELETE else 0):
        spare[0], spare[i] = spare[i], spare[0]  # this moves letter i to the front
        out[count] = hash_values(spare[1:size], 0) >> np.uint64(_FORM_BITS + 1)
        count += 1
    return count


@kernel
def _keys(sounds: Array, runs: Array) -> tuple[Array, Array]:
    """All keys, and each form's `sound_set`, given the first run of each form.

    Only whole names are also filed with a consonant left out.
    """
    room, spare = 0, np.empty(MAX_SOUNDS + 1, np.uint8)
    for run in runs:
        room += run.size + 1 if run.coverage == 1 else 2
    keys, size = np.empty(room + MAX_SOUNDS, np.int64), 0
    sound_sets = np.empty(len(runs), np.int64)
    for form, run in enumerate(runs):
        own = sounds[run.start : run.start + run.size]
        sound_sets[form] = sound_set(own)
        for _ in range(_hashes(own, run.coverage == 1, spare, keys[size:])):
            keys[size], size = keys[size] << _FORM_BITS | form, size + 1
    return keys[:size], sound_sets


@inner
def _bucket(key: int, count: int) -> int:
    """Which of so many equal ranges a key is in."""
    return (key >> 32) * count >> 31


@kernel
def _buckets(keys: Array) -> Array:
    """They save a look-up the many cache misses of a binary search over all keys."""
    starts = np.zeros(len(keys) + 2, np.int32)
    for key in keys:
        starts[_bucket(key, len(keys)) + 1] += 1
    for i in range(len(keys)):
        starts[i + 1] += starts[i]
    return starts


@kernel
def matches(forms: Forms, sounds: Array, tolerance: float) -> Array:
    """A `MATCH` for each stretch of a text's first words and each form that differs from it by at
    most `tolerance` times its length. They are sorted by `first`, and then by `end`.
    """
    found, size, keys, buckets = np.empty(_MAX_MATCHES, MATCH), 0, forms.keys, forms.buckets
    starts, hashes = np.empty(2 * MAX_WORDS + 1, np.int64), np.empty(MAX_SOUNDS + 2, np.int64)
    letters, table = np.empty(MAX_SOUNDS + 1, np.uint8), np.empty((4, MAX_SOUNDS + 1), np.float32)
    count = _word_starts(sounds, starts)
    for first in range(count):
        for end in range(first + 1, min(first + MAX_WORDS, count) + 1):
            words, earlier = sounds[starts[first] : starts[end]], size
            if len(words) > MAX_SOUNDS:
                break
            most = tolerance * min(max(length_of(words) - _UNTOLERATED, 0.3), _LONGEST_TOLERATED)
            sought, is_prepared = sound_set(words), False
            for digest in hashes[: _hashes(words, True, letters, hashes)]:
                bucket = _bucket(digest << _FORM_BITS, len(keys))
                i = bisect(keys, buckets[bucket], buckets[bucket + 1], digest << _FORM_BITS)
                while i < len(keys) and keys[i] >> _FORM_BITS == digest and size < len(found):
                    form, i = keys[i] & (1 << _FORM_BITS) - 1, i + 1
                    is_far = least_distance(sought, forms.sound_sets[i - 1]) > most
                    if is_far or _has_form(found[earlier:size], form):
                        continue
                    if not is_prepared:
                        prepare(words, table)
                    run, match, is_prepared = forms.runs[forms.starts[form]], found[size], True
                    name = forms.sounds[run.start : run.start + run.size]
                    match.first, match.end, match.form = first, end, form
                    match.distance = distance(name, words, most, table)
                    size += match.distance <= most
    return found[:size]


@inner
def _has_form(found: Array, form: int) -> bool:
    for match in found:  # noqa: SIM110 (Numba has no `any` over a generator)
        if match.form == form:
            return True
    return False
