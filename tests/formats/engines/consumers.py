"""Runs the engines' own code on exported files."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.needs import need

DRIVERS = Path(__file__).parent / "drivers"
SECONDS = 240
"""Some consumers hang on a bad file."""


class Answers(NamedTuple):
    reached: np.ndarray
    plan_lengths: np.ndarray
    ground: np.ndarray
    """Nearest each start."""
    areas: np.ndarray
    """Of that ground, from Detour alone."""


class Consumers:
    def __init__(self, folder):
        self._folder = folder

    def ask(self, consumer, questions):
        """`questions` maps files in one folder to (n, 2, 3) pairs, with Y up. Gives the answers for each."""
        for path, pairs in questions.items():
            np.savetxt(f"{path}.pairs", pairs.reshape(-1, 6), fmt="%.9g")
            Path(f"{path}.answers").unlink(missing_ok=True)
        if consumer == "godot3":
            self._run_godot(list(questions))
        else:
            _run(*(self._built("detour") if consumer == "detour" else _node(consumer)), *questions)
        tables = [np.loadtxt(f"{path}.answers", ndmin=2) for path in questions]
        assert list(map(len, tables)) == list(map(len, questions.values()))
        return [Answers(table[:, 0] > 0, table[:, 1], table[:, 2:5], table[:, 5:].ravel()) for table in tables]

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

    def _run_godot(self, paths):
        need(shutil.which("godot3-server"), "godot3-server")
        project = paths[0].parent
        (project / "project.godot").write_text("config_version=4\n")
        (project / "files.txt").write_text("".join(f"res://{path.name}\n" for path in paths))
        shutil.copy(DRIVERS / "godot3.gd", project)
        homes = dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"], str(self._folder))
        language = dict.fromkeys(["LANG", "LC_ALL"], "en_US.UTF-8")  # It calls the C locale an error.
        said = _run("godot3-server", "--path", project, "-s", "godot3.gd", env=os.environ | homes | language)
        assert "ERROR" not in said, said  # It exits with 0 whatever happens.


def _node(name):
    need(shutil.which("node") and (DRIVERS / "node_modules").is_dir(), f"node, and `npm install` in {DRIVERS}")
    return ["node", DRIVERS / f"{name}.js"]


def _run(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, timeout=SECONDS, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr
