import openpyxl
import pytest

from lipisearch import LipisearchError
from lipisearch.queries.topics import read_statements, read_topics

TOPICS = {"1": "dil ki baat", "2": "raat", "3": "चाँद"}


FIRE_TOPICS = """<topics>
<top lang='bn'> 
<num>076</num>
<title>বৃষ্টি &
  নদী</title>
<desc>বর্ণনা</desc>
<top><num> Number: 77 <title> late trains <desc> Description: delays </top>
</topics>
"""  # noqa: W291


@pytest.fixture
def read(tmp_path):
    def topics(content, *fields):
        (tmp_path / "f").write_text(content, encoding="utf-8", newline="")
        return read_topics(tmp_path / "f", *fields)

    return topics


def lines(form):
    return "".join(form.format(qid, query) + "\n" for qid, query in TOPICS.items())


@pytest.mark.parametrize("form", ["{}\t{}\thi", "{},{},checked,5", "{}\t{}\t\tsad songs"])
def test_a_third_column_is_left_out_and_named(read, caplog, form):
    assert read(lines(form)) == TOPICS
    assert "f:1: left out the columns after the id and the query" in caplog.text


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (lines("{}\thi\t{}"), 1),
        (lines("{0}\t{0}\t{1}"), 1),
        ("1,dil\n2,raat, din\n3,chand\n", 2),
        ("1\tdil\n2\t\traat\n", 2),
    ],
)
def test_a_third_column_that_may_be_the_query_is_refused(read, content, line):
    with pytest.raises(LipisearchError, match=f"f:{line}: more than two columns"):
        read(content)


def test_a_header_must_show_which_column_is_the_query(read):
    with pytest.raises(LipisearchError, match="f:1: no column is named query"):
        read("qid\tlang\twords\n" + lines("{}\thi\t{}"))


@pytest.mark.parametrize(
    "content",
    [
        "sep=;\n" + lines("{};{}"),
        "# Exported on Monday\nMy topics\t\n\n" + lines("{}\t{}"),
        "S.No.,Query\n" + lines("{},{}") + "S.No.,Query\nTotal,3\n",
        lines("\t{}\t\t{}"),
        lines("{1}\t{0}"),
        lines("{}\t{}").replace(" ", "\xa0"),
        '{"topics": [' + lines('{{"id": {}, "query": "{}"}},').rstrip(",\n") + "]}",
    ],
)
def test_topics_as_people_type_them(read, content):
    assert read(content) == TOPICS


def test_quotes_in_different_topics_do_not_pair_up(read):
    assert read('1\t"dil\n2\tchand\n3\traat"\n') == {"1": '"dil', "2": "chand", "3": 'raat"'}


def test_an_unknown_header_is_pointed_out(read, caplog):
    assert read("क्रम\tप्रश्न\n" + lines("{}\t{}")) == {"क्रम": "प्रश्न"} | TOPICS
    assert "f:1: read as a topic; if it is a header" in caplog.text


def test_topics_in_a_workbook(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Topics")
    for row in [("qid", "query"), *TOPICS.items()]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_topics(tmp_path / "a.xlsx") == TOPICS
    assert "a.xlsx[Sheet]: left out this sheet" in caplog.text
    sheet["B3"] = "=B2"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(LipisearchError, match=r"\[Topics\]:3: a formula has no saved value"):
        read_topics(tmp_path / "a.xlsx")


def test_topics(read):
    assert read("qid\tquery\r\n007\tमेरा दिल\r\n\r\nb\t\r\n") == {
        "007": "मेरा दिल",
        "b": "",
    }
    assert read(FIRE_TOPICS) == {"076": "বৃষ্টি & নদী", "77": "late trains"}
    both = {"076": "বর্ণনা বৃষ্টি & নদী", "77": "delays late trains"}
    assert read(FIRE_TOPICS, ["Description", "narr", "title"]) == both


@pytest.mark.parametrize(
    ("content", "field", "message"),
    [
        (FIRE_TOPICS, "narr", "f:2: this <top> needs a <num> and a <narr>"),
        (FIRE_TOPICS, "body", "fields are title, desc and narr, not body"),
        ("1\tdil\n", "desc", "f:1: these topics have no description"),
    ],
)
def test_fields_that_topics_lack(read, content, field, message):
    with pytest.raises(LipisearchError, match=message):
        read(content, [field])


@pytest.mark.parametrize(
    "content",
    [
        '007\tदिल, "की" बात\n-3\train\n',
        '007\t"दिल, ""की"" बात"\t\r"-3"\t"rain"\r\t\r',
        '007;दिल, "की" बात\n-3;rain',
        'My topics\n\nNotes,Query,Topic ID \n,"दिल, ""की"" बात",007\n,,\nx,rain,-3\n',
        '{"_id": "007", "text": "दिल, \\"की\\" बात"}\n{"_id": -3, "text": "rain"}\n',
    ],
)
def test_topics_as_people_save_them(read, content):
    assert read(content) == {"007": 'दिल, "की" बात', "-3": "rain"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1\tdil\n2 dil\n", "f:2: expected a topic id, a tab"),
        ("1\tdil\n1\traat\n", "f:2: topic 1 is given twice"),
        ("a b\tdil\n", "f:1: the topic id 'a b'"),
        ("\n<top><num>1</num></top>", "f:2: this <top> needs"),
        ("", "f: no topics"),
    ],
)
def test_bad_lines_are_named_by_file_and_line(read, content, message):
    with pytest.raises(LipisearchError, match=message):
        read(content)


def test_statements_have_the_fields_that_the_file_has(read, tmp_path):
    read(FIRE_TOPICS)
    late = {"title": "late trains", "desc": "delays", "narr": ""}
    assert read_statements(tmp_path / "f")["77"] == late
    read("narrative,id,query\nany copy,7,dil\n")
    assert read_statements(tmp_path / "f") == {
        "7": {"title": "dil", "desc": "", "narr": "any copy"}
    }
