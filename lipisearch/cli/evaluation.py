"""The `eval` command."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from lipisearch.cli.terminal import inert, print_figures

log = logging.getLogger(__name__)

_LISTED = 10


def evaluate(
    qrels: Annotated[Path, typer.Argument(metavar="QRELS", help="Judgments in TREC form.")],
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Runs in TREC form.")],
) -> None:
    """Score runs: nDCG, MAP, MRR and recall, averaged over the judged topics."""
    from lipisearch.eval import measures, trec

    judgments = trec.read_qrels(qrels)
    results = {str(path): measures.evaluate(judgments, trec.read_run(path)) for path in runs}
    for name, result in results.items():
        _report(name, "judged topics without hits score 0", result.unanswered)
        _report(name, "topics without judgments are left out", result.unjudged)
    print_figures({name: result.means for name, result in results.items()})


def _report(run: str, what: str, topics: list[str]) -> None:
    if topics:
        more = f" and {len(topics) - _LISTED} more" if len(topics) > _LISTED else ""
        log.warning(inert(f"{run}: {what}: {', '.join(topics[:_LISTED])}{more}"))
