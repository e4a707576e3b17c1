from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch import Deromanizer
from lipisearch.derom.translit import lexicon_features, typos
from lipisearch.derom.translit.candidates import (
    FREQUENCY,
    NETWORK,
    UNKNOWN,
    Candidates,
    find_or_add,
)
from lipisearch.derom.translit.lexicon import find_words
from lipisearch.derom.translit.lexicon_builder import build_lexicon, keyed
from lipisearch.kernels.ragged import Ragged

SPELLINGS = st.text("abz", min_size=4, max_size=5)


def within_one_edit(word):
    cuts = [(word[:i], word[i:]) for i in range(len(word) + 1)]
    swapped = {a + b[1::-1] + b[2:] for a, b in cuts}
    return swapped | {a + x + b[n:] for a, b in cuts for x in ("", *"abz") for n in (0, 1)}


def corrections(word, lexicon, candidates):
    return candidates.spelled(
        lexicon.alphabet, *typos.propose([word], lexicon, candidates).nonzero()
    )


@given(SPELLINGS, st.lists(SPELLINGS, min_size=20, max_size=40, unique=True))
def test_corrections_are_the_commonest_words_within_one_edit(word, known):
    frequencies = {x.upper(): 0.01 * 0.8**rank for rank, x in enumerate(known)}
    pairs = keyed(Counter((x, x.upper()) for x in known))
    lexicon = build_lexicon("ABZ", frequencies, pairs, Counter(), {})
    expected = [x.upper() for x in known if x in within_one_edit(word)][: typos.MAX_CORRECTIONS]
    assert sorted(corrections(word, lexicon, Candidates.none(1))) == sorted(expected)


@pytest.mark.parametrize(
    ("word", "frequency", "expected"),
    [("abzz", -20, ["AB"]), ("abzz", -10, []), ("abb", -20, [])],
)
def test_only_a_long_word_without_a_likely_reading_is_corrected(word, frequency, expected):
    lexicon = build_lexicon("AB", {"AB": 0.1}, keyed(Counter([("abz", "AB")])), Counter(), {})
    candidates = Candidates.none(1)
    find_or_add(candidates, 0, np.array([2], np.uint8))
    candidates.features[0, 0, [NETWORK, FREQUENCY]] = 0, frequency
    assert corrections(word, lexicon, candidates) == expected


def test_the_supplement_adds_to_the_lexicon_s_frequencies():
    lexicon, supplement = (
        build_lexicon("ab", words, Counter(), Counter(), {})
        for words in ({"a": 1e-3, "ba": 1e-4}, {"b": 1e-6, "ba": 3e-4, "bb": 1e-5})
    )
    words, candidates = ["a", "b", "ba", "bb", "ab"], Candidates.none(1, 5)
    for word in words:
        find_or_add(candidates, 0, np.array([" ab".index(x) for x in word], np.uint8))
    candidates.nodes[0] = find_words(lexicon, *Ragged.of_strings(words))
    lexicon_features.add_frequencies(lexicon, supplement, candidates)
    frequencies = np.exp(candidates.features[0, :, FREQUENCY])
    assert frequencies == pytest.approx([np.nan, 1e-6, 4e-4, 1e-5, np.nan], rel=0.06, nan_ok=True)
    assert candidates.features[0, 1:4, UNKNOWN].tolist() == [0, 0, 0]


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("hi", "desh ki rajdhnai mein sarkaar", "देश की राजधानी में सरकार"),
        ("hi", "unka parivwar yahin tha", "उनका परिवार यहीं था"),
        ("bn", "amader porivbar ekhane", "আমাদের পরিবার এখানে"),
    ],
)
def test_the_accurate_method_reads_through_a_typo(lang, text, expected):
    assert Deromanizer(lang, accurate=True).deromanize([text], keep_english=False) == [expected]
