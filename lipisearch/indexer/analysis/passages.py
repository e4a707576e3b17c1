"""The passages of long documents: where each lies, and its terms.

A document is read once, as a whole. A passage's terms are then made from its stretch of the
document's words, just as a short document's are.
"""

import json
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from lipisearch.indexer.analysis.analyzer import Analyzer, Reading
from lipisearch.indexer.analysis.cutting import passages_in
from lipisearch.indexer.analysis.terms import ENGLISH_STEM, KIND_SHIFT, SKELETON_FOLD
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.indexer.document import Document
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged, ranges, starts_of
from lipisearch.text.letters import WORD_START

BOUNDS = np.dtype(
    [
        # Each of these is a start and an end:
        ("letters", "<i4", 2),  # among the document's letters, which begin with its title's
        ("bytes", "<i4", 2),  # in the document's record, as JSON
        ("characters", "<i4", 2),  # in its text
        ("consonants", "<i4", 2),  # among the letters that its skeleton terms are made of
        ("line", "<i4"),  # the number of the line that the passage starts in, from 1
        ("has_roman", "<i4"),  # 1 if `_SOME_ROMAN` of its words are in Roman letters, or else 0
    ]
)
"""Where a passage lies in its document, and whether it may be in another script."""
_SOME_ROMAN = 0.1
MOST_FIELD_TERMS = 256
"""A passage gets this many of its document's field terms, or else they might outgrow the text."""


class Passages(NamedTuple):
    """The passages of a batch's long documents. Every field has a row for each passage."""

    docs: Array
    """The index of its document in the batch. These ascend, and so do a document's passages."""
    bounds: Array
    terms: Ragged
    """A document's first passage has those of the title as well."""
    field_terms: Ragged


def passages_of(
    analyzer: Analyzer,
    documents: Sequence[Document],
    reading: Reading,
    title_words: Array,
    letters: Ragged,
    field_terms: Ragged,
) -> Passages | None:
    """None if no document is long. All arguments have the `documents` as their rows."""
    cut = {doc: spans for doc, x in enumerate(documents) if (spans := passages_in(x.text))}
    if not cut:
        return None
    docs = np.repeat(list(cut), list(map(len, cut.values())))
    located = [_located(documents[d], cut[d], title_words[d], letters.row(d)) for d in cut]
    bounds, words = map(np.concatenate, zip(*located, strict=True))
    is_first = bounds["characters"][:, 0] == 0
    words[is_first, 0] = 0
    stretches = _stretches(reading, docs, words + reading.analysis.starts[docs, None])
    _, terms = analyzer.letters_and_terms(stretches, title_words[docs] * is_first)
    is_roman = stretches.analysis.written[:, 1] >> KIND_SHIFT == ENGLISH_STEM
    romans = np.diff(_running_sum(is_roman)[stretches.analysis.starts])
    bounds["has_roman"] = romans > _SOME_ROMAN * np.diff(stretches.analysis.starts)
    shared = {doc: np.unique(field_terms.row(doc))[:MOST_FIELD_TERMS] for doc in cut}
    rows = [shared[doc] for doc in docs.tolist()]
    return Passages(docs, bounds, terms, Ragged(np.concatenate(rows), starts_of(rows)))


def _located(
    document: Document, spans: list[tuple[int, int]], title_words: int, letters: Array
) -> tuple[Array, Array]:
    """The `BOUNDS` of each span of the text, and its start and end among the document's words."""
    cuts = np.unique(spans)
    pieces = [document.text[start:end] for start, end in pairwise(cuts.tolist())]
    tokens, ends = tokenize(pieces).tokens, cuts.searchsorted(spans)
    words = title_words + _running_sum(tokens.ids > 0)[tokens.starts][ends]
    offsets = np.append(np.flatnonzero(letters >= WORD_START), len(letters))[words]
    folded = SKELETON_FOLD[letters]
    sizes = [len(json.dumps(piece, ensure_ascii=False).encode()) - len('""') for piece in pieces]
    bounds = np.empty(len(spans), BOUNDS)
    bounds["letters"], bounds["characters"] = offsets, spans
    bounds["bytes"] = text_offset(json.loads(document.stored)) + _running_sum(sizes)[ends]
    bounds["consonants"] = _running_sum((folded > 0) & (np.diff(folded, prepend=0) != 0))[offsets]
    bounds["line"] = 1 + _running_sum([piece.count("\n") for piece in pieces])[ends[:, 0]]
    return bounds, words


def _running_sum(values: Array | list[int]) -> Array:
    """The sum of the values before each one, and then of all."""
    return np.append(0, np.cumsum(values))


def text_offset(record: dict[str, object]) -> int:
    """Where the first character of the text is in a stored record."""
    opening = dict(takewhile(lambda item: item[0] != "text", record.items()), text="")
    return len(json.dumps(opening, ensure_ascii=False).encode()) - len('"}')


def _stretches(reading: Reading, rows: Array, words: Array) -> Reading:
    """A reading that has a row for each start and end in `words`, which lie in these `rows`."""
    whole, chosen = reading.analysis, ranges(*words.T)
    by_word = ("written", "line_starts", "rarities", "readings", "costs")
    analysis = whole._replace(
        texts=np.arange(len(rows)),
        langs=whole.langs[rows],
        starts=_running_sum(words[:, 1] - words[:, 0]),
        **{name: getattr(whole, name)[chosen] for name in by_word},
    )
    return Reading(analysis, reading.natives)
