from functools import partial
from typing import Annotated

from typer import Option

import lipisearch
from lipisearch.cli.options import LANGS, EncoderName, IndexPath, Preset
from lipisearch.cli.progress import with_progress
from lipisearch.errors import LipisearchError


def reindex(
    path: IndexPath,
    lang: Annotated[
        str | None, Option(metavar=f"{LANGS}|auto", help="Default: keep each document's language.")
    ] = None,
    preset: Preset = None,
    encoder: EncoderName = None,
    no_encoder: Annotated[bool, Option("--no-encoder", help="Take the encoder off.")] = False,
    skip_bad: Annotated[bool, Option("--skip-bad", help="List damaged documents; go on.")] = False,
) -> None:
    """Rebuild the index from its stored documents, which also repairs it."""
    if no_encoder and encoder is not None:
        raise LipisearchError("give --encoder or --no-encoder, and not both")
    build = partial(lipisearch.reindex, path, lang=lang, preset=preset)
    with_progress(partial(build, encoder=False if no_encoder else encoder), path, skip_bad)
