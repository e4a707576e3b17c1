import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lipisearch import LipisearchError
from lipisearch.formats.field_conversion import converted_lines


@pytest.fixture(scope="module")
def shouted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")

    def run(name, text, *fields):
        (folder / name).write_bytes(text.encode())
        lines = converted_lines(folder / name, lambda texts: [x.upper() for x in texts], fields)
        return "".join(lines)

    return run


def test_only_named_json_values_change(shouted):
    record = {"id": "a", "text": "b\nc", "user": {"bio": "d", "text": "e"}, "tags": ["f", 1]}
    text = f'\n{json.dumps(record)}\n{{"text": NaN, "n": 12345678901234567890}}\n{{"id": "g"}}\n'
    first, *others = map(json.loads, shouted("a.txt", text, "user.bio", "tags").splitlines())
    assert first == record | {"user": {"bio": "D", "text": "e"}, "tags": ["F", 1]}
    assert others == [{"text": None, "n": 12345678901234567890}, {"id": "g"}]
    assert json.loads(shouted("a.jsonl", text).splitlines()[0]) == record | {"text": "B\nC"}


def test_an_array_and_half_an_emoji(shouted):
    assert shouted("a.json", '[\n {"text": "a\\ud83d"}\n]') == '{"text": "A\\ud83d"}\n'


@pytest.mark.parametrize("delimiter", ",;\t")
@given(texts=st.lists(st.text('ab ,;"\n', min_size=1).map("a{}b".format), min_size=1, max_size=4))
def test_a_table_reads_back_with_one_column_changed(shouted, delimiter, texts):
    rows = [["id", "Post Text", "note"], *([f"00{i}", x, x] for i, x in enumerate(texts))]
    csv.writer(table := io.StringIO(), delimiter=delimiter).writerows(rows)
    output = shouted("a.csv", f"my posts\r\n{table.getvalue()}", "post_text")
    found = list(csv.reader(io.StringIO(output, newline=""), delimiter=delimiter))
    assert found == [["my posts"], rows[0], *([a, b.upper(), c] for a, b, c in rows[1:])]


def test_other_text_is_plain(shouted):
    assert shouted("a.txt", "\n[intro]\r\n{a} b") == "\n[INTRO]\r\n{A} B"
    assert shouted("a.tsv", "q1\ta\n") == "Q1\tA\n"
    assert shouted("a.csv", "", "text") == shouted("a.jsonl", "\n").strip() == ""


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("a.jsonl", '{"id": 1, "post": "a"}\n', "no record has the field 'text'.* are id, post"),
        ("a.jsonl", '{"text": "a"}\n{"text": b}\n', "a.jsonl:2:10: bad JSON"),
        ("a.csv", "id,post\n1,a\n", "no header has the column 'text'"),
        ("a.csv", 'id,text\n1,a\n2,"b\n', "a.csv:3: a quoted cell is not closed"),
    ],
)
def test_errors_name_the_cause(shouted, name, text, problem):
    with pytest.raises(LipisearchError, match=problem):
        shouted(name, text, "text")
