from collections import Counter
from itertools import groupby

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lipisearch.derom.langid.detector import trained_languages
from lipisearch.indexer.analysis import terms
from lipisearch.indexer.analysis.analyzer import Analyzer, read_each
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.text.languages import LANGUAGES
from lipisearch.text.letters import DIGITS, NAMES
from lipisearch.text.tokens import WORD_OR_BREAK


def analyzed(texts, lang=None):
    """Per text: its language, letters and terms."""
    tokens = tokenize(texts, trained_languages())
    reading = read_each(tokens, [lang] * len(texts))
    analysis = reading.analysis
    letters, found = Analyzer().letters_and_terms(reading, np.zeros(len(texts), int))
    return [
        (list(LANGUAGES)[analysis.langs[r]], letters.row(r).tolist(), found.row(r).tolist())
        for r in analysis.texts.argsort()
    ]


def of_kind(text, kind):
    return Counter(t for t in analyzed([text])[0][2] if t >> terms.KIND_SHIFT == kind)


@given(st.lists(st.integers(0, len(NAMES) - 1), max_size=30), st.integers(1, 6))
def test_fold_and_grams(letters, n):
    runs = groupby(terms.GRAM_FOLD[letters].tolist())
    folded = [x for k, run in runs if k for x in (run if NAMES[k] in DIGITS else [k])]
    expected = [
        sum(letter << 6 * place for place, letter in enumerate(reversed(folded[i : i + n])))
        for i in range(len(folded) - n + 1)
    ]
    out = np.zeros(30, np.int64)
    size = terms.grams(np.array(letters, np.uint8), terms.GRAM_FOLD, n, terms.GRAM, out)
    assert out[:size].tolist() == expected


def test_both_scripts_give_the_same_letters_and_grams():
    roman, native = analyzed(["chand ki raat", "चाँद की रात"])
    assert roman[1] == native[1]
    assert of_kind("chand ki raat", terms.GRAM) == of_kind("चाँदकीरात", terms.GRAM)


def test_an_english_word_has_its_spelling_and_its_sound():
    assert of_kind("Doctor", terms.SPELLING) & of_kind("see a doctor", terms.SPELLING)
    assert of_kind("doctor", terms.SPELLING) != of_kind("डॉक्टर", terms.SPELLING)
    assert of_kind("doctor", terms.SOUND) == of_kind("डॉक्टर", terms.SOUND)


def test_language_is_detected_per_document(sample_records):
    expected = {"hi": "hi", "bn": "bn", "en": "hi"}
    records = [record for record in sample_records if record["id"][:2] in expected]
    found = analyzed([record["text"] for record in records])
    assert [lang for lang, _, _ in found] == [expected[record["id"][:2]] for record in records]


@given(st.lists(st.text("aeikmnort दिআম1м.\n", max_size=30), min_size=1, max_size=6))
def test_texts_do_not_affect_each_other(texts):
    assert analyzed(texts) == [analyzed([text])[0] for text in texts]


@given(st.lists(st.text(st.sampled_from("ab \n\t'दि1,\ud800") | st.characters(), max_size=30)))
def test_tokenizing_by_runs_equals_the_pattern_on_whole_texts(texts):
    words, ids, starts = tokenize(texts).tokens
    assert len(set(words)) == len(words)
    assert [[words[i] for i in row] for row in np.split(ids, starts[1:])[:-1]] == [
        [*WORD_OR_BREAK.findall(text), "\n"] for text in texts
    ]
