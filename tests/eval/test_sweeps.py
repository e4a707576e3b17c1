import random
from statistics import fmean

import pytest
from sklearn.model_selection import PredefinedSplit

from lipisearch import BM25, DFR, RM3, Bo1, LipisearchError, Settings, Sweep, System, experiment
from lipisearch.cli.demo import SAMPLE
from lipisearch.eval.sweeps import cross_validate, split_topics
from lipisearch.eval.systems import parse_systems

FILES = SAMPLE / "topics.tsv", SAMPLE / "qrels.txt"


def test_specs():
    systems = parse_systems(
        [
            "BM25 + RM3=plain,rm3,feedback_docs=5,query_weight=0.7",
            "default,feedback=bo1,no-translate",
            "grid=plain,k1=1|2,b=0.1..0.3:0.1,align",
            "words=default,bm25|dfr,depth=5..6",
        ]
    )
    assert systems["BM25 + RM3"] == System("plain", BM25(1.2, 0.75), feedback=RM3(5, 10, 0.7))
    assert list(systems.values())[1] == System(scorer=BM25(), feedback=Bo1(), translate=False)
    assert systems["grid"].points == {
        f"k1={k1},b={b}": System("plain", BM25(k1, b), True)
        for k1 in (1, 2)
        for b in (0.1, 0.2, 0.3)
    }
    assert systems["words"].points["dfr,depth=6"] == System(
        "default", DFR(), None, Settings(depth=6)
    )


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("plain,feedback_docs=3", "need a model"),
        ("plain,bo1,query_weight=0.5", "Bo1 has no parameter query_weight"),
        ("plain,rm3,feedback_terms=2.5", "from 1 to 500 terms"),
        ("plain,b=0.5|7", "b from 0 to 1"),
        ("plain,b=0..1:0", "LOW..HIGH:STEP"),
        ("plain,b=0.2..0.8", "LOW..HIGH:STEP"),
        ("plain,k1=0..999999999:0.000000001", "LOW..HIGH:STEP"),
        ("plain,k1=1..100,b=0..1:0.01", "at most 1,000 points, not 10,100"),
        ("plain,k1=1|", "'k1=' is none of"),
        ("ours=nothing", "neither a run file"),
    ],
)
def test_bad_specs(spec, message):
    with pytest.raises(LipisearchError, match=message):
        parse_systems([spec])


def test_a_folds_point_is_chosen_on_the_other_folds():
    rng, qids = random.Random(0), sorted(map(str, range(23)))
    scores = {point: {qid: rng.random() for qid in qids} for point in "abcdef"}
    folds = cross_validate(scores, split_topics(dict.fromkeys(qids[::-1]), 4))
    theirs = PredefinedSplit([n % 4 for n in range(23)]).split()
    for fold, (train, test) in zip(folds, theirs, strict=True):
        assert fold.topics == [qids[n] for n in test]
        assert fold.point == max(scores, key=lambda x: fmean(scores[x][qids[n]] for n in train))
    assert len({fold.point for fold in folds}) > 1


def test_no_topic_is_scored_by_a_choice_made_on_it(index_of):
    """Each topic wants the other length normalization, so an honest sweep fails both."""
    index = index_of("dil", "dil dil dil aur kuch nahin hai yahan par koi")
    points = {f"b={b}": System(scorer=BM25(2, b), align=False) for b in (0, 1)}
    topics, qrels = dict.fromkeys("123", "dil"), {"1": {"0": 1}, "2": {"1": 1}}
    systems = {"tuned": Sweep(points)}
    result = experiment(index.path, topics, qrels, systems, measures=["P@1"], folds=2)
    assert result.tunings["tuned"].means == {"b=0": 0.5, "b=1": 0.5}
    assert result.scopes["all"].figures["tuned"]["P@1"].mean == 0
    assert result.runs["tuned"].keys() == topics.keys()


def test_a_sweep_is_made_of_its_points_runs(sample_index):
    points = ["k1=0.1", "k1=5"]
    specs = [*(f"{x}=default,no-align,{x}".replace("=", " ", 1) for x in points)]
    result = experiment(sample_index.path, *FILES, [*specs, "tuned=default,no-align,k1=0.1|5"])
    tuning, figures = result.tunings["tuned"], result.scopes["all"].figures
    for point in points:
        assert tuning.means[point] == pytest.approx(
            figures[point.replace("=", " ")]["nDCG@10"].mean
        )
    for fold in tuning.folds:
        own = result.runs[fold.point.replace("=", " ")]
        assert all(result.runs["tuned"][qid] == own[qid] for qid in fold.topics)
    for report in (result.table(), result.html(), result.latex()):
        assert "tuned is tuned over 2 points with 5-fold cross-validation by nDCG@10" in report


def test_too_many_folds_and_mixed_presets(sample_index):
    with pytest.raises(LipisearchError, match="each of 30 judged topics, not 31"):
        experiment(sample_index.path, *FILES, ["default,k1=1|2"], folds=31)
    with pytest.raises(LipisearchError, match="same preset"):
        experiment(sample_index.path, *FILES, {"x": Sweep({"a": System(), "b": System("plain")})})
