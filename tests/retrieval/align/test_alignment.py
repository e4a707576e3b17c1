from functools import cache
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch.indexer.analysis.readings import Analysis
from lipisearch.indexer.analysis.terms import GRAM_FOLD
from lipisearch.kernels.ragged import Ragged
from lipisearch.retrieval.align.edit_distance import NAT, START_BITS, costs_of, fit
from lipisearch.retrieval.align.myers import locate, masks_of
from lipisearch.settings import Settings
from lipisearch.text.letters import LETTERS, LINE_START, NUMBERS, WORD_START

ALPHABET = [NUMBERS[name] for name in ("aa", "i", "k", "kh", "r")]
A_LETTER = st.sampled_from(ALPHABET)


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
        text[0] += WORD_START * (text[0] < WORD_START)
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
    letters, spans = spans_of([[i, k, r, k + WORD_START, r, i, k + WORD_START, r, i + WORD_START]])
    assert locate(letters, spans, masks_of(np.uint8([k, r])), 2)[0].tolist() == [8]


def cheapest(words, text, costs):
    """Each word has two readings, and the second costs 2 nats more. Inner words may be missing."""
    ahead = [*text, LINE_START]

    def spell(form, j, then):
        @cache
        def rest(i, j):
            if i == len(form):
                ways = [then(j)]
            else:
                letter = form[i] + WORD_START * (i == 0)
                ways = [costs.deletions[letter] + rest(i + 1, j)]
                if j < len(text):
                    ways.append(costs.substitutions[letter, text[j]] + rest(i + 1, j + 1))
            if i and j < len(text):
                ways.append(costs.insertions[text[j]] + rest(i, j + 1))
            return min(ways)

        return rest(0, j)

    @cache
    def space(w, j):
        if ahead[j] < WORD_START:
            return costs.boundary if w == len(words) else costs.join + word(w, j)
        if w == len(words):
            return 0
        skip = costs.extra_word + costs.line * (ahead[j] >= LINE_START)
        later = [k for k in range(j + 1, len(ahead)) if ahead[k] >= WORD_START]
        return min([word(w, j)] + [skip + space(w, k) for k in later[:1]])

    def word(w, j):
        (best, other), worth = words[w], costs.deletions >> START_BITS
        share = int(costs.missing_scale * worth[best].sum())
        reading_cost = (
            int(2 * costs.reading_cost_scale) + max(share - worth[other].sum(), 0) << START_BITS
        )
        ways = [
            spell(best, j, lambda k: space(w + 1, k)),
            spell(other, j, lambda k: space(w + 1, k)) + reading_cost,
        ]
        if 0 < w < len(words) - 1:
            ways.append(costs.missing_word + (share << START_BITS) + space(w + 1, j))
        if w + 1 < len(words):
            swapped = spell(words[w + 1][0], j, lambda k: spell(best, k, lambda n: space(w + 2, n)))
            ways.append(costs.swap + swapped)
        return min(ways)

    return min(costs.starts[ahead[j]] + word(0, j) for j in range(len(ahead))) - costs.line


@given(
    st.lists(st.tuples(*[st.lists(A_LETTER, min_size=1, max_size=4)] * 2), min_size=1, max_size=4),
    st.lists(
        st.lists(
            st.builds(int.__add__, A_LETTER, st.sampled_from([0, 0, WORD_START, LINE_START])),
            min_size=1,
            max_size=12,
        ),
        min_size=1,
        max_size=18,
    ),
    st.sampled_from([Settings(), Settings(swap_cost=1.0, extra_word_cost=1.0, line_cost=0.5)]),
    st.integers(0, 99),
)
def test_fit_takes_the_cheapest_readings_and_span(words, texts, settings, seed):
    costs, none = costs_of(settings, 0), np.zeros(0, int)
    forms = Ragged.of_bytes([bytes(form) for word in words for form in word])
    readings = np.arange(2 * len(words)).reshape(-1, 2)
    reading_costs = np.tile(np.float32([0, 2]), (len(words), 1))
    analysis = Analysis(*[none] * 6, readings, reading_costs, forms, none)
    for text in texts:
        text[0] = text[0] % LETTERS + LINE_START
    letters, windows = spans_of(texts)
    around = np.random.default_rng(seed).integers(0, 30, (len(texts), 2, len(words) + 1)) * 1.0
    found = fit(analysis, 0, letters, windows, around, costs)
    for text, (before, after), (cost, first, end) in zip(texts, around, found, strict=True):
        ways = {
            (i, j): cheapest(words[i:j], text, costs) + NAT * (before[i] + after[j])
            for i, j in combinations(range(len(words) + 1), 2)
        }
        assert cost == min(ways.values()) == ways[first, end]
    assert fit(analysis, 0, letters, windows, around, costs)[:, 0].tolist() == found[:, 0].tolist()
