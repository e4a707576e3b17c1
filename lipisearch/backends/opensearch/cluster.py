"""Requests about one index. Each gives a complete answer or an error, never a partial one."""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import accumulate, islice
from typing import NamedTuple, TypeVar

import orjson

from lipisearch.backends.opensearch import transport
from lipisearch.backends.opensearch.preconditions import unconfirmed
from lipisearch.backends.opensearch.transport import (
    Busy,
    Json,
    Refused,
    TooLarge,
    Transport,
    attempts,
    reason,
    refusal,
)
from lipisearch.backends.opensearch.url import IndexUrl
from lipisearch.errors import Unavailable

PAGE_SIZE = 1000
"""The most hits that one request asks for."""
REQUEST_BYTES, REQUEST_ITEMS = 8 << 20, 1000
CONFLICT = 409
"""The status of a write whose document is not as it was read."""
FEWEST_CLAUSES = 16
"""Lucene may count a `terms` query as one clause for each term, up to this many."""
_MOST_BUCKETS = 20_000

_WINDOW = re.compile(r"Result window is too large.*?\[(\d+)\]")

_T = TypeVar("_T")
_Send = Callable[[list[bytes]], list[Json]]
"""Sends items in one request, and returns the answer to each."""


class TooManyClauses(Unavailable):
    """A query has more clauses than the cluster allows."""


class NoSuchIndex(Unavailable):
    """The cluster has no index or alias of that name."""


class ShardsFailed(Refused):
    """The cluster has done the request on some shards only."""


class Page(NamedTuple):
    hits: list[Json]
    is_last: bool


class Cluster:
    """The limits start at OpenSearch's defaults or below, and fall when it refuses a request."""

    def __init__(self, url: str) -> None:
        parsed = IndexUrl.parse(url)
        self.url, self._transport = parsed.text, Transport(parsed)
        self.clause_limit, self._page_size, self._request_bytes = 1024, PAGE_SIZE, REQUEST_BYTES
        self.bucket_limit = _MOST_BUCKETS

    def request(
        self, method: str, path: str, body: Json | None = None, timeout: float | None = None
    ) -> Json:
        """Send a request to a `path` below the index, again and again while the cluster is busy."""
        usual = transport.READ_TIMEOUT if method == "GET" else transport.WRITE_TIMEOUT
        for _ in attempts():
            try:
                reply = self._transport.send(method, lambda: path, lambda: body, timeout or usual)
            except Refused as error:
                problem = error
            else:
                if (found := self._problem(reply)) is None:
                    return reply
                problem = found
            if not isinstance(problem, Busy):
                break
        raise self._explained(problem)

    def search(
        self, bodies: list[Json], shard: int | None = None, is_local: bool = False
    ) -> list[Json]:
        """The answer to each search, of the whole index or of one `shard`.

        A scored search first gathers term statistics from all shards, unless it `is_local`. The
        others skip that step, which lets the cluster cache their answers. A `Precondition` that is
        still to be confirmed goes in the same request.
        """

        def lines(items: list[bytes]) -> bytes:
            """An item starts inside its header, after the preference."""
            copies = self._transport.preference if shard is None else f"_shards:{shard}|_local"
            return b"".join(b'{"preference":"%b"%b' % (copies.encode(), item) for item in items)

        def item(body: Json) -> bytes:
            is_global = not is_local and {"_score": "desc"} in body.get("sort", ())
            return b',"search_type":"dfs_query_then_fetch"' * is_global + b"}\n" + _line(body)

        def send(items: list[bytes]) -> list[Json]:
            timeout = transport.READ_TIMEOUT
            reply = self._transport.send("POST", lambda: "/_msearch", lambda: lines(items), timeout)
            return list(reply["responses"])

        if not (bodies and shard is None and (precondition := unconfirmed())):
            return self._whole(self._each(send, list(map(item, bodies))))
        check, *replies = self._each(send, list(map(item, [precondition.body, *bodies])))
        precondition.confirm(*self._whole([check]))  # a change may be why the others have failed
        return self._whole(replies)

    def pages(
        self, bodies: list[Json], size: int, shard: int | None = None, is_local: bool = False
    ) -> list[Page]:
        """Up to `size` hits of each search: fewer if the index's `max_result_window` is lower."""
        while True:
            size = min(size, self._page_size)
            page = {"size": size, "track_total_hits": False}
            try:
                replies = self.search([page | body for body in bodies], shard, is_local)
                break
            except Refused as error:
                window = _WINDOW.search(str(error))
                if not (window and 0 < int(window[1]) < size):
                    raise
                self._page_size = int(window[1])
        return [Page(hits := reply["hits"]["hits"], len(hits) < size) for reply in replies]

    def hits(self, body: Json, size: int = PAGE_SIZE) -> Iterator[Json]:
        """All hits of a search whose `sort` has no ties. The first page has `size` of them."""
        after: Json = {}
        while True:
            (page,) = self.pages([body | after], size)
            yield from page.hits
            if page.is_last:
                return
            after, size = {"search_after": page.hits[-1]["sort"]}, 4 * size

    def within_clause_limit(self, ask: Callable[[int], _T], needed: int) -> _T:
        """Call `ask` with the most clauses that a query may have, of which it `needed` some."""
        while True:
            limit = self.clause_limit
            try:
                return ask(limit)
            except TooManyClauses:  # the cluster's limit is below the default
                if limit <= FEWEST_CLAUSES or needed > limit // 2:
                    raise
                self.clause_limit = limit // 2

    def get(self, keys: list[str], fields: list[str]) -> list[Json]:
        """The documents that have one of these `_id`s now, with some `fields` of their sources."""

        def path() -> str:
            source = ",".join(fields) or "false"
            return f"/_mget?_source={source}&preference={self._transport.preference}"

        def send(items: list[bytes]) -> list[Json]:
            body = b'{"ids":[%b]}' % b",".join(items)
            reply = self._transport.send("POST", path, lambda: body, transport.READ_TIMEOUT)
            return list(reply["docs"])

        return [x for x in self._whole(self._each(send, list(map(_line, keys)))) if x["found"]]

    def bulk(self, actions: list[list[Json]]) -> list[Json]:
        """Do each action, given as its lines of a bulk request, and return the item for each.

        An item has an `error` and a `status` if the cluster has refused that document. What is
        wrong with the cluster or the user, and so with every document, is raised.
        """

        def send(items: list[bytes]) -> list[Json]:
            body, timeout = b"".join(items), transport.WRITE_TIMEOUT
            reply = self._transport.send("POST", lambda: "/_bulk", lambda: body, timeout)
            return [item for result in reply["items"] for item in result.values()]

        items = self._each(send, [b"".join(map(_line, lines)) for lines in actions])
        self._whole([item for item in items if item["status"] in (401, 403, 429, 503)])
        return items

    def refresh(self) -> None:
        """Let searches see all that has been written. A copy that misses this refreshes itself."""
        with suppress(ShardsFailed):
            self.request("POST", "/_refresh")

    def _each(self, send: _Send, items: list[bytes]) -> list[Json]:
        """The answer to each item, from as many requests as their size and the cluster need.

        Many items at once can themselves fill a node's queue. So after the cluster has rejected
        some, the next request has only as many as it answered, and each success doubles that.
        """
        replies, most = dict[int, Json](), REQUEST_ITEMS
        pending = deque(range(len(items)))
        while pending:
            sizes = list(accumulate(len(items[i]) for i in islice(pending, most)))
            count = max(1, bisect_right(sizes, self._request_bytes))
            numbers = [pending.popleft() for _ in range(count)]
            try:
                answers = self._some(send, {i: items[i] for i in numbers})
            except (TooLarge, Busy) as error:
                size = sizes[count - 1]
                if isinstance(error, Busy) and size <= REQUEST_BYTES:
                    raise self._explained(error) from error
                # A node is busy for ever for a document that does not fit into its memory.
                answers = {numbers[0]: _too_large(size)} if count == 1 else {}
                if count > 1:
                    self._request_bytes = size // 2
            else:
                most = min(2 * most, REQUEST_ITEMS) if len(answers) == count else len(answers)
            replies |= answers
            pending.extendleft(i for i in reversed(numbers) if i not in answers)
        return [replies[i] for i in range(len(items))]

    def _some(self, send: _Send, items: dict[int, bytes]) -> dict[int, Json]:
        """At least one final answer. While the cluster rejects all, it gets fewer items, later."""
        numbers = list(items)
        for _ in attempts():
            try:
                answers = send([items[i] for i in numbers])
            except Busy as error:
                busy: Refused = error
            except Refused as error:
                raise self._explained(error) from None
            else:
                problems = list(map(self._problem, answers))
                rows = zip(numbers, answers, problems, strict=True)
                if final := {i: x for i, x, problem in rows if not isinstance(problem, Busy)}:
                    return final
                busy = next(filter(None, problems))
            numbers = numbers[: max(1, len(numbers) // 2)]
        raise busy

    def _problem(self, reply: Json) -> Refused | None:
        """The error that an answer holds, if only for one of its shards."""
        if "error" in reply:
            return refusal(self.url, reply.get("status"), reply["error"])
        shards = reply.get("_shards", {})
        if "_index" in reply or not shards.get("failures"):  # a replica cannot fail a write
            return None
        cause = shards["failures"][0].get("reason")
        is_busy = isinstance(refusal(self.url, None, cause), Busy)
        return (Busy if is_busy else ShardsFailed)(f"{self._failed(shards)}: {reason(cause)}")

    def _whole(self, replies: list[Json]) -> list[Json]:
        """Refuse partial answers: when some shards fail, OpenSearch returns what the rest found."""
        for reply in replies:
            if problem := self._problem(reply):
                raise self._explained(problem)
            if (shards := reply.get("_shards")) and shards["successful"] < shards["total"]:
                raise ShardsFailed(self._failed(shards))
            if reply.get("timed_out"):
                raise Unavailable(f"{self.url}: the search timed out on the cluster")
        return replies

    def _failed(self, shards: Json) -> str:
        missing = shards["total"] - shards["successful"]
        return f"{self.url}: {missing} of {shards['total']} shards failed"

    def _explained(self, problem: Refused) -> Unavailable:
        if problem.kind == "index_not_found_exception":
            return NoSuchIndex(f"{self.url}: no such index")
        if "maxClauseCount" in str(problem):
            return TooManyClauses(f"{self.url}: the query has more clauses than the cluster allows")
        if isinstance(problem, Busy):
            return Busy(f"{problem}; the cluster was still busy after {transport.RETRIES} retries")
        return problem


def unchanged_since(hit: Json) -> Json:
    """The parameters with which a write succeeds only if the document is still as in this hit."""
    return {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}


def _line(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY)


def _too_large(size: int) -> Json:
    """An answer for an item that the cluster does not take even alone."""
    return {"status": 413, "error": f"it is too large for the cluster, at {size:,} bytes"}
