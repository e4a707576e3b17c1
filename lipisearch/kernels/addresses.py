"""Handing a kernel the arrays of any number of segments, as a table of their addresses.

A call for each segment would cost more than the work in it, and a tuple of arrays would be compiled
anew for each length. An address does not keep its array alive, so the table's owner must.
"""

from typing import Any

import numba
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from lipisearch.kernels.compiler import Array


def address_of(array: Array) -> int:
    """Where a contiguous array starts. In a kernel, this is `array.ctypes.data`."""
    assert array.flags.c_contiguous
    return int(array.ctypes.data)


@intrinsic  # type: ignore[untyped-decorator]
def array_at(_: Any, address: Any, length: Any, dtype: Any) -> Any:
    """In a kernel: the read-only array of `length` items at an address, such as of `np.int32`.

    Unlike `numba.carray`, it takes an integer, and gives the same type as a stored array has.
    """
    kind = numba.types.Array(dtype.instance_type, 1, "C", readonly=True)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        array, item = context.make_array(kind)(context, builder), context.get_data_type(kind.dtype)
        size = context.get_constant(numba.intp, context.get_abi_sizeof(item))
        data = builder.inttoptr(arguments[0], item.as_pointer())
        populate_array(array, data, [arguments[1]], [size], size, None)
        return array._getvalue()

    return kind(numba.int64, numba.intp, dtype), generate
