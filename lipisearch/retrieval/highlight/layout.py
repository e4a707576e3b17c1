"""The arrays that the kernels of highlighting share.

They work on several hits at once. Each hit has two *pieces*: its title, and then the lines of its
text that a snippet is chosen from. Words are listed piece after piece.
"""

from typing import NamedTuple

import numpy as np


class Match(NamedTuple):
    """What is known of a hit besides its excerpt."""

    query: int  # its index in the batch
    lang: int  # that the document was read in
    label: int  # the document's index in `LABELS`
    title_start: int  # of the title's aligned letters
    title_end: int
    title_similarity: float
    text_similarity: float


BY_CHANCE = -1.0
"""As a similarity, this means that only words with a term of the query are marked."""
EXCERPT = np.dtype(
    [
        ("letters", np.int64),  # how many it has, the title's included
        ("title_letters", np.int64),
        ("text_start", np.int64),  # of the aligned letters
        ("text_end", np.int64),
        ("is_cut_before", np.bool_),  # whether its first line began earlier
        ("is_cut_after", np.bool_),
        # The fields of a `Match`:
        ("query", np.int64),
        ("lang", np.int64),
        ("label", np.int64),
        ("title_start", np.int64),
        ("title_end", np.int64),
        ("title_similarity", np.float64),
        ("text_similarity", np.float64),
    ],
    align=True,
)
PLACED_WORD = np.dtype(
    [
        ("start", np.int64),  # among the characters of all the pieces
        ("end", np.int64),
        ("spelling", np.int64),  # its term
        ("state", np.int64),
    ],
    align=True,
)
ALIGNED, MATCHED, UNMATCHED = -2, -1, 0
"""A word's *state*. An aligned word is matched too. A state above these is the term of the word's
sound, and means that the word may yet have a stem of the query."""
