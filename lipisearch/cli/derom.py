import sys
from functools import partial
from typing import Annotated, Literal

from typer import Option

import lipisearch
from lipisearch.cli import streaming
from lipisearch.cli.options import LANGS, Accurate, All, Method, Models, TextFile, Words
from lipisearch.errors import LipisearchError
from lipisearch.formats.escaping import json_line
from lipisearch.formats.textfile import name_of, read_lines


def derom(
    file: TextFile = streaming.STANDARD_INPUT,
    *,
    lang: Annotated[
        str,
        Option(
            metavar=f"{LANGS}|auto",
            help="The Indic words' language. auto detects each line's, and hi,bn one of those.",
        ),
    ],
    fields: Annotated[
        list[str] | None,
        Option(
            "--field",
            metavar="NAME",
            help="Convert only this field of JSON or CSV records. May be repeated. In JSON: text.",
        ),
    ] = None,
    every_word: All = False,
    accurate: Accurate = False,
    method: Method = None,
    words: Words = None,
    as_json: Annotated[
        bool, Option("--json", help="An object a line, with labels, offsets and candidates.")
    ] = False,
    nbest: Annotated[int, Option(min=0, max=10, metavar="N", help="Candidates in --json.")] = 5,
    form: Annotated[
        Literal["plain", "fire2013"], Option("--format", help="fire2013 is word\\H=शब्द.")
    ] = "plain",
    models: Models = None,
) -> None:
    """Write the Indic words of Roman text in their own script. All else stays as it is."""
    from lipisearch.derom.annotating import deromanized
    from lipisearch.derom.annotations import PLAIN, read_utterances, write_utterances
    from lipisearch.formats.field_conversion import converted_lines

    if as_json + (form != PLAIN) + bool(fields) > 1:
        raise LipisearchError("choose one of --json, --format and --field")
    streaming.check_standard_output(file)
    model = lipisearch.Deromanizer(lang, models, accurate=accurate, method=method, words=words)

    def analyzed(lines: list[str]) -> list[str]:
        texts = [line.rstrip("\r\n") for line in lines]
        results = model.analyze(texts, keep_english=not every_word, nbest=nbest)
        return [json_line(result.as_dict()) + "\n" for result in results]

    if as_json:
        streaming.print_converted(file, analyzed)
    elif form == PLAIN:
        convert = partial(model.deromanize, keep_english=not every_word)
        limit = streaming.batch_size(file)
        sys.stdout.writelines(converted_lines(file, convert, fields or (), limit))
    else:
        _, utterances = read_utterances(read_lines(file), name_of(file))
        utterances = deromanized(utterances, model, not every_word, streaming.batch_size(file))
        sys.stdout.writelines(write_utterances(utterances, form))
