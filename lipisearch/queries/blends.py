"""Blends: several terms that are scored as one, such as a word's readings and its translations.

These are the probabilistic structured queries of Darwish and Oard (2003). A blend's frequency in a
document is the sum of its members' frequencies, each multiplied by the member's probability, and so
is its document frequency. A rare translation therefore counts for no more than a common one, and a
document that has two translations of one word does not pass for having two of the query's words.
"""

from typing import NamedTuple

import numpy as np

from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged


class Blends(NamedTuple):
    """Query `q` has the blends from `starts[q]` to `starts[q + 1]`.

    Each member is also one of its query's plain terms, with the weight 0 if it has no other use.
    So whatever asks which terms a document has need not know about blends.
    """

    starts: Array  # empty if no query has a blend
    weights: Array
    members: Ragged  # each blend's terms; there is at least one
    probabilities: Array  # one for each member, above 0 and at most 1
    words: Array  # each blend stands for its query's words from `words[b, 0]` up to `words[b, 1]`

    def counts(self, of_members: Array) -> Array:
        """Each blend's document or collection frequency, from those of the members."""
        sums: Array = np.add.reduceat(self.probabilities * of_members, self.members.starts[:-1])
        return sums


_NONE = np.zeros(0, np.int64)
_NO_MEMBERS = Ragged(_NONE, np.zeros(1, np.int64))
NO_BLENDS = Blends(_NONE, np.zeros(0), _NO_MEMBERS, np.zeros(0), _NONE.reshape(0, 2))
