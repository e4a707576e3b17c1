"""What a site's owner chooses for the requests that do not say."""

from typing import NamedTuple

from lipisearch.queries.synonyms import Synonyms


class Defaults(NamedTuple):
    facets: tuple[str, ...] = ()
    """Without any, the API counts none, and the page's are chosen from the fields."""
    sort: str | None = None
    """The order for an empty query. Others are ranked, unless a request asks for an order."""
    boost: str | None = None
    min_similarity: float | None = None
    translate: bool = True
    synonyms: Synonyms | None = None
    encoder: bool = True
    """Without it, no model is loaded, whatever a request says."""


NO_DEFAULTS = Defaults()
