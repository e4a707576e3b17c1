"""Showing documents and figures in a terminal. Users' text stays text."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.text import Text

    from lipisearch.eval.words import Scores
    from lipisearch.retrieval.hit import Hit

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def inert(text: str) -> str:
    """`text` on one line, with a space for each character that could drive a terminal."""
    return _CONTROLS.sub(" ", text)


def json_line(value: object) -> str:
    """Readable JSON, with every such character escaped."""
    return _CONTROLS.sub(lambda c: f"\\u{ord(c[0]):04x}", json.dumps(value, ensure_ascii=False))


def print_hits(hits: Iterable["Hit"]) -> None:
    """Two lines a hit. Where there is no colour, matched words stand between asterisks."""
    from rich.console import Console
    from rich.text import Text

    console = Console(soft_wrap=True)
    mark = "" if console.color_system else "*"
    for rank, hit in enumerate(hits, 1):
        title = _highlighted(hit.title, hit.title_highlights, mark)
        about = (f"[{hit.id}]  {hit.score:.3f}", "dim")
        console.print(Text.assemble(f"{rank:2}. ", title, "  " if hit.title else "", about))
        if hit.snippet:
            console.print(Text.assemble("    ", _highlighted(hit.snippet, hit.highlights, mark)))


def _highlighted(text: str, spans: list[tuple[int, int]], mark: str) -> "Text":
    from rich.text import Text

    def gap(piece: str) -> str:
        return re.sub(" +", " ", inert(re.sub(r"\n\s*", " / ", piece)))

    shown, done = Text(), 0
    for start, end in spans:
        shown.append(gap(text[done:start])).append(f"{mark}{text[start:end]}{mark}", "bold yellow")
        done = end
    return shown.append(gap(text[done:]))


def print_figures(rows: Mapping[str, Mapping[str, float]]) -> None:
    """A row of measures per run, in columns that blanks separate."""
    width = max(map(len, ["run", *rows]))
    print("run".ljust(width), *(f"{name:>8}" for name in next(iter(rows.values()))))
    for name, figures in rows.items():
        print(inert(name).ljust(width), *(f"{figure:8.4f}" for figure in figures.values()))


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
