"""Analyzing documents, a batch at a time. Batches are independent, so threads can share them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lipisearch.derom.langid.detector import trained_languages
from lipisearch.indexer.analysis.analyzer import Analyzer, check_installed, read_each
from lipisearch.indexer.analysis.document_languages import labels_of
from lipisearch.indexer.analysis.passages import Passages, passages_of
from lipisearch.indexer.analysis.tokenized import tokenize
from lipisearch.indexer.document import Document
from lipisearch.indexer.fields.analysis import AnalyzedFields, analyze_fields
from lipisearch.kernels.batching import batches
from lipisearch.kernels.compiler import Array, kernel
from lipisearch.kernels.ragged import Ragged
from lipisearch.text.letters import WORD_START
from lipisearch.text.tokens import LINE_BREAK, Tokens

BATCH_BYTES = 2 << 20
BATCH_DOCS = 4096


class Batch(NamedTuple):
    """Analyzed documents. Every per-document field lists them in the same order."""

    ids: list[str]
    records: list[bytes]
    letters: Ragged
    terms: Ragged
    fields: AnalyzedFields
    """The metadata. Its terms do not count towards a document's length."""
    columns: Array
    """Five rows, with a column per document: length, title length, language, script and label."""
    file_digests: Sequence[int] = ()
    """Each `Document.file_digest`. A segment that is only searched needs none."""
    passages: Passages | None = None
    vectors: Sequence[bytes] = ()
    """Each document's rows, if the index has an encoder."""


def in_batches(docs: Iterator[Document]) -> Iterator[list[Document]]:
    return batches(docs, max_items=BATCH_DOCS, max_size=BATCH_BYTES, size=lambda x: len(x.stored))


def analyze(analyzer: Analyzer, documents: list[Document]) -> Batch:
    check_installed(document.lang for document in documents if document.lang)
    texts = tokenize((f"{d.title}\n{d.text}" for d in documents), trained_languages())
    reading = read_each(texts, [document.lang for document in documents])
    order, langs = reading.analysis.texts, reading.analysis.langs
    title_words = _title_words(texts.tokens, documents)[order]
    documents, scripts = [documents[i] for i in order.tolist()], texts.scripts[order]
    letters, terms = analyzer.letters_and_terms(reading, title_words)
    titles = _prefix_lengths(letters, title_words)
    labels = labels_of(texts, langs[order.argsort()])[order]
    fields = analyze_fields([document.fields for document in documents])
    return Batch(
        [document.id for document in documents],
        [document.stored for document in documents],
        letters,
        terms,
        fields,
        np.array([np.diff(terms.starts), titles, langs, scripts, labels]),
        [document.file_digest for document in documents],
        passages_of(analyzer, documents, reading, title_words, letters, fields.terms),
    )


def _title_words(tokens: Tokens, documents: list[Document]) -> Array:
    """How many words each title has. A line break follows it among the tokens."""
    inner = np.array([document.title.count(LINE_BREAK) for document in documents], np.int64)
    breaks, starts = np.flatnonzero(tokens.ids == 0), tokens.starts[:-1]
    counts: Array = breaks[breaks.searchsorted(starts) + inner] - starts - inner
    return counts


@kernel
def _prefix_lengths(letters: Ragged, word_counts: Array) -> Array:
    """How many letters the first `word_counts` words of each row have."""
    lengths = letters.starts[1:] - letters.starts[:-1]
    for row, words in enumerate(word_counts):
        for i in range(lengths[row]):
            words -= letters.values[letters.starts[row] + i] >= WORD_START
            if words < 0:
                lengths[row] = i
                break
    return lengths
