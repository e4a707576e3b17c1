"""The replies to searches, made for many requests at once, and kept until the index changes."""

import json
import threading
from collections import OrderedDict, defaultdict

from lipisearch.errors import LipisearchError, Unavailable
from lipisearch.index import Index
from lipisearch.limits import MAX_GROUPS
from lipisearch.retrieval.hit import Hit
from lipisearch.web.schemas import MAX_OFFSET, Search

KEPT_BYTES = 32 << 20
_ENTRY_BYTES = 1500
"""Roughly, beside the texts of a request and its reply."""


class Replies:
    def __init__(self, index: Index, kept_bytes: int = KEPT_BYTES) -> None:
        self._index, self._room, self._lock = index, kept_bytes, threading.Lock()
        self._kept, self._size = OrderedDict[Search, bytes](), 0
        self._generation = index.generation

    def refresh(self) -> Index:
        """The index at its last commit."""
        try:
            self._index.refresh()
        except LipisearchError as error:  # no fault of the request
            raise Unavailable(str(error)) from error
        return self._index

    def __call__(self, requests: list[Search]) -> list[bytes | Exception]:
        """Those that differ only in their queries are searched together."""
        self.refresh()
        replies: dict[Search, bytes | Exception] = {}
        groups = defaultdict[tuple[object, ...], list[Search]](list)
        with self._lock:
            if (generation := self._index.generation) != self._generation:
                self._kept, self._size, self._generation = OrderedDict(), 0, generation
            kept = self._kept
            for x in dict.fromkeys(requests):
                if x in kept:
                    replies[x] = kept[x]
                    kept.move_to_end(x)
                else:
                    groups[x.offset + x.limit, x.filter, x.prefix, x.collapse, x.plain].append(x)
        for group in groups.values():
            replies.update(zip(group, self._answer(group), strict=True))
        with self._lock:
            if generation == self._generation:  # or else they may be of the commit before
                self._keep(replies)
        return [replies[request] for request in requests]

    def _answer(self, group: list[Search]) -> list[bytes | Exception]:
        first = group[0]
        try:
            found = self._index.search_many(
                [request.q for request in group],
                min(first.offset + first.limit + 1, MAX_GROUPS),
                plain=first.plain,
                collapse=first.collapse,
                prefix=first.prefix,
                filters=first.filter,
            )
            return list(map(self._reply, group, found))
        except Unavailable as error:
            return [error] * len(group)
        except Exception as error:  # one bad query must not fail the others
            return [error] if len(group) == 1 else [self._answer([each])[0] for each in group]

    def _reply(self, request: Search, hits: list[Hit]) -> bytes:
        end, explain = request.offset + request.limit, self._index.explain
        reply = {
            "hits": [hit.to_dict() for hit in hits[request.offset : end]],
            "next_offset": end if end < len(hits) and end <= MAX_OFFSET else None,
            "query": explain(request.q, plain=request.plain).as_dict() if request.explain else None,
        }
        return json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode()

    def _keep(self, replies: dict[Search, bytes | Exception]) -> None:
        for request, reply in replies.items():
            if isinstance(reply, bytes) and request not in self._kept:
                self._kept[request] = reply
                self._size += _size(request, reply)
        while self._size > self._room:
            self._size -= _size(*self._kept.popitem(last=False))


def _size(request: Search, reply: bytes) -> int:
    return _ENTRY_BYTES + len(reply) + 4 * sum(map(len, (request.q, *request.filter)))
