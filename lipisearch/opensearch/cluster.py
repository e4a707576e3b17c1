"""Talking to the cluster that has an index, and saying what went wrong."""

import base64
import ipaddress
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import opensearchpy
from opensearchpy import exceptions

from lipisearch.errors import LipisearchError, Unavailable

USER, PASSWORD, CA_FILE = (f"LIPISEARCH_OPENSEARCH_{x}" for x in ("USER", "PASSWORD", "CA_FILE"))
TIMEOUT = 120

_NODE = r"(\[[0-9a-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?"
_URL = re.compile(rf"(?i:(?P<scheme>https?):/+(?P<nodes>{_NODE}(,{_NODE})*))/(?P<name>[^/]+)/?")
_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,200}")
"""Unlike OpenSearch's own rule, this leaves out patterns and its system indexes."""
_CONNECTIONS = 32

Json = dict[str, Any]


class TooManyClauses(Unavailable):
    pass


class Cluster:
    def __init__(self, url: str) -> None:
        """No message shows the URL before it is known to hold no password."""
        if "@" in url:
            raise LipisearchError(f"put credentials in {USER} and {PASSWORD}, and not in the URL")
        if not (parts := _URL.fullmatch(url)):
            raise LipisearchError("an index on OpenSearch is http(s)://host:port/name")
        scheme, self.name = parts["scheme"].lower(), parts["name"]
        if not _NAME.fullmatch(self.name):
            raise LipisearchError("an index's name has lower-case letters, digits, ., _ and -")
        self.url, is_secure = f"{scheme}://{parts['nodes']}/{self.name}", scheme == "https"
        nodes = [
            {"host": host.strip("[]"), "port": int(port or (443 if is_secure else 80))}
            for host, port in re.findall(_NODE, parts["nodes"].lower())
        ]
        headers = _authorization()
        if headers and not (is_secure or all(_is_loopback(node["host"]) for node in nodes)):
            raise LipisearchError(f"{self.url}: credentials are sent only over https")
        self.client = opensearchpy.OpenSearch(
            nodes,
            use_ssl=is_secure,
            ca_certs=os.environ.get(CA_FILE) or None,
            headers=headers,
            timeout=TIMEOUT,
            pool_maxsize=_CONNECTIONS,
            max_retries=len(nodes) + 1,
        )

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except exceptions.SSLError as error:
            hint = f"{CA_FILE} names a certificate authority of your own"
            raise Unavailable(f"{self.url}: TLS failed: {error.error}; {hint}") from error
        except exceptions.ConnectionTimeout as error:
            raise Unavailable(f"{self.url}: no answer in {TIMEOUT} s") from error
        except exceptions.ConnectionError as error:
            cause = str(error.error).rpartition(": ")[2]
            raise Unavailable(f"{self.url}: cannot connect: {cause}") from error
        except (exceptions.AuthenticationException, exceptions.AuthorizationException) as error:
            problem = f"access denied ({error.status_code}); check {USER} and {PASSWORD}"
            raise Unavailable(f"{self.url}: {problem}") from error
        except exceptions.TransportError as error:
            cause = reason(error.info.get("error", "")) if isinstance(error.info, dict) else ""
            raise Unavailable(f"{self.url}: status {error.status_code} {cause}".strip()) from error
        except exceptions.SerializationError as error:
            raise Unavailable(f"{self.url}: the answer is not OpenSearch's") from error
        except exceptions.OpenSearchException as error:
            raise Unavailable(f"{self.url}: {error}") from error

    def search(self, bodies: list[Json]) -> list[Json]:
        """With the statistics of the whole index. Equal requests go to the same copy of a shard."""
        header = {"search_type": "dfs_query_then_fetch", "preference": "lipisearch"}
        lines = [line for body in bodies for line in (header, body)]
        with self.errors():
            replies = self.client.msearch(body=lines, index=self.name)["responses"] if lines else []
        return list(map(self.whole, replies))

    def whole(self, reply: Json) -> Json:
        """OpenSearch answers with what the other shards have found, when some fail."""
        shards = reply.get("_shards", {})
        problem = reply.get("error") or (shards.get("failures") or [{}])[0].get("reason")
        if "maxClauseCount" in str(problem):
            raise TooManyClauses(f"{self.url}: the query has more clauses than the cluster allows")
        if "error" in reply:
            raise Unavailable(f"{self.url}: {reason(problem)}")
        if (missing := shards["total"] - shards["successful"]) or problem:
            cause = f": {reason(problem)}" if problem else ""
            raise Unavailable(f"{self.url}: {missing} of {shards['total']} shards failed{cause}")
        if reply.get("timed_out"):
            raise Unavailable(f"{self.url}: the search timed out on the cluster")
        return reply


def reason(error: Any) -> str:
    """The gist of one of OpenSearch's errors."""
    if isinstance(error, dict):
        root = next(iter(error.get("root_cause", ())), error)
        error = f"{root.get('type')}: {root.get('reason')}"
    return str(error)[:300]


def _authorization() -> dict[str, str]:
    user, password = os.environ.get(USER, ""), os.environ.get(PASSWORD, "")
    if bool(user) != bool(password):
        raise LipisearchError(f"set both {USER} and {PASSWORD}, or neither")
    token = base64.b64encode(os.fsencode(f"{user}:{password}")).decode()
    return {"authorization": f"Basic {token}"} if user else {}


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
