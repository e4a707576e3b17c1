"""The first stage within a budget of postings, against the exact one and against other builds."""

import random

import numba
import numpy as np
import pytest

from lipisearch import BM25, DFR, Index, Settings
from lipisearch.backends.local import first_stage
from lipisearch.backends.local.first_stage import LocalFirstStage
from lipisearch.indexer import batches
from lipisearch.indexer.analysis.terms import KIND_SHIFT, TITLE
from lipisearch.indexer.store import builder
from lipisearch.queries.analysis import analyze
from lipisearch.retrieval.candidates import ids_of
from lipisearch.retrieval.lexical import budget

DOCS = 1500
TIGHT = Settings(postings_budget=0.01, depth=12, first_depth=6)
EXACT = TIGHT._replace(postings_budget=0.0)


@pytest.fixture(scope="module")
def records(sample_records):
    """The sample's lines, recombined. Some documents are equal, and ids differ in length."""
    rng = random.Random(0)
    lines = [line for x in sample_records for line in x["text"].splitlines() if line.strip()]
    texts = ["\n".join(rng.choices(lines, k=rng.randint(1, 5))) for _ in range(DOCS // 2)]
    return [
        {"id": str(i) * (1 + i % 3), "text": rng.choice(texts), "shelf": f"s{rng.randrange(30)}"}
        for i in range(1000, 1000 + DOCS)
    ]


@pytest.fixture(scope="module")
def fresh(records, index_of):
    return index_of(*records)


@pytest.fixture(scope="module")
def segmented(records, tmp_path_factory):
    index, shuffled = Index.create(tmp_path_factory.mktemp("parts")), records.copy()
    random.Random(1).shuffle(shuffled)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(builder, "MAX_DOCS", 350)
        patch.setattr(batches, "BATCH_DOCS", 50)
        index.add([*shuffled, {"id": "gone", "text": records[0]["text"]}])
        index.delete(["gone"])
    assert len(index._snapshot.segments) > 3
    return index


@pytest.fixture(scope="module")
def queries(records, sample_queries):
    rng = random.Random(2)
    texts = [rng.choice(records)["text"].split() for _ in range(40)]
    parts = [x[rng.randrange(len(x)) :][: rng.choice([1, 2, 4, 30])] for x in texts]
    return [*sample_queries, *map(" ".join, parts), "the rain and the moon", "zzzz"]


@pytest.fixture(params=["packed", "unpacked"])
def lists(request, monkeypatch):
    """A large index leaves the terms that are beyond the budget packed."""
    monkeypatch.setattr(first_stage, "_FEW_DOCS", DOCS * (request.param == "unpacked"))


def ranking(lists):
    return [[(hit.id, hit.score) for hit in hits] for hits in lists]


def stage_of(index, queries, share=1.0):
    snapshot = index._snapshot
    kept = [x.store.ids.astype("S4").astype(int) % 100 < 100 * share for x in snapshot.segments]
    terms = analyze(queries, snapshot, Settings()).terms
    stage = LocalFirstStage(snapshot, kept, terms, BM25())
    stage.budget = TIGHT.postings_budget
    return stage


def scores_of(found, index):
    rows = zip(ids_of(found, index._snapshot.segments), found["score"].tolist(), strict=True)
    return [dict(zip(ids, scores, strict=False)) for ids, scores in rows]


@pytest.mark.parametrize("share", [1, 0.3, 0.02])
@pytest.mark.parametrize("k", [1, 12, 300])
def test_candidates_have_exact_scores_and_are_as_many(segmented, queries, k, share):
    found, is_estimate = stage_of(segmented, queries, share).likely_best(k)
    every = scores_of(stage_of(segmented, queries, share).best(DOCS), segmented)
    for own, exact, may_differ in zip(scores_of(found, segmented), every, is_estimate, strict=True):
        assert own.items() <= exact.items() and len(own) == min(k, len(exact))
        assert list(own) == [id for id in exact if id in own]
        assert may_differ or list(own) == list(exact)[:k]


def test_a_tight_budget_reads_few_postings_and_finds_the_best(fresh, queries):
    """Without this, the other tests could pass because all postings are read."""
    stage = stage_of(fresh, queries)
    df = stage._lists().df
    estimates = budget.within_budget(stage._terms.values, df, stage._scoring, DOCS, stage.budget)
    assert estimates.is_used.mean() > 0.7 and df[estimates.is_read].sum() < df.sum() / 2
    found, exact = stage.likely_best(12).found["score"], stage.best(12)["score"]
    assert (found != exact).any() and (found[:, 0] == exact[:, 0]).mean() > 0.9


@pytest.mark.parametrize("condition", ["", " shelf:s1|s2|s3|s4|s5|s6", " -chand", " shelf:s7"])
def test_hits_depend_on_neither_segments_nor_k(fresh, segmented, queries, lists, condition):
    queries = [query + condition for query in queries]
    every = ranking(fresh.search_many(queries, 150, settings=TIGHT))
    for k in (1, 10, 13, 40, 150):
        found = ranking(segmented.search_many(queries, k, settings=TIGHT))
        assert found == [hits[:k] for hits in every]
    assert all(len(dict(hits)) == len(hits) for hits in every)


def test_hits_depend_on_neither_batches_nor_threads(segmented, queries, lists, monkeypatch):
    singly = ranking(segmented.search(query, settings=TIGHT) for query in queries)
    assert ranking(segmented.search_many(queries, settings=TIGHT)) == singly
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 3)
    monkeypatch.setattr(type(segmented._snapshot), "candidates_per_batch", 100)
    assert ranking(segmented.search_many(queries, settings=TIGHT)) == singly


@pytest.mark.parametrize("condition", ["", " shelf:s7", " script:devanagari"])
def test_no_document_with_a_word_of_the_query_is_lost(segmented, queries, lists, condition):
    queries = [query + condition for query in queries]
    found, exact = (segmented.search_many(queries, DOCS, settings=x) for x in (TIGHT, EXACT))
    for hits, expected in zip(found, exact, strict=True):
        by_words = expected[TIGHT.depth + TIGHT.copies :]  # the first may merely align
        assert {hit.id for hit in by_words} <= {hit.id for hit in hits}


def test_pages_follow_each_other_and_agree_with_the_total(segmented, queries):
    for query in queries[::6]:
        every = segmented.search(query, 45, settings=TIGHT)
        pages = [segmented.search(query, 15, offset=x, settings=TIGHT) for x in (0, 15, 30)]
        assert [hit.id for page in pages for hit in page] == [hit.id for hit in every]
        assert {page.total for page in pages} == {every.total}


@pytest.mark.parametrize("options", [{"align": False}, {"scorer": DFR()}])
def test_other_rankings_stay_exact(segmented, queries, options):
    found, exact = (segmented.search_many(queries, settings=x, **options) for x in (TIGHT, EXACT))
    assert ranking(found) == ranking(exact)


def test_other_presets_stay_exact(records, queries, tmp_path):
    (index := Index.create(tmp_path, preset="fire-run3")).add(records[:300])
    found, exact = (index.search_many(queries, settings=x, align=True) for x in (TIGHT, EXACT))
    assert ranking(found) == ranking(exact)


def test_a_common_name_is_read_beside_rare_grams(index_of, records):
    sung = [x | {"singer": "Usha Nadkarni" if i % 3 else "Ravi"} for i, x in enumerate(records)]
    rare = [{"id": f"r{i}", "text": f"nadkarnika {i}"} for i in range(200)]
    hits = index_of(*sung, *rare).search("usha nadkarni", settings=TIGHT)
    assert [hit.metadata.get("singer") for hit in hits] == ["Usha Nadkarni"] * 10


def test_a_common_name_does_not_crowd_out_the_document_of_that_title(index_of, records):
    sung = [x | {"singer": "Usha" if i % 3 else "Ravi"} for i, x in enumerate(records)]
    titled = {"id": "titled", "title": "Usha", "text": records[0]["text"] * 4, "singer": "Ravi"}
    assert index_of(*sung, titled).search("usha", settings=TIGHT)[0].id == "titled"


def test_only_a_short_query_has_all_its_title_terms_read(index_of, records):
    index = index_of(*(x | {"title": "है की"} for x in records[:600]), *records[600:])
    for query, is_short in ("है की", True), ("है की बारिश में भीगी सड़क पर अकेले बैठे हैं", False):
        stage = stage_of(index, [query])
        terms, df = stage._terms.values, stage._lists().df
        estimates = budget.within_budget(terms, df, stage._scoring, DOCS, stage.budget)
        is_common_title = (terms >> KIND_SHIFT == TITLE) & (df == 600)
        assert (
            estimates.is_used[0] and estimates.is_read[is_common_title].tolist() == [is_short] * 2
        )


@pytest.mark.parametrize("seed", range(5))
def test_the_cheapest_terms_use_up_the_budget(seed):
    rng = np.random.default_rng(seed)
    costs, df = rng.integers(0, 1 << 31, 50).astype(np.int32), rng.integers(0, 1000, 50)
    order, limit = costs.argsort(), rng.uniform(1, df.sum())
    last = order[df[order].cumsum().searchsorted(limit)]
    assert budget._highest_cost(costs, df, limit) == costs[last]
