"""Building an index from files, or rebuilding it from its stored documents."""

from collections.abc import Iterable, Mapping
from itertools import chain

from lipisearch.backends.locations import location_of
from lipisearch.errors import OnBad, many, refuse
from lipisearch.formats.textfile import StrPath
from lipisearch.indexer.fields.choices import Choices
from lipisearch.indexer.readers import read_documents
from lipisearch.indexer.readers.layout import Layout
from lipisearch.indexer.vectors.choice import EncoderChoice
from lipisearch.indexer.writer import Progress


def index_files(
    sources: Iterable[StrPath],
    path: StrPath,
    *,
    lang: str | None = None,
    preset: str | None = None,
    encoder: StrPath | None = None,
    layout: Layout = Layout(),
    field_types: Mapping[str, str] | None = None,
    field_weights: Mapping[str, float | str] | None = None,
    search_fields: Iterable[str] | None = None,
    shards: int | None = None,
    replicas: int | None = None,
    replace: bool = False,
    on_bad: OnBad = refuse,
    progress: Progress | None = None,
) -> int:
    """Add the documents of files and folders to the index at `path`; return their number.

    The index is made, with `preset` and `encoder`, if there is none. An error changes nothing.
    `on_bad` gets the error of each bad record. If it returns, the record is left out.

    A file that is one document is named after its path. If another document has that id, the file
    gets a longer one, with more of its folders, unless `replace` says to replace that document.

    The three arguments for fields are those of `Index.set_fields`.
    """
    choices = Choices.of(field_types, field_weights, search_fields)
    readers = [read_documents(source, layout, on_bad) for source in many(sources)]
    return location_of(path, shards, replicas, encoder).add(
        chain.from_iterable(readers), lang, preset, progress, on_bad, replace, choices
    )


def reindex(
    path: StrPath,
    *,
    lang: str | None = None,
    preset: str | None = None,
    encoder: EncoderChoice = None,
    on_bad: OnBad = refuse,
    progress: Progress | None = None,
) -> int:
    """Rebuild the index from its stored documents, in one commit; return their number.

    Without `preset`, `lang` or `encoder`, these stay as they were. The language `auto` is detected
    again, and `encoder=False` takes the encoder off. Vectors that still hold are kept.

    This also repairs a damaged index. `on_bad` gets an error for each document that cannot be
    recovered. If it returns, the index is built from the others.
    """
    return location_of(path, encoder=encoder).rebuild(preset, lang, progress, on_bad)
