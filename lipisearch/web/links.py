"""What a click on a singer or a film leads to."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from lipisearch.index import Index
from lipisearch.indexer.fields.catalog import FieldInfo
from lipisearch.queries.syntax import exact_filter

MOST_LINKS = 200
"""For one document, whose metadata may hold lists of any length."""
_MOST_CACHED, _LONGEST_CACHED = 5000, 100


class Links:
    """For one generation of an index. Hits often share their values, so those are cached."""

    def __init__(self, index: Index, fields: list[FieldInfo]) -> None:
        quantities = {x.name for x in fields if x.type == "number" and not x.is_year}

        def links(key: str, value: object) -> list[dict[str, str]]:
            """A quantity such as plays has none, since nobody looks for the same number."""
            values = [x for x in index.values_in({key: value}) if x[1] not in quantities]
            return [
                {"text": text, "filter": exact_filter(field, [text])}
                for _, field, text in values[:MOST_LINKS]
            ]

        self._links, self._cached = links, lru_cache(_MOST_CACHED)(links)

    def of(self, metadata: Mapping[str, Any]) -> dict[str, list[dict[str, str]]]:
        """By the metadata's key, each of its single values and the filter that selects it."""
        found, room = {}, MOST_LINKS
        for key, value in metadata.items():
            is_short = isinstance(value, str) and len(key) + len(value) <= _LONGEST_CACHED
            if room and (own := (self._cached if is_short else self._links)(key, value)[:room]):
                found[key], room = own, room - len(own)
        return found
