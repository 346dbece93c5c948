"""The kernel cache, seen from new processes, on a package that has the real `jit` and one small kernel."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import navbake.jit

FACTOR = """
from navbake.jit import helper

@helper
def times(value):
    return 2 * value
"""
KERNELS = """
from navbake.factor import times
from navbake.jit import kernel

@kernel
def scaled(values, index):
    return times(values[index])

@kernel
def nothing():
    return 0
"""
SCRIPT = "import numpy; from navbake.kernels import *; print(scaled(numpy.arange(30), {}) + nothing())"
NOTICE = "Compiling navbake's kernels"


@pytest.fixture
def project(tmp_path):
    package = tmp_path / "project" / "navbake"
    package.mkdir(parents=True)
    shutil.copytree(Path(navbake.jit.__file__).parent, package / "jit", ignore=shutil.ignore_patterns("__pycache__"))
    for name, text in {"__init__": "", "factor": FACTOR, "kernels": KERNELS}.items():
        (package / f"{name}.py").write_text(text)
    return package.parent


def run(project, cache, index=21, **environment):
    environment = {"NAVBAKE_CACHE_DIR": str(cache), "NUMBA_BOUNDSCHECK": "0", "NUMBA_DISABLE_JIT": "0"} | environment
    command = [sys.executable, "-B", "-c", SCRIPT.format(index)]
    return subprocess.run(command, cwd=project, env=os.environ | environment, capture_output=True, text=True)


def outcome(done):
    """What it printed, and how often it said that it was compiling."""
    assert done.returncode == 0, done.stderr
    return int(done.stdout), done.stderr.count(NOTICE)


def test_compiles_once_and_the_cache_outlives_a_move(project, tmp_path):
    assert outcome(run(project, tmp_path / "cache")) == (42, 1)
    assert {path.suffix for path in project.rglob("*") if path.is_file()} == {".py"}
    reinstalled = shutil.copytree(project, tmp_path / "reinstalled", copy_function=shutil.copy)
    assert outcome(run(reinstalled, (tmp_path / "cache").rename(tmp_path / "moved"))) == (42, 0)


def test_change_in_an_imported_file_compiles_again(project, tmp_path):
    assert outcome(run(project, tmp_path / "cache")) == (42, 1)
    (project / "navbake" / "factor.py").write_text(FACTOR.replace("2 *", "3 *"))
    assert outcome(run(project, tmp_path / "cache")) == (63, 1)


def test_bounds_checks_catch_both_ends_and_are_not_lost_to_the_cache(project, tmp_path):
    assert outcome(run(project, tmp_path / "cache")) == (42, 1)
    for index in 30, -1:
        assert "IndexError" in run(project, tmp_path / "cache", index=index, NUMBA_BOUNDSCHECK="1").stderr


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"], ids=["index", "code"])
def test_damaged_cache_costs_one_compile(project, tmp_path, pattern):
    run(project, tmp_path / "cache")
    for file in (tmp_path / "cache").rglob(pattern):
        file.write_bytes(file.read_bytes()[:40])
    assert outcome(run(project, tmp_path / "cache")) == (42, 1)
    assert outcome(run(project, tmp_path / "cache")) == (42, 0)


def test_cache_that_cannot_be_written_only_warns(project, tmp_path):
    (tmp_path / "file").touch()
    done = run(project, tmp_path / "file" / "cache")
    assert outcome(done) == (42, 1)
    assert done.stderr.count("NAVBAKE_CACHE_DIR") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME is the convention on Linux")
def test_default_is_the_users_cache_folder(project, tmp_path):
    assert outcome(run(project, "", XDG_CACHE_HOME=str(tmp_path / "user"))) == (42, 1)
    assert list((tmp_path / "user" / "navbake").rglob("*.nbc"))


def test_runs_as_plain_python(project, tmp_path):
    assert outcome(run(project, tmp_path / "cache", NUMBA_DISABLE_JIT="1")) == (42, 0)
