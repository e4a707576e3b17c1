"""The numbers of scripts, languages and labels, and how many documents of an index have them."""

from collections.abc import Mapping

import numpy as np

from lipisearch.kernels.compiler import Array
from lipisearch.text.languages import ENGLISH, LANGUAGES
from lipisearch.text.scripts import SCRIPTS as NATIVE_SCRIPTS

OTHER = "other"
SCRIPTS = (OTHER, *NATIVE_SCRIPTS, "roman")
IS_NATIVE = np.array([name not in (OTHER, "roman") for name in SCRIPTS])
LABELS = (*LANGUAGES, ENGLISH, OTHER)
CODES = {"langs": tuple(LANGUAGES), "scripts": SCRIPTS, "labels": LABELS}
"""In memory, a document's language, script and label are indexes into these. The indexes change
when a language is added, so an index stores only the codes."""
HEAD_STARTS = np.array([x.head_start for x in LANGUAGES.values()])
READ_AS = np.array([LABELS.index(x.read_as or x.code) for x in LANGUAGES.values()])
"""By language: the one that its Roman documents are read in."""
WRITES = np.array([[name in x.scripts for x in LANGUAGES.values()] for name in SCRIPTS])
"""By script and language."""
_STRAY = 0.005
"""A language with less than this fraction of an index's documents has hardly any."""


def script_number(word: str, roman: str, script: str | None) -> int:
    """The index of a word's script in `SCRIPTS`. A number or a symbol gets `len(SCRIPTS)`."""
    if script or roman:
        return SCRIPTS.index(script or "roman")
    return SCRIPTS.index(OTHER) if word[0].isalpha() else len(SCRIPTS)


def lang_counts(
    langs: Mapping[str, int], labels: Mapping[str, int], scripts: Mapping[str, int]
) -> Array:
    """From counts by name: the documents read in each of `LANGUAGES`, then the English ones.

    A language with hardly any documents counts as the commonest one, so that a few mistaken ones
    slow no search. But each script that documents are in keeps its commonest language.
    """
    counts = np.array([*(langs.get(code, 0) for code in LANGUAGES), labels.get(ENGLISH, 0)])
    indic = counts[:-1]
    is_stray = indic < _STRAY * indic.sum()
    for writers in WRITES[[name in scripts for name in SCRIPTS]]:
        is_stray[(indic * writers).argmax()] &= not (indic * writers).any()
    indic[indic.argmax()] += indic[is_stray].sum()
    indic[is_stray] = 0
    return counts
