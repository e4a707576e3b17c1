"""The types and the values of an index's fields."""

import shutil
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lipisearch import Index, LipisearchError, backup, reindex
from lipisearch.indexer.fields import catalog
from lipisearch.indexer.store import rewriting


def records(**columns):
    rows = [{} for _ in range(max(map(len, columns.values())))]
    for name, values in columns.items():
        for row, value in zip(rows, values, strict=False):
            row[name] = value
    return [{"id": str(n), "text": "raat"} | row for n, row in enumerate(rows)]


def ids(index, query, **options):
    return "".join(sorted(hit.id for hit in index.search(query, 50, **options)))


TYPES = {
    "film": (
        "name",
        1,
        ["Toofan", "Love, Again", "Naya Din/ New Day", "1942", "Barsha", "Dor", "?"],
    ),
    "singer": ("names", 1, ["Mira", "Tara", "Mira, Tara", "Kabir", "Anil", "Sona"]),
    "cast": ("names", 1, ["Anil, Mira, Tara", "Kabir & Sona", "Dev"]),
    "tags": ("names", 1, [["rain", "night"], ["sun"]]),
    "author": ("name", 1, ["Das, Mira", "Rao, Tara", "Das, Kabir"]),
    "writer": ("name", 1, ["Das, Mira", "Rao, Mira", "Kabir", "Sen, Tara"]),
    "shelf": ("name", 1, ["Home & Kitchen", "Toys and Games", "Books", "Bags, Belts & Hats"] * 9),
    "duet": ("names", 1, ["Mira Das, Tara Rao", "Mira Das, Anil Sen"]),
    "first_year": ("number", 1, [1813, 1949, 1320, 800]),
    "isbn13": ("code", 1, [9780000000002, 9780000000019]),
    "pin_code": ("code", 0, [110001, 700001]),
    "version": ("code", 0, ["1.1", "1.10"]),
    "price": ("number", 0, ["$9.99", "USD 20", "20 USD", "15€", "Free"]),
    "due_date": ("date", 0, ["2020-02-02", "2020-02-03", "Spring 2020", "2019", "Q1 2020"]),
    "posted": ("date", 0, ["Feb 6, 2020 10:00 a.m. EST", "2020-02-07 18:30 CEST"]),
    "year": ("number", 1, [1960, "1961", "1940s", "196?", 1977.0, "1999?", "Lata", None]),
    "plays": ("number", 0, [3, "1,200", 1999, 250000]),
    "track": ("number", 0, ["01", "02", "10"]),
    "length": ("number", 0, ["3:45", "12:00"]),
    "released": ("date", 0, ["2020-02-02", "5 Jan 1970", "1971", "n/a"]),
    "added": ("date", 0, [20200304, "19991231"]),
    "agent": ("code", 1, ["007", "7", "12"]),
    "record": ("code", 1, ["ECLP-2345", "EMOE 221"]),
    "post": ("code", 0, [1234567890123456789, 1234567890123456790]),
    "grade": ("code", 0, ["A+", "A-", "B", "Pass"]),
    "live": ("code", 0, [True, False]),
    "url": ("text", 0, ["https://example.org/mira", "songs/mira.mp3"]),
    "note": ("text", 0, ["sung once in the rain for a friend who was leaving", "short"]),
}


def test_types_are_inferred(index_of):
    index = index_of(*records(**{name: values for name, (*_, values) in TYPES.items()}))
    found = {field.name: (field.type, field.weight) for field in index.fields()}
    assert found == {name: (type, weight) for name, (type, weight, _) in TYPES.items()}
    singer = next(field for field in index.fields() if field.name == "singer")
    assert (singer.documents, singer.distinct, singer.examples) == (6, 5, ["Mira", "Tara", "Anil"])
    assert index.values_in({"Singer": "Mira & Tara", "film": "Love, Again", "url": "a.mp3"}) == [
        ("Singer", "singer", "Mira"),
        ("Singer", "singer", "Tara"),
        ("film", "film", "Love, Again"),
    ]


VALUES = st.sampled_from(
    [
        *(
            "Mira",
            "mira",
            "Tara",
            "Mira, Tara",
            "Tara/Kabir",
            "मीरा",
            "007",
            "1,200",
            "?",
            "x " * 200,
        ),
        *(1960, 2.5, None, "03/04/2020", "13/04/2020", ["Mira", "Mira, Tara"], {"a": 1}, []),
    ]
)
RECORDS = st.lists(
    st.dictionaries(st.sampled_from(["f", "F", "g", "f.a"]), VALUES), min_size=2, max_size=9
)


@settings(max_examples=20)
@given(RECORDS, st.data())
def test_fields_are_those_of_a_fresh_build(tmp_path_factory, rows, data):
    rows = [{"id": str(n), "text": "raat"} | row for n, row in enumerate(rows)]
    gone = data.draw(st.sets(st.integers(1, len(rows) - 1)))
    changed, fresh = (Index.create(tmp_path_factory.mktemp("index")) for _ in range(2))
    changed.add(rows[1::2])
    changed.add(rows[::2])
    changed.delete(list(map(str, gone)))
    fresh.add(kept := [row for n, row in enumerate(rows) if n not in gone])
    assert changed.fields() == fresh.fields()
    merged = rewriting.rewrite(
        changed._snapshot.segments, tmp_path_factory.mktemp("merged") / "file"
    )
    assert merged.digest == fresh._snapshot.segments[0].digest
    fields = changed._snapshot.fields
    for name in fields.counts:
        if fields[name].type != "text":
            values = fields.values(name)
            held = ({x for _, field, x in fields.values_in(row) if field == name} for row in kept)
            expected = Counter(text for texts in held for text in texts)
            counts = dict(zip(values.texts, values.counts.tolist(), strict=True))
            assert {text: n for text, n in counts.items() if text != "?"} == expected


@pytest.fixture
def songs(index_of):
    return index_of(
        *records(Film=["Toofan", "Barsha"], singer=["Kabir", "Toofan"], take=["1.1", "1.10"])
    )


def test_choices_last_and_analyze_nothing_again(songs, tmp_path):
    (segment,) = songs._snapshot.segments
    assert ids(songs, "take:1.1") == "01"
    songs.set_fields(types={"Take": "code"}, weights={"film": 2})
    assert ids(songs, "take:1.1") == "0" and songs._snapshot.segments[0].name == segment.name
    songs.add([{"id": "2", "text": "dil"}])
    songs.delete(["2"])
    reindex(songs.path)
    backup(songs.path, to=tmp_path / "copy")
    copy = Index.open(tmp_path / "copy")
    assert [(x.type, x.weight, x.chosen) for x in copy.fields()] == [
        ("name", 2, False),
        ("name", 1, False),
        ("code", 0, True),
    ]
    copy.set_fields(types={"take": "auto"}, weights={"film": "auto"})
    assert [(x.type, x.weight) for x in copy.fields()] == [("name", 1), ("name", 1), ("number", 0)]


def test_plain_queries_search_the_chosen_fields(songs):
    assert ids(songs, "toofan") == "01"
    for name, first in (("film", "0"), ("singer", "1")):
        songs.set_fields(weights={"film": 1, "singer": 1} | {name: 3})
        assert songs.search("toofan")[0].id == first
    songs.set_fields(search=["film"])
    assert (ids(songs, "toofan"), ids(songs, "singer:toofan")) == ("0", "1")
    songs.set_fields(search=[])
    assert ids(songs, "toofan") == ""
    songs.set_fields(search="auto", weights={"film": 0})
    assert ids(songs, "toofan") == "1"


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"types": {"flim": "name"}}, "no document has the field 'flim'; did you mean 'film'"),
        ({"types": {"film": "person"}}, "unknown type 'person' for the field 'film'; choose name,"),
        ({"weights": {"film": -1}}, "a number from 0 to 10"),
        ({"weights": {"film": "nan"}}, "a number from 0 to 10"),
        ({"search": ["title"]}, "not a metadata field"),
    ],
)
def test_bad_choices_change_nothing(songs, choices, message):
    before = songs.fields()
    with pytest.raises(LipisearchError, match=message):
        songs.set_fields(**choices)
    assert Index.open(songs.path).fields() == before


def test_a_type_can_be_set_before_there_are_documents(index_of):
    index = index_of()
    index.set_fields(types={"day": "date-mdy"})
    index.add(records(day=["03/04/2020", "04/03/2020"]))
    assert ids(index, "day:2020-03-04") == "0"


def test_a_field_with_too_many_values_can_still_be_filtered_by(index_of, monkeypatch):
    for name in ("MAX_DISTINCT", "MAX_SEARCHED_VALUES", "FEW_VALUES", "_ALWAYS_ROOM"):
        monkeypatch.setattr(catalog, name, 2)
    index = index_of(*records(who=["Mira Das", "Tara Das", "Kabir"], n=[5, 6, 7], film=["Dor"]))
    assert [(x.weight, x.distinct) for x in index.fields()] == [(0, None), (0, None), (1, 1)]
    found = [ids(index, query) for query in ("who:das", "who:=kabir", "n:>5", "kabir", "dor")]
    assert found == ["01", "2", "12", "", "0"]
    with pytest.raises(LipisearchError, match="'who' has more than 2 distinct values"):
        index.search("", facets=["who"]).facets  # noqa: B018


def test_thousands_of_fields_are_kept_and_more_are_refused(index_of, monkeypatch):
    monkeypatch.setattr(catalog, "MAX_FIELDS", 3001)
    index = index_of(
        {"id": "a", "text": "raat", "film": "Dor"} | {f"f{n}": "Mira" for n in range(3000)}
    )
    index.add([{"id": "b", "text": "dil", "film": "Toofan"}])
    assert (ids(index, "f2999:mira"), ids(index, "toofan")) == ("a", "b")
    assert len(index.fields()) == 200 and sum(field.weight for field in index.fields()) == 32
    with pytest.raises(LipisearchError, match="at most 3,001 metadata fields"):
        index.add([{"id": "c", "text": "dil", "another": 1}])
    assert len(Index.open(index.path)) == 2


@pytest.mark.parametrize("name", ["format-3", "format-4"])
def test_the_metadata_of_an_older_index_becomes_searchable(name, tmp_path):
    index = Index.open(
        shutil.copytree(Path(__file__).parents[1] / "frozen" / name, tmp_path / "old")
    )
    assert {field.name: field.type for field in index.fields()} == {
        "tags": "name",
        "year": "number",
    }
    assert [index.search(query)[0].id for query in ("rain", "1961", "year:>1960")] == [
        "b",
        "007",
        "007",
    ]
