"""A pool's sheet, from the runs to the judges' spreadsheet and back."""

import csv
import io
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest

from lipisearch import LipisearchError
from lipisearch.eval.pooling import unjudged
from lipisearch.eval.trec import read_qrels

IDS = [
    "007",
    "7",
    "1e5",
    "3-1",
    "MAR1",
    "TRUE",
    "1.10",
    "12345678901234567890",
    "=1+1",
    "-3",
    "#N/A!",
    "a,b;c",
    "गीत/1",
]
GRADES = {"01": {doc: n % 3 for n, doc in enumerate(IDS)}}
TEXT = '=HYPERLINK("x")\nचाँद की "रात";=2+2,\t@1'


@pytest.fixture
def pool(cli, file, index_of):
    index = index_of(
        *({"id": doc, "title": "+1", "text": TEXT, "singer": ["A", "B"]} for doc in IDS)
    )
    file("".join(f"01 Q0 {doc} 0 1 x\n" for doc in IDS), "a.run")
    file("<top><num>01<title>-chand ki raat<desc>Songs<narr>Any copy counts.</top>", "t.txt")
    return lambda options: cli(
        f"pool a.run --topics t.txt --depth 20 {options} --index", index.path
    )


def rows_of(name):
    return list(csv.reader(io.StringIO(Path(name).read_text("utf-8-sig"))))


def save(rows, name="judged.csv", delimiter=","):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    return name


def graded(name):
    header, *rows = rows_of(name)
    return [
        header,
        *([*x[:2], GRADES["01"][doc], *x[3:]] for x, doc in zip(rows, sorted(IDS), strict=True)),
    ]


def test_the_pool_is_each_runs_best_less_the_judged():
    runs = [
        {"1": {"c": 1.0, "b": 2.0, "z": 2.0, "a": 3.0}},
        {"1": {"y": 1.0, "a": 0.0}, "2": {"a": 1}},
    ]
    assert unjudged(runs, {"1": {"y": 0}}, depth=2) == {"1": ["a", "z"], "2": ["a"]}


def test_a_judge_sees_the_topic_and_the_text(pool):
    pool("--output pool.xlsx")
    header, row, *_ = openpyxl.load_workbook("pool.xlsx").active.rows
    cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
    assert [cell.value for cell in row][:-1] == [
        *("01", "#N/A!", None, "-chand ki raat", "Songs", "Any copy counts."),
        *("+1", TEXT.replace("\t", " "), "singer: A, B"),
    ]
    assert (cells["text"].data_type, cells["document"].number_format) == ("s", "@")


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_cell_is_a_formula_whichever_delimiter_a_spreadsheet_expects(pool, delimiter):
    cells = (x for row in csv.reader(io.StringIO(pool("")), delimiter=delimiter) for x in row)
    assert {cell for cell in cells if cell.strip().startswith(tuple("=+-@"))} <= {"-3"}


def test_a_round_trip_through_libreoffice(pool, need, tmp_path):
    need(shutil.which("soffice"), "LibreOffice Calc")
    pool("--output pool.csv")
    pool("--output pool.xlsx")
    save(graded("pool.csv"), "a.csv")
    book = openpyxl.load_workbook("pool.xlsx")
    for row in book.active.iter_rows(min_row=2):
        row[2].value = GRADES["01"][row[1].value]
    book.save("b.xlsx")

    def convert(form, *names):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = [
            "soffice",
            profile,
            "--headless",
            "--convert-to",
            form,
            "--outdir",
            "out",
            *names,
        ]
        subprocess.run(command, check=True, capture_output=True)

    # These options turn on its detection of dates and other special numbers.
    convert("xlsx", "--infilter=CSV:44,34,76,1,,1033,false,true", "a.csv")
    convert("csv:Text - txt - csv (StarCalc):59,34,76", "out/a.xlsx", "b.xlsx")
    converted = openpyxl.load_workbook("out/a.xlsx").active["B"]
    assert [cell.value for cell in converted].count(7) == 2
    assert all(cell.data_type != "f" for row in converted[0].parent.rows for cell in row)
    for name in ("b.xlsx", "out/a.xlsx", "out/a.csv", "out/b.csv"):
        assert read_qrels(name) == GRADES, name


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_sheet_that_was_sorted_titled_and_converted(pool, delimiter):
    pool("--output pool.csv")
    header, *rows = graded("pool.csv")
    rows = [["1", "100000", *row[2:], "a note"] for row in reversed(rows)]
    sheet = [
        ["Judged on Monday"],
        [],
        *(x[::-1] for x in [[*map(str.title, header), "Notes"], *rows]),
    ]
    assert read_qrels(save(sheet, delimiter=delimiter)) == GRADES


def test_rows_that_a_filter_hides_count(pool):
    pool("--output pool.xlsx")
    book = openpyxl.load_workbook("pool.xlsx")
    book.active["C2"], book.active["C3"] = 2, True
    book.active.row_dimensions[2].hidden = book.active.column_dimensions["J"].hidden = True
    book.save("pool.xlsx")
    assert read_qrels("pool.xlsx") == {"01": {"#N/A!": 2, "-3": 1}}


def test_blank_and_odd_grades(pool, cli, caplog):
    pool("--output pool.csv")
    header, *rows = rows_of("pool.csv")
    for row, grade in zip(rows, [" 2 ", "1.0", "1,0", "Yes", "n", "२", "-1"], strict=False):
        row[2] = grade
    sheet = save([header, *rows, ["01", "added", "1"]])
    assert list(read_qrels(sheet)["01"].values()) == [2, 1, 1, 1, 0, 2, -1, 1]
    assert (
        caplog.messages[-1]
        == "judged.csv: left out 6 rows without a grade, the first at judged.csv:9"
    )
    assert len(pool(f"--qrels {sheet}").splitlines()) == 1 + 6

    cli(f"qrels qrels.txt {sheet} --output all.txt")
    assert read_qrels("all.txt") == read_qrels("qrels.txt") | read_qrels(sheet)
    assert "01 0 007 1\n" in Path("all.txt").read_text("utf-8")


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        (2, "?", "the grade '\\?' is not a number"),
        (2, "0.5", "the grade '0.5' is not a small whole number"),
        (2, "01-Feb", "the grade '01-Feb'"),
        (2, "1", "'#N/A!' has two different grades for topic '01', 0 and 1"),
        (1, "other", "a row above has this pool_key"),
        (9, "id/01/7", "'id/01/7' is not a pool_key"),
    ],
)
def test_what_is_unclear_is_refused_by_line(pool, column, value, message):
    header, first, *_ = csv.reader(io.StringIO(pool("")))
    first[2] = "0"
    second = [*first[:column], value, *first[column + 1 :]]
    with pytest.raises(LipisearchError, match=f"judged.csv:3: {message}"):
        read_qrels(save([header, first, second]))


def test_a_sheet_is_never_replaced(pool):
    pool("--output pool.csv")
    with pytest.raises(LipisearchError, match="may hold judgments"):
        pool("--output pool.csv")


def test_a_long_text_is_cut_around_the_match_and_gaps_are_named(cli, file, index_of, caplog):
    filler = "\n".join(f"kuch aur baat {n}" for n in range(1500))
    index = index_of(f"{filler}\nचाँद की रात\n{filler}")
    file("1 Q0 0 1 2 x\n1 Q0 gone 2 1 x\n9 Q0 0 1 1 x\n", "a.run")
    file("1\tchand ki raat\n", "t.tsv")
    sheet = cli("pool a.run --topics t.tsv --characters 200 --index", index.path)
    book, gone = csv.DictReader(io.StringIO(sheet))
    assert "चाँद की रात" in book["text"] and len(book["text"]) < 250 and gone["document"] == "gone"
    warned = [x.message for x in caplog.records if x.levelname == "WARNING"]
    assert [message.rpartition(" ")[2] for message in warned] == ["9", "gone"]
