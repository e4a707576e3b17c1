"""Finding the code for a call of a kernel: in memory, on disk, or by compiling it."""

from functools import cache, cached_property
from typing import Any

import llvmlite.binding as llvm
from numba import _dynfunc, types
from numba.core.compiler import compile_result
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import _nrt_python

from lipisearch.kernels.disk_cache import KernelCache
from lipisearch.kernels.garbage import collecting_rarely
from lipisearch.kernels.progress import CompilerProgress

progress = CompilerProgress()


class _Callee(CPUDispatcher):  # type: ignore[misc]
    """A kernel as other kernels call it: LLVM's code, to be linked into theirs."""

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Numba would compile it anew for each constant argument, even a count that starts at 0."""
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)

    def add_overload(self, compiled: Any) -> None:
        """Numba knows a function by its machine code. This has none, so its descriptor serves."""
        self.targetctx.insert_user_function(compiled.fndesc, compiled.fndesc, [compiled.library])
        self.overloads[compiled.signature.args] = compiled._replace(entry_point=compiled.fndesc)


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """A kernel as Python calls it. Loading it imports neither Numba's compiler nor SciPy."""

    @cached_property
    def files(self) -> KernelCache:
        return KernelCache(self)

    @cached_property
    def _callee(self) -> _Callee:
        from lipisearch.kernels.pipeline import Pipeline

        options = self.targetoptions | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        return _Callee(self.py_func, {}, options, Pipeline)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._callee)

    @global_compiler_lock  # type: ignore[untyped-decorator]
    def compile(self, arguments: Any) -> Any:
        """Numba calls this with the arguments' types, when it has no code for them yet."""
        if arguments not in self.overloads:
            key = self.files.key(arguments)
            code, constants = self.files.load(key) or self._build(arguments, key)
            function, signature = self._load(key, code, constants), types.pyobject(*arguments)
            self.add_overload(
                compile_result(signature=signature, entry_point=function, objectmode=False)
            )
        return self.overloads[arguments].entry_point

    def _build(self, arguments: Any, key: str) -> tuple[bytes, list[object]]:
        """An object file with a function named `key`, and the Python objects that this needs."""
        from lipisearch.kernels.linking import machine_code
        from lipisearch.kernels.wrapper import Wrapper

        progress.starting(is_kept=bool(self.files.folder))
        with collecting_rarely():
            self._callee.compile(arguments)
            compiled = self._callee.overloads[arguments]
            wrapper = Wrapper(self.targetctx, compiled.fndesc, key)
            code, can_be_shared = machine_code(wrapper.module, key, compiled.library)
        if can_be_shared:
            self.files.save(key, (code, wrapper.constants))
        return code, wrapper.constants

    def _load(self, key: str, code: bytes, constants: list[object]) -> Any:
        _name_runtime()
        engine = self.targetctx.codegen()._engine._ee
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        environment = _dynfunc.Environment({})
        environment.consts.extend(constants)
        address = engine.get_function_address(key)
        return _dynfunc.make_function(_dynfunc, self.__name__, "", address, environment, ())


@cache
def _name_runtime() -> None:
    """Tell LLVM where Numba's allocator is. `rtsys.initialize` does too, but also runs LLVM."""
    for name, address in _nrt_python.c_helpers.items():
        llvm.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)
