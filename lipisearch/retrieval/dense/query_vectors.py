"""A query's vector. It is deromanized as the documents were."""

from functools import partial

import numpy as np

from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.indexer.vectors.cutting import fitted
from lipisearch.indexer.vectors.encoder import Encoder, deromanized
from lipisearch.kernels.compiler import Array
from lipisearch.queries.analysis import IndexStatistics
from lipisearch.queries.languages import choice_of
from lipisearch.settings import Settings
from lipisearch.text.languages import LANGUAGES


def vector_of(text: str, encoder: Encoder, index: IndexStatistics, settings: Settings) -> Array:
    """A query that is too long for the model gets the mean of its parts' vectors."""
    text = " ".join(text.encode(errors="ignore").decode().split())  # tokenizers refuse surrogates
    choice = choice_of(index.lang_counts)
    tokens = tokenize([text], choice.codes)
    _, odds = choice.probabilities(tokens, settings, to_english=True)
    is_english = tokens.scores[0, -1] > tokens.scores[0, :-1].max()
    lang = None if is_english else list(LANGUAGES)[odds.argmax()]
    lengths = partial(encoder.lengths, role="query")
    parts = fitted([text], [(0, (0, len(text)))], partial(deromanized, lang=lang), lengths)
    return np.asarray(np.mean([encoder.query(part.text) for part in parts], axis=0))
