import numpy as np
import pytest

from lipisearch.kernels.compiler import inner
from lipisearch.kernels.lanes import LANES, filled, load, minimum, store, where


@inner
def combine(wide, narrow, out):
    a, b = load(wide, 0), load(narrow, 1)
    results = (a + b, 7 - a, a & b, a | 5, a ^ b, a << 3, a >> 4, minimum(a, b), filled(-9))
    for row, result in enumerate((*results, where(a < b, a, 1))):
        store(out, row, result)


@pytest.mark.parametrize("kind", [np.uint8, np.int16])
def test_vectors_compute_what_numpy_does(kind):
    rng = np.random.default_rng(0)
    wide = rng.integers(-300, 300, (1, LANES)).astype(np.int32)
    narrow = rng.integers(-200, 200, (2, LANES)).astype(kind)
    combine(wide, narrow, out := np.zeros((10, LANES), np.int32))
    a, b = wide[0], narrow[1].astype(np.int32)
    expected = [a + b, 7 - a, a & b, a | 5, a ^ b, a << 3, a.view(np.uint32) >> 4, np.minimum(a, b)]
    expected += [np.full(LANES, -9), np.where(a < b, a, 1)]
    assert out.tolist() == [row.tolist() for row in expected]
