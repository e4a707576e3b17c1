import gzip
import json

import pytest

from lipisearch import LipisearchError
from lipisearch.indexer.readers import read_documents

JSON_LINES = (
    '{"id": "007", "title": "चाँद", "text": "रात", "year": 1960}\n\n{"id": -3, "text": ""}\n'
)
TREC = """<DOC>
<DOCNO> a-1 </DOCNO>
<HEADLINE>দই &amp; মিষ্টি</HEADLINE>
<TEXT>
tea & toast &copy 2 < 3
<P>দ্বিতীয় লাইন</P>
</TEXT>
</DOC>
<doc lang="hi"><docno>a-2</docno><text>दूसरा</text></doc>
"""


def read(path):
    return [(d.id, d.title, d.text) for d in read_documents(path)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", JSON_LINES.encode()),
        ("a.JSONL.gz", gzip.compress(JSON_LINES.encode())),
        ("a.jsonl", JSON_LINES.replace("\n", "\r\n").encode("utf-8-sig")),
        ("no-suffix", JSON_LINES.encode()),
    ],
    ids=["plain", "gzip", "windows", "no-suffix"],
)
def test_json_lines(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read(tmp_path / name) == [("007", "चाँद", "रात"), ("-3", "", "")]
    assert json.loads(next(read_documents(tmp_path / name)).stored)["year"] == 1960


@pytest.mark.parametrize("name", ["news.utf8", "news.txt", "news.xml", "1041207_story.asp"])
def test_trec_files_under_any_name(tmp_path, name):
    (tmp_path / name).write_text(TREC, encoding="utf-8")
    assert read(tmp_path / name) == [
        ("a-1", "দই & মিষ্টি", "tea & toast &copy 2 < 3\n দ্বিতীয় লাইন"),
        ("a-2", "", "दूसरा"),
    ]


def test_a_folder_of_text_files(tmp_path):
    for name in ("b.txt", "sub/a.txt", ".hidden.txt", ".git/config"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("<3 दिल", encoding="utf-8")
    assert read(tmp_path) == [("b.txt", "", "<3 दिल"), ("sub/a.txt", "", "<3 दिल")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b'{"id": "1", "text": "x"}\n{"id": oops}\n', r"a.jsonl:2:8: bad JSON"),
        ("a.jsonl", b'{"id": "1", "body": "x"}\n', r'a.jsonl:1: no "text" field'),
        ("a.jsonl", b'{"id": "1", "text": ["x"]}\n', r'a.jsonl:1: "text" must be a string'),
        ("a.jsonl", b'{"id": null, "text": "x"}\n', r"a.jsonl:1: the id '' is blank"),
        ("a.jsonl", b'{"id": "1", "text": "\\ud800"}\n', r"a.jsonl:1: cannot be stored"),
        ("a.jsonl", b"[1]\n", r"a.jsonl:1: expected an object"),
        ("a.jsonl", b"[" * 100_000, r"a.jsonl:1: bad JSON"),
        ("a.txt", b"fine\ncaf\xe9\n", r"a.txt:2: not UTF-8"),
        ("a.jsonl.gz", gzip.compress(JSON_LINES.encode())[:-20], r"a.jsonl.gz: Compressed file"),
        ("a.xml", b"<DOC><TEXT>x</TEXT></DOC>", r"a.xml:1: this <DOC> has no <DOCNO>"),
        ("a.xml", b"\n<DOC><DOCNO>1</DOCNO>\n<TEXT>cut", r"a.xml:2: this <DOC> is never closed"),
        ("a.xml", b"<html></html>", r"a.xml: no <DOC> element"),
        ("a.csv", b"id,text\n1,x\n", r"a.csv: not JSON Lines"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else value,
)
def test_bad_input_names_the_place(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(LipisearchError, match=message):
        read(tmp_path / name)
