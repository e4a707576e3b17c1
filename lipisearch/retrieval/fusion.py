"""Fusing ranked lists into one. Entries with the same id are the same document."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lipisearch.errors import LipisearchError

if TYPE_CHECKING:  # fusing run files should not wait for Numba
    from lipisearch.retrieval.hit import Hit

METHODS = ("rrf", "weighted", "mnz")
RRF_CONSTANT = 60


def _min_max(scores: list[float]) -> list[float]:
    """Equal scores all get 1, so that a list with a single hit still counts."""
    low, high = min(scores), max(scores)
    return [(score - low) / (high - low) if high > low else 1 for score in scores]


def _max(scores: list[float]) -> list[float]:
    if (high := max(scores)) <= 0 > min(scores):
        raise ValueError("no score is positive, so dividing by the best fails; use min-max")
    return [score / (high or 1) for score in scores]


def _sum(scores: list[float]) -> list[float]:
    total = math.fsum(shifted := _min_max(scores))
    return [score / total for score in shifted]


def _z_score(scores: list[float]) -> list[float]:
    mean = math.fsum(shifted := _min_max(scores)) / len(scores)
    deviation = math.sqrt(math.fsum((score - mean) ** 2 for score in shifted) / len(scores))
    return [(score - mean) / (deviation or 1) for score in shifted]


def _rank(scores: list[float]) -> list[float]:
    return [1 - rank / len(scores) for rank in range(len(scores))]


NORMS: dict[str, Callable[[list[float]], list[float]]] = {
    "min-max": _min_max,
    "max": _max,
    "sum": _sum,
    "z-score": _z_score,
    "rank": _rank,
    "none": list,
}
"""Each puts one list's scores, which are in rank order, on a scale that lists share."""


@dataclass(frozen=True)
class Fusion:
    """A document's score is the sum of what it gains from each list that has it.

    That gain is the list's weight times `1 / (constant + rank)` with `rrf`, where ranks start at 1,
    and times the normalized score with `weighted`. `mnz` is `weighted`, multiplied by the number of
    lists that have the document (CombMNZ).
    """

    method: str = "rrf"
    weights: Sequence[float] | None = None
    """One for each list. By default each is 1."""
    norm: str = "min-max"
    constant: float = RRF_CONSTANT

    def __post_init__(self) -> None:
        for name, value, choices in (("method", self.method, METHODS), ("norm", self.norm, NORMS)):
            if value not in choices:
                raise LipisearchError(
                    f"fusion's {name} is one of {', '.join(choices)}, not {value!r}"
                )
        _check(self.constant, "the constant")
        for weight in () if self.weights is None else self.weights:
            _check(weight, "a weight")

    def scores(self, lists: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
        """Each document's fused score. A list has a name, and its scores by id in rank order."""
        return {doc: math.fsum(gains.values()) for doc, gains in self.gains(lists).items()}

    def gains(self, lists: Mapping[str, Mapping[str, float]]) -> dict[str, dict[str, float]]:
        """What each document gains from each list, by the list's name."""
        weights = [1.0] * len(lists) if self.weights is None else self.weights
        if len(weights) != len(lists):
            raise LipisearchError(f"each of the {len(lists)} lists needs one weight, not {weights}")
        found: dict[str, dict[str, float]] = {}
        for (name, scores), weight in zip(lists.items(), weights, strict=True):
            for doc, value in zip(scores, self._values(name, [*scores.values()]), strict=True):
                found.setdefault(doc, {})[name] = weight * value
        if self.method == "mnz":
            return {doc: {n: len(x) * gain for n, gain in x.items()} for doc, x in found.items()}
        return found

    def _values(self, name: str, scores: list[float]) -> list[float]:
        if self.method == "rrf" or not scores:
            return [1 / (self.constant + rank + 1) for rank in range(len(scores))]
        try:
            if self.norm != "rank" and not math.isfinite(max(scores) - min(scores)):
                raise ValueError("a score is infinite; fuse by rank")
            return NORMS[self.norm](scores)
        except ValueError as error:
            raise LipisearchError(f"{name}: {error}") from None


def reciprocal_rank_fusion(
    lists: Sequence[Sequence["Hit"]], constant: float = RRF_CONSTANT
) -> list["Hit"]:
    """A hit gets `1 / (constant + rank)` from each list that has it. Ranks start at 1."""
    return _fused(lists, Fusion(constant=constant))


def weighted_fusion(
    lists: Sequence[Sequence["Hit"]], weights: Sequence[float], norm: str = "max"
) -> list["Hit"]:
    """A hit gets, from each list that has it, the list's weight times its normalized score.

    By default that is its score over the list's best. `NORMS` has the other choices.
    """
    return _fused(lists, Fusion("weighted", weights, norm))


def _check(number: float, name: str) -> None:
    if not 0 <= number < math.inf:
        raise LipisearchError(f"{name} must be a number of at least 0, not {number}")


def _fused(lists: Sequence[Sequence["Hit"]], fusion: Fusion) -> list["Hit"]:
    """Each hit keeps the snippet of the first list that has it. Ties go by falling id."""
    first = {hit.id: hit for hits in reversed(lists) for hit in hits}
    scores = {f"list {n}": {hit.id: hit.score for hit in hits} for n, hits in enumerate(lists, 1)}
    fused = (first[id].with_parts(parts) for id, parts in fusion.gains(scores).items())
    return sorted(fused, key=lambda hit: (hit.score, hit.id), reverse=True)
