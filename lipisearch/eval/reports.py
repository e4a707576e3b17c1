"""An experiment's results as a table for the terminal, and as CSV."""

from collections.abc import Iterator, Mapping

from lipisearch.errors import LipisearchError
from lipisearch.eval.comparison import ALPHA, Comparison, Figure
from lipisearch.eval.spreadsheets import csv_lines
from lipisearch.formats.columns import padded, width_of
from lipisearch.formats.escaping import inert
from lipisearch.formats.wording import counted

MEASURE = "nDCG@10"
ALL, CROSS_SCRIPT = "all", "cross-script"
HEADINGS = {
    ALL: "All relevant documents",
    CROSS_SCRIPT: "Cross-script relevant documents alone",
}


def checked_measure(scopes: Mapping[str, Comparison], name: str) -> str:
    """The spelling of a measure that the systems were compared on."""
    known = next(iter(scopes.values())).measures
    for measure in known:
        if measure.lower() == name.lower():
            return measure
    raise LipisearchError(
        f"the measure {name!r} was not computed; choose one of {', '.join(known)}"
    )


def legend(scopes: Mapping[str, Comparison], measure: str) -> list[str]:
    baseline, *others = next(iter(scopes.values())).figures
    notes = [
        f"+ and -: better or worse than {baseline} (paired t-test, corrected p < {ALPHA}).",
        f"Wins, ties, losses and p (with Holm's correction) are on {measure}, against {baseline}.",
    ]
    alone = ["No relevant document is in another script than its topic."]
    return notes * bool(others) + alone * (len(scopes) == 1)


def heading(scope: str, comparison: Comparison) -> str:
    return f"{HEADINGS[scope]}: {counted(len(comparison.topics), 'topic')}"


def rows(comparison: Comparison, measure: str) -> Iterator[list[str]]:
    """The header, then a row per system."""
    yield ["system", *comparison.measures, "wins", "ties", "losses", "p"]
    for position, (name, figures) in enumerate(comparison.figures.items()):
        chosen, means = figures[measure], [f"{f.mean:.4f}{f.mark}" for f in figures.values()]
        counts = map(str, (chosen.wins, chosen.ties, chosen.losses)) if position else [""] * 3
        yield [name, *means, *counts, _shown(chosen.corrected_p)]


def _shown(p: float | None) -> str:
    return "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def table(scopes: Mapping[str, Comparison], measure: str) -> str:
    measure = checked_measure(scopes, measure)
    blocks = [block(heading(s, each), list(rows(each, measure))) for s, each in scopes.items()]
    return "\n\n".join([*blocks, "\n".join(map(inert, legend(scopes, measure)))]).rstrip()


def block(title: str, cells: list[list[str]]) -> str:
    """A title above rows whose columns are aligned."""
    widths = [max(map(width_of, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join(map(padded, row, widths)).rstrip() for row in cells)
    return "\n".join(map(inert, [title, *lines]))


def figures_csv(scopes: Mapping[str, Comparison]) -> Iterator[str]:
    return csv_lines(
        ["scope", "system", "measure", "topics", *Figure._fields],
        (
            [scope, name, measure, len(comparison.topics), *figure]
            for scope, comparison in scopes.items()
            for name, figures in comparison.figures.items()
            for measure, figure in figures.items()
        ),
    )


def topics_csv(scopes: Mapping[str, Comparison], queries: Mapping[str, str]) -> Iterator[str]:
    measures = next(iter(scopes.values())).measures
    return csv_lines(
        ["scope", "system", "topic", "query", *measures],
        (
            [scope, name, qid, queries[qid], *(result.topics[m][qid] for m in measures)]
            for scope, comparison in scopes.items()
            for name, result in comparison.evaluations.items()
            for qid in comparison.topics
        ),
    )
