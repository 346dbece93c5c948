"""Reads off-mesh connections, and snaps their ends to the ground as Detour does when it loads a tile."""

import numpy as np

from navbake.formats.engines.detour.structs import DetourTile
from navbake.formats.engines.export_mesh import MAX_NAMES
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.geometry.vectors_numpy import closest_on_segments, cross, length
from navbake.jit.records import Record
from navbake.polymesh.data import MeshData
from navbake.settings import Up
from navbake.support.arrays import Floats, ranges
from navbake.support.formatting import quoted_names
from navbake.support.warn import warn
from navbake.surface.specs import LinkSpec

_BOX_SLACK = 1.5
"""About how much the quantization of a BV tree widens a query box, in steps of that quantization."""


def snapped_links(tiles: list[DetourTile], data: MeshData, up: Up, excluded: int) -> list[LinkSpec]:
    """A link for each connection. One that Detour cannot attach keeps its ends, and is disabled."""
    finder, specs, unattached = _NearestPolyFinder(data), [], []
    for index, (tile, link) in enumerate((each, link) for each in tiles for link in each.connections):
        header, name, radius = tile.header, f"link {index}", float(link["radius"])
        rise = float(header["climb"]) + (_BOX_SLACK / float(header["bv_quant_factor"]) if len(tile.bv_tree) else 0.0)
        ends = to_z_up(link["ends"].astype(np.float64), "y")
        snapped = [point for end in ends if (point := finder.snap(end, radius, rise)) is not None]
        is_attached = len(snapped) == 2 and _ends_within_next_tile(header, link)
        if not is_attached:
            unattached.append(name)
        start, end = from_z_up(np.array(snapped) if is_attached else ends, up).tolist()
        flags = int(tile.polygons["flags"][link["polygon"]])
        is_enabled = is_attached and flags != 0 and not flags & excluded
        specs.append(LinkSpec(name, is_enabled, start, end, bool(link["bidirectional"] & 1), radius, 1.0))
    if names := quoted_names(unattached, MAX_NAMES):
        warn(f"Detour finds no ground for these links within the next tile, so they are switched off: {names}.")
    return specs


def _ends_within_next_tile(header: Record, link: Record) -> bool:
    beyond = np.abs(link["ends"][1] - (header["bmin"] + header["bmax"]) / 2) - 1.5 * (header["bmax"] - header["bmin"])
    return bool(beyond[::2].max() <= link["radius"])


class _NearestPolyFinder:
    def __init__(self, data: MeshData) -> None:
        self._triangles, self._start, first = data.detail_triangles, data.detail_start, data.detail_start[:-1]
        self._lows = np.minimum.reduceat(data.detail_triangles.min(axis=1), first)
        self._highs = np.maximum.reduceat(data.detail_triangles.max(axis=1), first)

    def snap(self, point: Floats, radius: float, rise: float) -> Floats | None:
        """The nearest point of the polygons whose boxes meet the query box, if it is within the radius in plan."""
        extents = np.array([radius, radius, rise])
        near = np.flatnonzero((self._lows[:, 0] <= point[0] + radius) & (self._highs[:, 0] >= point[0] - radius))
        near = near[((self._lows[near] <= point + extents) & (self._highs[near] >= point - extents)).all(axis=1)]
        if not len(near):
            return None
        counts = self._start[near + 1] - self._start[near]
        owner, offsets = (
            np.repeat(near, counts),
            _closest_in_xy(self._triangles[ranges(self._start[near], counts)] - point),
        )
        order = np.lexsort((length(offsets), owner))
        offsets = offsets[order[np.unique(owner[order], return_index=True)[1]]]
        nearest: Floats = offsets[np.linalg.norm(offsets, axis=1).argmin()]
        return point + nearest if length(nearest) <= radius else None


def _closest_in_xy(triangles: Floats) -> Floats:
    """The point of each triangle that is nearest to the origin in plan."""
    heads = np.roll(triangles, -1, axis=1)
    on_edges = closest_on_segments(np.zeros(3), triangles, heads)
    nearest = on_edges[np.arange(len(triangles)), length(on_edges).argmin(axis=1)]
    weights = np.roll(cross(triangles, heads - triangles), -1, axis=1)
    inside = (weights > 0).all(axis=1)
    nearest[inside] = (weights[..., None] * triangles)[inside].sum(axis=1) / weights[inside].sum(axis=1)[:, None]
    return np.asarray(nearest)
