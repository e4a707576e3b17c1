"""Running the app."""

import ipaddress
import socket
from collections.abc import Iterable, Sequence
from contextlib import suppress
from tempfile import TemporaryDirectory

import uvicorn
from starlette.types import ASGIApp

from lipisearch.errors import LipisearchError
from lipisearch.formats.messages import log
from lipisearch.index import Index
from lipisearch.indexer.analysis.detection import LABELS
from lipisearch.text.tokens import WORD
from lipisearch.web.app import LOOPBACK, create_app
from lipisearch.web.origins import ANY_ORIGIN
from lipisearch.web.replies import Replies
from lipisearch.web.schemas import Search

_WARM_UP = '"dil ki" baat -raat', "ekdoteen amartomaar bhalo", "दिल की बात", "আমার তোমার"


def serve(
    index: Index,
    host: str,
    port: int,
    more_hosts: Iterable[str] = (),
    *,
    origins: Sequence[str] = (),
) -> None:
    """Serve until interrupted. On a public address any Host is answered, unless some are named."""
    with listening(host, port) as listener:
        address, port = listener.getsockname()[:2]
        is_private, hosts = ipaddress.ip_address(address).is_loopback, list(more_hosts)
        if any("*" in name.removeprefix("*.") for name in hosts):
            raise LipisearchError("a Host to allow is a name, or *. and a domain")
        name = f"[{host}]" if ":" in host else host
        answered = [*LOOPBACK, name, *hosts] if is_private or hosts else ["*"]
        app = create_app(index, answered, origins=origins)
        warm_up(index)
        reach = "" if is_private else " Anyone who can reach this machine can read them."
        if ANY_ORIGIN in origins:
            reach += " Any web site can read them through its visitors' browsers."
        log.info("Serving %s documents at http://%s:%d/%s", f"{len(index):,}", name, port, reach)
        run(app, listener)


def listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        if not host:  # which would mean every address
            raise OSError("no address is given")
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        raise LipisearchError(f"cannot listen at {host}:{port}: {error}") from error
    # Connections inherit this. Without it, a reply's body waits until its head is acknowledged,
    # which a client that keeps its connection open puts off for 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def warm_up(index: Index) -> None:
    """Load the models and kernels, or compile them, before that counts towards a search's time."""
    if not len(index):  # its searches end before they reach any kernel
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            scratch = Index.create(folder)
            scratch.add({"id": n, "text": text} for n, text in enumerate(_WARM_UP))
            warm_up(scratch)
        return
    lines = [hit.snippet for lang in LABELS for hit in index.search(f"lang:{lang}", 1)]
    words = [" ".join(WORD.findall(line)[:3]) for line in lines]
    replies = Replies(index, kept_bytes=0)
    for query in (*_WARM_UP, *words, *(f'"{phrase}"' for phrase in words)):
        replies([Search(q=query, prefix=True, collapse=True, explain=True)])


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Queries are not logged. h11 gives up on a request's head that has not ended after 64 KB."""
    config = uvicorn.Config(
        app, http="h11", ws="none", access_log=False, log_config=None, server_header=False
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
