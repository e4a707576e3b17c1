"""The numbers that the default ranking is made of."""

from typing import NamedTuple


class Settings(NamedTuple):
    """One configuration for every collection.

    `python -m benchmarks.tune` searches those marked "tuned" on the dev topics.
    """

    # Reading the query
    readings: int = 3
    """Native readings tried for each Roman word."""
    language_prior: float = 0.5
    """The power of a language's document count in the chance that a query is in it."""
    least_language: float = 0.1
    """A language this much less likely than the best is not tried."""
    other_reading_scale: float = 0.5
    """The power of a reading's relative chance in the weight of its terms."""
    short_query_words: int = 4

    # First stage: the weight of each kind of term, against a gram's 1. Tuned.
    sound_weight: float = 2.0
    spelling_weight: float = 0.13
    title_weight: float = 0.5
    long_query_words: float = 1.0
    """Past a short query, word terms gain by this power of the length: long ones are topical."""

    # Alignment
    depth: int = 100
    """Candidates that alignment may reorder. More gain a little, and cost time in proportion."""
    gap_scale: float = 1.0
    """Tuned: the factor on the learned cost of a missing or extra letter."""
    boundary_cost: float = 2.7
    """Tuned: nats for starting or ending inside a word."""
    doubt_scale: float = 0.33
    """Tuned: the factor on how much less likely a reading is than the best."""

    # The final score, where the best first-stage score is 1. Tuned.
    alignment_weight: float = 6.0
    sharpness: float = 4.5
    """The power of a candidate's similarity."""
    trust: float = 2.0
    """The power of the best similarity. When nothing aligns, the query is topical."""
    whole_title_weight: float = 0.33
    shared_words_weight: float = 0.2

    # Powers that confine a bonus to near-perfect cases
    whole_title_sharpness: int = 8
    exact_sharpness: int = 4

    # Promises, not tuned
    exact_weight: float = 0.5
    """For having the query's words as typed. It outweighs the length of a document.

    It is shared among the words: a long query says enough, and is often in another script.
    """
    min_similarity: float = 0.75
    """A hit has a whole word of the query, or aligns at least this well."""
