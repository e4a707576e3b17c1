"""Numba's compiler, with the substitutes, and stopping short of machine code."""

from types import ModuleType
from typing import Any

from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions, get_definition, guard
from numba.core.untyped_passes import IRProcessing

from lipisearch.kernels.linking import Library
from lipisearch.kernels.substitutes import SUBSTITUTES


@register_pass(mutates_CFG=False, analysis_only=False)
class _Substitute(FunctionPass):  # type: ignore[misc]
    _name = "lipisearch_substitute"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        function = state.func_ir
        for block in function.blocks.values():
            for statement in list(block.find_insts(ir.Assign)):
                call = statement.value
                if getattr(call, "op", None) != "call" or call.kws or call.vararg:
                    continue
                if substitute := SUBSTITUTES.get((_global(function, call.func), len(call.args))):
                    call.func = block.scope.make_temp(call.loc)
                    value = ir.Global(substitute.__name__, substitute, call.loc)
                    block.body.insert(
                        block.body.index(statement), ir.Assign(value, call.func, call.loc)
                    )
        function._definitions = build_definitions(function.blocks)
        return True


def _global(function: Any, variable: Any) -> object:
    """What a variable holds, if that is a global or a module's attribute."""
    definition = guard(get_definition, function, variable)
    if getattr(definition, "op", None) == "getattr":
        owner = _global(function, definition.value)
        return getattr(owner, definition.attr, None) if isinstance(owner, ModuleType) else None
    return definition.value if isinstance(definition, ir.Global) else None


class Pipeline(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.flags.no_compile = True
        state.library = Library(state.targetctx.codegen(), state.func_id.func_qualname)
        passes = DefaultPassBuilder.define_nopython_pipeline(state)
        passes.add_pass_after(_Substitute, IRProcessing)
        passes.finalize()
        return [passes]
