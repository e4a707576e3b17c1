from typing import Annotated

from typer import Argument, Option

import lipisearch
from lipisearch.cli.hits import print_hits
from lipisearch.cli.options import Filters, IndexPath, JsonLines, K
from lipisearch.cli.terminal import tell
from lipisearch.formats.escaping import json_line


def similar(
    id: Annotated[str, Argument(metavar="ID", help="The document's id.")],
    *,
    path: IndexPath,
    k: K = 10,
    filters: Filters = None,
    copies: Annotated[
        bool, Option("--copies/--no-copies", help="List its copies first, or leave them out.")
    ] = True,
    as_json: JsonLines = False,
) -> None:
    """Show the documents that are most like one of the index."""
    hits = lipisearch.Index.open(path).similar(id, k, filters=filters or (), copies=copies)
    count = sum(hit.parts["copy"] > 0 for hit in hits)
    if as_json:
        for rank, hit in enumerate(hits):
            print(json_line(hit.to_dict() | {"is_copy": rank < count}))
    elif count:
        print("Copies")
        print_hits(hits[:count])
        print("\nOthers\n" * (count < len(hits)), end="")
        print_hits(hits[count:], first=count + 1)
    else:
        print_hits(hits)
    if not hits:
        tell("No hits.")
