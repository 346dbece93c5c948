"""The navigation mesh, as users see it."""

import itertools
import math
import reprlib
import warnings
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from navbake.arrays import Floats, Ints
from navbake.errors import NavbakeWarning, QueryError, SettingsError
from navbake.formats.exporters import export
from navbake.formats.files import FilePath
from navbake.formats.nav import Contents, read_nav, write_nav
from navbake.geometry.frame import to_level
from navbake.mesh.assemble import assemble
from navbake.mesh.batches import in_chunks
from navbake.mesh.data import MeshData
from navbake.mesh.hit import Hit
from navbake.mesh.islands import label_islands
from navbake.mesh.locate import ANY_ISLAND, are_joined, find_closest, find_islands, new_stack
from navbake.mesh.network import Ground, build_network
from navbake.mesh.path import Path, Paths
from navbake.mesh.points import checked_length, checked_point, checked_points
from navbake.mesh.router import Router
from navbake.mesh.stats import Stats, measure
from navbake.mesh.validate import validate
from navbake.mesh.window import Window, default_window
from navbake.settings import Agent, BakeSettings, Up, checked_up

_POINTS_PER_THREAD = 1024


class NavMesh:
    """Convex polygons that an agent can walk on. Get one from `bake`, `load` or `NavMesh.from_polygons`.

    Points go in and come out in the level's own frame. Queries are safe from any number of threads.
    """

    def __init__(
        self,
        data: MeshData,
        *,
        up: Up,
        agent: Agent | None,
        settings: BakeSettings | None,
        source_hash: str | None = None,
        timings: dict[str, float] | None = None,
    ) -> None:
        # Kernels would be compiled again for an array that is strided or read-only.
        self._data = MeshData._make(np.require(array, requirements=["C", "A", "W"]) for array in data)
        self._contents = Contents(self._data, up, agent, settings, source_hash)
        self._timings = dict(timings or {})
        self._warned_of_radius = False

    @classmethod
    def from_polygons(
        cls, vertices: ArrayLike, polygons: Iterable[ArrayLike], agent: Agent | None = None, up: Up = "y"
    ) -> "NavMesh":
        """A mesh of convex polygons that were made elsewhere, in either winding. Nothing is eroded.

        Vertices with equal coordinates are welded, and polygons are joined where they then share a whole edge.
        """
        if not isinstance(agent, Agent | None):
            raise SettingsError(f"agent is {reprlib.repr(agent)}; it must be a navbake.Agent, or None.")
        up = checked_up(up)
        data = assemble(vertices, polygons, up)
        validate(data)
        return cls(data, up=up, agent=agent, settings=None)

    @property
    def up(self) -> Up:
        return self._contents.up

    @property
    def agent(self) -> Agent | None:
        """The agent that the mesh was made for."""
        return self._contents.agent

    @property
    def settings(self) -> BakeSettings | None:
        """What it was baked with; None for a mesh from polygons."""
        return self._contents.settings

    @property
    def source_hash(self) -> str | None:
        """A hash of the level that it was baked from."""
        return self._contents.source_hash

    @property
    def timings(self) -> dict[str, float]:
        """Seconds spent in each stage of the bake. They are not saved."""
        return dict(self._timings)

    @property
    def vertices(self) -> Floats:
        """(n, 3), read-only."""
        return self._shown_vertices

    @property
    def polygons(self) -> tuple[Ints, ...]:
        """Each polygon's vertex indices, counter-clockwise from above; read-only."""
        return self._shown_polygons

    def triangles(self) -> Floats:
        """A new (n, 3, 3) array of triangles that follow the ground, and face up."""
        return to_level(self._data.ground, self.up)

    def stats(self) -> Stats:
        return measure(self._data, self._islands, self.up)

    def validate(self) -> None:
        """Raises a MeshError that names the polygon, if the mesh has a fault."""
        validate(self._data)

    def closest_point(self, point: ArrayLike, reachable_from: ArrayLike | None = None) -> Hit:
        """The nearest ground in 3D, however far; with `reachable_from`, the nearest on that point's island."""
        asked = checked_point("point", point)
        found, triangles = np.empty((1, 3)), np.empty(1, np.int32)
        find_closest(self._ground, new_stack(), np.array([asked]), self._island_of(reachable_from), found, triangles)
        polygon = int(self._ground.owner[triangles[0]])
        island = int(self._islands[polygon])
        return Hit(found[0], math.dist(asked, found[0].tolist()), island, polygon)

    def closest_points(self, points: ArrayLike, reachable_from: ArrayLike | None = None) -> Floats:
        """The `closest_point` of each of (n, 3) points, as (n, 3)."""
        asked, island, ground = checked_points("points", points), self._island_of(reachable_from), self._ground
        found, triangles = np.empty_like(asked), np.empty(len(asked), np.int32)

        def work(rows: slice) -> None:
            find_closest(ground, new_stack(), asked[rows], island, found[rows], triangles[rows])

        in_chunks(len(asked), _POINTS_PER_THREAD, work)
        return found

    def islands_at(self, points: ArrayLike, *, snap: float | None = None) -> Ints:
        """The island that each of (n, 3) points stands on, or -1 where it is off the surface."""
        asked = checked_points("points", points)
        islands = np.empty(len(asked), np.int32)
        find_islands(self._ground, new_stack(), asked, self._route_window(snap, None), islands)
        return islands

    def find_path(
        self, start: ArrayLike, goal: ArrayLike, *, snap: float | None = None, radius: float | None = None
    ) -> Path:
        """The shortest path in plan. If the goal cannot be reached, the path to the nearest place that can.

        `snap` is how far from the ground the start and the goal may be: sideways, above and below. A `radius` above
        the baked one warns, once, and is routed as the baked one.
        """
        router = self._router
        return Path(router.network, router.route(start, goal, self._route_window(snap, radius)))

    def find_paths(
        self, starts: ArrayLike, goals: ArrayLike, *, snap: float | None = None, radius: float | None = None
    ) -> Paths:
        """`find_path` for (n, 3) starts and goals, on every core. Either may be one point that all routes share."""
        first, last = checked_points("starts", starts, allow_one=True), checked_points("goals", goals, allow_one=True)
        if first.ndim == last.ndim == 2 and len(first) != len(last):
            raise QueryError(f"There are {len(first)} starts and {len(last)} goals; give as many of each.")
        ends = np.stack(np.broadcast_arrays(np.atleast_2d(first), np.atleast_2d(last)), axis=1)
        return Paths(self._router, np.ascontiguousarray(ends), self._route_window(snap, radius))

    def reachable(
        self, start: ArrayLike, goal: ArrayLike, *, snap: float | None = None, radius: float | None = None
    ) -> bool:
        """Whether `find_path` would be complete. It makes no search."""
        first, last = checked_point("start", start), checked_point("goal", goal)
        return bool(are_joined(self._ground, new_stack(), first, last, self._route_window(snap, radius)))

    def save(self, path: FilePath) -> None:
        """Writes a .nav file for `load`. If that fails, a file that was there stays whole."""
        write_nav(path, self._contents)

    def export(self, path: FilePath, format: str | None = None) -> None:
        """Writes the mesh for other programs. The format comes from the suffix, unless it is given."""
        export(path, self._contents, format)

    def __repr__(self) -> str:
        return f"<NavMesh: {len(self._data.corner_start) - 1} polygons, {self.up.upper()} up, {self.agent}>"

    def __getstate__(self) -> dict[str, Any]:
        """Indexes are left out: they are quicker to build than to send."""
        return self._contents._asdict() | {"timings": self._timings}

    def __setstate__(self, state: dict[str, Any]) -> None:
        NavMesh.__init__(self, **state)

    def _route_window(self, snap: float | None, radius: float | None) -> Window:
        if radius is not None:
            radius, agent = checked_length("radius", radius), self.agent
            if agent and radius > agent.radius and not self._warned_of_radius:
                self._warned_of_radius = True
                message = (
                    f"A body of radius {radius:g} is wider than the {agent.radius:g} that this mesh was baked for, so "
                    f"its routes may be too tight. Bake a mesh for radius {radius:g}."
                )
                warnings.warn(message, NavbakeWarning, stacklevel=3)
        return self._window if snap is None else self._window.resized(checked_length("snap", snap))

    def _island_of(self, reachable_from: ArrayLike | None) -> int:
        if reachable_from is None:
            return ANY_ISLAND
        point = checked_point("reachable_from", reachable_from)
        island = int(self.islands_at([point])[0])
        if island < 0:
            raise QueryError(f"reachable_from is {point}, which is off the surface; take its closest_point first.")
        return island

    @cached_property
    def _shown_vertices(self) -> Floats:
        vertices = to_level(self._data.vertices, self.up)
        vertices.setflags(write=False)
        return vertices

    @cached_property
    def _shown_polygons(self) -> tuple[Ints, ...]:
        corners, start = self._data.corner_vertex.copy(), self._data.corner_start.tolist()
        corners.setflags(write=False)
        return tuple(corners[first:last] for first, last in itertools.pairwise(start))

    @cached_property
    def _islands(self) -> Ints:
        return label_islands(self._data)

    @cached_property
    def _window(self) -> Window:
        return default_window(self._data.vertices, self.agent, self.settings)

    @cached_property
    def _ground(self) -> Ground:
        return self._router.network.ground

    @cached_property
    def _router(self) -> Router:
        return Router(build_network(self._data, self._islands, self.up == "y"))


def load(path: FilePath) -> NavMesh:
    """Reads a .nav file. One that is damaged, or from a newer navbake, raises a FileError."""
    return NavMesh(**read_nav(path)._asdict())
