"""A real cluster against the embedded index."""

import json
import random
import subprocess
import sys
import time
import urllib.request

import pytest

from lipisearch import BM25, DFR, Index, LipisearchError, index_files, reindex
from lipisearch.cli.demo import SAMPLE
from lipisearch.opensearch import stage


def shown(hits):
    return [hit.to_dict() | {"score": None, "copies": len(hit.copies)} for hit in hits]


def test_hits_and_highlights_are_the_embedded_ones(remote, sample_index, sample_queries):
    found = (index.search_many(sample_queries, 2) for index in (remote, sample_index))
    for ours, theirs in zip(*found, strict=True):
        by_id = [sorted(shown(hits), key=lambda hit: hit["id"]) for hits in (ours, theirs)]
        assert by_id[0] == by_id[1] and ours[0].score == pytest.approx(theirs[0].score, rel=0.05)
    assert remote.summary() == sample_index.summary() and len(remote) == 100
    assert remote.explain("ami kal") == sample_index.explain("ami kal")
    assert remote.view("hi-verse-11", "native") == sample_index.view("hi-verse-11", "native")


@pytest.mark.parametrize(
    "query",
    [
        '"chand ki raat"',
        '"ki raat"',
        "raat -chand",
        "-hai",
        "title:barish",
        "year:2015..2018",
        "year:..2013 -script:roman",
        "dil year:2017",
        "kind:review lang:hi",
        "-kind:verse -lang:bn",
        "doctor",
        "ma",
        "baa",
        "",
        "xylophone",
    ],
)
def test_the_same_documents_pass(remote, sample_index, query, monkeypatch):
    monkeypatch.setattr(stage, "PAGE", 16)
    for options in ({}, {"prefix": True}, {"align": False}):
        ours, theirs = (index.search(query, 100, **options) for index in (remote, sample_index))
        assert sorted(hit.id for hit in ours) == sorted(hit.id for hit in theirs)


@pytest.mark.parametrize("scorer", [BM25(), DFR(model="G")])
def test_statistics_are_global(remote, url, sample_queries, scorer):
    index_files([SAMPLE / "docs.jsonl"], url, shards=1)
    runs = (x.search_many(sample_queries, scorer=scorer, align=False) for x in (remote, Index(url)))
    for three, one in zip(*runs, strict=True):
        assert one and {x.id: x.score for x in three} == pytest.approx({x.id: x.score for x in one})


def test_a_scorer_that_the_cluster_lacks_is_refused(remote):
    for scorer in (DFR(), BM25(k1=2)):
        with pytest.raises(LipisearchError, match="dfr-g"):
            remote.search("dil", scorer=scorer)


@pytest.mark.parametrize("limit", [None, 100])
def test_long_queries_respect_the_clause_limit(node, remote, rest, sample_records, limit):
    query = " ".join(record["text"] for record in sample_records)[:10_000]
    setting = "indices.query.bool.max_clause_count"
    try:
        assert rest(f"{node}/_cluster/settings", "PUT", {"transient": {setting: limit}})[0] == 200
        index = Index.open(remote.path)
        assert len(index.search(query, 300, plain=True, filters=["kind:verse"])) > 10
        assert index._snapshot.clause_limit == (64 if limit else 1024)
    finally:
        rest(f"{node}/_cluster/settings", "PUT", {"transient": {setting: None}})


def test_numbers_keep_their_order(url):
    numbers = [-1e9, -2.5, -0.0, 0.25, 3, 1e12]
    (index := Index.create(url)).add({"id": i, "text": "", "n": n} for i, n in enumerate(numbers))
    rng = random.Random(0)
    for low, high in (sorted(rng.choices(numbers, k=2)) for _ in range(12)):
        found = {int(hit.id) for hit in index.search(f"n:{low:f}..{high:f}")}
        assert found == {i for i, n in enumerate(numbers) if low <= n <= high}


def test_adding_replacing_and_deleting(url):
    index, odd = Index.create(url), ["_all", "a/../b?c#", "क" * 512]
    assert index.search("dil") == [] and index.get("a") is None
    assert index.add({"id": id, "text": "नीली पतंग"} for id in odd) == 3
    index.add([{"id": "_all", "text": "dil", "year": 1961}])
    assert {hit.id for hit in index.search("patang")} == set(odd[1:])
    assert index.get("_all") == {"id": "_all", "text": "dil", "year": 1961}
    with pytest.raises(LipisearchError, match="'x'; nothing was deleted"):
        index.delete([odd[2], "x"])
    assert index.delete([*odd[1:], "x"], missing_ok=True) == 2 and len(index) == 1
    with pytest.raises(LipisearchError, match="also that of"):
        index.add([{"id": "1", "text": "a"}] * 2)


def test_another_analyzers_index_is_refused_until_it_is_reindexed(url, rest):
    Index.create(url).add([{"id": "1", "text": "ami jani"}], lang="hi")
    meta = next(iter(json.loads(rest(f"{url}/_mapping")[1]).values()))["mappings"]["_meta"]
    meta["lipisearch"]["analyzer_fingerprint"] = "other"
    rest(f"{url}/_mapping", "PUT", {"_meta": meta})
    for use in (Index.open, lambda url: index_files([SAMPLE / "docs.jsonl"], url)):
        with pytest.raises(LipisearchError, match="lipisearch reindex"):
            use(url)
    assert reindex(url) == 1 and Index.open(url).search("ami jani")[0].lang == "hi"


def test_an_index_of_another_program_is_left_alone(url, rest):
    rest(f"{url}/_doc/1?refresh", "PUT", {"text": "theirs"})
    for use in (Index.open, reindex, lambda url: index_files([SAMPLE / "docs.jsonl"], url)):
        with pytest.raises(LipisearchError, match="not one index that lipisearch has made"):
            use(url)
    assert json.loads(rest(f"{url}/_count")[1])["count"] == 1


def test_the_commands(url, serving):
    def run(*arguments):
        command = [sys.executable, "-m", "lipisearch", *arguments, "--index", url]
        return subprocess.run(command, capture_output=True, text=True)

    assert run("search", "dil").stderr == f"lipisearch: {url}: no such index\n"
    assert run("index", SAMPLE / "docs.jsonl", "--shards", "2", "--preset", "fire-run3").stderr
    assert "hi-verse-01" in run("search", "chand ki raat").stdout
    assert run("run", SAMPLE / "topics.tsv", "-k", "2").stdout.count("\n") == 60
    assert "not on OpenSearch" in run("info").stderr
    with serving("serve", "--index", url) as address:

        def found():
            with urllib.request.urlopen(f"{address}/api/search?q=chand+ki+raat") as reply:
                return "hi-verse-01" in reply.read().decode()

        assert found() and run("delete", "hi-verse-01").returncode == 0
        time.sleep(1)
        assert not found()


@pytest.mark.parametrize("stopped", [0, 1], ids=["the manager", "the other"])
def test_searches_outlive_a_node(start_node, rest, sample_queries, stopped):
    with start_node() as first, start_node(first[0]) as second:
        url = f"{first[0]},{second[0].removeprefix('http://')}/songs"
        index_files([SAMPLE / "docs.jsonl"], url, shards=3, replicas=1)
        assert rest(f"{first[0]}/_cluster/health?wait_for_status=green&timeout=120s")[0] == 200
        rest(f"{first[0]}/songs/_refresh", "POST")
        index = Index.open(url)
        before = list(map(shown, index.search_many(sample_queries)))
        (first, second)[stopped][1].kill()
        (first, second)[stopped][1].wait()
        for each in (index, Index.open(url)):
            assert list(map(shown, each.search_many(sample_queries))) == before
