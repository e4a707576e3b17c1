"""The examples of the docs, run as they stand."""

import importlib.util
import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyterrier as pt
import pytest

import lipisearch
from lipisearch import Analyzer, Index, LipisearchError, export, index_files
from lipisearch.cli.demo import SAMPLE
from lipisearch.eval.measures import evaluate
from lipisearch.eval.runs import make_run
from lipisearch.eval.trec import read_qrels, read_run
from lipisearch.pyterrier import Retriever
from lipisearch.queries.topics import read_topics

DOCS = Path(__file__).parents[2] / "docs"


def example(heading):
    section = (DOCS / "other-tools.md").read_text("utf-8").split(f"# {heading}\n")[1]
    return re.search(r"```\w+\n(.*?)```", section, re.S)[1]


@pytest.fixture
def names(tmp_path, monkeypatch):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    index_files(["docs.jsonl"], "songs.idx")
    exec(example("The analyzer in another engine"), names := {})
    return names


@pytest.mark.parametrize("engine", ["rank-bm25", "bm25s", "Whoosh"])
def test_an_engine_finds_both_scripts(names, engine):
    exec(example(engine), names)
    assert sorted(names["found"]) == ["hi-verse-01", "hi-verse-11"]


def test_pyserini(names, need):
    need(importlib.util.find_spec("pyserini"), "the peers extra, and Java 21")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["bash", "-ec", example("Pyserini")], check=True, env=os.environ | {"PATH": path}
    )
    assert evaluate(read_qrels("qrels.txt"), read_run("pyserini.run")).means["nDCG@10"] > 0.85


def test_pyterrier_agrees_with_eval(names):
    exec(example("PyTerrier"), names)
    run = make_run(Index.open("songs.idx"), read_topics("topics.tsv"))
    ours = evaluate(read_qrels("qrels.txt"), run).means["nDCG@10"]
    assert names["table"]["ndcg_cut_10"][0] == pytest.approx(ours)


def test_the_transformer_keeps_columns_and_takes_no_hits(sample_index):
    topics = pd.DataFrame({"qid": ["007", "8"], "query": ["chand ki raat", ""], "more": [1, 2]})
    found = (Retriever(sample_index, text=True) % 2)(topics)
    assert found[["qid", "more", "rank"]].to_numpy().tolist() == [["007", 1, 0], ["007", 1, 1]]
    assert found["title"][0] == "Chaand ki raat"
    for empty in (topics[1:], topics[:0]):
        assert {"docno", "score", "rank"} <= set(Retriever(sample_index)(empty).columns)


def test_pyterrier_loads_texts_and_reranks(names):
    exec(example("PyTerrier"), names)
    exec(example("Texts and re-ranking"), names)
    record = Index.open("songs.idx").get(names["with_texts"]["docno"][0])
    assert names["with_texts"].loc[0, ["title", "text"]].tolist() == [
        record["title"],
        record["text"],
    ]
    theirs = (names["first_stage"] % 20)(names["topics"])
    assert sorted(names["reranked"][["qid", "docno"]].to_numpy().tolist()) == sorted(
        theirs[["qid", "docno"]].to_numpy().tolist()
    )
    assert names["reranked"].groupby("qid")["score"].is_monotonic_decreasing.all()


def test_the_text_loader_keeps_rows_and_columns(index_of):
    retriever = Retriever(index_of({"id": "a", "text": "dil", "score": 9, "film": "X"}, "raat"))
    frame = pd.DataFrame(
        {"qid": "1", "docno": ["1", "a", "1"], "score": [3, 2, 1]}, index=[5, 5, 0]
    )
    loaded = pt.text.get_text(retriever)(frame)
    assert loaded.columns.tolist() == ["qid", "docno", "score", "title", "text", "film"]
    assert loaded["text"].tolist() == ["raat", "dil", "raat"] and loaded["score"].tolist() == [
        3,
        2,
        1,
    ]
    assert pt.text.get_text(retriever, "text")(frame[:0]).columns.tolist() == [*frame, "text"]
    with pytest.raises(LipisearchError, match="no document has the id 'b'"):
        retriever.text_loader("text")(pd.DataFrame({"docno": ["b"]}))


def test_the_analyzer_is_a_plain_callable():
    analyze, texts = pickle.loads(pickle.dumps(Analyzer(lang="hi"))), ["dil", "", "আমার গান", "दिल"]
    terms = analyze.many(texts)
    assert terms == list(map(analyze, texts)) and terms[1] == [] and set(terms[0]) & set(terms[3])
    assert Analyzer().many(texts[::-1]) == Analyzer().many(texts)[::-1]


def test_export_has_the_live_documents_and_overwrites_nothing(index_of, tmp_path, sample_records):
    index = index_of("ami jani", "gone", lang="hi")
    index.delete(["1"])
    long = " ".join(record["text"] for record in sample_records)[:9000]
    assert export(index, tmp_path, {"a": "?", "b": long}) == 1
    terms = " ".join(Analyzer(lang="hi")("ami jani"))
    assert json.loads((tmp_path / "docs/docs.jsonl").read_text()) == {"id": "0", "contents": terms}
    topics = (tmp_path / "topics.tsv").read_text().splitlines()
    assert [len(set(line.split()[1:])) for line in topics] == [1, 1024]
    with pytest.raises(LipisearchError, match="not an empty folder"):
        export(index, tmp_path)


def test_the_reference_has_every_public_name():
    page = (DOCS / "python.md").read_text("utf-8")
    members = [x for kind in (Index, lipisearch.Hit) for x in vars(kind) if x[0] != "_"]
    internal = {"with_parts", "address"}
    missing = {x for x in [*lipisearch.__all__, *members] if not re.search(rf"[`.]{x}\b", page)}
    assert missing <= internal
