from collections import Counter
from math import e, log2

import bm25s
import numpy as np
import pytest

from lipisearch import BM25, DFR, LipisearchError
from lipisearch.indexer.snapshot import Snapshot
from lipisearch.ragged import Ragged
from lipisearch.retrieval.candidates import first_stage


@pytest.fixture
def corpus(index_of, sample_records):
    """A snapshot, and each of its documents' terms."""
    records = [{"id": f"{i:03}", "text": r["text"]} for i, r in enumerate(sample_records)]
    snapshot = Snapshot(index_of(*records, {"id": "long", "text": "दिल " * 400}).path)
    analysis = snapshot.analyzer.analyze([*(r["text"] for r in records), "दिल " * 400])
    _, terms = snapshot.analyzer.letters_and_terms(analysis, np.zeros(len(records) + 1, int))
    return snapshot, [terms.row(row).tolist() for row in analysis.texts.argsort()]


def top(snapshot, query, scorer, k):
    terms = Ragged(np.array(query), np.array([0, len(query)]))
    (found,) = first_stage(snapshot, terms, np.ones(len(query)), scorer, k)
    return found[found["doc"] >= 0]


def assert_same_top(found, expected, k):
    assert found["score"] == pytest.approx(expected[found["doc"]], rel=1e-5)
    assert found["score"] == pytest.approx(np.sort(expected[expected > 0])[::-1][:k], rel=1e-5)


@pytest.mark.parametrize(("scorer", "k"), [(BM25(), 5), (BM25(1.2, 0.75), 101)])
def test_bm25_equals_bm25s(corpus, scorer, k):
    snapshot, documents = corpus
    peer = bm25s.BM25(k1=scorer.k1, b=scorer.b, method="lucene")
    peer.index([list(map(str, terms)) for terms in documents], show_progress=False)
    for terms in documents[::10]:
        query = sorted(set(terms[::7]))
        assert_same_top(top(snapshot, query, scorer, k), peer.get_scores(list(map(str, query))), k)


def test_dfr_follows_the_formula(corpus):
    snapshot, documents = corpus
    cf = Counter(term for terms in documents for term in terms)

    def f(n, m):
        return (m + 0.5) * log2(n / m) + (n - m) * log2(n)

    def score(term, terms):
        tfn = (
            800 * (terms.count(term) + 800 * (cf[term] + 1) / (cf.total() + 1)) / (len(terms) + 800)
        )
        big_f = cf[term] + 1 + tfn
        n = len(documents) + big_f
        gain = -log2((n - 1) * e) + f(n + big_f - 1, n + big_f - tfn - 2) - f(big_f, big_f - tfn)
        return gain / (tfn + 1)

    for source in documents[::20]:
        query = sorted(set(source[::7]))
        expected = [sum(score(t, terms) for t in query if t in terms) for terms in documents]
        assert_same_top(top(snapshot, query, DFR(), 30), np.array(expected), 30)


@pytest.mark.parametrize("make", [lambda: BM25(-1), lambda: BM25(b=2), lambda: DFR(0)])
def test_parameters_are_checked(make):
    with pytest.raises(LipisearchError, match="needs"):
        make()
