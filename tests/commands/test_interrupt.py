"""Ctrl-C ends the process with status 130, without a traceback or a partial file."""

import os
import signal
import subprocess
import sys

import pytest

from fixtures.demo import DEMO_FILE

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")

# A test run in the background inherits an ignored SIGINT, which a terminal's foreground job does not.
FOREGROUND = "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
RUN = "from navbake.commands.main import run; run()"


def interrupted(script, *words, after, cwd, **environment):
    """Sends Ctrl-C once a line of standard error starts with `after`. Returns the status and the later output."""
    command = [sys.executable, "-c", FOREGROUND + script, *words]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=cwd, env=os.environ | environment, text=True, **pipes) as process:
        try:
            assert any(line.startswith(after) for line in process.stderr)
            process.send_signal(signal.SIGINT)
            process.wait(timeout=120)
            return process.returncode, process.stdout.read() + process.stderr.read()
        finally:
            process.kill()


def test_while_compiling(tmp_path):
    cold = {"NAVBAKE_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_DISABLE_JIT": "0"}
    assert interrupted(RUN, "bake", DEMO_FILE, after="Compiling", cwd=tmp_path, **cold) == (130, "")
    assert os.listdir(tmp_path) == ["cache"]


def test_inside_a_kernel_that_never_returns(tmp_path):
    script = """
import numba
from navbake.commands.interrupt import exit_on_interrupt

@numba.njit(nogil=True)
def spin(value):
    while value > 0:
        value = value * 3 % 7
    return value

spin(0)
exit_on_interrupt()
print("spinning", file=sys.stderr, flush=True)
spin(1)
"""
    assert interrupted(script, after="spinning", cwd=tmp_path) == (130, "")


def test_while_writing(corner, tmp_path):
    stall_before_the_rename = """
import os, time

def stall(source, target):
    if str(target).endswith("out.obj"):
        print("writing", file=sys.stderr, flush=True)
        while True:
            time.sleep(0.01)
    replace(source, target)

replace, os.replace = os.replace, stall
"""
    (tmp_path / "out.obj").write_text("old")
    words = ("export", corner, "-o", "out.obj")
    assert interrupted(stall_before_the_rename + RUN, *words, after="writing", cwd=tmp_path) == (130, "")
    assert sorted(os.listdir(tmp_path)) == [corner, "out.obj"]
    assert (tmp_path / "out.obj").read_text() == "old"
