"""Finding the English loans among transliteration pairs, which do not mark them.

`phone` for ফোন is English; `bone` for বনে is not, though English has the spelling. What differs is
how the letters correspond. That is learned from the pairs that leave no doubt: long English
words, and spellings that English does not have.
"""

from collections.abc import Iterable

from lipisearch.derom.detector import spelling_features, sum_weights
from lipisearch.derom.train.corpus import Pair
from lipisearch.derom.train.regression import regress

LONG = 6


def loan_odds(pairs: Iterable[Pair], english: dict[str, float]) -> dict[Pair, float]:
    """For each pair with an English spelling, the log odds that it is a loan."""
    woven = {pair: _weave(pair) for pair in sorted(pairs)}
    doubtful = [pair for pair in woven if pair[0] in english]
    native = {text: 1.0 for pair, text in woven.items() if pair[0] not in english}
    loans = {woven[pair]: english[pair[0]] ** 0.5 for pair in doubtful if len(pair[0]) >= LONG}
    scores = sum_weights(regress([native, loans]), spelling_features([woven[p] for p in doubtful]))
    return dict(zip(doubtful, (scores[:, 1] - scores[:, 0]).tolist(), strict=True))


def _weave(pair: Pair) -> str:
    """Both words' letters by relative place, so that n-grams show which go together."""
    places = [((i + 0.5) / len(word), letter) for word in pair for i, letter in enumerate(word)]
    return "".join(letter for _, letter in sorted(places))
