"""An experiment's results as one self-contained HTML page. Its markup is in `templates/`."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from lipisearch.eval import reports
from lipisearch.eval.comparison import Comparison
from lipisearch.eval.trec import Qrels
from lipisearch.formats.wording import counted, listed

LISTED = 10
"""How many topics are shown in each list of a system's worst topics, wins and losses."""

_templates = Environment(
    loader=PackageLoader("lipisearch.eval"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(counted=counted, number="{:,}".format)


def render(**values: object) -> str:
    """The page. It takes `sections`, `measure`, `legend`, and an `Experiment`'s fields."""
    return _templates.get_template("report.html").render(values, LISTED=LISTED)


class Section:
    """The tables of one scope, as rows of cells. Topics are ranked by `measure`."""

    def __init__(
        self, scope: str, comparison: Comparison, qrels: Qrels, topics: dict[str, str], measure: str
    ) -> None:
        self._evaluations, self._qrels, self._topics = comparison.evaluations, qrels, topics
        self.heading = reports.heading(scope, comparison)
        self.means = list(reports.rows(comparison, measure))
        self.figures = {name: figures[measure] for name, figures in comparison.figures.items()}
        self.scores = {name: each.topics[measure] for name, each in self._evaluations.items()}

    def failed_by_all(self) -> list[list[str]]:
        """The topics on which every system scores 0, which often means a wrong judgment."""
        failed = (q for q in self._qrels if not any(each[q] for each in self.scores.values()))
        return [[*self._topic(qid), self._relevant(qid)] for qid in failed]

    def imperfect(self, system: str) -> list[list[str]]:
        """The topics on which a system scores below 1, worst first."""
        scores, evaluation = self.scores[system], self._evaluations[system]
        reciprocal_ranks, unanswered = evaluation.topics["MRR"], set(evaluation.unanswered)

        def row(qid: str) -> list[str]:
            missed = "no hits" if qid in unanswered else "not found"
            rank = f"rank {1 / reciprocal_ranks[qid]:,.0f}" if reciprocal_ranks[qid] else missed
            return [*self._topic(qid), f"{scores[qid]:.3f}", rank, self._relevant(qid)]

        qids = (qid for qid, score in scores.items() if round(score, 9) < 1)
        return list(map(row, sorted(qids, key=lambda qid: (scores[qid], reciprocal_ranks[qid]))))

    def gains(self, system: str, baseline: str) -> list[tuple[float, list[str]]]:
        """For each topic, a system's gain over the baseline and a row. Largest gains come first."""
        new, old = self.scores[system], self.scores[baseline]
        rows = ((new[q] - old[q], [*self._topic(q), f"{old[q]:.3f}", f"{new[q]:.3f}"]) for q in new)
        return sorted(rows, key=lambda row: -row[0])

    def _topic(self, qid: str) -> tuple[str, str]:
        return qid, self._topics[qid]

    def _relevant(self, qid: str) -> str:
        return listed([doc for doc, grade in self._qrels[qid].items() if grade > 0]) or "(none)"
