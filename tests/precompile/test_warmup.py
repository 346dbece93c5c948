import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import navbake as nb
from navbake.precompile.workers import Workers

CHECKOUT = Path(__file__).parents[2]
# A kernel is listed whether it came from the cache or the compiler, so this proves what an empty cache would.
SCRIPT = """
import json, sys, warnings
from numba.core.dispatcher import Dispatcher
import navbake as nb

def dispatchers():
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("navbake.")]
    return [item for module in modules for item in vars(module).values() if isinstance(item, Dispatcher)]

def kernels():
    return [item for item in dispatchers() if item.targetoptions.get("nogil")]

def loaded():
    return {f"{item.__module__}.{item.__name__}{signature}" for item in kernels() for signature in item.signatures}

with warnings.catch_warnings(action="error", category=nb.NavbakeWarning):
    nb.warmup()
warmed = loaded()

from tests.precompile.tour import tour
with warnings.catch_warnings(action="ignore"):
    tour()
# A kernel that only others call is compiled into those.
callers = [item.py_func for item in dispatchers()]
called = {id(caller.__globals__.get(name)) for caller in callers for name in caller.__code__.co_names}
unused = {f"{item.__module__}.{item.__name__}" for item in kernels() if not (item.signatures or id(item) in called)}
print(json.dumps({"warmed": len(warmed), "later": sorted(loaded() - warmed), "unused": sorted(unused)}))
"""


def python(*words, cwd, **variables):
    variables["PYTHONPATH"] = os.pathsep.join([str(CHECKOUT), *filter(None, [os.environ.get("PYTHONPATH")])])
    return subprocess.run([sys.executable, *words], cwd=cwd, env=os.environ | variables, capture_output=True, text=True)


def test_no_public_call_needs_another_kernel_whatever_its_arrays(tmp_path):
    done = python("-c", SCRIPT, cwd=tmp_path, NUMBA_DISABLE_JIT="0")
    assert done.returncode == 0, done.stderr
    kernels = json.loads(done.stdout.splitlines()[-1])
    assert kernels["warmed"] > 100
    assert (kernels["later"], kernels["unused"]) == ([], [])


def test_the_command_names_the_cache(tmp_path):
    done = python("-m", "navbake", "warmup", "--json", cwd=tmp_path)
    assert list(Path(json.loads(done.stdout)["cache_dir"]).rglob("*.nbc"))


def test_for_the_command_a_cache_that_cannot_be_written_is_an_error(tmp_path):
    (tmp_path / "file").touch()
    done = python("-m", "navbake", "warmup", cwd=tmp_path, NAVBAKE_CACHE_DIR=str(tmp_path / "file" / "cache"))
    assert (done.returncode, done.stdout) == (2, "")
    assert "NAVBAKE_CACHE_DIR" in done.stderr.splitlines()[-1]


def test_workers_are_checked():
    with pytest.raises(nb.SettingsError, match="workers"):
        nb.warmup(workers=0)


JOBS = """
import os, pathlib, time

def meet(name):
    pathlib.Path(f"{name}.{os.getpid()}.ran").touch()
    for _ in range(6000):
        if len(list(pathlib.Path().glob("*.ran"))) >= 3:
            return
        time.sleep(0.01)

def first(): meet("first")
def second(): meet("second")
def third(): meet("third")
def last(): meet("last")
"""


def test_each_job_runs_once_and_all_processes_work_at_the_same_time(tmp_path, monkeypatch):
    (tmp_path / "meeting_jobs.py").write_text(JOBS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    from meeting_jobs import first, last, second, third

    with closing(Workers([first, second, third, last], 2)) as workers:
        left = workers.finish()
    runs = [file.name.split(".")[:2] for file in tmp_path.glob("*.ran")]
    assert sorted(name for name, _ in runs) == ["first", "last", "second", "third"]
    assert len({process for _, process in runs}) == 3
    assert {job.__name__ for job in left} == {name for name, process in runs if process != str(os.getpid())}
