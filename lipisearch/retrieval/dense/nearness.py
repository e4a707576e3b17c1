"""What the vectors say about one hit."""

from collections.abc import Mapping
from typing import NamedTuple

DENSE_PART = "dense"
CLOSE = 0.7
"""A hit with this `similarity` says what the query says, in whatever words."""


class Nearness(NamedTuple):
    part: float = 0.0  # of the score
    similarity: float = 0.0
    """1 for a sentence that has the query's own vector, and 0 for the index's median document."""
    sentence: tuple[int, int] = 0, 0  # the start and end of the nearest one, if it is in the text

    @property
    def is_close(self) -> bool:
        return self.similarity >= CLOSE

    def shown_beside(self, other_parts: float) -> tuple[int, int] | None:
        """The sentence for a snippet, unless the hit is owed to its words, which then choose."""
        has_say = self.is_close or self.part > other_parts
        return self.sentence if has_say and self.sentence[1] else None


Neighbours = Mapping[tuple[int, int], Nearness]
"""The documents that are nearest to one query, by their segment's number and their own."""
