from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Option

import lipisearch
from lipisearch.cli.options import IndexPath, Json
from lipisearch.errors import LipisearchError
from lipisearch.formats.columns import isolated, padded, width_of
from lipisearch.formats.escaping import inert, json_line

if TYPE_CHECKING:
    from lipisearch.indexer.fields.catalog import FieldInfo

FieldTypes = Annotated[
    list[str] | None,
    Option(
        "--field-type",
        metavar="NAME=TYPE",
        help="name, names, number, date, date-dmy, date-mdy, code, text or auto. May be repeated.",
    ),
]
FieldWeights = Annotated[
    list[str] | None,
    Option(
        "--field-weight",
        metavar="NAME=X",
        help="What the field counts in plain queries: 0 to 10, or auto. May be repeated.",
    ),
]
SearchFields = Annotated[
    str | None,
    Option(
        "--search-fields",
        metavar="LIST",
        help="The only fields that plain queries search: film,singer. Also none, or auto.",
    ),
]

_EXAMPLES_WIDTH = 60


def fields(
    path: IndexPath,
    types: FieldTypes = None,
    weights: FieldWeights = None,
    search: SearchFields = None,
    as_json: Json = False,
) -> None:
    """Show the metadata fields, or set their types and which of them plain queries search."""
    index = lipisearch.Index.open(path)
    if types or weights or search is not None:
        index.set_fields(types=by_name(types), weights=by_name(weights), search=names_in(search))
    found = index.fields()
    if as_json:
        print(json_line({"fields": [field._asdict() for field in found]}))
    else:
        print(*table(found, len(index.summary().fields)), sep="\n")


def by_name(pairs: list[str] | None) -> dict[str, str]:
    """Options of the form NAME=VALUE."""
    for pair in pairs or ():
        if "=" not in pair:
            raise LipisearchError(f"expected a field's name, = and a value, not {pair!r}")
    return {name: value.strip() for name, _, value in (x.rpartition("=") for x in pairs or ())}


def names_in(search: str | None) -> list[str] | str | None:
    if search is None or search == "auto":
        return search
    return [] if search == "none" else [name for name in search.split(",") if name.strip()]


def table(found: "Sequence[FieldInfo]", total: int) -> Iterator[str]:
    """A line for each of the fields that were `found`, out of `total`."""
    if not found:
        yield "There is no metadata."
        return
    width = max(len("field"), *(width_of(field.name) for field in found))
    yield f"{'field':{width}}  type          documents  searched  examples"
    for name, type, documents, weight, examples, chosen, *_ in found:
        searched = {0.0: "no", 1.0: "yes"}.get(weight, f"×{weight:g}")
        shown = " · ".join(map(isolated, examples))
        shown = shown if len(shown) <= _EXAMPLES_WIDTH else shown[: _EXAMPLES_WIDTH - 1] + "…"
        type += " (set)" * chosen
        yield inert(f"{padded(name, width)}  {type:12}  {documents:9,}  {searched:8}  {shown}")
    if total > len(found):
        yield f"and {total - len(found):,} rarer fields"
