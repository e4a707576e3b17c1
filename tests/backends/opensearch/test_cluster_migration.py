"""Indexes that another version wrote, and those that OpenSearch's own tools have rewritten.

Each file in `frozen` has the definition and the sources of an index in an earlier format. Those
that are named only by a number hold the same records. Version 0.4.0 made the ones in format 1.
"""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lipisearch import DFR, Index, LipisearchError, Unavailable, index_files, reindex
from lipisearch.backends.opensearch import layout
from lipisearch.indexer import batches
from lipisearch.indexer.analysis.analyzer import Analyzer

FROZEN = json.loads((Path(__file__).parent / "frozen" / "format-1.json").read_bytes())
RECORDS = {x["id"]: json.loads(x["record"]) for x in FROZEN["documents"].values()}
EXPECTED = {
    "neeli patang": "patang",
    "choto nouko": "nouko",
    '"सुबह की चाय"': "chai",
    "ferry": "007",
    "lambe naam wala geet": "क" * 200,
    "year:1970..1980": "nouko",
    "year:..0": "007",
    "singer:rafi": "patang",
    "music_director:madan": "chai",
    "script:bengali": "nouko",
    "rafi 1961": "patang",
    "मदन": "chai",
}


@pytest.fixture
def old(url, frozen):
    return frozen(url, 1)


def assert_whole(index):
    assert len(index) == len(RECORDS) == 6
    assert {id: index.get(id) for id in RECORDS} == RECORDS
    assert {query: index.search(query)[0].id for query in EXPECTED} == EXPECTED
    langs = {document.id: document.lang for document in index.documents()}
    assert langs.keys() == RECORDS.keys() and (langs["jani"], langs["nouko"]) == ("hi", "bn")


def state(url, ask):
    """The mapping, and which write each document is from."""
    hits = ask(f"{url}/_search?seq_no_primary_term=true&_source=false")["hits"]["hits"]
    return ask(f"{url}/_mapping"), {hit["_id"]: hit["_seq_no"] for hit in hits}


def is_load(request, body):
    return "_bulk" in request.path and b'"analysis"' in body


@pytest.mark.parametrize("format", [1, 2, 3])
def test_an_earlier_format_opens_whole_and_is_migrated_once(url, frozen, ask, format):
    assert_whole(index := Index.open(old := frozen(url, format)))
    found = index.search("year:>0", facets=["singer"], sort="year")
    assert [x.id for x in found] == ["patang", "nouko"] and found.total == 2
    assert [(x.value, x.count) for x in found.facets["singer"]] == [("Asha", 1), ("Rafi", 1)]
    assert index.search("neeli patang", scorer=DFR(model="G"))[0].id == "patang"
    migrated = state(old, ask)
    assert_whole(Index.open(old))
    assert state(old, ask) == migrated
    (mapping,) = migrated[0].values()
    assert mapping["mappings"]["_meta"]["lipisearch"]["format"] == 4
    ask(f"{old}/_update_by_query?refresh", "POST")
    assert_whole(index)


def test_format_1_can_be_changed_before_it_is_opened(old, tmp_path):
    (path := tmp_path / "more.jsonl").write_text('{"id": "new", "text": "laal gubbara"}')
    assert index_files([path], old) == 1
    index = Index.open(old)
    assert index.search("लाल गुब्बारा")[0].id == "new" and index.delete(["new"]) == 1
    assert_whole(index)


def test_an_interrupted_migration_goes_on_where_it_stopped(old, proxy, ask, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_DOCS", 2)
    loads, lock, most = [], threading.Lock(), 1

    def handle(request, body, forward):
        if is_load(request, body):
            with lock:
                if len(loads) >= most:
                    return 500, b""
                loads.append(body)
        return forward(body)

    with pytest.raises(Unavailable, match="status 500"):
        Index.open(through := proxy(handle, index=old))
    most = 10
    ask(f"{old}/_refresh", "POST")
    assert_whole(Index.open(through))
    assert sum(body.count(b'"analysis"') for body in loads) == 6


def test_two_clients_migrate_at_once(old, proxy):
    both = threading.Barrier(2, timeout=60)

    def handle(request, body, forward):
        if is_load(request, body):
            both.wait()
        return forward(body)

    with ThreadPoolExecutor(2) as pool:
        for index in pool.map(Index.open, [proxy(handle, index=old)] * 2):
            assert_whole(index)


def test_a_migration_undoes_no_change_of_another_client(old, proxy):
    def handle(request, body, forward):
        if is_load(request, body):
            (other := Index.open(old)).add([{"id": "chai", "text": "shaam ki coffee"}])
            other.delete(["patang"])
        return forward(body)

    index = Index.open(proxy(handle, index=old))
    assert len(index) == 5 and index.get("patang") is None
    assert index.search("shaam ki coffee")[0].id == "chai"


@pytest.mark.parametrize("denied_by", ["write", "read_only", "read_only_allow_delete", 403, 405])
def test_a_client_that_may_only_read_searches_a_copy(old, proxy, ask, caplog, denied_by):
    def handle(request, body, forward):
        is_read = request.command == "GET" or "/_m" in request.path.replace("/_mapping", "")
        return forward(body) if is_read or isinstance(denied_by, str) else (denied_by, b"")

    def block(is_on):
        if isinstance(denied_by, str):
            ask(f"{old}/_settings", "PUT", {f"index.blocks.{denied_by}": is_on})

    before = state(old, ask)
    block(True)
    try:
        assert_whole(reader := Index.open(proxy(handle, index=old)))
    finally:
        block(False)
    assert state(old, ask) == before and caplog.text.count("with write access") == 1
    Index.open(old).delete(["patang"])
    assert len(reader) == 5 and caplog.text.count("with write access") == 1


def test_two_versions_do_not_take_an_index_from_each_other(old, monkeypatch):
    earlier = Index.open(old)
    with monkeypatch.context() as later:
        later.setattr(Analyzer, "fingerprint", lambda _: "later")
        assert_whole(Index.open(old))
    for use in (lambda: Index.open(old), lambda: earlier.search("patang")):
        with pytest.raises(LipisearchError, match=f"lipisearch reindex --index {old}"):
            use()
    assert reindex(old) == 6
    assert_whole(earlier)


def retrain(monkeypatch, code):
    real = layout.language_fingerprint
    monkeypatch.setattr(layout, "language_fingerprint", lambda x: "new" if x == code else real(x))


def test_retraining_a_language_migrates_only_its_documents(old, ask, monkeypatch):
    earlier, (_, before) = Index.open(old), state(old, ask)
    with monkeypatch.context() as later:
        retrain(later, "bn")
        assert_whole(index := Index.open(old))
        bengali = {document.id for document in index.documents() if document.lang == "bn"}
    assert {id for id, write in state(old, ask)[1].items() if write != before[id]} == bengali
    with pytest.raises(LipisearchError, match=f"lipisearch reindex --index {old}"):
        earlier.search("patang")
    assert reindex(old) == 6
    assert_whole(earlier)


def test_retraining_a_language_that_the_index_lacks_changes_nothing(url, ask, monkeypatch):
    Index.create(url).add([RECORDS["patang"]], lang="hi")
    before = state(url, ask)
    retrain(monkeypatch, "bn")
    assert Index.open(url).search('"neeli patang"')[0].id == "patang"
    assert state(url, ask) == before


def test_a_language_that_is_not_installed_is_named(old, ask):
    Index.open(old)
    edit(old, ask, "nouko", "ctx._source.language = 'as'; ctx._source.analysis.models = 'as/1'")
    for use in (Index.open, reindex):
        with pytest.raises(LipisearchError, match="language 'as', which is not installed"):
            use(old)
    assert reindex(old, lang="auto") == 6 == len(Index.open(old))


def test_a_later_format_is_refused(old, ask):
    ask(f"{old}/_mapping", "PUT", {"_meta": {"lipisearch": {"format": layout.FORMAT + 1}}})
    for use in (Index.open, reindex):
        with pytest.raises(LipisearchError, match="a newer version"):
            use(old)


def test_update_by_query_and_reindex_change_no_hit(remote, url, ask, copy, sample_queries):
    def found(index):
        queries = [*sample_queries[:5], "year:2015..2018", '"ki raat"', "kind:review lang:hi"]
        return [{x.id: x.snippet for x in hits} for hits in index.search_many(queries, 3)]

    index = Index.create(url, shards=2)
    copy(remote.path, url)
    assert found(index) == found(remote) and all(found(remote))
    assert ask(f"{url}/_update_by_query?refresh", "POST")["updated"] == 100
    assert found(index) == found(remote) and index.summary() == remote.summary()


@pytest.mark.parametrize("format", [1, 2, 3, layout.FORMAT])
@pytest.mark.parametrize("target", ["none", "ours", "format 1"])
def test_a_copy_by_reindex_opens_whole(url, frozen, ask, copy, format, target):
    old, other = frozen(url, min(format, 3)), f"{url}-copy"
    if format == layout.FORMAT:
        Index.open(old)
    if target == "ours":
        Index.create(other)
    elif target == "format 1":
        ask(other, "PUT", FROZEN["definition"])
        if format > 1:
            Index.open(other)
    assert_whole(index := Index.open(copy(old, other)))
    assert index.add([{"id": "new", "text": "laal gubbara", "price": 5}]) == 1
    assert index.search("लाल गुब्बारा price:5")[0].id == "new" and index.delete(["new"]) == 1
    assert reindex(other) == 6
    assert_whole(Index.open(other))


def test_a_copy_without_our_mapping_is_searched_as_it_is(url, ask, copy):
    """It keeps its preset, whatever its ids look like, and nothing is written to it."""
    ids = ["2020-01-01", "song", *("x" * 300 + str(n) for n in range(3))]
    Index.create(url, preset="plain", shards=1).add({"id": id, "text": "patang"} for id in ids)
    ask(f"{copy(url, f'{url}-copy')}/_settings", "PUT", {"index.max_result_window": 1})
    ask(f"{url}-copy/_settings", "PUT", {"index.blocks.write": True})
    index = Index.open(f"{url}-copy")
    assert index.preset == "plain" and index._snapshot.cluster.url == f"{url}-copy"
    assert [hit.id for hit in index.search("patang")] == sorted(ids, reverse=True)
    with pytest.raises(LipisearchError, match=r"bm25 with k1 1\.2 and b 0\.75$"):
        index.search("patang", scorer=DFR(model="G"))


def test_an_open_index_follows_its_alias_to_a_copy(node, url, ask, copy):
    name = url.rpartition("/")[2]
    Index.create(f"{url}-1", shards=1).add(RECORDS.values())
    ask(f"{url}-1/_alias/{name}", "PUT")
    index = Index.open(url)
    copy(f"{url}-1", f"{url}-2")
    swap = [
        {"remove_index": {"index": f"{name}-1"}},
        {"add": {"index": f"{name}-2", "alias": name}},
    ]
    ask(f"{node}/_aliases", "POST", {"actions": swap})
    assert {query: index.search(query)[0].id for query in EXPECTED} == EXPECTED
    assert index.delete(["chai"]) == 1 and len(index) == 5


def test_a_copy_with_our_fields_but_no_meta_keeps_its_preset(url, ask, copy):
    Index.create(url, preset="plain").add([{"id": "1", "text": "patang"}])
    (own,) = ask(url).values()
    settings = {"similarity": own["settings"]["index"]["similarity"]}
    mappings = {"properties": own["mappings"]["properties"]}
    ask(f"{url}-copy", "PUT", {"settings": settings, "mappings": mappings})
    index = Index.open(copy(url, f"{url}-copy"))
    assert index.preset == "plain" and index.search("patang", scorer=DFR(model="G"))[0].id == "1"


def test_a_copy_in_a_mapping_that_loses_terms_names_the_cure(old, ask, copy):
    Index.open(old)
    strings = {"match_mapping_type": "string", "mapping": {"type": "keyword"}}
    ask(f"{old}-copy", "PUT", {"mappings": {"dynamic_templates": [{"strings": strings}]}})
    with pytest.raises(LipisearchError, match=r"`Index.create\(url\)`.* `_reindex`"):
        Index.open(copy(old, f"{old}-copy"))
    Index.create(f"{old}-cured")
    assert_whole(Index.open(copy(f"{old}-copy", f"{old}-cured")))


def edit(url, ask, id, script):
    body = {"query": {"ids": {"values": [id]}}, "script": script}
    assert ask(f"{url}/_update_by_query?refresh", "POST", body)["updated"] == 1


def test_a_record_that_a_script_has_edited_is_searched_after_reindex(old, ask):
    index = Index.open(old)
    edit(old, ask, "chai", "ctx._source.record = ctx._source.record.replace('thandi ho', 'ubal')")
    assert index.get("chai")["text"] == "subah ki chai ubal gayi"
    assert index.search("subah ki chai")[0].id == "chai" and reindex(old) == 6
    assert index.search("उबल")[0].snippet == "subah ki chai ubal gayi"


@pytest.mark.parametrize("packed", ["null", "'AAAA'", "ctx._source.analysis.packed.substring(8)"])
def test_a_damaged_analysis_names_its_cure(old, ask, packed):
    index = Index.open(old)
    edit(old, ask, "chai", f"ctx._source.analysis.packed = {packed}")
    with pytest.raises(LipisearchError, match="document 'chai'; `lipisearch reindex"):
        index.search("chai")
    assert index.get("chai") == RECORDS["chai"] and reindex(old) == 6
    assert_whole(index)


@pytest.mark.parametrize("record", ["'{'", "'[]'", "null", "5", """'{"id": "other"}'"""])
def test_a_damaged_record_is_named_and_spares_the_others(old, ask, record):
    index, lost = Index.open(old), []
    edit(old, ask, "chai", f"ctx._source.record = {record}")
    for use in (lambda: index.get("chai"), lambda: list(index.documents()), lambda: reindex(old)):
        with pytest.raises(LipisearchError, match=r"'chai' cannot be read.* Delete it"):
            use()
    assert reindex(old, on_bad=lost.append) == 5 and len(lost) == 1
    assert "chai" not in [hit.id for hit in index.search("chai")] and len(index) == 5
    assert index.add([RECORDS["chai"]]) == 1
    assert_whole(index)


def test_another_programs_document_is_named_and_left_alone(old, ask, caplog):
    ask(f"{old}/_doc/theirs?refresh", "PUT", {"id": "theirs"})
    index = Index.open(old)
    assert len(index) == 6 == len(index.search("-year:1"))
    assert caplog.text.count("Not searched") == 1 and "'theirs'" in caplog.text
    assert ask(f"{old}/_doc/theirs")["_source"] == {"id": "theirs"}
