"""Writes OBJ, glTF and GLB: one welded triangle mesh, with its normals up."""

import base64
import json
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from navbake.formats.engines.export_mesh import (
    ExportMesh,
    export_mesh_of,
    float32_step,
)
from navbake.formats.engines.metadata import OBJ_METADATA_PREFIX, metadata_to_json
from navbake.formats.engines.notes import note_areas_and_links, note_doors, note_float32
from navbake.formats.engines.welded.edge_keys import KeyGrid, welding_changes_islands
from navbake.formats.engines.welded.weld import WeldedMesh
from navbake.formats.export_job import ExportJob
from navbake.geometry.up_axis import from_z_up
from navbake.settings import Point, Up
from navbake.support.arrays import Floats, Ints

_THREE_ROUNDING = KeyGrid(0.01, 0.5)
_THREE_WELDING = 1e-4
"""three-pathfinding rounds vertices to the first, and by default welds them within the second."""
_FLOAT, _UNSIGNED_INT, _ARRAY_BUFFER, _ELEMENT_ARRAY_BUFFER = 5126, 5125, 34962, 34963


def encode_obj(job: ExportJob, origin: Point | None = None, up: Up = "y") -> Iterator[bytes]:
    """Y-up, as Blender and three.js take an OBJ to be. Coordinates read back exactly, but those two hold float32."""
    mesh = export_mesh_of(job, origin)
    points, triangles = _welded_triangles(job, mesh, "OBJ")
    yield f"{OBJ_METADATA_PREFIX}{json.dumps(metadata_to_json(mesh, up, len(triangles)))}\no navmesh\n".encode()
    yield b"v %r %r %r\n" * len(points) % tuple((from_z_up(points, up) + 0.0).ravel().tolist())
    yield b"f %d %d %d\n" * len(triangles) % tuple((triangles + 1).ravel().tolist())


def encode_gltf(job: ExportJob, origin: Point | None = None) -> Iterator[bytes]:
    document, buffer = _gltf(job, origin)
    document["buffers"][0]["uri"] = "data:application/octet-stream;base64," + base64.b64encode(buffer).decode()
    yield json.dumps(document).encode()


def encode_glb(job: ExportJob, origin: Point | None = None) -> Iterator[bytes]:
    document, buffer = _gltf(job, origin)
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer), b"BIN") + buffer
    yield struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _welded_triangles(job: ExportJob, mesh: ExportMesh, format_name: str) -> tuple[Floats, Ints]:
    note_float32(job, mesh)
    note_areas_and_links(job, mesh, format_name, ".json, .navmesh or .tscn")
    note_doors(job, mesh, format_name, ".navmesh or .tscn")
    welded = WeldedMesh(mesh)
    if float32_step(mesh.data.vertices) > _THREE_ROUNDING.cell:
        return welded.triangles()
    if _THREE_ROUNDING.cell <= mesh.agent_height / 50:
        welded.resolve_cheap_clashes(_THREE_ROUNDING)
    elif mesh.agent:
        job.note(
            f"three-pathfinding rounds vertices to 0.01, which is coarse for an agent {mesh.agent_height:g} high. "
            "For that library, bake with a larger --scale."
        )
    points, triangles = welded.triangles()
    if welding_changes_islands(points, triangles, _THREE_WELDING):
        job.note(
            "Some vertices are so close that three-pathfinding would weld them, and change what is reachable. "
            "Give createZone a smaller tolerance, such as 1e-7."
        )
    return points, triangles


def _gltf(job: ExportJob, origin: Point | None) -> tuple[dict[str, Any], bytes]:
    mesh = export_mesh_of(job, origin)
    points, triangles = _welded_triangles(job, mesh, "glTF")
    positions, indices = from_z_up(points, "y").astype("<f4") + np.float32(0), triangles.astype("<u4")
    box = {"min": positions.min(axis=0).tolist(), "max": positions.max(axis=0).tolist()}
    metadata = metadata_to_json(mesh, "y", len(triangles))
    document = {
        "asset": {"version": "2.0", "generator": "navbake", "extras": {"navbake": metadata}},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "navmesh", "mesh": 0}],
        "meshes": [{"name": "navmesh", "primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": _FLOAT, "type": "VEC3", "count": len(positions)} | box,
            {"bufferView": 1, "componentType": _UNSIGNED_INT, "type": "SCALAR", "count": indices.size},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": positions.nbytes, "target": _ARRAY_BUFFER},
            {
                "buffer": 0,
                "byteOffset": positions.nbytes,
                "byteLength": indices.nbytes,
                "target": _ELEMENT_ARRAY_BUFFER,
            },
        ],
        "buffers": [{"byteLength": positions.nbytes + indices.nbytes}],
    }
    return document, positions.tobytes() + indices.tobytes()
