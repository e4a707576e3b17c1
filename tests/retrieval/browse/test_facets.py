import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lipisearch import LipisearchError, any_of


def counts(index, field, query="", **options):
    return [x[:2] for x in index.search(query, facets=[field], **options).facets[field]]


def with_values(index_of, values):
    return index_of(*({"id": str(i), "text": "gana", "x": x} for i, x in enumerate(values)))


def test_spellings_count_together_under_the_commonest_and_lists_singly(songs):
    expected = [("Mohammed Rafi", 4), ("Kishore Kumar", 3), ("Lata", 2), ("R. D. Sen", 1)]
    assert counts(songs, "singer") == expected
    assert counts(songs, "singer", facet_size=2) == expected[:2]


def test_a_common_word_does_not_swamp_the_counts(songs):
    results = songs.search("chand ki raat", facets=["film"])
    assert [x[:2] for x in results.facets["film"]] == [("Safar", 2)]
    assert results.total == 2 < len(results)
    assert [results.is_match(hit) for hit in results] == [True] * 2 + [False] * (len(results) - 2)


def test_a_fields_own_filter_leaves_its_other_values_on_offer(songs):
    results = songs.search("", filters=['singer:="Kishor Kumar"'], facets=["singer", "film"])
    assert [(x.value, x.count) for x in results.facets["singer"]] == counts(songs, "singer")
    assert [x.value for x in results.facets["singer"] if x.selected] == ["Kishore Kumar"]
    assert [x[:2] for x in results.facets["film"]] == [("Kinara", 2), ("Naya Ghar", 1)]
    assert counts(songs, "singer", "singer:kishore") == [("Kishore Kumar", 3), ("Lata", 1)]


def test_a_selected_value_is_listed_even_without_matches(songs):
    chosen = any_of(['singer:="Lata"', 'singer:="R. D. Sen"'])
    results = songs.search("film:safar", filters=[chosen], facets=["singer"], facet_size=1)
    assert [(x.value, x.count, x.selected) for x in results.facets["singer"]] == [
        ("Mohammed Rafi", 2, False),
        ("Lata", 1, True),
        ("R. D. Sen", 0, True),
    ]


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([1961, 1963, 1963], ["1961", "1963"]),
        ([1949, 1950, 1999, 1991], ["1940–1949", "1950–1959", "1990–1999"]),
        (["2020-03-04", "2020-03-31T10:00"], ["4 Mar 2020", "31 Mar 2020"]),
        (["2020-03-04", "2020-12-31", "2020-03"], ["Mar 2020", "Dec 2020"]),
        (["2020-03-04", "2020-03"], ["Mar 2020"]),
        (["2020-03-04", "2018-01-01"], ["2018", "2020"]),
        (["2020-03-04", "1999-01-01"], ["1990–1999", "2020–2029"]),
        ([3.5, 4, 4, 5], ["3.5", "4", "5"]),
        (range(1, 13), ["0–1", "2–3", "4–5", "6–7", "8–9", "10–11", "12–13"]),
        ([*range(10), 99, 250_000], ["0–9", "10–99", "100,000–999,999"]),
        (
            [x / 10 for x in range(-12, 0)],
            [f"{x / 10:g} to {x / 10 + 0.2:.1g}" for x in range(-12, -2, 2)] + ["-0.2 to 0"],
        ),
    ],
)
def test_numbers_and_dates_are_counted_in_useful_ranges(index_of, values, labels):
    index = with_values(index_of, values)
    facet = index.search("", facets=["x"]).facets["x"]
    assert [x.value for x in facet] == labels
    assert sum(x.count for x in facet) == len(values)
    assert [index.search(x.filter).total for x in facet] == [x.count for x in facet]


@settings(max_examples=20)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=3, max_size=8))
def test_ranges_hold_any_numbers_and_their_filters_select_them(index_of, numbers):
    index = with_values(index_of, [*numbers, math.nan])
    index.set_fields(types={"x": "number"})
    facet = index.search("", facets=["x"], facet_size=2).facets["x"]
    assert sum(x.count for x in facet) == len(numbers)
    assert [index.search("", filters=[x.filter]).total for x in facet] == [x.count for x in facet]


def test_scripts_are_a_facet_and_so_is_a_column_of_that_name(index_of):
    index = index_of("चाँद", "रात", {"id": "a", "text": "chand", "script": "Salim"})
    assert counts(index, "script") == [("devanagari", 2), ("Salim", 1), ("roman", 1)]
    facet = index.search("", filters=["script:latin"], facets=["script"]).facets["script"]
    assert [x.filter for x in facet if x.selected] == ["script:roman"]
    assert [index.search(x.filter).total for x in facet] == [2, 1, 1]


def test_a_stated_language_is_counted_though_it_is_never_detected(index_of):
    stated = enumerate(["French", "fr", "Hindi"])
    index = index_of(*({"id": str(i), "text": "chand", "lang": x} for i, x in stated))
    assert counts(index, "lang") == [("fr", 2), ("hi", 1)]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("ki", ["Kishore Kumar"]),
        ("KUM", ["Kishore Kumar"]),
        ("किश", ["Kishore Kumar"]),
        ("ल", ["Lata"]),
        ("লতা", ["Lata"]),
        ("r", ["Mohammed Rafi", "R. D. Sen"]),
        ("rd s", ["R. D. Sen"]),
        ("r.d.", ["R. D. Sen"]),
        ("raf moh", ["Mohammed Rafi"]),
        ("kishor kumaar", ["Kishore Kumar"]),
        ("z", []),
        ("(", []),
    ],
)
def test_suggestions_start_as_typed_in_any_script(songs, typed, expected):
    assert [x.value for x in songs.suggest("singer", typed)] == expected


def test_suggestions_are_counted_among_the_matches(songs):
    assert songs.suggest("singer", "k", query="film:kinara") == [
        ("Kishore Kumar", 2, 'singer:="Kishore Kumar"', False)
    ]
    assert [x[:2] for x in songs.suggest("year", "19", 2)] == [("1961", 2), ("1972", 2)]
    assert [x[:2] for x in songs.suggest("film", "", 1)] == [("Kinara", 3)]
    assert [x.value for x in songs.suggest("script", "dev")] == ["devanagari"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"facets": ["singr"]}, "did you mean 'singer'"),
        ({"facets": ["title"]}, "facets count metadata"),
        ({"facets": ["film"] * 101}, "at most 100 facets"),
        ({"facet_size": 0}, "facet_size must be"),
        ({"sort": "yeer"}, "did you mean 'year'"),
        ({"sort": "year:up"}, "FIELD:desc"),
        ({"sort": "year,film"}, "one FIELD"),
        ({"boost": "singer"}, "needs numbers"),
        ({"offset": -1}, "offset must be"),
        ({"min_similarity": math.nan}, "min_similarity must be"),
        ({"min_similarity": 0.5, "align": False}, "needs alignment"),
    ],
)
def test_mistaken_options_are_named(songs, options, message):
    with pytest.raises(LipisearchError, match=message):
        songs.search("chand", **options)


def test_an_unknown_keyword_and_a_single_string_are_type_errors(songs):
    with pytest.raises(TypeError, match="try 'facets'"):
        songs.search("chand", facet=["film"])
    with pytest.raises(TypeError, match=r"expected RM3\(...\) or Bo1"):
        songs.search("chand", feedback="rm3")
    with pytest.raises(TypeError, match="expected a list"):
        songs.search("chand", facets="film")
