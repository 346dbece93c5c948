"""Turns a grid into a mesh: cells of one terrain and cost are merged into rectangles, and each is a polygon."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from navbake.errors import MeshError
from navbake.grid.filtered_grid import FilteredGrid
from navbake.grid.frame import GridFrame
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.assemble import assemble
from navbake.settings import Agent
from navbake.shapes import Faces
from navbake.support.arrays import Flags, Longs
from navbake.support.warn import warn
from navbake.surface.specs import AreaSpec, ObstacleSpec, Spec

_Class = tuple[str, float]
"""A terrain and a cost."""
_MOST_COSTS = 256
"""Each is an area, and routes on a mesh slow down with every border."""


def mesh_of_cells(filtered: FilteredGrid, specs: tuple[Spec, ...]) -> NavMesh:
    frame, is_open = filtered.frame, np.isfinite(filtered.factors[1:-1, 1:-1])
    if not is_open.any():
        raise MeshError("The grid has no open cell, and a mesh needs some ground. Open one, or remove an obstacle.")
    cell_classes, classes = _classify(filtered, is_open)
    rectangles = _rectangles(cell_classes)
    corners = np.zeros(np.add(frame.shape, 1), bool)
    corners[rectangles[:, [0, 0, 1, 1]], rectangles[:, [2, 3, 2, 3]]] = True
    indices = np.cumsum(corners).reshape(corners.shape) - 1
    polygons = [_outline(corners, indices, *rectangle) for rectangle in rectangles.tolist()]
    data = assemble(frame.to_level(np.argwhere(corners)[:, ::-1] + 1.0), polygons, frame.up)
    kept = [spec for spec in specs if not isinstance(spec, ObstacleSpec)]
    by_rectangle = [classes[each - 1] for each in cell_classes[rectangles[:, 0], rectangles[:, 2]].tolist()]
    areas = _areas(frame, rectangles, by_rectangle, {spec.name for spec in kept})
    agent = Agent(radius=0, height=frame.headroom, climb=frame.headroom / 4)
    return NavMesh(data, up=frame.up, agent=agent, settings=None, specs=[*areas, *kept])


def _classify(filtered: FilteredGrid, is_open: Flags) -> tuple[Longs, list[_Class]]:
    """The class of each cell, 0 if it is closed; and the terrain and the cost of each class from 1 on."""
    cells = filtered.overlays.cells
    costs, keys = np.unique(cells.costs[is_open], return_inverse=True)
    if len(costs) > _MOST_COSTS:
        warn(f"The mesh has no cell costs: {len(costs):,} differ. Round them to at most {_MOST_COSTS} values.")
        costs, keys = np.ones(1), np.zeros_like(keys)
    names, terrain = ["", *sorted(cells.names)], cells.terrain[is_open]
    for number, name in enumerate(names[1:], 1):
        keys[terrain == name] += number * len(costs)
    used, indices = np.unique(keys, return_inverse=True)
    cell_classes = np.zeros(is_open.shape, np.int64)
    cell_classes[is_open] = indices + 1
    return cell_classes, [(names[each // len(costs)], float(costs[each % len(costs)])) for each in used.tolist()]


def _rectangles(cell_classes: Longs) -> Longs:
    """Top, bottom, left and right of each rectangle. Runs of one class in a row are merged with equal runs below."""
    rows, columns = np.nonzero(np.diff(cell_classes, axis=1, prepend=-1, append=-1))
    starts = np.flatnonzero(columns < cell_classes.shape[1])
    rows, lefts = rows[starts], columns[starts]
    runs = np.column_stack([cell_classes[rows, lefts], lefts, columns[starts + 1], rows])
    runs = runs[runs[:, 0] > 0]
    runs = runs[np.lexsort(runs.T[::-1])]
    firsts = np.flatnonzero(np.append(True, (np.diff(runs, axis=0) != (0, 0, 0, 1)).any(axis=1)))
    lasts = np.append(firsts[1:], len(runs)) - 1
    return np.column_stack([runs[firsts, 3], runs[lasts, 3] + 1, runs[firsts, 1], runs[firsts, 2]])


def _outline(corners: Flags, indices: Longs, top: int, bottom: int, left: int, right: int) -> Longs:
    """A rectangle's vertices, with the corners of its neighbours, so that they share whole edges."""
    sides: list[Any] = [
        (top, slice(left, right)),
        (slice(top, bottom), right),
        (bottom, slice(right, left, -1)),
        (slice(bottom, top, -1), left),
    ]
    return np.concatenate([indices[side][corners[side]] for side in sides])


def _areas(frame: GridFrame, rectangles: Longs, classes: list[_Class], taken: set[str | None]) -> Iterator[AreaSpec]:
    """An area for each terrain, at its commonest cost; and then one with no name for each other cost."""

    def faces(chosen: Flags) -> Faces:
        corners = rectangles[chosen][:, [(2, 0), (3, 0), (3, 1), (2, 0), (3, 1), (2, 1)]]
        return Faces(frame.to_level(corners.reshape(-1, 3, 2) + 1.0))

    names, costs = (np.array(column) for column in zip(*classes, strict=True))
    sizes, usual = np.diff(rectangles, axis=1)[:, ::2].prod(axis=1), np.ones(len(costs))
    for name in sorted({name for name, _ in classes} - {""}):
        own = names == name
        values, which = np.unique(costs[own], return_inverse=True)
        usual[own] = cost = float(values[np.bincount(which, sizes[own]).argmax()])
        if name in taken:
            warn(f"The terrain {name!r} has no name in the mesh, where an area or a link has that name. Rename one.")
        yield AreaSpec(None if name in taken else name, True, faces(own), cost)
    for cost in np.unique(costs[costs != usual]).tolist():
        yield AreaSpec(None, True, faces((costs == cost) & (costs != usual)), cost)
