"""The passes that turn a function's bytecode into LLVM IR.

They are the few of numba's that kernels need. The rest serve closures, comprehensions, `with`, exceptions with
arguments that are not constant, and the fusion of array expressions.

Many of numba's passes end by working out where each variable is live. Only `IRLegalization` uses that, to release
references.
"""

from typing import Any

from numba.core import ir_utils, ssa, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager, register_pass

from navbake.jit.patched.indexing import DirectIndexing
from navbake.jit.patched.operators import DirectOperators
from navbake.jit.patched.ranges import DirectRanges
from navbake.jit.patched.substitution import SubstitutionPass
from navbake.jit.patched.variables import DirectVariables


def make_pipeline(counts_references: bool) -> Any:
    pipeline = PassManager("nopython")
    for step in (
        untyped_passes.TranslateByteCode,
        untyped_passes.FixupArgs,
        SubstitutionPass,
        untyped_passes.DeadBranchPrune,
        untyped_passes.GenericRewrites,
        _SsaPass,
        typed_passes.NopythonTypeInference,
        _StripPhisPass,
        *([typed_passes.IRLegalization] if counts_references else []),
        _LoweringPass,
        typed_passes.NoPythonBackend,
    ):
        pipeline.add_pass(step, step.name())
    pipeline.finalize()
    return pipeline


@register_pass(mutates_CFG=False, analysis_only=False)
class _SsaPass(untyped_passes.ReconstructSSA):
    _name = "navbake_ssa"

    def run_pass(self, state: Any) -> bool:
        state.func_ir = _with_definitions(ssa.reconstruct_ssa(state.func_ir))
        return True


@register_pass(mutates_CFG=False, analysis_only=False)
class _StripPhisPass(typed_passes.PreLowerStripPhis):
    _name = "navbake_strip_phis"

    def run_pass(self, state: Any) -> bool:
        state.func_ir = _with_definitions(self._strip_phi_nodes(state.func_ir))
        return True


def _with_definitions(function: Any) -> Any:
    function._definitions = ir_utils.build_definitions(function.blocks)
    return function


class _Lowering(DirectIndexing, DirectOperators, DirectRanges, DirectVariables):
    """Each of these takes a short way for a common step, and leaves all others to numba."""


@register_pass(mutates_CFG=True, analysis_only=False)
class _LoweringPass(typed_passes.NativeLowering):
    _name = "navbake_lowering"
    lowering_class = _Lowering
