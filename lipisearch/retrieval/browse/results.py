"""What a search returns."""

from typing import Any, NamedTuple, Protocol

from lipisearch.retrieval.hit import Hit


class FacetValue(NamedTuple):
    """A value of a field, or a range of values, and the number of matches that have it."""

    value: str
    count: int  # type: ignore[assignment]
    filter: str  # selects exactly those matches
    selected: bool  # whether the search already has this filter


class Source(Protocol):
    """Works out what `Results` says besides its hits and facets."""

    @property
    def total(self) -> int: ...
    @property
    def total_is_exact(self) -> bool: ...
    @property
    def has_more(self) -> bool: ...
    @property
    def stopped_short(self) -> str | None: ...
    @property
    def is_close(self) -> bool: ...
    @property
    def notes(self) -> list[str]: ...
    def are_matches(self, ids: list[str]) -> list[bool]: ...


class Results(list[Hit]):
    """A list of hits, with `facets`. The other attributes are worked out on first use."""

    def __init__(
        self, hits: list[Hit], facets: dict[str, list[FacetValue]], source: Source
    ) -> None:
        super().__init__(hits)
        self.facets, self._source = facets, source
        self._is_match: dict[str, bool] = {}

    @property
    def total(self) -> int:
        """The number of documents that match in full. Ranked hits may go on past those."""
        return self._source.total

    @property
    def total_is_exact(self) -> bool:
        """If not, there are at least `total` matches."""
        return self._source.total_is_exact

    @property
    def has_more(self) -> bool:
        """Whether the next page has any hit."""
        return self._source.has_more

    @property
    def stopped_short(self) -> str | None:
        """A sentence that says why, if a limit ends the hits here though there may be more."""
        return self._source.stopped_short

    @property
    def is_close(self) -> bool:
        """Whether anything matches closely. If not, the hits are only the least bad."""
        return self._source.is_close

    @property
    def notes(self) -> list[str]:
        """A sentence for each thing that looks like syntax, but was searched as words."""
        return self._source.notes

    def is_match(self, hit: Hit) -> bool:
        """Whether `total` counts this hit. If not, it has only a part of the query."""
        if hit.id not in self._is_match:
            ids = [hit.id, *self._ids()]
            self._is_match = dict(zip(ids, self._source.are_matches(ids), strict=True))
        return self._is_match[hit.id]

    def to_dict(self) -> dict[str, Any]:
        """All but the hits, as `search --json --total` prints it."""
        facets = {name: [x._asdict() for x in values] for name, values in self.facets.items()}
        return {name: getattr(self, name) for name in Known._fields[:-1]} | {"facets": facets}

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled results carry all that they show, and no longer need their index."""
        ids = self._ids()
        matches = {id for id, x in zip(ids, self._source.are_matches(ids), strict=True) if x}
        known = Known._make([*(getattr(self, name) for name in Known._fields[:-1]), matches])
        return Results, (list(self), self.facets, known)

    def _ids(self) -> list[str]:
        return [each.id for hit in self for each in (hit, *hit.copies)]


class Known(NamedTuple):
    """A `Source` that has nothing left to work out."""

    total: int
    total_is_exact: bool
    has_more: bool
    stopped_short: str | None
    is_close: bool
    notes: list[str]
    matches: set[str]

    def are_matches(self, ids: list[str]) -> list[bool]:
        return [id in self.matches for id in ids]
