"""Kept-alive clients. They share the cores with the server, so one thread runs them on sockets."""

import re
import selectors
import socket
import time
from collections.abc import Iterable
from contextlib import ExitStack
from typing import NamedTuple

_LENGTH = re.compile(rb"content-length: (\d+).*?\r\n\r\n", re.DOTALL | re.IGNORECASE)
_PATIENCE = 300


class Load(NamedTuple):
    seconds: float
    latencies: list[float]
    sizes: list[int]
    errors: list[bytes]

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds


class _Client:
    def __init__(self, connection: socket.socket) -> None:
        self.connection, self.reply, self.start = connection, b"", 0.0

    def ask(self, path: str) -> None:
        self.reply, self.start = b"", time.perf_counter()
        self.connection.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())

    def read(self) -> int | None:
        """The size of the reply's body, once all of it has come."""
        if not (data := self.connection.recv(1 << 16)):
            raise ConnectionError("the server hung up")
        self.reply += data
        head = _LENGTH.search(self.reply)
        return int(head[1]) if head and len(self.reply) >= head.end() + int(head[1]) else None


def requested(port: int, paths: Iterable[str], clients: int = 1) -> Load:
    """Each client asks for the next of the paths as soon as it has its last reply."""
    rest, load = iter(paths), Load(0, [], [], [])
    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        connections = [socket.create_connection(("127.0.0.1", port)) for _ in range(clients)]
        start = time.perf_counter()
        for connection, path in zip(
            list(map(stack.enter_context, connections)), rest, strict=False
        ):
            selector.register(connection, selectors.EVENT_READ, client := _Client(connection))
            client.ask(path)
        while selector.get_map():
            if not (ready := selector.select(_PATIENCE)):
                raise TimeoutError("the server does not answer")
            for client in (key.data for key, _ in ready):
                if (size := client.read()) is None:
                    continue
                load.latencies.append(time.perf_counter() - client.start)
                load.sizes.append(size)
                if not client.reply.startswith(b"HTTP/1.1 200"):
                    load.errors.append(client.reply)
                if following := next(rest, None):
                    client.ask(following)
                else:
                    selector.unregister(client.connection)
        return load._replace(seconds=time.perf_counter() - start)
