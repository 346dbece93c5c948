"""Makes a mesh from a polygon soup, which has no adjacency: glTF, OBJ and Godot files."""

import numpy as np

from navbake.errors import MeshError
from navbake.formats.engines.export_mesh import float32_step
from navbake.formats.engines.polygon_math import triangle_fan
from navbake.formats.engines.repair.draft import ROUNDING_STEPS, DraftMesh, check_range
from navbake.formats.engines.repair.finish import to_mesh_data
from navbake.formats.engines.repair.t_junctions import overlapping_edges, stitch
from navbake.formats.nav.mesh import MeshContents
from navbake.geometry.adjacency import components, row_ids, twin_edges, twin_pairs
from navbake.geometry.up_axis import to_z_up
from navbake.geometry.vectors_numpy import doubled_areas, length, normals_of
from navbake.settings import Agent, Up
from navbake.support.arrays import Floats, Ints, Longs
from navbake.support.formatting import counted, listed
from navbake.support.warn import warn

_MAX_UNWALKABLE = 0.1
"""A file in which a larger fraction of the surface is upright or faces down is a level."""
_WELD, _WELD_FRACTION = 0.002, 1e-3
"""The default weld distance, which covers coordinates of three decimals; and the most of a mesh's size that it is."""


class NotAMeshError(MeshError):
    """A well-formed file that holds a level."""


def facing_axis(vertices: Floats, faces: Ints) -> Up:
    """The axis, y or z, along which the triangles have the larger projected area."""
    _, y, z = np.abs(normals_of(vertices[faces])).sum(axis=0)
    return "y" if y >= z else "z"


def from_own_triangles(points: Floats, faces: Longs, axis: Up, up: Up, agent: Agent | None) -> MeshContents:
    """For a file that navbake wrote, whose indices tell what is joined. `axis` is up in the file."""
    check_range(points)
    vertices = to_z_up(points, axis)
    draft = DraftMesh(vertices, faces.tolist(), vertices[faces][:, None])
    return _contents(draft, draft.neighbours(), up, agent)


def from_triangles(
    points: Floats, faces: Longs, axis: Up, up: Up, agent: Agent | None, weld: float | None
) -> MeshContents:
    """Welds corners and stitches T-junctions that miss by no more than `weld`, and warns of those."""
    check_range(points)
    vertices = to_z_up(points, axis)
    extent = float(np.ptp(vertices[faces.ravel()], axis=0).max(initial=0)) if len(faces) else 0.0
    rounding = max(ROUNDING_STEPS * float32_step(vertices), 1e-5 * extent)
    slack = max(rounding, min(_WELD, _WELD_FRACTION * extent) if weld is None else weld)
    faces, moves = _weld_near(vertices, _distinct(_weld_equal(vertices)[faces]), slack)
    faces = _orient_triangles_up(vertices, faces, axis)
    draft = DraftMesh(vertices, faces.tolist(), vertices[faces][:, None])
    edges = draft.edges()
    is_boundary = edges.twins() < 0
    boundary, sources = np.column_stack([edges.tails, edges.heads])[is_boundary], edges.polygon[is_boundary]
    neighbours, climb = draft.neighbours(), agent.climb if agent else 0.0
    pairs = overlapping_edges(vertices, boundary, slack, 2 * (slack + rounding), max(slack, climb))
    exact = overlapping_edges(vertices, boundary, rounding, 2 * (slack + rounding), max(rounding, climb))
    draft.rounding = slack
    stitch(draft, boundary, pairs, slack)
    contents = _contents(draft, np.concatenate([neighbours, sources[pairs]]), up, agent)
    joined = {"corner": int(np.count_nonzero(moves > rounding)), "edge": len(pairs) - len(exact)}
    if missed := [counted(count, kind) for kind, count in joined.items() if count > 0]:
        warn(f"Joined {listed(missed)} that missed by up to {slack:g}. To change that, set weld.")
    return contents


def from_rings(vertices: Floats, rings: list[list[int]], cell: float, up: Up, agent: Agent | None) -> MeshContents:
    """Connects polygons as Godot does: where two edges have equal ends, or ends in the same cells. Either winding."""
    check_range(vertices)
    ids = _weld_equal(vertices)
    draft = DraftMesh(
        vertices, [ids[ring].tolist() for ring in rings], [triangle_fan(vertices[ring]) for ring in rings]
    )
    _orient_islands_up(draft)
    edges = draft.edges()
    boundary = np.flatnonzero(edges.twins() < 0)
    cells = row_ids(np.floor(vertices * (1, -1, 1) / cell) + 0.0)
    boundary = boundary[cells[edges.tails[boundary]] != cells[edges.heads[boundary]]]
    ones, others = twin_pairs(boundary, cells[edges.tails], cells[edges.heads])
    differ = edges.polygon[ones] != edges.polygon[others]
    draft.weld(edges.tails[ones[differ]], edges.heads[others[differ]])
    return _contents(draft, draft.neighbours(), up, agent)


def _contents(draft: DraftMesh, neighbours: Longs, up: Up, agent: Agent | None) -> MeshContents:
    repaired = to_mesh_data(draft, neighbours, up)
    return MeshContents(repaired.data, up, agent, None, None, tuple(repaired.links))


def _weld_equal(vertices: Floats) -> Longs:
    """For each vertex, the first that is equal to it."""
    _, firsts, groups = np.unique(vertices + 0.0, axis=0, return_index=True, return_inverse=True)
    return firsts[groups.ravel()]


def _distinct(faces: Longs) -> Longs:
    """Without those that repeat a vertex or another face. A two-sided face comes twice."""
    ordered = np.sort(faces, axis=1)
    firsts = np.sort(np.unique(ordered, axis=0, return_index=True)[1])
    return np.asarray(faces[firsts[(np.diff(ordered[firsts]) > 0).all(axis=1)]])


def _weld_near(vertices: Floats, faces: Longs, distance: float) -> tuple[Longs, Floats]:
    """The faces once the vertices of open edges are welded to an earlier one that near; and how far each moved."""
    from scipy.spatial import KDTree

    edges, counts = np.unique(np.sort(faces[:, [(0, 1), (1, 2), (2, 0)]].reshape(-1, 2)), axis=0, return_counts=True)
    ends, ids = np.unique(edges[counts == 1]), np.arange(len(vertices))
    joined = set(map(tuple, edges[np.linalg.norm(np.diff(vertices[edges], axis=1)[:, 0], axis=1) <= distance].tolist()))
    for kept, other in sorted(ends[KDTree(vertices[ends]).query_pairs(distance, output_type="ndarray")].tolist()):
        if ids[kept] == kept and ids[other] == other and (kept, other) not in joined:  # No chains, and no edge shrinks.
            ids[other] = kept
    return _distinct(ids[faces]), np.linalg.norm(vertices[ids] - vertices, axis=1)


def _orient_islands_up(draft: DraftMesh) -> None:
    """Reverses each island that faces down as a whole, so a sliver that rounding has flipped stays with the rest."""
    neighbours = draft.neighbours()
    islands = components(len(draft.polygons), neighbours[:, 0], neighbours[:, 1])
    areas = np.bincount(islands, [doubled_areas(polygon.detail).sum() for polygon in draft.polygons])[islands]
    for index in np.flatnonzero(areas < 0):
        polygon = draft.polygons[index]
        polygon.ring, polygon.detail = polygon.ring[::-1], polygon.detail[:, ::-1]


def _orient_triangles_up(vertices: Floats, faces: Longs, axis: Up) -> Longs:
    if not len(faces):
        raise MeshError("it has no triangle with any area")
    twins = twin_edges(faces.ravel(), faces[:, (1, 2, 0)].ravel())
    islands = components(len(faces), np.flatnonzero(twins >= 0) // 3, twins[twins >= 0] // 3)
    normals = normals_of(vertices[faces])
    is_down = np.bincount(islands, normals[:, 2])[islands] < 0
    normal_z, areas = np.where(is_down, -normals[:, 2], normals[:, 2]), np.linalg.norm(normals, axis=1)
    is_unwalkable = normal_z <= 1e-4 * length(normals)
    if areas[is_unwalkable].sum() > _MAX_UNWALKABLE * areas.sum():
        raise NotAMeshError(
            f"with {axis.upper()} up, {areas[is_unwalkable].sum() / areas.sum():.0%} of it is walls and undersides"
        )
    return np.where(is_down[:, None], faces[:, ::-1], faces)
