"""Runs the engines' own code on exported files."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from tests.needs import need

DRIVERS = Path(__file__).parent / "drivers"
SECONDS = 240
"""Some consumers hang on a bad file."""
_AT_THE_LIMIT = "ERROR: It's not expect to not find the most reachable polygons"
"""Godot 4 may say so when a search stops at its limit. The answers show whether a path was lost."""


class Answers(NamedTuple):
    reached: np.ndarray
    plan_lengths: np.ndarray
    ground: np.ndarray
    """Nearest each start."""
    marks: np.ndarray
    """Of that ground: from Detour its area id and flags, and from Godot 4 its cost."""


class Consumers:
    def __init__(self, folder):
        self._folder = folder

    def need(self, consumer):
        """Skips the test early, where the work before `ask` would be in vain."""
        if consumer == "godot4":
            _godot4()

    def ask(self, consumer, questions):
        """`questions` maps files in one folder to (n, 2, 3) pairs, with Y up. Gives the answers for each."""
        for path, pairs in questions.items():
            np.savetxt(f"{path}.pairs", pairs.reshape(-1, 6), fmt="%.9g")
            Path(f"{path}.answers").unlink(missing_ok=True)
        if consumer in ("godot3", "godot4"):
            self._run_godot(consumer, list(questions))
        else:
            _run(*(self._built("detour") if consumer == "detour" else _node(consumer)), *questions)
        tables = [np.loadtxt(f"{path}.answers", ndmin=2) for path in questions]
        assert list(map(len, tables)) == list(map(len, questions.values()))
        return [Answers(table[:, 0] > 0, table[:, 1], table[:, 2:5], table[:, 5:]) for table in tables]

    def bake(self, baker, triangles, links, path, tile_cells):
        """Has Recast write a tile set. Every second link is one-way."""
        for name, values in (("triangles", triangles), ("links", links)):
            np.asarray(values, np.float32).tofile(f"{path}.{name}")
        program = self._built("recast") if baker == "recast" else _node("recast_navigation_bake")
        _run(*program, f"{path}.triangles", f"{path}.links", path, str(tile_cells))

    def _built(self, name):
        need(shutil.which("g++") and Path("/usr/include/recastnavigation").is_dir(), "g++ and librecast-dev")
        if not (self._folder / name).exists():
            _run("g++", DRIVERS / f"{name}.cpp", "-o", self._folder / name, "-lRecast", "-lDetour")
        return [self._folder / name]

    def _run_godot(self, name, paths):
        program, settings = _godot4() if name == "godot4" else _godot3()
        project = paths[0].parent
        (project / "project.godot").write_text(settings)
        (project / "files.txt").write_text("".join(f"res://{path.name}\n" for path in paths))
        shutil.copy(DRIVERS / f"{name}.gd", project)
        homes = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"], str(self._folder))
        language = dict.fromkeys(["LANG", "LC_ALL"], "en_US.UTF-8")  # It calls the C locale an error.
        said = _run(*program, "--path", project, "-s", f"{name}.gd", env=os.environ | homes | language)
        said = said.replace(_AT_THE_LIMIT, "")
        assert not re.search("ERROR|WARNING", said), said[:2000]  # It exits with 0 whatever happens.


def _godot3():
    need(shutil.which("godot3-server"), "godot3-server")
    return ["godot3-server"], "config_version=4\n"


def _godot4():
    """Debian 12 has no package of it, so CI may skip it too. Its maps are built at once, not on another thread."""
    if not os.environ.get("NAVBAKE_GODOT4"):
        pytest.skip("needs NAVBAKE_GODOT4 to name the program of Godot 4")
    settings = "".join(f"world/{kind}_use_async_iterations=false\n" for kind in ("map", "region"))
    program = [os.environ["NAVBAKE_GODOT4"], "--headless", "--fixed-fps", "60"]
    return program, f"config_version=5\n[navigation]\n{settings}"


def _node(name):
    need(shutil.which("node") and (DRIVERS / "node_modules").is_dir(), f"node, and `npm install` in {DRIVERS}")
    return ["node", DRIVERS / f"{name}.js"]


def _run(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, timeout=SECONDS, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr
