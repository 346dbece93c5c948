"""Edits triangles until no two different edges have the same key, so that an engine connects the right ones.

Edges clash when their ends share cells. Each edit collapses an edge, or takes a vertex to an empty cell, so it leaves
fewer vertices that share a cell and the edits come to an end.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from navbake.formats.engines.editable_mesh import (
    NONE,
    EditableMesh,
    can_collapse,
    collapse_edge,
    edge_between,
    edge_length,
    head_of,
    next_at_vertex,
    tail,
    tail_xy,
    wall_from,
)
from navbake.formats.engines.welded.edge_keys import KeyGrid, cell_index, cell_key
from navbake.formats.engines.welded.slivers import flip_if_wider
from navbake.formats.engines.welded.vertex_move import area_lost, fitted_height, keeps_regions, keeps_shape, mitre
from navbake.geometry.vectors import Pair, Triple, distance, minus, position, position3
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Longs

_MAX_DISTANCE = 1.5
"""In cells: the furthest that one edit takes a vertex."""
_DISTANCES = 0.1, 0.25, 0.5, 0.75, 1.05, 1.45
"""In cells: the shifts that are tried in each direction."""
_LIFTS = -1.004, -0.004, 1.004, 2.004
"""In cells, from the bottom of a vertex's cell: the heights just inside the two cells below and the two above."""
_BUDGET = layout(height="f8", lift="f8", area="f8")


class EditBudget(NamedTuple):
    """The largest height error and loss of area that one edit may cause."""

    height: float
    lift: float
    """The height error of an edit that only raises or lowers a vertex."""
    area: float


class EditLimits(NamedTuple):
    slack: float
    """How far a wall may move outward."""
    min_width: float
    flip_error: float


class _Resolver(NamedTuple):
    mesh: EditableMesh
    buckets: Longs
    """A hash table of the vertices by cell. Each has the first of a chain."""
    grid: KeyGrid
    limits: EditLimits


def resolve_clashes(
    mesh: EditableMesh, grid: KeyGrid, limits: EditLimits, budgets: Iterable[EditBudget], vertices: Longs
) -> None:
    """Edits these vertices while they have a clash, on each budget in turn."""
    _resolve(_resolver(mesh, grid, limits), np.array(list(map(tuple, budgets)), _BUDGET), vertices)


def snap_to_grid(mesh: EditableMesh, grid: KeyGrid, limits: EditLimits) -> None:
    """Moves each vertex to the nearest grid point that does not extend the ground."""
    _snap(_resolver(mesh, grid, limits))


def _resolver(mesh: EditableMesh, grid: KeyGrid, limits: EditLimits) -> _Resolver:
    return _Resolver(mesh, np.full(2 << len(mesh.vertices).bit_length(), NONE, np.int64), grid, limits)


@kernel
def _resolve(resolver: _Resolver, budgets: Records, vertices: Longs) -> None:
    """Collapses edges first, since that frees the most cells, and then also flips them, and moves vertices."""
    _fill_buckets(resolver)
    for stage in range(2 * len(budgets)):
        budget, may_move, changed = budgets[stage // 2], stage % 2 == 1, True
        while changed:
            changed = False
            for slot in range(len(vertices)):
                vertex = vertices[slot]
                if may_move and _has_clash(resolver, vertex):
                    _flip_edges_at(resolver, vertex)
                if _has_clash(resolver, vertex):
                    done = _collapse(resolver, vertex, budget)
                    changed |= done or (
                        may_move and (_shift(resolver, vertex, budget) or _lift(resolver, vertex, budget))
                    )


@kernel
def _snap(resolver: _Resolver) -> None:
    mesh, cell = resolver.mesh, resolver.grid.cell
    _fill_buckets(resolver)
    for index in range(mesh.used[0].vertices):
        vertex = mesh.vertices[index]
        if vertex.edge == NONE:
            continue
        column, row = cell_index(vertex.x, resolver.grid), cell_index(-vertex.y, resolver.grid)
        allowed, reach = (
            fitted_height(mesh, index, index, position(vertex))[1] + cell / 4,
            1 + (wall_from(mesh, index) != NONE),
        )
        best, nearest = position3(vertex), np.inf
        for x in range(column - reach, column + reach + 1):
            for y in range(row - reach, row + reach + 1):
                point = x * cell, -y * cell
                if distance(point, position(vertex)) < nearest:
                    lost, z = _cost(resolver, index, index, point, allowed, True)
                    if lost < np.inf:
                        best, nearest = (point[0], point[1], z), distance(point, position(vertex))
        _move(resolver, index, best)


@helper
def _fill_buckets(resolver: _Resolver) -> None:
    for vertex in range(resolver.mesh.used[0].vertices):
        if resolver.mesh.vertices[vertex].edge != NONE:
            _enter(resolver, vertex)


@helper
def _enter(resolver: _Resolver, index: int) -> None:
    vertex = resolver.mesh.vertices[index]
    vertex.cell = cell_key(position3(vertex), resolver.grid)
    bucket = vertex.cell & (len(resolver.buckets) - 1)
    vertex.next_in_bucket, resolver.buckets[bucket] = resolver.buckets[bucket], index


@helper
def _leave(resolver: _Resolver, index: int) -> None:
    vertices = resolver.mesh.vertices
    bucket = vertices[index].cell & (len(resolver.buckets) - 1)
    before = resolver.buckets[bucket]
    if before == index:
        resolver.buckets[bucket] = vertices[index].next_in_bucket
        return
    while vertices[before].next_in_bucket != index:
        before = vertices[before].next_in_bucket
    vertices[before].next_in_bucket = vertices[index].next_in_bucket


@helper
def _is_empty(resolver: _Resolver, cell: int, but_for: int) -> bool:
    vertices, vertex = resolver.mesh.vertices, resolver.buckets[cell & (len(resolver.buckets) - 1)]
    while vertex != NONE and (vertex == but_for or vertices[vertex].cell != cell):
        vertex = vertices[vertex].next_in_bucket
    return bool(vertex == NONE)


@helper
def _has_clash(resolver: _Resolver, index: int) -> bool:
    """Whether one of a vertex's edges has the key of an edge of another vertex in its cell."""
    mesh, vertex = resolver.mesh, resolver.mesh.vertices[index]
    mate = resolver.buckets[vertex.cell & (len(resolver.buckets) - 1)]
    while mate != NONE:
        edge = vertex.edge if mate != index and mesh.vertices[mate].cell == vertex.cell else NONE
        while edge != NONE:
            other = mesh.vertices[mate].edge
            while other != NONE:
                if other != edge ^ 1 and tail(mesh, other ^ 1).cell == tail(mesh, edge ^ 1).cell:
                    return True
                other = next_at_vertex(mesh, other)
            edge = next_at_vertex(mesh, edge)
        mate = mesh.vertices[mate].next_in_bucket
    return False


@helper
def _flip_edges_at(resolver: _Resolver, vertex: int) -> None:
    mesh, limits = resolver.mesh, resolver.limits
    edge = mesh.vertices[vertex].edge
    while edge != NONE:  # Each flip takes an edge from the vertex.
        is_flipped = flip_if_wider(mesh, edge, limits.min_width, limits.flip_error)
        edge = mesh.vertices[vertex].edge if is_flipped else next_at_vertex(mesh, edge)


@helper
def _collapse(resolver: _Resolver, vertex: int, budget: Record) -> bool:
    """Collapses the shortest edge that can be: to its other end, or else to its mitre."""
    mesh, radius = resolver.mesh, _MAX_DISTANCE * resolver.grid.cell
    other, best, shortest, edge = NONE, (0.0, 0.0, 0.0), radius, mesh.vertices[vertex].edge
    while edge != NONE:
        if edge_length(mesh, edge) <= shortest and can_collapse(mesh, edge) and keeps_regions(mesh, edge):
            for point in (tail_xy(mesh, edge ^ 1), mitre(mesh, edge)):
                if distance(point, tail_xy(mesh, edge)) <= radius:
                    lost, z = _cost(resolver, vertex, head_of(mesh, edge), point, budget.height, True)
                    if lost <= budget.area:
                        other, shortest = head_of(mesh, edge), edge_length(mesh, edge)
                        best = point[0], point[1], z
                        break
        edge = next_at_vertex(mesh, edge)
    if other != NONE:
        mesh.vertices[other].on_step |= mesh.vertices[vertex].on_step
        _leave(resolver, vertex)
        collapse_edge(mesh, edge_between(mesh, vertex, other))
        _move(resolver, other, best)
    return other != NONE


@helper
def _shift(resolver: _Resolver, index: int, budget: Record) -> bool:
    """Moves a vertex in plan: along an axis, or along an edge, which keeps it on its crease or wall.

    It takes the move that loses least area, and of those the shortest.
    """
    mesh, here = resolver.mesh, position(resolver.mesh.vertices[index])
    best, least = (0.0, 0.0, 0.0), np.inf
    for cells in _DISTANCES:
        axis, edge = 0, mesh.vertices[index].edge
        while edge != NONE:
            along = (1.0 - axis, float(axis)) if axis < 2 else minus(tail_xy(mesh, edge ^ 1), here)
            scale = cells * resolver.grid.cell / (1.0 if axis < 2 else edge_length(mesh, edge) or np.inf)
            for step in (scale, -scale):
                point = here[0] + along[0] * step, here[1] + along[1] * step
                lost, z = _cost(resolver, index, index, point, budget.height, False)
                if lost <= budget.area and max(lost, resolver.limits.slack) < least:
                    best, least = (point[0], point[1], z), max(lost, resolver.limits.slack)
            axis, edge = axis + 1, edge if axis < 2 else next_at_vertex(mesh, edge)
        if least <= resolver.limits.slack:
            break
    if least < np.inf:
        _move(resolver, index, best)
    return least < np.inf


@helper
def _lift(resolver: _Resolver, index: int, budget: Record) -> bool:
    """Moves a vertex into a cell above or below: the last resort in a passage narrower than a cell."""
    vertex, grid = resolver.mesh.vertices[index], resolver.grid
    height, spread = fitted_height(resolver.mesh, index, index, position(vertex))
    best, least = 0.0, np.inf
    for cells in _LIFTS:
        z = (cell_index(vertex.z, grid) - grid.offset + cells) * grid.cell
        if abs(z - height) + spread < least and _is_empty(resolver, cell_key((vertex.x, vertex.y, z), grid), NONE):
            best, least = z, abs(z - height) + spread
    if least <= budget.lift:
        _move(resolver, index, (vertex.x, vertex.y, best))
    return bool(least <= budget.lift)


@helper
def _cost(resolver: _Resolver, vertex: int, other: int, point: Pair, allowed: float, may_stay: bool) -> Pair:
    """The area that a move loses, and its height.

    The area is infinite unless the height error is `allowed`, no triangle flips, and it ends in an empty cell; or with
    `may_stay`, in that of `other`.
    """
    mesh, limits = resolver.mesh, resolver.limits
    z, error = fitted_height(mesh, vertex, other, point)
    if not error <= allowed:
        return np.inf, z
    cell = cell_key((point[0], point[1], z), resolver.grid)
    is_free = may_stay if cell == mesh.vertices[other].cell else _is_empty(resolver, cell, vertex)
    lost = area_lost(mesh, vertex, other, point, limits.slack, resolver.grid.cell) if is_free else np.inf
    return lost if lost < np.inf and keeps_shape(mesh, vertex, other, point, limits.min_width) else np.inf, z


@helper
def _move(resolver: _Resolver, index: int, point: Triple) -> None:
    vertex = resolver.mesh.vertices[index]
    _leave(resolver, index)
    vertex.x, vertex.y, vertex.z = point
    vertex.is_moved = True
    _enter(resolver, index)
