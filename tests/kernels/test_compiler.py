import logging
import runpy
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba.core import caching

from lipisearch.kernels import compiler, dispatch
from lipisearch.kernels.progress import CompilerProgress

SOURCE = """
import numpy as np
from lipisearch.kernels.compiler import kernel

@kernel
def twice(x):
    return np.full(2, x).sum()
"""


def test_kernels_run_where_no_cache_can_be_written(tmp_path, monkeypatch, caplog):
    def refuse(self):
        raise PermissionError

    # Permission bits do not stop root.
    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    monkeypatch.setattr(dispatch, "progress", CompilerProgress())
    (tmp_path / "module.py").write_text(SOURCE)
    with caplog.at_level(logging.INFO):
        assert runpy.run_path(str(tmp_path / "module.py"))["twice"](4) == 8
    assert "Set NUMBA_CACHE_DIR" in caplog.text


def test_a_kernel_compiles_once_and_then_loads_without_the_compiler(tmp_path):
    (tmp_path / "module.py").write_text(SOURCE)
    program = (
        "import logging, sys, module; logging.basicConfig(); logging.getLogger().setLevel('INFO');"
        "print(module.twice(4), 'numba.np.linalg' in sys.modules, module.twice(0.5))"
    )
    first, second = (
        subprocess.run(
            [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
        )
        for _ in range(2)
    )
    assert first.stdout == "8 True 1.0\n" and first.stderr.count("once per install") == 1
    assert second.stdout == "8 False 1.0\n" and not second.stderr


CALLEE = """
from typing import NamedTuple
import numpy as np
from lipisearch.kernels.compiler import inner

TABLE, STEP = np.array([10]), 100

class Pair(NamedTuple):
    first: int
    second: int
    total: int = 0  # named like the kernel that reads it

@inner
def part():
    return 1 + TABLE[0]
"""
CALLER = """
import callee
from lipisearch.kernels.compiler import inner

@inner
def total(pair):
    return callee.part() + callee.STEP + pair.first + pair.total

result = total(callee.Pair(first=1000, second=2000))
"""


@pytest.fixture
def run_caller(tmp_path, monkeypatch):
    """Imports the two modules afresh; gives the result, and whether the kernel was on disk."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "caller.py").write_text(CALLER)

    def run(callee=CALLEE):
        (tmp_path / "callee.py").write_text(callee)
        try:
            caller = __import__("caller")
            return caller.result, not caller.total._callee.overloads
        finally:
            del sys.modules["caller"], sys.modules["callee"]

    return run


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("return 1 ", "return 2 ", 1112),
        ("[10]", "[20]", 1121),
        (", 100", ", 200", 1211),
        ("first: int\n    second", "second: int\n    first", 1111),
    ],
)
def test_a_change_in_another_file_compiles_the_kernel_anew(run_caller, tmp_path, old, new, result):
    assert [run_caller(), run_caller()] == [(1111, False), (1111, True)]
    assert run_caller(CALLEE.replace(old, new)) == (result, False)
    versions = {path.name.split(".")[3] for path in tmp_path.glob("__pycache__/caller.total.*.nbc")}
    assert len(versions) == 1


def test_a_kernel_that_passes_arrays_to_another_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (tmp_path / "module.py").write_text(
        "from lipisearch.kernels.compiler import argmax, kernel\n"
        "@kernel\ndef largest(values):\n    return values[argmax(values)]\n"
    )
    for is_compiled in (True, False):
        largest = runpy.run_path(str(tmp_path / "module.py"))["largest"]
        assert largest(np.array([3, 9, 4])) == 9
        assert bool(largest._callee.overloads) == is_compiled


def test_a_damaged_cache_file_is_replaced(run_caller, tmp_path):
    run_caller()
    for path in tmp_path.glob("__pycache__/*.nbc"):
        path.write_bytes(path.read_bytes()[:-100])
    assert [run_caller(), run_caller()] == [(1111, False), (1111, True)]


@pytest.mark.parametrize("method", ["read_bytes", "write_bytes", "replace"])
def test_a_cache_file_in_use_stops_nothing(run_caller, tmp_path, monkeypatch, method):
    def in_use(*_):
        raise PermissionError(13, "The file is being used by another process")

    monkeypatch.setattr(Path, method, in_use)
    assert [run_caller(), run_caller()] == [(1111, False), (1111, False)]
    assert {path.suffix for path in tmp_path.glob("__pycache__/*")} <= {".nbc"}


def test_a_program_can_compile_its_own_functions():
    assert numba.njit(eval("lambda x: x + 1", {}))(1) == 2


def test_constant_arguments_share_one_compilation(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    more = "@kernel\ndef caller(x):\n    return twice(1) + twice(2) + twice(x)\n"
    (tmp_path / "module.py").write_text(SOURCE + more)
    module = runpy.run_path(str(tmp_path / "module.py"))
    assert module["caller"](3) == 12 and len(module["twice"]._callee.overloads) == 1
    assert module["twice"](4) == 8


@given(st.lists(st.integers(0, 9), min_size=1))
def test_argmax_equals_numpys(values):
    assert compiler.argmax(np.array(values)) == np.argmax(values)


@given(st.lists(st.integers(0, 9)), st.integers(-1, 10))
def test_bisect_equals_numpys(values, value):
    ordered = np.array(sorted(values), np.int64)
    assert compiler.bisect(ordered, 0, len(values), value) == ordered.searchsorted(value)
