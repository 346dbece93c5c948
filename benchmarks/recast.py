"""Builds recast.cpp and detour_crowd.cpp against the system's Recast and Detour, and runs them."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

import navbake as nb

_NEEDS = "This benchmark needs g++ and Recast. On Debian or Ubuntu: apt-get install g++ librecast-dev"


class Recast:
    def __init__(self, folder: Path) -> None:
        self._folder, self._program = folder, _built("recast", folder, "-lRecast")

    def run(
        self, level: nb.Level, agent: nb.Agent, cell_size: float, runs: int, pairs: np.ndarray | None = None
    ) -> dict[str, Any] | None:
        """Its figures, with those of queries if there are (n, 2, 3) pairs. None if the level is beyond its limits."""
        arrays = {"vertices": _y_up(level.vertices, level.up), "faces": level.faces}
        if pairs is not None:
            arrays["pairs"] = _y_up(pairs, level.up)
        for name, array in arrays.items():
            array.tofile(self._folder / name)
        numbers = cell_size, agent.radius, agent.height, agent.climb, agent.slope, runs
        done = subprocess.run([self._program, *map(str, numbers), *arrays], cwd=self._folder, stdout=subprocess.PIPE)
        return None if done.returncode else json.loads(done.stdout)


class DetourCrowd:
    def __init__(self, folder: Path) -> None:
        self._folder, self._program = folder, _built("detour_crowd", folder, "-lDetourCrowd")

    def run(self, mesh: nb.NavMesh, errands: np.ndarray, speed: float, steps: int, dt: float) -> np.ndarray:
        """The step and the agent of each arrival. `errands` has each agent's start and goals: (agents, n, 3)."""
        mesh.export(self._folder / "mesh.navmesh")
        _y_up(errands, mesh.up).tofile(self._folder / "errands")
        numbers = len(errands), steps, dt, mesh.agent.radius, mesh.agent.height, speed
        command = [self._program, "mesh.navmesh", "errands", *map(str, numbers)]
        return np.array(subprocess.check_output(command, cwd=self._folder).split(), int).reshape(-1, 2)


def _built(name: str, folder: Path, library: str) -> Path:
    source = Path(__file__).with_name(f"{name}.cpp")
    try:
        subprocess.run(["g++", "-O2", source, "-o", folder / name, library, "-lDetour"], check=True)
    except (OSError, subprocess.CalledProcessError):
        raise SystemExit(_NEEDS) from None
    return folder / name


def _y_up(points: np.ndarray, up: str) -> np.ndarray:
    return (points if up == "y" else points[..., [0, 2, 1]] * (1, 1, -1)).astype(np.float32)
