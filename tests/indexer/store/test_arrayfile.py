"""Arrays come back from a file whole, wherever its blocks and its compression begin."""

import io
from pathlib import Path

import numpy as np
import pytest

from lipisearch.indexer.store import arrayfile
from lipisearch.indexer.store.arrayfile import ArrayFile, Content, Pieces, write_arrays


def written(plain, compressed):
    digest = write_arrays(file := io.BytesIO(), plain, compressed)
    return ArrayFile(Path("memory"), digest, Content(file.getvalue()))


@pytest.mark.parametrize("seed", range(40))
def test_arrays_come_back_whole(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(arrayfile, "BLOCK", int(rng.choice([64, 256, 4096])))
    sizes, kinds = [0, 1, 32, 64, 256, 3000], ["u1", "i4", "u8"]
    arrays = {x: rng.integers(0, 4, rng.choice(sizes)).astype(rng.choice(kinds)) for x in "abcde"}
    arrays["f"], cut = np.arange(3), rng.integers(0, 7)
    pieces = [
        (name, Pieces(x.dtype, np.split(x, np.sort(rng.integers(0, len(x) + 1, 4)))))
        for name, x in arrays.items()
    ]
    file, whole = written(dict(pieces[:cut]), dict(pieces[cut:])), list(arrays.items())
    assert file.source == written(dict(whole[:cut]), dict(whole[cut:])).source
    file.check()
    for name, array in whole:
        assert file.copy_of(name).tolist() == file.whole(name).tolist() == array.tolist()
    for name, array in whole[:cut]:
        assert file.source.read(*file.span(name)) == array.tobytes()


def test_compressed_arrays_take_less_room():
    arrays = {"starts": np.arange(100_000)}
    assert 3 * written({}, arrays).source.size < written(arrays, {}).source.size
