"""Encodes arrays for the page, as base64 in JSON, and prepares indexed meshes for it."""

import base64
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from navbake.support.arrays import Floats, Longs

Json = dict[str, Any]
_CREASE = np.cos(np.radians(25))
_MOST_CREASED_FACES = 400_000
"""Beyond this the lines are a grey haze."""


def packed(values: ArrayLike, dtype: str = "float32") -> Json:
    array = np.asarray(values).astype(np.dtype(dtype).newbyteorder("<"))
    return {"dtype": dtype, "base64": base64.b64encode(array.tobytes()).decode()}


def packed_runs(values: ArrayLike, dtype: str) -> Json:
    """The same with run-length encoding, if that is shorter."""
    flat = np.ravel(values)
    ends = np.append(np.flatnonzero(flat[1:] != flat[:-1]) + 1, len(flat))
    if 5 * len(ends) > len(flat):
        return packed(flat, dtype)
    return packed(flat[ends - 1], dtype) | {"runs": packed(ends, "uint32")}


def welded(triangles: Floats) -> tuple[Floats, Longs]:
    """Vertices and faces, with the corners that are equal in 32 bits merged."""
    points = np.ascontiguousarray(triangles, np.float32).reshape(-1, 3) + np.float32(0)
    order = np.lexsort((points[:, 2], np.ascontiguousarray(points[:, :2]).view(np.int64).ravel()))
    is_new = np.ones(len(points), bool)
    is_new[1:] = (points[order[1:]] != points[order[:-1]]).any(axis=1)
    corners = np.empty(len(points), np.int64)
    corners[order] = np.cumsum(is_new) - 1
    return points[order[is_new]].astype(np.float64), corners.reshape(-1, 3)


def creases(vertices: Floats, faces: Longs, normals: Floats) -> Longs:
    """Pairs of vertices: the edges where a surface ends or bends sharply."""
    if len(faces) > _MOST_CREASED_FACES or not len(faces):
        return np.empty((0, 2), np.int64)
    edges = np.sort(np.stack([faces, np.roll(faces, -1, axis=1)], axis=2).reshape(-1, 2), axis=1)
    _, first, edge, counts = np.unique(edges @ (len(vertices), 1), True, True, True)
    bends = np.abs((normals[first[edge] // 3] * normals.repeat(3, axis=0)).sum(axis=1)) < _CREASE
    return np.asarray(edges[first[(counts == 1) | (np.bincount(edge, bends) > 0)]])
