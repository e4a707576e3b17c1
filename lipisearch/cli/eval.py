from pathlib import Path
from typing import Annotated

from typer import Option

from lipisearch.cli.options import Qrels
from lipisearch.cli.outputs import Results, without_records
from lipisearch.cli.run_options import MEASURES_HELP, Latex, RecordFile, Runs
from lipisearch.cli.terminal import print_figures, tell


def eval(
    qrels: Qrels,
    runs: Runs,
    *,
    names: Annotated[
        list[str] | None,
        Option("--measures", "--measure", "-m", metavar="LIST", help=MEASURES_HELP),
    ] = None,
    topics: Annotated[
        Path | None,
        Option(metavar="FILE", help="Score over these topics. Default: all judged topics."),
    ] = None,
    latex: Latex = None,
    record: RecordFile = None,
) -> None:
    """Score runs: nDCG, MAP, MRR, recall or any other measure, averaged over the judged topics."""
    from lipisearch.eval import measures, trec
    from lipisearch.eval.provenance import input_record, record_of

    names, runs = measures.checked_measures(names or measures.MEASURES), without_records(runs)
    results = Results({"--latex": latex}, record, filter(None, [qrels, topics, *runs]))
    judgments, queries, evaluations = trec.read_qrels(qrels), None, {}
    inputs = {"qrels": input_record(qrels, judgments), "runs": {}}
    if topics:
        from lipisearch.queries.topics import read_topics

        inputs["topics"] = input_record(topics, queries := read_topics(topics))
        judgments = measures.of_topics(judgments, queries)
    for path in runs:
        with trec.open_run(path) as run:
            if latex or record:
                inputs["runs"][str(path)] = input_record(path, run)
            wanted = ((qid, run[qid]) for qid in run if queries is None or qid in queries)
            evaluations[str(path)] = measures.evaluate(judgments, wanted, names)
    for name, evaluation in evaluations.items():
        for warning in evaluation.warnings(name):
            tell(warning)
    if latex or record:
        from lipisearch.eval.comparison import compared
        from lipisearch.eval.latex import table
        from lipisearch.eval.reports import ALL

        made = record_of("eval", inputs, measures=names)
        results.write({"--latex": [table({ALL: compared(evaluations)}, made)]}, made)
    print_figures({name: evaluation.means for name, evaluation in evaluations.items()})
