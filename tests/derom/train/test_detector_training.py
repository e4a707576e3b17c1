from itertools import product
from math import exp

import pytest

pytest.importorskip("torch")

from lipisearch.derom.train.langid.detector import UNSEEN_LETTER, Size, _weights

WORDS = ["".join(letters) for n in range(13) for letters in product("ab", repeat=n)]


@pytest.mark.parametrize("size", [Size(12, 3), Size(60, 20), Size(1000, 60)])
def test_the_probabilities_of_all_words_add_up_to_one(size):
    weights = _weights({word: 1 / rank for rank, word in enumerate(WORDS[1:63], 1)}, size)

    def probability(word):
        marked = f"<{word}>"
        parts = (marked[i:j] for j in range(len(marked) + 1) for i in range(j))
        return exp(sum(weights.get(part, 0) for part in parts) + UNSEEN_LETTER * (len(word) + 1))

    assert 0.97 < sum(map(probability, WORDS)) <= 1  # longer words have the rest
    assert probability("a") > probability("aa") > probability("abbab")
