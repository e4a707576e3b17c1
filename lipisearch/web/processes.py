"""Running an app with uvicorn: in this process, or in workers that share its port."""

import multiprocessing
import pickle
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from lipisearch.errors import LipisearchError
from lipisearch.formats.messages import log
from lipisearch.web.protocol import LimitedHttp
from lipisearch.web.sockets import for_workers

_OPTIONS: dict[str, Any] = {
    "http": LimitedHttp,
    "ws": "none",
    "access_log": False,  # queries are private
    "log_config": None,
    "server_header": False,
}
_SILENT_SECONDS = 15
"""A worker that gives no sign of life for so long is replaced."""


def run(
    make_app: Callable[[], ASGIApp],
    listener: socket.socket,
    workers: int = 1,
    on_ready: Callable[[], None] = lambda: None,
) -> None:
    """Serve until interrupted. Several workers each get a pickled `make_app`."""
    if workers == 1:
        server = uvicorn.Server(uvicorn.Config(make_app(), workers=1, **_OPTIONS))
        with suppress(KeyboardInterrupt):
            on_ready()
            server.run([listener])
        return
    config = uvicorn.Config(
        partial(_worker_app, pickle.dumps(make_app)),
        factory=True,
        workers=workers,
        timeout_worker_healthcheck=_SILENT_SECONDS,
        **_OPTIONS,
    )
    with for_workers(listener) as shared:
        (supervisor := _Supervisor(config, shared, on_ready)).run()
    if any(worker.exitcode == STARTUP_FAILURE for worker in supervisor.processes):
        raise LipisearchError("a worker could not start")


class _Supervisor(Multiprocess):
    """It also tells when all the workers first answer."""

    def __init__(
        self, config: uvicorn.Config, listener: socket.socket, on_ready: Callable[[], None]
    ) -> None:
        super().__init__(config, [listener])
        self._on_ready, self._has_told = on_ready, False

    def keep_subprocess_alive(self) -> None:
        super().keep_subprocess_alive()
        is_starting = not (self._has_told or self.should_exit.is_set())
        if is_starting and all(worker.is_ready() for worker in self.processes):
            self._has_told = True
            self._on_ready()


def _worker_app(pickled: bytes) -> ASGIApp:
    """Unpickling imports much, so it is left until now, when the worker gives signs of life."""
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        return cast(ASGIApp, pickle.loads(pickled)())
    except LipisearchError as error:
        log.error(str(error))
        sys.exit(STARTUP_FAILURE)  # after any other exit, it would be started again and again


def _end_with_parent() -> None:
    """A parent that is killed cannot stop its workers, which would then hold on to the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)
