"""Carries the changes of a surface over to a mesh."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from navbake.geometry.arcs import ARC_REACH
from navbake.navmesh.carved import Carved
from navbake.navmesh.revision import Moment
from navbake.polymesh.carving.carver import Stamp, Terrain
from navbake.polymesh.carving.tolerances import Measures
from navbake.polymesh.data import MeshData
from navbake.polymesh.local.raycast import find_standing
from navbake.polymesh.nearest import new_stack
from navbake.polymesh.query_mesh import Network, build_network
from navbake.polymesh.search.off_mesh_links import attach
from navbake.polymesh.snap_extents import Window, default_window
from navbake.queries.arguments import checked_length, checked_points
from navbake.settings import Agent, BakeSettings, Up
from navbake.support.arrays import Flags, Floats, Ints
from navbake.surface.change_log import Entry, Footing
from navbake.surface.specs import AreaSpec, LinkSpec, Spec, in_space

_STRAY = 8
"""In units of `Measures.width`: how far carving may move ground that it does not take."""


class MeshWorld:
    """Nothing is indexed before the first query or change. Callers hold the surface's lock."""

    def __init__(self, data: MeshData, up: Up, agent: Agent | None, settings: BakeSettings | None) -> None:
        self._data, self._up, self._agent, self._settings = data, up, agent, settings
        self._baked = self._carved = Carved(lambda: data, _baked_ids, up)
        self._areas: dict[int, AreaSpec] = {}
        self._links: dict[int, LinkSpec] = {}
        self._handles: tuple[Entry, ...] = ()

    @property
    def carved(self) -> Carved:
        return self._carved

    @cached_property
    def moment(self) -> Moment:
        network, links = self._terrain.network, self._links.values()
        ends, radii = [(link.start, link.end) for link in links], [link.snap for link in links]
        ways = attach(network, ends, radii, [link.bidirectional for link in links])
        return Moment(network, self._carved, tuple(self._terrain.zones), self._areas, self._links, self._handles, ways)

    @cached_property
    def base(self) -> Network:
        return build_network(self._data, self._baked.islands, self._up == "y")

    @cached_property
    def window(self) -> Window:
        return default_window(self._data.vertices, self._agent, self._settings)

    @property
    def measures(self) -> Measures:
        return self._terrain.measures

    def window_for(self, snap: float | None) -> Window:
        return self.window if snap is None else self.window.resized(checked_length("snap", snap))

    def placed(self, spec: Spec) -> Spec:
        return in_space(spec)

    def lifted(self, name: str, points: ArrayLike) -> Floats:
        return checked_points(name, points)

    def rebuild(self, footings: Mapping[int, Footing | None], priced: tuple[Entry, ...] | None) -> None:
        vars(self).pop("moment", None)
        if footings:
            self._terrain.apply({serial: Stamp(*each) if each else None for serial, each in footings.items()})
            snapshot = self._terrain.snapshot()
            self._carved = Carved(lambda: snapshot.data, snapshot.number, self._up)
        if priced is not None:
            self._areas = {entry._serial: entry._spec for entry in priced if isinstance(entry._spec, AreaSpec)}
            self._handles = tuple(entry for entry in priced if isinstance(entry._spec, LinkSpec))
            self._links = {entry._serial: entry._spec for entry in self._handles}

    def loose_ends(self, serial: int) -> list[str]:
        link = self._links[serial]
        way = attach(self._terrain.network, [(link.start, link.end)], [link.snap])[0]
        return [end for end in ("start", "end") if way[f"{end}_polygon"] < 0]

    def standing(self, points: Floats, snap: float | None) -> Floats:
        return self.snapped(points, self.window_for(snap))[0]

    def still_ground(self, points: Floats) -> Flags:
        return self.snapped(points, Window(*[_STRAY * self.measures.width] * len(Window._fields)))[1] >= 0

    def margin(self, roundness: float) -> float:
        return (
            self.measures.radius
            + 2 * (ARC_REACH - 1) * (self.measures.radius + roundness)
            + 2 * _STRAY * self.measures.width
        )

    def snapped(self, points: Floats, window: Window) -> tuple[Floats, Ints]:
        """Where each point stands, and in which live polygon; NaN and -1 off the surface."""
        ground = self._terrain.network.ground
        found, triangles = np.empty_like(points), np.empty(len(points), np.int32)
        find_standing(ground, new_stack(), points, window, found, triangles)
        return found, np.where(triangles >= 0, ground.owner[triangles], np.int32(-1))

    @cached_property
    def _terrain(self) -> Terrain:
        return Terrain(self._data, self.base, self._up, self._agent, self._settings)


def _baked_ids(base: Ints, ordinal: Ints) -> Ints:
    return base
