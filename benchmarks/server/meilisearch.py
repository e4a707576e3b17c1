"""Meilisearch on loopback, with its analytics turned off."""

import http.client
import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from benchmarks.server.processes import free_port, wait_for

_INDEX, _KEY = "/indexes/songs", "number"


def get(port: int, path: str, method: str = "GET", body: object = None) -> Any:
    """The JSON reply of a server on loopback."""
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        content = None if body is None else json.dumps(body, ensure_ascii=False).encode()
        connection.request(method, path, content, {"content-type": "application/json"})
        if (reply := connection.getresponse()).status >= 300:
            raise RuntimeError(f"{method} {path}: {reply.read().decode()}")
        return json.load(reply)


class Meilisearch:
    def __init__(self, program: Path, folder: Path, records: list[dict[str, Any]]) -> None:
        """Index the records in a new `folder`."""
        self._program, self._folder = program.resolve(), folder
        self._returned = ",".join({key: None for x in records for key in x if key != "text"})
        # Its own ids may have only ASCII letters, digits, hyphens and underscores.
        numbered = [record | {_KEY: number} for number, record in enumerate(records)]
        folder.mkdir()
        with self.serving() as port:
            self.name = f"Meilisearch {get(port, '/version')['pkgVersion']}"
            _done(port, "PATCH", f"{_INDEX}/settings", {"searchableAttributes": ["title", "text"]})
            _done(port, "POST", f"{_INDEX}/documents?primaryKey={_KEY}", numbered)

    @contextmanager
    def serving(self) -> Iterator[int]:
        """Yields the port."""
        port = free_port()
        options = "--no-analytics", "--log-level", "OFF", "--http-addr", f"127.0.0.1:{port}"
        quiet = subprocess.DEVNULL
        with subprocess.Popen(
            [self._program, *options], cwd=self._folder, stdout=quiet, stderr=quiet
        ) as process:
            try:
                wait_for(port, "/health", lambda: process.poll() is None)
                yield port
            finally:
                process.terminate()

    def path(self, query: str, is_unfinished: bool) -> str:
        """It takes any last word for a prefix, unless a space follows it."""
        asked = {
            "q": query if is_unfinished else f"{query} ",
            "limit": 10,
            "attributesToRetrieve": self._returned,
            "attributesToHighlight": "title,text",
            "attributesToCrop": "text",
        }
        return f"{_INDEX}/search?{urlencode(asked, safe=',')}"


def _done(port: int, method: str, path: str, body: object) -> None:
    task = f"/tasks/{get(port, path, method, body)['taskUid']}"
    while (state := get(port, task))["status"] in ("enqueued", "processing"):
        time.sleep(0.2)
    if state["status"] != "succeeded":
        raise RuntimeError(f"Meilisearch failed: {state['error']}")
