import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch.errors import LipisearchError
from lipisearch.queries.syntax import Filter, Phrase, Value, exact_filter, parse, parse_filters

FIELDS = {"year", "singer", "music_director", "गायक", "og:type"}


def one(field, *texts, **how):
    return Filter(tuple(Value(field, text, **how) for text in texts))


@pytest.mark.parametrize(
    ("typed", "words", "required", "excluded"),
    [
        ('raat "dil ki"', "raat dil ki", [Phrase("dil ki")], []),
        ("«دل کی» بات", "دل کی بات", [Phrase("دل کی")], []),
        ("“दिल की”?", "दिल की ?", [Phrase("दिल की")], []),
        (
            'dil -raat -"ki baat" -1942',
            "dil",
            [],
            [Phrase("raat"), Phrase("ki baat"), Phrase("1942")],
        ),
        ('Title:dil -title:"a b"', "dil", [Phrase("dil", True)], [Phrase("a b", True)]),
        ("Singer:Rafi -गायक:लता", "", [one("singer", "Rafi")], [one("गायक", "लता")]),
        ('music_director:"r d"', "", [one("music_director", "r d", is_quoted=True)], []),
        ("og:type:song", "", [one("og:type", "song")], []),
        ("year:1960..1969, dil", "dil", [one("year", "1960..1969")], []),
        ("year:1960 to 1969 to dil", "to dil", [one("year", "1960 to 1969")], []),
        ("year>1990 year!=1995", "", [one("year", ">1990")], [one("year", "1995")]),
        ("singer:rafi|mukesh", "", [one("singer", "rafi", "mukesh")], []),
        ("singer:a OR singer:b or singer:c dil", "dil", [one("singer", "a", "b", "c")], []),
        ("singer:a|singer:b", "", [one("singer", "a", "b")], []),
        ('singer:="a|b"|=c', "", [one("singer", "a|b", "c", is_quoted=True, is_exact=True)], []),
        ("dil AND year:1 AND NOT singer:a", "dil", [one("year", "1")], [one("singer", "a")]),
        ('"dil ki" | raat', "dil ki | raat", [Phrase("dil ki")], []),
    ],
)
def test_forms(typed, words, required, excluded):
    query = parse(typed, FIELDS.__contains__)
    assert query.text.split() == words.split()
    assert (list(query.required), list(query.excluded)) == (required, excluded)


@pytest.mark.parametrize(
    "text",
    [
        'dil "ki baat',
        'dil" ki" baat',
        '12" record, 7" single',
        '"" " " "?"',
        "lata: dil ki baat",
        "singer: rafi",
        "title:",
        "TU OR MAIN",
        "tu or main and wo, not hum",
        "a|b | c || 2 > 1 = x",
        "दु:ख (chorus: 2)",
        "note:this 10:30 https://example.org/a",
        "dil-e-nadaan - dil -e- nadaan -- --help",
        "सोई नहीं -2",
        ":-) -",
    ],
)
def test_all_else_is_plain(text):
    query = parse(text, FIELDS.__contains__)
    assert (query.text, query.conditions()) == (text, [])
    assert not any(unknown.is_meant for unknown in query.unknown)


@given(st.text('ab "“:-.1\n|=>(', max_size=30), st.sampled_from(["", " OR ", " NOT "]))
def test_words_stay_where_they_were_typed(text, operator):
    text = text.replace("\n", operator)
    try:
        query = parse(text, lambda name: name == "a")
    except LipisearchError:
        assert "a" in text or '"' in text or "“" in text
        return
    assert all(kept in (typed, " ") for kept, typed in zip(query.text, text, strict=True))
    assert query.conditions() or query.text == text


@given(st.lists(st.text('ab "“|=:-*,.OR', min_size=1, max_size=8), min_size=1, max_size=3))
def test_any_values_can_be_written_as_an_exact_filter(labels):
    written = exact_filter("singer", labels)
    expected = (one("singer", *labels, is_quoted=True, is_exact=True),)
    assert parse(f"dil {written} raat", FIELDS.__contains__).required == expected
    assert parse_filters([written], FIELDS.__contains__).required == expected
