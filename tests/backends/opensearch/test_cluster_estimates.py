"""The default search on shards that count as large, against the exact one on the same cluster."""

import json

import pytest

from lipisearch import DFR, RM3, Index, Settings, Unavailable
from lipisearch.backends.opensearch import estimating

EXACT = {"settings": Settings(postings_budget=0)}
LINE = "thandi chai ke do pyale"


@pytest.fixture(autouse=True)
def large_shards(monkeypatch):
    monkeypatch.setattr(estimating, "FEWEST_PER_SHARD", 10)


@pytest.fixture
def watched(proxy, remote):
    """The sample, and a list that gets the sizes of each request's scored searches."""
    sizes = []

    def handle(request, body, forward):
        if b'"_score"' in (body or b""):
            searches = map(json.loads, body.splitlines()[1::2])
            sizes.append([search["size"] for search in searches if "sort" in search])
        return forward(body)

    return Index.open(proxy(handle, index=remote.path)), sizes


def scored(hits):
    return [(hit.id, hit.score) for hit in hits]


def test_only_an_unsettled_query_fetches_all_its_candidates(watched):
    index, sizes = watched
    assert index.search(LINE, 2)[0].id in ("hi-verse-01", "hi-verse-11")
    assert sizes == [[24], [10]]  # the candidates, and their copies
    sizes.clear()
    assert all(index.search_many([LINE, "dil", "chhat par akele baithe hain"], 2))
    assert sizes == [[24, 24, 24], [200], [10] * 3]
    sizes.clear()
    assert index.search(LINE, 2, **EXACT) and sizes == [[200], [10]]


def test_the_best_hits_are_the_exact_ones(remote, sample_queries):
    found = (remote.search_many(sample_queries, 2, **options) for options in ({}, EXACT))
    for ours, exact in zip(*found, strict=True):
        assert ours[0].id in [hit.id for hit in exact] and exact[0].id in [hit.id for hit in ours]


@pytest.mark.parametrize("condition", ["", "kind:verse", "-barish"])
def test_no_hit_is_lost_and_a_larger_k_only_adds_hits(remote, sample_queries, condition):
    queries = [f"{x} {condition}" for x in (*sample_queries[:8], "ki raat hai chhat par")]
    deep, exact = (remote.search_many(queries, 100, **x) for x in ({}, EXACT))
    assert max(map(len, deep)) > 24
    assert [sorted(x.id for x in hits) for hits in deep] == [
        sorted(x.id for x in hits) for hits in exact
    ]
    for k in (3, 30):
        shallow = remote.search_many(queries, k)
        assert list(map(scored, shallow)) == [scored(hits)[:k] for hits in deep]


def test_a_query_gets_the_same_hits_alone_and_in_a_batch(remote, sample_queries):
    queries = [*sample_queries[:6], "dil", "xylophone"]
    together = remote.search_many(queries, 30)
    assert [scored(remote.search(query, 30)) for query in queries] == list(map(scored, together))


@pytest.mark.parametrize(
    "options", [{"align": False}, {"scorer": DFR(model="G")}, {"feedback": RM3()}]
)
def test_the_baselines_and_feedback_stay_exact(watched, options):
    index, sizes = watched
    assert index.search(LINE, 30, **options) and not any(24 in x for x in sizes)


def test_a_low_result_window_changes_no_hit(remote, url, ask, copy, sample_queries):
    index = Index.create(url, shards=3, replicas=0)
    copy(remote.path, url)
    before = list(map(scored, index.search_many([*sample_queries[:6], "dil"], 50)))
    ask(f"{url}/_settings", "PUT", {"index.max_result_window": 7})
    assert list(map(scored, index.search_many([*sample_queries[:6], "dil"], 50))) == before


@pytest.mark.parametrize("size", [24, 200, 10])
def test_a_fault_in_any_round_is_retried_or_raised(proxy, remote, size):
    faults, queries = [{"status": 429, "error": {"type": "rejected_execution"}}], [LINE, "dil"]

    def handle(request, body, forward):
        status, reply = forward(body)
        if faults and b'"size":%d,' % size in (body or b""):
            *others, last = json.loads(reply)["responses"]
            reply = {"responses": [*others, last | faults.pop()]}
        return status, reply

    index = Index.open(proxy(handle, index=remote.path))
    ours, theirs = (list(map(scored, x.search_many(queries))) for x in (index, remote))
    assert ours == theirs and not faults
    faults.append({"timed_out": True})
    with pytest.raises(Unavailable, match="timed out"):
        index.search_many(queries)


def test_a_settled_query_takes_two_requests(proxy, remote):
    requests = []
    index = Index.open(proxy(lambda _, x, ask: requests.append(x) or ask(x), index=remote.path))
    index.search(LINE, 2)  # this reads the fields' values, and the frequencies of its words
    requests.clear()
    assert index.search(LINE, 2) and len(requests) == 2
