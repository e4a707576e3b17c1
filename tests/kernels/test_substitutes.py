"""The substitutes, against NumPy and against the same function under Numba's own compiler."""

from math import inf, nan

import numba
import numpy as np
import pytest

from lipisearch.kernels.compiler import kernel

RECORD = np.dtype([("key", np.int32), ("weight", np.float64)])


@kernel
def arrays(rows, columns):
    return np.zeros(rows), np.zeros((rows, columns), RECORD), np.zeros((2, columns, rows), np.bool_)


@kernel
def uninitialized(shape):
    return np.empty(shape, np.int32)


@kernel
def choices(a, b):
    return min(a, b), max(a, b), int(max(0, a))


@kernel
def shadowed(a, b):
    max = min
    return max(a, b)


@pytest.mark.parametrize("shape", [(3, 5), (0, 2), (2, 0), (np.uint8(200), np.int32(300))])
def test_zeros_equal_numpys(shape):
    for made, expected in zip(arrays(*shape), arrays.py_func(*shape), strict=True):
        np.testing.assert_array_equal(made, expected, strict=True)
        assert made.flags.c_contiguous and made.flags.writeable and made.flags.aligned


@pytest.mark.parametrize("shape", [(-1, 1), (-2, -2), (0, -1), (1 << 32, 1 << 32)])
def test_an_impossible_shape_is_refused(shape):
    with pytest.raises(ValueError):
        uninitialized(shape)


def test_too_large_an_array_is_a_memory_error():
    with pytest.raises(MemoryError):
        uninitialized((1 << 30, 1 << 30))


def test_min_max_and_int_equal_numbas():
    numbas = numba.njit(choices.py_func)
    pairs = [(3, -4), (2.9, nan), (nan, 1.0), (-inf, 0.0), (np.float32(0.1), 1), (True, False)]
    for pair in (*pairs, (np.uint64(2**53 + 1), -1), (np.uint8(200), np.int8(-1))):
        assert repr(choices(*pair)) == repr(numbas(*pair))


def test_a_name_is_replaced_for_what_it_holds():
    assert shadowed(1, 2) == 1
