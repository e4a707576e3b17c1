from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import lipisearch
from lipisearch.cli.fields import FieldTypes, FieldWeights, SearchFields, by_name, names_in
from lipisearch.cli.options import DocumentLang, EncoderName, IndexPath, Preset
from lipisearch.cli.progress import with_progress

_ON_CLUSTER = "Of a new index on OpenSearch."


def index(
    sources: Annotated[
        list[Path],
        Argument(
            metavar="SOURCE...",
            help="JSON, CSV, TSV, xlsx, <DOC>, text, Markdown, HTML, LRC or subtitle files, "
            "plain or gzipped; folders of them; or - for standard input.",
        ),
    ],
    *,
    path: IndexPath,
    lang: DocumentLang = None,
    preset: Preset = None,
    encoder: EncoderName = None,
    id_field: Annotated[str | None, Option(metavar="NAME", help="Default: id.")] = None,
    title_field: Annotated[str | None, Option(metavar="NAME", help="Default: title.")] = None,
    text_field: Annotated[
        list[str] | None, Option(metavar="NAME", help="Default: text. May be repeated.")
    ] = None,
    columns: Annotated[
        str, Option(metavar="LIST", help="Names for a table without a header: id,text.")
    ] = "",
    form: Annotated[
        Literal["json", "csv", "xlsx", "trec", "text", "md", "html", "lrc", "srt", "vtt"] | None,
        Option("--format", help="Default: by each file's name and content."),
    ] = None,
    types: FieldTypes = None,
    weights: FieldWeights = None,
    search: SearchFields = None,
    skip_bad: Annotated[bool, Option("--skip-bad", help="List bad records, and go on.")] = False,
    replace: Annotated[
        bool, Option("--replace", help="Let a file replace another file's document of its name.")
    ] = False,
    shards: Annotated[int | None, Option(min=1, metavar="N", help=_ON_CLUSTER)] = None,
    replicas: Annotated[int | None, Option(min=0, metavar="N", help=_ON_CLUSTER)] = None,
) -> None:
    """Create an index or add to it. A known id is replaced, but not by another file."""
    names = [name.strip() for name in columns.split(",")] if columns else []
    layout = lipisearch.Layout(id_field, title_field, text_field or (), names, form)
    build = partial(lipisearch.index_files, sources, path, lang=lang, preset=preset, layout=layout)
    build = partial(build, field_types=by_name(types), field_weights=by_name(weights))
    build = partial(build, search_fields=names_in(search), encoder=encoder)
    with_progress(partial(build, replace=replace, shards=shards, replicas=replicas), path, skip_bad)
