import hashlib
import json
import os
from importlib import metadata
from pathlib import Path

import pytest
import pytrec_eval
from typer import BadParameter

from lipisearch import LipisearchError, Settings, experiment
from lipisearch.eval.provenance import file_record, index_record, input_record


def hashed(name):
    return {"path": name, "sha256": hashlib.sha256(Path(name).read_bytes()).hexdigest()}


def test_a_run_has_its_record_beside_it(cli, sample_index):
    options = "--tag team-1 --feedback bo1 --k1 0.9 --set depth=50 -k 5"
    cli(f"run topics.tsv {options} --output a.run --index", sample_index.path)
    with Path("a.run").open() as lines:
        assert len(pytrec_eval.parse_run(lines)) == 30
    assert {line.split()[5] for line in Path("a.run").read_text().splitlines()} == {"team-1"}
    record = json.loads(Path("a.run.meta.json").read_text())
    assert record["versions"] == {"lipisearch": metadata.version("lipisearch")}
    assert (record["inputs"]["topics"], record["outputs"]) == (
        hashed("topics.tsv"),
        [hashed("a.run")],
    )
    system = record["system"]
    assert system["settings"] == Settings(depth=50)._asdict() and system["scorer"]["k1"] == 0.9
    assert system["feedback"] == {"name": "Bo1", "docs": 3, "terms": 10} and record["k"] == 5
    assert cli("eval qrels.txt a.run a.run.meta.json") == cli("eval qrels.txt a.run")

    printed = cli(f"run topics.tsv {options} --record b.json --index", sample_index.path)
    assert printed == Path("a.run").read_text()
    outputs = [hashed("a.run") | {"path": None}]
    assert json.loads(Path("b.json").read_text()) == record | {"outputs": outputs}


def test_every_file_of_an_experiment_has_the_record(cli, file):
    file("1 Q0 hi-verse-01 1 2 x\n", "a.run")
    outputs = "--csv a.csv --html a.html --latex a.tex"
    cli(f"experiment docs.jsonl topics.tsv qrels.txt --system mine=a.run {outputs}")
    for output in ("a.csv.meta.json", "a.html", "a.tex"):
        for source in ("docs.jsonl", "topics.tsv", "qrels.txt", "a.run"):
            assert hashed(source)["sha256"] in Path(output).read_text("utf-8")
    assert [path.name for path in Path().glob("*.meta.json")] == ["a.csv.meta.json"]


def test_hashes_follow_the_content(index_of, tmp_path):
    index, (readable, writable) = index_of("dil"), os.pipe()
    before = index_record(index), file_record(index.path)
    index.add([{"id": "0", "text": "raat"}])
    assert index_record(index) != before[0] and file_record(index.path) != before[1]

    os.write(writable, b"1\traat\n")
    os.close(writable)
    result = experiment(index.path, f"/dev/fd/{readable}", {"1": {"0": 1}}, ["default"])
    os.close(readable)
    same, other = (input_record(x, x)["content_sha256"] for x in ({"1": "raat"}, {"1": "dil"}))
    assert result.record["inputs"]["topics"]["content_sha256"] == same != other


def test_a_record_replaces_no_input(cli, file):
    file("1\tdil\n", "a.meta.json")
    with pytest.raises(BadParameter, match="json would be overwritten"):
        cli("fuse a.meta.json topics.tsv --output a")


@pytest.mark.parametrize("tag", ["", "two words", "a\x1b", "a\u2003b"])
def test_a_tag_is_one_word(cli, tag):
    with pytest.raises(LipisearchError, match="one word"):
        cli("run topics.tsv --index none --tag", tag)


def test_synonyms_and_translation_reach_the_search_and_the_record(cli, file, index_of):
    index = index_of("दूरदर्शन पर समाचार", "kuch aur")
    file("1\tgoggle box\n", "t")
    file("goggle box, दूरदर्शन\n", "words.txt")
    assert cli("run t --index", index.path) == ""
    run = cli("run t --synonyms words.txt --no-translate --record r --index", index.path)
    record = json.loads(Path("r").read_text())
    assert run.startswith("1 Q0 0 1 ") and record["inputs"]["synonyms"] == hashed("words.txt")
    result = experiment(index.path, "t", {"1": {"0": 1}}, ["a=default,synonyms=words.txt"])
    assert result.scopes["all"].figures["a"]["MAP"].mean == 1
    assert result.record["systems"]["a"] == record["system"] | {"translate": True}
