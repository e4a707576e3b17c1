"""Scoring a run with trec_eval's code, through ir-measures."""

from typing import NamedTuple

from lipisearch.eval.trec import Qrels, Run

MEASURES = {
    "nDCG@1": "nDCG@1",
    "nDCG@5": "nDCG@5",
    "nDCG@10": "nDCG@10",
    "MAP": "AP",
    "MRR": "RR",
    "R@10": "R@10",
    "R@1000": "R@1000",
}
"""Our names, and those of ir-measures."""


class Evaluation(NamedTuple):
    means: dict[str, float]
    """Over all judged topics, as `trec_eval -c` averages."""
    unanswered: list[str]
    """Judged topics without hits. They score 0."""
    unjudged: list[str]
    """Topics of the run that have no judgments. They are left out."""


def evaluate(qrels: Qrels, run: Run) -> Evaluation:
    """Documents are ranked by falling score, and ties by falling id."""
    import ir_measures  # slow to import

    measures = {name: ir_measures.parse_measure(theirs) for name, theirs in MEASURES.items()}
    means = ir_measures.pytrec_eval.calc_aggregate(measures.values(), qrels, run)
    return Evaluation(
        {name: means[measure] for name, measure in measures.items()},
        [qid for qid in qrels if not run.get(qid)],
        [qid for qid in run if qid not in qrels],
    )
