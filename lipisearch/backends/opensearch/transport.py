"""Getting an answer from some node of a cluster, although nodes are down, hung or busy.

Any request may be sent more than once, so each must be safe to repeat.
"""

import os
import random
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import opensearchpy
import orjson
from opensearchpy import exceptions

from lipisearch.backends.opensearch.url import CA_FILE, PASSWORD, USER, IndexUrl
from lipisearch.errors import Unavailable
from lipisearch.kernels.cancellation import checkpoint

READ_TIMEOUT, WRITE_TIMEOUT = 5.0, 30.0
"""The seconds that a node gets before the next one is asked. They grow fourfold with each round
of the nodes, since the whole cluster may be slow."""
TOTAL_TIMEOUT = 120.0
"""The seconds after which a request that no node has answered is given up."""
RETRIES, FIRST_WAIT = 8, 0.5
"""Retries for a busy cluster. Each wait is twice the last, so they add up to two minutes."""

_DISTRUST_SECONDS = 300
_CONNECTIONS = 32
_TOO_MANY_REQUESTS, _GATEWAY_ERRORS = 429, (502, 503, 504)
_PASSING_ERRORS = {
    *("rejected_execution", "circuit_breaking"),
    *("node_disconnected", "node_not_connected", "node_closed", "search_context_missing"),
}
"""A node's queue or memory is full, or the node has left while it worked on the request."""

Json = dict[str, Any]


class Refused(Unavailable):
    """The cluster has answered with an error."""

    kind = ""
    """OpenSearch's name for the error, such as `index_not_found_exception`."""


class Busy(Refused):
    """The same request may succeed later."""


class TooLarge(Refused):
    """The request has more bytes than the cluster, or a proxy before it, accepts."""


class Denied(Refused):
    """This user may not do that, or the index is blocked."""


def reason(error: Any) -> str:
    """The root cause of one of OpenSearch's errors, as a short text."""
    if isinstance(error, dict):
        root = next(iter(error.get("root_cause", ())), error)
        error = f"{root.get('type')}: {root.get('reason')}"
    return str(error)[:300]


def refusal(url: str, status: int | None, error: Any) -> Refused:
    """The exception for an error in the answer to a request, or to one item of it.

    A full disk blocks an index with status 429, which waiting does not cure. The errors of single
    shards come without a status.
    """
    cause = reason(error) if error else ""
    kind = cause.partition(":")[0]
    if kind == "cluster_block_exception" and status != 503:
        found: Refused = Denied(f"{url}: {cause}")
    elif status in (401, 403):
        found = Denied(f"{url}: access denied ({status}); check {USER} and {PASSWORD}")
    else:
        is_busy = kind.removesuffix("_exception") in _PASSING_ERRORS
        classes = {405: Denied, 413: TooLarge, _TOO_MANY_REQUESTS: Busy}
        problem = f"status {status} {cause}".strip() if status else cause
        found = (Busy if is_busy else classes.get(status or 0, Refused))(f"{url}: {problem}")
    found.kind = kind
    return found


def attempts() -> Iterator[None]:
    """Yield at once, and again after each of the waits for a busy cluster."""
    yield
    for retry in range(RETRIES):
        # Clients that were turned away together should not all come back together.
        end = time.monotonic() + FIRST_WAIT * 2**retry * random.uniform(0.75, 1.25)
        while (left := end - time.monotonic()) > 0:
            checkpoint()
            time.sleep(min(left, 0.1))
        yield


class _Serializer(opensearchpy.JSONSerializer):
    def loads(self, s: str) -> Any:
        try:
            return orjson.loads(s)
        except ValueError:  # another program's document may have a lone surrogate, for example
            return super().loads(s)


class Transport:
    """Sends every request to one node, chosen at random, until that one fails."""

    def __init__(self, url: IndexUrl) -> None:
        ca_file = os.environ.get(CA_FILE)
        self._url, self._headers = url, url.authorization()
        self._ca_file = str(Path(ca_file).expanduser().absolute()) if ca_file else None
        self._clients: dict[tuple[int, int], opensearchpy.OpenSearch] = {}
        self._node = random.SystemRandom().randrange(len(url.nodes))
        self._distrust_until = 0.0
        self._slowest = 0.0
        """The seconds that the slowest of the last reads took. A node is not taken for hung until
        it has had three times as long."""

    @property
    def preference(self) -> str:
        """Which copy of a shard is to answer a search.

        A fixed string picks the same copies each time, so that the pages of a search agree. But a
        healthy node keeps waiting for the copies on a hung one until the cluster has dropped that
        node. So for a while after a timeout, the node that is asked uses its own copies.
        """
        return "_local" if time.monotonic() < self._distrust_until else "lipisearch"

    def send(
        self,
        method: str,
        path: Callable[[], str],
        body: Callable[[], Json | bytes | None],
        timeout: float,
    ) -> Json:
        """The first answer of any node. `timeout` is the time that the first one gets.

        The `path` below the index and the `body` are made anew for each try, because they may
        hold the `preference`.
        """
        url, nodes = self._url, len(self._url.nodes)
        limit, failures = max(TOTAL_TIMEOUT, timeout), 0
        deadline, first = time.monotonic() + limit, max(timeout, 3 * self._slowest)
        for attempt in count():
            checkpoint()
            node, start = self._node, time.monotonic()
            seconds = min(first * 4 ** (attempt // nodes), deadline - start)
            try:
                reply = self._client(node).transport.perform_request(
                    method, f"{url.prefix}/{url.name}{path()}", body=body(), timeout=seconds
                )
                break
            except exceptions.OpenSearchException as error:
                status = error.status_code if isinstance(error, exceptions.TransportError) else 0
                is_down = isinstance(error, exceptions.ConnectionError) or status in _GATEWAY_ERRORS
                if is_down or status == _TOO_MANY_REQUESTS:
                    self._node = (node + 1) % nodes
                if isinstance(error, exceptions.ConnectionTimeout):
                    self._distrust_until = time.monotonic() + _DISTRUST_SECONDS
                elif is_down and failures <= nodes:
                    failures += 1
                else:
                    raise self._explained(error) from error
                if time.monotonic() + 0.01 > deadline:
                    raise Unavailable(f"{url.text}: no answer in {limit:.0f} s") from error
        if timeout == READ_TIMEOUT:
            self._slowest = max(time.monotonic() - start, 0.9 * self._slowest)
        if not isinstance(reply, dict):
            raise Unavailable(f"{url.text}: the answer is not OpenSearch's")
        return reply

    def _client(self, node: int) -> opensearchpy.OpenSearch:
        """A forked process gets its own, or else two processes would read from one socket."""
        key, (host, port) = (os.getpid(), node), self._url.nodes[node]
        if key not in self._clients:
            self._clients[key] = opensearchpy.OpenSearch(
                [{"host": host, "port": port}],
                use_ssl=self._url.is_secure,
                ca_certs=self._ca_file,
                headers=self._headers,
                pool_maxsize=_CONNECTIONS,
                max_retries=0,
                serializer=_Serializer(),
            )
        return self._clients[key]

    def _explained(self, error: exceptions.OpenSearchException) -> Unavailable:
        url = self._url.text
        if isinstance(error, exceptions.SSLError):
            hint = f"{CA_FILE} names a certificate authority of your own"
            return Unavailable(f"{url}: TLS failed: {error.error}; {hint}")
        if isinstance(error, exceptions.ConnectionError):
            return Unavailable(f"{url}: cannot connect: {str(error.error).rpartition(': ')[2]}")
        if isinstance(error, exceptions.TransportError):
            details = error.info.get("error") if isinstance(error.info, dict) else None
            return refusal(url, int(error.status_code), details)
        if isinstance(error, exceptions.SerializationError):
            return Unavailable(f"{url}: the answer is not OpenSearch's")
        return Unavailable(f"{url}: {error}")
