"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from lipisearch.derom.languages import LANGUAGES

LANGS = "|".join(LANGUAGES)

Lang = Annotated[str, typer.Option(metavar=LANGS, help="The language of the Indic words.")]
Models = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Models from `adapt` or `train`. Default: the bundled."),
]
All = Annotated[bool, typer.Option("--all", help="Convert English words too.")]
Accurate = Annotated[bool, typer.Option("--accurate", help="Pool all transliterators. Slower.")]
Method = Annotated[
    Literal["discriminative", "joint", "attention", "pooled"] | None,
    typer.Option(help="The transliterator. Default: discriminative."),
]
Words = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Your word list, which overrides the models.")
]
IndexPath = Annotated[Path, typer.Option("--index", metavar="DIR", help="The index's folder.")]
K = Annotated[int, typer.Option("-k", min=1, metavar="N", help="Hits per query, at most.")]
ScorerName = Annotated[
    Literal["bm25", "dfr"], typer.Option("--scorer", help="The first stage's model.")
]
Align = Annotated[
    bool, typer.Option("--align/--no-align", help="Rerank by alignment, and drop weak matches.")
]
