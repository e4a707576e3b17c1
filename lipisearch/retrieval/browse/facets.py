"""Facets: the values that a query's matches have in a field, each with its count and its filter.

A field's own filters are left out of its counts, so that its other values stay on offer.
"""

from collections.abc import Sequence

import numpy as np

from lipisearch.errors import LipisearchError, many
from lipisearch.indexer.fields.catalog import FEW_VALUES, FieldCatalog
from lipisearch.indexer.schema import field_name
from lipisearch.kernels.cancellation import checkpoint
from lipisearch.kernels.compiler import Array
from lipisearch.queries.syntax import Filter, Value, exact_filter
from lipisearch.retrieval.browse.filtered import FilteredMatches
from lipisearch.retrieval.browse.ranges import Range, ranges_of
from lipisearch.retrieval.browse.results import FacetValue
from lipisearch.retrieval.browse.values import GroupedValues
from lipisearch.retrieval.filter.languages import DETECTED, code_of
from lipisearch.retrieval.matches import ID, TITLE, Groups, Matches, Ranges


def any_of(filters: Sequence[str]) -> str:
    """One filter for the documents that pass any of these filters of one facet."""
    parts = [text.partition(":") for text in many(filters)]
    if len({name for name, _, _ in parts}) != 1 or parts[0][0].startswith("-"):
        raise LipisearchError("any_of joins filters of one field, and needs at least one")
    return f"{parts[0][0]}:{'|'.join(dict.fromkeys(value for _, _, value in parts))}"


def facet_name(fields: FieldCatalog, name: str) -> str:
    """The name that filters use. Raises an error unless the field's values can be counted."""
    if field_name(name) in DETECTED:
        return field_name(name)
    if field_name(name) in (ID, TITLE, "text"):
        raise LipisearchError(f"facets count metadata, which {field_name(name)} is not")
    if (field := fields[name]).type == "text":
        raise LipisearchError(
            f"the field {field.name!r} has links or long texts, which are not counted; "
            "`lipisearch fields` can give it another type"
        )
    return field.name


def facets_of(found: FilteredMatches, names: list[str], size: int) -> dict[str, list[FacetValue]]:
    """Names come by falling count, and at most `size` of them. Ranges come in rising order."""
    facets = {name: _detected(found, name, size) for name in names if name in DETECTED}
    others = [name for name in names if name not in DETECTED]
    chosen = [name for name in others if found.chosen(name)]
    for some in ([x for x in others if x not in chosen], *([x] for x in chosen)):
        checkpoint()
        facets |= _counted(found.index.fields, found.without(some[0]), some, size) if some else {}
    for name in chosen:
        facets[name] = with_chosen(found, name, facets[name])
    return {name: facets[name] for name in names}


def _counted(
    fields: FieldCatalog, matches: Matches, names: list[str], size: int
) -> dict[str, list[FacetValue]]:
    """A cluster counts all these fields in one request."""
    numeric = [name for name in names if fields[name].is_numeric]
    extents = zip(numeric, matches.extents(numeric) if numeric else [], strict=True)
    ranges = {name: ranges_of(fields, fields[name], *x, size) for name, x in extents if x}
    grouped = {name: GroupedValues.of(fields, name) for name in names if name not in numeric}
    requests: list[Groups | Ranges] = [Groups(x, y.groups, size) for x, y in grouped.items()]
    requests += [Ranges(name, _edges(some)) for name, some in ranges.items() if some]
    facets: dict[str, list[FacetValue]] = {name: [] for name in names}
    for request, counts in zip(requests, matches.counts(requests), strict=True):
        if isinstance(request, Groups):
            facets[request.field] = commonest(grouped[request.field], counts, size)
            continue
        by_edge = dict(zip(request.edges.tolist(), counts.tolist(), strict=False))
        facets[request.field] = [
            FacetValue(x.label, by_edge[x.low], f"{request.field}:{x.value}", False)
            for x in ranges[request.field]
            if by_edge[x.low]
        ]
    return facets


def _edges(ranges: list[Range]) -> Array:
    return np.array(sorted({edge for x in ranges for edge in (x.low, x.high)}), np.float64)


def commonest(values: GroupedValues, counts: Array, size: int) -> list[FacetValue]:
    """The `size` groups with the largest counts. Ties go by their labels."""
    (groups,) = (counts > 0).nonzero()
    groups = groups[(-counts[groups]).argsort(kind="stable")[:size]]
    pairs = zip(groups.tolist(), counts[groups].tolist(), strict=True)
    return [FacetValue(values.labels[x], count, values.filters[x], False) for x, count in pairs]


def with_chosen(found: FilteredMatches, name: str, listed: list[FacetValue]) -> list[FacetValue]:
    """Mark the values that the field's filters ask for, and add those that are not listed."""
    chosen = _chosen(found, name)
    values = [x._replace(selected=chosen.pop(x.filter, None) is not None) for x in listed]
    return values + [
        FacetValue(label, found.without(name, Filter((value,))).total, text, True)
        for text, (label, value) in chosen.items()
    ]


def _chosen(found: FilteredMatches, name: str) -> dict[str, tuple[str, Value]]:
    """By its filter as a facet writes it: the label of each chosen value, and the value.

    A filter such as `singer:rafi` stands for any number of names, and chooses none of them.
    """
    fields, chosen = found.index.fields, {}
    for value in (x for each in found.chosen(name) for x in each.values):
        if name in DETECTED and (code := code_of(name, value.text)):
            chosen[f"{name}:{code}"] = code, value
        elif fields[name].is_numeric:
            chosen[str(Filter((value,)))] = value.text.replace("..<", "–").replace("..", "–"), value
        elif value.is_exact:
            values = GroupedValues.of(fields, name)
            group = values.by_key.get(fields.keys(name, [value.text])[0])
            label = value.text if group is None else values.labels[group]
            chosen[exact_filter(name, [label])] = label, value
    return chosen


def _detected(found: FilteredMatches, name: str, size: int) -> list[FacetValue]:
    """Scripts or languages, and whatever else a metadata field of that name holds."""
    fields, values = found.index.fields, []
    has_own = name in fields and fields[name].type != "text"
    stated = fields.values_within(name, True, FEW_VALUES) if has_own else None
    codes = filter(None, (code_of(name, text) for text in (stated.texts if stated else ())))
    for code in dict.fromkeys([*DETECTED[name], *codes]):
        checkpoint()
        if count := found.without(name, Filter((Value(name, code),))).total:
            values.append(FacetValue(code, count, f"{name}:{code}", False))
    if has_own:
        own = _counted(fields, found.without(name), [name], size + len(values))[name]
        values += [x for x in own if not code_of(name, x.value)]
    return with_chosen(found, name, sorted(values, key=lambda x: (-x.count, x.value))[:size])
