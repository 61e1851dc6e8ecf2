"""numba's compiler, less the work that it would do twice.

numba optimises each function and makes machine code of it, and then does both again inside every
caller. It also compiles a function anew for each constant, and each width of integer, that it gets.

Avoiding that needs numba's private methods. Each use must save 15% of a first compile, in CPU time
for `compile examples/adder.hdl` with an empty NUMBA_CACHE_DIR. The twins save about 30%, of which
their library gives 25 points, and widening integers saves about 20%.
"""

from __future__ import annotations

import gc
from collections.abc import Callable
from typing import Any

from numba.core import codegen, compiler, registry
from numba.core.types.misc import unliteral
from numba.core.types.scalars import Integer


class Kernel(registry.CPUDispatcher):
    """What Python calls. Other kernels get a twin, whose code is only linked into theirs."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]):
        super().__init__(function, targetoptions=options, pipeline_class=_Compiler)
        inner = options | {"no_cpython_wrapper": True}
        self._twin = _Twin(function, targetoptions=inner, pipeline_class=_Compiler)

    @property
    def _numba_type_(self) -> Any:
        return self._twin._numba_type_

    def compile(self, sig: Any) -> Any:
        collecting = gc.isenabled()
        gc.disable()  # compiling makes millions of objects, and a collection finds few to free
        try:
            return super().compile(sig)
        finally:
            if collecting:
                gc.enable()


class _Twin(registry.CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(_widened, args)), kws)


def _widened(kind: Any) -> Any:
    """Arithmetic widens signed integers anyway."""
    kind = unliteral(kind)
    is_signed = isinstance(kind, Integer) and vars(kind)["signed"]  # absent from numba's stubs
    return Integer("int64") if is_signed else kind


class _Compiler(compiler.Compiler):
    def define_pipelines(self) -> Any:
        state = self.state
        if state.flags.no_cpython_wrapper:
            state.library = _LinkedLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
            state.library.enable_object_caching()
        return super().define_pipelines()


class _LinkedLibrary(codegen.JITCodeLibrary):
    """Never optimised or run by itself, so it has no addresses and no environment to set."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        return self if self._finalized else self._codegen

    def set_env(self, name: str, environment: Any) -> None:
        pass
