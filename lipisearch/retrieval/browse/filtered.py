"""A query's matches under its filters, and under other filters for the counts of facets."""

from lipisearch.queries.syntax import Filter, Query
from lipisearch.retrieval.lazy import lazy
from lipisearch.retrieval.matches import Matches, Matching
from lipisearch.retrieval.searchable import Searchable


class FilteredMatches:
    """`filters` are those given beside the `query`, which a user can change by a click."""

    def __init__(self, index: Searchable, query: Query, filters: Query, matching: Matching) -> None:
        self.index, self._query, self._filters, self._matching = index, query, filters, matching

    @lazy
    def matches(self) -> Matches:
        return self._under(self._filters)

    def having(self, matching: Matching) -> Matches:
        """Other matches under the same filters."""
        return FilteredMatches(self.index, self._query, self._filters, matching).matches

    def chosen(self, field: str) -> list[Filter]:
        """The filters that ask for some values of this field."""
        return [x for x in self._filters.required if isinstance(x, Filter) and x.field == field]

    def without(self, field: str, *instead: Filter) -> Matches:
        """The matches if this field's `chosen` filters are dropped, or replaced by others."""
        if not (chosen := self.chosen(field)) and not instead:
            return self.matches
        kept = (x for x in self._filters.required if x not in chosen)
        return self._under(self._filters._replace(required=(*kept, *instead)))

    def _under(self, filters: Query) -> Matches:
        query = self._query._replace(
            required=self._query.required + filters.required,
            excluded=self._query.excluded + filters.excluded,
        )
        return self.index.scope(query).matches(self._matching)
