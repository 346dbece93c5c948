"""`stats`, `--help` and errors in arguments load no numba, which would take longer than all that they do."""

import json
import subprocess
import sys
from pathlib import Path

from PIL import Image

import navbake as nb
from fixtures.demo import DEMO_FILE
from tests.commands.test_main import CHECKOUT, COMMANDS

SCRIPT = """import json, sys
sys.modules["numba"] = None  # Importing it now raises, which a command reports with the status 70.
sys.path.insert(0, sys.argv[1])
from navbake.commands.main import main
statuses = {line: main(line.split()) for line in sys.argv[2:]}
print(json.dumps(statuses))"""
SAVED = "demo.nav", "changed.nav", "grid.nav", "changed_grid.nav", "world"
FINE = [
    "--version",
    *(f"{command} --help" for command in ("", *COMMANDS)),
    *(f"stats {file} {form}" for file in SAVED for form in ("", "--json", "--markdown")),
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
    "bake demo.obj --area Ramp=1e12",
    "bake demo.obj --pixel-size 1",
    "bake demo.obj --seed 1e30,0,0",
    "bake demo.obj --tile-cache-size 0",
    "bake demo.obj --chunk-size 0.1",
    "bake demo.obj --chunk-size 8 --live --seed 0,0,0",
    "bake demo.obj --chunk-size 8 -o demo.nav",
    "bake demo.obj --scheduler=",
    "bake demo.obj --tile-cache demo.nav",
    "bake hill.png",
    "check",
    "closest gone.nav --to 0,0,0",
    "closest cut.nav --to 0,0,0",
    "closest demo.nav --to 0,0,0 --weld 1",
    "closest hill.png --to 0,0,0",
    "diff demo.nav gone.nav",
    "diff demo.nav demo.nav -o a.jpg",
    "diff demo.nav demo.nav --min-width -1",
    "explain demo.obj",
    "explain gone.obj --at 0,0,0",
    "explain demo.obj --at 0,0,0 --picture a.jpg",
    "explain two.toml --at 0,0,0",
    "export demo.nav -o a.fbx",
    "export demo.nav -o a.glb --godot 3",
    "export gone.nav -o a.glb",
    "export demo.nav -o a.glb --origin 1,2",
    "export demo.nav -o a.navmesh --tile-size 0",
    "export demo.nav -o a.obj --up x",
    "export demo.nav -o a.png --heights 3,1",
    "export demo.nav -o a.png --level gone.obj",
    "export demo.nav -o a.png --level-scale 2",
    "export demo.nav -o a.tres --godot 5",
    "export demo.nav -o a.tres --godot 3 --cell-size 1",
    "export demo.nav -o a.yaml --cell-size 0",
    "grid gone.tmx",
    "path demo.nav --from 0 --to 0,0,0",
    "path gone.nav --from 0,0,0 --to 0,0,0",
    "path demo.nav --from 0,0,0 --to 0,0,0 --cost mud=1e30",
    "path demo.nav --from 0,0,0 --to 0,0,0 --enable a --disable a",
    "path demo.nav --from 0,0,0 --to 0,0,0 --radius -1",
    "path demo.nav --from 0,0,0 --to 0,0,0 --widest --method theta",
    "stats gone.nav",
    "stats cut.nav",
    "stats demo.nav --json --markdown",
    "stats .",
    "view gone.nav",
    "view gone.obj",
    "view demo.nav --from 0,0,0",
    "view demo.nav -o a.jpg",
    "view demo.nav --radius 1",
    "view demo.nav --at nan,0,0",
    "view demo.nav --level gone.obj",
    "view demo.nav --width 1",
    "view demo.obj --at 1,2",
    "view demo.obj --colour red",
    "view demo.obj --region 1,1,1,5",
    "warmup --workers 0",
]


def test_no_numba_is_loaded(navbake):
    for name in ("demo.obj", "other.obj"):
        Path(name).write_bytes(Path(DEMO_FILE).read_bytes())
    mesh = nb.bake("demo.obj")
    mesh.save("demo.nav")
    mesh.add_obstacle(nb.Box((3, 0, 5), (1, 1, 1)))
    mesh.add_area(nb.Box((4, 0, 5), (1, 1, 1)))
    mesh.add_link((2, 0, 2), (12, 0, 10))
    mesh.save("changed.nav")
    Image.new("L", (4, 4)).save("hill.png")
    Path("two.toml").write_text('level.sources = "demo.obj"\n[agents.a]\n[agents.b]\n')
    (grid := nb.NavGrid([[True, False]])).save("grid.nav")
    grid.add_obstacle(nb.Box((0, 0, 0), (0.4, 1, 0.4)))
    grid.save("changed_grid.nav")
    nb.bake_chunks("demo.obj", None, "world", 16)
    Path("cut.nav").write_bytes(Path("demo.nav").read_bytes()[:-1])
    done = subprocess.run([sys.executable, "-c", SCRIPT, CHECKOUT, *FINE, *WRONG], capture_output=True, text=True)
    assert json.loads(done.stdout.splitlines()[-1]) == dict.fromkeys(FINE, 0) | dict.fromkeys(WRONG, 2)
