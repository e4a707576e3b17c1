from contextlib import ExitStack
from dataclasses import asdict
from typing import Annotated, Literal

from typer import BadParameter, Option

from lipisearch.cli.options import K
from lipisearch.cli.outputs import Results, without_records
from lipisearch.cli.run_options import Output, RecordFile, Runs, Tag


def fuse(
    runs: Runs,
    *,
    method: Annotated[
        Literal["rrf", "weighted", "mnz"] | None,
        Option(
            help="Reciprocal rank, the weighted sum of scores, or CombMNZ. "
            "Default: rrf, but weighted with --weights or --norm."
        ),
    ] = None,
    weights: Annotated[
        str | None, Option(metavar="LIST", help="One for each run, as in 0.7,0.3. Default: 1 each.")
    ] = None,
    norm: Annotated[
        Literal["min-max", "max", "sum", "z-score", "rank", "none"] | None,
        Option(help="How a run's scores are normalized in each topic. Default: min-max."),
    ] = None,
    constant: Annotated[
        float | None, Option(metavar="X", help="What rrf adds to each rank. Default: 60.")
    ] = None,
    k: K = 1000,
    output: Output = None,
    tag: Tag = "lipisearch",
    record: RecordFile = None,
) -> None:
    """Fuse runs into one, by reciprocal rank or by weighted scores."""
    from lipisearch.eval.fusion import fuse_runs
    from lipisearch.eval.provenance import input_record, record_of
    from lipisearch.eval.trec import check_tag, open_run, run_lines
    from lipisearch.retrieval.fusion import Fusion

    check_tag(tag)
    if len(runs := without_records(runs)) < 2:
        raise BadParameter("give at least two different runs", param_hint="RUN...")
    method = method or ("weighted" if weights or norm else "rrf")
    unused, value = ("--norm", norm) if method == "rrf" else ("--constant", constant)
    if value is not None:
        raise BadParameter(f"the method {method} does not use it", param_hint=unused)
    numbers = _numbers(weights, len(runs)) if weights else None
    fusion = Fusion(
        method, numbers, norm or Fusion.norm, Fusion.constant if constant is None else constant
    )
    results = Results({"--output": output}, record, runs)
    with ExitStack() as files:
        opened = {str(path): files.enter_context(open_run(path)) for path in runs}
        inputs = {"runs": {name: input_record(name, run) for name, run in opened.items()}}
        made = record_of("fuse", inputs, tag=tag, k=k, fusion=asdict(fusion))
        results.write({"--output": run_lines(fuse_runs(opened, fusion, k), tag)}, made)


def _numbers(weights: str, count: int) -> list[float]:
    try:
        if len(numbers := list(map(float, weights.split(",")))) == count and any(numbers):
            return numbers
    except ValueError:
        pass
    problem = f"give {count} numbers with commas between them, of which one is above 0"
    raise BadParameter(problem, param_hint="--weights")
