from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import lipisearch
from lipisearch.cli.options import (
    K1,
    Align,
    B,
    Fields,
    IndexPath,
    Mu,
    ScorerName,
    Set,
    SynonymFile,
    Topics,
    Translate,
    UseEncoder,
)
from lipisearch.cli.outputs import Results
from lipisearch.cli.run_options import Output, RecordFile, Tag


def run(
    topics: Topics,
    *,
    path: IndexPath,
    k: Annotated[
        int | None,
        Option("-k", min=1, metavar="N", help="Hits per topic. Default: 1000; all with --rerank."),
    ] = None,
    output: Output = None,
    tag: Tag = "lipisearch",
    fields: Fields = "title",
    rerank: Annotated[
        Path | None, Option(metavar="RUN", help="Rank exactly the documents of this run.")
    ] = None,
    feedback: Annotated[
        Literal["rm3", "bo1"] | None,
        Option(case_sensitive=False, help="Search again with terms of the best hits."),
    ] = None,
    feedback_docs: Annotated[
        int | None, Option(metavar="N", help="How many hits. Default: 10 for rm3, 3 for bo1.")
    ] = None,
    feedback_terms: Annotated[
        int | None, Option(metavar="N", help="How many terms. Default: 10.")
    ] = None,
    query_weight: Annotated[
        float | None, Option(metavar="X", help="RM3's weight of the original query. Default: 0.5.")
    ] = None,
    scorer: ScorerName = None,
    k1: K1 = None,
    b: B = None,
    mu: Mu = None,
    align: Align = None,
    translate: Translate = True,
    encoder: UseEncoder = True,
    synonyms: SynonymFile = None,
    changes: Set = None,
    record: RecordFile = None,
) -> None:
    """Search every topic, as plain text, and write a TREC run."""
    from lipisearch.eval.provenance import file_record, index_record, input_record, record_of
    from lipisearch.eval.reranking import rerank_topics
    from lipisearch.eval.runs import search_topics
    from lipisearch.eval.systems import System
    from lipisearch.eval.trec import RunStream, check_tag, open_run, run_lines
    from lipisearch.queries.topics import read_topics
    from lipisearch.retrieval.feedback import choose_feedback
    from lipisearch.retrieval.lexical.scorers import choose_scorer

    check_tag(tag)
    settings = lipisearch.Settings.parse(changes) if changes else None
    parameters = {"docs": feedback_docs, "terms": feedback_terms, "query_weight": query_weight}
    model = choose_feedback(feedback, parameters)
    queries = read_topics(topics, fields.split(","))
    words = lipisearch.Synonyms.read(synonyms) if synonyms else None
    read = filter(None, [topics, Path(path), rerank, synonyms])
    results = Results({"--output": output}, record, read)
    index = lipisearch.Index.open(path)
    chosen = choose_scorer(index.scorer, scorer, {"k1": k1, "b": b, "mu": mu})
    system = System(index.preset, chosen, align, settings, model, translate, words, encoder)
    inputs = {"index": index_record(index), "topics": input_record(topics, queries)}
    if synonyms:
        inputs["synonyms"] = file_record(synonyms)
    with ExitStack() as files:
        hits: RunStream
        if rerank:
            other = files.enter_context(open_run(rerank))
            inputs["rerank"] = input_record(rerank, other)
            hits = rerank_topics(index, queries, other, k, **system.options())
        else:
            hits = search_topics(index, queries, k := k or 1000, **system.options())
        choices = {"tag": tag, "fields": fields.split(","), "k": k, "system": system.record()}
        results.write({"--output": run_lines(hits, tag)}, record_of("run", inputs, **choices))
