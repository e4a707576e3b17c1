import tempfile
from pathlib import Path
from typing import Annotated

from typer import Option

from lipisearch.cli.hits import print_hits
from lipisearch.cli.serve import HOST, PORT, Port, import_server
from lipisearch.cli.terminal import print_figures, tell

SAMPLE = Path(__file__).parent.parent / "sample"
SHOWN_TOPICS = 5
MIXED = {"hi": "kal subah meeting hai, laptop le aana", "bn": "ami kal office jabo na"}


def demo(
    serve: Annotated[bool, Option("--serve", help="Serve the sample's page instead.")] = False,
    port: Port = PORT,
) -> None:
    """Index the bundled sample, then show some cross-script searches and their nDCG."""
    from lipisearch import Index, deromanize, index_files
    from lipisearch.eval.measures import MeasuresNotInstalled, evaluate
    from lipisearch.eval.runs import search_topics
    from lipisearch.eval.trec import read_qrels
    from lipisearch.queries.topics import read_topics

    run_server = import_server() if serve else None
    topics, qrels = read_topics(SAMPLE / "topics.tsv"), read_qrels(SAMPLE / "qrels.txt")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        count = index_files([SAMPLE / "docs.jsonl"], folder)
        index = Index.open(folder)
        if run_server:
            run_server(index, HOST, port)
            return
        try:
            result = evaluate(qrels, search_topics(index, topics))
        except MeasuresNotInstalled as error:
            tell(f"The demo shows no nDCG, since {error}.")
            result = None
        print(f"Indexed {count} model-written documents in Roman, Devanagari and Bengali script.")
        for qid in list(topics)[:SHOWN_TOPICS]:
            ndcg = f"   (nDCG@10 {result.topics['nDCG@10'][qid]:.2f})" if result else ""
            print(f"\nsearch: {topics[qid]}{ndcg}")
            print_hits(index.search(topics[qid], 3))
    print()
    for lang, text in MIXED.items():
        print(f"derom --lang {lang}: {text}  ->  {deromanize(text, lang)}")
    if result:
        print()
        print_figures({f"all {len(topics)} topics": result.means})
