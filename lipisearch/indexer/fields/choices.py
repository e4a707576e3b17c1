"""What a user has chosen for an index's fields. The rest is inferred."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from lipisearch.errors import LipisearchError, many
from lipisearch.indexer.schema import NOT_METADATA, field_name
from lipisearch.limits import MAX_WEIGHT

AUTO = "auto"
"""In place of a type, a weight or a list of fields, this takes an earlier choice back."""
TYPES = "name", "names", "number", "date", "date-dmy", "date-mdy", "code", "text"


class Choices(NamedTuple):
    types: Mapping[str, str] = {}
    weights: Mapping[str, float | str] = {}
    """How much a match in each field counts in a plain query. At 0, it is not searched."""
    searched: tuple[str, ...] | str | None = None
    """The only fields that plain queries search, beside those that have a weight."""

    @classmethod
    def of(
        cls,
        types: Mapping[str, str] | None = None,
        weights: Mapping[str, float | str] | None = None,
        search: Iterable[str] | None = None,
    ) -> "Choices":
        """Check a user's choices. Fields may be named as in the records, or as in filters."""
        return cls(
            {_name(name): _type(name, type) for name, type in (types or {}).items()},
            {_name(name): _weight(name, weight) for name, weight in (weights or {}).items()},
            None if search is None else AUTO if search == AUTO else tuple(map(_name, many(search))),
        )

    def updated(self, new: "Choices") -> "Choices":
        """These choices, with the new ones in place of them. A new list of fields also ends any
        earlier weight that contradicts it."""
        weights = self.weights
        if isinstance(new.searched, tuple):
            weights = {x: n for x, n in weights.items() if bool(n) and x in new.searched}
        searched = self.searched if new.searched is None else new.searched
        return Choices(
            {name: x for name, x in sorted({**self.types, **new.types}.items()) if x != AUTO},
            {name: x for name, x in sorted({**weights, **new.weights}.items()) if x != AUTO},
            None if searched == AUTO else searched,
        )

    def names(self) -> list[str]:
        """The fields that something is chosen for."""
        chosen = [x for each in (self.types, self.weights) for x, y in each.items() if y != AUTO]
        return sorted({*chosen, *(self.searched if isinstance(self.searched, tuple) else ())})

    def to_json(self) -> dict[str, Any]:
        """Pairs are lists, as OpenSearch would merge objects, and take dots in keys for paths."""
        types, weights = ([list(pair) for pair in x.items()] for x in (self.types, self.weights))
        searched = None if self.searched is None else list(self.searched)
        return {"types": types, "weights": weights, "searched": searched}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any] | None) -> "Choices":
        stored = stored or {}
        searched = None if stored.get("searched") is None else tuple(stored["searched"])
        return cls(dict(stored.get("types", ())), dict(stored.get("weights", ())), searched)


NO_CHOICES = Choices()


def _name(name: str) -> str:
    if not (plain := field_name(str(name))) or plain in NOT_METADATA:
        raise LipisearchError(f"{name!r} is not a metadata field, so it has no type or weight")
    return plain


def _type(name: str, type: str) -> str:
    if (plain := str(type).strip().lower()) not in (*TYPES, AUTO):
        choices = f"{', '.join(TYPES)} or {AUTO}"
        raise LipisearchError(f"unknown type {type!r} for the field {name!r}; choose {choices}")
    return plain


def _weight(name: str, weight: float | str) -> float | str:
    if weight == AUTO:
        return AUTO
    try:
        number = float(weight)
    except (TypeError, ValueError):
        number = math.nan
    if not 0 <= number <= MAX_WEIGHT:
        raise LipisearchError(
            f"the weight of {name!r} is a number from 0 to {MAX_WEIGHT} or {AUTO}, not {weight!r}"
        )
    return number
