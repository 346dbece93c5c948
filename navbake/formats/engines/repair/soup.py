"""Makes a mesh of polygons that come with no neighbours, as in glTF, OBJ and Godot files."""

import numpy as np

from navbake.errors import MeshError
from navbake.formats.engines.plan import components, fan, twin_edges
from navbake.formats.engines.repair.draft import Draft, Face, check_range
from navbake.formats.engines.repair.finish import finish
from navbake.formats.engines.repair.seams import facing_edges, sew
from navbake.formats.nav.mesh import Contents
from navbake.geometry.up_axis import to_z_up
from navbake.geometry.vectors_numpy import doubled_areas, length
from navbake.settings import Agent, Up
from navbake.support.arrays import Floats, Ints, Longs

_MOST_UNWALKABLE = 0.1
"""A file in which a larger share of the surface is upright or faces down is a level."""


class NotAMeshError(MeshError):
    """A sound file that holds a level."""


def facing_axis(vertices: Floats, faces: Ints) -> Up:
    """The axis along which triangles show the most area."""
    a, b, c = vertices[faces].transpose(1, 0, 2)
    _, y, z = np.abs(np.cross(b - a, c - a)).sum(axis=0)
    return "y" if y >= z else "z"


def from_triangles(vertices: Floats, faces: Longs, axis: Up, up: Up, agent: Agent | None, is_own: bool) -> Contents:
    """`axis` points up in the file. In one of navbake's own, the indices alone say what is joined."""
    check_range(vertices)
    points = to_z_up(vertices, axis)
    if is_own:
        draft = _draft(points, faces)
        return _contents(draft, draft.neighbours(), up, agent)
    faces = _welded(points)[faces]
    ordered = np.sort(faces, axis=1)
    firsts = np.sort(np.unique(ordered, axis=0, return_index=True)[1])  # A two-sided face comes twice.
    draft = _draft(points, _facing_up(points, faces[firsts[(np.diff(ordered[firsts]) > 0).all(axis=1)]], axis))
    edges = draft.edges()
    is_free = edges.twins() < 0
    free, sources = np.column_stack([edges.tails, edges.heads])[is_free], edges.face[is_free]
    joins, slack = draft.neighbours(), max(draft.rounding, 1e-5 * float(np.ptp(points, axis=0).max()))
    pairs = facing_edges(points, free, slack, 4 * slack, max(slack, agent.climb if agent else 0.0))
    draft.rounding = slack
    sew(draft, free, pairs, slack)
    return _contents(draft, np.concatenate([joins, sources[pairs]]), up, agent)


def from_rings(points: Floats, rings: list[list[int]], cell: float, up: Up, agent: Agent | None) -> Contents:
    """As Godot joins them: where the ends of two edges are the same, or else in the same cells. Either winding."""
    check_range(points)
    ids = _welded(points)
    faces = [Face(ids[ring].tolist(), fan(points[ring]), number) for number, ring in enumerate(rings)]
    draft = Draft(points, faces)
    _turn_islands_up(draft)
    edges = draft.edges()
    free = np.flatnonzero(edges.twins() < 0)
    cells = np.unique(np.floor(points * (1, -1, 1) / cell) + 0.0, axis=0, return_inverse=True)[1].ravel()
    free = free[cells[edges.tails[free]] != cells[edges.heads[free]]]
    twins = twin_edges(cells[edges.tails[free]], cells[edges.heads[free]]) if len(free) else free
    ones, others = free[twins >= 0], free[twins[twins >= 0]]
    apart = edges.face[ones] != edges.face[others]
    draft.unite(edges.tails[ones[apart]], edges.heads[others[apart]])
    return _contents(draft, draft.neighbours(), up, agent)


def _contents(draft: Draft, joins: Longs, up: Up, agent: Agent | None) -> Contents:
    finished = finish(draft, joins, up)
    return Contents(finished.data, up, agent, None, None, tuple(finished.bridges))


def _draft(points: Floats, faces: Longs) -> Draft:
    grounds = points[faces][:, None]
    return Draft(points, [Face(ring, grounds[number], number) for number, ring in enumerate(faces.tolist())])


def _welded(points: Floats) -> Longs:
    """For each point, the first that is equal to it."""
    _, firsts, groups = np.unique(points + 0.0, axis=0, return_index=True, return_inverse=True)
    return firsts[groups.ravel()]


def _turn_islands_up(draft: Draft) -> None:
    """Faces that are joined wind alike, so a sliver that rounding has turned over goes with the rest."""
    joins = draft.neighbours()
    islands = components(len(draft.faces), joins[:, 0], joins[:, 1])
    areas = np.bincount(islands, [doubled_areas(face.ground).sum() for face in draft.faces])[islands]
    for number in np.flatnonzero(areas < 0):
        face = draft.faces[number]
        face.ring, face.ground = face.ring[::-1], face.ground[:, ::-1]


def _facing_up(points: Floats, faces: Longs, axis: Up) -> Longs:
    if not len(faces):
        raise MeshError("it has no triangle with any area")
    twins = twin_edges(faces.ravel(), faces[:, (1, 2, 0)].ravel())
    islands = components(len(faces), np.flatnonzero(twins >= 0) // 3, twins[twins >= 0] // 3)
    a, b, c = points[faces].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    is_down = np.bincount(islands, normals[:, 2])[islands] < 0
    rises, areas = np.where(is_down, -normals[:, 2], normals[:, 2]), np.linalg.norm(normals, axis=1)
    is_unwalkable = rises <= 1e-4 * length(normals)
    if areas[is_unwalkable].sum() > _MOST_UNWALKABLE * areas.sum():
        raise NotAMeshError(
            f"with {axis.upper()} up, {areas[is_unwalkable].sum() / areas.sum():.0%} of it is walls and undersides"
        )
    return np.where(is_down[:, None], faces[:, ::-1], faces)
