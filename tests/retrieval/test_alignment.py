from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lipisearch.derom.letters import NUMBERS, WORD_START
from lipisearch.indexer.analysis import Analysis
from lipisearch.ragged import Ragged
from lipisearch.retrieval.alignment import costs_of, fit, locate
from lipisearch.retrieval.settings import Settings

LETTERS = st.sampled_from([NUMBERS[name] for name in ("aa", "i", "k", "kh", "r")])


def last_row(query, text, substitute, delete, insert, starts):
    """By end: the edit distance of `query` from a part of `text`, given each start's cost."""
    row = starts
    for q in query:
        above, row = row, [row[0] + delete(q)]
        for j, t in enumerate(text):
            row.append(
                min(above[j] + substitute(q, t), above[j + 1] + delete(q), row[j] + insert(t))
            )
    return row


@given(st.lists(LETTERS, min_size=1, max_size=64), st.lists(LETTERS, max_size=150))
def test_locate_finds_the_least_edit_distance(query, text):
    masks = [sum(1 << i for i, q in enumerate(query) if q == letter) for letter in range(256)]
    end, distance = locate(np.array(text, np.uint8), np.array(masks, np.uint64), len(query))
    row = last_row(query, text, int.__ne__, lambda _: 1, lambda _: 1, [0] * (len(text) + 1))
    assert distance == min(row) == row[end]


@given(
    st.lists(st.tuples(*[st.lists(LETTERS, min_size=1, max_size=4)] * 2), min_size=1, max_size=3),
    st.lists(st.builds(int.__or__, LETTERS, st.sampled_from([0, WORD_START])), max_size=20),
)
def test_fit_takes_the_cheapest_readings_and_place(words, text):
    costs, none = costs_of(Settings()), np.zeros(0, int)
    forms = Ragged.of_bytes([bytes(form) for word in words for form in word])
    readings = np.arange(2 * len(words)).reshape(-1, 2)
    doubts = np.tile(np.float32([0, 2]), (len(words), 1))
    analysis = Analysis(none, none, none, none, readings, doubts, forms, none)
    cuts = [costs.boundary * (letter < WORD_START) for letter in text] + [0]

    def cost(choices):
        query = [letter for word, c in zip(words, choices, strict=True) for letter in word[c]]
        tables = (costs.substitutions[0].item, costs.deletions[0].item, costs.insertions[0].item)
        row = last_row(query, text, *tables, cuts)
        return min(np.add(row, cuts)) + sum(choices) * (int(2 * costs.doubt_scale) << 8)

    rows = np.empty((3, 256), np.int32)
    found = fit(analysis, 0, len(words), np.array(text, np.uint8), 0, len(text), 0, costs, rows)
    assert found[0] == min(map(cost, product((0, 1), repeat=len(words))))
