"""Arguments and options that the commands for runs and their evaluation share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Runs = Annotated[list[Path], Argument(metavar="RUN...", help="Runs in TREC form.")]
Output = Annotated[Path | None, Option(metavar="FILE", help="Default: standard output.")]
Tag = Annotated[str, Option(metavar="WORD", help="The run's name, for its last column.")]
RecordFile = Annotated[
    Path | None,
    Option(
        "--record",
        metavar="FILE",
        help="Where to write the version, settings and input hashes. Default: OUTPUT.meta.json.",
    ),
]
Latex = Annotated[Path | None, Option(metavar="FILE", help="Write a table for a paper.")]
MEASURES_HELP = "Names from ir-measures, such as P@10,bpref,Judged@10. Default: seven usual ones."
