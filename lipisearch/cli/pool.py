import sys
from pathlib import Path
from typing import Annotated

from typer import Option

import lipisearch
from lipisearch.cli.options import IndexPath
from lipisearch.cli.outputs import check_outputs, without_records
from lipisearch.cli.run_options import Runs
from lipisearch.cli.terminal import tell
from lipisearch.formats.wording import counted


def pool(
    runs: Runs,
    *,
    topics: Annotated[Path, Option(metavar="FILE", help="The topics to judge.")],
    path: IndexPath,
    qrels: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Judgments so far, or a judged sheet. May be repeated."),
    ] = None,
    depth: Annotated[
        int, Option("--depth", "-k", min=1, metavar="N", help="Hits per run and topic.")
    ] = 10,
    characters: Annotated[
        int, Option(min=1, max=30_000, metavar="N", help="The most that is shown of a text.")
    ] = 3000,
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="A new .xlsx, .csv or .tsv file. Default: CSV on stdout."),
    ] = None,
) -> None:
    """Write the runs' unjudged best hits as a sheet. With grades filled in, it serves as qrels."""
    from lipisearch.eval import pooling, trec
    from lipisearch.queries.topics import read_statements

    check_outputs({"--output": output}, [topics, Path(path), *runs, *(qrels or [])])
    statements, judged = read_statements(topics), trec.read_qrels(*qrels) if qrels else {}
    found = pooling.unjudged(map(trec.stream_run, without_records(runs)), judged, depth)
    rows = pooling.sheet_rows(found, lipisearch.Index.open(path), statements, characters)
    if output:
        pooling.write_sheet(output, rows)
    else:
        sys.stdout.writelines(pooling.sheet_lines(rows))
    sizes = [len(found[qid]) for qid in statements if found.get(qid)]
    tell(f"Pooled {counted(sum(sizes), 'unjudged hit')} for {counted(len(sizes), 'topic')}.")
