"""Turns a mesh or a grid into the ground of a drawing."""

import numpy as np

from navbake.geometry.up_axis import to_z_up
from navbake.grid.navgrid import NavGrid
from navbake.navmesh.navmesh import NavMesh
from navbake.pictures.drawing import NO_AREA, DrawnCells, DrawnGround, area_label
from navbake.polymesh.data import MeshData
from navbake.polymesh.topology import next_corners, owners
from navbake.support.arrays import Flags, Floats, Ints, Longs
from navbake.surface.backend import backend_of

_PAIRS_AT_ONCE = 1 << 18
_ON_EDGE = 1e-6
"""As a fraction of an edge's length: how far from it the side of a detail triangle may be, and still lie on it."""
_MOST_SEGMENTS = 100_000
"""With more segments than this, a grid has no outline drawn: it would hide the cells."""


def mesh_ground(mesh: NavMesh) -> DrawnGround:
    """The caller holds the mesh's lock."""
    exported, islands = backend_of(mesh).export_mesh(), backend_of(mesh).carved().islands
    data = exported.data
    polygon, corner_polygon = owners(data.detail_start), owners(data.corner_start)
    outline, portals = (
        _on_detail_mesh(data, np.flatnonzero(chosen), corner_polygon)
        for chosen in (data.corner_neighbour < 0, data.corner_neighbour > corner_polygon)
    )
    areas, labels = exported.polygon_area[polygon], tuple(area_label(area.name, area.cost) for area in exported.areas)
    return DrawnGround(data.detail_triangles, islands[polygon], areas, outline, portals, labels)


def _on_detail_mesh(data: MeshData, corners: Longs, corner_polygon: Ints) -> Floats:
    """The edges from these corners, split to follow the detail mesh. A straight edge could pass under the ground."""
    if not len(corners):
        return np.empty((0, 2, 3))
    ends = data.corner_vertex[np.column_stack([corners, next_corners(data.corner_start)[corners]])]
    edges, polygons = data.vertices[ends, :2], corner_polygon[corners]
    first, counts = data.detail_start[polygons], np.diff(data.detail_start)[polygons]
    batches = np.split(np.arange(len(edges)), np.flatnonzero(np.diff(np.cumsum(counts) // _PAIRS_AT_ONCE)) + 1)
    pieces = []
    for batch in batches:
        edge = np.repeat(batch, counts[batch])
        nth = np.arange(len(edge)) - np.searchsorted(edge, edge)
        pieces.append(_sides_along(edges[edge], data.detail_triangles[first[edge] + nth]))
    return np.concatenate(pieces)


def _sides_along(edges: Floats, triangles: Floats) -> Floats:
    """For rows of a 2D edge and a triangle: the part of any side of the triangle that lies on the edge, in 3D."""
    run = edges[:, 1] - edges[:, 0]
    squared = np.maximum((run**2).sum(axis=1), np.finfo(float).tiny)[:, None]
    x, y = (triangles[..., axis] - edges[:, :1, axis] for axis in (0, 1))
    along, aside = (x * run[:, :1] + y * run[:, 1:]) / squared, (y * run[:, :1] - x * run[:, 1:]) / squared
    rounding = 16 * np.spacing(np.abs(edges).max()) / np.sqrt(squared)
    on_line = np.abs(aside) <= _ON_EDGE + rounding * (1 + np.abs(along))
    next_along = np.roll(along, -1, axis=1)
    row, corner = np.nonzero(on_line & np.roll(on_line, -1, axis=1) & (next_along.clip(max=1) > along.clip(min=0)))
    begins, ends = along[row, corner, None], next_along[row, corner, None]
    t = (np.hstack([begins, ends]).clip(0, 1) - begins) / (ends - begins)
    start, end = triangles[row, corner], triangles[row, (corner + 1) % 3]
    return np.asarray(start[:, None] + t[..., None] * (end - start)[:, None])


def grid_ground(grid: NavGrid) -> DrawnGround:
    """The caller holds the grid's lock."""
    costs, (areas, labels) = grid.prices(), _cell_areas(grid)
    is_open, islands = np.isfinite(costs), np.full(grid.shape, -1, np.int32)
    islands[is_open] = grid.islands_at(grid.center_of(np.argwhere(is_open)), snap=0)
    areas[~is_open] = NO_AREA
    low, high = np.sort(to_z_up(grid.center_of(np.array([(0, 0), grid.shape]) - 0.5), grid.up), axis=0)
    corners = np.array([low, (high[0], *low[1:]), high, (low[0], *high[1:])])
    rows = slice(None, None, 1 if grid.up == "y" else -1)
    under_obstacle = np.asarray(grid.walkable) & ~is_open
    cells = DrawnCells(np.array([low[:2], high[:2]]), grid.cell_size, costs[rows], under_obstacle[rows])
    outline = _cell_outline(is_open[rows]) * (grid.cell_size, -grid.cell_size, 0) + corners[3]
    triangles, portals = corners[[[0, 1, 2], [0, 2, 3]]], np.empty((0, 2, 3))
    return DrawnGround(triangles, islands[rows].ravel(), areas[rows].ravel(), outline, portals, labels, cells)


def _cell_areas(grid: NavGrid) -> tuple[Ints, tuple[str, ...]]:
    """The area of each cell, and the areas' labels. Each terrain counts as an area under all the others."""
    found, terrain = np.full(grid.shape, NO_AREA, np.int32), np.asarray(grid.terrain)
    labels: list[str] = []
    for name in grid.terrain_names:
        found[terrain == name] = len(labels)
        labels.append(area_label(name))
    overlays = backend_of(grid).filtered().overlays
    for serial, area in overlays.areas.items():
        if footprint := overlays.footprint(serial):
            found[footprint.block][footprint.covered] = len(labels)
        labels.append(area_label(area.name, area.cost))
    return found, tuple(labels)


def _cell_outline(is_open: Flags) -> Floats:
    """The segments between open and blocked cells, with ends as (column, row, 0). Collinear ones are merged."""
    padded = np.pad(is_open, 1)
    across, down = _runs(padded[1:] != padded[:-1]), _runs((padded[:, 1:] != padded[:, :-1]).T)[..., ::-1]
    segments = np.insert(np.concatenate([across, down]), 2, 0, axis=2)
    return segments if len(segments) <= _MOST_SEGMENTS else segments[:0]


def _runs(flags: Flags) -> Floats:
    """The two ends of each run of True in each row. Every row starts and ends with False."""
    rows, columns = np.nonzero(flags[:, 1:] != flags[:, :-1])
    return np.column_stack([columns, rows]).reshape(-1, 2, 2).astype(np.float64)
