"""Has numba optimize each kernel together with its helpers, once, and as one unit.

Left alone, it would optimize and assemble every helper by itself, and again within each of its callers.
This package reaches into numba's compiler, which is why `pyproject.toml` bounds numba's version.
"""

import contextlib
import gc
from collections.abc import Iterator
from typing import Any

from llvmlite.binding import Linkage
from numba import _dynfunc
from numba.core import codegen, compiler, typed_passes

from navbake.jit.lowering import ShortLowering

_MANGLED = "_ZN"
"""How the name of a compiled Python function starts. Reference counting and the math library are named otherwise."""


class _Library(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _HelperLibrary(_Library):
    """Holds a helper as it was written. It never becomes machine code."""

    def finalize(self) -> None:
        self._finalized = True


class _KernelLibrary(_Library):
    def finalize(self) -> None:
        self._exported = {function.name for function in self._final_module.functions if not function.is_declaration}
        needed = self._linking_libraries
        for library in needed:
            if isinstance(library, _HelperLibrary):
                needed.extend([each for each in library._linking_libraries if each not in needed])
        super().finalize()

    def _optimize_final_module(self) -> None:
        # LLVM may drop the unused arguments of a function that is internal, and need not keep one that it inlines.
        for function in self._final_module.functions:
            if function.name.startswith(_MANGLED) and not (function.is_declaration or function.name in self._exported):
                function.linkage = Linkage.internal
        passes, builder = self._codegen._module_pass_manager(opt=2, loop_vectorize=False)
        passes.run(self._final_module, builder)


class _Flags(compiler.Flags):
    """Typing looks the flags up for every overload that it tries. numba's own comparison is a tenth of a compile."""

    __slots__ = ()

    def __hash__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Flags) and self._values == other._values


class KernelCompiler(compiler.Compiler):
    library: type[_Library] = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.flags = _Flags(self.state.flags)
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with _collector_paused():
            return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        usual = typed_passes.NativeLowering
        pipeline.passes = [(ShortLowering if step is usual else step, text) for step, text in pipeline.passes]
        pipeline.finalize()
        return [pipeline]


class HelperCompiler(KernelCompiler):
    library = _HelperLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.targetctx = self.state.targetctx.subtarget(get_executable=_name_only)
        return super().compile_extra(function)


def _name_only(library: Any, description: Any, environment: Any) -> Any:
    """numba knows a compiled function by the object that Python would call it through."""
    return _dynfunc.make_function(description.lookup_module(), description.qualname, "", 0, environment, (library,))


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """A compile makes millions of objects that live until it ends, and the garbage collector would scan them all."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()
