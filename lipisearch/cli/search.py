import gc
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import lipisearch
from lipisearch.cli.hits import print_explanation, print_facets, print_hits, total_of
from lipisearch.cli.options import (
    K1,
    Align,
    B,
    Filters,
    IndexPath,
    JsonLines,
    K,
    Mu,
    ScorerName,
    Set,
    SynonymFile,
    Translate,
    UseEncoder,
)
from lipisearch.cli.terminal import tell
from lipisearch.formats.escaping import json_line

if TYPE_CHECKING:
    from lipisearch.queries.explanation import Explanation
    from lipisearch.retrieval.browse.results import Results


def search(
    query: Annotated[
        list[str] | None,
        Argument(
            metavar="[QUERY]",
            help="Words of a line, names, or both, in any script. Inside one quoted argument, "
            'also: "a phrase", -word, title:word, singer:rafi|mukesh, year:>1990, script:roman. '
            "Without a query, all documents are listed.",
        ),
    ] = None,
    *,
    path: IndexPath,
    k: K = 10,
    offset: Annotated[int, Option(min=0, metavar="N", help="Skip so many hits.")] = 0,
    filters: Filters = None,
    facets: Annotated[
        list[str] | None,
        Option(metavar="FIELDS", help="Count the values of these fields, as in singer,year."),
    ] = None,
    facet_size: Annotated[int, Option(min=1, metavar="N", help="Values per facet.")] = 10,
    sort: Annotated[
        str | None, Option(metavar="FIELD", help="Sort the matches, as in year or year:desc.")
    ] = None,
    boost: Annotated[
        str | None, Option(metavar="FIELD", help="Lift hits by this field's number, such as plays.")
    ] = None,
    min_similarity: Annotated[
        float | None, Option(metavar="X", help="Keep only hits this similar, from 0 to 1.")
    ] = None,
    as_json: JsonLines = False,
    total: Annotated[
        bool, Option("--total", help="With --json, end with an object for the total.")
    ] = False,
    explain: Annotated[
        bool, Option("--explain", help="Show readings, and the parts of the query and the score.")
    ] = False,
    collapse: Annotated[bool, Option("--collapse", help="Group copies of one text.")] = False,
    plain: Annotated[bool, Option("--plain", help="Read query syntax as ordinary text.")] = False,
    translate: Translate = True,
    encoder: UseEncoder = True,
    synonyms: SynonymFile = None,
    scorer: ScorerName = None,
    k1: K1 = None,
    b: B = None,
    mu: Mu = None,
    align: Align = None,
    changes: Set = None,
) -> None:
    """Show the best documents, each with its matching line."""
    gc.disable()  # one search leaves next to no garbage
    from lipisearch.retrieval.browse.options import ReadingOptions
    from lipisearch.retrieval.browse.plan import sorted_field
    from lipisearch.retrieval.lexical.scorers import choose_scorer

    settings = lipisearch.Settings.parse(changes) if changes else None
    reading = ReadingOptions(plain=plain, translate=translate, settings=settings)
    reading["synonyms"] = lipisearch.Synonyms.read(synonyms) if synonyms else None
    index, text = lipisearch.Index.open(path), " ".join(query or ())
    results = index.search(
        text,
        k,
        **reading,
        encoder=encoder,
        offset=offset,
        filters=filters or (),
        facets=[name for names in facets or () for name in names.split(",") if name.strip()],
        facet_size=facet_size,
        sort=sort,
        boost=boost,
        min_similarity=min_similarity,
        collapse=collapse,
        scorer=choose_scorer(index.scorer, scorer, {"k1": k1, "b": b, "mu": mu}),
        align=align,
    )
    explanation = index.explain(text, **reading) if explain else None
    for note in results.notes:
        tell(note)
    if results and not results.is_close:
        tell("Nothing matches closely.")
    if as_json:
        _print_json(results, explanation, total or bool(facets))
    else:
        if explanation:
            print_explanation(explanation)
        print_hits(results, explain, offset + 1, [sorted_field(x)[0] for x in (sort, boost) if x])
        print_facets(results)
    _tell_end(results, offset, as_json)


def _print_json(results: "Results", explanation: "Explanation | None", with_total: bool) -> None:
    for hit in results:
        fields = hit.to_dict() | ({"is_match": results.is_match(hit)} if with_total else {})
        if explanation:
            fields.update(parts=hit.parts, similarity=hit.similarity, query=explanation.as_dict())
            fields["query_parts"] = [part._asdict() for part in hit.query_parts]
        print(json_line(fields))
    if with_total:
        print(json_line(results.to_dict()))


def _tell_end(results: "Results", offset: int, as_json: bool) -> None:
    sys.stdout.flush()  # or the two streams would be out of order in one pipe
    if not results:
        tell("No more hits." if offset else "No hits.")
    elif not as_json:
        more = f" For more, add --offset {offset + len(results)}." * results.has_more
        tell(total_of(results) + more)
    if results.stopped_short:
        tell(results.stopped_short)
