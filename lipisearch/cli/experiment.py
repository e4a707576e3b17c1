from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lipisearch.cli.options import DocumentLang, Fields, K, Qrels, Topics
from lipisearch.cli.outputs import Results
from lipisearch.cli.run_options import MEASURES_HELP, Latex, RecordFile


def experiment(
    collection: Annotated[
        Path, Argument(metavar="COLLECTION", help="A file or folder of documents, or an index.")
    ],
    topics: Topics,
    qrels: Qrels,
    *,
    systems: Annotated[
        list[str] | None,
        Option(
            "--system",
            metavar="SYSTEM",
            help="A run file, or a preset with options, as in fire-run3,bm25,k1=0.9,align. "
            "NAME= in front names it. Several values make a sweep: k1=0.6|0.9, b=0.2..0.8:0.2. "
            "Repeat it; the first is the baseline. Default: every preset.",
        ),
    ] = None,
    fields: Fields = "title",
    k: K = 1000,
    lang: DocumentLang = None,
    columns: Annotated[
        list[str] | None, Option("--measures", metavar="LIST", help=MEASURES_HELP)
    ] = None,
    measure: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="The measure for wins, plots and sweeps. Default: nDCG@10."),
    ] = None,
    folds: Annotated[int, Option(min=2, metavar="N", help="For a sweep's cross-validation.")] = 5,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write all figures.")] = None,
    per_topic: Annotated[
        Path | None, Option(metavar="FILE", help="Write each topic's figures, as CSV.")
    ] = None,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write a report with plots.")] = None,
    latex: Latex = None,
    record: RecordFile = None,
) -> None:
    """Compare systems on one collection, with significance tests."""
    from lipisearch.eval import experiments, reports
    from lipisearch.eval.measures import MEASURES
    from lipisearch.eval.spreadsheets import BYTE_ORDER_MARK
    from lipisearch.eval.systems import name_and_spec
    from lipisearch.indexer.analysis.presets import PRESETS

    specs = systems or list(PRESETS)
    outputs = {"--csv": csv, "--per-topic": per_topic, "--html": html, "--latex": latex}
    read = [collection, topics, qrels, *(Path(name_and_spec(spec)[1]) for spec in specs)]
    results = Results(outputs, record, read)
    result = experiments.experiment(
        collection,
        topics,
        qrels,
        specs,
        fields=fields.split(","),
        k=k,
        lang=lang,
        measures=[*(columns or MEASURES), *(measure or [])],
        measure=measure[0] if measure else None,
        folds=folds,
        keep_runs=False,
    )
    contents = {
        "--csv": reports.figures_csv(result.scopes),
        "--per-topic": chain([BYTE_ORDER_MARK], reports.topics_csv(result.scopes, result.topics)),
        "--html": [result.html()] if html else [],
        "--latex": [result.latex()],
    }
    results.write(contents, result.record)
    print(result.table())  # last, so that a closed pipe cannot cost the files
