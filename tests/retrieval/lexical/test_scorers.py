"""Scores against those of Lucene 4.10, bm25s and rank-bm25."""

import os
import shutil
import subprocess
from pathlib import Path

import bm25s
import numpy as np
import pytest
import rank_bm25

from lipisearch import BM25, DFR, Index, LipisearchError
from lipisearch.indexer.analysis.analyzer import Analyzer

LUCENE = [Path(f"/usr/share/java/lucene-{x}-4.10.4.jar") for x in ("core", "analyzers-common")]
HAS_LUCENE = shutil.which("javac") and all(jar.exists() for jar in LUCENE)
QUERIES = ["chand ki raat", "dil dil दिल की बात", "बारिश में भीगी सड़क", "the train was late", "zzz"]


class Corpus:
    """An index of the sample, and the terms of its documents and of the queries, as strings."""

    def __init__(self, folder, records, preset):
        texts = [record["text"] for record in records] + ["दिल की बात " * 200]
        self.index = Index.create(folder / "index", preset=preset)
        self.index.add(({"id": f"{i:03}", "text": t} for i, t in enumerate(texts)), lang="hi")
        self.documents, self.queries = map(Analyzer(preset, "hi").many, (texts, QUERIES))

    def scores(self, scorer):
        """By query and document."""
        scores = np.zeros((len(QUERIES), len(self.documents)))
        for row, hits in zip(
            scores, self.index.search_many(QUERIES, 999, scorer=scorer), strict=True
        ):
            row[[int(hit.id) for hit in hits]] = [hit.score for hit in hits]
        assert np.count_nonzero(scores) > 3
        return scores


@pytest.fixture(params=["fire-run1", "fire-run2", "fire-run3", "fire-run4"])
def corpus(request, tmp_path, sample_records):
    return Corpus(tmp_path, sample_records, request.param)


@pytest.mark.parametrize("scorer", [BM25(), BM25(1.2, 0.75), BM25(2, 0)])
def test_bm25_equals_bm25s(corpus, scorer):
    peer = bm25s.BM25(k1=scorer.k1, b=scorer.b, method="lucene")
    peer.index(corpus.documents, show_progress=False)
    expected = [peer.get_scores(query or ["none"]) for query in corpus.queries]
    assert corpus.scores(scorer) == pytest.approx(np.array(expected), rel=1e-5)


def test_bm25_equals_rank_bm25_but_for_its_idf_and_a_constant(corpus):
    """Its idf lacks Lucene's `1 +` inside the logarithm, and its scores have a factor k1 + 1."""
    peer = rank_bm25.BM25Okapi(corpus.documents, k1=1.2, b=0.75)
    for term in peer.idf:
        df = sum(term in counts for counts in peer.doc_freqs)
        theirs = np.log((len(corpus.documents) - df + 0.5) / (df + 0.5))
        assert theirs < 0 or peer.idf[term] == pytest.approx(theirs)
        peer.idf[term] = np.logaddexp(0, theirs)
    expected = np.array([peer.get_scores(query) for query in corpus.queries]) / 2.2
    assert corpus.scores(BM25(1.2, 0.75)) == pytest.approx(expected, rel=1e-5)


@pytest.mark.skipif(
    not (HAS_LUCENE or os.environ.get("REQUIRE_LUCENE")),
    reason="needs a JDK and Debian's liblucene4.10-java",
)
@pytest.mark.parametrize("scorer", [None, DFR(250, "G")])
def test_dfr_equals_lucene_given_its_rounded_lengths(corpus, scorer, tmp_path):
    for name, rows in (("documents", corpus.documents), ("queries", corpus.queries)):
        (tmp_path / name).write_text("".join(" ".join(terms) + "\n" for terms in rows))
    model = [scorer.model, str(scorer.mu)] if scorer else ["BE", "800"]
    program = ["-cp", ":".join(map(str, LUCENE)), Path(__file__).with_name("LuceneScores.java")]
    out = subprocess.check_output(["java", *program, *model, "documents", "queries"], cwd=tmp_path)
    queries, docs, scores, lengths = np.loadtxt(out.decode().splitlines()).T
    expected = np.zeros((len(QUERIES), len(corpus.documents)))
    expected[queries.astype(int), docs.astype(int)] = scores

    (segment,) = corpus.index._snapshot.segments
    rounded = segment.postings.lengths.astype(np.float32)
    assert corpus.scores(scorer) == pytest.approx(expected, rel=0.2)
    rounded[docs.astype(int)] = lengths
    segment.postings = segment.postings._replace(lengths=rounded)
    del segment._float_lengths, segment.addresses  # they were made from the old ones
    assert corpus.scores(scorer) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    "make", [lambda: BM25(-1), lambda: BM25(b=2), lambda: DFR(0), lambda: DFR(model="P")]
)
def test_parameters_are_checked(make):
    with pytest.raises(LipisearchError, match="needs"):
        make()
