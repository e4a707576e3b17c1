"""Measured figures beside their goals, as Markdown tables."""

from collections.abc import Iterable
from statistics import median
from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: float
    first_step: float | None = None
    """The least that is acceptable."""
    target: float | None = None
    note: str = ""
    default: float | None = None
    """With default settings, where `value` is with `--accurate`."""

    @property
    def missed(self) -> bool:
        lowest = min(self.value, self.default or self.value)
        return self.first_step is not None and lowest < self.first_step


def ratio_of(
    name: str, above: Iterable[float], below: Iterable[float], target: float | None = None
) -> Figure:
    """The median of each round's ratio, with their range. Only rounds of both sides count."""
    ratios = [a / b for a, b in zip(above, below, strict=False)]
    spread = f"({min(ratios):.2f} to {max(ratios):.2f} in {len(ratios)} rounds)"
    return Figure(name, median(ratios), None, target, spread if ratios[1:] else "(one round)")


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    columns = list(header)
    for row in (columns, ["---"] * len(columns), *rows):
        print("|", " | ".join("" if cell is None else str(cell) for cell in row), "|")
    print(flush=True)


def print_figures(title: str, figures: list[Figure], digits: int) -> None:
    modes = any(f.default is not None for f in figures)
    rows = (
        (
            f.name,
            *([f.default and f"{f.default:.{digits}f}"] if modes else []),
            f"{f.value:.{digits}f} {f.note}".strip() + " MISSED" * f.missed,
            f.first_step,
            f.target,
        )
        for f in figures
    )
    print_table(
        (title, *(["default", "`--accurate`"] if modes else ["measured"]), "first step", "target"),
        rows,
    )
