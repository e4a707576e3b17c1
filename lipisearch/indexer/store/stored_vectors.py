"""The vectors of a segment's documents. A segment of an index without an encoder has none."""

import json
from collections.abc import Sequence

import numpy as np

from lipisearch.indexer.store.arrayfile import ArrayFile
from lipisearch.indexer.vectors.model_files import EncoderId
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged

ARRAYS = ENCODER, ROWS, STARTS = "vector_encoder", "vectors", "vector_starts"
"""The encoder as JSON, which outlasts a lost manifest; the documents' rows; and where among those
bytes each document starts."""


def vector_arrays(encoder: EncoderId, rows: Sequence[bytes]) -> dict[str, Array]:
    described = np.frombuffer(json.dumps(encoder._asdict()).encode(), np.uint8)
    return dict(zip(ARRAYS, (described, *Ragged.of_bytes(rows)), strict=True))


def encoder_in(file: ArrayFile) -> EncoderId | None:
    if ENCODER not in file:
        return None
    return EncoderId.from_json(json.loads(file.whole(ENCODER).tobytes()))


def rows_of(file: ArrayFile, doc: int) -> bytes:
    """One document's rows, which are read each time and not kept."""
    return file.checked_bytes(ROWS, *file.whole(STARTS)[doc : doc + 2].tolist())
