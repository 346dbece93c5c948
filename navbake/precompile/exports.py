"""Compiles the kernels of the engine formats."""

from pathlib import Path

import numpy as np

from navbake.formats.engines.godot.polygons import godot_polygons
from navbake.navmesh.navmesh import NavMesh
from navbake.surface.backend import backend_of


def compile_exports(mesh: NavMesh, folder: Path) -> None:
    mesh.export(folder / "mesh.obj")
    mesh.export(folder / "mesh.tres", godot=3)
    mesh.export(folder / "mesh.navmesh")
    source = backend_of(mesh).export_mesh()
    godot_polygons(source, np.zeros_like(source.polygon_zone), 0.25, False, limit=1)  # It takes every resort.
