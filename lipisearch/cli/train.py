"""The `train` command."""

from pathlib import Path
from typing import Annotated

import typer

from lipisearch.errors import LipisearchError, needing
from lipisearch.formats.textfile import expanded


def train(
    data: Annotated[
        Path, typer.Argument(metavar="DATA", exists=True, file_okay=False, help="The data folder.")
    ],
    output: Annotated[Path, typer.Option(metavar="DIR", help="Where the models go.")],
    work: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For checkpoints. Default: OUTPUT.work")
    ] = None,
    effort: Annotated[
        float, typer.Option(min=0, help="Scales training steps and synthetic data.")
    ] = 1.0,
    lang: Annotated[
        list[str] | None, typer.Option(metavar="CODE", help="Build only this language. Repeatable.")
    ] = None,
    shared: Annotated[bool, typer.Option("--shared", help="Build only the shared models.")] = False,
    translations: Annotated[
        bool, typer.Option("--translations", help="Build only the translation tables.")
    ] = False,
) -> None:
    """Build the models from a data folder. Run it again to resume after an interruption."""
    with needing("train"):
        from lipisearch.derom.train import pipeline

    if translations and shared:
        raise LipisearchError("give --translations or --shared, not both")
    output = expanded(output)
    work = expanded(work or f"{output.resolve()}.work")
    langs = lang or ([] if shared else pipeline.with_data(data))
    if not (langs or shared):
        raise LipisearchError(f"{data}: has no language's training files; see docs/training.md")
    pipeline.train(data, output, work, effort, langs, shared or not lang, translations)
