"""From LLVM's code for a kernel to machine code.

Numba optimizes every function and makes machine code of it, and then does both again in each of its
callers. Here that is done only for a kernel that Python calls, with all its callees linked in.
"""

from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import CPUCodeLibrary
from numba.core.runtime import rtsys


class Library(CPUCodeLibrary):  # type: ignore[misc]
    """LLVM's code for one function, which is not yet linked, optimized or loaded."""

    def _optimize_functions(self, module: Any) -> None:
        pass

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """A new module with the function and all that it calls."""
        ours, numbas = [self], list[Any]()
        for caller in ours:
            for callee in caller._linking_libraries:
                if callee not in (found := ours if isinstance(callee, Library) else numbas):
                    found.append(callee)
        module = self._final_module.clone()
        for library in ours[1:]:
            module.link_in(library._final_module, preserve=True)
        for library in numbas:  # last, since these give only what has been called by then
            module.link_in(library._get_module_for_linking(), preserve=True)
        for function in module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = llvm.Linkage.linkonce_odr
        return module


def machine_code(wrapper: Any, entry: str, kernel: Library) -> tuple[bytes, bool]:
    """An object file that exports only the function `entry` of the module `wrapper`; and whether
    other processes can use it, which they cannot if it holds an address of this one."""
    codegen = kernel.codegen
    library = Library(codegen, entry)
    library.add_ir_module(wrapper)
    library.add_linking_library(kernel)
    library.add_linking_library(rtsys.library)
    module = library._get_module_for_linking()
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration:
            value.linkage = llvm.Linkage.external if value.name == entry else llvm.Linkage.internal
    passes, builder = codegen._module_pass_manager()
    passes.run(module, builder)
    # Only after the passes, which drop the unused address that Numba notes for each callee.
    has_address = any(x.name.startswith("numba.dynamic.globals") for x in module.global_variables)
    return bytes(codegen._tm.emit_object(module)), not has_address
