"""The `search` and `run` commands."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from lipisearch.cli.options import Align, IndexPath, K, ScorerName
from lipisearch.cli.terminal import json_line, print_hits

log = logging.getLogger(__name__)


def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="Words in any script.")],
    path: IndexPath,
    k: K = 10,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
    scorer: ScorerName = "bm25",
    align: Align = True,
) -> None:
    """Show the best documents, each with its matching line."""
    from lipisearch.index import Index
    from lipisearch.retrieval.scorers import SCORERS

    hits = Index.open(path).search(" ".join(query), k, scorer=SCORERS[scorer], align=align)
    if not hits:
        log.info("No hits.")
    elif as_json:
        print(*(json_line(hit.to_dict()) for hit in hits), sep="\n")
    else:
        print_hits(hits)


def run(
    topics: Annotated[
        Path, typer.Argument(metavar="TOPICS", help="qid<TAB>query lines, or FIRE topics.")
    ],
    path: IndexPath,
    k: K = 1000,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: standard output.")
    ] = None,
    scorer: ScorerName = "bm25",
    align: Align = True,
) -> None:
    """Search every topic, and write a TREC run."""
    from lipisearch.eval.runs import make_run
    from lipisearch.eval.trec import run_lines
    from lipisearch.index import Index
    from lipisearch.queries.topics import read_topics
    from lipisearch.retrieval.scorers import SCORERS

    queries = read_topics(topics)
    if output and output.exists() and output.samefile(topics):
        raise typer.BadParameter("it would overwrite the topics", param_hint="--output")
    lines = run_lines(make_run(Index.open(path), queries, k, scorer=SCORERS[scorer], align=align))
    if output is None:
        sys.stdout.writelines(lines)
    else:
        with output.open("w", encoding="utf-8", newline="") as file:
            file.writelines(lines)
