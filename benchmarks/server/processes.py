"""Starting and stopping the servers that are measured."""

import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.context import SpawnProcess
from pathlib import Path

from benchmarks.server.clients import requested


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def listeners_at(port: int) -> int:
    return Path("/proc/net/tcp").read_text().count(f":{port:04X} 00000000:0000 0A ")


def wait_for(port: int, path: str, is_alive: Callable[[], bool], listeners: int = 1) -> None:
    while is_alive():
        if listeners_at(port) >= listeners:
            with suppress(ConnectionError):
                requested(port, [path])
                return
        time.sleep(0.05)
    raise RuntimeError("the server has ended before it answered")


@contextmanager
def running(function: Callable[..., None], *arguments: object) -> Iterator[SpawnProcess]:
    process = SpawnProcess(target=function, args=arguments)
    process.start()
    try:
        yield process
        assert process.is_alive()
    finally:
        process.terminate()
        process.join()


@contextmanager
def serving(
    function: Callable[..., None], *arguments: object, workers: int = 1
) -> Iterator[tuple[int, int]]:
    """Call `function(port, *arguments)` in a process. Yields the port and the process's id."""
    with running(function, port := free_port(), *arguments) as process:
        wait_for(port, "/api/health", process.is_alive, workers)
        yield port, process.pid or 0
