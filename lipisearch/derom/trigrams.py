"""A word trigram model with back-off, compiled to arrays from KenLM's ARPA output."""

from typing import NamedTuple

from lipisearch.kernel import Array, bisect, inner

LOG_UNIT = 0.05
"""Log probabilities and back-off weights are integers in these units, in nats."""


class Trigrams(NamedTuple):
    """All n-grams in one trie, ordered by length, then by their words.

    The first entries are the unigrams, so a word's number is also its entry.
    Word 0 stands for every word outside the vocabulary.
    """

    words: Array
    """The last word of each entry."""
    log_probs: Array
    backoffs: Array
    """For unigrams and bigrams."""
    children: Array
    """Entry `i` is continued by entries `children[i]` to `children[i + 1]`."""
    marginals: Array
    """Each word's log relative frequency. Kneser-Ney's unigrams are not that."""


@inner
def _continuation(model: Trigrams, entry: int, word: int) -> int:
    end = model.children[entry + 1]
    found = bisect(model.words, model.children[entry], end, word)
    return found if found < end and model.words[found] == word else -1


@inner
def advance(model: Trigrams, last: int, bigram: int, word: int) -> tuple[float, int]:
    """log P(word | context), and the entry of the bigram (last, word) or -1.

    The context is the `last` word and the entry of the last two words; -1 where there is none.
    """
    new_bigram, backoff = -1, 0
    if last >= 0:
        new_bigram = _continuation(model, last, word)
        if bigram >= 0:
            trigram = _continuation(model, bigram, word) if new_bigram >= 0 else -1
            if trigram >= 0:
                return LOG_UNIT * model.log_probs[trigram], new_bigram
            backoff += model.backoffs[bigram]
        if new_bigram >= 0:
            return LOG_UNIT * (backoff + model.log_probs[new_bigram]), new_bigram
        backoff += model.backoffs[last]
    return LOG_UNIT * (backoff + model.log_probs[word]), new_bigram
