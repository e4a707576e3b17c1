"""The value that a search fetches of each candidate."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch.backends.opensearch.packing import (
    PackedDocument,
    PackedPassage,
    deflate,
    term_bytes,
    terms_of,
)
from lipisearch.indexer.analysis.detection import CODES
from lipisearch.indexer.analysis.passages import BOUNDS

TERMS = st.lists(st.integers(0, 2**48 - 1), max_size=5)
WORDS = TERMS.map(lambda terms: term_bytes(np.array(terms, np.int64)))
BOUND = st.binary(min_size=BOUNDS.itemsize, max_size=BOUNDS.itemsize)
PASSAGES = st.builds(PackedPassage, st.integers(0, 10**6), BOUND, st.binary(), st.binary(), WORDS)
DOCUMENTS = st.builds(
    PackedDocument,
    id=st.text(),
    title_length=st.integers(0, 2),
    codes=st.tuples(*(st.integers(0, len(known) - 1) for known in CODES.values())),
    deflated_record=st.binary().map(deflate),
    letters=st.binary(min_size=2),
    words=WORDS,
    version=st.sampled_from(["", "v0f"]),
    passages=st.lists(PASSAGES, max_size=3).map(tuple),
    text_length=st.integers(0, 10**10),
)


@given(TERMS)
def test_a_term_takes_six_bytes(terms):
    packed = term_bytes(np.array(terms, np.int64))
    assert packed == b"".join(term.to_bytes(6, "little") for term in terms)
    assert terms_of(packed).tolist() == terms


@given(DOCUMENTS)
def test_a_document_comes_back_with_or_without_padding(document):
    packed = document.pack()
    assert PackedDocument.unpack(packed) == document == PackedDocument.unpack(packed.rstrip("="))


@given(DOCUMENTS, st.data())
def test_a_value_that_is_altered_or_cut_is_refused(document, data):
    packed = document.pack()
    at = data.draw(st.integers(0, len(packed) - 5))
    for damaged in (packed[:at], packed[:at] + "AB"[packed[at] == "A"] + packed[at + 1 :]):
        with pytest.raises(ValueError):
            PackedDocument.unpack(damaged)
