"""Keeping compiled kernels on disk, each under a digest of all that went into it.

Numba's own cache looks only at the date of the kernel's file. But the machine code also holds the
kernels that it calls and the constants that it reads, which an upgrade may change in other files.
"""

import glob
import pickle
import sys
import uuid
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import CompileResultCacheImpl
from numba.core.serialize import dumps
from xxhash import xxh3_64_digest, xxh3_64_hexdigest

_LIBRARIES = ("llvmlite", "math", "numba", "numpy")
"""The digest has the versions of these libraries, instead of their code."""
_VERSIONS = sys.version, llvmlite.__version__, numba.__version__, np.__version__
_COMPILER = "dispatch", "linking", "pipeline", "substitutes", "wrapper"
"""The modules of this package that shape the code of every kernel."""
_CHECKSUM_BYTES = 8


class KernelCache:
    """One file for each signature of a kernel, so that processes need no lock.

    A file that cannot be read or written, as when Windows has it in use, only costs a compilation.
    """

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    @cached_property
    def folder(self) -> Path | None:
        """The one that Numba would pick, or None if none is writable."""
        try:
            return Path(CompileResultCacheImpl(self._kernel.py_func).locator.get_cache_path())
        except RuntimeError:
            return None

    @cached_property
    def _name(self) -> str:
        function = self._kernel.py_func
        module = Path(function.__code__.co_filename).stem
        return f"{module}.{function.__name__}.{sys.implementation.cache_tag}"

    @cached_property
    def _version(self) -> str:
        return _digest([_compiler(), _described(self._kernel), _with_callees(self._kernel.py_func)])

    def key(self, arguments: Any) -> str:
        """A name for the code that takes these types of arguments, on this processor."""
        processor = self._kernel.targetctx.codegen().magic_tuple()
        variant = _digest([processor, list(map(_described_type, arguments))])
        return f"{self._name}.{self._version}.{variant}"

    def load(self, key: str) -> Any:
        """What was saved under the key, or None."""
        if self.folder:
            with suppress(OSError):
                stored = (self.folder / f"{key}.nbc").read_bytes()
                checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
                if checksum == xxh3_64_digest(content):
                    return pickle.loads(content)
        return None

    def save(self, key: str, value: object) -> None:
        if not self.folder:
            return
        content, pending = dumps(value), self.folder / f"{key}.{uuid.uuid4().hex[:8]}"
        with suppress(OSError):
            try:
                pending.write_bytes(xxh3_64_digest(content) + content)
                pending.replace(self.folder / f"{key}.nbc")
            finally:
                pending.unlink(missing_ok=True)
            for other in self.folder.glob(f"{glob.escape(self._name)}.*"):
                if self._version not in other.name:
                    other.unlink()


@cache
def _compiler() -> str:
    """A digest of the way in which kernels are compiled."""
    sources = [Path(__file__).with_name(f"{x}.py").read_bytes() for x in _COMPILER]
    return _digest([_VERSIONS, list(map(xxh3_64_hexdigest, sources))])


def _digest(description: object) -> str:
    return xxh3_64_hexdigest(repr(description).encode())


def _described_type(kind: Any) -> object:
    """Numba's name for a named tuple lacks its fields' names, though their order is compiled in."""
    if isinstance(kind, numba.types.BaseTuple):
        return str(kind), getattr(kind, "fields", ()), list(map(_described_type, kind))
    return str(kind)


def _described(value: Any) -> object:
    """What a value contributes to the machine code of a kernel that uses it."""
    if isinstance(value, np.ndarray):
        return value.dtype.descr, value.shape, xxh3_64_hexdigest(value.tobytes())
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, value.co_argcount, _described(value.co_consts)
    if isinstance(value, tuple):
        return getattr(value, "_fields", ()), list(map(_described, value))
    if isinstance(value, type):
        fields = getattr(value, "_fields", ()), getattr(value, "_field_defaults", {})
        return value.__module__, value.__qualname__, fields
    if isinstance(value, ModuleType):
        return value.__name__
    if function := _function_of(value):
        options = sorted(getattr(value, "targetoptions", {}).items())
        return function.__module__, function.__qualname__, options
    return repr(value)


def _function_of(value: Any) -> FunctionType | None:
    """The Python function of a kernel or an intrinsic."""
    function = getattr(value, "__wrapped__", value)
    return function if isinstance(function, FunctionType) else None


def _with_callees(function: FunctionType) -> list[str]:
    """A digest of the function, and of each one that it may call, however indirectly."""
    functions = [function]
    for caller in functions:
        functions += [callee for callee in _inspected(caller)[1] if callee not in functions]
    return [_inspected(each)[0] for each in functions]


@cache
def _inspected(function: FunctionType) -> tuple[str, list[FunctionType]]:
    """A digest of its code and of the values that it names; and the functions among those."""
    if function.__module__.partition(".")[0] in _LIBRARIES:
        return "", []
    names = list(dict.fromkeys(_names(function.__code__)))
    used = [cell.cell_contents for cell in function.__closure__ or ()]
    used += _named(names, function.__globals__)
    for module in [value for value in used if isinstance(value, ModuleType)]:
        if module.__name__.partition(".")[0] not in _LIBRARIES:
            used += _named(names, vars(module))
    digest = _digest(_described((function.__code__, function.__defaults__, *used)))
    return digest, list(filter(None, map(_function_of, used)))


def _named(names: list[str], namespace: dict[str, Any]) -> list[Any]:
    return [namespace[name] for name in names if name in namespace]


def _names(code: CodeType) -> Iterator[str]:
    """The globals and attributes that the code and its inner functions use."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
