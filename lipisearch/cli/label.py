import sys
from typing import Annotated, Literal

from typer import Option

from lipisearch.cli.options import LANGS, Models, TextFile, Words
from lipisearch.cli.streaming import STANDARD_INPUT, batch_size, check_standard_output
from lipisearch.formats.textfile import name_of, read_lines


def label(
    file: TextFile = STANDARD_INPUT,
    *,
    lang: Annotated[
        str | None,
        Option(
            metavar=f"{LANGS}|auto",
            help="Only this language or en; auto, or hi,pa, detects each line's. "
            "Default: FIRE 2015's labels.",
        ),
    ] = None,
    form: Annotated[
        Literal["plain", "fire2013", "fire2015"] | None,
        Option("--format", help="Of the output. Default: that of the input."),
    ] = None,
    words: Words = None,
    models: Models = None,
) -> None:
    """Label each whitespace token with its language."""
    from lipisearch.derom.annotating import label_model, labelled
    from lipisearch.derom.annotations import read_utterances, write_utterances

    check_standard_output(file)
    model = label_model(lang, models, words)
    input_form, utterances = read_utterances(read_lines(file), name_of(file))
    results = labelled(utterances, model, batch_size(file))
    sys.stdout.writelines(write_utterances(results, form or input_form))
