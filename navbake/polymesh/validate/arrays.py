"""Checks the shapes, indices and coordinates of `MeshData`. It loads no numba."""

import numpy as np

from navbake.errors import MeshError
from navbake.polymesh.data import MeshData
from navbake.polymesh.topology import owners
from navbake.polymesh.validate.faults import PolygonError
from navbake.settings import LARGEST_COORDINATE
from navbake.support.arrays import Flags, Floats, Ints


def check_arrays(data: MeshData) -> None:
    _check_shapes(data)
    _check_indices(data)
    _check_coordinates(data)


def _check_shapes(data: MeshData) -> None:
    for name, array in data._asdict().items():
        dtype, row = {"vertices": ("float64", (3,)), "detail_triangles": ("float64", (3, 3))}.get(name, ("int32", ()))
        if array.dtype != dtype or array.ndim == 0 or array.shape[1:] != row:
            raise MeshError(f"{name} is {array.dtype} of shape {array.shape}; it must be {dtype} in rows of {row}.")
    if len(data.corner_start) < 2:
        raise MeshError("The mesh has no polygons; it needs at least one.")
    if len(data.detail_start) != len(data.corner_start) or len(data.corner_neighbour) != len(data.corner_vertex):
        raise MeshError("The arrays of the mesh disagree on the number of polygons or corners.")
    check_starts(data.corner_start, len(data.corner_vertex), 3, "corners")
    check_starts(data.detail_start, len(data.detail_triangles), 1, "ground triangles")


def check_starts(start: Ints, total: int, minimum: int, items: str) -> None:
    if start[0] != 0 or start[-1] != total:
        raise MeshError(f"The polygons use {items} {start[0]} to {start[-1]}, but the mesh has {total}.")
    counts = np.diff(start.astype(np.int64))
    if counts.min() < minimum:
        polygon = int(np.argmax(counts < minimum))
        raise PolygonError(f"Polygon {polygon} has {counts[polygon]} {items}; it needs at least {minimum}.", polygon)


def _check_indices(data: MeshData) -> None:
    for ids, lowest, count, kind in (
        (data.corner_vertex, 0, len(data.vertices), "vertex"),
        (data.corner_neighbour, -1, len(data.corner_start) - 1, "neighbour"),
    ):
        if ids.min() < lowest or ids.max() >= count:
            corner, polygon = first_faulty(data.corner_start, (ids < lowest) | (ids >= count))
            raise MeshError(f"Polygon {polygon} names {kind} {ids[corner]}; it must be from {lowest} to {count - 1}.")


def _check_coordinates(data: MeshData) -> None:
    advice = f"coordinates must be finite, and within {LARGEST_COORDINATE:g}"
    if not np.abs(data.vertices).max() <= LARGEST_COORDINATE:
        bad = _out_of_range(data.vertices)
        if not bad[data.corner_vertex].any():
            raise MeshError(f"Vertex {np.argmax(bad)} is out of range; {advice}.")
        corner, polygon = first_faulty(data.corner_start, bad[data.corner_vertex])
        raise MeshError(f"Polygon {polygon} has vertex {data.corner_vertex[corner]} out of range; {advice}.")
    if not (data.detail_triangles.min() >= -LARGEST_COORDINATE and data.detail_triangles.max() <= LARGEST_COORDINATE):
        _, polygon = first_faulty(data.detail_start, _out_of_range(data.detail_triangles))
        raise MeshError(f"Polygon {polygon} has ground out of range; {advice}.")


def _out_of_range(rows: Floats) -> Flags:
    return np.asarray(~(np.abs(rows.reshape(len(rows), -1)) <= LARGEST_COORDINATE).all(axis=1))


def first_faulty(start: Ints, faulty: Flags) -> tuple[int, int]:
    """The first faulty corner or triangle, and its polygon."""
    item = int(np.argmax(faulty))
    return item, int(owners(start)[item])
