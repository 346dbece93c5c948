"""Turns a grid into a mesh."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from navbake.errors import MeshError
from navbake.grid.filtered_grid import View
from navbake.grid.frame import Frame
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.assemble import assemble
from navbake.settings import Agent
from navbake.shapes import Faces
from navbake.support.arrays import Flags, Longs
from navbake.support.warn import warn
from navbake.surface.specs import AreaSpec, ObstacleSpec, Spec

_MOST_COSTS = 256
"""Each is an area, and routes on a mesh slow down with every border."""


def mesh_of_cells(view: View, specs: tuple[Spec, ...]) -> NavMesh:
    frame, is_open = view.frame, np.isfinite(view.prices[1:-1, 1:-1])
    if not is_open.any():
        raise MeshError("The grid has no open cell, and a mesh needs some ground. Open one, or remove an obstacle.")
    kinds, prices = _kinds(view, is_open)
    rectangles = _rectangles(kinds)
    corners = np.zeros(np.add(frame.shape, 1), bool)
    corners[rectangles[:, [0, 0, 1, 1]], rectangles[:, [2, 3, 2, 3]]] = True
    numbers = np.cumsum(corners).reshape(corners.shape) - 1
    polygons = [_outline(corners, numbers, *rectangle) for rectangle in rectangles.tolist()]
    data = assemble(frame.answer(np.argwhere(corners)[:, ::-1] + 1.0, False), polygons, frame.up)
    kept = [spec for spec in specs if not isinstance(spec, ObstacleSpec)]
    areas = _areas(frame, rectangles, kinds[rectangles[:, 0], rectangles[:, 2]], prices, {spec.name for spec in kept})
    agent = Agent(radius=0, height=frame.headroom, climb=frame.headroom / 4)
    return NavMesh(data, up=frame.up, agent=agent, settings=None, specs=[*areas, *kept])


def _kinds(view: View, is_open: Flags) -> tuple[Longs, list[tuple[str, float]]]:
    """A number for each cell, 0 if it is closed; and from 1 on, the terrain and the cost that it stands for."""
    cells = view.scenery.cells
    costs, cost_numbers = np.unique(cells.costs[is_open], return_inverse=True)
    if len(costs) > _MOST_COSTS:
        warn(f"The mesh has no cell costs: {len(costs):,} differ. Round them to at most {_MOST_COSTS} values.")
        costs, cost_numbers = np.ones(1), np.zeros_like(cost_numbers)
    names, terrain = ["", *sorted(cells.names)], cells.terrain[is_open]
    for number, name in enumerate(names[1:], 1):
        cost_numbers[terrain == name] += number * len(costs)
    used, numbers = np.unique(cost_numbers, return_inverse=True)
    kinds = np.zeros(is_open.shape, np.int64)
    kinds[is_open] = numbers + 1
    return kinds, [(names[each // len(costs)], float(costs[each % len(costs)])) for each in used.tolist()]


def _rectangles(kinds: Longs) -> Longs:
    """Top, bottom, left and right of each stack of equal runs along the rows."""
    rows, columns = np.nonzero(np.diff(kinds, axis=1, prepend=-1, append=-1))
    starts = np.flatnonzero(columns < kinds.shape[1])
    runs = np.column_stack([kinds[rows[starts], columns[starts]], columns[starts], columns[starts + 1], rows[starts]])
    runs = runs[runs[:, 0] > 0]
    runs = runs[np.lexsort(runs.T[::-1])]
    firsts = np.flatnonzero(np.append(True, (np.diff(runs, axis=0) != (0, 0, 0, 1)).any(axis=1)))
    lasts = np.append(firsts[1:], len(runs)) - 1
    return np.column_stack([runs[firsts, 3], runs[lasts, 3] + 1, runs[firsts, 1], runs[firsts, 2]])


def _outline(corners: Flags, numbers: Longs, top: int, bottom: int, left: int, right: int) -> Longs:
    """A rectangle's vertices, with the corners of its neighbours, so that they share whole edges."""
    sides: list[Any] = [
        (top, slice(left, right)),
        (slice(top, bottom), right),
        (bottom, slice(right, left, -1)),
        (slice(bottom, top, -1), left),
    ]
    return np.concatenate([numbers[side][corners[side]] for side in sides])


def _areas(
    frame: Frame, rectangles: Longs, kinds: NDArray[Any], prices: list[tuple[str, float]], taken: set[str | None]
) -> Iterator[AreaSpec]:
    """One for each terrain, at its commonest cost; and then one with no name for each other cost."""

    def faces(chosen: Flags) -> Faces:
        corners = rectangles[chosen][:, [(2, 0), (3, 0), (3, 1), (2, 0), (3, 1), (2, 1)]]
        return Faces(frame.answer(corners.reshape(-1, 3, 2) + 1.0, False))

    names, costs = (np.array(column)[kinds - 1] for column in zip(*prices, strict=True))
    sizes, usual = np.diff(rectangles, axis=1)[:, ::2].prod(axis=1), np.ones(len(kinds))
    for name in sorted({name for name, _ in prices} - {""}):
        own = names == name
        values, which = np.unique(costs[own], return_inverse=True)
        usual[own] = cost = float(values[np.bincount(which, sizes[own]).argmax()])
        if name in taken:
            warn(f"The terrain {name!r} has no name in the mesh, where an area or a link has that name. Rename one.")
        yield AreaSpec(None if name in taken else name, True, faces(own), cost)
    for cost in np.unique(costs[costs != usual]).tolist():
        yield AreaSpec(None, True, faces((costs == cost) & (costs != usual)), cost)
