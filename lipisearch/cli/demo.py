"""The `demo` command."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from lipisearch.cli.serving import HOST, PORT, Port, server
from lipisearch.cli.terminal import print_figures, print_hits

SAMPLE = Path(__file__).parent.parent / "sample"
SHOWN_TOPICS = 5
MIXED = {"hi": "kal subah meeting hai, laptop le aana", "bn": "ami kal office jabo na"}


def demo(
    serve: Annotated[
        bool, typer.Option("--serve", help="Serve the sample's search page instead.")
    ] = False,
    port: Port = PORT,
) -> None:
    """Index the bundled sample, then show some cross-script searches and their nDCG."""
    from lipisearch import Index, deromanize, index_files
    from lipisearch.eval.measures import evaluate
    from lipisearch.eval.runs import make_run
    from lipisearch.eval.trec import read_qrels
    from lipisearch.queries.topics import read_topics

    run_server = server() if serve else None
    topics, qrels = read_topics(SAMPLE / "topics.tsv"), read_qrels(SAMPLE / "qrels.txt")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        count = index_files([SAMPLE / "docs.jsonl"], folder)
        index = Index.open(folder)
        if run_server:
            run_server(index, HOST, port)
            return
        run = make_run(index, topics)
        print(f"Indexed {count} model-written documents in Roman, Devanagari and Bengali script.")
        for qid in list(topics)[:SHOWN_TOPICS]:
            ndcg = evaluate({qid: qrels[qid]}, run).means["nDCG@10"]
            print(f"\nsearch: {topics[qid]}   (nDCG@10 {ndcg:.2f})")
            print_hits(index.search(topics[qid], 3))
    print()
    for lang, text in MIXED.items():
        print(f"derom --lang {lang}: {text}  ->  {deromanize(text, lang)}")
    print()
    print_figures({f"all {len(topics)} topics": evaluate(qrels, run).means})
