import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lipisearch.derom.langid.profiles import ORDER, UNIT, Profile, Profiles, marked

UNITS = st.integers(-127, 127).filter(bool)
WEIGHTS = st.dictionaries(st.text("ab<>[]क", min_size=1, max_size=7), UNITS, min_size=1)


def obvious(weights, word):
    spans = ((i, j) for i in range(len(word)) for j in range(i + 1, len(word) + 1))
    return sum(
        weights.get(word[i:j], 0) for i, j in spans if j - i in (*range(ORDER + 1), len(word))
    )


@given(st.lists(WEIGHTS, min_size=1, max_size=3), st.lists(st.text("abक", max_size=6), min_size=1))
def test_a_word_scores_the_sum_of_its_grams_and_of_itself(tables, words):
    tables = [table | {marked(words[0]): 5} for table in tables]
    profiles = Profiles([Profile.of({x: UNIT * n for x, n in table.items()}) for table in tables])
    expected = [[UNIT * obvious(table, marked(word)) for table in tables] for word in words]
    assert np.array_equal(profiles.log_likelihoods(words), expected)
