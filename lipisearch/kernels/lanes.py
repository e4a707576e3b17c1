"""Vectors for kernels: `LANES` 32-bit integers that stay in the processor's vector registers.

The compiler vectorizes plain loops too, but then keeps a loop's variables in memory, and waits for
them at every step. Vectors have the operators `+ - & | ^ << >> <`, lane by lane. Either side may
be a plain integer, `>>` shifts zeros in, and `<` gives a mask for `where`.

    least = filled(1 << 30)
    for row in range(len(table)):  # each has `LANES` columns
        least = minimum(least, load(table, row) + row)
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
Lanes = Any
_VECTOR = ir.VectorType(cgutils.int32_t, LANES)
_INSTRUCTIONS = {
    operator.add: "add",
    operator.sub: "sub",
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
    operator.lshift: "shl",
    operator.rshift: "lshr",
}


class _LanesType(numba.types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType(f"{LANES} lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _vectors(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """The arguments, with each integer repeated in all lanes."""

    def vector(value: Any, kind: Any) -> Any:
        if kind == _LANES:
            return value
        value, zeros = context.cast(builder, value, kind, numba.int32), _VECTOR(None)
        first = builder.insert_element(zeros, value, cgutils.int32_t(0))
        return builder.shuffle_vector(first, zeros, zeros)

    return list(map(vector, arguments, signature.args))


def _define(function: Callable[..., Any]) -> None:
    def result_type(left: Any, right: Any) -> Any:
        return _LANES if _LANES in (left, right) else None

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        sides = _vectors(context, builder, *call)
        if function is operator.lt:
            return builder.sext(builder.icmp_signed("<", *sides), _VECTOR)
        return getattr(builder, _INSTRUCTIONS[function])(*sides)

    type_callable(function)(lambda _: result_type)
    integer = numba.types.Integer
    for sides in (_LanesType, _LanesType), (_LanesType, integer), (integer, _LanesType):
        lower_builtin(function, *sides)(generate)


for _function in (*_INSTRUCTIONS, operator.lt):
    _define(_function)


@intrinsic  # type: ignore[untyped-decorator]
def filled(_: Any, value: Any) -> Any:
    """An integer in every lane."""
    return _LANES(value), lambda *call: _vectors(*call)[0]


@intrinsic  # type: ignore[untyped-decorator]
def minimum(_: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, *call: Any) -> Any:
        sides = _vectors(context, builder, *call)
        return builder.select(builder.icmp_signed("<", *sides), *sides)

    return _LANES(left, right), generate


@intrinsic  # type: ignore[untyped-decorator]
def where(_: Any, mask: Any, chosen: Any, other: Any) -> Any:
    """As in NumPy."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        flags, *sides = _vectors(context, builder, *call)
        return builder.select(builder.icmp_signed("!=", flags, _VECTOR(None)), *sides)

    return _LANES(mask, chosen, other), generate


def _row(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of a table's row, as a vector of the table's integers."""
    table, index = signature.args[:2]
    data = context.make_array(table)(context, builder, arguments[0]).data
    rows = builder.bitcast(
        data, ir.VectorType(ir.IntType(table.dtype.bitwidth), LANES).as_pointer()
    )
    return builder.gep(rows, [context.cast(builder, arguments[1], index, numba.int64)])


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, table: Any, row: Any) -> Any:
    """A row of a contiguous table with `LANES` columns. Narrower integers are widened."""

    def generate(context: Any, builder: Any, *call: Any) -> Any:
        vector = builder.load(_row(context, builder, *call), align=1)
        return (builder.sext if table.dtype.signed else builder.zext)(vector, _VECTOR)

    return (_LANES(table, row), generate) if table.layout == "C" else None


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, table: Any, row: Any, vector: Any) -> Any:
    """Write a row of a contiguous int32 table. `vector` may be an integer."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        value = _vectors(context, builder, numba.void(vector), arguments[2:])[0]
        builder.store(value, _row(context, builder, signature, arguments), align=1)

    is_fit = table.layout == "C" and table.dtype == numba.int32
    return (numba.void(table, row, vector), generate) if is_fit else None
