import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from lipisearch.cli.outputs import check_outputs
from lipisearch.cli.run_options import Output
from lipisearch.formats import atomic


def qrels(
    files: Annotated[
        list[Path], Argument(metavar="QRELS...", help="Judgments, or sheets from `pool`.")
    ],
    *,
    output: Output = None,
) -> None:
    """Join judgments and judged sheets into one qrels file in TREC form."""
    from lipisearch.eval.trec import qrels_lines, read_qrels

    check_outputs({"--output": output}, files)
    lines = qrels_lines(read_qrels(*files))
    if output:
        atomic.write_file(output, lines)
    else:
        sys.stdout.writelines(lines)
