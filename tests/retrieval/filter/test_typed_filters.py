"""What a filter means in a field of each type, and what is refused."""

import datetime
import operator
import random

import openpyxl
import pytest

from lipisearch import Index, LipisearchError, index_files
from lipisearch.queries.syntax import exact_filter

LONG = 1234567890123456789
COLUMNS = {
    "film": ["Aandhi", "Sholay", "Aandhi/ The Storm", "Love, Again", "Love", "M*A*S*H"],
    "singer": [
        "Rafi",
        "Kishore Kumar, Lata",
        "Mohammed Aziz",
        "Mukesh & Rafi",
        "Mukesh",
        "Lata/Rafi",
    ],
    "artist": ["A.R. Rahman", "D'Souza", "Mohammed Rafi", "मोहम्मद रफ़ी", "ए. आर. रहमान"],
    "year": [1960, "1969", "1970?", 1991.0, "1960s", "1990 (not released)"],
    "date": ["2020-02-02", "2020-01-02", "31 Dec 2020 18:30", "2021-01-01", "1975", "June 1979"],
    "code": ["007", "7", "07", "0070", "A/7"],
    "grade": ["A+", "A-", "A", "a+", "A*"],
    "post": [LONG - 1, LONG, str(LONG + 1), 5],
    "price": ["1,200", 999.5, "₹1,00,000", "1000", -3],
    "url": ["https://example.org/red?x=1", "https://example.org/read"],
    "Script": ["Salim Khan", "Roman", "Roman Das", None, "Devanagari (Hindi)"],
    "Lang": ["Fritz", "mr-IN", "Marathi, English"],
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    texts = ["dil ki baat", "दिल की बात", "दिल की रात", "raat ki baat", "dil ki raat", "रात"]
    records = [{"id": id, "text": text} for id, text in zip("abcdef", texts, strict=True)]
    for name, values in COLUMNS.items():
        for record, value in zip(records, values, strict=False):
            record[name] = value
    index = Index.create(tmp_path_factory.mktemp("typed"))
    index.add(records[:2])
    index.add(records[2:])
    index.set_fields(types={"film": "name"})
    return index


def ids(index, query, **options):
    return "".join(sorted(hit.id for hit in index.search(query, 500, **options)))


@pytest.mark.parametrize(
    ("filter", "expected"),
    [
        ("film:andhi", "ac"),
        ("film:आँधी", "ac"),
        ("film:=andhi", "a"),
        ("film:love", "de"),
        ("film:=love", "e"),
        ("film:M*A*S*H", "f"),
        ("singer:kishor", "b"),
        ('singer:"mohammed rafi"', "adf"),
        ('singer:"rafi lata"', "f"),
        ('singer:"Rafi & Mukesh"', "d"),
        ("singer:rafi|mukesh", "adef"),
        ("singer:rafi OR singer:mukesh", "adef"),
        ("singer:aziz OR year:1960", "ac"),
        ("-singer:rafi|mukesh", "bc"),
        ('singer:="Lata"|="Mukesh"', "bdef"),
        ("singer:=kishore", ""),
        ('artist:"AR Rahman"', "ae"),
        ("artist:dsouza", "b"),
        ('artist:"मोहम्मद रफ़ी"', "cd"),
        ('artist:="Mohammad Rafi"', "cd"),
        ("-artist:*", "f"),
        ("year:>1990", "d"),
        ("year:>=1990", "df"),
        ("year:<1970", "ab"),
        ("year:<=1970", "abc"),
        ("year:1960-1969", "ab"),
        ("year:1960–69", "ab"),
        ("year:1960 to 1969", "ab"),
        ("year:१९६९..१९६०", "ab"),
        ("year:1960..<1970|1991", "abd"),
        ("year:1960s", "abe"),
        ("year:=196?", "e"),
        ("year:>1960s", "cdf"),
        ("year:released", "f"),
        ("date:2020-02-02", "a"),
        ("date:02/02/2020", "a"),
        ('date:"2 Jan 2020"', "b"),
        ("date:2020-01-01..2020-12-31", "abc"),
        ("date:2020-01-01 to 2020-06-30", "ab"),
        ("date:2020", "abc"),
        ("date:>2020", "d"),
        ("date:>=2020-12-31T18:31", "d"),
        ("date:<2020-02", "bef"),
        ("date:1970..1979", "ef"),
        ("date:1975-01-01..1979-06-15", "e"),
        ("date:1975-01-01", ""),
        ("date:1979-06", "f"),
        ("code:007", "a"),
        ("code:7", "b"),
        ("code:००७", "a"),
        ("code:a/7", "e"),
        ("code:10..", "d"),
        ("grade:A+", "ad"),
        ("grade:A-", "b"),
        ("grade:A", "c"),
        ("grade:A*", "e"),
        (f"post:{LONG}", "b"),
        (f"post:>{LONG}", "c"),
        (f"post:<={LONG}", "abd"),
        (f"post:{LONG}..{LONG}", "b"),
        ("price:1000..", "acd"),
        ("price:1200", "a"),
        ('price:">1 lakh"', ""),
        ("price:>=1,00,000", "c"),
        ("price:-5--1", "e"),
        ("price:999.5..<1000", "b"),
        ("url:red", "a"),
        ("url:https://example.org/red?x=1", "a"),
        ("script:roman", "abd"),
        ("script:devanagari", "cef"),
        ("script:salim", "a"),
        ("script:=Roman", "abd"),
        ("lang:hi", "adef"),
        ("lang:marathi", "bc"),
        ("lang:en", "c"),
        ("lang:fritz", "a"),
    ],
)
def test_what_passes_in_a_query_and_as_a_filter(index, filter, expected):
    assert ids(index, filter) == ids(index, "", filters=[filter]) == expected


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("year:>abc", "takes a number, a comparison"),
        ("year:>=", "takes a number"),
        ("year:abc", "takes a number"),
        ("year:1960,1969", "takes a number"),
        ("year:2020-05", "takes a number"),
        ("year:19*", "takes a number"),
        ("date:2020-02-30", "takes a date"),
        ("date:03/04/2020", "the day or the month first"),
        ("singer:>rafi", "has names, which have no order"),
        ("singer:a..m", "no order"),
        ("grade:>A", "has codes"),
        ("singer:raf*", "no wildcards"),
        ("singer:rafi~1", "no fuzziness"),
        ("singer:-rafi", "minus sign before the field's name"),
        ("singer:rafi|", "lacks a value"),
        ('singer:"mohammed rafi', "quote that is not closed"),
        ("singer:(rafi|mukesh)", "brackets"),
        ("(singer:rafi OR singer:mukesh)", "brackets"),
        ("(singer:rafi year:1960)", "brackets"),
        ("singer:rafi OR mukesh", "OR cannot stand there"),
        ("singer:rafi OR", "OR cannot stand there"),
        ('"dil ki" OR "raat ki"', "OR cannot stand there"),
        ("singer:rafi OR -year:1960", "cannot join an exclusion"),
        ("singer:rafi OR singer:lata AND year:1960", "ambiguous"),
        ("singer:rafi NOT dil", "exclude a word as -word"),
        ("title:dil|raat", "no alternatives"),
        ('"dil baat"~2', "no distance"),
        ("singr:rafi", "did you mean 'singer'"),
        ("yaer:1960", "did you mean 'year'"),
        ("-mood:sad", "no document has the field 'mood'; the fields are"),
        ("plays:>5", "no document has the field 'plays'"),
        ("singer:" + "|".join(f"a{n}" for n in range(257)), "at most 256 values"),
    ],
)
def test_what_is_not_understood_is_refused(index, query, message):
    with pytest.raises(LipisearchError, match=message):
        index.search(query)


@pytest.mark.parametrize(
    ("query", "note"),
    [
        ("dil OR raat", "OR was searched as a word"),
        ("dil NOT raat", "NOT was searched as a word"),
        ("mood:dil", "no document has the field 'mood'"),
        ("singer: dil", "no space after its colon"),
        ("dil*", "no wildcards"),
        ("DIL OR RAAT", None),
        ("dil or raat, dear: 10:30", None),
    ],
)
def test_text_that_only_looks_like_syntax_stays_plain(index, query, note):
    results = index.search(query)
    assert [hit.id for hit in results] == [hit.id for hit in index.search(query, plain=True)] != []
    assert [note in each for each in results.notes] == [True] * bool(note)


def test_a_filter_that_is_still_being_typed_waits(index):
    for query in ("raat year:>", 'raat singer:"moham', "raat singer:rafi|"):
        results = index.search(query, prefix=True)
        assert [hit.id for hit in results] == [hit.id for hit in index.search("raat ")]
        assert "left out" in results.notes[0]
    for end in ("OR", "OR ", "OR sin", "OR singer:", "NOT "):
        assert ids(index, f"singer:rafi {end}", prefix=True) == "adf"


def test_the_order_of_day_and_month_comes_from_the_column(index_of):
    index = index_of({"id": "a", "text": "dil", "day": "03/04/2020"})
    assert ids(index, "day:2020") == "a"
    with pytest.raises(LipisearchError, match="set its type to date-dmy or date-mdy"):
        index.search("day:2020-04-03")
    for other, day in (("25/12/2020", "2020-04-03"), ("12/25/2020", "2020-03-04")):
        index.add([{"id": "b", "text": "dil", "day": other}])
        assert [ids(index, f"day:{x}") for x in (day, "3/4/2020", "2020-12-25")] == ["a", "a", "b"]


def test_numbers_that_may_have_been_misread_are_not_compared(index_of):
    rows = [("12,50", 43863), ("1200,5", 43864), ("25.000", 43865)]
    records = [{"id": n, "text": "dil", "price": a, "day": b} for n, (a, b) in enumerate(rows)]
    index = index_of(*records[:2])
    assert ids(index, "price:>1000") == "1"
    index.add(records[2:])
    index.set_fields(types={"day": "date"})
    for query, message in (
        ("price:>1000", "decimal commas"),
        ("day:2020", "not formatted as dates"),
    ):
        with pytest.raises(LipisearchError, match=message):
            index.search(query)


def test_an_empty_index_has_no_field_to_misspell(index_of):
    assert index_of().search("dil year:>1990") == []


def test_excel_cells(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "text", "Date", "Price"])
    book.active.append(["a", "dil", datetime.date(2020, 2, 2), 1200])
    book.active.append(["b", "dil", datetime.datetime(2020, 1, 2, 9, 30), 999.5])
    book.active.append(["c", "dil", "2 Feb 2021", "1,500"])
    book.save(tmp_path / "songs.xlsx")
    index_files([tmp_path / "songs.xlsx"], tmp_path / "index")
    queries = ("date:2020-02-02", "date:2020-01-01..2020-12-31", "date:2020-01-02", "price:1000..")
    assert [ids(Index.open(tmp_path / "index"), x) for x in queries] == ["a", "ab", "b", "ac"]


def test_every_value_is_selected_by_its_exact_filter(index):
    for hit in index.search("", 10):
        for _, field, text in index.values_in(hit.metadata):
            assert hit.id in ids(index, exact_filter(field, [text])), (field, text)


def test_comparisons_equal_pythons(index_of):
    """A year or a month passes if each of its days would."""
    rng, first = random.Random(0), datetime.date(2019, 11, 25)

    def period():
        start = first + datetime.timedelta(
            rng.choice([0, 6, 36, 37, 67, 96, 402, 403, rng.randrange(500)])
        )
        text = start.isoformat()[: rng.choice([4, 7, 10, 10])]
        days = (first + datetime.timedelta(n) for n in range(-400, 900))
        return text, [day for day in days if day.isoformat().startswith(text)]

    def number():
        value = rng.choice([LONG, -LONG, 0, 1000]) + rng.randint(-3, 3)
        return rng.choice([str(value), f"{value:,}"]), [value]

    rows = [{"date": period(), "n": number()} for _ in range(60)]
    index = index_of(
        *(
            {"id": f"{n:02} ", "text": "dil"} | {k: v[0] for k, v in x.items()}
            for n, x in enumerate(rows)
        )
    )
    index.set_fields(types={"n": "number"})
    signs = {
        ">": (operator.gt, -1),
        ">=": (operator.ge, 0),
        "<": (operator.lt, 0),
        "<=": (operator.le, -1),
    }
    for field, draw in [("date", period), ("n", number)] * 15:
        (text, points), (other, ends) = sorted((draw(), draw()), key=lambda pair: pair[1][0])
        tests = {
            sign + text: lambda x, f=f, at=points[i]: f(x, at) for sign, (f, i) in signs.items()
        }
        tests[text] = points.__contains__
        tests[f"{text}..{other}"] = lambda x, low=points[0], high=ends[-1]: low <= x <= high
        for value, passes in tests.items():
            expected = "".join(
                f"{n:02} " for n, x in enumerate(rows) if all(map(passes, x[field][1]))
            )
            assert ids(index, f"{field}:{value}") == expected, value
