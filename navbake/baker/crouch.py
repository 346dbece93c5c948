"""The area "crouch": the ground that was baked for a crouching agent, less that which was baked for a standing one.

So a body that avoids it has the ground of an ordinary bake, with the full radius from all that is low.
"""

import copy
from dataclasses import replace
from typing import Any

import numpy as np

from navbake.baker.config import TOUCH, make_bake_config
from navbake.baker.stopwatch import Stopwatch
from navbake.baker.tiling.schedule import Execution, run_tiles
from navbake.baker.tiling.split import LevelTiles
from navbake.baker.valid_mesh import stitch_valid
from navbake.formats.nav.mesh import MeshContents
from navbake.geometry.arcs import ARC_VERTEX_RADIUS
from navbake.geometry.up_axis import from_z_up
from navbake.geometry.vectors_numpy import doubled_areas, normals_of
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.data import MeshData
from navbake.settings import CROUCH, Agent, BakeSettings
from navbake.shapes import Faces
from navbake.support.arrays import Flags, Floats
from navbake.surface.specs import AreaSpec

_TRIANGLE_BYTES = np.dtype("V72")


def crouch_areas(crouched: MeshContents, tiles: LevelTiles, execution: Execution) -> tuple[AreaSpec, ...]:
    """One area, or none if the agent can stand everywhere. It bakes the tiles again, for the standing agent."""
    agent, settings, low = crouched.agent, crouched.settings, crouched.data.detail_triangles
    assert agent
    assert settings
    upright, tiles = replace(settings, crouch_height=None), copy.copy(tiles)
    tiles.config = tiles.config._replace(height=make_bake_config(agent, upright).height)
    standing = stitch_valid(tiles, run_tiles(tiles, execution), crouched.up, agent, upright, Stopwatch())
    if standing is not None:
        low = _without(low, standing.detail_triangles, settings)
        low = low[~_are_slivers(low, crouched.data, standing, agent)]
    return (AreaSpec(CROUCH, True, Faces(from_z_up(low, crouched.up)), 1.0, frozenset()),) if len(low) else ()


def _without(own: Floats, others: Floats, settings: BakeSettings) -> Floats:
    """Triangles that cover what is left of `own` where none of `others` lies on the same floor."""
    import shapely  # Most bakes can do without it.

    own, others = own[_has_no_copy(own, others, TOUCH * settings.cell_size)], others[doubled_areas(others) > 0]
    outlines, covers = shapely.polygons(own[..., :2]), shapely.polygons(others[..., :2])
    rows, columns = shapely.STRtree(covers).query(outlines, predicate="intersects")
    shared = shapely.intersection(outlines[rows], covers[columns])
    rows, columns, shared = (each[shapely.area(shared) > 0] for each in (rows, columns, shared))
    points = shapely.get_coordinates(shapely.centroid(shared))
    rise = np.abs(_heights(own[rows], points) - _heights(others[columns], points))
    rows, columns, shared = (each[rise < (settings.crouch_height or 0.0) / 2] for each in (rows, columns, shared))

    # The two bakes round their outlines differently, by far less than this.
    slack = TOUCH * settings.cell_size / 10
    missing = shapely.area(outlines) - np.bincount(rows, shapely.area(shared), len(own))
    lacking, left = np.flatnonzero(missing > slack * shapely.length(outlines) * (missing < shapely.area(outlines))), []
    for row in lacking:
        first, end = np.searchsorted(rows, [row, row + 1])
        grown = shapely.buffer(shapely.union_all(covers[columns[first:end]]), slack, join_style="mitre")
        left.append(shapely.difference(outlines[row], grown))
    pieces, index = shapely.get_parts(shapely.constrained_delaunay_triangles(np.array(left, object)), return_index=True)
    corners: Any = shapely.get_coordinates(pieces).reshape(-1, 4, 2)[:, :3]
    return np.dstack([corners, np.column_stack([_heights(own[lacking[index]], corners[:, k]) for k in range(3)])])


def _has_no_copy(triangles: Floats, others: Floats, step: float) -> Flags:
    """With coordinates rounded to a step. False too for a triangle with no area."""
    own, known = (
        np.rint(each / step).astype(np.int64).reshape(-1, 9).view(_TRIANGLE_BYTES) for each in (triangles, others)
    )
    return np.asarray(~np.isin(own.ravel(), known.ravel()) & (doubled_areas(triangles) > 0))


def _heights(triangles: Floats, points: Floats) -> Floats:
    """That of each triangle at its point in plan."""
    normals, heights = normals_of(triangles), triangles[..., 2]
    rise = ((triangles[:, 0, :2] - points) * normals[:, :2]).sum(axis=1) / normals[:, 2]
    return np.asarray(np.clip(heights[:, 0] + rise, heights.min(axis=1), heights.max(axis=1)))


def _are_slivers(triangles: Floats, crouched: MeshData, standing: MeshData, agent: Agent) -> Flags:
    """Those along a wall, where the two bakes only drew a round corner differently."""
    whole, upright = (NavMesh(data, up="z", agent=agent, settings=None) for data in (crouched, standing))
    middles = (triangles + np.roll(triangles, 1, axis=1)) / 2
    points = np.concatenate([triangles, middles], axis=1).reshape(-1, 3)
    apart = np.maximum(whole.wall_distances(points), np.linalg.norm(upright.closest_points(points) - points, axis=1))
    return np.asarray((apart <= (ARC_VERTEX_RADIUS - 1) * agent.radius).reshape(-1, 6).all(axis=1))
