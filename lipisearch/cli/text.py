"""The `derom` and `label` commands."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from lipisearch.cli.options import LANGS
from lipisearch.textfile import read_lines, read_stdin

BATCH_CHARACTERS = 1 << 18

File = Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Default: standard input.")]
Lang = Annotated[str, typer.Option(metavar=LANGS, help="The language of the Indic words.")]
Models = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Models written by `train`. Default: the bundled."),
]


def derom(
    file: File = None,
    *,
    lang: Lang,
    every_word: Annotated[bool, typer.Option("--all", help="Convert English words too.")] = False,
    models: Models = None,
) -> None:
    """Write Roman Hindi or Bengali in its own script. All else stays as it is."""
    from lipisearch.derom.deromanizer import Deromanizer

    deromanizer = Deromanizer(lang, models)
    for lines in _batches(file):
        sys.stdout.writelines(deromanizer.deromanize(lines, keep_english=not every_word))


def label(file: File = None, *, lang: Lang, models: Models = None) -> None:
    """Label each whitespace token with the language, or `en`."""
    from lipisearch.derom.deromanizer import Deromanizer

    deromanizer = Deromanizer(lang, models)
    for lines in _batches(file):
        sys.stdout.writelines(" ".join(labels) + "\n" for labels in deromanizer.label(lines))


def _batches(file: Path | None) -> Iterator[list[str]]:
    """Many lines at a time, but one by one for somebody who is typing."""
    piped = file is None or str(file) == "-"
    limit = 0 if piped and sys.stdin.isatty() else BATCH_CHARACTERS
    batch, size = [], 0
    for _, line in read_lines(file) if file and not piped else read_stdin():
        batch.append(line)
        size += len(line)
        if size >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
