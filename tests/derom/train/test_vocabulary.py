"""Which words a lexicon gets, and how frequent they are. This needs neither torch nor KenLM."""

from collections import Counter

import pytest

from lipisearch.derom import modelfiles
from lipisearch.derom.train.data.corpus import Corpus
from lipisearch.derom.train.data.vocabulary import lexicon_frequencies
from lipisearch.derom.train.translit.useful_pairs import most_useful
from lipisearch.derom.translit.modelset import ModelSet
from lipisearch.text.languages import LANGUAGES


@pytest.fixture
def gujarati(tmp_path):
    def made(files, **sources):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        corpus = Corpus(tmp_path, LANGUAGES["gu"])
        corpus.sources, corpus.alphabet = sources, "".join(sorted(set("ઘરપાણીજમીનચંદ")))
        return corpus

    return made


def test_ranks_fall_as_counts_do_and_two_encodings_of_a_word_add_up(gujarati):
    files = {
        "text/gu/a-rank.tsv": "ઘર\t1\nપાણી\t97\n",
        "text/gu/b-freq.tsv": "ઘર\t1\nઘ\u200dર\t2\nપાણી\t1\n",
        "dict/c/en-gu.tsv": "water 2\tપાણી\n",
    }
    ranked, counted, listed = (gujarati(files).mixture({name: 1}) for name in files)
    assert ranked["ઘર"] == pytest.approx(25 * ranked["પાણી"])
    assert counted == {"ઘર": 0.75, "પાણી": 0.25}
    assert listed == {"પાણી": 1}


def test_borrowed_words_take_the_script_and_a_flattened_frequency(gujarati):
    files = {"text/gu/a.txt": "ઘર", "text/hi/a.txt": "ज़मीन " * 9 + "चाँद बस"}
    corpus = gujarati(files, text={"text/gu/a.txt": 1}, borrowed={"text/hi/a.txt": 0.5})
    assert lexicon_frequencies(corpus) == pytest.approx({"ઘર": 1, "જમીન": 0.3, "ચાંદ": 0.1})


def test_the_commonest_words_fill_a_small_trie(gujarati):
    corpus = gujarati({"text/gu/a.txt": "જમીન ઘર ઘર ઘર પાણી પાણી"}, text={"text/gu/a.txt": 1})
    corpus.size = corpus.size._replace(trie_nodes=6)
    assert list(lexicon_frequencies(corpus)) == ["ઘર", "પાણી"]


def test_a_small_lexicon_keeps_the_common_pairs_that_the_network_misreads(tmp_path):
    corpus, models = Corpus(tmp_path, LANGUAGES["hi"]), ModelSet(modelfiles.BUNDLED / "hi")
    corpus.size, corpus.alphabet = corpus.size._replace(pairs=1), models.alphabet
    corpus.frequencies = {"घर": 1e-3, "क्यू": 1e-3, "यॉट": 1e-7}
    listed = Counter([("ghar", "घर"), ("queue", "क्यू"), ("yacht", "यॉट")])
    assert most_useful(Counter(), listed, corpus, models.network) == ({}, {("queue", "क्यू"): 1})
