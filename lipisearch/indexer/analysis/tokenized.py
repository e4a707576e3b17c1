"""Splitting a batch of texts into words, and finding what their spelling alone tells.

The word pattern is slow, and no word contains a space. So a kernel first cuts the texts into
*runs* of characters between spaces, and the pattern sees each distinct run only once.
"""

import secrets
from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from lipisearch.derom.langid.detector import load_detector
from lipisearch.indexer.analysis.detection import IS_NATIVE, LABELS, SCRIPTS, script_number
from lipisearch.indexer.analysis.terms import written_terms
from lipisearch.kernels.batch_cache import BatchCache, packed, unpacked
from lipisearch.kernels.compiler import Array, argmax, inline, kernel
from lipisearch.kernels.hash_table import first_slot, next_slot
from lipisearch.kernels.ragged import Ragged
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.normalization import plain_roman
from lipisearch.text.scripts import script_of
from lipisearch.text.tokens import LINE_BREAK, UNSPACED, WORD_OR_BREAK, Tokens, with_followers

_SPACE, _BREAK = ord(" "), ord(LINE_BREAK)
_SCRIPT_COUNT, _LABEL_COUNT = len(SCRIPTS), len(LANGUAGES) + 1
_MIX = np.uint64(secrets.randbits(64) | 1)
"""The hash's multiplier is random, so that nobody can write a text whose runs all collide."""

_WORD = np.dtype(
    [("written", np.int64, 2), ("evidence", np.float32, _LABEL_COUNT), ("script", np.int64)]
)


class Texts(NamedTuple):
    tokens: Tokens
    written: Array
    """Per distinct word: its `written_terms`."""
    scores: Array
    """Per text: the log likelihood of each of `LANGUAGES`, and last of plain English.
    A language that was not asked for is impossible."""
    scripts: Array
    """Per text: the index in `SCRIPTS` of the script that most of its words are in."""
    native_scripts: Array
    """The same, counting only Indic scripts. It is -1 for a text without any."""
    evidence: Array
    """Per distinct word: what it adds to `scores`."""


@cache
def _describer(langs: tuple[str, ...]) -> BatchCache[bytes]:
    return BatchCache(partial(_described, langs))


def _described(langs: tuple[str, ...], words: list[str]) -> list[bytes]:
    romans = list(map(plain_roman, words))
    scripts = [None if roman else script_of(x) for x, roman in zip(words, romans, strict=True)]
    records = np.empty(len(words), _WORD)
    records["written"] = written_terms(words)
    records["evidence"] = -np.inf
    if langs:
        columns = [*map(LABELS.index, langs), len(LANGUAGES)]
        records["evidence"][:, columns] = load_detector(langs).evidence(words, romans, scripts)
    records["script"] = list(map(script_number, words, romans, scripts))
    return packed(records)


def tokenize(texts: Iterable[str], langs: tuple[str, ...] = ()) -> Texts:
    """The texts are scored in the languages with the codes `langs`. No other's model is loaded."""
    runs, distinct = _runs(Ragged.of_strings(list(texts)), _MIX)
    spelled = distinct.tobytes().decode("utf-32-le", "surrogatepass")
    if has_pairs := UNSPACED.search(spelled):
        found = with_followers(list(WORD_OR_BREAK.finditer(spelled)))
    else:
        found = WORD_OR_BREAK.findall(spelled)
    words, inner, _ = Tokens.of([found])
    described = unpacked(_describer(langs)(words), _WORD)
    ids, starts, *facts = _expanded(runs, inner, described)
    if has_pairs:
        words = [word.partition(" ")[0] for word in words]
    return Texts._make((Tokens(words, ids, starts), *facts, described["evidence"]))


@kernel
def _runs(texts: Ragged, mix: np.uint64) -> tuple[Ragged, Array]:
    """Number the distinct runs from 1, and return each text as such numbers, with 0 for a line
    break. The second result is the characters of the distinct runs, each on its own line.
    """
    points, room = texts.values, len(texts.starts)
    for i in range(len(points)):
        room += (points[i] == _SPACE) | (points[i] == _BREAK)
    slots, ends = np.zeros(2 * room, np.uint32), np.zeros(room + 1, np.uint32)
    runs, starts = np.empty(2 * room, np.uint32), np.zeros(len(texts.starts), np.int64)
    distinct, count, size = np.empty(len(points) + len(starts), np.uint32), 0, 0
    for text in range(len(starts) - 1):
        length, state, end = np.uint32(0), np.uint64(0), texts.starts[text + 1]
        for i in range(texts.starts[text], end + 1):
            point = points[i] if i < end else _BREAK
            if point != _SPACE and point != _BREAK:
                distinct[ends[count] + length] = point
                length, state = np.uint32(length + 1), (state + np.uint64(point + 1)) * mix
                state ^= state >> np.uint64(32)
                continue
            if length:
                slot = first_slot(slots, state)
                while slots[slot] and not _is_run(distinct, ends, slots[slot], count, length):
                    slot = next_slot(slots, slot)
                if not slots[slot]:
                    distinct[ends[count] + length] = _BREAK
                    ends[count + 1] = ends[count] + length + 1
                    slots[slot] = count = count + 1
                runs[size], size, length, state = slots[slot], size + 1, np.uint32(0), np.uint64(0)
            if point == _BREAK:
                runs[size], size = 0, size + 1
        starts[text + 1] = size
    return Ragged(runs[:size], starts), distinct[: ends[count]]


@inline
def _is_run(distinct: Array, ends: Array, run: int, count: int, length: np.uint32) -> bool:
    """Whether `run` equals the new one, which follows the `count` known runs in `distinct`."""
    start, new = ends[run - 1], ends[count]
    if ends[run] - start != length + 1:
        return False
    i = np.uint32(0)
    while i < length and distinct[start + i] == distinct[new + i]:
        i = np.uint32(i + 1)
    return bool(i == length)


@kernel
def _expanded(runs: Ragged, inner: Array, words: Array) -> tuple[Array, ...]:
    """Replace each run by its words, and add up each text's evidence for languages and scripts.

    `inner` has the word ids of each distinct run, followed by a 0.
    """
    firsts, count, size = np.zeros(len(inner) + 1, np.int64), len(runs.starts) - 1, 0
    for i, word in enumerate(inner):
        firsts[size + 1], size = i + 1, size + (word == 0)
    size = 0
    for run in runs.values:
        size += firsts[run] - firsts[run - 1] - 1 if run else 1
    ids, starts, size = np.zeros(size, np.int64), np.zeros(count + 1, np.int64), 0
    scores, scripts = np.zeros((count, _LABEL_COUNT)), np.zeros(count, np.int64)
    native_scripts = np.empty(count, np.int64)
    written = np.empty((len(words), 2), np.int64)
    for text in range(count):
        votes = np.zeros(_SCRIPT_COUNT + 1, np.int64)
        for run in runs.values[runs.starts[text] : runs.starts[text + 1]]:
            size += run == 0
            for i in range(firsts[run - 1], firsts[run] - 1) if run else range(0):
                ids[size], size = inner[i], size + 1
                votes[words[inner[i]].script] += 1
                for label in range(_LABEL_COUNT):
                    scores[text, label] += words[inner[i]].evidence[label]
        starts[text + 1], scripts[text] = size, argmax(votes[:_SCRIPT_COUNT])
        native_scripts[text], most = -1, 0
        for script in range(_SCRIPT_COUNT):
            if IS_NATIVE[script] and votes[script] > most:
                native_scripts[text], most = script, votes[script]
    for w in range(len(words)):
        written[w, 0], written[w, 1] = words[w].written[0], words[w].written[1]
    return ids, starts, written, scores, scripts, native_scripts
