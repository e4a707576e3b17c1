from typing import Annotated

from typer import Option

import lipisearch
from lipisearch.cli.options import LANGS, Models, TextFile
from lipisearch.cli.streaming import STANDARD_INPUT, check_standard_output, print_converted


def romanize(
    file: TextFile = STANDARD_INPUT,
    *,
    lang: Annotated[
        str, Option(metavar=f"{LANGS}|auto", help="The language, where several share a script.")
    ] = "auto",
    english: Annotated[
        bool, Option("--english/--no-english", help="Give English loans their English spelling.")
    ] = True,
    models: Models = None,
) -> None:
    """Write Indic scripts in Roman letters, to read or sing from. All else stays as it is."""
    check_standard_output(file)
    print_converted(file, lipisearch.Romanizer(models, lang, english).romanize_lines)
