"""Cutting long texts into passages, against slices of the text itself."""

import json
from itertools import pairwise
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch.indexer.analysis import cutting
from lipisearch.indexer.analysis.analyzer import Analyzer
from lipisearch.indexer.analysis.presets import PRESETS
from lipisearch.indexer.batches import analyze
from lipisearch.indexer.document import Document
from lipisearch.text.letters import WORD_START
from lipisearch.text.tokens import WORD

BITS = [
    *("चाँद", "दु:ख", "গাড়ি", "raat", "don't", "chaa.Nd", "a.n", "R^i", "北", "京", "❤️", "🇮🇳"),
    *("1", "234", "00", ",", ",", ".", "।", "-" * 40, '"', "\\", "\u200d", "\u0301", "x" * 30),
]
texts = st.one_of(
    st.lists(st.sampled_from(bits), min_size=10, max_size=150).map("".join)
    for bits in (BITS, [*BITS, " ", " ", "\n", "\r\n", "\t", "\n\n"], ["1", "234", ",", "00"])
)


def short_passages():
    return mock.patch.multiple(cutting, LONG_TEXT=20, STRIDE=12, OVERLAP=4)


@given(texts)
def test_passages_cover_the_text_and_have_its_words(text):
    with short_passages():
        spans = cutting.passages_in(text) or [(0, len(text))]
    assert spans[0][0] == 0 and spans[-1][1] == len(text)
    assert all(a < c < b <= d for (a, b), (c, d) in pairwise(spans))
    words = list(WORD.finditer(text))
    for start, end in spans:
        inside = [word[0] for word in words if start <= word.start() < end]
        assert WORD.findall(text[start:end]) == inside


@pytest.mark.parametrize(
    "unit", ["chand ki raat ", "chand\n", "北京", "chand,raat,", "-", " ", "\n", "a\r", "❤️"]
)
def test_a_passage_is_short_whatever_separates_the_words(unit):
    spans = cutting.passages_in(unit * (30_000 // len(unit)))
    assert len(spans) > 30 and max(end - start for start, end in spans) <= 3 * cutting.STRIDE


def test_a_cut_falls_between_verses_or_else_lines_or_else_sentences():
    sentence = "chand ki raat aayi hai phir se. "
    for unit in (sentence, f"{sentence * 3}\n", f"{sentence}\n" * 4 + "\n"):
        starts = [start for start, _ in cutting.passages_in(unit * 300)]
        assert len(starts) > 9 and all(start % len(unit) == 0 for start in starts)


@given(texts, st.sampled_from(["", "चाँद ki 1"]))
def test_the_bounds_of_a_passage_agree(text, title):
    record = {"note": {"text": text}, "id": "é", "text": text, "title": title}
    with short_passages():
        batch = analyze(Analyzer(), [Document.of(record, "test")])
    is_first = batch.letters.values >= WORD_START
    for bounds in batch.passages.bounds if batch.passages else ():
        (start, end), stored = bounds["characters"], batch.records[0][slice(*bounds["bytes"])]
        assert json.loads(b'"' + stored + b'"') == text[start:end]
        assert bounds["line"] == text[:start].count("\n") + 1
        words = [len(WORD.findall(f"{title}\n{text[:cut]}")) for cut in (start, end)]
        assert [is_first[:cut].sum() for cut in bounds["letters"]] == words


@pytest.mark.parametrize("preset", PRESETS)
def test_a_passage_has_the_terms_of_its_text(preset, sample_records):
    verses = [x["text"] for x in sample_records if "\u0900" < x["text"][0] < "\u0980"]
    text, analyzer = "\n\n".join(verses * 9), Analyzer(preset, "hi")
    records = [{"id": "1", "text": "छोटा गीत"}, {"id": "2", "text": text, "year": 1960}]
    batch = analyze(analyzer, [Document.of(record, "test") for record in records])
    passages, spans = batch.passages, batch.passages.bounds["characters"].tolist()
    assert len(spans) > 9 and {batch.ids[doc] for doc in passages.docs} == {"2"}
    for i, alone in enumerate(analyzer.many(text[start:end] for start, end in spans)):
        assert passages.terms.row(i).tolist() == list(map(int, alone))
        assert np.isin(passages.field_terms.row(i), batch.fields.terms.row(1)).all()
    assert batch.terms.row(1).tolist() == list(map(int, analyzer(text)))
