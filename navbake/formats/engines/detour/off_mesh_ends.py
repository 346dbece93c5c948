"""Puts the ends of off-mesh connections on the ground that Detour would choose."""

import numpy as np

from navbake.formats.engines.detour.structs import Tile
from navbake.formats.engines.export_mesh import quoted
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.geometry.vectors_numpy import cross, length
from navbake.jit.records import Record
from navbake.polymesh.data import MeshData
from navbake.polymesh.topology import owners
from navbake.settings import Up
from navbake.support.arrays import Floats
from navbake.support.warn import warn
from navbake.surface.specs import LinkSpec

_BOX_SLACK = 1.5
"""In steps of a tile's tree: about how much its rounding widens a search."""


def landed_links(tiles: list[Tile], data: MeshData, up: Up) -> list[LinkSpec]:
    """One that Detour cannot attach keeps its ends, and is switched off."""
    ground, specs, loose = _Ground(data), [], []
    for number, (tile, link) in enumerate((each, link) for each in tiles for link in each.links):
        header, name, radius = tile.header, f"link {number}", float(link["radius"])
        rise = float(header["climb"]) + (_BOX_SLACK / float(header["tree_scale"]) if len(tile.tree) else 0.0)
        ends = to_z_up(link["ends"].astype(np.float64), "y")
        landed = [place for end in ends if (place := ground.landing(end, radius, rise)) is not None]
        is_attached = len(landed) == 2 and _is_in_reach(header, link)
        if not is_attached:
            loose.append(name)
        start, end = from_z_up(np.array(landed) if is_attached else ends, up).tolist()
        has_flags = tile.polygons["flags"][link["polygon"]] != 0
        specs.append(LinkSpec(name, is_attached and has_flags, start, end, bool(link["two_way"] & 1), radius, 1.0))
    if loose:
        warn(f"Detour finds no ground for these links within the next tile, so they are switched off: {quoted(loose)}.")
    return specs


def _is_in_reach(header: Record, link: Record) -> bool:
    beyond = np.abs(link["ends"][1] - (header["low"] + header["high"]) / 2) - 1.5 * (header["high"] - header["low"])
    return bool(beyond[::2].max() <= link["radius"])


class _Ground:
    def __init__(self, data: MeshData) -> None:
        self._triangles, self._owners, first = data.detail_triangles, owners(data.detail_start), data.detail_start[:-1]
        self._lows = np.minimum.reduceat(data.detail_triangles.min(axis=1), first)
        self._highs = np.maximum.reduceat(data.detail_triangles.max(axis=1), first)

    def landing(self, point: Floats, radius: float, rise: float) -> Floats | None:
        """The nearest of the polygons whose boxes are in reach, if it is within the radius in plan."""
        reach = np.array([radius, radius, rise])
        near = ((self._lows <= point + reach) & (self._highs >= point - reach)).all(axis=1)
        if not near.any():
            return None
        owner = self._owners[near[self._owners]]
        offsets = _nearest_in_plan(self._triangles[near[self._owners]] - point)
        order = np.lexsort((length(offsets), owner))
        offsets = offsets[order[np.unique(owner[order], return_index=True)[1]]]
        nearest: Floats = offsets[np.linalg.norm(offsets, axis=1).argmin()]
        return point + nearest if length(nearest) <= radius else None


def _nearest_in_plan(triangles: Floats) -> Floats:
    """The point of each triangle that is nearest the origin, seen from above."""
    along = np.roll(triangles, -1, axis=1) - triangles
    shares = -(triangles * along)[..., :2].sum(axis=2) / np.maximum(length(along) ** 2, 1e-300)
    on_edges = triangles + shares.clip(0, 1)[..., None] * along
    nearest = on_edges[np.arange(len(triangles)), length(on_edges).argmin(axis=1)]
    weights = np.roll(cross(triangles, along), -1, axis=1)
    inside = (weights > 0).all(axis=1)
    nearest[inside] = (weights[..., None] * triangles)[inside].sum(axis=1) / weights[inside].sum(axis=1)[:, None]
    return np.asarray(nearest)
