"""What a click on a singer or a film leads to."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

from lipisearch.index import Index
from lipisearch.queries.syntax import exact_filter
from lipisearch.web.site import Site

MOST_LINKS = 200
"""For one document, whose metadata may hold lists of any length."""


def links_of(
    index: Index, site: Site, metadata: Mapping[str, Any]
) -> dict[str, list[dict[str, str]]]:
    """By the metadata's key, each of its single values and the filter that selects it.

    A quantity such as plays has none, since nobody looks for others with the same number.
    """
    quantities = {x.name for x in site.fields if x.type == "number" and not x.is_year}
    values = (value for value in index.values_in(metadata) if value[1] not in quantities)
    links: dict[str, list[dict[str, str]]] = {}
    for key, field, text in islice(values, MOST_LINKS):
        links.setdefault(key, []).append({"text": text, "filter": exact_filter(field, [text])})
    return links
