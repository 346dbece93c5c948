import json
import os
import subprocess
import sys
from pathlib import Path

from fixtures import cases
from fixtures.demo import DEMO_FILE
from fixtures.scene import obj_text

# Lists the compiled kernels after each command. A kernel is listed whether it came from the cache or the compiler,
# so this proves what an empty cache would, without the wait.
SCRIPT = """
import json, sys
from numba.core.dispatcher import Dispatcher
from navbake.commands.main import main

def kernels():
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("navbake.")]
    found = [item for module in modules for item in vars(module).values() if isinstance(item, Dispatcher)]
    return sorted({f"{item.py_func.__qualname__}{signature}" for item in found for signature in item.signatures})

lists = []
for words in json.loads(sys.argv[1]):
    assert main(words) in (0, 1), words
    lists.append(kernels())
print(json.dumps(lists))
"""


def test_no_later_command_needs_another_kernel(tmp_path):
    (tmp_path / "spiral.obj").write_text(obj_text(cases.spiral()))
    (tmp_path / "fins.obj").write_text(obj_text(cases.fins()))
    later = [
        "bake spiral.obj --radius 0.3 --two-sided --seed 4,0,4 --min-island-area 2 --workers 1",
        "bake fins.obj --radius 0 --bounds 5,-1,5 15,5,15",
        "bake fins.obj --roughness 0.02 --max-gap 0.6",
        "bake fins.obj --radius 0.2 --cell-size 0.5 --workers 2",
        "path demo.nav --from 2,0,2 --to 18,1.5,6 --json",
        "path demo.nav --from 2,0,2 --to 50,0,6",
        "path demo.nav --from 50,0,2 --to 2,0,2",
        "closest demo.nav --to 0,9,0",
        "stats demo.nav",
        "export demo.nav -o out.obj",
        "export spiral.nav -o out.tscn",
        "export spiral.nav -o out.tres --godot 3",
        "export spiral.nav -o out.navmesh --tile-size 3",
    ]
    commands = [["warmup", "--json"], ["bake", str(DEMO_FILE)], *map(str.split, later)]
    command = [sys.executable, "-c", SCRIPT, json.dumps(commands)]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"NUMBA_DISABLE_JIT": "0"}, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()

    first_line, *_, last_line = done.stdout.splitlines()
    warmed, *after_each = json.loads(last_line)
    assert warmed
    assert after_each[-1] == warmed
    assert list(Path(json.loads(first_line)["cache_dir"]).rglob("*.nbc"))


def test_cache_that_cannot_be_written_is_an_error(tmp_path):
    (tmp_path / "file").touch()
    environment = os.environ | {"NAVBAKE_CACHE_DIR": str(tmp_path / "file" / "cache")}
    done = subprocess.run([sys.executable, "-m", "navbake", "warmup"], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert "NAVBAKE_CACHE_DIR" in done.stderr.splitlines()[-1]
