"""How large a translation table is. A language with little text gets a compact one."""

from typing import NamedTuple


class Side(NamedTuple):
    """The sizes for the words of one of a table's two languages."""

    encoded: int
    """So many words are encoded. Others are listed only if the dictionaries have them."""
    encoded_forms: int
    """Past so many of the commonest words, only one word of each stem is encoded."""
    listed_forms: int
    """A rarer word shares the translations of its stem's commonest word."""
    translations: dict[int, int]
    """The most translations of a word, up to each rank by frequency."""
    headwords: int
    """Their numbers must fit into 16 bits, with room to spare for the numerals."""


class Recipe(NamedTuple):
    english: Side
    native: Side
    least_frequency: float
    """The usage of a rarer word is not stored."""
    talk_discount: float
    """This is taken off each count in talk. In a small sample, one or two uses are chance."""


FULL = Recipe(
    Side(60_000, 60_000, 15_000, {10_000: 12, 25_000: 7, 40_000: 4, 10**9: 3}, 65_000),
    Side(50_000, 50_000, 0, {8_000: 6, 20_000: 4, 10**9: 3}, 65_000),
    least_frequency=6e-6,
    talk_discount=0.0,
)
"""Under 1.5 MB."""
COMPACT = Recipe(
    Side(24_000, 6_000, 6_000, {5_000: 12, 12_000: 6, 10**9: 3}, 26_000),
    Side(15_000, 4_000, 0, {5_000: 5, 12_000: 3, 10**9: 2}, 19_000),
    least_frequency=2e-5,
    talk_discount=2.0,
)
"""Under 0.6 MB."""
