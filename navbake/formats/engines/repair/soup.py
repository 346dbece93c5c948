"""Makes a mesh from a polygon soup, which has no adjacency: glTF, OBJ and Godot files."""

import numpy as np

from navbake.errors import MeshError
from navbake.formats.engines.polygon_math import triangle_fan
from navbake.formats.engines.repair.draft import DraftMesh, check_range
from navbake.formats.engines.repair.finish import to_mesh_data
from navbake.formats.engines.repair.t_junctions import overlapping_edges, stitch
from navbake.formats.nav.mesh import MeshContents
from navbake.geometry.adjacency import components, row_ids, twin_edges, twin_pairs
from navbake.geometry.up_axis import to_z_up
from navbake.geometry.vectors_numpy import doubled_areas, length, normals_of
from navbake.settings import Agent, Up
from navbake.support.arrays import Floats, Ints, Longs

_MAX_UNWALKABLE = 0.1
"""A file in which a larger fraction of the surface is upright or faces down is a level."""


class NotAMeshError(MeshError):
    """A well-formed file that holds a level."""


def facing_axis(vertices: Floats, faces: Ints) -> Up:
    """The axis, y or z, along which the triangles have the larger projected area."""
    _, y, z = np.abs(normals_of(vertices[faces])).sum(axis=0)
    return "y" if y >= z else "z"


def from_triangles(points: Floats, faces: Longs, axis: Up, up: Up, agent: Agent | None, is_own: bool) -> MeshContents:
    """Welds triangles and stitches T-junctions, unless navbake wrote the file. `axis` is up in the file."""
    check_range(points)
    vertices = to_z_up(points, axis)
    if is_own:
        draft = DraftMesh(vertices, faces.tolist(), vertices[faces][:, None])
        return _contents(draft, draft.neighbours(), up, agent)
    faces = _weld_equal(vertices)[faces]
    ordered = np.sort(faces, axis=1)
    firsts = np.sort(np.unique(ordered, axis=0, return_index=True)[1])  # A two-sided face comes twice.
    faces = _orient_triangles_up(vertices, faces[firsts[(np.diff(ordered[firsts]) > 0).all(axis=1)]], axis)
    draft = DraftMesh(vertices, faces.tolist(), vertices[faces][:, None])
    edges = draft.edges()
    is_boundary = edges.twins() < 0
    boundary, sources = np.column_stack([edges.tails, edges.heads])[is_boundary], edges.polygon[is_boundary]
    neighbours, slack = draft.neighbours(), max(draft.rounding, 1e-5 * float(np.ptp(vertices, axis=0).max()))
    pairs = overlapping_edges(vertices, boundary, slack, 4 * slack, max(slack, agent.climb if agent else 0.0))
    draft.rounding = slack
    stitch(draft, boundary, pairs, slack)
    return _contents(draft, np.concatenate([neighbours, sources[pairs]]), up, agent)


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
