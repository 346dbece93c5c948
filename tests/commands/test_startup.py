"""`stats`, `--help` and errors in arguments load no numba, which would take longer than all that they do."""

import json
import subprocess
import sys
from pathlib import Path

import navbake as nb
from fixtures.demo import DEMO_FILE
from tests.commands.test_main import CHECKOUT, COMMANDS

SCRIPT = """import json, sys
sys.modules["numba"] = None  # Importing it now raises, which a command reports with the status 70.
sys.path.insert(0, sys.argv[1])
from navbake.commands.main import main
statuses = {line: main(line.split()) for line in sys.argv[2:]}
print(json.dumps(statuses))"""
FINE = [
    "--version",
    *(f"{command} --help" for command in ("", *COMMANDS)),
    *(f"stats {file} {form}" for file in ("demo.nav", "grid.nav") for form in ("", "--json", "--markdown")),
]
WRONG = [
    "bak",
    "bake",
    "bake gone.obj",
    "bake demo.obj --radius -1",
    "bake demo.obj --cell-size 0",
    "bake demo.obj --workers 0",
    "bake demo.obj --scale 0",
    "bake demo.obj --bounds 1,1,1 0,0,0",
    "bake demo.obj -o gone/a.nav",
    "bake demo.obj -o demo.obj",
    "bake demo.obj -o other.obj",
    "bake demo.nav -o a.nav",
    "check",
    "closest gone.nav --to 0,0,0",
    "diff demo.nav gone.nav",
    "diff demo.nav demo.nav -o a.jpg",
    "explain demo.obj",
    "explain gone.obj --at 0,0,0",
    "explain demo.obj --at 0,0,0 --picture a.jpg",
    "export demo.nav -o a.fbx",
    "export demo.nav -o a.glb --godot 3",
    "export gone.nav -o a.glb",
    "grid gone.tmx",
    "path demo.nav --from 0 --to 0,0,0",
    "path gone.nav --from 0,0,0 --to 0,0,0",
    "stats gone.nav",
    "stats cut.nav",
    "stats demo.nav --json --markdown",
    "view gone.nav",
    "view gone.obj",
    "view demo.nav --from 0,0,0",
    "view demo.nav -o a.jpg",
    "view demo.nav --radius 1",
    "warmup --workers 0",
]


def test_no_numba_is_loaded(navbake):
    for name in ("demo.obj", "other.obj"):
        Path(name).write_bytes(Path(DEMO_FILE).read_bytes())
    nb.bake("demo.obj").save("demo.nav")
    nb.NavGrid([[True, False]]).save("grid.nav")
    Path("cut.nav").write_bytes(Path("demo.nav").read_bytes()[:-1])
    done = subprocess.run([sys.executable, "-c", SCRIPT, CHECKOUT, *FINE, *WRONG], capture_output=True, text=True)
    assert json.loads(done.stdout.splitlines()[-1]) == dict.fromkeys(FINE, 0) | dict.fromkeys(WRONG, 2)
