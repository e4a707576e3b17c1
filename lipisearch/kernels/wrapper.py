"""The function through which Python calls a kernel: it converts the arguments and the result.

Numba's own allocates a reference count for each array that it is given, and unpickles a class for
each one that it returns. This one borrows the arrays, since the caller holds them until it returns.
So it is quicker both to compile and to run, and the kernel has fewer references to count.
"""

from typing import Any

from llvmlite import ir
from numba import _dynfunc, types
from numba.core import cgutils
from numba.np.numpy_support import as_dtype

from lipisearch.kernels.substitutes import array_value

_OBJECT = cgutils.voidptr_t
_ARRAY_FIELDS = ir.LiteralStructType(
    [_OBJECT, cgutils.int32_t, cgutils.intp_t.as_pointer(), cgutils.intp_t.as_pointer()]
)
"""How NumPy's `PyArrayObject` goes on after Python's header: data, ndim, shape and strides."""
_PLAIN = types.Number, types.Boolean, types.NoneType


class Wrapper:
    """`module` defines the wrapper as `name`. Its environment must hold `constants`."""

    def __init__(self, context: Any, kernel: Any, name: str) -> None:
        """`kernel` is Numba's descriptor of the function."""
        self._context = context = context.subtarget(enable_nrt=True)
        self.module, self.constants = context.create_module("wrapper"), list[object]()
        function = ir.Function(self.module, ir.FunctionType(_OBJECT, [_OBJECT] * 3), name)
        self._builder = builder = ir.IRBuilder(function.append_basic_block())
        self._python = python = context.get_python_api(builder)
        self._closure, self._arguments, _ = function.args

        arguments = self._unboxed_items(kernel.argtypes, self._arguments)
        with builder.if_then(python.c_api_error(), likely=False):  # such as too large an integer
            builder.ret(python.get_null_object())
        callee, thread = context.declare_function(self.module, kernel), python.save_thread()
        status, result = context.call_conv.call_function(
            builder, callee, kernel.restype, kernel.argtypes, arguments, attrs=("noinline",)
        )
        python.restore_thread(thread)
        with builder.if_then(status.is_error, likely=False):
            context.call_conv.raise_error(builder, python, status)
            builder.ret(python.get_null_object())
        builder.ret(self._boxed(kernel.restype, result))

    def _unboxed_items(self, kinds: Any, items: Any) -> list[Any]:
        return [self._unboxed(x, self._python.tuple_getitem(items, i)) for i, x in enumerate(kinds)]

    def _unboxed(self, kind: Any, value: Any) -> Any:
        """Numba's dispatcher has checked that the value is of this kind."""
        context, builder = self._context, self._builder
        if isinstance(kind, types.Omitted):
            return None
        if isinstance(kind, types.BaseTuple):
            return context.make_tuple(builder, kind, self._unboxed_items(kind, value))
        if isinstance(kind, _PLAIN):
            return self._python.to_native_value(kind, value).value
        if isinstance(kind, types.Record):
            record = self._python.to_native_value(kind, value)
            record.cleanup()  # gives up the reference, so that the record is borrowed too
            return record.value
        if not isinstance(kind, types.Array):
            raise TypeError(
                f"a kernel takes numbers, records, arrays and tuples of them, not {kind}"
            )
        fields = cgutils.pointer_add(builder, value, object.__basicsize__)
        fields = builder.load(builder.bitcast(fields, _ARRAY_FIELDS.as_pointer()))
        data, _, *sizes = cgutils.unpack_tuple(builder, fields, 4)
        shape, strides = (
            [builder.load(cgutils.gep(builder, each, i)) for i in range(kind.ndim)]
            for each in sizes
        )
        data = builder.bitcast(data, context.get_data_type(kind.dtype).as_pointer())
        return array_value(context, builder, kind, data, shape, strides, parent=value)

    def _boxed(self, kind: Any, value: Any) -> Any:
        """A new reference to the value as an object. The kernel's own reference is given up."""
        builder, python = self._builder, self._python
        if isinstance(kind, types.Array):
            return self._boxed_array(kind, value)
        if isinstance(kind, _PLAIN):
            return python.from_native_return(kind, value, None)
        if not isinstance(kind, types.BaseTuple):
            raise TypeError(f"a kernel returns numbers, arrays and tuples of them, not {kind}")
        items = python.tuple_new(len(kind))
        for i, each in enumerate(kind):
            python.tuple_setitem(items, i, self._boxed(each, builder.extract_value(value, i)))
        if not isinstance(kind, types.BaseNamedTuple):
            return items
        named = python.call(self._constant(kind.instance_class), items)
        python.decref(items)
        return named

    def _boxed_array(self, kind: Any, value: Any) -> Any:
        context, builder, python = self._context, self._builder, self._python
        array = context.make_array(kind)(context, builder, value)
        # Borrowed memory, such as a slice of an argument, must keep the arguments alive.
        with builder.if_then(cgutils.is_null(builder, array.meminfo), likely=False):
            array.meminfo = python.nrt_meminfo_new_from_pyobject(_OBJECT(None), self._arguments)
        arguments = [
            builder.bitcast(array._getpointer(), _OBJECT),
            self._constant(kind.box_type),
            *map(cgutils.int32_t, (kind.ndim, int(kind.mutable))),
            self._constant(as_dtype(kind.dtype)),
        ]
        signature = ir.FunctionType(_OBJECT, [each.type for each in arguments])
        name = "NRT_adapt_ndarray_to_python_acqref"
        boxed = builder.call(
            cgutils.get_or_insert_function(self.module, signature, name), arguments
        )
        context.nrt.decref(builder, types.MemInfoPointer(types.voidptr), array.meminfo)
        return boxed

    def _constant(self, value: object) -> Any:
        """A borrowed reference to an object, by way of the function's environment."""
        builder, offset = self._builder, _dynfunc._impl_info["offsetof_closure_body"]
        address = cgutils.pointer_add(builder, self._closure, offset, _OBJECT.as_pointer())
        constants = self._context.get_env_body(builder, builder.load(address)).consts
        self.constants.append(value)
        return self._python.list_getitem(constants, cgutils.intp_t(len(self.constants) - 1))
