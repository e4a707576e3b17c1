from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch.queries.syntax import Phrase, Query, Range, Value, parse

FIELDS = {"year", "singer", "music_director", "गायक"}


@pytest.mark.parametrize(
    ("typed", "words", "required", "excluded"),
    [
        ('raat "dil ki"', "raat dil ki", [Phrase("dil ki")], []),
        ("“दिल की”?", "दिल की ?", [Phrase("दिल की")], []),
        (
            'dil -raat -"ki baat" -1942',
            "dil",
            [],
            [Phrase("raat"), Phrase("ki baat"), Phrase("1942")],
        ),
        ('Title:dil -title:"a b"', "dil", [Phrase("dil", True)], [Phrase("a b", True)]),
        ("Singer:Rafi -गायक:लता", "", [Value("singer", "Rafi")], [Value("गायक", "लता")]),
        ('music_director:"r d"', "", [Value("music_director", "r d")], []),
        ("year:1960..1969", "", [Range("year", 1960, 1969)], []),
        ("year:१९६९..१९६०", "", [Range("year", 1960, 1969)], []),
        ("year:-1.5.. year:..7", "", [Range("year", -1.5, inf), Range("year", -inf, 7)], []),
        ("year:1940s..1950s", "", [Value("year", "1940s..1950s")], []),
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
        "year:..",
        "note:this 10:30 https://example.org/a",
        'film:"dil se"',
        "dil-e-nadaan - dil -e- nadaan -- --help",
        "सोई नहीं -2",
        ":-) -",
    ],
)
def test_all_else_is_plain(text):
    assert parse(text, FIELDS.__contains__) == Query(text)


@given(st.text('ab "“:-.1\n', max_size=30))
def test_no_text_is_an_error(text):
    query = parse(text, lambda name: name == "a")
    assert query.required or query.excluded or query.text == text
