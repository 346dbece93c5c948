"""Edits a mesh until no two different edges have the same key, so that an engine connects the right ones.

Edges clash when their ends share cells. Each edit collapses an edge, or takes a vertex to an empty cell.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from navbake.formats.engines.polygon_math import XY, distance_xy, lerp3, orient2d
from navbake.formats.engines.welded.edge_keys import Key, KeyGrid
from navbake.formats.engines.welded.editable_mesh import EditableMesh
from navbake.formats.engines.welded.slivers import flip_edges_at
from navbake.formats.engines.welded.vertex_move import VertexMove
from navbake.settings import Point

_MAX_DISTANCE = 1.5
"""In cells: the furthest that one edit takes a vertex."""
_DISTANCES = 0.1, 0.25, 0.5, 0.75, 1.05, 1.45
"""In cells: the shifts that are tried in each direction."""
_AXES = (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)
_LIFTS = -1.004, -0.004, 1.004, 2.004
"""In cells, from the bottom of a vertex's cell: the heights just inside the two cells below and the two above."""


class EditBudget(NamedTuple):
    """The largest height error and loss of area that one edit may cause."""

    height: float
    lift: float
    """The height error of an edit that only raises or lowers a vertex."""
    area: float


class KeyClashResolver:
    """Each edit leaves fewer vertices that share a cell, so it always terminates."""

    def __init__(self, mesh: EditableMesh, grid: KeyGrid, slack: float, min_width: float, flip_error: float) -> None:
        self._mesh, self._grid, self._slack, self._min_width = mesh, grid, slack, min_width
        self._flip_error = flip_error
        self._keys = {vertex: grid.key(mesh.vertices[vertex]) for vertex, star in enumerate(mesh.stars) if star}
        self._cells: defaultdict[Key, set[int]] = defaultdict(set)
        for vertex, key in self._keys.items():
            self._cells[key].add(vertex)
        self.errors: list[tuple[float, Point]] = []
        """The height error and the point of each edit that is not at a step."""

    def resolve(self, budget: EditBudget) -> None:
        """Collapses edges first, since that frees the most cells, and then also shifts and lifts vertices."""
        for operations in ([self._collapse], [self._collapse, self._shift, self._lift]):
            changed = True
            while changed:
                sharing = sorted(vertex for cell in self._cells.values() if len(cell) > 1 for vertex in cell)
                if len(operations) > 1:
                    flip_edges_at(self._mesh, filter(self._has_clash, sharing), self._min_width, self._flip_error)
                clashing = filter(self._has_clash, sharing)  # Lazy, since an edit may resolve later clashes too.
                edits = [any(edit(vertex, budget) for edit in operations) for vertex in clashing]
                changed = any(edits)

    def snap_to_grid(self) -> None:
        """Moves each vertex to the nearest grid point that does not extend the ground."""
        cell = self._grid.cell
        for vertex, (column, _, row) in list(self._keys.items()):
            move, old = VertexMove(self._mesh, vertex), self._mesh.vertices[vertex]
            steps = range(-2, 3) if move.boundary else range(-1, 2)
            points = [((column + x) * cell, (y - row) * cell) for x, y in itertools.product(steps, steps)]
            points.sort(key=lambda point: distance_xy(point, old))
            budget = EditBudget(move.height(old)[1] + cell / 4, 0.0, math.inf)
            any(self._try(move, point, budget, may_stay=True) for point in points)

    def _has_clash(self, vertex: int) -> bool:
        """Whether one of a vertex's edges has the key of another edge."""
        mesh, keys = self._mesh, self._keys
        if vertex not in keys or len(self._cells[keys[vertex]]) == 1:
            return False
        near = {keys[other] for other in mesh.neighbours(vertex)}
        cellmates = self._cells[keys[vertex]] - {vertex}
        return any(keys[other] in near for mate in cellmates for other in mesh.neighbours(mate))

    def _collapse(self, vertex: int, budget: EditBudget) -> bool:
        mesh, here, radius = self._mesh, self._mesh.vertices[vertex], _MAX_DISTANCE * self._grid.cell
        for distance, other in sorted((mesh.edge_length(vertex, each), each) for each in mesh.neighbours(vertex)):
            if distance > radius:
                break
            if mesh.can_collapse(vertex, other):
                move = VertexMove(mesh, vertex, other)
                mitres = [point for point in self._mitre(move) if distance_xy(point, here) <= radius]
                if any(self._try(move, point, budget) for point in [mesh.vertices[other], *mitres]):
                    return True
        return False

    def _mitre(self, move: VertexMove) -> Iterator[XY]:
        """Where the boundary edges before and after an edge would meet. Collapsing to there keeps the clearance."""
        outer = [edge for edge in move.boundary if set(edge) != set(move.moved)]
        if len(move.boundary) == 3:
            a, b, c, d = (self._mesh.vertices[vertex] for edge in outer for vertex in edge)
            if gap := orient2d(c, d, a) - orient2d(c, d, b):
                yield lerp3(a, b, orient2d(c, d, a) / gap)

    def _shift(self, vertex: int, budget: EditBudget) -> bool:
        """Moves a vertex in plan: along an axis, or along an edge, which keeps it on its crease or wall."""
        mesh, move = self._mesh, VertexMove(self._mesh, vertex)
        x, y, _ = here = mesh.vertices[vertex]
        directions = list(_AXES)
        for other in (mesh.vertices[each] for each in sorted(mesh.neighbours(vertex))):
            if length := distance_xy(here, other):
                dx, dy = (other[0] - x) / length, (other[1] - y) / length
                directions += [(dx, dy), (-dx, -dy)]
        distances = [distance * self._grid.cell for distance in _DISTANCES]
        points = [(x + dx * distance, y + dy * distance) for distance in distances for dx, dy in directions]
        if move.boundary:
            points.sort(key=lambda point: max(move.area_lost(point, self._slack, self._grid.cell) or 0.0, self._slack))
        return any(self._try(move, point, budget) for point in points)

    def _lift(self, vertex: int, budget: EditBudget) -> bool:
        """Moves a vertex into a cell above or below: the last resort in a passage narrower than a cell."""
        move, (x, y, _) = VertexMove(self._mesh, vertex), self._mesh.vertices[vertex]
        (height, spread), bottom = move.height((x, y)), self._keys[vertex][1] - self._grid.offset
        heights = [(bottom + side) * self._grid.cell for side in _LIFTS]
        for error, z in sorted((abs(z - height) + spread, z) for z in heights):
            if error <= budget.lift and not self._cells.get(self._grid.key((x, y, z))):
                self._apply(move, (x, y, z), error)
                return True
        return False

    def _try(self, move: VertexMove, point: XY, budget: EditBudget, may_stay: bool = False) -> bool:
        """Makes a move if it is within the budget, ends in a free cell, and flips no triangle."""
        lost = move.area_lost(point, self._slack, self._grid.cell)
        if lost is None or lost > budget.area:
            return False
        z, error = move.height(point)
        if error > budget.height:
            return False
        new, last = (point[0], point[1], z), move.moved[-1]
        key = self._grid.key(new)
        stays = key == self._keys[last] and (may_stay or len(move.moved) == 2)
        is_free = stays or self._cells.get(key, set()) <= set(move.moved[:-1])
        if not (is_free and move.keeps_shape(point, self._min_width)):
            return False
        self._apply(move, new, error)
        return True

    def _apply(self, move: VertexMove, new: Point, error: float) -> None:
        mesh, kept = self._mesh, move.moved[-1]
        if not mesh.step_vertices.isdisjoint(move.moved):
            mesh.step_vertices.add(kept)
        else:
            self.errors.append((error, new))
        for vertex in move.moved:
            self._cells[self._keys.pop(vertex)].remove(vertex)
        if len(move.moved) == 2:
            mesh.collapse(*move.moved)
        mesh.vertices[kept], self._keys[kept] = new, self._grid.key(new)
        self._cells[self._keys[kept]].add(kept)
