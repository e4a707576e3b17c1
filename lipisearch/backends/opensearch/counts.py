"""Counting an index's documents in one request, which the cluster caches until they change."""

from collections import Counter
from typing import NamedTuple

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.clauses import Clause
from lipisearch.backends.opensearch.cluster import Cluster
from lipisearch.backends.opensearch.preconditions import Precondition
from lipisearch.backends.opensearch.transport import Json
from lipisearch.text.languages import LANGUAGES

_MOST_VALUES = 10_000
_SUMMED = "_seq_no", layout.CHECKSUM
_TELLING: Json = {path: {"sum": {"field": path}} for path in _SUMMED}
_TELLING["dfr"] = {"filter": {"exists": {"field": f"{layout.TERMS}.dfr"}}}
"""The aggregations that tell one state of an index from another."""


class Counts(NamedTuple):
    """Two `Counts` are equal only if no document was added, changed or deleted between them."""

    langs: Counter[str]
    """By the language they were read in: the documents that this version would analyze the same."""
    labels: dict[str, int]
    scripts: dict[str, int]
    stale: int
    """All other documents. They are not searched, and are in none of the above."""
    parts: Counter[str]
    """What the cluster holds besides documents, by its `part`."""
    balance: float
    """This is 0 unless a long document lacks some passages, or stale ones are left."""
    outdated: dict[str, str]
    """The language stamps in the index that are not this version's, each with its language."""
    searched: Clause
    """Matches the documents that are not stale."""
    sums: tuple[float, float]
    """The sum of all sequence numbers, which each write raises, and that of all checksums."""
    has_similarities: bool
    """This tells an index from a copy without our mapping, which may take over its name."""
    shards: int

    @classmethod
    def take(cls, cluster: Cluster, preset: str) -> "Counts":
        stamped = Clause({"term": {layout.STAMP: layout.stamp_of(preset)}})
        tallies = {path: Counter[str]() for path in (layout.LABEL, layout.SCRIPT)}
        current = {"filter": stamped.query, "aggs": {path: _by_value(path) for path in tallies}}
        aggregations = _TELLING | {"balance": {"sum": {"field": layout.BALANCE}}}
        aggregations["parts"] = _by_value(layout.PART)
        aggregations["models"] = _by_value(layout.MODELS) | {"aggs": {"current": current}}
        (reply,) = cluster.search([_counting(aggregations)])

        found, langs, outdated = reply["aggregations"], Counter[str](), {}
        for bucket in found["models"]["buckets"]:
            code = bucket["key"].partition("/")[0]
            if code not in LANGUAGES or bucket["key"] != layout.language_stamp(code):
                outdated[bucket["key"]] = code
                continue
            langs[code] = bucket["current"]["doc_count"]
            for path, tally in tallies.items():
                tally.update({x["key"]: x["doc_count"] for x in bucket["current"][path]["buckets"]})
        labels, scripts = (dict(sorted(tally.items())) for tally in tallies.values())
        parts = Counter({x["key"]: x["doc_count"] for x in found["parts"]["buckets"]})
        stale = reply["hits"]["total"]["value"] - langs.total() - parts.total()
        if outdated:
            stamped &= ~Clause({"terms": {layout.MODELS: list(outdated)}})
        held = langs, labels, scripts, stale, parts, found["balance"]["value"]
        return cls(*held, outdated, stamped, *_state(reply))

    def still_true(self) -> Precondition:
        """It costs the cluster half as much as taking the counts again."""

        def holds(reply: Json) -> bool:
            searched = reply["aggregations"]["searched"]["doc_count"]
            others = reply["hits"]["total"]["value"] - searched
            is_same = (searched, others) == (self.langs.total(), self.stale + self.parts.total())
            return is_same and _state(reply) == (self.sums, self.has_similarities, self.shards)

        return Precondition(
            _counting(_TELLING | {"searched": {"filter": self.searched.query}}), holds
        )


def _counting(aggregations: Json) -> Json:
    return {"size": 0, "track_total_hits": True, "aggs": aggregations}


def _state(reply: Json) -> tuple[tuple[float, float], bool, int]:
    """The last three fields of `Counts`."""
    found = reply["aggregations"]
    writes, checksums = (found[path]["value"] for path in _SUMMED)
    return (writes, checksums), found["dfr"]["doc_count"] > 0, reply["_shards"]["total"]


def _by_value(path: str) -> Json:
    return {"terms": {"field": path, "size": _MOST_VALUES}}
