"""Says which processors' machine code this process can run."""

import functools
import platform

import llvmlite
import llvmlite.binding
from numba.core.registry import cpu_target

_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
_BASELINE_FEATURES = ("cx16", "popcnt", "sahf", "sse3", "sse4.1", "sse4.2", "ssse3") if _IS_X86 else ()

BASELINE = "x86-64-v2" if _IS_X86 else "generic"
"""The processor that a wheel's kernels are for, by LLVM's name. Below x86-64-v2, `floor` would be a library call."""


@functools.cache
def runnable_processors() -> tuple[str, ...]:
    """First the one that numba compiles for, and then the baseline, if this machine has its instructions."""
    _, name, features = cpu_target.target_context.codegen().magic_tuple()
    processors = [(name, features), (BASELINE, "")] if _has_baseline() else [(name, features)]
    return tuple(f"{name} {features} llvmlite {llvmlite.__version__}" for name, features in processors)


def _has_baseline() -> bool:
    present = llvmlite.binding.get_host_cpu_features() if _IS_X86 else {}
    return all(present.get(feature) for feature in _BASELINE_FEATURES)
