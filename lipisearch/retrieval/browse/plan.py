"""What the queries of one call share: its options, checked against the index."""

import re
from dataclasses import dataclass
from typing import Self

from lipisearch.errors import LipisearchError, many
from lipisearch.indexer.analysis.presets import PRESETS
from lipisearch.indexer.fields.catalog import FieldCatalog
from lipisearch.indexer.schema import field_name
from lipisearch.queries.syntax import Ids, Query
from lipisearch.retrieval.browse.facets import facet_name
from lipisearch.retrieval.browse.options import MAX_FACETS, SearchOptions, settings_of
from lipisearch.retrieval.browse.ranking import aligning_all
from lipisearch.retrieval.browse.values import GroupedValues
from lipisearch.retrieval.filter.validation import read_queries
from lipisearch.retrieval.lexical.scorers import Scorer
from lipisearch.retrieval.matches import ID, TITLE, Order
from lipisearch.retrieval.searchable import Searchable
from lipisearch.retrieval.searcher import Retriever

_DIRECTED = re.compile(r"(?P<name>.+)[: ](?P<direction>asc|desc)(?:ending)?", re.IGNORECASE)


@dataclass(frozen=True)
class Plan:
    retriever: Retriever
    filters: Query
    list_all: bool
    collapse: bool
    min_similarity: float
    order: Order | None
    boost: str | None
    facets: list[str]

    @classmethod
    def of(cls, index: Searchable, scorer: Scorer, options: SearchOptions) -> Self:
        align, least = options.get("align"), options.get("min_similarity") or 0
        align = PRESETS[index.preset].aligns if align is None else align
        if least and not align:
            raise LipisearchError("min_similarity needs alignment, which is turned off")
        feedback, synonyms = options.get("feedback"), options.get("synonyms")
        retriever = Retriever(index, scorer, align, settings_of(options), feedback, synonyms)
        filters = Query("")
        if texts := many(options.get("filters") or ()):
            (filters,) = read_queries(index, [""], texts)
        if (among := options.get("among")) is not None:
            ids = Ids(tuple(map(str, many(among))))
            filters = filters._replace(required=(*filters.required, ids))
        sort, boost = options.get("sort"), options.get("boost")
        if len(facets := many(options.get("facets") or ())) > MAX_FACETS:
            raise LipisearchError(f"a search has at most {MAX_FACETS} facets, not {len(facets):,}")
        return cls(
            aligning_all(retriever) if least else retriever,
            filters,
            options.get("list_all", False),
            options.get("collapse", False),
            least,
            _order(index.fields, sort) if sort else None,
            _numeric(index.fields, boost) if boost else None,
            list(dict.fromkeys(facet_name(index.fields, name) for name in facets)),
        )


def sorted_field(sort: str) -> tuple[str, bool]:
    """The field that a sort names, and whether it falls: `-year` and `year:desc` do."""
    if found := _DIRECTED.fullmatch(sort := sort.strip()):
        return field_name(found["name"]), found["direction"].lower() == "desc"
    return field_name(sort.removeprefix("-")), sort.startswith("-")


def _order(fields: FieldCatalog, sort: str) -> Order:
    name, descending = sorted_field(sort)
    if name in (ID, TITLE):
        return Order(name, descending)
    if name not in fields and re.search("[:,]|^-", name):
        raise LipisearchError(f"sort by one FIELD, FIELD:asc or FIELD:desc, and not {sort[:60]!r}")
    field = fields[name]
    ranks = None if field.is_numeric else GroupedValues.of(fields, field.name).ranks
    return Order(field.name, descending, ranks)


def _numeric(fields: FieldCatalog, name: str) -> str:
    if not (field := fields[name]).is_numeric:
        raise LipisearchError(
            f"a boost needs numbers or dates, and the field {field.name!r} has the type "
            f"{field.type}; `lipisearch fields` can give it another"
        )
    return field.name
