"""Reading postings from a segment's file, which has one set for documents and one for passages."""

from functools import cached_property

import numpy as np

from lipisearch.indexer.store.arrayfile import ArrayFile
from lipisearch.indexer.store.locating import ADDRESSES, locate
from lipisearch.indexer.store.postings import Postings
from lipisearch.indexer.store.unpacking import Lists, Unpacker, mark_documents
from lipisearch.kernels.addresses import address_of
from lipisearch.kernels.compiler import Array
from lipisearch.kernels.ragged import Ragged


class InvertedIndex:
    """The postings in the arrays whose names start with `prefix`. They are loaded as needed."""

    prefix = ""

    def __init__(self, file: ArrayFile) -> None:
        self.file = file

    @cached_property
    def postings(self) -> Postings:
        """Its `stream` is zeros, except for the terms that `lists` has loaded."""
        whole = {x: self.file.whole(self.prefix + x) for x in Postings._fields if x != "stream"}
        return Postings(stream=self.file.unloaded(f"{self.prefix}stream"), **whole)

    def all_postings(self) -> Postings:
        """With all of the `stream`, whose memory is freed when the caller is done with it."""
        return self.postings._replace(stream=self.file.copy_of(f"{self.prefix}stream"))

    @cached_property
    def _float_lengths(self) -> Array:
        """As the scorers take them."""
        return self.postings.lengths.astype(np.float32)

    @cached_property
    def addresses(self) -> bytes:
        """Its `ADDRESSES` record. Bytes are joined into a table much faster than records."""
        postings, loaded = self.postings, self.file.loaded
        sizes = len(postings.block_terms), len(postings.lengths), len(loaded)
        starts = map(address_of, (*postings, self._float_lengths, loaded))
        return np.array((*starts, *sizes, *self.file.layout(f"{self.prefix}stream"))).tobytes()

    @cached_property
    def _unpacker(self) -> Unpacker:
        addresses = np.frombuffer(self.addresses, ADDRESSES)
        return Unpacker(addresses, self.postings.lengths, self.file.load)

    def lists(self, terms: Array, rows: bool = True) -> Lists:
        """The postings of a query's terms."""
        return self._unpacker.unpack(terms, rows)

    def _look_up(self, terms: Array) -> Ragged:
        addresses = np.frombuffer(self.addresses, ADDRESSES)
        while len((found := locate(addresses, 0, terms))[1]):
            self.file.load(found[1].tolist())
        return found[0]

    def term_statistics(self, terms: Array) -> Array:
        """Two rows, with each term's `df` and `cf`. No postings are unpacked, and no term may be
        a prefix.
        """
        (lists, starts), counts = self._look_up(terms), np.zeros((2, len(terms)), np.int64)
        counts[:, np.diff(starts) > 0] = lists["df"], lists["cf"]
        return counts

    def having(self, terms: Array) -> Array:
        """Per document or passage, whether it has any of the terms."""
        found, lists = np.zeros(len(self.postings.lengths), bool), self.lists(terms)
        mark_documents(lists.entries, found)
        return found
