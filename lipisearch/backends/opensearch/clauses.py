"""Terms and filters as OpenSearch's queries."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from lipisearch.backends.opensearch import layout
from lipisearch.backends.opensearch.numeric_terms import range_terms
from lipisearch.backends.opensearch.transport import Json
from lipisearch.indexer.analysis.detection import LABELS, SCRIPTS
from lipisearch.indexer.analysis.terms import FIELD, KIND_SHIFT, PREFIX, as_tokens
from lipisearch.indexer.fields.terms import Scale, scale_term
from lipisearch.kernels.compiler import Array

_MOST_TERMS = 1 << 16
"""OpenSearch's limit for one `terms` query."""
_PATHS = {FIELD: layout.FIELDS, PREFIX: layout.PREFIXES}


@dataclass(frozen=True)
class Clause:
    query: Json
    size: int = 1
    """An upper bound on how much it counts towards the cluster's limit of clauses."""

    def __and__(self, other: "Clause") -> "Clause":
        return self._joined("filter", other) if other != EVERYTHING else self

    def __or__(self, other: "Clause") -> "Clause":
        """Two lists of terms become one, so that a filter may have any number of alternatives."""
        left, right = (x.query.get("terms", {}) for x in (self, other))
        if left and left.keys() == right.keys():
            return any_of(path := next(iter(left)), left[path] + right[path])
        if NOTHING in (self, other):
            return other if self == NOTHING else self
        return self._joined("should", other)

    def __invert__(self) -> "Clause":
        return Clause({"bool": {"must_not": self.query}}, self.size + 1)

    def _joined(self, how: str, other: "Clause") -> "Clause":
        """Taking over the parts of either side keeps a long chain of `&` or `|` from nesting."""
        left, right = (x.query.get("bool", {}).get(how, [x.query]) for x in (self, other))
        return Clause({"bool": {how: [*left, *right]}}, self.size + other.size)


NOTHING, EVERYTHING = Clause({"match_none": {}}), Clause({"match_all": {}})


def has(path: str) -> Clause:
    return Clause({"exists": {"field": path}})


def any_of(path: str, keywords: Sequence[str]) -> Clause:
    """A field with doc values is searched by a pair of queries, which count as two clauses."""
    chunks = (keywords[i : i + _MOST_TERMS] for i in range(0, len(keywords), _MOST_TERMS))
    each = [{"terms": {path: list(chunk)}} for chunk in chunks]
    if len(each) > 1:
        return Clause({"bool": {"should": each}}, 2 * len(each))
    return Clause(each[0], 2) if each else NOTHING


def union(clauses: Iterable[Clause]) -> Clause:
    return reduce(or_, clauses, NOTHING)


PASSAGES = any_of(layout.PART, [layout.PASSAGE])


def with_ids(ids: Iterable[str]) -> Clause:
    return any_of(layout.ORDER, list(map(layout.order_of, ids)))


def path_of(term: int) -> str:
    """The field that holds terms of this one's kind."""
    return _PATHS.get(term >> KIND_SHIFT, layout.TERMS)


def with_any_term(terms: Array) -> Clause:
    by_path: dict[str, list[str]] = {}
    for term, token in zip(terms.tolist(), as_tokens(terms), strict=True):
        by_path.setdefault(path_of(term), []).append(token)
    return union(any_of(path, tokens) for path, tokens in by_path.items())


class Filters:
    """A `FieldLookup` whose sets of documents are clauses."""

    def having(self, terms: Array) -> Clause:
        return any_of(layout.FIELDS, as_tokens(terms))

    def in_range(self, field: str, scale: Scale, low: float, high: float) -> Clause:
        terms = range_terms(scale_term(field, scale), low, high) if low <= high else []
        return any_of(layout.FIELDS, terms)

    def detected(self, is_script: bool, numbers: list[int]) -> Clause:
        field, names = (layout.SCRIPT, SCRIPTS) if is_script else (layout.LABEL, LABELS)
        return any_of(field, [names[number] for number in numbers])
