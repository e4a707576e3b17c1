from collections import Counter
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch import LipisearchError
from lipisearch.derom.languages import LANGUAGES
from lipisearch.derom.letters import DIGITS, NAMES
from lipisearch.indexer import terms
from lipisearch.indexer.analyzer import Analyzer


def analyzed(texts, lang=None):
    """Per text: its language, letters and terms."""
    analyzer = Analyzer()
    analysis = analyzer.analyze(texts, lang)
    letters, found = analyzer.letters_and_terms(analysis, np.zeros(len(texts), int))
    return [
        (list(LANGUAGES)[analysis.langs[r]], letters.row(r).tolist(), found.row(r).tolist())
        for r in analysis.texts.argsort()
    ]


def of_kind(text, kind):
    return Counter(t for t in analyzed([text])[0][2] if t >> terms.KIND_SHIFT == kind)


@given(st.lists(st.integers(0, len(NAMES) - 1), max_size=30))
def test_fold_and_grams(letters):
    runs = groupby(terms.GRAM_FOLD[letters].tolist())
    folded = [x for k, run in runs if k for x in (run if NAMES[k] in DIGITS else [k])]
    expected = [
        sum(letter << 7 * place for place, letter in enumerate(reversed(folded[i : i + n])))
        for n in (2, 5)
        for i in range(len(folded) - n + 1)
    ]
    buffer, out = np.zeros(30, np.uint8), np.zeros(60, np.int64)
    size = terms.fold(np.array(letters, np.uint8), terms.GRAM_FOLD, buffer)
    assert out[: terms.grams(buffer[:size], np.array([2, 5]), out)].tolist() == expected


def test_both_scripts_give_the_same_letters_and_grams():
    roman, native = analyzed(["chand ki raat", "चाँद की रात"])
    assert roman[1] == native[1]
    assert of_kind("chand ki raat", terms.GRAM) == of_kind("चाँदकीरात", terms.GRAM)


def test_an_english_word_has_its_spelling_and_its_sound():
    assert of_kind("Doctor", terms.SPELLING) & of_kind("see a doctor", terms.SPELLING)
    assert of_kind("doctor", terms.SPELLING) != of_kind("डॉक्टर", terms.SPELLING)
    assert of_kind("doctor", terms.GRAM) == of_kind("डॉक्टर", terms.GRAM)


def test_language_is_detected_per_document(sample_records):
    expected = {"hi": "hi", "bn": "bn", "en": "hi"}
    records = [record for record in sample_records if record["id"][:2] in expected]
    found = analyzed([record["text"] for record in records])
    assert [lang for lang, _, _ in found] == [expected[record["id"][:2]] for record in records]


@given(st.lists(st.text("aeikmnort दिআম1м.\n", max_size=30), min_size=1, max_size=6))
def test_texts_do_not_affect_each_other(texts):
    assert analyzed(texts) == [analyzed([text])[0] for text in texts]


def test_gram_sizes_are_checked_and_fingerprinted():
    assert Analyzer([3]).fingerprint() != Analyzer([4]).fingerprint()
    with pytest.raises(LipisearchError, match="from 1 to 6"):
        Analyzer([7])
