"""Compiling and caching, on patched and on stock numba, seen from new processes.

They run on a package that has the real `jit` and a few small kernels.
"""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import navbake.jit
from navbake.jit.mode import _TESTED_RELEASES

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
FROM_THE_END = """
import numpy as np
from navbake.jit import helper, kernel

LAST, TWO, CORNER = -1, np.int32(2), (-1, -2)

@helper
def last(values):
    return values[-1]

@kernel
def from_the_end(values, table, records, row):
    back = -3
    values[-2] = 100
    table[row, -1] += 200
    records[-1].corners[-1] = 300
    flat = last(values), values[LAST], values[-TWO], values[LAST - 3], values[back], values[-0]
    return flat, table[row, -1], table[-1, row], table[-2, -3], table[CORNER], table[-1][-1]

def outcome(function):
    records = np.zeros(3, [("corners", "3i8")]).view(np.recarray)
    arrays = np.arange(10, 20), np.arange(20, 32).reshape(3, 4), records
    return function(*arrays, 1), [array.tobytes() for array in arrays]
"""
ALLOCATING = """
import numpy as np
from navbake.jit import kernel

PAIR = np.dtype([("x", "f8"), ("n", "i4")], align=True)

@kernel
def allocated(count):
    table, zeros, pairs = np.full((2, count), -3, np.int32), np.zeros((count, 2, 2), np.float64), np.zeros(2, PAIR)
    rest = np.empty(count, np.int64), np.full(count, 0.5), np.zeros(count, dtype=np.int8)
    table[1, 0], zeros[count - 1, 1, 0], pairs[1]["n"], rest[0][:] = 7, 2.5, 4, 9
    return table, zeros, pairs, rest[0], rest[1], rest[2]

def outcome(function):
    return [(array.tolist(), array.dtype, array.strides) for array in function(3)]
"""
LOOPING = """
import numpy as np
from navbake.jit import kernel

@kernel
def looped(bounds, values):
    start, stop, step = bounds
    total, one, other = 0, 1, 2
    for index in range(start, stop):
        one, other = other, one + index
        for inner in range(index):
            if inner == step:
                break
            last = max(inner, index // 2, 1) ** 2
        else:
            continue
        total += last if inner else 0
    for place, index in enumerate(range(start, stop)):
        total += place * index
    for index in range(start, stop, step):
        total = 2 * total - index
    for index in range(stop):
        kept = np.full(2, index, np.int64) if index % 2 else values
        values, total = kept, total + values[0]
    return total, one, other, min(start, 0.5 * stop), max(stop, step), min(values[0], np.nan)
"""
# A release that has moved its internals: navbake can import none of them, while numba itself still can.
FUTURE_NUMBA = """
import builtins, numba
numba.__version__ = "0.99.0"
real_import = builtins.__import__

def public_only(name, globals=None, locals=None, fromlist=(), level=0):
    if (globals or {}).get("__name__", "").startswith("navbake") and name.startswith(("numba", "llvmlite")):
        if name != "numba.extending" and (name != "numba" or set(fromlist or ()) - set(numba.__all__)):
            raise ImportError(f"{globals['__name__']} imports {name}, which has moved")
    return real_import(name, globals, locals, fromlist, level)

builtins.__import__ = public_only
"""
SCRIPT = "import numpy; from navbake.kernels import *; print(scaled(numpy.arange(30), {}) + nothing())"
NOTICE = "Compiling navbake's kernels"

needs_patches = pytest.mark.skipif(
    not numba.__version__.startswith(_TESTED_RELEASES),
    reason="the patches were not tested on this numba",
)
on_both = pytest.mark.parametrize("stock", [pytest.param("0", marks=needs_patches), "1"], ids=["patched", "stock"])


@pytest.fixture
def project(tmp_path):
    package = tmp_path / "project" / "navbake"
    package.mkdir(parents=True)
    shutil.copytree(Path(navbake.jit.__file__).parent, package / "jit", ignore=shutil.ignore_patterns("__pycache__"))
    modules = {"__init__": "", "factor": FACTOR, "kernels": KERNELS, "ends": FROM_THE_END}
    modules |= {"allocating": ALLOCATING, "looping": LOOPING}
    for name, text in modules.items():
        (package / f"{name}.py").write_text(text)
    return package.parent


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


def run(project, cache, stock, script=None, index=21, before="", **more):
    environment = {"NAVBAKE_CACHE_DIR": str(cache), "NAVBAKE_STOCK_NUMBA": stock}
    environment |= {"NUMBA_BOUNDSCHECK": "0", "NUMBA_DISABLE_JIT": "0"} | more
    command = [sys.executable, "-B", "-c", f"{before}\n{script or SCRIPT.format(index)}"]
    return subprocess.run(command, cwd=project, env=os.environ | environment, capture_output=True, text=True)


def printed(done):
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def outcome(done):
    """What it printed, and how often it said that it was compiling."""
    return int(printed(done)), done.stderr.count(NOTICE)


def written(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*.nb[ci]")}


@on_both
def test_compiles_once_and_again_when_an_imported_file_changes(project, cache, stock):
    assert outcome(run(project, cache, stock)) == (42, 1)
    files = written(cache)
    assert outcome(run(project, cache, stock)) == (42, 0)
    assert (len(list(cache.rglob("*.nbc"))), written(cache), written(project)) == (2, files, {})
    (project / "navbake" / "factor.py").write_text(FACTOR.replace("2 *", "3 *"))
    assert outcome(run(project, cache, stock)) == (63, 1)


@needs_patches
def test_the_cache_outlives_a_move(project, cache, tmp_path):
    assert outcome(run(project, cache, "0")) == (42, 1)
    reinstalled = shutil.copytree(project, tmp_path / "reinstalled", copy_function=shutil.copy)
    assert outcome(run(reinstalled, cache.rename(tmp_path / "moved"), "0")) == (42, 0)


@needs_patches
def test_each_compiler_has_its_own_entries_which_follow_its_source(project, cache):
    assert [outcome(run(project, cache, stock)) for stock in "010"] == [(42, 1), (42, 1), (42, 0)]
    assert len(list(cache.iterdir())) == 2
    with (project / "navbake" / "jit" / "patched" / "indexing.py").open("a") as file:
        file.write("# Changed.\n")
    assert outcome(run(project, cache, "0")) == (42, 1)


@pytest.mark.parametrize(("stock", "pattern"), [("0", "*.nbc"), ("1", "*.nbc"), ("1", "*.nbi")])
def test_damaged_cache_costs_one_compile(project, cache, stock, pattern):
    run(project, cache, stock)
    for file, size in zip(cache.rglob(pattern), (0, 40), strict=True):
        file.write_bytes(file.read_bytes()[:size])
    assert outcome(run(project, cache, stock)) == (42, 1)
    assert outcome(run(project, cache, stock)) == (42, 0)


@on_both
def test_a_zeroed_block_of_machine_code_costs_one_compile(project, cache, stock):
    run(project, cache, stock)
    for file in cache.rglob("*.nbc"):  # The object code is one string near the start, so the pickle still loads.
        content = file.read_bytes()
        start = content.index(b"\x7fELF" if sys.platform == "linux" else b"object") + 64
        file.write_bytes(content[:start] + bytes(1024) + content[start + 1024 :])
    assert outcome(run(project, cache, stock)) == (42, 1)
    assert outcome(run(project, cache, stock)) == (42, 0)


@on_both
def test_a_full_disk_is_reported_once(project, cache, stock):
    pytest.importorskip("resource", reason="needs a limit on the size of files")
    done = run(project, cache, stock, before="import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))")
    assert (outcome(done), done.stderr.count("cannot be kept")) == ((42, 1), 1)


@on_both
def test_cache_that_cannot_be_written_only_warns(project, tmp_path, stock):
    (tmp_path / "file").touch()
    done = run(project, tmp_path / "file" / "cache", stock)
    assert outcome(done) == (42, 1)
    assert done.stderr.count("NAVBAKE_CACHE_DIR") == 1
    assert not written(project), "numba would fall back on __pycache__, where it misses a change in an imported file"


@on_both
def test_cache_that_is_lost_after_the_import_costs_only_the_saving(project, cache, stock):
    lose = f"import navbake.kernels, shutil; shutil.rmtree({str(cache)!r}, True); open({str(cache)!r}, 'w').close()"
    done = run(project, cache, stock, before=lose)
    assert (outcome(done), done.stderr.count("cannot be kept")) == ((42, 1), 1)


@pytest.fixture
def packaged(project):
    """Puts the kernels in the package, as `make wheel` does."""
    from navbake.jit.patched.processor import BASELINE

    run(project, project / "navbake" / "jit" / "compiled", "0", NUMBA_CPU_NAME=BASELINE, NUMBA_CPU_FEATURES="")


@needs_patches
@pytest.mark.usefixtures("packaged")
def test_packaged_kernels_need_no_cache(project, tmp_path):
    (tmp_path / "file").touch()
    done = run(project, tmp_path / "file" / "cache", "0")
    assert (printed(done), done.stderr) == ("42", "")


@needs_patches
@pytest.mark.usefixtures("packaged")
def test_packaged_kernels_that_do_not_fit_are_compiled(project, tmp_path):
    files = written(project)
    misfits = ["import numba; numba.__version__ += '1'", "import sys; sys.implementation.cache_tag += '1'"]
    if platform.machine() == "x86_64":
        old = "import llvmlite.binding as llvm; has = llvm.get_host_cpu_features(); has['popcnt'] = False"
        misfits.append(f"{old}; llvm.get_host_cpu_features = lambda: has")
    for before in misfits:
        assert outcome(run(project, tmp_path / "cache", "0", before=before)) == (42, 1)
    assert written(project) == files
    for file in files:
        file.write_bytes(file.read_bytes()[:-9])
    assert outcome(run(project, tmp_path / "cache", "0")) == (42, 1)


@on_both
def test_ctrl_c_waits_until_numba_has_filled_its_registries(project, cache, stock):
    script = """import signal, numpy, numba.core.base as base
from navbake.kernels import *
insert = base.BaseContext.insert_func_defn

def interrupted(context, definitions):
    definitions = list(definitions)  # numba takes each from its registry only once.
    if definitions:
        signal.raise_signal(signal.SIGINT)
    insert(context, definitions)

base.BaseContext.insert_func_defn = interrupted
for interrupts in range(99):
    try:
        answer = scaled(numpy.arange(30), 21)
        break
    except KeyboardInterrupt:
        pass
print(answer, interrupts, signal.getsignal(signal.SIGINT) is signal.default_int_handler)"""
    before = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    assert printed(run(project, cache, stock, script, before=before)) == "42 1 True"


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME is the convention on Linux")
def test_default_is_the_users_cache_folder(project, tmp_path):
    assert outcome(run(project, "", "", XDG_CACHE_HOME=str(tmp_path / "user"))) == (42, 1)
    assert written(tmp_path / "user" / "navbake")


@on_both
def test_the_users_own_functions_keep_their_cache_and_their_indexing(project, cache, tmp_path, stock):
    (project / "own.py").write_text("import numba\n@numba.njit(cache=True)\ndef own_item(a, i):\n    return a[i]")
    script = "import numpy, navbake.kernels as k, own; print(k.nothing() + own.own_item(numpy.arange(5), -1))"
    assert printed(run(project, cache, stock, script, NUMBA_CACHE_DIR=str(tmp_path / "own"))) == "4"
    assert {file.name.split("-")[0] for file in written(tmp_path / "own")} == {"own.own_item"}
    assert len(list(cache.rglob("*.nbc"))) == 1


def test_runs_as_plain_python(project, cache):
    assert outcome(run(project, cache, "", NUMBA_DISABLE_JIT="1")) == (42, 0)


@on_both
def test_bounds_checks_are_not_lost_to_the_cache(project, cache, stock):
    assert outcome(run(project, cache, stock)) == (42, 1)
    assert "IndexError" in run(project, cache, stock, index=30, NUMBA_BOUNDSCHECK="1").stderr


@needs_patches
def test_a_variable_negative_index_is_out_of_bounds_only_with_the_patches(project, cache):
    assert "IndexError" in run(project, cache, "0", index=-1, NUMBA_BOUNDSCHECK="1").stderr
    assert outcome(run(project, cache, "1", index=-1, NUMBA_BOUNDSCHECK="1")) == (58, 1)


@needs_patches
@pytest.mark.parametrize("checked", "01", ids=["unchecked", "checked"])
def test_a_constant_negative_index_counts_from_the_end(project, cache, checked):
    script = """import navbake.ends as ends
compiled = ends.outcome(ends.from_the_end)
ends.last = ends.last.py_func
print(compiled == ends.outcome(ends.from_the_end.py_func) or compiled)"""
    assert printed(run(project, cache, "0", script, NUMBA_BOUNDSCHECK=checked)) == "True"


@pytest.mark.parametrize(
    ("version", "chosen", "stock"),
    [
        *(("0.62.0", "", False), ("0.68.3", "0", False), ("0.68.3", "1", True)),
        *(("0.69.0rc1", "0", True), ("0.620.0", "", True), ("1.62.0", "", True), ("0+unknown", "", True)),
    ],
)
def test_stock_is_chosen_on_request_and_on_an_untested_release(project, cache, version, chosen, stock):
    script = f"""import runpy, sys, types
sys.modules["numba"] = types.SimpleNamespace(__version__={version!r})
print(runpy.run_path("navbake/jit/mode.py")["STOCK"])"""
    assert printed(run(project, cache, chosen, script)) == str(stock)


def test_a_release_that_has_moved_its_internals_runs_and_caches(project, cache):
    assert [outcome(run(project, cache, "", before=FUTURE_NUMBA)) for _ in range(2)] == [(42, 1), (42, 0)]
    assert "has moved" in run(project, cache, "", before=FUTURE_NUMBA.replace("0.99.0", "0.68.0")).stderr


def test_a_release_that_does_not_say_where_it_caches_runs_uncached(project, cache):
    before = FUTURE_NUMBA + "del numba.core.dispatcher.Dispatcher.stats"
    assert outcome(run(project, cache, "", before=before)) == (42, 1)
    assert not written(cache)


def test_no_module_of_navbake_needs_the_internals_of_an_untested_release(cache):
    script = """import importlib, pathlib
files = pathlib.Path("navbake").rglob("*.py")
names = [".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in files]
print(len([importlib.import_module(name) for name in names if "jit.patched" not in name and "__main__" not in name]))"""
    assert int(printed(run(Path(navbake.__file__).parents[1], cache, "", script, before=FUTURE_NUMBA))) > 100


@needs_patches
def test_a_kernel_allocates_as_numpy_does_and_raises_when_it_cannot(project, cache):
    script = """
from navbake.allocating import *
print(outcome(allocated) == outcome(allocated.py_func))
for count in -1, 1 << 58:
    try:
        allocated(count)
    except (ValueError, MemoryError) as error:
        print(type(error).__name__)
"""
    assert printed(run(project, cache, "0", script)).split() == ["True", "ValueError", "MemoryError"]


@needs_patches
def test_loops_give_what_python_does_and_release_every_array(project, cache):
    script = """
import itertools
from numba.core.runtime import rtsys
from navbake.looping import *
cases = itertools.product(range(-3, 7), range(-3, 7), (-2, -1, 1, 3))
arguments = [(tuple(map(np.int32, case)), np.arange(5, 7)) for case in cases]
print([each for each in arguments if looped(*each) != looped.py_func(*each)])
counts = rtsys.get_allocation_stats()
print(counts.alloc > len(arguments), counts.alloc - counts.free)
"""
    assert printed(run(project, cache, "0", script, NUMBA_NRT_STATS="1")).split() == ["[]", "True", "0"]
