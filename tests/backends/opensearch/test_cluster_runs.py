"""Feedback, re-ranking and a run's record, on a cluster against a folder."""

import json

import pytest

from lipisearch import RM3, Bo1, Index, index_files
from lipisearch.cli.demo import SAMPLE
from lipisearch.cli.run import run
from lipisearch.eval.reranking import rerank_topics
from lipisearch.eval.runs import make_run
from lipisearch.eval.trec import read_run


def overlap(ours, theirs, k):
    """Lucene rounds documents' lengths, so near ties may go the other way."""
    pairs = [(set(list(ours[qid])[:k]), set(list(theirs[qid])[:k])) for qid in theirs]
    return sum(len(a & b) for a, b in pairs) / sum(len(a | b) for a, b in pairs)


@pytest.mark.parametrize("preset", ["default", "plain"])
def test_feedback_finds_what_it_finds_in_a_folder(url, tmp_path, sample_queries, preset):
    index_files([SAMPLE / "docs.jsonl"], url, preset=preset, shards=2, replicas=0)
    index_files([SAMPLE / "docs.jsonl"], tmp_path, preset=preset)
    topics, indexes = dict(enumerate([*sample_queries[:12], ""])), [Index(url), Index(tmp_path)]
    without = make_run(indexes[1], topics, 100)
    for model in (RM3(docs=2, terms=20), Bo1(docs=1, terms=20)):
        remote, local = (make_run(index, topics, 100, feedback=model) for index in indexes)
        assert overlap(remote, local, 100) > 0.9 > overlap(remote, without, 100)
        assert overlap(remote, local, 3) > 0.8


def test_reranking_keeps_every_document(remote, sample_index, sample_records, sample_queries):
    topics = dict(enumerate([*sample_queries[:6], ""]))
    docs = ["gone", *(record["id"] for record in sample_records[::2])]
    given = {qid: {doc: -float(rank) for rank, doc in enumerate(docs)} for qid in topics}
    ours, local = (dict(rerank_topics(index, topics, given)) for index in (remote, sample_index))
    for qid, scores in ours.items():
        assert sorted(scores) == sorted(docs) and list(scores)[-1] == "gone"
        assert next(iter(scores)) == next(iter(local[qid]))


def test_a_run_with_feedback_records_the_index(remote, tmp_path):
    run(SAMPLE / "topics.tsv", path=remote.path, k=5, feedback="bo1", output=tmp_path / "a.run")
    recorded = json.loads((tmp_path / "a.run.meta.json").read_text())["inputs"]["index"]
    assert recorded == {"name": remote.path, "documents": 100, "digest": remote.digest}
    assert len(read_run(tmp_path / "a.run")) == 30
