"""Running the app."""

import ipaddress
import socket
from collections.abc import Iterable, Sequence
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from lipisearch.errors import LipisearchError
from lipisearch.formats.messages import log
from lipisearch.index import Index
from lipisearch.indexer.analysis.detection import LABELS
from lipisearch.text.tokens import WORD
from lipisearch.web.app import LOOPBACK, create_app
from lipisearch.web.defaults import NO_DEFAULTS, Defaults
from lipisearch.web.origins import ANY_ORIGIN
from lipisearch.web.replies import Replies
from lipisearch.web.schemas import MAX_TEXT, OFFERED_FACETS, Search, Similar, Suggest

_WARM_UP = '"dil ki" baat -raat', "ekdoteen amartomaar bhalo", "दिल की बात", "আমার তোমার"
_TRANSLATED = "how many people live in the city"
_METADATA = {"singer": ["Ek Do Teen Band", "Amar Tomar Band"], "year": 2000}
_NAMES = "name", "names"
_AS_THE_PAGE_ASKS: dict[str, Any] = dict.fromkeys(("prefix", "collapse", "explain", "links"), True)


def serve(
    index: Index,
    host: str,
    port: int,
    more_hosts: Iterable[str] = (),
    *,
    origins: Sequence[str] = (),
    defaults: Defaults = NO_DEFAULTS,
) -> None:
    """Serve until interrupted. On a public address any Host is answered, unless some are named."""
    with listening(host, port) as listener:
        address, port = listener.getsockname()[:2]
        is_private, hosts = ipaddress.ip_address(address).is_loopback, list(more_hosts)
        if any("*" in name.removeprefix("*.") for name in hosts):
            raise LipisearchError("a Host to allow is a name, or *. and a domain")
        name = f"[{host}]" if ":" in host else host
        answered = [*LOOPBACK, name, *hosts] if is_private or hosts else ["*"]
        app = create_app(index, answered, origins=origins, defaults=defaults)
        check_defaults(index, defaults)
        warm_up(index, defaults)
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


def check_defaults(index: Index, defaults: Defaults) -> None:
    """Refuse a misspelled field at once. An empty index may yet get any."""
    if len(index):
        index.search("", 1, facets=defaults.facets, sort=defaults.sort)
        index.search("", 1, boost=defaults.boost, min_similarity=defaults.min_similarity)


def warm_up(index: Index, defaults: Defaults = NO_DEFAULTS) -> None:
    """Load the models and kernels, or compile them, before that counts towards a search's time."""
    if defaults.encoder:
        index.load_encoder()
    if not len(index):  # its searches end before they reach any kernel
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            scratch = Index.create(folder)
            scratch.add({"id": n, "text": text, **_METADATA} for n, text in enumerate(_WARM_UP))
            warm_up(scratch)
        return
    hits = [hit for lang in LABELS for hit in index.search(f"lang:{lang}", 1)]
    words = [_first_words(hit.snippet) for hit in hits]
    replies = Replies(index, 0, defaults)
    fields = [x for x in replies.site().fields if x.weight and x.examples and x.type in _NAMES][:1]
    names = [f"{words[0]} {_first_words(field.examples[0])}" for field in fields]
    for query in ("", *_WARM_UP, _TRANSLATED, *words, *(f'"{phrase}"' for phrase in words), *names):
        replies([Search(q=query[:MAX_TEXT], facets=(OFFERED_FACETS,), **_AS_THE_PAGE_ASKS)])
    replies([Similar(id=hits[0].id, copies=False)])
    for field in fields:
        with suppress(LipisearchError):  # not every field's name can be written in a filter
            replies([Suggest(field=field.name, text=field.examples[0][:4])])
            replies([Search(q=_WARM_UP[1], sort=field.name, filter=(f"{field.name}:dil",))])


def _first_words(text: str) -> str:
    return " ".join(WORD.findall(text)[:3])


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Queries are not logged. h11 gives up on a request's head that has not ended after 64 KB."""
    config = uvicorn.Config(
        app, http="h11", ws="none", access_log=False, log_config=None, server_header=False
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
