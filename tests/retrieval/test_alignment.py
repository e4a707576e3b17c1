from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch.derom.letters import NUMBERS, WORD_START
from lipisearch.indexer.analysis import Analysis
from lipisearch.indexer.terms import GRAM_FOLD
from lipisearch.ragged import Ragged
from lipisearch.retrieval.fitting import START_BITS, costs_of, fit
from lipisearch.retrieval.locating import locate, masks_of
from lipisearch.retrieval.settings import Settings

ALPHABET = [NUMBERS[name] for name in ("aa", "i", "k", "kh", "r")]
LETTERS = st.sampled_from(ALPHABET)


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


def spans_of(texts):
    """The texts joined, each starting a word, and where each lies."""
    for text in texts:
        text[0] |= WORD_START
    letters, starts = Ragged.of_bytes([bytes(text) for text in texts])
    return letters, np.stack([starts[:-1], starts[1:]], 1)


@pytest.mark.parametrize("seed", range(12))
def test_locate_finds_the_least_edit_distance(seed):
    rng = np.random.default_rng(seed)
    query = rng.choice(ALPHABET, [1, 2, 9, 31][seed % 4]).astype(np.uint8)
    texts = [
        rng.choice(ALPHABET, n).tolist() for n in rng.integers(1, [20, 200, 600][seed % 3], 40)
    ]
    letters, spans = spans_of(texts)
    ends, distances = locate(letters, spans, masks_of(query), len(query))
    for text, end, distance in zip(texts, ends - spans[:, 0], distances, strict=True):
        sides = GRAM_FOLD[query].tolist(), GRAM_FOLD[text].tolist()
        row = last_row(*sides, int.__ne__, lambda _: 1, lambda _: 1, [0] * (len(text) + 1))
        assert distance == min(row) == row[end]


def test_locate_prefers_whole_words():
    k, r, i = (NUMBERS[name] for name in ("k", "r", "i"))
    letters, spans = spans_of([[i, k, r, k | WORD_START, r, i, k | WORD_START, r, i | WORD_START]])
    assert locate(letters, spans, masks_of(np.uint8([k, r])), 2)[0].tolist() == [8]


@given(
    st.lists(st.tuples(*[st.lists(LETTERS, min_size=1, max_size=4)] * 2), min_size=1, max_size=3),
    st.lists(
        st.lists(
            st.builds(int.__or__, LETTERS, st.sampled_from([0, WORD_START])),
            min_size=1,
            max_size=15,
        ),
        min_size=1,
        max_size=20,
    ),
)
def test_fit_takes_the_cheapest_readings_and_place(words, texts):
    costs, none = costs_of(Settings()), np.zeros(0, int)
    forms = Ragged.of_bytes([bytes(form) for word in words for form in word])
    readings = np.arange(2 * len(words)).reshape(-1, 2)
    doubts = np.tile(np.float32([0, 2]), (len(words), 1))
    analysis = Analysis(none, none, none, none, readings, doubts, forms, none)

    def cost(text, choices):
        cuts = [costs.boundary * (letter < WORD_START) for letter in text] + [0]
        query = [letter for word, c in zip(words, choices, strict=True) for letter in word[c]]
        tables = (costs.substitutions[0].item, costs.deletions[0].item, costs.insertions[0].item)
        row = last_row(query, text, *tables, cuts)
        return min(np.add(row, cuts)) + sum(choices) * (int(2 * costs.doubt_scale) << START_BITS)

    letters, windows = spans_of(texts)
    found = fit(analysis, 0, len(words), letters, windows, 0, costs)
    every = list(product((0, 1), repeat=len(words)))
    assert found.tolist() == [min(cost(text, choices) for choices in every) for text in texts]
    assert fit(analysis, 0, len(words), letters, windows, 0, costs).tolist() == found.tolist()
