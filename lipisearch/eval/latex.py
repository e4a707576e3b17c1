"""Compared systems as a LaTeX table, which needs the booktabs package."""

import re
from collections.abc import Iterable, Iterator, Mapping

from lipisearch.eval import reports
from lipisearch.eval.comparison import ALPHA, Comparison
from lipisearch.eval.measures import is_count
from lipisearch.eval.provenance import Record, as_json
from lipisearch.formats.escaping import inert
from lipisearch.formats.wording import counted

_MARKS = {"+": r"\rlap{$^{\uparrow}$}", "-": r"\rlap{$^{\downarrow}$}", "": ""}
_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    # After a line's end or a rule, `[` and `*` would be read as its arguments.
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
}
_LIGATURE = re.compile(r"([-',])(?=\1)")


def escaped(text: str) -> str:
    """`text` as LaTeX that prints it, and does nothing else."""
    return _LIGATURE.sub(r"\1\\/", inert(text).translate(str.maketrans(_ESCAPES)))


def table(scopes: Mapping[str, Comparison], record: Record, notes: Iterable[str] = ()) -> str:
    """A row for each system and scope. `notes` join the caption, and comments hold `record`."""
    first = next(iter(scopes.values()))
    baseline, *others = first.figures
    caption = [f"Results on {counted(len(first.topics), 'topic')}."]
    if others:
        caption.append(
            r"The highest of each column is in bold. $\uparrow$ and $\downarrow$ mark a "
            f"difference from {escaped(baseline)} (two-sided paired $t$-test with Holm's "
            f"correction, $p < {ALPHA}$)."
        )
    lines = [
        r"% This table needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{' '.join([*caption, *map(escaped, notes)])}}}",
        rf"\begin{{tabular}}{{l{'r' * len(first.measures)}}}",
        r"\toprule",
        _row(["System", *map(escaped, first.measures)]),
    ]
    for scope, comparison in scopes.items():
        lines.append(r"\midrule")
        if len(scopes) > 1:
            title = rf"\emph{{{escaped(reports.heading(scope, comparison))}}}"
            lines.append(_row([rf"\multicolumn{{{1 + len(first.measures)}}}{{l}}{{{title}}}"]))
        lines += _system_rows(comparison)
    lines += [r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    lines += [f"% {inert(line)}" for line in as_json(record).rstrip().split("\n")]
    return "\n".join(lines) + "\n"


def _system_rows(comparison: Comparison) -> Iterator[str]:
    columns = []
    for measure in comparison.measures:
        figures = [each[measure] for each in comparison.figures.values()]
        digits = 0 if is_count(measure) else 4
        shown = [f"{figure.mean:.{digits}f}" for figure in figures]
        highest = max(shown, key=float) if len(set(shown)) > 1 else None
        bold = (rf"\textbf{{{text}}}" if text == highest else text for text in shown)
        columns.append([text + _MARKS[x.mark] for text, x in zip(bold, figures, strict=True)])
    return map(_row, zip(map(escaped, comparison.figures), *columns, strict=True))


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
