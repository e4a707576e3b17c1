"""Reading an index's documents back, from any format, so that they can be analyzed anew."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from lipisearch.errors import DamagedIndex, OnBad, refuse
from lipisearch.indexer.document import UNKNOWN_FILE, Document, Vectors
from lipisearch.indexer.store import salvage, stored_vectors
from lipisearch.indexer.store.arrayfile import ArrayFile
from lipisearch.indexer.store.manifest import Entry, Manifest
from lipisearch.indexer.store.records import FIRST_FORMAT, OLDER_LANGS, Stored
from lipisearch.indexer.store.segment import Segment, document_of
from lipisearch.kernels.compiler import Array


def stored_documents(
    folder: Path, manifest: Manifest, on_bad: OnBad = refuse
) -> Iterator[Document]:
    """The documents, each with the language that it was read in. The newest segment comes first.

    A segment that turns out to be damaged is salvaged, and `on_bad` is told what is lost.
    """
    for name, entry in reversed(manifest.segments.items()):
        done = set()
        try:
            for document in _documents(folder / name, entry, manifest.format):
                done.add(document.id)
                yield document
        except DamagedIndex:
            saved = salvage.documents_in(folder / name, entry, manifest.format, on_bad)
            yield from (document for document in saved if document.id not in done)


def _documents(path: Path, entry: Entry, format: int) -> Iterator[Document]:
    if format != 1 and not entry.digest:
        raise DamagedIndex(f"{path}: in no manifest")
    if format >= FIRST_FORMAT:
        yield from _with_vectors(Segment(path, entry.digest))
        return
    try:
        if format == 1:
            langs, records, starts = _format_1(path)
        else:
            file = ArrayFile(path, entry.digest)
            langs, records, starts = map(file.copy_of, ("langs", "records", "record_starts"))
        for doc in np.delete(np.arange(len(langs)), list(entry.deleted)).tolist():
            record = records[starts[doc] : starts[doc + 1]].tobytes()
            yield document_of(Stored(record, OLDER_LANGS[langs[doc]], UNKNOWN_FILE), path.name)
    except (FileNotFoundError, ValueError, LookupError, EOFError) as error:
        raise DamagedIndex(f"{path}: missing, cut short or altered") from error


def _with_vectors(segment: Segment) -> Iterator[Document]:
    encoder = stored_vectors.encoder_in(segment.file)
    for doc, document in enumerate(segment.documents()):
        if encoder:
            rows = stored_vectors.rows_of(segment.file, doc)
            document = document._replace(vectors=Vectors(encoder.fingerprint, document.lang, rows))
        yield document


def _format_1(path: Path) -> list[Array]:
    """Eleven arrays in `.npy` form, each padded to 64 bytes, without checksums."""
    arrays = []
    with path.open("rb") as file:
        for _ in range(11):
            arrays.append(npy.read_array(file))
            file.seek(-file.tell() % 64, 1)
    langs, _, records, starts = arrays[7:]
    return [langs, records, starts]
