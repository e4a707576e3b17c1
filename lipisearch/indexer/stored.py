"""Reading an index's documents back, from any format, so that they can be analyzed anew."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from lipisearch.derom.languages import LANGUAGES
from lipisearch.errors import DamagedIndex
from lipisearch.indexer.document import Document
from lipisearch.indexer.manifest import Manifest
from lipisearch.indexer.segment import Segment, parsed

_CODES = list(LANGUAGES)
_FORMAT_1_CODES = ("bn", "hi")


def stored_documents(folder: Path, manifest: Manifest) -> Iterator[Document]:
    """The live documents, each with the language that it was read in."""
    if manifest.format == 1:
        return chain(*(_format_1(folder / x, e.deleted) for x, e in manifest.segments.items()))
    return documents_of(manifest.open(folder))


def documents_of(segments: list[Segment]) -> Iterator[Document]:
    """Needs no array but the `Store`'s and `langs`, so damage to the others does not matter."""
    for segment in segments:
        langs = segment.file.whole("langs").tolist()
        for doc in np.flatnonzero(segment.live).tolist():
            yield Document.again(segment.record(doc), segment.name, _CODES[langs[doc]])


def _format_1(path: Path, deleted: list[int]) -> Iterator[Document]:
    """Eleven arrays in `.npy` form, each padded to 64 bytes, without checksums."""
    try:
        arrays = []
        with path.open("rb") as file:
            for _ in range(11):
                arrays.append(npy.read_array(file))
                file.seek(-file.tell() % 64, 1)
        langs, ids, records, starts = arrays[7:]
        for doc in np.delete(np.arange(len(ids)), deleted).tolist():
            record = parsed(records[starts[doc] : starts[doc + 1]].tobytes().decode())
            yield Document.again(record, path.name, _FORMAT_1_CODES[langs[doc]])
    except (FileNotFoundError, ValueError, IndexError, EOFError) as error:
        raise DamagedIndex(f"{path}: missing, cut short or altered") from error
