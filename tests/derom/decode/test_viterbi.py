"""The decoder's searches, against enumerating every possibility."""

from itertools import product

import numpy as np
import pytest

from lipisearch.derom import modelfiles
from lipisearch.derom.decode.decoder import load_decoder
from lipisearch.derom.decode.viterbi import context_scores, decode
from lipisearch.derom.ngrams import LOG_UNIT, NO_CONTEXT, advance
from lipisearch.text.tokens import Tokens

HINDI = load_decoder(modelfiles.BUNDLED / "hi")
CHOICES = ["ki", "kya", "hai", "me", "to", "bat", "kam", "par", "se", "kar", "bhi", "ye"]


def total_context_score(words):
    model, total, state = HINDI.models.words, 0, NO_CONTEXT
    for t, word in enumerate(map(int, words)):
        log_prob, state = advance(model, state, word)
        total += log_prob - LOG_UNIT * model.ngrams.marginals[word] if t else 0
    return total


@pytest.mark.parametrize("margin", [6.0, 1.5])
@pytest.mark.parametrize("seed", range(25))
def test_viterbi_finds_the_best_sequence_of_readings_within_the_margin(seed, margin):
    tokens = Tokens.of([np.random.default_rng(seed).choice(CHOICES, 5).tolist()])
    readings = HINDI.lattice(tokens.words).readings
    line, shifts = (
        readings[tokens.ids[:-1]],
        np.random.default_rng(seed).random((6, 10), np.float32),
    )

    def score(path):
        rows = range(len(path)), list(path)
        return (line["scores"] + shifts[:-1])[rows].sum() + 0.6 * total_context_score(
            line["ids"][rows]
        )

    tried = (np.flatnonzero(x["scores"][: x["count"]] >= x["scores"][0] - margin) for x in line)
    best = max(map(score, product(*tried)))
    found = decode(tokens.ids, readings, shifts, HINDI.models.words, 0.6, margin)[:-1]
    assert score(found) == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_register_shifts_give_each_words_marginals(seed):
    words = np.random.default_rng(seed).choice(CHOICES, 4).tolist()
    tokens = Tokens.of([["ghar"], words])
    lattice = HINDI.lattice(tokens.words)
    line, expected = lattice.readings[tokens.ids[2:-1]], np.zeros((4, 10))
    for path in product(*map(range, line["count"])):
        rows = range(4), list(path)
        both = 1 + HINDI.models.register[line["ids"][rows]].prod()
        expected[rows] += np.exp(line["scores"][rows].sum()) * both
    found = np.exp(line["scores"] + HINDI.shifts(lattice, tokens.ids)[2:-1]) * (expected > 0)
    assert found / found.sum(1)[:, None] == pytest.approx(expected / expected[0].sum(), abs=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_context_scores_are_what_a_word_changes_in_its_line(seed):
    rng = np.random.default_rng(seed)
    path, others = rng.integers(0, 30, 7, np.int32), rng.integers(0, 30, (6, 2), np.int32)
    found = context_scores(np.array([1] * 6 + [0]), path, HINDI.models.words, np.arange(6), others)
    for t, (a, b) in enumerate(others):
        totals = [total_context_score([*path[:t], word, *path[t + 1 : 6]]) for word in (a, b)]
        assert found[t, 0] - found[t, 1] == pytest.approx(totals[0] - totals[1])
