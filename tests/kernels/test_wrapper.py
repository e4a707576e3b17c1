"""What crosses between Python and a kernel: values, memory and errors."""

import gc
import os
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Thread
from typing import NamedTuple

import numpy as np
import pytest

from lipisearch.kernels.compiler import inner, kernel

TABLE = np.arange(5)
RECORD = np.dtype([("key", np.int32), ("weights", np.float64, 2)])


class Pair(NamedTuple):
    first: object
    second: object


@kernel
def same(value):
    return value


@kernel
def copied(values):
    return values.copy()


@kernel
def tail(values):
    return values[1:]


@kernel
def mixed(pair, fails=False):
    if fails:
        raise ValueError("as asked")
    made = np.zeros(3)
    return Pair(made, made[1:]), pair.first, pair.second[1:], TABLE


@kernel
def with_key(record, key):
    record.key = key
    return record.weights[1]


@inner
def wait(flags):
    """Its reads are kept in the loop by a write that may be to the same place."""
    flags[0], tries = 1, 0
    while not flags[flags[2]] and tries < 1 << 34:
        flags[flags[3]] = tries = tries + 1
    return flags[1]


GRID = np.arange(24.0).reshape(2, 3, 4)
ARRAYS = [
    *(GRID, GRID.T, GRID[:, ::-2, 1:], np.zeros((0, 3)), np.array(7), np.array([True, False])),
    *(np.frombuffer(b"abc", np.uint8), np.array([(1, (2, 3)), (4, (5, 6))], RECORD)),
]


@pytest.mark.parametrize("array", ARRAYS)
def test_arrays_of_any_layout_are_read_and_returned(array):
    np.testing.assert_array_equal(copied(array), array, strict=True)
    assert same(array) is array


@pytest.mark.parametrize(
    "value", [-(2**63), np.uint64(2**64 - 1), np.float32(0.5), True, None, (), (1, Pair(2.5, 3))]
)
def test_numbers_and_tuples_come_back(value):
    assert same(value) == value


def test_a_record_is_read_in_place_and_not_held():
    records = np.array([(1, (2, 3)), (4, (5, 6))], RECORD)
    record = records[1]
    assert with_key(record, 7) == 6 and records["key"].tolist() == [1, 7]
    before = sys.getrefcount(record)
    with_key(record, 8)
    assert sys.getrefcount(record) == before


def test_what_cannot_be_converted_is_refused():
    same(1)
    with pytest.raises(OverflowError):
        same(1 << 70)
    with pytest.raises(TypeError, match="takes numbers, records, arrays and tuples"):
        same("text")


def test_a_view_keeps_its_array_alive_and_then_lets_it_go():
    values = np.arange(100_000)
    view, alive = tail(tail(values)), weakref.ref(values)
    view[0] = -1
    assert values[2] == -1
    del values
    gc.collect()
    assert alive() is not None and view[-1] == 99_999
    del view
    assert alive() is None


def test_a_view_of_a_read_only_array_is_read_only():
    assert not tail(np.frombuffer(b"abc", np.uint8)).flags.writeable


def call_often(pair):
    for _ in range(500):
        (made, view), first, rest, table = mixed(pair)
        made[1] = 5
        assert view[0] == 5 and first is pair.first and rest[0] == 1 and table[4] == 4
        with pytest.raises(ValueError, match="as asked"):
            mixed(pair, True)


def test_no_reference_is_lost_or_gained_by_results_errors_or_threads():
    pair = Pair(np.arange(3), np.arange(3))
    call_often(pair)

    def counts():
        gc.collect()
        return list(map(sys.getrefcount, (pair, *pair, Pair)))

    before = counts()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(call_often, [pair] * 4))
    assert counts() == before


def test_all_that_is_allocated_is_freed():
    program = (
        "from numba.core.runtime import _nrt_python as nrt; nrt.memsys_enable_stats();"
        "from test_wrapper import *; call_often(Pair(np.arange(3), np.arange(3))); gc.collect();"
        "print(nrt.memsys_get_stats_mi_alloc(), nrt.memsys_get_stats_mi_free())"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment)
    allocated, freed = map(int, output.split())
    assert allocated == freed >= 500


def test_python_runs_while_a_kernel_does():
    flags = np.array([0, 0, 1, 4, 0])  # started, released, and two indices

    def release():
        while not flags[0]:
            pass
        flags[1] = 1

    wait(np.array([0, 1, 1, 4, 0]))
    (thread := Thread(target=release)).start()
    assert wait(flags) == 1
    thread.join()
