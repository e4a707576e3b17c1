"""Showing messages and figures. Control characters in users' text are never printed."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from lipisearch.formats.columns import padded, width_of
from lipisearch.formats.escaping import inert
from lipisearch.formats.messages import log

if TYPE_CHECKING:
    from lipisearch.eval.words import Scores


def tell(message: str) -> None:
    """Write a message for the user to standard error."""
    log.info(message)


def print_figures(rows: Mapping[str, Mapping[str, float]]) -> None:
    """A row of measures per run, in columns that blanks separate."""
    width = max(map(width_of, ["run", *rows]))
    print("run".ljust(width), *(f"{name:>8}" for name in next(iter(rows.values()))))
    for name, figures in rows.items():
        cells = (f"{figure:{max(8, len(measure))}.4f}" for measure, figure in figures.items())
        print(padded(inert(name), width), *cells)


def print_word_scores(scores: "Scores") -> None:
    if spelled := scores.deromanization:
        figures = f"accuracy {spelled.accuracy:.4f}, top 10 {spelled.top_10:.4f}"
        print(f"Deromanization of {spelled.tokens:,} tokens: {figures}")
    if labels := scores.labels:
        figures = f"accuracy {labels.accuracy:.4f}, weighted F {labels.weighted_f:.4f}"
        print(f"Labels of {labels.tokens:,} tokens: {figures}")
        print("label   ", *(f"{name:>9}" for name in ("precision", "recall", "F", "tokens")))
        for name, row in labels.labels.items():
            print(inert(name).ljust(8), *(f"{x:9.4f}" for x in row[:3]), f"{row.tokens:9}")
