import logging
import runpy
import subprocess
import sys

import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numba.core import caching

from lipisearch import kernel

SOURCE = """
import numpy as np
from lipisearch.kernel import kernel

@kernel
def twice(x):
    return np.full(2, x).sum()
"""


def test_kernels_run_where_no_cache_can_be_written(tmp_path, monkeypatch, caplog):
    def refuse(self):
        raise PermissionError

    # Permission bits do not stop root.
    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    monkeypatch.setattr(kernel._Cache, "told", False)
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


def test_a_program_can_compile_its_own_functions():
    assert numba.njit(eval("lambda x: x + 1", {}))(1) == 2


@given(st.lists(st.integers(0, 9)), st.integers(-1, 10))
def test_bisect_equals_numpys(values, value):
    ordered = np.array(sorted(values), np.int64)
    assert kernel.bisect(ordered, 0, len(values), value) == ordered.searchsorted(value)
