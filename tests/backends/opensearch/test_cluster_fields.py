"""Typed fields on a real cluster, against a folder that is given the same changes."""

import json
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from lipisearch import Index, LipisearchError, reindex
from lipisearch.indexer.fields import catalog

SONGS = [
    {"film": "Aandhi", "singer": "Lata, Kishore", "year": 1975, "day": "2020-01-02", "code": "007"},
    {"film": "Sholay", "singer": ["Rafi", "Asha"], "year": 1975, "day": "2020-02-02", "code": "7"},
    {"film": "Guide", "singer": "Mohammed Aziz", "year": 1965, "day": "2021-03-04", "code": "A+"},
    {"film": "Milan", "singer": "Mukesh", "year": 1967, "price": "1,200", "code": "A-"},
    {"film": "Roja", "singer": "A.R. Rahman", "year": 1992, "price": 999.5, "code": 10**18 + 1},
    {"film": "गाइड", "singer": "मोहम्मद रफ़ी", "year": 1960, "price": -3, "code": 10**18 + 2},
]
TEXTS = ["नीली पतंग", "लाल गुब्बारा", "सुबह की चाय", "छोटी नाव", "नीली पतंग उड़ी", "शाम का दीया"]
RECORDS = [{"id": str(n), "text": TEXTS[n]} | song for n, song in enumerate(SONGS)]


@pytest.fixture
def both(url, tmp_path):
    return Index.create(url, shards=2), Index.create(tmp_path / "index")


@pytest.fixture(scope="module")
def songs(node, tmp_path_factory, ask):
    both = Index.create(f"{node}/test-songs", shards=2), Index.create(tmp_path_factory.mktemp("x"))
    for index in both:
        index.add(RECORDS)
    yield both
    ask(both[0].path, "DELETE")


def ids(index, query, **options):
    return "".join(sorted(hit.id for hit in index.search(query, 100, **options)))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("film:andhi", "0"),
        ("singer:kishor", "0"),
        ('singer:"AR Rahman"', "4"),
        ('singer:"mohammed rafi"', "15"),
        ("singer:rafi|mukesh", "135"),
        ("singer:rafi OR singer:mukesh", "135"),
        ("-singer:rafi year:<1970", "23"),
        ("year:>1990", "4"),
        ("year:1960-1969", "235"),
        ("day:2020-02-02", "1"),
        ("day:2020-01-01..2020-12-31", "01"),
        ("code:007", "0"),
        ("code:A+", "2"),
        (f"code:{10**18 + 1}", "4"),
        ("price:1000..", "3"),
        ("year:" + "|".join(map(str, range(1720, 1966))), "25"),
    ],
)
def test_filters(songs, query, expected):
    assert [ids(index, query) for index in songs] == [expected, expected]


@pytest.mark.parametrize(
    ("query", "first"),
    [("sholay songs", "1"), ("neeli patang roja", "4"), ("neeli patang आंधी", "0"), ("1967", "3")],
)
def test_a_plain_query_finds_names(songs, query, first):
    ours, theirs = (index.search(query)[0] for index in songs)
    assert ours.id == first and ours.query_parts == theirs.query_parts
    assert ours.metadata_highlights == theirs.metadata_highlights != {}


def test_types_and_weights_reach_other_clients_and_outlive_copies(both, url, copy):
    (writer, folder), reader = both, Index.open(url)
    for index in both:
        index.add(RECORDS)
    assert reader.fields() == folder.fields() and reader.search("sholay")[0].id == "1"
    for index in both:
        index.set_fields(types={"year": "code"})
        index.set_fields(weights={"film": 0})
        with pytest.raises(LipisearchError, match="did you mean 'film'"):
            index.set_fields(types={"flim": "name"})
    assert reindex(url) == len(reader) == len(list(reader.documents())) == len(RECORDS)
    for index in (reader, Index.open(copy(url, f"{url}-copy"))):
        assert index.fields() == folder.fields() and ids(index, "sholay") == ids(folder, "sholay")
        assert ids(index, "-year:1") == "012345" and index.get("\tchoices/0") is None
    assert writer.delete(["\tchoices/0"], missing_ok=True) == 0


def test_no_choice_is_lost_between_clients(url):
    Index.create(url).add([{"id": "1", "text": ""} | {f"f{n}": n for n in range(6)}])
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: Index(url).set_fields(types={f"f{n}": "code"}), range(6)))
    assert [field.type for field in Index(url).fields()] == ["code"] * 6


def test_thousands_of_fields_leave_the_mapping_as_it_is(both, url, ask):
    before = ask(f"{url}/_mapping")
    records = [
        {"id": str(n), "text": "patang"} | {f"key {n}.{i}": f"Name {i}" for i in range(100)}
        for n in range(30)
    ]
    for index in both:
        index.add(records)
    assert ask(f"{url}/_mapping") == before and both[0].summary() == both[1].summary()
    assert len(both[0].summary().fields) == 3000 and ids(both[0], "key_7.99:name") == "7"


def name(number):
    letters = (f"{'bkmprstv'[int(digit)]}{'aiu'[i % 3]}" for i, digit in enumerate(f"{number:05o}"))
    return "".join(letters).title()


@pytest.fixture
def watched(proxy, url):
    """An index, and a list that gets each value's keyword as the cluster sends it."""
    values = []

    def handle(request, body, forward):
        status, reply = forward(body)
        if b'"field":"analysis.values.keyword"' in (body or b""):
            pages = (x["aggregations"]["page"] for x in json.loads(reply)["responses"])
            values.extend(bucket["key"] for page in pages for bucket in page["buckets"])
        return status, reply

    return Index.create(proxy(handle, index=url), shards=2), values


def test_distinct_values_follow_changes_and_are_read_only_where_they_change(watched, url):
    (reader, values), writer, rng = watched, Index.open(url), random.Random(0)
    singers = {str(n): [name(n), name(n // 50)] for n in range(3000)}
    writer.add({"id": id, "text": "", "singer": x} for id, x in singers.items())

    def check():
        values.clear()
        table = reader._backend().fields.values("singer")
        counts = Counter(singer for row in singers.values() for singer in set(row))
        assert dict(zip(table.texts, table.counts.tolist(), strict=True)) == counts
        reader.search(name(7))
        return len(values)

    assert check() >= 3000 and check() == 0
    for step in range(6):
        id = rng.choice(sorted(singers))
        if step % 2:
            del singers[id]
            writer.delete([id])
        else:
            singers[id] = [name(5000 + step), name(3)]
            (reader if step else writer).add([{"id": id, "text": "", "singer": singers[id]}])
        assert 0 < check() < 300
    assert reader.search(name(5004))[0].metadata["singer"][0] == name(5004)


def test_too_many_distinct_values_are_refused_unread(watched, monkeypatch):
    index, values = watched
    index.add({"id": n, "text": "", "singer": name(n)} for n in range(4000))
    fields = index._backend().fields
    assert fields.values_within("singer", False, 300) is None and len(values) < 1500
    assert fields.values_within("singer", False, 3999) is None
    assert len(fields.values_within("singer", False, 4000).texts) == 4000
    monkeypatch.setattr(catalog.FieldCatalog, "values_within", lambda *_: None)
    with pytest.raises(LipisearchError, match="too many to list"):
        Index(index.path).search("", facets=["singer"])
