"""`NavMesh`: the public class. It checks arguments, takes the lock, and calls the kernels of `polymesh`."""

import functools
import math
import reprlib
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import QueryError, SettingsError
from navbake.formats.export_job import Exported
from navbake.formats.exporters import export, notebook_picture
from navbake.formats.nav.mesh import MeshContents, write_nav
from navbake.geometry.up_axis import from_z_up
from navbake.navmesh.any_radius import AnyRadiusBackend
from navbake.navmesh.backend import MeshBackend
from navbake.navmesh.changing_ground import ChangingGround
from navbake.navmesh.contexts import filtered_context
from navbake.navmesh.flow_field import GroundFlowField, MeshFlowField
from navbake.navmesh.ground_source import GroundSource
from navbake.navmesh.local_queries import NO_COSTS
from navbake.navmesh.walk_queries import MeshWalkQueries, nearest_one
from navbake.polymesh.assemble import assemble
from navbake.polymesh.data import MeshData, no_polygons
from navbake.polymesh.geodesic.paths import GroundRouter
from navbake.polymesh.local.raycast import raycast
from navbake.polymesh.local.slide import slide
from navbake.polymesh.local.wall_distance import wall_distance
from navbake.polymesh.nearest import new_stack
from navbake.polymesh.outline import Outlines, TileOutline
from navbake.polymesh.query_mesh import QueryMesh, ground_normal
from navbake.polymesh.snap_extents import SnapExtents
from navbake.polymesh.stats import DroppedGround, Stats, jump_counts, measure
from navbake.polymesh.validate.validate import validate
from navbake.queries.arguments import checked_length, checked_point, checked_points, off_surface, paired
from navbake.queries.hit import Hit, Ray, lazy_hit
from navbake.queries.path import Path, Paths
from navbake.settings import Agent, BakeSettings, Up, checked_choice, checked_up
from navbake.support.arrays import Floats, Ints
from navbake.support.atomic_write import FilePath
from navbake.support.warn import warn
from navbake.surface.feature_rows import feature_rows
from navbake.surface.flow_field import FlowField
from navbake.surface.ground_specs import LoadedChunks
from navbake.surface.query_filter import DEFAULT_FILTER, Avoid, Costs, QueryFilter, checked_filter
from navbake.surface.reshape import all_off_walls, off_walls
from navbake.surface.specs import Spec
from navbake.surface.widest import BodyRange

if TYPE_CHECKING:
    import shapely
    import trimesh

Metric = Literal["plan", "ground"]


class NavMesh(ChangingGround):
    """Convex polygons that an agent can walk on. Get one from `bake`, `load` or `NavMesh.from_polygons`.

    Points go in and come out in the level's own frame. Vertices, polygons and statistics are as carved.
    """

    _backend: AnyRadiusBackend

    def __init__(
        self,
        data: MeshData,
        *,
        up: Up,
        agent: Agent | None,
        settings: BakeSettings | None,
        source_hash: str | None = None,
        timings: dict[str, float] | None = None,
        specs: Iterable[Spec] = (),
        dropped: tuple[DroppedGround, ...] = (),
        source: GroundSource | None = None,
        outlines: Outlines | None = None,
    ) -> None:
        # Kernels would be compiled again for an array that is strided or read-only.
        data = MeshData._make(np.require(array, requirements=["C", "A", "W"]) for array in data)
        contents = MeshContents(data, up, agent, settings, source_hash, tuple(specs), dropped, source, outlines or {})
        self._contents = contents._replace(data=no_polygons(), specs=(), source=None, outlines={})
        self._timings = dict(timings or {})
        self._warned_of_radius = False
        super().__init__(AnyRadiusBackend(contents), contents.specs)
        self._last_body: tuple[float, MeshBackend] = 0.0, self._backend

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
        return self._backend.carved().vertices

    @property
    def polygons(self) -> tuple[Ints, ...]:
        """Each polygon's vertex indices, counter-clockwise from above; read-only."""
        return self._backend.carved().polygons

    def triangles(self) -> Floats:
        """A new (n, 3, 3) array of triangles that follow the ground, and face up."""
        return from_z_up(self._backend.carved().data.detail_triangles, self.up)

    def to_trimesh(self) -> "trimesh.Trimesh":
        """`triangles` with equal vertices merged. Its `face_attributes` hold each one's `polygon` and `island`."""
        from navbake.navmesh.conversions import as_trimesh  # It loads shapely.

        return as_trimesh(self._backend.carved(), self.up)

    def to_shapely(self, floor_at: float | None = None) -> "shapely.MultiPolygon":
        """The ground in plan, as (x, z), or (x, y) if Z is up. A mesh with several floors needs the height of one."""
        from navbake.navmesh.conversions import as_shapely

        return as_shapely(self._backend.carved(), self.up, self.agent, floor_at)

    def stats(self) -> Stats:
        with self._lock:
            carved, attached = self._backend.carved(), [link.attached for link in self.links.added()]
            features = feature_rows(self._backend.specs(), attached)
            dropped = (self._backend.source or self._contents).dropped
            features |= jump_counts(self._backend.outlines)
        stats = measure(carved.data, carved.islands, self.up, dropped, self.agent, self.settings)
        return replace(stats, **features)

    def validate(self) -> None:
        """Raises a MeshError that names the polygon, if the mesh has a fault."""
        data = self._backend.carved().data
        if len(data.detail_triangles):
            validate(data)

    def closest_point(
        self,
        point: ArrayLike,
        reachable_from: ArrayLike | None = None,
        *,
        avoid: Avoid = None,
        radius: float | None = None,
    ) -> Hit:
        """The nearest ground in 3D, however far; with `reachable_from`, the nearest that has a path from there."""
        asked = checked_point("point", point)
        with self._lock:
            if reachable_from is None and avoid is None and radius is None:
                found, triangles = nearest_one(self._backend, np.array([asked]))
            else:
                walk = self._walk(checked_filter(None, avoid), None, radius)
                found, triangles = walk.nearest(np.array([asked]), reachable_from)
                if radius is not None:  # A wide body has polygons of its own.
                    triangles = nearest_one(self._backend, found)[1]
            state = self._backend.state()
            carved, detail = state.carved, state.mesh.detail
            piece, normal = detail.polygons.take(detail.owner[triangles]), ground_normal(detail, triangles[0])

        def polygon() -> int:
            return int(carved.polygon_ids(piece["base"], piece["ordinal"])[0])

        areas, distance = state.areas_of(piece["zone"][0]), math.dist(asked, found[0].tolist())
        return lazy_hit(
            lambda: int(carved.islands[polygon()]),
            polygon,
            point=found[0],
            distance=distance,
            normal=normal,
            areas=areas,
        )

    def closest_points(
        self,
        points: ArrayLike,
        reachable_from: ArrayLike | None = None,
        *,
        avoid: Avoid = None,
        radius: float | None = None,
    ) -> Floats:
        """The `closest_point` of each of (n, 3) points, as (n, 3)."""
        asked = checked_points("points", points)
        with self._lock:
            return self._walk(checked_filter(None, avoid), None, radius).nearest(asked, reachable_from)[0]

    def islands_at(self, points: ArrayLike, *, snap: float | None = None) -> Ints:
        """The island that each of (n, 3) points stands on, or -1 where it is off the surface. Links join no islands."""
        asked, extents = checked_points("points", points), self._backend.extents_for(snap)
        with self._lock:
            state, live = self._backend.state(), self._backend.snapped(asked, extents)[1]
            polygons = state.public_ids(live[live >= 0])
        live[live >= 0] = state.carved.islands[polygons]
        return live

    def find_path(
        self,
        start: ArrayLike,
        goal: ArrayLike,
        *,
        costs: Costs = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
        margin: float | None = None,
        metric: Metric = "plan",
    ) -> Path:
        """The cheapest path. If the goal cannot be reached, the path to the nearest point that can.

        Given (n, 3) goals, it leads to the cheapest. `costs` sets the costs of areas and links by name or tag, for this
        query alone, and `avoid` excludes them. `snap` is how far from the ground each end may be: sideways, above and
        below. `radius` is exact up to the bake's `max_radius`; a wider body warns, once, and is routed as the widest.
        `margin` keeps that much more room from walls and ledges where there is as much, and the middle elsewhere.
        `metric` is the length that costs multiply: in "plan", or along the "ground", with its slopes and steps.
        """
        backend = self._backend if radius is None else self._body(radius)
        extents = backend.extents if snap is None else backend.extents_for(snap)
        query_filter = DEFAULT_FILTER if costs is None and avoid is None else checked_filter(costs, avoid)
        with self._lock:
            context, cost_table = filtered_context(backend, query_filter)
            if metric != "plan" and _is_ground(metric):
                router = GroundRouter(backend.router, context, extents, cost_table)
                path = router.find_path(start, goal)
                return path if margin is None else off_walls(backend.walk(query_filter), path, margin, router.measured)
            path = backend.router.find_path(context, start, goal, extents, cost_table)
            return path if margin is None else off_walls(backend.walk(query_filter), path, margin)

    def find_paths(
        self,
        starts: ArrayLike,
        goals: ArrayLike,
        *,
        costs: Costs = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
        margin: float | None = None,
        metric: Metric = "plan",
    ) -> Paths:
        """`find_path` for (n, 3) starts and goals, on every core. Either may be one point that all routes share."""
        first, last = checked_points("starts", starts, allow_one=True), checked_points("goals", goals, allow_one=True)
        ends = paired(first, last)
        backend, query_filter = self._body(radius), checked_filter(costs, avoid)
        extents = backend.extents_for(snap)
        with self._lock:
            context, cost_table = filtered_context(backend, query_filter)
            if _is_ground(metric):
                router = GroundRouter(backend.router, context, extents, cost_table)
                return all_off_walls(
                    backend.walk(query_filter),
                    router.find_paths(ends),
                    0 if margin is None else margin,
                    router.measured,
                )
            paths = backend.router.find_paths(context, np.ascontiguousarray(ends), extents, cost_table)
            return paths if margin is None else all_off_walls(backend.walk(query_filter), paths, margin)

    def reachable(
        self,
        start: ArrayLike,
        goal: ArrayLike,
        *,
        costs: Costs = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
    ) -> bool:
        """Whether `find_path` would be complete, to one goal or any of (n, 3). It searches for no path."""
        backend, query_filter = self._body(radius), checked_filter(costs, avoid)
        extents = backend.extents_for(snap)
        with self._lock:
            context, cost_table = filtered_context(backend, query_filter)
            return backend.router.reachable(context, start, goal, extents, cost_table)

    def flow_field(
        self,
        goals: ArrayLike,
        *,
        costs: Costs = None,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
        max_cost: float | None = None,
        metric: Metric = "plan",
    ) -> FlowField:
        """The way to the cheapest of the goals from everywhere, in one search.

        Where the cost is over `max_cost` no goal counts as reachable, and nothing is searched. The other keywords are
        as for `find_path`.
        """
        backend, query_filter = self._body(radius), checked_filter(costs, avoid)
        extents = backend.extents_for(snap)
        with self._lock:
            filtered_context(backend, query_filter)  # It checks the names, and keeps the costs.
            kind = GroundFlowField if _is_ground(metric) else MeshFlowField
            return kind(self, backend, goals, query_filter, extents, max_cost)

    def raycast(
        self,
        start: ArrayLike,
        end: ArrayLike,
        *,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
    ) -> Ray:
        """Walks straight in plan from where the start stands. It takes no link, and ignores costs."""
        first, last = checked_point("start", start), checked_point("end", end)
        with self._lock:
            mesh, extents, costs = self._local(avoid, snap, radius)
            clear, point, normal, fraction = raycast(mesh, new_stack(), first, last, extents, costs)
        return Ray(bool(clear), np.array(point), np.array(normal), fraction)

    def slide(
        self,
        start: ArrayLike,
        end: ArrayLike,
        *,
        avoid: Avoid = None,
        snap: float | None = None,
        radius: float | None = None,
    ) -> Floats:
        """Where a body gets to that heads for the end, and slides along walls while that brings it nearer in plan.

        It ends no farther from the start than the end is.
        """
        first, last = checked_point("start", start), checked_point("end", end)
        with self._lock:
            mesh, extents, costs = self._local(avoid, snap, radius)
            point = slide(mesh, new_stack(), first, last, extents, costs)
        if math.isnan(point[0]):
            raise off_surface("start", first)
        return np.array(point)

    def wall_distance(
        self, point: ArrayLike, *, avoid: Avoid = None, snap: float | None = None, radius: float | None = None
    ) -> float:
        """How far a body can move in any direction: to the nearest edge of its floor, in plan. Off the surface, 0.

        The mesh already keeps the agent's radius from walls, so add that for the distance to the wall itself.
        """
        asked = checked_point("point", point)
        with self._lock:
            mesh, extents, costs = self._local(avoid, snap, radius)
            return float(wall_distance(mesh, new_stack(), asked, extents, costs))

    def save(self, path: FilePath) -> None:
        """Writes a .nav file for `load`, with the obstacles, areas and links. If it fails, an old file stays whole."""
        with self._lock:
            source, specs = self._backend.source, self._backend.specs()
            contents = self._backend.contents._replace(specs=specs)
            stats = self.stats() if any(not isinstance(spec, LoadedChunks) for spec in specs) else None
        write_nav(path, source.saved(contents) if source else contents, stats)

    def export(self, path: FilePath, format: str | None = None, **options: object) -> Exported:
        """Writes the mesh for other programs. The format comes from the suffix, and has options of its own."""
        with self._lock:
            return export(self, path, format, options)

    def _repr_png_(self) -> bytes:
        return notebook_picture(self)

    def __repr__(self) -> str:
        count = len(self._backend.carved().data.corner_start) - 1
        return f"<NavMesh: {count} polygons, {self.up.upper()} up, {self.agent}>"

    def __getstate__(self) -> dict[str, Any]:
        """Indexes and carving are left out: they are quicker to build than to send."""
        with self._lock:
            source, specs = self._backend.source, self._backend.specs()
            contents = self._contents if source else self._backend.contents
            state = contents._replace(specs=specs, source=source and source.pickled(self._log.ground_specs()))._asdict()
        outlines = {key: tuple(each) for key, each in contents.outlines.items()}
        return state | {"data": tuple(contents.data), "outlines": outlines, "timings": self._timings}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("source"):
            make, arguments = state["source"]
            state = state | {"source": make(*arguments)}
        outlines = {key: TileOutline(*each) for key, each in state.get("outlines", {}).items()}
        NavMesh.__init__(self, **{key: value for key, value in state.items() if key != "outlines"}, outlines=outlines)

    def _walk(self, query_filter: QueryFilter, snap: float | None, radius: float | None) -> MeshWalkQueries:
        return MeshWalkQueries(self._body(radius), query_filter, snap)

    def _bodies(self, snap: float | None) -> BodyRange:
        last = functools.lru_cache(2)(functools.partial(self._backend.widened, keep=False))
        return BodyRange(*self._backend.radii, lambda each, radius: MeshWalkQueries(last(radius), each, snap))

    def _local(self, avoid: Avoid, snap: float | None, radius: float | None) -> tuple[QueryMesh, SnapExtents, Floats]:
        """The mesh, the extents and the zones' costs for one local query, which takes less time than `_walk` does."""
        backend = self._body(radius)
        if avoid is None:
            return backend.state().mesh, backend.extents_for(snap), NO_COSTS
        context, costs = filtered_context(backend, checked_filter(None, avoid))
        return context.mesh, backend.extents_for(snap), costs.zones

    def _body(self, radius: float | None) -> MeshBackend:
        """The backend for a radius, which it checks."""
        if radius is None:
            return self._backend
        if isinstance(radius, float) and (last := self._last_body)[0] == radius:  # Checks would add a third to a path.
            return last[1]
        radius, widest = checked_length("radius", radius), self._backend.radii[1]
        if radius > widest and self.agent and not self._warned_of_radius:
            self._warned_of_radius = True
            warn(
                f"A body of radius {radius:g} is wider than the {widest:g} that this mesh was baked for, so its routes "
                f"may be too tight. Bake a mesh for radius {radius:g}, or with max_radius={radius:g}."
            )
        self._last_body = last = radius, self._backend.for_radius(radius)
        return last[1]


def _is_ground(metric: object) -> bool:
    return bool(checked_choice("metric", metric, get_args(Metric), QueryError) == "ground")
