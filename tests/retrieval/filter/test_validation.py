import pytest

from lipisearch.errors import LipisearchError

SCRIPTS = (
    "arabic, bengali, devanagari, gujarati, gurmukhi, kannada, malayalam, oriya, roman, tamil, "
    "telugu or other"
)
LANGUAGES = "bn, en, gu, hi, kn, ml, mr, pa, ta, te, ur or other"


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("script:klingon", f"unknown script 'klingon'; choose {SCRIPTS}"),
        ("-script:klingon", f"unknown script 'klingon'; choose {SCRIPTS}"),
        ("script:french", f"unknown script 'french'; choose {SCRIPTS}"),
        ("lang:klingon", f"unknown lang 'klingon'; choose {LANGUAGES}"),
        ("Lang:fr", f"unknown lang 'fr'; choose {LANGUAGES}"),
        (
            "lang:assamese",
            "the language 'assamese' is not detected, and no document states it; "
            "try script:bengali",
        ),
    ],
)
def test_an_unknown_script_or_language_is_refused(index_of, test, message):
    index = index_of("dil", {"id": "a", "text": "dil", "lang": "marathi"})
    for query, filters in ((f"dil {test}", []), ("dil", [test])):
        with pytest.raises(LipisearchError) as raised:
            index.search(query, filters=filters)
        assert str(raised.value) == message
    assert len(index.search(f"dil {test}", plain=True)) == 2


def test_a_value_of_a_documents_own_field_is_known(index_of):
    index = index_of("dil", {"id": "a", "text": "raat", "script": "Old Klingon"})
    assert [hit.id for hit in index.search("script:klingon")] == ["a"]
    assert [hit.id for hit in index.search('script:"old klingon"')] == ["a"]
    assert [hit.id for hit in index.search("-script:klingon")] == ["0"]
    assert index.search("dil script:klingon") == index.search("script:bengali") == []
    index.delete(["a"])
    with pytest.raises(LipisearchError, match="unknown script"):
        index.search("script:klingon")


@pytest.fixture
def shop(index_of):
    rows = [("Mira Das", 1961, 1499), ("Mira Rao", 1975, 1999), ("D'Souza", 2005, 1899)]
    names = "singer", "year", "price"
    return index_of(
        *(
            {"id": str(i), "text": "raat"} | dict(zip(names, x, strict=True))
            for i, x in enumerate(rows)
        )
    )


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("singer:'mira das'", "0"),
        ("singer:‘mira rao’|'mira das' raat", "01"),
        ("singer:d'souza raat'", "2"),
        ("year:75", "1"),
        ("year:60-69", "0"),
        ("year:>'99", "2"),
        ("price:>50", "012"),
        ("1999", ""),
    ],
)
def test_single_quotes_and_short_years_mean_what_was_meant(shop, query, expected):
    assert "".join(sorted(hit.id for hit in shop.search(query))) == expected


def test_a_name_that_a_space_cuts_gets_a_note(shop):
    (note,) = shop.search("singer:mira das").notes
    assert 'singer:"mira das"' in note
    assert not shop.search("singer:mira raat").notes


def test_a_whole_address_matches_only_itself(index_of):
    rows = enumerate([("a@x.example", "a/b"), ("b.a@x.example", "b/a")])
    index = index_of(
        *(
            {"id": str(i), "text": "raat", "mail": x, "url": f"https://x.example/{y}"}
            for i, (x, y) in rows
        )
    )
    filters = "mail:a@x.example", "url:https://x.example/a/b", "url:x.example", "mail:b@x.example"
    assert [index.search(x).total for x in filters] == [1, 1, 2, 0]


def test_a_name_with_a_number_is_not_matched_by_a_part_of_another_number(index_of):
    rows = enumerate(["1 kg", "1.5 kg", "Phone 8", "Phone 8a"])
    index = index_of(*({"id": str(i), "text": "raat", "item": x} for i, x in rows))
    assert [hit.id for x in ('item:"1 kg"', 'item:"phone 8"') for hit in index.search(x)] == [
        "0",
        "2",
    ]
