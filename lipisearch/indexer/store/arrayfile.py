"""A file of named arrays, of which each block is read and checked when it is first needed.

| part | holds |
|---|---|
| arrays | little-endian, each padded to 64 bytes, and cut into blocks of `BLOCK` bytes |
| table | the XXH3 of each block as it is stored, and then the end of each compressed one |
| directory | JSON: the sizes of these parts, the table's XXH3, and where each array is |
| last 8 bytes | the directory's length |

The first blocks are *plain*. Each of the others is compressed on its own, with Zstandard. An
array's offset counts the bytes before compression, so a plain one has the same offset in the file.

The directory's own XXH3 is the file's digest, which whoever opens the file must know.

Blocks are copied into the process's own memory. If the file were mapped, a program that wrote over
it, as `cp` does, would kill its readers with SIGBUS, or change bytes after they had been checked.
"""

import json
import mmap
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from cramjam import zstd
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from lipisearch.errors import DamagedIndex, LipisearchError
from lipisearch.indexer.store.openfile import OpenFile
from lipisearch.kernels.compiler import Array, kernel

BLOCK = 1 << 14
_ALIGNMENT = 64
_LEVEL = 1
"""Zstandard's. Higher levels take much longer, and save about 2% of the letters."""
_LONGEST_DIRECTORY = 1 << 16


class Pieces(NamedTuple):
    """An array that is written a piece at a time, so that it need not be in memory whole."""

    dtype: np.dtype[np.generic]
    pieces: Iterable[Array]


_Arrays = Mapping[str, Array | Pieces]


def write_arrays(file: BinaryIO, plain: _Arrays, compressed: _Arrays | None = None) -> str:
    """Fill an empty file, and return its digest."""
    locations, size, stored, plain_blocks = {}, 0, 0, 0
    sums, ends, rest = list[int](), list[int](), bytearray()

    def write_blocks(data: memoryview, is_compressed: bool) -> None:
        nonlocal stored
        blocks = [data[start : start + BLOCK] for start in range(0, len(data), BLOCK)]
        if is_compressed:
            blocks = [memoryview(zstd.compress(block, _LEVEL)) for block in blocks]
            ends.extend(stored + end for end in accumulate(map(len, blocks)))
        sums.extend(map(xxh3_64_intdigest, blocks))
        stored += file.write(b"".join(blocks) if is_compressed else data)

    def write(data: memoryview, is_plain: bool) -> None:
        """What does not fill a block waits in `rest`. A block with any plain byte is plain."""
        nonlocal size, plain_blocks, rest
        size, room = size + len(data), -len(rest) % BLOCK
        plain_blocks = -(-size // BLOCK) if is_plain else plain_blocks
        rest += data[:room]
        if len(data) >= room:
            write_blocks(memoryview(rest), len(sums) >= plain_blocks)
            end = len(data) - size % BLOCK
            write_blocks(data[room:end], not is_plain)
            rest = bytearray(data[end:])

    for name, array in {**plain, **(compressed or {})}.items():
        dtype, offset = array.dtype.newbyteorder("<"), size
        for piece in array.pieces if isinstance(array, Pieces) else [array]:
            write(np.ascontiguousarray(piece, dtype).view(np.uint8).data, name in plain)
        locations[name] = dtype.str, offset, (size - offset) // dtype.itemsize
        write(memoryview(bytes(-size % _ALIGNMENT)), name in plain)
    write_blocks(memoryview(rest), len(sums) >= plain_blocks)
    table = np.array(sums + ends, "<u8").tobytes()
    sizes = {"size": size, "stored": stored, "compressed": len(ends)}
    directory = json.dumps(sizes | {"sums": xxh3_64_hexdigest(table), "arrays": locations}).encode()
    file.write(table + directory + len(directory).to_bytes(8, "little"))
    return xxh3_64_hexdigest(directory)


class Content(NamedTuple):
    """Bytes in memory that stand in for an `OpenFile`."""

    data: bytes | bytearray

    @property
    def size(self) -> int:
        return len(self.data)

    def read(self, start: int, end: int) -> bytes:
        return bytes(self.data[start:end])

    def is_at(self, path: Path) -> bool:
        return False


def open_file(path: Path) -> OpenFile:
    try:
        return OpenFile(path)
    except FileNotFoundError:
        raise DamagedIndex(f"{path}: missing") from None
    except OSError as error:
        raise LipisearchError(f"{path}: {error.strerror}") from error


def directory_span(source: OpenFile | Content) -> tuple[int, int]:
    """Where the last 8 bytes of a file say that its directory starts and ends."""
    end = max(source.size - 8, 0)
    length = int.from_bytes(source.read(end, source.size), "little")
    return max(end - min(length, _LONGEST_DIRECTORY), 0), end


class ArrayFile:
    def __init__(self, path: Path, digest: str, source: OpenFile | Content | None = None) -> None:
        """If there is a `source`, that is read, and `path` is used only in messages."""
        self.path, self.source = path, source or open_file(path)
        start, end = directory_span(self.source)
        fields = json.loads(self._verified(start, end, int(digest, 16), "cut short or altered"))
        self._size, self._locations = fields["size"], fields["arrays"]
        stored, compressed = fields.get("stored", self._size), fields.get("compressed", 0)
        table = self._verified(stored, start, int(fields["sums"], 16), "cut short or altered")
        self._sums, ends = np.split(np.frombuffer(table, "<u8"), [len(table) // 8 - compressed])
        self._plain_blocks = len(self._sums) - compressed
        plain = np.minimum(BLOCK * np.arange(self._plain_blocks + 1), self._size)
        self.block_offsets = np.append(plain, ends.astype(np.int64))
        """Where each block starts in the file, and where the last ends."""
        self._loaded = np.zeros(len(self._sums), bool)
        self.loaded = np.frombuffer(self._loaded.data.toreadonly(), bool)  # a flag for each block
        # An anonymous map takes memory only for the pages that are written.
        self._memory = memoryview(mmap.mmap(-1, self._size, access=mmap.ACCESS_COPY))

    def __contains__(self, name: str) -> bool:
        return name in self._locations

    def length(self, name: str) -> int:
        return int(self._locations[name][2])

    def span(self, name: str) -> tuple[int, int]:
        """The offsets at which an array starts and ends. For a plain one, they are the file's."""
        dtype, offset, length = self._locations[name]
        return offset, offset + length * int(dtype[2:])

    def unloaded(self, name: str) -> Array:
        """An array without loading it. It is zeros, except where `load_rows` has filled it."""
        dtype, offset, length = self._locations[name]
        return np.frombuffer(self._memory.toreadonly(), dtype, length, offset)

    def whole(self, name: str) -> Array:
        self.load(blocks_between(*self.span(name)))
        return self.unloaded(name)

    def load_rows(self, name: str, starts: Array, rows: Array, past: int = 0) -> None:
        """Load `starts[row]:starts[row + 1] + past` of an array, for each of the `rows`."""
        layout = self.layout(name, past)
        if len(blocks := unloaded_blocks(starts, rows, layout, self.loaded)):
            self.load(blocks.tolist())

    def layout(self, name: str, past: int = 0) -> tuple[int, int, int, int, int]:
        """What `unloaded_blocks` needs to know of an array."""
        dtype, offset, length = self._locations[name]
        return offset, int(dtype[2:]), length, past, BLOCK

    def copy_of(self, name: str) -> Array:
        """A whole array, checked, whose memory is freed when the caller is done with it."""
        (dtype, offset, length), blocks = self._locations[name], blocks_between(*self.span(name))
        copy = np.empty(len(blocks) * BLOCK, np.uint8).data
        for start, data in zip(range(0, len(copy), BLOCK), self._read(blocks), strict=True):
            copy[start : start + len(data)] = data
        return np.frombuffer(copy.toreadonly(), dtype, length, offset % BLOCK if length else 0)

    def checked_bytes(self, name: str, start: int, end: int) -> bytes:
        """Part of an array of bytes, which is read each time and not kept."""
        first = self._locations[name][1] + start
        blocks = self._read(blocks_between(first, first + end - start))
        return b"".join(blocks)[first % BLOCK :][: end - start]

    def unchecked_bytes(self, name: str, start: int, end: int) -> bytes:
        """Part of a plain array of bytes, for a caller that checks it itself."""
        offset = self._locations[name][1]
        return self._bytes(offset + start, offset + end)

    def check(self, blocks: Iterable[int] | None = None) -> None:
        """Compare these blocks of the file, or else all of them, with their checksums."""
        for block in range(len(self._sums)) if blocks is None else blocks:
            self._stored(block)

    def load(self, blocks: Iterable[int]) -> None:
        missing = [block for block in blocks if not self._loaded[block]]
        for block, data in zip(missing, self._read(missing), strict=True):
            self._memory[block * BLOCK : block * BLOCK + len(data)] = data
            self._loaded[block] = True

    def _read(self, blocks: Iterable[int]) -> Iterator[memoryview]:
        for block in blocks:
            stored = self._stored(block)
            yield memoryview(stored if block < self._plain_blocks else zstd.decompress(stored))

    def _stored(self, block: int) -> bytes:
        start, end = self.block_offsets.item(block), self.block_offsets.item(block + 1)
        problem = "altered in the block at byte {:,}"
        return self._verified(start, end, self._sums.item(block), problem)

    def _verified(self, start: int, end: int, checksum: int, problem: str) -> bytes:
        """These bytes of the file, if they have this checksum. `problem` may name their start."""
        data = self._bytes(start, max(start, end))
        if xxh3_64_intdigest(data) != checksum:
            raise DamagedIndex(f"{self.path}: {problem.format(start)}")
        return data

    def _bytes(self, start: int, end: int) -> bytes:
        try:
            return self.source.read(start, end)
        except OSError as error:
            raise DamagedIndex(f"{self.path}: byte {start:,}: {error.strerror}") from error


def blocks_between(start: int, end: int) -> range:
    """The blocks that these bytes of a file touch."""
    return range(start // BLOCK, (end - 1) // BLOCK + 1) if start < end else range(0)


@kernel
def unloaded_blocks(starts: Array, rows: Array, layout: tuple[int, ...], loaded: Array) -> Array:
    """The blocks that the rows touch, and that have not been loaded."""
    offset, itemsize, length, past, block_size = layout
    found, listed, size = np.empty(len(loaded), np.int64), loaded.copy(), 0
    for row in rows:
        start, end = int(np.int64(starts[row])), min(int(np.int64(starts[row + 1])) + past, length)
        first, last = offset + start * itemsize, offset + end * itemsize - 1
        for block in range(first // block_size, last // block_size + 1 if start < end else 0):
            if not listed[block]:
                found[size], listed[block], size = block, True, size + 1
    return found[:size]
