"""The sockets that a server listens at."""

import socket
import sys
from typing import Any

from lipisearch.errors import LipisearchError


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


def for_workers(listener: socket.socket) -> socket.socket:
    """The socket to hand to several workers. It may take the place of the `listener`.

    At one shared socket, the first worker to wake takes a whole burst of connections, and keeps
    them for as long as they last. Linux spreads connections evenly among sockets of one port.
    """
    if sys.platform != "linux":
        return listener
    family, address = listener.family, listener.getsockname()
    listener.close()
    return _bound(family, address, _BoundAnewWhenPickled)


class _BoundAnewWhenPickled(socket.socket):
    def __reduce__(self) -> tuple[Any, ...]:
        return _bound, (self.family, self.getsockname(), socket.socket)


def _bound(family: int, address: Any, kind: type[socket.socket]) -> socket.socket:
    """It does not listen yet, so a worker gets no connection before it is ready."""
    own = kind(family)
    own.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    own.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
    own.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if family == socket.AF_INET6:
        own.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
    own.bind(address)
    return own
