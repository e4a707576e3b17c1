"""Finding terms' packed lists from within a kernel, in a file that is loaded a block at a time."""

import numpy as np

from lipisearch.indexer.store.arrayfile import unloaded_blocks
from lipisearch.indexer.store.postings import Postings, blocks_of, look_up
from lipisearch.kernels.addresses import array_at
from lipisearch.kernels.compiler import Array, inline, kernel
from lipisearch.kernels.ragged import Ragged

_ARRAYS = *Postings._fields, "float_lengths", "loaded"
_SIZES = "blocks", "docs", "file_blocks"
_LAYOUT = "offset", "itemsize", "words", "past", "block_size"
ADDRESSES = np.dtype([(name, np.int64) for name in (*_ARRAYS, *_SIZES, *_LAYOUT)])
"""Where an inverted index's arrays are in memory, and the stream's `ArrayFile.layout`."""


@inline
def postings_at(addresses: np.void) -> Postings:
    return Postings(
        array_at(addresses["block_terms"], addresses["blocks"], np.int64),
        array_at(addresses["block_starts"], addresses["blocks"] + 1, np.uint32),
        array_at(addresses["stream"], addresses["words"], np.uint64),
        array_at(addresses["lengths"], addresses["docs"], np.int32),
    )


@kernel
def locate(addresses: Array, number: int, terms: Array) -> tuple[Ragged, Array]:
    """Each term's `LIST`s in one index, and the blocks of its file that must be loaded first.

    If there are such blocks, no term is looked up.
    """
    own, postings = addresses[number], postings_at(addresses[number])
    blocks, touched = blocks_of(postings, terms)
    layout = own.offset, own.itemsize, own.words, own.past, own.block_size
    loaded = array_at(own.loaded, own.file_blocks, np.bool_)
    unloaded = unloaded_blocks(postings.block_starts, touched, layout, loaded)
    return look_up(postings, terms[: 0 if len(unloaded) else len(terms)], blocks), unloaded
