from collections.abc import Callable
from typing import Annotated

from typer import Option

import lipisearch
from lipisearch.cli.options import IndexPath, SynonymFile, Translate, UseEncoder
from lipisearch.errors import needing

HOST, PORT = "127.0.0.1", 8000
Port = Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free one.")]


def serve(
    path: IndexPath,
    host: Annotated[
        str, Option(metavar="H", help="Any but a loopback address lets others search.")
    ] = HOST,
    port: Port = PORT,
    workers: Annotated[
        int,
        Option(min=1, max=256, metavar="N", help="Processes, up to one for each core."),
    ] = 1,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Also answer to this Host, as behind a proxy."),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="URL", help="Let this site's pages call the API. May be repeated."),
    ] = None,
    facets: Annotated[
        list[str] | None,
        Option(metavar="LIST", help="The page's facets, as in singer,film. Default: inferred."),
    ] = None,
    sort: Annotated[
        str | None, Option(metavar="FIELD", help="The order for an empty query, as in -year.")
    ] = None,
    boost: Annotated[
        str | None, Option(metavar="FIELD", help="The default boost: a number such as plays.")
    ] = None,
    min_similarity: Annotated[
        float | None, Option(min=0, max=1, metavar="X", help="The default least similarity.")
    ] = None,
    synonyms: SynonymFile = None,
    translate: Translate = True,
    encoder: UseEncoder = True,
) -> None:
    """Serve the search page at /, and the API at /api."""
    run_server = import_server()
    from lipisearch.queries.synonyms import Synonyms
    from lipisearch.web.defaults import Defaults
    from lipisearch.web.schemas import field_list

    groups = Synonyms.read(synonyms) if synonyms else None
    defaults = Defaults(
        field_list(facets or ()), sort, boost, min_similarity, translate, groups, encoder
    )
    index = lipisearch.Index.open(path)
    hosts, origins = allow_host or [], allow_origin or []
    run_server(index, host, port, hosts, origins=origins, defaults=defaults, workers=workers)


def import_server() -> Callable[..., None]:
    with needing("server"):
        from lipisearch.web.server import serve
    return serve
