import math
import random
from collections import Counter
from itertools import combinations_with_replacement, pairwise

import numpy as np
import pytest

from lipisearch.derom.ngrams import LanguageModel
from lipisearch.derom.train.translit.aligner import _expected_counts, align
from lipisearch.derom.train.translit.joint import train_joint
from lipisearch.derom.translit import joint
from lipisearch.derom.translit.candidates import Candidates, roman_letters
from lipisearch.derom.translit.ctc import SLOTS
from lipisearch.kernels.ragged import Ragged


@pytest.mark.parametrize(("roman", "length"), [("a", 3), ("aba", 1), ("abba", 5), ("ba", 4)])
def test_expected_counts_sum_all_alignments(roman, length):
    chunks = np.arange((length + 1) * (SLOTS + 1)).reshape(-1, SLOTS + 1)
    probs, letters = np.random.default_rng(0).random((3, chunks.size)), roman_letters([roman])
    paths = {}
    for cuts in combinations_with_replacement(range(length + 1), len(roman) - 1):
        spans = list(pairwise([0, *cuts, length]))
        if all(b - a <= SLOTS for a, b in spans):
            used = zip(letters.values.tolist(), (chunks[a, b - a] for a, b in spans), strict=True)
            paths[*cuts, length] = list(used)
    weights = {ends: math.prod(probs[x] for x in used) for ends, used in paths.items()}
    expected = np.zeros_like(probs)
    for ends, used in paths.items():
        for graphone, times in Counter(used).items():
            expected[graphone] += times * weights[ends] / sum(weights.values())
    ends, rows = np.zeros(len(roman), np.int64), Ragged(chunks, np.array([0, len(chunks)]))
    assert _expected_counts(letters, rows, probs, ends) == pytest.approx(expected)
    assert tuple(ends) == max(weights, key=weights.get)


def test_alignment_finds_the_graphones_that_made_the_pairs():
    rng = random.Random(0)
    words = [[*rng.choices(["kक", "mम", "iि", "a", "xक्स"], k=4), "nन"] for _ in range(200)]
    pairs = [("".join(g[0] for g in word), "".join(g[1:] for g in word)) for word in words]
    assert align([*pairs, ("k", "कमकम")]) == [*words, []]


@pytest.mark.parametrize(("count", "expected"), [(1, "मे"), (400, "में")])
def test_a_common_word_outweighs_the_starts_of_rare_ones(lmplz, tmp_path, count, expected):
    alphabet = "ंकमले"
    words = [("me", "मे"), ("mek", "मेक"), ("mel", "मेल"), ("kme", "कमे"), ("lme", "लमे")]
    pairs = [*((pair, 1) for pair in words * 2), (("me", "में"), count)]
    ngrams, graphones = train_joint(pairs, alphabet, tmp_path / "model.arpa")
    candidates = Candidates.none(1)
    joint.propose(LanguageModel.of(ngrams), graphones, roman_letters(["me"]), candidates, 1)
    letters = np.array([0, *map(ord, alphabet)], np.uint32)
    assert candidates.spelled(letters, *candidates.filled().nonzero()) == [expected]
