"""What kernels get in place of `np.empty`, `np.zeros`, `min`, `max` and `int`.

Numba writes these in Python, and compiles each anew for every mix of argument types. Here they are
a few instructions at the place of the call.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.typing.npydecl import parse_dtype, parse_shape
from numba.cpython.builtins import cast_int, do_minmax
from numba.extending import intrinsic

_NUMBERS = types.Integer, types.Float, types.Boolean


def _allocation(is_zeroed: bool) -> Any:
    def allocate(_: Any, shape: Any, dtype: Any = None) -> Any:
        is_default = dtype is None or isinstance(dtype, types.Omitted)
        item, ndim = types.float64 if is_default else parse_dtype(dtype), parse_shape(shape)
        if item is None or ndim is None:
            return None
        kind = types.Array(item, ndim, "C")

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            if isinstance(shape, types.Integer):
                given = [(arguments[0], shape)]
            else:
                given = list(zip(cgutils.unpack_tuple(builder, arguments[0]), shape, strict=True))
            lengths = [context.cast(builder, *each, types.intp) for each in given]
            return _new_array(context, builder, kind, lengths, is_zeroed)

        return kind(shape, types.Omitted(None) if is_default else dtype), generate

    return intrinsic(allocate)


def _new_array(context: Any, builder: Any, kind: Any, lengths: list[Any], is_zeroed: bool) -> Any:
    item = context.get_data_type(kind.dtype)
    size = cgutils.intp_t(context.get_abi_sizeof(item))
    strides, is_wrong = list[Any](), cgutils.false_bit
    for length in reversed(lengths):
        strides.insert(0, size)
        size, overflows = cgutils.unpack_tuple(builder, builder.smul_with_overflow(size, length))
        is_negative = builder.icmp_signed("<", length, length.type(0))
        is_wrong = builder.or_(is_wrong, builder.or_(overflows, is_negative))
    with builder.if_then(is_wrong, likely=False):
        context.call_conv.return_user_exc(builder, ValueError, ("no array has this shape",))
    alignment = context.get_preferred_array_alignment(kind.dtype)
    meminfo = context.nrt.meminfo_alloc_aligned(builder, size, alignment)
    data = context.nrt.meminfo_data(builder, meminfo)
    if is_zeroed:
        cgutils.memset(builder, data, size, 0)
    data = builder.bitcast(data, item.as_pointer())
    return array_value(context, builder, kind, data, lengths, strides, meminfo=meminfo)


def array_value(
    context: Any, builder: Any, kind: Any, data: Any, shape: Any, strides: Any, **owner: Any
) -> Any:
    """Numba's form of an array. The `owner` of its memory is a `meminfo` or a `parent`."""
    count = cgutils.intp_t(1)
    for length in shape:
        count = builder.mul(count, length, flags=["nsw"])
    fields = owner | {
        "nitems": count,
        "itemsize": cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype))),
        "data": data,
        "shape": cgutils.pack_array(builder, shape, cgutils.intp_t),
        "strides": cgutils.pack_array(builder, strides, cgutils.intp_t),
    }
    model, array = context.data_model_manager[kind], context.get_constant_null(kind)
    for name, value in fields.items():
        array = model.set(builder, array, value, name)
    return array


def _choice(is_better: Callable[[Any, Any], Any]) -> Any:
    def choose(typing: Any, first: Any, second: Any) -> Any:
        if not (isinstance(first, _NUMBERS) and isinstance(second, _NUMBERS)):
            return None

        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            return do_minmax(context, builder, (first, second), arguments, is_better)

        return typing.unify_types(first, second)(first, second), generate

    return intrinsic(choose)


_empty, _zeros = _allocation(is_zeroed=False), _allocation(is_zeroed=True)
SUBSTITUTES = {
    (np.empty, 1): _empty,
    (np.empty, 2): _empty,
    (np.zeros, 1): _zeros,
    (np.zeros, 2): _zeros,
    (min, 2): _choice(operator.lt),
    (max, 2): _choice(operator.gt),
    (int, 1): cast_int,
}
"""By the function, and the number of its arguments."""
