"""A real cluster against the embedded index."""

import json
import os
import pickle
import random
import signal
import subprocess
import sys
import urllib.request

import numpy as np
import pytest

from lipisearch import BM25, DFR, Index, LipisearchError, index_files, reindex
from lipisearch.cli.demo import SAMPLE
from lipisearch.indexer.analysis.analyzer import Analyzer


def shown(hits):
    return [hit.to_dict() | {"score": None, "copies": len(hit.copies)} for hit in hits]


@pytest.fixture(scope="module")
def hosted(node, ask):
    """The sample under limits that hosted clusters have: few hits a page, no expensive queries."""
    url, setting = f"{node}/hosted", "search.allow_expensive_queries"
    ask(f"{node}/_cluster/settings", "PUT", {"transient": {setting: False}})
    index_files([SAMPLE / "docs.jsonl"], url, shards=2, replicas=0)
    ask(f"{url}/_settings", "PUT", {"index.max_result_window": 16})
    yield Index.open(url)
    ask(f"{node}/_cluster/settings", "PUT", {"transient": {setting: None}})
    ask(url, "DELETE")


def test_a_low_result_window_changes_no_hit(hosted, remote, sample_queries, sample_records):
    ours, theirs = (x.search_many(sample_queries[:6], 50) for x in (Index(hosted.path), remote))
    assert list(map(shown, ours)) == list(map(shown, theirs))
    ids = [document.id for document in Index(hosted.path).documents()]
    assert sorted(ids) == sorted(record["id"] for record in sample_records)


def test_a_cluster_behind_a_path_prefix(proxy, url):
    def handle(request, body, forward):
        _, prefix, request.path = request.path.partition("/Team-1/search")
        return forward(body) if prefix else (404, b"")

    through = proxy(handle, index=url).replace("/test-", "/Team-1/search/test-")
    assert index_files([SAMPLE / "docs.jsonl"], through) == 100
    index = pickle.loads(pickle.dumps(Index.open(through + "/")))
    assert index.path == through and index.delete(["hi-verse-02"]) == 1
    assert index.search("chand ki raat")[0].id == Index(url).search("chand ki raat")[0].id
    with pytest.raises(LipisearchError, match="status 404"):
        Index.open(through.replace("Team-1", "other"))


def test_counts_follow_another_clients_changes(url):
    reader, writer = Index.create(url, shards=2), Index.open(url)
    assert reader.search("patang") == [] and not reader.refresh()
    writer.add([{"id": "0", "text": "नीली पतंग"}])
    assert [hit.id for hit in reader.search("patang")] == ["0"]
    writer.add({"id": n, "text": "লাল ঘুড়ি", "year": 1960 + n} for n in range(1, 6))
    assert len(reader.search("ghuri year:1962..")) == 4
    writer.add([{"id": "6", "text": "লাল ঘুড়ি"}])
    assert len(reader) == 7 and not reader.refresh()
    writer.add([{"id": "6", "text": "সাদা ঘুড়ি"}])
    assert reader.refresh()
    writer.delete(map(str, range(1, 7)))
    assert reader.summary() == ({"hi": 1}, {"devanagari": 1}, {})
    assert reader.explain("kal") == Index.open(url).explain("kal")


@pytest.mark.parametrize(
    "search",
    [
        lambda index: [index.search("neeli patang")],
        lambda index: [index.search("patang", filters=iter(["year:1960.."]))],
        lambda index: [index.search("year:1961"), index.search("", sort="-year")],
        lambda index: [index.search("patang", facets=(x for x in ["year"]))],
        lambda index: index.search_many(["patang", "ghuri", ""] * 30),
    ],
)
def test_the_first_search_after_another_clients_change_equals_a_new_clients(url, search):
    def outcome(index):
        try:
            return [([(x.id, x.score) for x in r], r.total, r.facets) for r in search(index)]
        except LipisearchError as error:
            return str(error)

    reader, writer, outcomes = Index.create(url, shards=2, replicas=0), Index.open(url), []
    for change in (
        lambda: writer.add([{"id": "0", "text": "नीली पतंग"}]),
        lambda: writer.add({"id": n, "text": "লাল ঘুড়ি patang", "year": 1960 + n} for n in (1, 2)),
        lambda: writer.add([{"id": "3", "text": "neeli patang", "year": 1950}]),
        lambda: writer.add([{"id": "1", "text": "neeli patang", "year": 1970}]),
        lambda: writer.delete(["2"]),
    ):
        change()
        outcomes.append(outcome(reader))
        assert outcomes[-1] == outcome(Index.open(url)) == outcome(reader)
    assert outcomes[0] != outcomes[2] != outcomes[4]


def test_a_record_with_a_lone_surrogate_does_not_spoil_an_answer(url, ask):
    index = Index.create(url, shards=1, replicas=0)
    index.add([{"id": "1", "text": "neeli patang"}])
    ask(f"{url}/_doc/foreign?refresh", "PUT", {"note": "\ud800"})
    found = index._snapshot.cluster.get(["foreign"], ["note"])
    assert [x["_source"] for x in found] == [{"note": "\ud800"}]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_has_connections_of_its_own(remote):
    transport = remote._snapshot.cluster._transport
    parents = transport._client(0)
    if not (child := os.fork()):
        os._exit(transport._client(0) is parents)
    assert os.waitpid(child, 0)[1] == 0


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
def test_the_same_documents_pass(hosted, sample_index, query):
    for options in ({}, {"prefix": True}, {"align": False}):
        ours, theirs = (index.search(query, 100, **options) for index in (hosted, sample_index))
        assert sorted(hit.id for hit in ours) == sorted(hit.id for hit in theirs)


def test_any_run_of_a_documents_words_finds_and_excludes_it(remote, sample_records):
    rng = random.Random(0)
    for record in rng.sample(sample_records, 20):
        words = record["text"].replace('"', " ").split()
        start = rng.randrange(len(words) - 2)
        phrase = '"' + " ".join(words[start : start + rng.randint(2, 5)]) + '"'
        found, others = (
            {hit.id for hit in remote.search(sign + phrase, 100)} for sign in ("", "-")
        )
        assert record["id"] in found and len(found) + len(others) == len(found | others) == 100


@pytest.mark.parametrize("scorer", [BM25(), DFR(model="G")])
def test_statistics_are_global(remote, url, sample_queries, scorer):
    index_files([SAMPLE / "docs.jsonl"], url, shards=1)
    runs = (x.search_many(sample_queries, scorer=scorer, align=False) for x in (remote, Index(url)))
    for three, one in zip(*runs, strict=True):
        assert one and {x.id: x.score for x in three} == pytest.approx({x.id: x.score for x in one})


def test_term_statistics_are_a_folders(remote, sample_index, sample_records, url):
    records = sample_records[:5]
    terms = np.unique([int(term) for x in records for term in Analyzer()(x["text"])])
    ours, theirs = (x._backend().term_statistics(terms) for x in (remote, sample_index))
    assert np.array_equal(ours, theirs) and ours[1].sum() > ours[0].sum() > len(terms)
    (index := Index.create(url, shards=2)).add(records)
    before, _ = index._backend().term_statistics(terms)
    index.add(records[:2])
    assert np.array_equal(index._backend().term_statistics(terms)[0], before)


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
        assert index._snapshot.cluster.clause_limit == (64 if limit else 1024)
    finally:
        rest(f"{node}/_cluster/settings", "PUT", {"transient": {setting: None}})


@pytest.mark.usefixtures("hosted")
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


def test_a_file_does_not_replace_another_of_its_name(url, tmp_path):
    def texts(path):
        return {document.id: document.text.strip() for document in Index(path).documents()}

    for album, text in (("album1", "नीली पतंग"), ("album2", "लाल गुब्बारा")):
        (tmp_path / album).mkdir()
        (tmp_path / album / "01.txt").write_text(text, encoding="utf-8")
    for path in (url, tmp_path / "index"):
        for album in ("album1", "album2", "album1"):
            index_files([tmp_path / album], path)
            reindex(path)
    assert len(texts(url)) == 2 and texts(url) == texts(tmp_path / "index")
    for path in (url, tmp_path / "index"):
        index_files([tmp_path / "album2"], path, replace=True)
    assert list(texts(url).values()) == ["लाल गुब्बारा"] and texts(url) == texts(tmp_path / "index")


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
    info = json.loads(run("info", "--json").stdout)
    assert (info["documents"], info["preset"], info["current"]) == (100, "fire-run3", True)
    assert {x["name"]: x["type"] for x in info["field_types"]}["year"] == "number"
    with serving("serve", "--index", url) as address:

        def found():
            with urllib.request.urlopen(f"{address}/api/search?q=chand+ki+raat") as reply:
                return "hi-verse-01" in reply.read().decode()

        assert found() and run("delete", "hi-verse-01").returncode == 0
        assert not found()


@pytest.mark.parametrize("stopped", [0, 1], ids=["the manager", "the other"])
def test_searches_outlive_a_node(start_node, rest, sample_queries, stopped, caplog):
    """It hangs first, so that the other one waits for its shards too, and then it dies."""
    with start_node() as first, start_node(first[0]) as second:
        url = f"{first[0]},{second[0].removeprefix('http://')}/songs"
        index_files([SAMPLE / "docs.jsonl"], url, shards=3, replicas=1)
        assert rest(f"{first[0]}/_cluster/health?wait_for_status=green&timeout=120s")[0] == 200
        rest(f"{first[0]}/songs/_refresh", "POST")
        index = Index.open(url)
        before = list(map(shown, index.search_many(sample_queries)))
        process = (first, second)[stopped][1]
        for stop in (lambda: process.send_signal(signal.SIGSTOP), process.kill):
            stop()
            for each in (index, Index.open(url)):
                assert list(map(shown, each.search_many(sample_queries))) == before
        if stopped:  # writes need the manager
            assert index.delete(["hi-verse-01"]) == 1 and "a replica is away" in caplog.text
