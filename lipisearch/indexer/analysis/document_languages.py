"""The language that a document is read in, and the one that filters and hits report for it.

The reported language is its *label*. The two may differ: plain English and Roman Urdu are read as
Hindi, but labelled `en` and `ur`.
"""

from collections.abc import Sequence

import numpy as np

from lipisearch.derom.langid.detector import head_starts
from lipisearch.indexer.analysis.detection import (
    CODES,
    HEAD_STARTS,
    IS_NATIVE,
    LABELS,
    OTHER,
    READ_AS,
    SCRIPTS,
    WRITES,
)
from lipisearch.indexer.analysis.tokenized import Texts
from lipisearch.kernels.compiler import Array
from lipisearch.text.languages import ENGLISH

_HAS_LANGUAGE = np.array([name == "roman" for name in SCRIPTS]) | WRITES.any(1)
_DECISIVE = 1e9


def languages_of(texts: Texts, given: Sequence[str | None]) -> Array:
    """The index in `LANGUAGES` of the language to read each text in.

    A code that is `given` decides, unless most of the text is in the script of other languages.
    """
    best, scripts = _likeliest(texts), texts.scripts
    detected = np.where(WRITES[scripts, best], best, READ_AS[best])
    if not any(given):
        return detected
    named = np.array([LABELS.index(code) if code else -1 for code in given])
    is_foreign = ~WRITES[scripts, named] & WRITES[scripts, detected]
    return np.where((named < 0) | is_foreign & np.isfinite(texts.scores[:, -1]), detected, named)


def labels_of(texts: Texts, langs: Array) -> Array:
    """Each text's index in `LABELS`, given the language that it was read in."""
    best, scores = _likeliest(texts), texts.scores
    labels = np.where(READ_AS[best] == langs, best, langs)
    is_english = scores[:, -1] > (scores[:, :-1] + HEAD_STARTS.clip(max=0)).max(1)
    labels = np.where(is_english & ~IS_NATIVE[texts.scripts], LABELS.index(ENGLISH), labels)
    return np.where(_HAS_LANGUAGE[texts.scripts], labels, LABELS.index(OTHER))


def _likeliest(texts: Texts) -> Array:
    """A text that is mostly in a native script is in one of that script's languages."""
    scores = texts.scores[:, :-1] + head_starts(CODES["langs"], *texts.tokens[1:])
    best: Array = (scores + _DECISIVE * WRITES[texts.scripts]).argmax(1)
    return best
