"""Each search kernel against enumerating every possibility."""

from collections import Counter, defaultdict
from itertools import groupby, pairwise, product

import numpy as np
import pytest

from lipisearch.derom import modelfiles
from lipisearch.derom.beam import WIDTH, beam_search
from lipisearch.derom.decoder import Decoder
from lipisearch.derom.lattice import decode
from lipisearch.derom.lexicon import find_words, spell
from lipisearch.derom.tagger import english_chances
from lipisearch.derom.tokens import Tokens
from lipisearch.derom.train.lexicon import build_lexicon
from lipisearch.derom.trigrams import LOG_UNIT, advance
from lipisearch.ragged import Ragged

WORDS = {"ab": 1e-7, "abba": 1e-8, "b": 2e-7}  # so rare that guidance prunes nothing
LEXICON = build_lexicon("ab", WORDS, Counter({("x", "ab"): 1}), Counter(), {})


def text_of(points):
    return "".join(map(chr, points[points > 0]))


def test_the_trie_finds_and_spells_its_words():
    nodes = find_words(LEXICON, *Ragged.of_strings([*WORDS, "ba", "c"]))
    assert nodes[-2:].tolist() == [-1, -1]
    for word, node in zip(WORDS, nodes, strict=False):
        points = np.zeros(8, np.uint32)
        spell(LEXICON, node, points)
        assert text_of(points) == word


@pytest.mark.parametrize("seed", range(10))
def test_beam_search_sums_all_ctc_paths(seed):
    frames = np.random.default_rng(seed).dirichlet([6, 6, 6], 4).astype(np.float32)
    expected = defaultdict(float)
    for path in product(range(3), repeat=len(frames)):
        word = "".join(" ab"[letter] for letter, _ in groupby(path) if letter)
        expected[word] += frames[range(len(frames)), path].prod()
    words, nodes, scores = np.zeros((WIDTH, 8), np.uint32), np.zeros(WIDTH, int), np.zeros(WIDTH)
    count = beam_search(frames, LEXICON, words, nodes, scores)
    found = {text_of(words[i]): np.exp(scores[i]) for i in range(count)}
    assert found == pytest.approx({word: p for word, p in expected.items() if word}, rel=1e-4)


@pytest.mark.parametrize("seed", range(25))
def test_viterbi_finds_the_best_sequence(seed):
    decoder = Decoder(modelfiles.BUNDLED / "hi")
    choices = ["ki", "kya", "hai", "me", "to", "bat", "kam", "par", "se", "kar", "bhi", "ye"]
    tokens = Tokens.of([np.random.default_rng(seed).choice(choices, 5).tolist()])
    readings, model = decoder.lattice(tokens.words).readings, decoder.trigrams
    line = readings[tokens.ids[:-1]]

    def score(path):
        total, last, bigram = 0, -1, -1
        for word, r in zip(line, path, strict=True):
            unigram = int(word["ids"][r])
            log_prob, bigram = advance(model, last, bigram, unigram)
            lift = log_prob - LOG_UNIT * model.marginals[unigram] if last >= 0 else 0
            total, last = total + word["scores"][r] + 0.6 * lift, unigram
        return total

    best = max(map(score, product(*map(range, line["count"]))))
    assert score(decode(tokens.ids, readings, model, 0.6)[:-1]) == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_forward_backward_gives_the_marginals(seed):
    rng = np.random.default_rng(seed)
    scores, transitions = rng.normal(size=(5, 3)), rng.normal(size=(2, 2))
    scores[0] = 0
    ids = np.array([0, *rng.integers(1, 5, 5), 0])
    own = scores[ids[1:-1], 0] + scores[ids[:-2], 1] + scores[ids[2:], 2]
    paths = np.array(list(product((0, 1), repeat=5)))
    weights = np.exp([own @ p + sum(transitions[step] for step in pairwise(p)) for p in paths])
    chances = english_chances(np.append([3, 1], ids), scores, transitions)
    assert chances[3:-1] == pytest.approx(weights @ paths / weights.sum())
