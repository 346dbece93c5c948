"""A process that dies while it saves, with no chance to clean up."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import navbake as nb

VERSION_1 = Path(__file__).with_name("version1.nav")

# The system kills a process that writes past its limit on file size, so it dies at the very byte that we choose.
SCRIPT = """
import resource, signal, sys
import navbake as nb

source, target, size = sys.argv[1:]
mesh = nb.load(source)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (int(size), int(size)))
mesh.save(target)
"""


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX limits and signals")
@pytest.mark.parametrize("size", [30, VERSION_1.stat().st_size - 1])
def test_the_old_file_stays_whole(tmp_path, size):
    target = tmp_path / "mesh.nav"
    nb.NavMesh.from_polygons([(0, 0, 0), (0, 0, 1), (1, 0, 0)], [(0, 1, 2)]).save(target)
    old = target.read_bytes()
    done = subprocess.run([sys.executable, "-B", "-c", SCRIPT, VERSION_1, target, str(size)], capture_output=True)
    assert done.returncode == -signal.SIGXFSZ, done.stderr
    assert [draft.stat().st_size for draft in tmp_path.glob(".navbake-*.tmp")] == [size]
    assert target.read_bytes() == old
    nb.load(VERSION_1).save(target)
    assert nb.load(target).stats() == nb.load(VERSION_1).stats()
