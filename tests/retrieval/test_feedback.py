"""RM3 and Bo1, against obvious versions of Anserini's and Terrier's, and against Anserini."""

import importlib.util
import json
import random
import subprocess
import sys
from collections import Counter
from math import log2

import pytest

from lipisearch import BM25, RM3, Analyzer, Bo1, Index, LipisearchError, export
from lipisearch.indexer.analysis.presets import PRESETS

WORDS = [a + b + c for a in "kgtdpmn" for b in ("aa", "i", "u", "o") for c in "lrsn"]


def collection(folder, preset, seed=0):
    """Texts of a few words each, with frequencies that seldom tie."""
    rng = random.Random(seed)
    texts = {
        f"d{n}": " ".join(w for w in rng.sample(WORDS, 8) for _ in range(rng.randint(1, 4)))
        for n in range(120)
    }
    index = Index.create(folder, preset=preset)
    for part in (list(texts)[:70], list(texts)[70:]):
        index.add(({"id": id, "text": texts[id]} for id in part), lang="hi")
    return index, {id: Counter(map(int, Analyzer(preset, "hi")(x))) for id, x in texts.items()}


def best(weights, count):
    return dict(sorted(weights.items(), key=lambda item: (-item[1], item[0]))[:count])


def rm3(model, query, hits, docs):
    df, relevance = Counter(term for tf in docs.values() for term in tf), Counter()
    for hit in hits:
        kept = best({t: n for t, n in docs[hit.id].items() if df[t] <= len(docs) / 10}, model.terms)
        relevance.update({term: hit.score * n / sum(kept.values()) for term, n in kept.items()})
    relevance, own = best(relevance, model.terms), model.query_weight
    mixed = Counter({term: own * n / query.total() for term, n in query.items()})
    mixed.update({term: (1 - own) * x / sum(relevance.values()) for term, x in relevance.items()})
    return mixed


def bo1(model, query, hits, docs):
    def score(tf, cf):
        f = cf / len(docs)
        return tf * log2((1 + f) / f) + log2(1 + f)

    tf, cf = sum((docs[hit.id] for hit in hits), Counter()), sum(docs.values(), Counter())
    shared = (
        t for t in tf if t in query or sum(t in docs[hit.id] for hit in hits) >= min(2, len(hits))
    )
    scores = best({term: score(tf[term], cf[term]) for term in shared}, model.terms)
    most = tf[next(iter(scores))]
    mixed = Counter({term: n / max(query.values()) for term, n in query.items()})
    mixed.update({term: value / score(most, most) for term, value in scores.items()})
    return mixed


def bm25(query, docs):
    df, mean = (
        Counter(t for tf in docs.values() for t in tf),
        sum(map(Counter.total, docs.values())) / len(docs),
    )
    scores = Counter()
    for id, tf in docs.items():
        for term in query.keys() & tf.keys():
            idf = log2(1 + (len(docs) - df[term] + 0.5) / (df[term] + 0.5))
            scores[id] += query[term] * idf * tf[term] / (tf[term] + 0.4 + 0.6 * tf.total() / mean)
    return scores


def over_the_best(scores):
    return {id: score / max(scores.values()) for id, score in scores.items()}


@pytest.mark.parametrize("preset", ["plain", "fire-run2"])
def test_feedback_equals_the_obvious_version(tmp_path, preset):
    index, docs = collection(tmp_path, preset)
    queries = [f"{a} {b} {a}" for a, b in zip(WORDS[::30], WORDS[5::30], strict=True)]
    models = [(RM3(), rm3), (RM3(4, 6, 0.3), rm3), (Bo1(), bo1), (Bo1(1, 5), bo1), (Bo1(8, 3), bo1)]
    for model, obvious in models:
        found = index.search_many(queries, 120, scorer=BM25(1, 0.6), feedback=model)
        for text, hits in zip(queries, found, strict=True):
            first = index.search(text, model.docs, scorer=BM25(1, 0.6))
            query = obvious(model, Counter(map(int, Analyzer(preset, "hi")(text))), first, docs)
            expected = over_the_best(bm25(query, docs))
            assert over_the_best({x.id: x.score for x in hits}) == pytest.approx(expected, rel=1e-4)


ANSERINI = """
import json, sys
from pyserini.index.lucene import LuceneIndexer
from pyserini.search.lucene import LuceneSearcher
indexer = LuceneIndexer(args=["-index", "lucene", "-storeDocvectors"])
indexer.add_batch_raw(open("exported/docs/docs.jsonl").read().splitlines())
indexer.close()
searcher = LuceneSearcher("lucene")
searcher.set_bm25(1, 0.6)
searcher.set_rm3(fb_terms=40, fb_docs=5, original_query_weight=0.4)
topics = dict(line.split("\\t") for line in open("exported/topics.tsv"))
run = {q: {hit.docid: hit.score for hit in searcher.search(x, 120)} for q, x in topics.items()}
json.dump(run, open("run.json", "w"))
"""


def test_rm3_agrees_with_anserini(tmp_path, need):
    """No term is cut, since Anserini breaks ties in its own way. Lengths under 40 are exact."""
    need(importlib.util.find_spec("pyserini"), "the peers extra, and Java 21")
    index, _ = collection(tmp_path / "index", "plain")
    topics = {a: f"{a} {b}" for a, b in zip(WORDS[::20], WORDS[3::20], strict=True)}
    export(index, tmp_path / "exported", topics)
    subprocess.run([sys.executable, "-c", ANSERINI], cwd=tmp_path, check=True)
    for qid, theirs in json.loads((tmp_path / "run.json").read_text()).items():
        hits = index.search(topics[qid], 120, scorer=BM25(1, 0.6), feedback=RM3(5, 40, 0.4))
        ours = over_the_best({hit.id: hit.score for hit in hits})
        assert ours == pytest.approx(over_the_best(theirs), abs=2e-3)


@pytest.mark.parametrize("model", [RM3(), Bo1()])
@pytest.mark.parametrize("preset", PRESETS)
def test_feedback_finds_a_document_without_the_querys_words(tmp_path, preset, model):
    index = Index.create(tmp_path, preset=preset)
    shared = "किसान खेत फसल"
    texts = [f"बारिश मौसम {shared}", f"{shared} बारिश मौसम", shared, *["दूध दही घी"] * 40]
    index.add({"id": n, "text": text} for n, text in enumerate(texts))
    assert "2" not in [hit.id for hit in index.search("बारिश मौसम")]
    model = type(model)(docs=2, terms=200)
    assert [hit.id for hit in index.search("बारिश मौसम", feedback=model)][2:] == ["2"]


def test_english_hits_give_english_stems(index_of):
    texts = ["the farmers harvested after the monsoon"] * 2 + ["a farmer is harvesting"]
    index = index_of(*texts, *["there is nothing else to say"] * 40)
    assert "2" in [hit.id for hit in index.search("monsoon", feedback=RM3())]


@pytest.mark.parametrize("model", [RM3(), Bo1()])
def test_results_depend_on_neither_k_nor_the_batch(sample_index, sample_queries, model):
    queries = [*sample_queries[:8], "", "???", "zzzzqx"]
    found = sample_index.search_many(queries, 50, feedback=model)
    assert found[-3:-1] == [[], []]
    for query, hits in zip(queries, found, strict=True):
        (alone,) = sample_index.search_many([query], 2, feedback=model)
        assert [(x.id, x.score) for x in alone] == [(x.id, x.score) for x in hits[:2]]


def test_all_weight_on_the_query_changes_nothing(sample_index, sample_queries):
    queries = [*sample_queries, "रात", "বৃষ্টি"]
    plain, same = (
        [
            [(x.id, x.score) for x in hits]
            for hits in sample_index.search_many(queries, feedback=model)
        ]
        for model in (None, RM3(query_weight=1))
    )
    assert plain == same


def test_conditions_hold_for_the_second_search(sample_index):
    hits = sample_index.search("raat -chaand script:devanagari", 100, feedback=RM3())
    assert {hit.script for hit in hits} == {"devanagari"}
    assert not any("चाँद" in hit.document["text"] for hit in hits)


@pytest.mark.parametrize(
    "parameters", [{"docs": 0}, {"terms": 10**6}, {"docs": 2.5}, {"query_weight": float("nan")}]
)
def test_bad_parameters_are_refused(parameters):
    with pytest.raises(LipisearchError, match="from"):
        RM3(**parameters)
