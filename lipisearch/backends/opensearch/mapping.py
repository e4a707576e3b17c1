"""An index's mapping, which tells what made the index and how it can be searched."""

from dataclasses import asdict
from typing import Any, NamedTuple

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.cluster import Cluster
from lipisearch.backends.opensearch.transport import Json
from lipisearch.errors import Unavailable
from lipisearch.indexer.analysis.presets import DEFAULT
from lipisearch.retrieval.lexical.scorers import BM25, DFR, Scorer, default_scorer

_META = "lipisearch"
_BM25_NAME, _DFR_NAME = "lipisearch_bm25", "lipisearch_dfr"
"""The names of the similarities in the index's settings."""
_DFR_G = DFR(model="G")
_OPENSEARCH_BM25 = BM25(1.2, 0.75)
"""How a field without a similarity of its own is scored."""
_FORMAT_1_FIELDS = {"id", "lang", "record", "letters", "words", "title_length"}
_KEYWORDS = layout.LANGUAGE, layout.PART, *(f"analysis.{name}.keyword" for name in layout.KEYWORDS)
_ANALYZERS = "whitespace", "standard"
"""The OpenSearch analyzers that leave our terms as they are."""


class Mapping(NamedTuple):
    """The mapping of an index which lipisearch made, or into which `_reindex` has copied one."""

    body: Json
    preset: str
    stamp: str
    """The `layout.stamp_of` the version that the index belongs to. Format 1 had none."""
    superseded: list[str]
    """The stamps and language stamps of the versions that had the index before."""

    @classmethod
    def read(cls, cluster: Cluster) -> "Mapping":
        """Asks one node for its local copy, which works even while the cluster has no manager."""
        indexes = list(cluster.request("GET", "/_mapping?local=true").values())
        body: Any = _at(indexes[0], "mappings") if len(indexes) == 1 else None
        try:
            meta = _at(body, "_meta", _META) or _meta_of_copy(cluster, body)
            if meta["format"] > layout.FORMAT:
                raise Unavailable(f"{cluster.url}: made by a newer version of lipisearch")
            mapping = cls(body, meta["preset"], meta.get("stamp", ""), meta.get("superseded", []))
        except (LookupError, TypeError, ValueError):
            raise Unavailable(f"{cluster.url}: not one index that lipisearch has made") from None
        if path := mapping._unusable_field():
            raise Unavailable(
                f"{cluster.url}: its mapping does not let lipisearch search `{path}`. Make an "
                "empty index with `Index.create(url)`, and copy this one into it with `_reindex`"
            )
        return mapping

    @property
    def format(self) -> int:
        return int(self.stamp.partition("/")[0] or 1)

    @property
    def is_current(self) -> bool:
        """Whether the index belongs to this version. Single documents may be stale all the same."""
        return self.stamp == layout.stamp_of(self.preset)

    @property
    def scorers(self) -> list[Scorer]:
        """The scorers that the cluster can search the index with. The first is the default."""
        if not self._has_similarities():
            return [_OPENSEARCH_BM25]
        both: list[Scorer] = [_bm25_of(self.preset), _DFR_G]
        return both if isinstance(default_scorer(self.preset), BM25) else both[::-1]

    @property
    def has_doc_values(self) -> bool:
        """Whether the packed documents have a column. Otherwise they are only in the sources."""
        field = self._field(layout.PACKED)
        return bool(_at(field, "type") == "binary" and _at(field, "doc_values"))

    def claim(self, cluster: Cluster, superseded: set[str]) -> "Mapping":
        """Give the index to this version: add the fields that it lacks, and change the stamps."""
        fields = _properties(self._has_similarities())
        body = {
            "_meta": self.body.get("_meta", {}) | _meta_of(self.preset, sorted(superseded)),
            "properties": _lacking(fields, self.body["properties"]),
        }
        if self.body.get("dynamic") == "strict":  # format 1 would refuse a copy from format 2
            body["dynamic"] = "false"
        cluster.request("PUT", "/_mapping", body)
        return self.read(cluster)

    def _field(self, path: str) -> Any:
        field: Any = self.body
        for name in path.split("."):
            field = _at(field, "properties", name) or _at(field, "fields", name)
        return field

    def _has_similarities(self) -> bool:
        """Format 1 had its terms outside of `analysis`."""
        terms = self._field(layout.TERMS) or self._field("terms")
        return bool(_at(terms, "similarity") == _BM25_NAME)

    def _unusable_field(self) -> str | None:
        """A field that an index template, say, has mapped so that our queries would miss it."""
        for path in (layout.TERMS, layout.PREFIXES):
            field = self._field(path) or {"type": "text"}
            if field.get("type") != "text" or field.get("analyzer", "standard") not in _ANALYZERS:
                return path
        for path in _KEYWORDS:
            if self._field(path.removesuffix(".keyword")) and not self._field(path):
                return path
        return None


def definition(preset: str, shards: int | None, replicas: int | None) -> Json:
    """The settings and the mapping of a new index.

    Unknown fields are let in, so that `_reindex` can fill it from an index of an earlier format.
    """
    dfr = {"type": "DFR", "basic_model": "g", "after_effect": "l", "normalization": "h3"}
    similarity = {
        _BM25_NAME: {"type": "BM25", **asdict(_bm25_of(preset))},
        _DFR_NAME: dfr | {"normalization.h3.c": _DFR_G.mu},
    }
    counts = {"number_of_shards": shards, "number_of_replicas": replicas}
    return {
        "settings": {"similarity": similarity} | {k: n for k, n in counts.items() if n is not None},
        "mappings": {
            "_meta": _meta_of(preset, []),
            "dynamic": False,
            "properties": _properties(has_similarities=True),
        },
    }


def _properties(has_similarities: bool) -> Json:
    """The mapping's fields, for an index with or without our similarities in its settings."""
    kept = {"type": "object", "enabled": False}
    exact = {"type": "keyword", "index": False, "doc_values": False}
    exact |= {"fields": {"keyword": {"type": "keyword"}}}
    ranked: Json = {"type": "text", "analyzer": "whitespace", "index_options": "freqs"}
    if has_similarities:
        ranked |= {"similarity": _BM25_NAME, "fields": {"dfr": ranked | {"similarity": _DFR_NAME}}}
    analysis = {
        **dict.fromkeys(("terms", "prefixes"), ranked),
        **dict.fromkeys(layout.KEYWORDS, exact),
        "packed": {"type": "binary", "doc_values": True},
        "fields": {"type": "keyword", "doc_values": False},
        "whole": kept,
        **{name: {"type": "long", "index": False} for name in ("checksum", "balance", "number")},
    }
    document = {"record": kept, "language": exact, "file": kept, "part": exact}
    return document | {"analysis": {"properties": analysis}}


def _lacking(wanted: Json, known: Json) -> Json:
    """The fields that a mapping does not have yet. Those that it has cannot be changed."""
    lacking = {name: field for name, field in wanted.items() if name not in known}
    for name in wanted.keys() & known.keys():
        if inner := _at(wanted[name], "properties"):
            lacking[name] = {"properties": _lacking(inner, _at(known[name], "properties") or {})}
    return lacking


def _bm25_of(preset: str) -> BM25:
    return scorer if isinstance(scorer := default_scorer(preset), BM25) else BM25()


def _meta_of(preset: str, superseded: list[str]) -> Json:
    meta = {"format": layout.FORMAT, "preset": preset, "stamp": layout.stamp_of(preset)}
    return {_META: meta | {"superseded": superseded}}


def _meta_of_copy(cluster: Cluster, body: Any) -> Json:
    """`_reindex` copies no `_meta`, so it is read from a document's stamp.

    Raises `LookupError` unless the index has the fields of our documents.
    """
    fields = body["properties"]
    if "record" in fields and _at(fields, "analysis", "properties", "stamp"):
        query = {"exists": {"field": layout.STAMP}}
        (page,) = cluster.pages([{"query": query, "_source": ["analysis.stamp"]}], 1)
        stamp = page.hits[0]["_source"]["analysis"]["stamp"] if page.hits else f"0/{DEFAULT}"
        number, preset, *_ = stamp.split("/")
        return {"format": int(number), "preset": preset, "stamp": stamp}
    if fields.keys() >= _FORMAT_1_FIELDS:
        return {"format": 1, "preset": DEFAULT}
    raise LookupError("not our fields")


def _at(value: Any, *keys: str) -> Any:
    """What nested objects hold at these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
