import random

import pytest

from lipisearch import RM3, LipisearchError
from lipisearch.eval.reranking import rerank_topics
from lipisearch.eval.runs import make_run
from lipisearch.eval.trec import ranking_of, read_run


@pytest.mark.parametrize("options", [{}, {"align": False}, {"feedback": RM3()}])
def test_exactly_the_runs_documents_come_back(
    sample_index, sample_records, sample_queries, options
):
    rng, ids = random.Random(0), [record["id"] for record in sample_records]
    topics = dict(enumerate([*sample_queries[:10], "", "???"]))
    run = {q: {doc: rng.random() for doc in rng.sample(ids, rng.randint(1, 100))} for q in topics}
    ours = dict(rerank_topics(sample_index, topics, run, **options))
    assert {q: set(x) for q, x in ours.items()} == {q: set(x) for q, x in run.items()}
    assert all(list(scores) == ranking_of(scores) for scores in ours.values())
    for qid in (10, 11):  # we have no opinion
        assert list(ours[qid]) == ranking_of(run[qid])


def test_the_order_is_that_of_a_search(sample_index, sample_records, sample_queries):
    topics, half = dict(enumerate(sample_queries)), [x["id"] for x in sample_records[::2]]
    run = {qid: dict.fromkeys(half, 1.0) for qid in topics}
    whole = make_run(sample_index, topics, align=False)
    for qid, scores in rerank_topics(sample_index, topics, run, align=False):
        expected = {doc: score for doc, score in whole[qid].items() if doc in half}
        assert list(scores.items())[: len(expected)] == list(expected.items())


def test_more_documents_than_alignment_looks_at(index_of):
    index = index_of(*(f"raat {n}" for n in range(1100)), *["kuch aur"] * 100)
    run = {"1": {str(n): float(n) for n in range(1200)}}
    assert len(dict(rerank_topics(index, {"1": "raat"}, run))["1"]) == 1200


def test_nothing_is_lost_in_silence(cli, file, index_of, caplog):
    index = index_of("kuch aur", "चाँद की रात", "baarish", "raat", "chand ki raat")
    file("1\tchand ki raat\n2\tdil\n3\t\n", "t.tsv")
    docs = ["gone", "0", "3", "2", "1"]
    lines = [f"1 Q0 {doc} 0 {9 - rank} theirs\n" for rank, doc in enumerate(docs)]
    file("".join([*lines, "3 Q0 2 0 1 theirs\n", "9 Q0 1 0 1 theirs\n"]), "their.run")
    cli("run t.tsv --rerank their.run --output our.run --index", index.path)
    ours = {qid: ranking_of(scores) for qid, scores in read_run("our.run").items()}
    assert ours == {"1": ["1", "3", "0", "2", "gone"], "3": ["2"]}
    assert [message.rpartition(" ")[2] for message in caplog.messages] == ["9", "2", "gone"]
    assert len(cli("run t.tsv --rerank their.run -k 2 --index", index.path).splitlines()) == 3


@pytest.mark.parametrize(
    ("run", "message"),
    [({"01": {"0": 1.0}}, "none of the topics"), ({"1": {"x": 1.0}}, "such as 'x'")],
)
def test_a_run_for_something_else_is_refused(index_of, run, message):
    with pytest.raises(LipisearchError, match=message):
        dict(rerank_topics(index_of("dil"), {"1": "dil"}, run))
