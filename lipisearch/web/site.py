"""The options of a request's search: its own, the owner's defaults, and the page's facets."""

from collections.abc import Iterable
from typing import Any

from lipisearch.errors import DamagedIndex, LipisearchError, Unavailable
from lipisearch.formats.messages import log
from lipisearch.index import Index
from lipisearch.indexer.fields.catalog import FieldInfo
from lipisearch.indexer.schema import field_name
from lipisearch.retrieval.browse.facets import any_of
from lipisearch.retrieval.browse.options import MatchingOptions, SearchOptions
from lipisearch.retrieval.lazy import lazy
from lipisearch.web.defaults import Defaults
from lipisearch.web.links import Links
from lipisearch.web.schemas import MAX_FIELDS, OFFERED_FACETS, Matching, Search

_MOST_FACETS = 8
_LEAST_COVERAGE = 0.02
"""A field that fewer of the documents have gets no facet by itself."""
_MOST_DISTINCT = 0.9
"""Nor does one with more values than this for each document, unless all of them fit on a page."""
_FEW_VALUES = 20
_SAMPLED_DOCUMENTS = 20


class Site:
    """It holds for one generation of the index, and keeps what it has worked out."""

    def __init__(self, index: Index, defaults: Defaults) -> None:
        self._index, self._defaults = index, defaults
        self._offered: list[str] | None = None
        self._usable: dict[tuple[str, str], bool] = {}

    @lazy
    def fields(self) -> list[FieldInfo]:
        return self._index.fields(MAX_FIELDS)

    @lazy
    def links(self) -> Links:
        return Links(self._index, self.fields)

    def matching_options(self, request: Matching) -> MatchingOptions:
        least, translate = request.min_similarity, request.translate
        return MatchingOptions(
            filters=[*request.filter, *_joined_by_field(request.select)],
            prefix=request.prefix,
            plain=request.plain,
            min_similarity=self._defaults.min_similarity if least is None else least,
            translate=self._defaults.translate if translate is None else translate,
            synonyms=self._defaults.synonyms,
            encoder=self._defaults.encoder and request.encoder,
            list_all=True,
        )

    def search_options(self, request: Search) -> SearchOptions:
        sort, boost = request.sort, request.boost
        if sort is None and not request.q.strip():
            sort = self._if_usable("sort", self._defaults.sort)
        if boost is None and not sort:
            boost = self._if_usable("boost", self._defaults.boost)
        return {
            **self.matching_options(request),
            "offset": request.offset,
            "collapse": request.collapse,
            "sort": sort or None,
            "boost": boost or None,
            "facets": self._facets(request.facets),
            "facet_size": request.facet_size,
        }

    def _facets(self, asked: tuple[str, ...] | None) -> list[str]:
        if asked is None:
            asked = (OFFERED_FACETS,) if self._defaults.facets else ()
        lists = (self._offered_facets() if name == OFFERED_FACETS else [name] for name in asked)
        return list(dict.fromkeys(name for names in lists for name in names))

    def _offered_facets(self) -> list[str]:
        if self._offered is None:
            names = map(field_name, self._defaults.facets or self._chosen_facets())
            self._offered = [name for name in names if self._if_usable("facets", name)]
        return self._offered

    def _chosen_facets(self) -> list[str]:
        """The commonest fields that divide the documents, in the order of the records' keys."""
        least = _LEAST_COVERAGE * len(self._index)
        names = [x.name for x in self.fields if x.documents >= least and _makes_a_facet(x)]
        if not names:
            return []
        records = [hit.metadata for hit in self._index.search("", _SAMPLED_DOCUMENTS)]
        keys = (field_name(key) for x in sorted(records, key=len, reverse=True) for key in x)
        return [name for name in dict.fromkeys([*keys, *names]) if name in names[:_MOST_FACETS]]

    def _if_usable(self, option: str, value: str | None) -> str | None:
        """A commit may remove a default's field, which must not make every search fail."""
        if value is None or not len(self._index):
            return None
        if (option, value) not in self._usable:
            tried: Any = {option: [value] if option == "facets" else value}
            try:
                self._index.search("", 1, **tried)
                self._usable[option, value] = True
            except (DamagedIndex, Unavailable):
                raise
            except LipisearchError as error:
                log.warning("Searching without %s %s: %s.", option, value, error)
                self._usable[option, value] = False
        return value if self._usable[option, value] else None


def _makes_a_facet(field: FieldInfo) -> bool:
    if field.type == "text" or field.distinct == 1 or field.name in ("script", "lang"):
        return False
    if field.type in ("number", "date"):  # these are counted by ranges
        return True
    most = max(_MOST_DISTINCT * field.documents, _FEW_VALUES)
    return field.distinct is not None and (field.type == "names" or field.distinct <= most)


def _joined_by_field(filters: Iterable[str]) -> list[str]:
    by_field: dict[str, list[str]] = {}
    for text in dict.fromkeys(filters):
        field, colon, _ = text.partition(":")
        if not colon or field.startswith("-"):
            raise LipisearchError(f"select takes a facet's field:value, not {text[:60]!r}")
        by_field.setdefault(field, []).append(text)
    return list(map(any_of, by_field.values()))
