"""Systems side by side: means, paired tests against a baseline, and wins and losses."""

import warnings
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lipisearch.eval.measures import Evaluation, is_count
from lipisearch.kernels.compiler import Array

ALPHA = 0.05
_TIE = 1e-9


class Figure(NamedTuple):
    """One system on one measure. The fields after `margin` compare it with the baseline."""

    mean: float
    margin: float
    """Half the width of the mean's 95% interval, by Student's t."""
    difference: float
    p: float | None
    """The p-value of a two-sided paired t-test. None for the baseline, or with only one topic."""
    corrected_p: float | None
    """`p` corrected by Holm's method, over the systems that are compared on this measure."""
    wins: int
    ties: int
    losses: int

    @property
    def mark(self) -> str:
        """`+` or `-` if the difference is significant."""
        if self.corrected_p is None or self.corrected_p >= ALPHA:
            return ""
        return "+" if self.difference > 0 else "-"


class Comparison(NamedTuple):
    """Both dictionaries are keyed by system name, and their first system is the baseline."""

    topics: list[str]
    evaluations: dict[str, Evaluation]
    figures: dict[str, dict[str, Figure]]
    """`figures[system][measure]`."""

    @property
    def measures(self) -> list[str]:
        return list(next(iter(self.figures.values())))


def compared(evaluations: dict[str, Evaluation], measures: Iterable[str] = ()) -> Comparison:
    """Compare each system with the first, on these `measures` or on all that they have.

    All must have the same topics and measures.
    """
    baseline = next(iter(evaluations.values())).topics
    figures: dict[str, dict[str, Figure]] = {name: {} for name in evaluations}
    for measure in measures or baseline:
        values = np.array([list(e.topics[measure].values()) for e in evaluations.values()], float)
        values *= values.shape[1] if is_count(measure) else 1  # which makes the mean a sum
        for name, figure in zip(evaluations, _figures(values), strict=True):
            figures[name][measure] = figure
    return Comparison(list(next(iter(baseline.values()))), evaluations, figures)


def _figures(values: Array) -> list[Figure]:
    """`values` has a row for each system and a column for each topic."""
    from scipy import stats  # slow to import

    differences, count = values - values[0], values.shape[1]
    wins, losses = (differences > _TIE).sum(1), (differences < -_TIE).sum(1)
    tests: list[tuple[float | None, float | None]] = [(None, None)] * len(values)
    margins = np.zeros(len(values))
    if count > 1:
        margins = stats.t.ppf(1 - ALPHA / 2, count - 1) * values.std(1, ddof=1) / count**0.5
        with warnings.catch_warnings(action="ignore"):  # about differences that are all the same
            p_values = stats.ttest_1samp(differences, 0, axis=1).pvalue
        p_values = np.where(wins + losses > 0, p_values, 1)[1:]
        tests[1:] = zip(p_values.tolist(), holm(p_values).tolist(), strict=True)
    columns = values.mean(1), margins, differences.mean(1), wins, losses
    return [
        Figure(mean, margin, difference, p, corrected, won, count - won - lost, lost)
        for (p, corrected), mean, margin, difference, won, lost in zip(
            tests, *(column.tolist() for column in columns), strict=True
        )
    ]


def holm(p: Array) -> Array:
    """Holm's step-down correction: the chance of any false finding stays below the level."""
    order, corrected = p.argsort(), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return corrected.clip(max=1)
