"""Reads a NavigationMesh resource."""

import itertools
import re

import numpy as np

from navbake.errors import MeshError
from navbake.formats.engines.godot.dialects import AGENT_KEYS, GODOT, NAME, NO_AGENT, Dialect
from navbake.formats.engines.metadata import clamped_agent
from navbake.formats.engines.repair.soup import from_rings, from_triangles
from navbake.formats.nav.mesh import MeshContents
from navbake.geometry.up_axis import to_z_up
from navbake.settings import Agent, Up
from navbake.support.arrays import Floats
from navbake.support.text_files import plain_text


def decode_tres(content: bytes, agent: Agent | None, up: Up | None, weld: float | None = None) -> MeshContents:
    """With `weld`, it joins what is that near, and not what Godot would."""
    text = plain_text(content)
    header = re.match(r'\s*\[gd_resource type="(\w+)"[^\]]*?format=(\d)', text)
    if not header or header[1] != "NavigationMesh":
        raise MeshError(f"it holds a {header[1]}, not a NavigationMesh" if header else "it is no Godot text resource")
    version = 3 if header[2] == "2" else 4
    dialect, body = GODOT[version], text.rpartition("\n[resource]")[2]
    parts = re.split(r"^([\w/]+) *= *", body, flags=re.MULTILINE)
    values = {key: value.strip() for key, value in zip(parts[1::2], parts[2::2], strict=True)}
    points, rings = _polygons(values, dialect)
    name = values.get("resource_name", "").strip('"')
    if agent is None and not name.endswith(NO_AGENT):
        agent = _agent(values, dialect)
    cell = dialect.cell if version == 3 else float(values.get("cell_size", dialect.cell)) / 10
    if not 1e-9 < cell < 1e9:
        raise MeshError(f"its cell_size is {values['cell_size']:.20}")
    up = up or ("z" if name.startswith(NAME.format("Z")) else "y")
    if weld is not None:
        fans = [(ring[0], *edge) for ring in rings for edge in itertools.pairwise(ring[1:])]
        return from_triangles(points, np.array(fans, np.int64).reshape(-1, 3), "y", up, agent, weld)
    return from_rings(to_z_up(points, "y"), rings, cell, up, agent)


def _polygons(values: dict[str, str], dialect: Dialect) -> tuple[Floats, list[list[int]]]:
    vertices = re.fullmatch(rf"{dialect.vectors}\(([^()]*)\)", values.get("vertices", ""))
    listed = re.fullmatch(r"(?:Array\[\w+\]\()?\[([^\[\]]*)\]\)?", values.get("polygons", ""))
    if not vertices or not listed:
        key = "polygons" if vertices else "vertices"
        raise MeshError(f"its {key} are cut off" if key in values else f"it has no {key}: it is cut off, or not baked")
    parts = re.split(rf"{dialect.integers}\(([^()]*)\)", listed[1])
    if "".join(parts[::2]).strip(", \t\r\n"):
        raise MeshError(f"its polygons are not a list of {dialect.integers}")
    numbers = np.array([float(number) for number in vertices[1].split(",")])
    rings = [[int(index) for index in ring.split(",")] for ring in parts[1::2]]
    if len(numbers) % 3:
        raise MeshError(f"its vertices are {len(numbers)} numbers, which is not three for each")
    for index, ring in enumerate(rings):
        if len(ring) < 3 or min(ring) < 0 or max(ring) >= len(numbers) // 3:
            raise MeshError(f"polygon {index} is not three or more of its {len(numbers) // 3} vertices")
    return numbers.reshape(-1, 3).astype(np.float32).astype(np.float64), rings


def _agent(values: dict[str, str], dialect: Dialect) -> Agent | None:
    sizes = {
        name: float(values.get(f"agent{dialect.separator}{key}", getattr(dialect.agent, name)))
        for name, key in AGENT_KEYS.items()
    }
    return clamped_agent(**sizes)
