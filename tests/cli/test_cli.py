"""The program, run as a user runs it, in the C locale."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from lipisearch.cli.demo import SAMPLE


@pytest.fixture
def lipisearch(tmp_path):
    def run(*args, stdin="", status=0):
        result = subprocess.run(
            [sys.executable, "-m", "lipisearch", *map(str, args)],
            input=stdin.encode(),
            capture_output=True,
            cwd=tmp_path,
            env=os.environ | {"LC_ALL": "C"},
        )
        assert result.returncode == status, result.stderr.decode()
        errors = [x for x in result.stderr.decode().splitlines() if not x.startswith("Compiling")]
        return result.stdout.decode(), errors

    return run


def test_demo(lipisearch):
    out, _ = lipisearch("demo")
    assert "*चाँद* *की* *रात*" in out
    assert "nDCG@10" in out


def test_index_search_run_and_eval(lipisearch, tmp_path):
    out, errors = lipisearch("index", SAMPLE / "docs.jsonl", "--index", "i")
    assert (out, errors[-1][:21]) == ("", "Indexed 100 documents")

    out, _ = lipisearch("search", "বৃষ্টি ভেজা বিকেল", "--index", "i", "-k", 2, "--json")
    first, second = map(json.loads, out.splitlines())
    assert (first["id"], second["id"]) == ("bn-verse-01", "bn-verse-11")
    assert first["snippet"][slice(*first["highlights"][0])] == "বৃষ্টি"
    assert first["score"] > second["score"] and first["title"] and first["metadata"]["kind"]
    assert lipisearch("search", "?!", "--index", "i") == ("", ["No hits."])

    out, _ = lipisearch("run", SAMPLE / "topics.tsv", "--index", "i")
    lipisearch("run", SAMPLE / "topics.tsv", "--index", "i", "--output", "run")
    assert (tmp_path / "run").read_text() == out
    (tmp_path / "part").write_text("".join(x for x in out.splitlines(True) if x[:2] != "7 "))
    out, errors = lipisearch("eval", SAMPLE / "qrels.txt", "run", "part")
    header, whole, part = map(str.split, out.splitlines())
    assert header == ["run", "nDCG@1", "nDCG@5", "nDCG@10", "MAP", "MRR", "R@10", "R@1000"]
    assert float(whole[3]) > float(part[3]) > 0.9
    assert errors == ["part: judged topics without hits score 0: 7"]


def test_upkeep(lipisearch, tmp_path):
    table = "Song;Words;Year\n-3;दिल की बात;1961\n;no id;\n007;raat;\n007;again;\nx;rain;\n"
    add = "index", "-", "--index", "i", "--id-field", "song", "--text-field", "words"
    assert lipisearch(*add, stdin=table, status=1)[1] == [
        "lipisearch: standard input:3: the id '' is blank or unprintable"
    ]
    assert not (tmp_path / "i").exists()
    _, errors = lipisearch(*add, "--skip-bad", stdin=table)
    assert [line[:26] for line in errors[:2]] == [f"Left out: standard input:{n}" for n in (3, 5)]
    assert errors[-1] == "Left out 2 bad items, as listed above."
    assert lipisearch("delete", "-3", "--index", "i")[1] == ["Deleted 1 document."]
    assert "documents  2\n" in lipisearch("info", "--index", "i")[0]
    lipisearch("reindex", "--index", "i", "--preset", "plain")
    info = json.loads(lipisearch("info", "--index", "i", "--json")[0])
    assert (info["preset"], info["deleted"], info["scripts"]) == ("plain", 0, {"roman": 2})
    assert lipisearch("check", "--index", "i")[0].startswith("OK: 2 documents")
    (segment,) = (tmp_path / "i").glob("segment-*")
    segment.write_bytes(segment.read_bytes().replace(b"raat", b"baat"))
    for command in (["check"], ["search", "raat"]):
        out, (line,) = lipisearch(*command, "--index", "i", status=1)
        assert out == "" and f"{segment.name}: altered" in line


def test_topics_in_the_c_locale(lipisearch, tmp_path, sample_index):
    (tmp_path / "t").write_text("गीत\tचाँद की रात\n", encoding="utf-8")
    assert lipisearch("run", "t", "--index", sample_index.path)[0].startswith("गीत Q0 hi-verse")


def test_explain_and_collapse(lipisearch, sample_index):
    args = "search", '"chand ki raat" -lang:bn', "--index", sample_index.path, "--explain"
    out, _ = lipisearch(*args, "--collapse", "-k", 1)
    chand, _, raat, *_ = map(str.split, out.splitlines())
    # Several spellings of `chand` are about equally likely, so their order is left open.
    assert chand[:2] == ["chand", "hi"] and "चाँद" in chand and raat[:3] == ["raat", "hi", "रात"]
    assert "excluded: lang:bn" in out
    assert "= terms " in out and "    copy, " in out
    hit = json.loads(lipisearch(*args, "--collapse", "-k", 1, "--json")[0])
    assert hit["score"] == pytest.approx(sum(hit["parts"].values()))
    assert (
        hit["query"]["words"][2]["text"] == "raat" and hit["copies"][0]["script"] != hit["script"]
    )


def test_ranking_settings(lipisearch, sample_index, tmp_path):
    search = "search", "chand ki raat", "--index", sample_index.path, "--explain", "--json", "-k1"
    usual, changed = (lipisearch(*search, *x)[0] for x in ([], ["--set", "exact_weight=0"]))
    assert json.loads(usual)["score"] > json.loads(changed)["score"]
    (tmp_path / "t").write_text("1\tchand ki raat\n")
    run, _ = lipisearch("run", "t", "--index", sample_index.path, "--set=exact_weight=0")
    assert float(run.split()[4]) == pytest.approx(json.loads(changed)["score"])
    assert "exact_weight" in lipisearch(*search, "--set", "exact_wieght=0", status=1)[1][0]


def test_a_preset_with_a_scorer_of_choice_and_an_experiment(lipisearch, tmp_path):
    documents, topics, qrels = (SAMPLE / x for x in ("docs.jsonl", "topics.tsv", "qrels.txt"))
    lipisearch("index", documents, "--index", "i", "--preset", "fire-run3")
    lipisearch("run", topics, "--index", "i", "--scorer", "dfr-g", "--mu", 50, "--output", "g.run")
    systems = (f"--system={name}" for name in ("g.run", "fire-run3,dfr-g,mu=50", "plain"))
    outputs = "--csv=a.csv", "--per-topic=b.csv", "--html=c.html"
    out, errors = lipisearch("experiment", "i", topics, qrels, *systems, *outputs)
    _, header, ours, same, plain, *_ = map(str.split, out.splitlines())
    assert ours[1:] == same[1:8] == lipisearch("eval", qrels, "g.run")[0].split()[9:]
    assert same[8:] == ["0", "30", "0", "1.000"] and plain[header.index("MAP")].endswith("-")
    assert errors[-1].startswith("plain: judged topics without hits score 0")
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 1 + 2 * 3 * 7
    assert "chand ki raat" in (tmp_path / "b.csv").read_text("utf-8-sig")
    assert "<svg" in (tmp_path / "c.html").read_text("utf-8")
    _, (error,) = lipisearch(
        "experiment", "i", topics, qrels, "--system=g.run", "--csv=g.run", status=2
    )
    assert "g.run would be overwritten" in error


def test_derom_and_label(lipisearch, tmp_path):
    text = "kal  meeting hai!\r\n\nmera दोस्त"
    (tmp_path / "t").write_bytes(text.encode())
    assert lipisearch("derom", "--lang", "hi", stdin=text)[0] == "कल  meeting है!\r\n\nमेरा दोस्त"
    assert "मीटिंग" in lipisearch("derom", "t", "--lang", "hi", "--all")[0]
    assert lipisearch("label", "t", "--lang", "hi")[0] == "hi en hi\n\nhi hi\n"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("index good.jsonl missing.jsonl --index new/i", "missing.jsonl: no such file"),
        ("index good.jsonl bad.jsonl --index new/i", "bad.jsonl:2:2: bad JSON"),
        ("index good.jsonl --index mine", "mine: not an index"),
        ("index good.jsonl --index bad.jsonl", "bad.jsonl: not an index"),
        ("index good.jsonl --index new --lang xx", "unknown language 'xx'"),
        ("index empty --index new", "empty: no documents"),
        ("search dil --index mine", "mine: not an index"),
        ("search dil --index new", "new: no such index"),
        ("delete 1 --index new", "new: no such index"),
        ("reindex --index mine", "mine: not an index"),
        ("run missing.tsv --index mine", "missing.tsv: No such file"),
        ("eval bad.jsonl bad.jsonl", "bad.jsonl:1:"),
        ("derom good.jsonl --lang hi --words mine/notes.txt", "mine/notes.txt: no Roman spelling"),
        ("derom good.jsonl --lang hi --models new", "new: no such folder"),
        ("adapt good.jsonl --lang hi --output new/m", "good.jsonl: expected a name"),
        ("adapt mine --lang hi --output new/m", "mine/notes.txt: no words in Hindi"),
        ("adapt mine --lang hi --output mine", "mine: exists already"),
        ("score mine/notes.txt", "mine/notes.txt: has no Roman words"),
        ("derom missing.txt --lang hi", "missing.txt: No such file"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(lipisearch, tmp_path, args, message):
    (tmp_path / "good.jsonl").write_text('{"id": "1", "text": "dil"}\n')
    (tmp_path / "bad.jsonl").write_text('{"id": "2", "text": "dil"}\n{oops\n')
    (tmp_path / "empty").mkdir()
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes.txt").write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    out, (line,) = lipisearch(*args.split(), status=1)
    assert out == "" and line.startswith(f"lipisearch: {message}")
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("args", ["search dil", "search dil --index i -k 0", "derom", "serch"])
def test_wrong_usage_gets_one_line(lipisearch, args):
    assert len(lipisearch(*args.split(), status=2)[1]) == 1


def test_documents_cannot_drive_the_terminal(lipisearch, index_of):
    index = index_of({"id": "[red]", "title": "\x1b]0;x\x07", "text": "dil \x1b[2J\x9b\u202e [b]"})
    for options in ([], ["--json"]):
        out, _ = lipisearch("search", "dil", "--index", index.path, *options)
        assert out.replace("\n", "").isprintable() and "[red]" in out and "[b]" in out


def test_help_imports_nothing_heavy():
    heavy = {"numpy", "numba", "yaml", "jinja2", "cachetools"}
    code = "import sys; from lipisearch.cli.app import create_app; create_app(); "
    code += f"print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_onnx_runtime_keeps_no_telemetry(lipisearch, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    assert lipisearch("derom", "--lang", "hi", stdin="ghar")[0] == "घर"
    assert list(tmp_path.iterdir()) == []


def test_derom_records_in_any_language(lipisearch, tmp_path):
    (tmp_path / "p.csv").write_text(
        'name,post\nghar,"mera ghar, tera dil"\nbari,amar bari kothay\n'
    )
    out, _ = lipisearch("derom", "p.csv", "--lang", "hi,bn", "--field", "post")
    assert out == 'name,post\nghar,"मेरा घर, तेरा दिल"\nbari,আমার বাড়ি কোথায়\n'
    out, _ = lipisearch("derom", "--lang", "hi", stdin='{"naam": "dil", "text": "mera\\nghar"}\n')
    assert json.loads(out) == {"naam": "dil", "text": "मेरा\nघर"}


def test_derom_json(lipisearch):
    out, _ = lipisearch(
        "derom", "--lang", "hi", "--json", "--nbest", 2, stdin="🙂 Kal meeting\r\n\n"
    )
    line, empty = map(json.loads, out.splitlines())
    first, second = line["tokens"]
    assert (line["output"], empty) == ("🙂 कल meeting", {"output": "", "tokens": []})
    assert [first[key] for key in ("text", "start", "end", "label")] == ["Kal", 2, 5, "hi"]
    assert (second["label"], second["output"]) == ("en", "meeting") and second["probability"] > 0.9
    assert len(second["candidates"]) == 2 and second["candidates"][0]["text"] == "मीटिंग"


def test_fire_formats_are_written_and_scored(lipisearch, tmp_path):
    out, _ = lipisearch(
        "derom", "--lang", "hi", "--format", "fire2013", "--accurate", stdin="kal meeting\n"
    )
    assert out == "kal\\H=कल meeting\\E\n"
    (tmp_path / "gold").write_text(out + "ghar\\H=गृह\n", encoding="utf-8")
    scores = json.loads(lipisearch("score", "gold", "--lang", "hi", "--json")[0])
    assert scores["labels"]["accuracy"] == 1 and scores["deromanization"]["accuracy"] == 2 / 3

    (tmp_path / "in.xml").write_text(
        '<data>\n<utterance id="7">\nami tomake & you <3\n</utterance></data>'
    )
    out, _ = lipisearch("label", "in.xml")
    assert out == '<data>\n\t<utterance id="7">\n\t\tbn bn X en X \n\t</utterance>\n</data>\n'
    (tmp_path / "out.xml").write_text(out)
    out, _ = lipisearch("score", "out.xml", "--input", "in.xml")
    assert out.startswith("Labels of 5 tokens: accuracy 1.0000, weighted F 1.0000")


def test_romanize(lipisearch):
    assert lipisearch("romanize", stdin="कमल कहाँ?\r\nআমার গান")[0] == "kamal kahan?\r\namar gan"


def test_lines_before_a_bad_one_are_written(lipisearch):
    out, errors = lipisearch("derom", "--lang", "hi", stdin="ghar\n" + "a " * 1_000_001, status=1)
    assert (out, errors) == (
        "घर\n",
        ["lipisearch: standard input:2: longer than 2,000,000 characters"],
    )


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_under_standard_output_is_one_message():
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "lipisearch", "romanize"]
        result = subprocess.run(command, input=b"kal\n", stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1
    assert result.stderr.decode().endswith("lipisearch: output: No space left on device\n")
