"""Facets, orders, suggestions and the owner's defaults, through a server in this process."""

import json
import subprocess
import sys
from collections import Counter

import pytest
from test_api import get, ids

from lipisearch import Index
from lipisearch.cli.demo import SAMPLE
from lipisearch.web import replies, schemas
from lipisearch.web.defaults import Defaults

pytest_plugins = ["web_fixtures"]
RECORDS = [json.loads(line) for line in (SAMPLE / "docs.jsonl").read_text("utf-8").splitlines()]
BY_PLAYS = [x["id"] for x in sorted(RECORDS, key=lambda x: -x.get("plays", 0))]


@pytest.fixture
def url(served, sample_index):
    return served(sample_index)


def counts(values):
    return {value["value"]: value["count"] for value in values}


def test_an_empty_query_lists_and_counts_everything(url):
    reply = get(url, "search", facets="kind", limit=100)
    assert sorted(hit["id"] for hit in reply["hits"]) == sorted(BY_PLAYS)
    assert (reply["total"], reply["total_is_exact"], reply["next_offset"]) == (100, True, None)
    assert counts(reply["facets"]["kind"]) == Counter(x["kind"] for x in RECORDS)
    assert [get(url, "search", q='"chand ki"', **x)["total"] for x in ({}, {"total": 1})] == [
        None,
        2,
    ]


@pytest.mark.parametrize("q", ["", "lalten toli", "raat"])
def test_a_facets_count_is_the_total_after_selecting_it(url, q):
    facets = get(url, "search", q=q, facets=["singer, year", "album"], facet_size=3)["facets"]
    assert list(facets) == ["singer", "year", "album"] and all(facets.values())
    for value in (value for values in facets.values() for value in values):
        assert (
            get(url, "search", q=q, select=value["filter"], total=True)["total"] == value["count"]
        )


def test_selected_values_are_alternatives_within_a_field(url):
    chosen = ['kind:="verse"', 'kind:="post"', "year:2010..2011", "year:2020..2021"]
    wanted = [x for x in RECORDS if x["kind"] != "review" and x.get("year", 1) % 10 < 2]
    reply = get(url, "search", select=chosen, facets="kind", limit=100)
    assert {x["id"] for x in reply["hits"]} == {x["id"] for x in wanted if "year" in x}
    selected = {value["value"]: value["selected"] for value in reply["facets"]["kind"]}
    assert selected == {"verse": True, "post": True, "review": False}


def test_each_option_has_its_own_cached_reply(url, sample_index):
    choices = [{}, {"sort": "-plays"}, {"boost": "plays"}, {"min_similarity": 0.9}]
    found = [ids(url, q="chand ki raat", **options) for options in choices * 2]
    library = [[x.id for x in sample_index.search("chand ki raat", **y)] for y in choices]
    assert found == library * 2 and len(set(map(tuple, found))) >= 3


def test_only_the_query_differs_within_a_batch():
    others = {"limit": 3, "offset": 1, "filter": ("a:b",), "select": ("a:b",), "boost": "plays"}
    others |= {"min_similarity": 0.5, "translate": False, "total": False, "links": True}
    others |= {"prefix": True, "plain": True, "explain": True, "facets": (), "sort": ""}
    keys = [replies.batch_key(schemas.Search(q="a", **{x: y})) for x, y in others.items()]
    plain = {replies.batch_key(schemas.Search(q=q)) for q in "ab"}
    assert len(plain) == 1 and len({*keys, *plain}) == len(others) + 1


def test_paging_says_when_it_stops_short(url, monkeypatch):
    monkeypatch.setattr(replies, "MAX_OFFSET", 50)
    pages = [get(url, "search", offset=offset) for offset in (40, 50, 90)]
    assert [page["next_offset"] for page in pages] == [50, None, None]
    assert [bool(page["stopped_short"]) for page in pages] == [False, True, False]


def test_replies_have_what_the_api_describes(url):
    asked = {"q": "chand ki raat chaubara", "explain": True, "links": True, "collapse": True}
    routes = [
        ("search", asked | {"facets": "*"}, schemas.Results),
        ("similar", {"id": "hi-verse-01", "links": True}, schemas.Hits),
        ("suggest", {"field": "singer"}, schemas.Suggestions),
    ]
    for path, parameters, model in routes:
        reply = get(url, path, **parameters)
        assert model.model_validate(reply).model_dump(mode="json", exclude_unset=True) == reply


def test_the_parts_of_a_query_and_the_matched_names(url):
    reply = get(url, "search", q="adhoori baatein gilehri band mp3", explain=True, links=True)
    parts = [(part["text"], part["value"]) for part in reply["query"]["parts"]]
    assert parts == [("adhoori baatein", None), ("gilehri band", "Gilahari Band"), ("mp3", None)]
    hit = reply["hits"][0]
    assert hit["metadata_highlights"] == {"singer": ["Gilahari Band"]} and reply["is_close"]
    assert [link["text"] for link in hit["links"]["singer"]] == ["Gilahari Band", "Kulhad Mandali"]
    assert "year" in hit["links"] and "plays" not in hit["links"]
    assert "hi-verse-02" in ids(url, filter=hit["links"]["singer"][1]["filter"], limit=100)


def test_suggestions_similar_documents_and_fields(url):
    assert list(counts(get(url, "suggest", field="singer", text="लाल")["values"])) == [
        "Lalten Toli"
    ]
    within = get(url, "suggest", field="album", filter="singer:kathberali")["values"]
    assert counts(within) == {"Nakshi Pakha": 4, "Alpona": 1, "Kheyaghat": 1}
    like = [get(url, "similar", id="hi-verse-01", copies=x)["hits"] for x in (True, False)]
    assert like[0][0]["id"] == "hi-verse-11" and "hi-verse-11" not in {x["id"] for x in like[1]}
    fields = {field["name"]: field for field in get(url, "fields")["fields"]}
    assert (fields["singer"]["type"], fields["plays"]["type"]) == ("names", "number")
    assert fields["year"]["is_year"] and fields["kind"]["documents"] == 100


def test_the_pages_facets_leave_out_what_divides_nothing(served, index_of):
    index = index_of(
        *(
            {"id": n, "text": "dil", "Music Director": f"{'ABC'[n % 3]} Band", "Year": 1950 + n}
            | {"url": f"https://songs.example/{n}", "isrc": f"IN-A{n:04}", "label": "Same"}
            | ({"rare": f"Band {n}"} if n < 2 else {})
            for n in range(120)
        )
    )
    assert list(get(served(index), "search", facets="*")["facets"]) == ["music_director", "year"]


def test_the_pages_facets_leave_out_a_field_that_cannot_be_counted(served, index_of):
    days = ["03/04/2020", "05/06/2021"]  # the day or the month may come first
    index = index_of(*({"id": x, "text": "dil", "day": x, "plays": n} for n, x in enumerate(days)))
    assert list(get(served(index), "search", facets="*")["facets"]) == ["plays"]


def test_the_owners_defaults_hold_unless_a_request_says(serving, sample_index, tmp_path):
    (synonyms := tmp_path / "synonyms.txt").write_text("kankauwa, patang\n", "utf-8")
    options = ["--sort", "-plays", "--boost", "plays", "--facets", "album,kind", "--no-translate"]
    with serving("serve", "--index", sample_index.path, *options, "--synonyms", synonyms) as url:
        reply = get(url, "search")
        assert [hit["id"] for hit in reply["hits"]] == BY_PLAYS[:10] and reply["sort"] == "-plays"
        assert list(reply["facets"]) == ["album", "kind"]
        assert list(get(url, "search", facets="*,year")["facets"]) == ["album", "kind", "year"]
        assert get(url, "search", facets="")["facets"] == {}
        assert ids(url, sort="", boost="") == [hit.id for hit in sample_index.search("")]
        boosted = [x.id for x in sample_index.search("hai", boost="plays", translate=False)]
        assert ids(url, q="hai") == boosted != ids(url, q="hai", boost="")
        assert ids(url, q="kankauwa")[0] == "hi-verse-08"
        assert "hi-verse-08" not in ids(url, q="blue kite")[:1]
        assert ids(url, q="blue kite", translate=True)[0] == "hi-verse-08"


def test_a_default_whose_field_is_gone_fails_no_search(served, index_of, caplog):
    index = index_of("dil", {"id": "a", "text": "dil", "plays": 5})
    url = served(index, defaults=Defaults(facets=("plays",), sort="-plays", boost="plays"))
    assert ids(url) == ["a", "0"]
    index.delete(["a"])
    assert ids(url) == ids(url, q="dil") == ["0"] and "without boost plays" in caplog.text
    Index.open(index.path).add([{"id": "b", "text": "dil", "plays": 1}])
    assert get(url, "search")["sort"] == "-plays"


def test_a_misspelled_default_is_one_line(sample_index):
    command = [sys.executable, "-m", "lipisearch", "serve", "--index", sample_index.path]
    result = subprocess.run([*command, "--port=0", "--boost=play"], capture_output=True, text=True)
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "'plays'" in result.stderr


@pytest.mark.parametrize("id", ["lines", "flat"])
def test_a_long_documents_parts_add_up(served, books, id):
    url, text, parts = served(books), books.get(id)["text"], []
    while (start := parts[-1]["end"] if parts else 0) < len(text):
        parts.append(get(url, "document", id=id, start=start, end=start + 50_000))
    assert len(parts) > 3 and "".join(part["text"] for part in parts) == text
    part = get(url, "document", id=id, script="native", start=100_000, end=101_000)
    assert part["original_text"] == text[part["start"] : part["end"]] != part["text"]
    assert len(part["text"]) < 5000 and part["length"] == len(text)
