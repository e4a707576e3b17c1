import tempfile
from pathlib import Path
from typing import Annotated

from typer import Option

from lipisearch.cli.hits import print_hits
from lipisearch.cli.serve import HOST, PORT, Port, import_server
from lipisearch.cli.terminal import print_figures, tell
from lipisearch.formats.columns import isolated

SAMPLE = Path(__file__).parent.parent / "sample"
COLLECTIONS = SAMPLE, SAMPLE / "languages"
"""The first is in Hindi, Bengali and English. The second has a few texts in each other language."""
SHOWN_TOPICS = {"1": 3, "2": 3, "3": 2, "5": 2, "ur-1": 3, "ta-1": 2, "pa-2": 1, "ml-2": 1}
"""By topic, how many of its hits are shown."""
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
    topics = {q: x for each in COLLECTIONS for q, x in read_topics(each / "topics.tsv").items()}
    qrels = {q: x for each in COLLECTIONS for q, x in read_qrels(each / "qrels.txt").items()}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        count = index_files([each / "docs.jsonl" for each in COLLECTIONS], folder)
        index = Index.open(folder)
        if run_server:
            run_server(index, HOST, port)
            return
        try:
            result = evaluate(qrels, search_topics(index, topics))
        except MeasuresNotInstalled as error:
            tell(f"The demo shows no nDCG, since {error}.")
            result = None
        print(f"Indexed {count} model-written documents in ten Indic languages and English.")
        for qid, k in SHOWN_TOPICS.items():
            ndcg = f"   (nDCG@10 {result.topics['nDCG@10'][qid]:.2f})" if result else ""
            print(f"\nsearch: {isolated(topics[qid])}{ndcg}")
            print_hits(index.search(topics[qid], k))
    print()
    for lang, text in MIXED.items():
        print(f"derom --lang {lang}: {text}  ->  {deromanize(text, lang)}")
    if result:
        print()
        print_figures({f"all {len(topics)} topics": result.means})
