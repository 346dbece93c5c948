"""On a first run, has a second process compile the last stages of the bake while this one compiles the first."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_SCRIPT = """import sys
sys.path.insert(0, sys.argv[1])
from navbake.precompile.late_stages import compile_late_stages
compile_late_stages()"""


@contextmanager
def compiling_in_parallel() -> Iterator[None]:
    """The two processes share only the kernel cache. If the second fails or is late, this one compiles it all."""
    from navbake.jit.cache import awaits_kernels
    from navbake.support.threads import usable_cores

    other = _start() if awaits_kernels("baker.heightfield.rasterize") and usable_cores() > 1 else None
    try:
        yield
    finally:
        if other:
            other.kill()
            other.wait()


def _start() -> subprocess.Popen[bytes] | None:
    command, quiet = [sys.executable, "-P", "-c", _SCRIPT, str(Path(__file__).parents[2])], subprocess.DEVNULL
    try:
        return subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
    except OSError:
        return None
