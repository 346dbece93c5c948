"""Reads the vertices and faces of a PLY file."""

import re
from pathlib import Path

import numpy as np

from navbake.errors import LevelError
from navbake.level.arrays import checked_vertices
from navbake.level.labelled_geometry import LabelledGeometry, concatenated
from navbake.level.names import Label
from navbake.level.ply.body import PlyColumn, read_body
from navbake.level.ply.header import read_header
from navbake.level.triangulate import triangulated
from navbake.support.arrays import Floats
from navbake.support.text_files import plain_bytes, read_file

_BINARY = re.compile(rb"\nformat[ \t]+binary_")


def read_ply(path: Path) -> LabelledGeometry:
    content = read_file(path)
    if not _BINARY.search(content):
        content = plain_bytes(content)
    elements = read_body(content, read_header(content))
    if "tristrips" in elements:
        raise LevelError("its triangle strips cannot be read. Export it with faces.")
    if "face" not in elements:
        return concatenated([])
    vertices = _positions(elements.get("vertex", {}))
    faces = elements["face"].get("vertex_indices") or elements["face"].get("vertex_index")
    if faces is None or faces.lengths is None:
        raise LevelError("its faces have no list named vertex_indices. Export it again.")
    corners, sizes = faces.values, faces.lengths
    if sizes.min() < 3:
        raise LevelError(f"face {np.argmin(sizes)} has fewer than three corners. Export the file again.")
    is_valid = (corners >= 0) & (corners < len(vertices)) & (corners % 1 == 0)
    if not is_valid.all():
        face = np.searchsorted(np.cumsum(sizes), np.argmin(is_valid), side="right")
        raise LevelError(
            f"face {face}: vertex index {corners[~is_valid][0]:.15g} is out of range; the file has {len(vertices)} "
            "vertices. Export it again."
        )
    triangles, fans = triangulated(vertices, corners.astype(np.int32), sizes, lambda face: f"face {face}")
    return LabelledGeometry(vertices, triangles, [Label()], np.zeros(len(triangles), np.int32), fans)


def _positions(columns: dict[str, PlyColumn]) -> Floats:
    if not all(axis in columns and columns[axis].lengths is None for axis in "xyz"):
        raise LevelError("it has no vertices with x, y and z. Export it again.")
    return checked_vertices(np.column_stack([columns[axis].values for axis in "xyz"]))
