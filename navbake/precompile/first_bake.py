"""On a first run, has other processes compile the last stages of the bake while this one compiles the first."""

from contextlib import AbstractContextManager, closing, nullcontext

from navbake.baker.heightfield import rasterize
from navbake.jit import lacks_kernels
from navbake.precompile.workers import Workers, cache_fault
from navbake.support.threads import usable_cores


def compiling_in_parallel() -> AbstractContextManager[object]:
    if usable_cores() == 1 or not lacks_kernels(rasterize.__name__) or cache_fault():
        return nullcontext()
    from navbake.precompile.late_stages import LATE_STAGES

    return closing(Workers(LATE_STAGES, usable_cores() - 1))
