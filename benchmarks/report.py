"""Measured figures beside their goals, as Markdown tables."""

from collections.abc import Iterable
from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: float
    first_step: float | None = None
    """The least that is acceptable."""
    target: float | None = None
    note: str = ""

    @property
    def missed(self) -> bool:
        return self.first_step is not None and self.value < self.first_step


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    columns = list(header)
    for row in (columns, ["---"] * len(columns), *rows):
        print("|", " | ".join("" if cell is None else str(cell) for cell in row), "|")
    print(flush=True)


def print_figures(title: str, figures: list[Figure], digits: int) -> None:
    rows = (
        (
            f.name,
            f"{f.value:.{digits}f} {f.note}".strip() + " MISSED" * f.missed,
            f.first_step,
            f.target,
        )
        for f in figures
    )
    print_table((title, "measured", "first step", "target"), rows)
