"""Has numba optimize each kernel together with its helpers, once, and as one unit.

Left alone, it would optimize and assemble every helper by itself, and again within each of its callers.
"""

from typing import Any

from llvmlite.binding import Linkage
from numba import _dynfunc
from numba.core import codegen, compiler

from navbake.jit.patched.cpython import run_compiler
from navbake.jit.patched.operators import OperatorCachingContext
from navbake.jit.patched.passes import make_pipeline

_MANGLED = "_ZN"
"""How the name of a compiled Python function starts. Reference counting and the math library are named otherwise."""


class _UnoptimizedLibrary(codegen.JITCodeLibrary):
    """Skips the optimization of each function by itself."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _HelperLibrary(_UnoptimizedLibrary):
    """Holds a helper's unoptimized LLVM IR, for kernels to link. It never becomes machine code by itself."""

    def finalize(self) -> None:
        self._finalized = True


class _KernelLibrary(_UnoptimizedLibrary):
    """Links a kernel with every helper that it calls, directly or not, and optimizes the whole at -O2."""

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


class _CompilerFlags(compiler.Flags):
    """Flags that compare quickly. Typing compares them for each overload, which took a tenth of a compile."""

    __slots__ = ()

    def __hash__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _CompilerFlags) and self._values == other._values


class KernelCompiler(compiler.Compiler):
    """numba's compiler, with navbake's code library and passes."""

    library: type[_UnoptimizedLibrary] = _KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.flags = _CompilerFlags(self.state.flags)
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        self.state.typingctx = OperatorCachingContext(self.state.typingctx)
        return run_compiler(super().compile_extra, function)

    def define_pipelines(self) -> list[Any]:
        return [make_pipeline(counts_references=self.state.flags.nrt)]


class HelperCompiler(KernelCompiler):
    library = _HelperLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.targetctx = self.state.targetctx.subtarget(get_executable=_stub_entry_point)
        return super().compile_extra(function)


def _stub_entry_point(library: Any, description: Any, environment: Any) -> Any:
    """An entry point with no code behind it. numba needs one as the key of a compiled function."""
    return _dynfunc.make_function(description.lookup_module(), description.qualname, "", 0, environment, (library,))
