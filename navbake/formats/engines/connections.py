"""Turns links into connections from one point to another, which is all that engines have."""

import numpy as np

from navbake.formats.engines.export_mesh import NO_CONNECTIONS, Connections, ExportMesh
from navbake.geometry.adjacency import components
from navbake.geometry.vectors_numpy import TINY, length
from navbake.polymesh.topology import owners
from navbake.support.arrays import Floats, Ints, Longs, starts

_SPACING = 1.5
"""Of the agent's height: the most that the connections of a wide link are apart."""
_INSET = 1 / 2000
"""Likewise, how far a connection ends inside its polygon, so that an engine finds no other."""


def make_connections(mesh: ExportMesh) -> Connections:
    """Each stretch of a link that joins the same two patches of ground gets at least one.

    So an engine reaches what navbake reaches, whichever doors are closed and whichever areas are avoided.
    """
    links = np.repeat(np.arange(len(mesh.links)), [len(link.parts) for link in mesh.links]).astype(np.int64)
    if not len(links):
        return NO_CONNECTIONS
    sides = np.concatenate([link.parts for link in mesh.links])
    polygons = np.concatenate([link.part_polygons for link in mesh.links])
    zones = np.concatenate([link.part_zones for link in mesh.links])
    keys, spacing = np.column_stack([links, zones, _patches(mesh)[polygons]]), _SPACING * mesh.agent_height
    firsts = np.flatnonzero(np.diff(keys, axis=0, prepend=-1).any(axis=1))
    widths = length(sides[:, :, 1] - sides[:, :, 0]).max(axis=1) / spacing
    parts, t = _spread(widths.clip(min=_INSET), firsts)
    ends = sides[parts, :, 0] + t[:, None, None] * (sides[parts, :, 1] - sides[parts, :, 0])
    return Connections(links[parts], _inset(mesh, ends, polygons[parts]), polygons[parts], zones[parts])


def _patches(mesh: ExportMesh) -> Longs:
    """For each polygon, an id that it shares with all that it is joined to within its zone."""
    ones, others = owners(mesh.data.corner_start), mesh.data.corner_neighbour
    is_inner = (others >= 0) & (mesh.polygon_zone[ones] == mesh.polygon_zone[others])
    return components(len(mesh.polygon_zone), ones[is_inner], others[is_inner])


def _spread(widths: Floats, firsts: Longs) -> tuple[Longs, Floats]:
    """Even places, at most 1 apart, along each stretch of parts: the part of each, and its t in that."""
    bounds, totals = np.append(0, np.cumsum(widths)), np.add.reduceat(widths, firsts)
    counts = np.ceil(totals).astype(np.int64)
    stretch = np.repeat(np.arange(len(firsts)), counts)
    places = (
        bounds[firsts][stretch] + (np.arange(len(stretch)) - starts(counts)[stretch] + 0.5) * (totals / counts)[stretch]
    )
    parts = np.searchsorted(bounds, places, "right") - 1
    return parts, (places - bounds[parts]) / widths[parts]


def _inset(mesh: ExportMesh, points: Floats, polygons: Ints) -> Floats:
    start = mesh.data.corner_start
    centres = np.add.reduceat(mesh.data.vertices[mesh.data.corner_vertex], start[:-1]) / np.diff(start)[:, None]
    inward = centres[polygons] - points
    share = _INSET * mesh.agent_height / np.maximum(np.linalg.norm(inward, axis=-1, keepdims=True), TINY)
    return np.asarray(points + inward * share.clip(max=1))
