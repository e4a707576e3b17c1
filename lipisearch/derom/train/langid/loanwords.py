"""Finding the English loans among transliteration pairs, which do not mark them.

`phone` for ফোন is English; `bone` for বনে is not, though English has the spelling. They differ in
how their letters correspond. A classifier learns that from the pairs that leave no doubt: long
English words, and spellings that English does not have.
"""

from collections.abc import Iterable
from functools import cache

from lipisearch.derom.langid.background import spelling_features, sum_weights
from lipisearch.derom.train.langid.background import regress
from lipisearch.derom.translit.lexicon_builder import Pair

LONG_WORD = 6


class Loans:
    def __init__(self, pairs: Iterable[Pair], english: dict[str, float]) -> None:
        texts = [(pair[0], _interleave(pair)) for pair in sorted(pairs)]
        native = {text: 1.0 for roman, text in texts if roman not in english}
        loans = {t: english[r] ** 0.5 for r, t in texts if r in english and len(r) >= LONG_WORD}
        self._weights = regress([native, loans])
        self.odds = cache(self._odds)

    def _odds(self, pair: Pair) -> float:
        """The log odds that a pair with an English spelling is a loan."""
        native, loan = sum_weights(self._weights, spelling_features([_interleave(pair)]))[0]
        return float(loan - native)


def _interleave(pair: Pair) -> str:
    """Both words' letters in order of relative position, so that n-grams show which correspond."""
    letters = [((i + 0.5) / len(word), letter) for word in pair for i, letter in enumerate(word)]
    return "".join(letter for _, letter in sorted(letters))
