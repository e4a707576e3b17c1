from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch import Labeller, label
from lipisearch.derom.langid.fire_labels import FIRE_LABELS
from lipisearch.derom.langid.labeller import sticky_path

LABELLER = Labeller()


@pytest.mark.parametrize(
    ("lang", "line"),
    [
        ("hi", "mujhe aaj bahut kaam karna hai"),
        ("bn", "ami kal tomar bari jabo"),
        ("gu", "tame aaje kya jao chho"),
        ("kn", "naanu ivattu manege hogtini"),
        ("ml", "enikku ithu valare ishtamayi"),
        ("mr", "mala aaj khup kaam aahe"),
        ("ta", "enakku indha padam romba pidikkum"),
        ("te", "nenu repu intiki vastanu"),
        ("en", "the shop closes early today"),
    ],
)
def test_each_language(lang, line):
    assert set(label(line)) == {lang}


def test_words_that_several_languages_have_are_hindi_without_other_evidence():
    assert label("Virat Kohli ne kya century maari") == ["NE", "NE", "hi", "hi", "en", "hi"]


def test_names_symbols_and_scripts():
    assert label("kal Sachin ka match hai !!") == ["hi", "NE", "hi", "en", "hi", "X"]
    assert label("@dost #dil https://example.com 🙂 мир") == ["X"] * 5
    assert label("घर বাড়ি, வீடு") == ["hi", "bn", "ta"]


@pytest.mark.parametrize(
    ("line", "place"), [("purani filmon ke gaane", 1), ("ami officer-er kache jabo", 1)]
)
def test_mixed_words(line, place):
    assert label(line)[place] == "MIX"


def test_a_line_can_change_its_language():
    labels = label("mujhe aaj bahut kaam karna hai lekin ami kal tomar bari jabo kintu tumi esho")
    assert labels[:6] == ["hi"] * 6 and labels[-6:] == ["bn"] * 6


@given(st.lists(st.text("aeikmnrtA दि1.@-\t", max_size=30), max_size=6))
def test_lines_do_not_affect_each_other(lines):
    found = LABELLER.analyze(lines)
    assert found == [LABELLER.analyze([line])[0] for line in lines]
    for line, (labels, chances) in zip(lines, found, strict=True):
        assert len(labels) == len(line.split()) and set(labels) <= set(FIRE_LABELS)
        assert all(0 < chance <= 1 for chance in chances)


def test_a_long_line_is_labelled_alike_throughout():
    assert set(label("mujhe aaj bahut kaam hai " * 1000 + "a" * 10_000)[:-1]) == {"hi"}


@pytest.mark.parametrize("seed", range(10))
def test_the_sticky_path_is_the_best_one(seed):
    scores = np.random.default_rng(seed).normal(size=(9, 3))

    def total(path):
        return scores[range(3, 8), list(path)].sum() - sum(a != b for a, b in pairwise(path))

    found = sticky_path(np.array([1, 1, 0, 1, 1, 1, 1, 1, 0]), scores, 1.0)
    assert tuple(found[3:8]) == max(product(range(3), repeat=5), key=total)
