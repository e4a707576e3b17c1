"""Reading one value: as a number, as a date, or as a list."""

import datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch.indexer.fields.dates import Date, parse_date, parse_span
from lipisearch.indexer.fields.lists import aliases_of, items_of
from lipisearch.indexer.fields.numbers import parse_number, stored_number
from lipisearch.indexer.fields.shapes import Shape, read


@pytest.mark.parametrize(
    ("number", "spellings"),
    [
        ("1200", ["1,200", "1 200", "1'200", "1200.00", "१,२००", "₹1,200", "Rs. 1200/-", "1.2k"]),
        ("100000", ["1,00,000", "100,000", "1 lakh", "১০০০০০", "1e+5"]),
        ("-12.5", ["-12.5", "−12,50", "-12.5%", "$-12.5", "(12.50)", "12.5-", "－１２．５"]),
        ("1200.5", ["1.200,50", "1,200.50"]),
        ("225", ["3:45", "0:03:45"]),
        ("1234567890123456789", ["1,234,567,890,123,456,789"]),
        (None, ["1960,1961", "1,2,3", "12e3", "1.2.3", "5m", "3:75", "1-2", "", "-", "²"]),
    ],
)
def test_numbers(number, spellings):
    assert {stored_number(text) for text in spellings} == {number and Decimal(number)}


@given(st.integers(-(10**25), 10**25), st.floats(allow_nan=False, allow_infinity=False))
def test_numbers_as_python_writes_them(integer, real):
    assert parse_number(f"{integer:,}") == parse_number(str(integer)) == integer
    assert float(parse_number(repr(real))) == real


@given(
    st.dates(datetime.date(1930, 1, 1), datetime.date(2029, 12, 31)),
    st.sampled_from(
        [
            *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%d-%m-%y", "%d.%m.%Y", "%m/%d/%Y", "%m/%d/%y"),
            *("%d %B %Y", "%d-%b-%y", "%b %d, %Y", "%A, %B %d, %Y", "%d%b%Y"),
        ]
    ),
)
def test_dates_as_strftime_writes_them(day, form):
    parsed = parse_date(day.strftime(form))
    assert parsed[form.startswith("%m")] == Date(day.year, day.month, day.day)


@pytest.mark.parametrize(
    ("date", "spellings"),
    [
        (Date(2020, 2, 13), ["13th of Feb 2020", "१३ फ़रवरी २०२०", "১৩ই ফেব্রুয়ারি ২০২০", "2/13/20"]),
        (Date(2020, 2), ["2020-02", "02/2020", "February 2020", "Feb-20", "2020 Feb"]),
        (Date(2020, 2, 13, 66600), ["2020-02-13T18:30:00+05:30", "13/02/2020 6:30 p.m. PST"]),
    ],
)
def test_other_dates(date, spellings):
    assert {found for text in spellings for found in parse_date(text) if found} == {date}


@pytest.mark.parametrize("text", ["2021-02-29", "13/13/2020", "2020-13", "1.2.10"])
def test_no_dates(text):
    assert parse_date(text) is None


def test_spans():
    for text in ("1940s", "1940's", "194?", "194x", "late 40s", "1940s Not Released"):
        assert parse_span(text) == (1940, 1949)
    assert (parse_span("19??"), parse_span("1999?"), parse_span("1945s")) == (
        (1900, 1999),
        None,
        None,
    )


@pytest.mark.parametrize(
    "text",
    [
        *("Mira, Tara Das", "Mira/Tara Das", "Mira; Tara Das;", "Mira & Tara Das", "Mira|Tara Das"),
        *(
            "Mira, and Tara Das",
            "Mira feat. Tara Das",
            '["Mira", "Tara Das"]',
            "['Mira','Tara Das']",
        ),
    ],
)
def test_lists(text):
    assert items_of(text) == ["Mira", "Tara Das"]


@pytest.mark.parametrize("text", ["AC/DC", "Anand-Milind", "Mira (alto, soprano)", "Sam Rao, Jr."])
def test_no_lists(text):
    assert items_of(text) == [text]


def test_aliases():
    assert aliases_of("Toofan/ The Storm (Pakistan)") == [
        "Toofan",
        "The Storm (Pakistan)",
        "The Storm",
    ]
    assert aliases_of("Love, Again") == []


@pytest.mark.parametrize(
    ("shape", "texts"),
    [
        (Shape.YEAR, ["1960", "1960.0", "1999?", "(1960)", "1996 Not Released", "१९६०"]),
        (Shape.CODE, ["ECLP-2345", "ECLP 2345", "IN-A23-20-00001", "A101, B202"]),
        (Shape.FLAG, ["A+", "AAA", "true", "3f2a" * 8]),
        (Shape.LINK, ["https://example.org/a b", "songs/a b.mp3", r"C:\a", "a@example.org"]),
        (Shape.NAME, ["A.R. Rahman", "R.D.Burman", "mira_das", "RAFI", "लता", "3 Idiots"]),
        (Shape.PROSE, ["recorded live in one take, on a wet evening in the old hall"]),
        (Shape.BLANK, ["?", "N/A", "-", "nan", "Unknown"]),
    ],
)
def test_shapes(shape, texts):
    assert [read(text).shape for text in texts] == [shape] * len(texts)
