"""How kernels are compiled, and the array type that they take."""

import logging
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import CompileResultCacheImpl, FunctionCache, NullCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic
from numpy.typing import NDArray

Array = NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Reducer(CompileResultCacheImpl):  # type: ignore[misc]
    def reduce(self, compiled: Any) -> Any:
        """Loading an environment imports its module, so those that hold nothing are left out."""
        *parts, environments = super().reduce(compiled)
        return *parts, tuple(each for each in environments if each.consts)


class _Files(FunctionCache):  # type: ignore[misc]
    """Numba's cache, which then imports neither its compiler nor SciPy to load a kernel."""

    _impl_class = _Reducer

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        return self._load_overload(signature, context)


class _Cache(NullCache):  # type: ignore[misc]
    """Looks for its folder only when the kernel is first called, and explains the wait, once."""

    told = False

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    @cached_property
    def _files(self) -> Any:
        """Beside the source, or else in the home folder. Neither may be writable."""
        try:
            return _Files(self._function)
        except RuntimeError:
            return None

    def load_overload(self, signature: Any, context: Any) -> Any:
        compiled = self._files and self._files.load_overload(signature, context)
        if compiled is None and not _Cache.told:
            _Cache.told, when = True, "This happens once per install."
            when = when if self._files else "Set NUMBA_CACHE_DIR to a writable folder to keep them."
            logging.getLogger(__name__).info("Compiling kernels. %s", when)
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._files:
            self._files.save_overload(signature, compiled)


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled = numba.njit(**options)(function)
    compiled._cache = _Cache(function)
    return compiled


def kernel(function: _Function) -> _Function:
    """Compile on first use and cache on disk. Kernels release the GIL.

    Numba notices a change only in the kernel's own file, so after editing a kernel that another
    file calls, delete the `__pycache__` folders.
    """
    return cast(_Function, _compile(function))


def inner(function: _Function) -> _Function:
    """A kernel that allocates nothing, for inner loops.

    It skips Numba's reference counting, which costs an atomic operation per array per call.
    """
    return cast(_Function, _compile(function, _nrt=False))


def inline(function: _Function) -> _Function:
    """An `inner` kernel that becomes part of its caller, whose loop can then be vectorized."""
    return cast(_Function, _compile(function, _nrt=False, forceinline=True))


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel: have the processor start to load `array[index]`, which need not exist."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        place = context.cast(builder, arguments[1], index, numba.int64)
        address = builder.bitcast(builder.gep(data, [place]), cgutils.voidptr_t)
        values = [address, *map(cgutils.int32_t, (0, 3, 1))]  # to read, to keep, of data
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), values
        )

    return numba.void(array, index), generate


@inline
def bisect(values: Array, low: int, high: int, value: Any) -> int:
    """The first place from `low` to `high` whose value is not below `value`.

    It does not branch on the values, since a processor would guess half of those branches wrong.
    """
    first = np.int64(low)
    count = np.int64(high) - first
    while count > 0:
        half = count >> 1
        first += count - half & -np.int64(values[np.uint64(first + half)] < value)
        count = half
    return int(first)
