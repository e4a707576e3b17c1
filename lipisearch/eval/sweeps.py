"""Parameter sweeps. Cross-validation keeps a topic from being scored by a choice made on it."""

from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import NamedTuple

from lipisearch.errors import LipisearchError
from lipisearch.eval.measures import depth_of, evaluate
from lipisearch.eval.provenance import Record
from lipisearch.eval.runs import search_topics
from lipisearch.eval.systems import Sweep
from lipisearch.eval.trec import Qrels
from lipisearch.formats.messages import log
from lipisearch.formats.wording import counted
from lipisearch.index import Index

FOLDS = 5
_SHOWN = 10
"""A report lists this many of the best points, and any other that a fold chose."""


class Fold(NamedTuple):
    topics: list[str]
    point: str
    """The point that did best on the topics of all other folds."""


class Tuning(NamedTuple):
    """What a sweep found."""

    measure: str
    means: dict[str, float]
    """Each point's mean over all judged topics, best first. The best flatters the system."""
    folds: list[Fold]

    @property
    def best(self) -> str:
        """The point to use on new topics."""
        return next(iter(self.means))

    def heading(self, name: str) -> str:
        method = f"{len(self.folds)}-fold cross-validation by {self.measure}"
        return f"{name} is tuned over {counted(len(self.means), 'point')} with {method}"

    def rows(self) -> list[list[str]]:
        """The header, then a row for each of the best points."""
        rows = [["point", f"{self.measure} without cross-validation", "chosen for the folds"]]
        for rank, (point, mean) in enumerate(self.means.items()):
            chosen = [str(n) for n, fold in enumerate(self.folds, 1) if fold.point == point]
            if chosen or rank < _SHOWN:
                rows.append([point, f"{mean:.4f}", ", ".join(chosen)])
        return rows

    def record(self) -> Record:
        folds = [{"point": fold.point, "topics": " ".join(fold.topics)} for fold in self.folds]
        return {"measure": self.measure, "means": self.means, "folds": folds}


def split_topics(qrels: Qrels, folds: int) -> list[list[str]]:
    """The judged topics, sorted by id and dealt out to the folds in turn."""
    if not 2 <= folds <= len(qrels):
        most = counted(len(qrels), "judged topic")
        raise LipisearchError(f"a sweep needs from 2 folds to one for each of {most}, not {folds}")
    return [sorted(qrels)[start::folds] for start in range(folds)]


def cross_validate(scores: Mapping[str, Mapping[str, float]], split: list[list[str]]) -> list[Fold]:
    """Choose each fold's point from `scores[point][qid]`. The earlier point wins a tie."""
    folds = []
    for topics in split:
        held_out = set(topics)
        means = {
            point: fmean(value for qid, value in values.items() if qid not in held_out)
            for point, values in scores.items()
        }
        folds.append(Fold(topics, max(means, key=means.__getitem__)))
    return folds


def tune(
    index: Index,
    sweep: Sweep,
    queries: Mapping[str, str],
    qrels: Qrels,
    measure: str,
    split: list[list[str]],
    k: int,
) -> Tuning:
    """Score every point on the judged topics, and choose one for each fold."""
    judged, scores = {qid: queries[qid] for qid in qrels}, {}
    k = min(k, depth_of(measure) or k)  # the order of the hits does not depend on k
    for number, (point, system) in enumerate(sweep.points.items(), 1):
        log.info("Point %d of %d: %s", number, len(sweep.points), point)
        run = search_topics(index, judged, k, **system.options())
        scores[point] = evaluate(qrels, run, [measure]).topics[measure]
    means = {point: fmean(values.values()) for point, values in scores.items()}
    ranked = dict(sorted(means.items(), key=lambda item: -item[1]))
    return Tuning(measure, ranked, cross_validate(scores, split))


def tuned_run(
    index: Index, sweep: Sweep, tuning: Tuning, queries: Mapping[str, str], k: int
) -> Iterator[tuple[str, dict[str, float]]]:
    """Search each topic with its fold's point. One without judgments gets the best point."""
    points = {qid: fold.point for fold in tuning.folds for qid in fold.topics}
    for point, system in sweep.points.items():
        own = {qid: text for qid, text in queries.items() if points.get(qid, tuning.best) == point}
        yield from search_topics(index, own, k, **system.options())
