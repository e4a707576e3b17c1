"""Serving an index: its address, and what is done before the first request."""

import gc
import ipaddress
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from starlette.types import ASGIApp

from lipisearch.errors import LipisearchError
from lipisearch.formats.messages import log
from lipisearch.index import Index
from lipisearch.kernels.garbage import OBJECTS_PER_COLLECTION
from lipisearch.web.app import LOOPBACK, create_app
from lipisearch.web.defaults import NO_DEFAULTS, Defaults
from lipisearch.web.origins import ANY_ORIGIN
from lipisearch.web.processes import run
from lipisearch.web.replies import KEPT_BYTES
from lipisearch.web.sockets import listening
from lipisearch.web.warm_up import warm_up


def serve(
    index: Index,
    host: str,
    port: int,
    more_hosts: Iterable[str] = (),
    *,
    origins: Sequence[str] = (),
    defaults: Defaults = NO_DEFAULTS,
    workers: int = 1,
    kept_bytes: int = KEPT_BYTES,
) -> None:
    """Serve until interrupted. On a public address any Host is answered, unless some are named."""
    with listening(host, port) as listener:
        address, port = listener.getsockname()[:2]
        is_private, hosts = ipaddress.ip_address(address).is_loopback, list(more_hosts)
        if any("*" in name.removeprefix("*.") for name in hosts):
            raise LipisearchError("a Host to allow is a name, or *. and a domain")
        name = f"[{host}]" if ":" in host else host
        answered = [*LOOPBACK, name, *hosts] if is_private or hosts else ["*"]
        create = partial(
            create_app, index, answered, kept_bytes, origins=origins, defaults=defaults
        )
        create()  # which checks the origins
        check_defaults(index, defaults)
        if workers > 1:  # so that kernels are compiled once, and by the process that shows it
            warm_up(index, defaults._replace(encoder=False))
        reach = "" if is_private else " Anyone who can reach this machine can read them."
        if ANY_ORIGIN in origins:
            reach += " Any web site can read them through its visitors' browsers."
        message = f"Serving {len(index):,} documents at http://{name}:{port}/{reach}"
        make_app = partial(_warm_app, create, index, defaults)
        run(make_app, listener, workers, partial(log.info, message))


def _warm_app(create: Callable[[], ASGIApp], index: Index, defaults: Defaults) -> ASGIApp:
    """Each process that answers requests starts with this."""
    warm_up(index, defaults)
    gc.freeze()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    return create()


def check_defaults(index: Index, defaults: Defaults) -> None:
    """Refuse a misspelled field at once. An empty index may yet get any."""
    if len(index):
        index.search("", 1, facets=defaults.facets, sort=defaults.sort)
        index.search("", 1, boost=defaults.boost, min_similarity=defaults.min_similarity)
