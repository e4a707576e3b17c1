import math

import numpy as np
import pytest

from lipisearch.derom.adapt.word_model import WordModel
from lipisearch.derom.arpa import read_arpa
from lipisearch.derom.ngrams import LOG_UNIT, NO_CONTEXT, LanguageModel, advance, word_log_probs
from lipisearch.derom.train.lmplz import RARE, letter_model, word_model
from lipisearch.derom.translit.candidates import ROMAN, roman_letters
from lipisearch.text.scripts import script_of
from lipisearch.text.tokens import WORD

kenlm = pytest.importorskip("kenlm")
pytestmark = pytest.mark.usefixtures("lmplz")


@pytest.fixture
def lines(sample_records):
    split = [WORD.findall(line) for r in sample_records for line in r["text"].splitlines()]
    return [words for words in split if words and all(map(script_of, words))]


def test_the_trigram_arrays_score_as_kenlm_does(lines, tmp_path):
    text = lines + [words[1:] for words in lines[::2]]
    ngrams, ids = word_model(text, 9999, 9999, tmp_path / "m.arpa")
    model, oracle, orders = LanguageModel.of(ngrams), kenlm.Model(str(tmp_path / "m.arpa")), set()
    for words in lines + [[*words[::-1], RARE, *words] for words in lines]:
        state = NO_CONTEXT
        expected = oracle.full_scores(" ".join(words), bos=False, eos=False)
        for word, (log10, order, _) in zip(words, expected, strict=True):
            log_prob, state = advance(model, state, ids[word])
            assert log_prob == pytest.approx(log10 * math.log(10), abs=1.5 * LOG_UNIT)
            orders.add(order)
    assert orders == {1, 2, 3}


def test_a_word_model_is_pruned_to_fit(lines, tmp_path):
    whole, _ = word_model(lines, 100, 9999, tmp_path / "m.arpa")
    pruned, ids = word_model(lines, 100, len(whole.words) - 1, tmp_path / "m.arpa")
    assert len(ids) == 101 < len(pruned.words) < len(whole.words)


def test_a_pruned_model_of_letters_scores_as_kenlm_does(sample_records, tmp_path):
    words = [w for r in sample_records for w in r["text"].split() if set(w) <= set(ROMAN)]
    ngrams = letter_model(words[::2], ROMAN, (0, 0, 0, 1, 1, 1), tmp_path / "m.arpa")
    oracle = kenlm.Model(str(tmp_path / "m.arpa"))
    expected = [oracle.score(" ".join(word)) * math.log(10) for word in words]
    found = word_log_probs(LanguageModel.of(ngrams), roman_letters(words))
    assert found == pytest.approx(expected, abs=0.4)


def test_an_arpa_files_word_frequencies_are_recovered(lines, tmp_path):
    true, ids = word_model(lines, 9999, 9999, tmp_path / "m.arpa")
    found = WordModel.read(tmp_path / "m.arpa", script_of, "Hindi").marginals
    listed = read_arpa(tmp_path / "m.arpa")
    errors = [
        np.mean([abs(log(word) - LOG_UNIT * true.marginals[ids[word]]) for word in list(ids)[1:30]])
        for log in (found.get, lambda word: listed[word,][0])
    ]
    assert errors[0] < min(errors[1], 0.5)
