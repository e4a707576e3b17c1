"""How kernels are compiled, and the array type that they take."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from lipisearch.kernels.dispatch import Kernel

Array = NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    return Kernel(function, {}, options | {"nopython": True, "error_model": "numpy"})


def kernel(function: _Function) -> _Function:
    """Compile on first use and cache on disk. Kernels release the GIL."""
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
        offset = context.cast(builder, arguments[1], index, numba.int64)
        address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
        values = [address, *map(cgutils.int32_t, (0, 3, 1))]  # to read, to keep, of data
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), values
        )

    return numba.void(array, index), generate


@inline
def argmax(values: Array) -> int:
    """As NumPy's, which is slow to compile."""
    best = 0
    for i in range(len(values)):
        best = i if values[i] > values[best] else best
    return best


@inline
def bisect(values: Array, low: int, high: int, value: Any) -> int:
    """`bisect.bisect_left`: the first index from `low` to `high` whose value is not below `value`.

    It does not branch on the values, since a processor would guess half of those branches wrong.
    """
    first = np.int64(low)
    count = np.int64(high) - first
    while count > 0:
        half = count >> 1
        first += count - half & -np.int64(values[np.uint64(first + half)] < value)
        count = half
    return int(first)
