import random
from math import log2

import ir_measures
import pytest

from lipisearch import LipisearchError, experiment
from lipisearch.eval.measures import checked_measures, evaluate
from lipisearch.eval.runs import make_run
from lipisearch.eval.trec import read_run, run_lines


def test_measures_on_a_graded_topic():
    means = evaluate({"1": {"a": 2, "b": 1, "c": 0}}, {"1": {"c": 3.0, "b": 2.0, "x": 1.0}}).means
    ndcg = (1 / log2(3)) / (2 + 1 / log2(3))
    expected = {"nDCG@1": 0, "nDCG@5": ndcg, "nDCG@10": ndcg, "MAP": 0.25, "MRR": 0.5}
    assert means == pytest.approx(expected | {"R@10": 0.5, "R@1000": 0.5})


def test_ties_go_by_falling_id():
    assert evaluate({"1": {"a": 1}}, {"1": {"a": 1.0, "b": 1.0}}).means["MRR"] == 0.5


@pytest.mark.parametrize("rest", [{}, {"2": {}}])
def test_a_topic_without_hits_counts_and_is_reported(rest):
    result = evaluate({"1": {"a": 1}, "2": {"a": 1}}, {"1": {"a": 1.0}, "3": {"a": 1.0}, **rest})
    assert (result.means["MRR"], result.unanswered, result.unjudged) == (0.5, ["2"], ["3"])


def test_our_runs_evaluate_in_the_order_that_users_saw(index_of, sample_records, file):
    index = index_of(*({**r, "id": f"{n}{r['id']}"} for r in sample_records for n in ("007", "-3")))
    run = read_run(file("".join(run_lines(make_run(index, {"007": "raat ki baat hai"})))))
    hits = index.search("raat ki baat hai", 1000)
    assert len(hits) > 20
    for rank, hit in enumerate(hits, 1):
        assert evaluate({"007": {hit.id: 1}}, run).means["MRR"] == pytest.approx(1 / rank)


def test_topics_are_plain_text(index_of):
    assert len(make_run(index_of("dil", "raat"), {"1": '"dil se" -raat'})["1"]) == 2


def test_an_empty_topic_has_no_hits(index_of):
    assert make_run(index_of("dil"), {"1": "", "2": " ", "3": "?"}) == {"1": {}, "2": {}, "3": {}}


NAMES = {
    **{name: name for name in ("P@10", "Judged@10", "RR@3", "AP", "MAP", "Rprec", "infAP")},
    **{name: name for name in ("NumRet", "Success@1", "IPrec@0.5", "P(rel=2)@5", "nDCG@5")},
    "nDCG(gains={0:0,1:1,2:7})@5": "nDCG(gains={0:0,1:1,2:7})@5",
    "AP(rel=2, judged_only=True)": "AP(rel=2,judged_only=True)",
    "bpref": "Bpref",
    "judged@5": "Judged@5",
    "IPrec@1": "IPrec@1.0",
    "P_5": "P@5",
    "ndcg_cut.10": "nDCG@10",
    "recip_rank": "RR",
    "recall_5": "R@5",
}


def test_any_measure_agrees_with_ir_measures():
    rng, docs = random.Random(0), [f"d{n}" for n in range(25)]
    qrels = {f"t{n}": {d: rng.randint(-1, 2) for d in rng.sample(docs, 15)} for n in range(9)}
    run = {f"t{n}": {d: rng.random() for d in rng.sample(docs, 12)} for n in range(2, 12)}
    means = evaluate(qrels, run, checked_measures([",".join(NAMES)])).means
    assert list(means) == list(NAMES)
    for name, theirs in NAMES.items():
        expected = eval(theirs, vars(ir_measures)).calc_aggregate(qrels, run)
        assert means[name] == pytest.approx(expected), name


def test_a_topic_with_only_negative_grades_has_judged_hits():
    means = evaluate({"1": {"a": -2}}, {"1": {"a": 2.0, "b": 1.0}}, ["Judged@2", "MAP"]).means
    assert means == {"Judged@2": 0.5, "MAP": 0}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Judgd@10", "unknown measure 'Judgd@10'; try Judged"),
        ("official", "unknown measure"),
        ("P_5x", "unknown measure"),
        ("P", "it needs a cutoff after @"),
        ("P@0", "a cutoff is from 1"),
        ("P@99999999999", "a cutoff is from 1"),
        ("P@1.5", "cutoff"),
        ("bpref@10", "cutoff"),
        ("P(2)@5", "need names"),
        ("P(rel=open('x'))@5", "measure"),
        ("P(rel=x)@5", "cannot use"),
        ("P(rel=0)@5", "rel is at least 1"),
        ("nDCG(gains={1:999999999999})", "a gain is"),
        ("alpha_nDCG@10", "pip install"),
        (",", "no measure"),
    ],
)
def test_bad_names_are_refused(name, message):
    with pytest.raises(LipisearchError, match=message):
        checked_measures([name])


def test_scoring_over_the_topics_that_were_given(cli, file, caplog):
    file("1 0 hi-verse-01 1\n2 0 hi-verse-02 1\n3 0 hi-verse-03 1\n", "q")
    file("1 Q0 hi-verse-01 1 2 x\n3 Q0 x 1 2 x\n", "a.run")
    file("1\tchand\n2\tdil\n", "t")
    assert cli("eval q a.run -m mrr -m NumRet").split()[1:] == [
        "MRR",
        "NumRet",
        "a.run",
        "0.3333",
        "2.0000",
    ]
    assert cli("eval q a.run -m MRR --topics t").split()[-1] == "0.5000"
    assert "Left out the judged topics that are not among the topics: 3" in caplog.messages
    result = experiment("docs.jsonl", "t", "q", ["a.run"], measures=["NumRet", "P@1"])
    figures = result.scopes["all"].figures["a.run"]
    assert {name: x.mean for name, x in figures.items()} == {"NumRet": 1, "P@1": 0.5}
    assert result.measure == "P@1" and "rank 1" not in result.html()
