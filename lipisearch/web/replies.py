"""The replies to searches, made for many requests at once, and cached until the index changes."""

import threading
from collections.abc import Hashable, Iterable
from operator import itemgetter
from typing import Any

from cachetools import LRUCache
from pydantic_core import to_json
from starlette.exceptions import HTTPException

from lipisearch.errors import LipisearchError, Unavailable
from lipisearch.index import Index
from lipisearch.kernels.cancellation import checkpoint
from lipisearch.retrieval.browse.options import SearchOptions
from lipisearch.retrieval.browse.results import Results
from lipisearch.retrieval.hit import Hit, highlight
from lipisearch.retrieval.readings_in_hits import BEST_HITS, readings_in_hits, telling_hits
from lipisearch.web.defaults import NO_DEFAULTS, Defaults
from lipisearch.web.schemas import MAX_OFFSET, Search, Similar, Suggest
from lipisearch.web.site import Site

Request = Search | Suggest | Similar

KEPT_BYTES = 32 << 20
_ENTRY_BYTES = 400
"""The rough memory of a cache entry, not counting its request and reply."""
_LONGEST_BATCHED_QUERY = 200
_MOST_BATCHED_HITS = 50


def batch_key(request: Request) -> Hashable | None:
    """Small searches that differ only in their queries are faster together. Others gain nothing."""
    if not isinstance(request, Search) or request.collapse or request.facets or request.sort:
        return None
    is_small = request.offset + request.limit <= _MOST_BATCHED_HITS
    if not (is_small and request.q.strip() and len(request.q) <= _LONGEST_BATCHED_QUERY):
        return None
    return tuple(value for name, value in vars(request).items() if name != "q")


def not_found(id: str) -> HTTPException:
    return HTTPException(404, f"no document has the id {id!r}")


class Replies:
    def __init__(
        self, index: Index, kept_bytes: int = KEPT_BYTES, defaults: Defaults = NO_DEFAULTS
    ) -> None:
        self._index, self._defaults, self._lock = index, defaults, threading.Lock()
        self._cache = LRUCache[bytes, tuple[bytes, int]](kept_bytes, getsizeof=itemgetter(1))
        self._generation, self._site = index.generation, Site(index, defaults)

    def refresh(self) -> Index:
        """The index at its last commit."""
        try:
            self._index.refresh()
        except LipisearchError as error:  # no fault of the request
            raise Unavailable(str(error)) from error
        return self._index

    def site(self) -> Site:
        """The site at the index's last commit. What was kept for an earlier one is dropped."""
        self.refresh()
        with self._lock:
            if (generation := self._index.generation) != self._generation:
                self._cache.clear()
                self._generation, self._site = generation, Site(self._index, self._defaults)
            return self._site

    def __call__(self, requests: list[Request]) -> list[bytes]:
        """The JSON replies for one request, or for several with the same `batch_key`."""
        site, keys = self.site(), list(map(to_json, requests))
        with self._lock:
            kept = [self._cache.get(key) for key in keys]
        replies = {key: entry[0] for key, entry in zip(keys, kept, strict=True) if entry}
        if new := {key: x for key, x in zip(keys, requests, strict=True) if key not in replies}:
            answers = self._answers(list(new.values()), site)
            replies.update(zip(new, map(to_json, answers), strict=True))
        with self._lock:
            for key in new if site is self._site else ():  # or they may be stale
                if (size := _ENTRY_BYTES + len(key) + len(replies[key])) <= self._cache.maxsize:
                    self._cache[key] = replies[key], size
        return [replies[key] for key in keys]

    def _answers(self, requests: list[Request], site: Site) -> list[dict[str, Any]]:
        if isinstance(first := requests[0], Suggest):
            return [self._suggestions(first, site)]
        if isinstance(first, Similar):
            return [self._similar(first)]
        options = site.search_options(first)
        searches = [request for request in requests if isinstance(request, Search)]
        k = max(first.limit + 1, BEST_HITS if first.explain and not first.offset else 1)
        found = self._index.search_many([request.q for request in searches], k, **options)
        shown = _with_copies(hit for results in found for hit in results[: first.limit])
        if first.explain and not first.offset:
            shown += [hit for results in found for hit, _ in telling_hits(results)]
        highlight(shown)
        return [self._page(*pair, options) for pair in zip(searches, found, strict=True)]

    def _suggestions(self, request: Suggest, site: Site) -> dict[str, Any]:
        options = site.matching_options(request)
        values = self._index.suggest(
            request.field, request.text, request.limit, query=request.q, **options
        )
        return {"values": [value._asdict() for value in values]}

    def _similar(self, request: Similar) -> dict[str, Any]:
        if self._index.view(request.id, "original", end=0) is None:
            raise not_found(request.id)
        hits = self._index.similar(
            request.id, request.limit, filters=request.filter, copies=request.copies
        )
        highlight(_with_copies(hits))
        return {"hits": self._described(hits, request.links)}

    def _page(self, request: Search, results: Results, options: SearchOptions) -> dict[str, Any]:
        hits, end = results[: request.limit], request.offset + request.limit
        has_more = len(results) > len(hits)  # one more was asked for, which spares a second search
        stopped_short = None if has_more else results.stopped_short
        if has_more and end > MAX_OFFSET:
            stopped_short = f"Pages stop after {MAX_OFFSET:,} hits. Narrow the search to see more."
        if (is_counted := request.total) is None:
            is_counted = bool(options["facets"] or options["sort"] or not request.q.strip())
        return {
            "hits": self._described(hits, request.links),
            "next_offset": end if has_more and not stopped_short else None,
            "stopped_short": stopped_short,
            "total": results.total if is_counted else None,
            "total_is_exact": results.total_is_exact if is_counted else None,
            "partial_ids": [x.id for x in hits if not results.is_match(x)] if is_counted else None,
            "is_close": results.is_close,
            "notes": results.notes,
            "sort": options["sort"],
            "facets": {name: [x._asdict() for x in some] for name, some in results.facets.items()},
            "query": self._reading(request, results, options) if request.explain else None,
        }

    def _reading(self, request: Search, hits: list[Hit], options: SearchOptions) -> dict[str, Any]:
        checkpoint()
        if request.offset:  # the readings are those of the best hits, whatever the page
            from_the_top: SearchOptions = {**options, "offset": 0, "facets": None}
            hits = self._index.search(request.q, BEST_HITS, **from_the_top)
        explanation = self._index.explain(
            request.q,
            plain=request.plain,
            prefix=request.prefix,
            translate=options["translate"],
            synonyms=options["synonyms"],
        )
        ends = [end for _, end in explanation.spans[-1:]]
        is_unfinished = request.prefix and ends == [len(request.q)]
        in_hits = readings_in_hits(explanation, hits, is_unfinished)
        words = zip(explanation.words, in_hits, strict=True)
        return explanation.as_dict() | {
            "words": [word._asdict() | {"in_hits": natives} for word, natives in words],
            "parts": [part._asdict() for hit in hits[:1] for part in hit.query_parts],
        }

    def _described(self, hits: list[Hit], with_links: bool) -> list[dict[str, Any]]:
        described = [hit.to_dict() for hit in hits]
        for hit in described if with_links else ():
            for one in (hit, *hit.get("copies", ())):
                checkpoint()
                one["links"] = self._site.links.of(one["metadata"])
        return described


def _with_copies(hits: Iterable[Hit]) -> list[Hit]:
    return [each for hit in hits for each in (hit, *hit.copies)]
