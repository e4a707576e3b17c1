"""A file of named arrays, memory-mapped, in which each block is checked when it is first read.

| part | holds |
|---|---|
| arrays | little-endian, each padded to 64 bytes |
| sums | the XXH3 of each `BLOCK` of the arrays, as uint64 |
| directory | JSON: the arrays' size, the sums' XXH3, and each array's type, offset and length |
| last 8 bytes | the directory's length |

The directory's own XXH3 is the file's digest, which whoever opens the file must know.
"""

import json
import mmap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from lipisearch.errors import DamagedIndex
from lipisearch.kernel import Array, kernel

BLOCK = 1 << 14
_ALIGNMENT = 64
_LONGEST_DIRECTORY = 1 << 16


def write_arrays(file: BinaryIO, arrays: Mapping[str, Array]) -> str:
    """Fill an empty file, and return its digest."""
    places = {}
    for name, array in arrays.items():
        stored = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        places[name] = stored.dtype.str, file.tell(), len(stored)
        file.write(stored.data)
        file.write(bytes(-file.tell() % _ALIGNMENT))
    size = file.tell()
    file.seek(0)
    blocks = (xxh3_64_intdigest(file.read(BLOCK)) for _ in range(0, size, BLOCK))
    sums = np.fromiter(blocks, "<u8").tobytes()
    fields = {"size": size, "sums": xxh3_64_hexdigest(sums), "arrays": places}
    directory = json.dumps(fields).encode()
    file.write(sums + directory + len(directory).to_bytes(8, "little"))
    return xxh3_64_hexdigest(directory)


def _mapped(path: Path) -> memoryview:
    try:
        with path.open("rb") as file:
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    except FileNotFoundError:
        raise DamagedIndex(f"{path}: missing") from None
    except ValueError:
        raise DamagedIndex(f"{path}: empty") from None


class ArrayFile:
    def __init__(self, path: Path, digest: str, content: bytes | None = None) -> None:
        """Given its `content`, the file need not exist."""
        self.path, data = path, _mapped(path) if content is None else memoryview(content)
        length = int.from_bytes(data[-8:], "little")
        directory = data[max(len(data) - 8 - length, 0) : -8]
        if xxh3_64_hexdigest(directory[:_LONGEST_DIRECTORY]) != digest:
            raise DamagedIndex(f"{path}: cut short or altered")
        fields = json.loads(bytes(directory))
        size, self._places = fields["size"], fields["arrays"]
        sums = data[size : -8 - length]
        if xxh3_64_hexdigest(sums) != fields["sums"]:
            raise DamagedIndex(f"{path}: cut short or altered")
        self.size, self._data = len(data), data[:size]
        self._sums = np.frombuffer(sums, "<u8")
        self._checked = np.zeros(len(self._sums), bool)

    def unchecked(self, name: str) -> Array:
        """An array of which only the parts that `check_rows` has passed may be trusted."""
        dtype, offset, length = self._places[name]
        return np.frombuffer(self._data, dtype, length, offset)

    def whole(self, name: str) -> Array:
        array, offset = self.unchecked(name), self._places[name][1]
        if array.size:
            self._check(range(offset // BLOCK, (offset + array.nbytes - 1) // BLOCK + 1))
        return array

    def check_rows(self, name: str, starts: Array, rows: Array, past: int = 0) -> None:
        """Check `starts[row]:starts[row + 1] + past` of an array, for each of the `rows`."""
        dtype, offset, length = self._places[name]
        layout = offset, int(dtype[2:]), length, past, BLOCK
        self._check(_unchecked(starts, rows, layout, self._checked).tolist())

    def check_all(self) -> None:
        self._check(range(len(self._checked)))

    def _check(self, blocks: Iterable[int]) -> None:
        for block in blocks:
            if not self._checked[block]:
                digest = xxh3_64_intdigest(self._data[block * BLOCK : (block + 1) * BLOCK])
                if digest != self._sums.item(block):
                    place = f"the block at byte {block * BLOCK:,}"
                    raise DamagedIndex(f"{self.path}: altered in {place}")
                self._checked[block] = True


@kernel
def _unchecked(starts: Array, rows: Array, layout: tuple[int, ...], checked: Array) -> Array:
    """The blocks that the rows touch, and that have not been checked."""
    offset, itemsize, length, past, block_size = layout
    found, listed, size = np.empty(len(checked), np.int64), checked.copy(), 0
    for row in rows:
        start, end = int(np.int64(starts[row])), min(int(np.int64(starts[row + 1])) + past, length)
        first, last = offset + start * itemsize, offset + end * itemsize - 1
        for block in range(first // block_size, last // block_size + 1 if start < end else 0):
            if not listed[block]:
                found[size], listed[block], size = block, True, size + 1
    return found[:size]
