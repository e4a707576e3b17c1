from collections.abc import Callable
from typing import Annotated

from typer import Option

import lipisearch
from lipisearch.cli.options import IndexPath
from lipisearch.errors import needing

HOST, PORT = "127.0.0.1", 8000
Port = Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free one.")]


def serve(
    path: IndexPath,
    host: Annotated[
        str, Option(metavar="H", help="Any but a loopback address lets others search.")
    ] = HOST,
    port: Port = PORT,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Also answer to this Host, as behind a proxy."),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="URL", help="Let this site's pages call the API. May be repeated."),
    ] = None,
) -> None:
    """Serve the search page at /, and the API at /api."""
    import_server()(
        lipisearch.Index.open(path), host, port, allow_host or [], origins=allow_origin or []
    )


def import_server() -> Callable[..., None]:
    with needing("server"):
        from lipisearch.web.server import serve
    return serve
