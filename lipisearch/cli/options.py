"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from lipisearch.derom.languages import LANGUAGES

LANGS = "|".join(LANGUAGES)

IndexPath = Annotated[Path, typer.Option("--index", metavar="DIR", help="The index's folder.")]
K = Annotated[int, typer.Option("-k", min=1, metavar="N", help="Hits per query, at most.")]
ScorerName = Annotated[
    Literal["bm25", "dfr"], typer.Option("--scorer", help="The first stage's model.")
]
Align = Annotated[
    bool, typer.Option("--align/--no-align", help="Rerank by alignment, and drop weak matches.")
]
