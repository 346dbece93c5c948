"""Path queries on a grid: snaps the ends, runs the search and the string pulling, and builds the `Path`."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from navbake.geometry.heap import ENTRY
from navbake.grid.backend import GridBackend
from navbake.grid.excluded import first_included_nodes, ways_out
from navbake.grid.filtered_grid import FilteredGrid, GoalLocations, GridLocations
from navbake.grid.kernels.arrays import NO_NODE
from navbake.grid.kernels.jps_theta import SEARCH_NODE, GridHeuristic, GridSearch, find_node_path
from navbake.grid.kernels.string_pull import WAYPOINT, shift_bends, string_pull, to_waypoints, trace_path
from navbake.grid.path_validity import GridPathValidity
from navbake.jit.records import Records, joined
from navbake.queries.flow import NO_LINK
from navbake.queries.path import Path, PlainPath
from navbake.queries.way_out import WAY_OUT, best_joined, with_no_way_out
from navbake.support.arrays import Floats, Longs
from navbake.support.threads import in_chunks, stop_if_interrupted
from navbake.surface.walk_queries import WalkQueries

Method = Literal["smooth", "astar", "theta"]
METHODS: tuple[Method, ...] = ("smooth", "astar", "theta")
ROUTES_PER_THREAD = 16
_NO_WAYS = np.empty(0, WAY_OUT)


class _GridRequest(NamedTuple):
    """A snapped start (one row), and the locations where its path may end. All are reachable from it."""

    grid: FilteredGrid
    start: GridLocations
    ends: GoalLocations
    complete: bool


class _GridNodePool:
    def __init__(self, count: int) -> None:
        self.nodes, self.is_goal, self.stamp = np.zeros(count, SEARCH_NODE), np.zeros(count, bool), 0
        self._open_list, self._open_count = np.empty(1024, ENTRY), np.zeros(1, np.int64)

    def find_path(self, grid: FilteredGrid, search: GridSearch, start: int) -> Longs:
        self._open_count[0], arguments = 0, (grid.arrays, search, grid.links, grid.link_starts, start)
        while True:
            stop_if_interrupted()
            if len(path := find_node_path(*arguments, self._open_list, self._open_count)):
                return path
            if 2 * (self._open_count[0] + len(grid.links)) > len(self._open_list):
                self._open_list = joined(self._open_list, np.empty_like(self._open_list))


class GridRouter:
    """Safe from any number of threads, while the surface's lock is held."""

    def __init__(self, backend: GridBackend, make_walk: Callable[..., WalkQueries]) -> None:
        """`make_walk` takes the backend, this router, a filtered grid and a snap distance."""
        self._make_walk = make_walk
        self._backend, self._frame = backend, backend.overlays.frame
        self._idle_pools: dict[int, list[_GridNodePool]] = {}
        """By their number of nodes."""

    def walk(self, grid: FilteredGrid) -> WalkQueries:
        return self._make_walk(self._backend, self, grid, None)

    def straight(self, grid: FilteredGrid, points: Floats, is_2d: bool) -> Path:
        """The path along the segment between two points, if that is clear; or else the cheapest."""
        coords, nodes = located = grid.locate(points, None)
        cost = math.inf if NO_NODE in nodes else grid.segment_costs(coords[:1], coords[1:])[0]
        if cost == math.inf:
            return self.route(grid, points, None, "smooth", is_2d)
        waypoints = np.array([(*coords[0], 0.0, NO_LINK), (*coords[1], cost, NO_LINK)], WAYPOINT)
        request = _GridRequest(grid, located, GoalLocations(coords[1:], nodes[1:], np.zeros(1, np.int64)), True)
        return self._path(request, waypoints, 0, points, is_2d)

    def route(self, grid: FilteredGrid, points: Floats, snap: float | None, method: Method, is_2d: bool) -> Path:
        """The path from the first of (n, 3) points to the cheapest of the others."""
        if not len(ways := self._ways_out(grid, points[0], snap)):
            return self._route(grid, points, snap, method, is_2d)
        any_ground, ends = self._backend.on_any_ground(grid), ways["end"][ways["is_straight"]]
        outs = [self._route(any_ground, np.array([points[0], end]), snap, "smooth", is_2d) for end in ends]
        if outs := outs or self._out_round_walls(grid, any_ground, points[0], snap, is_2d):
            starts = (self._frame.to_3d(out.points[-1]) if is_2d else out.points[-1] for out in outs)
            ons = (self._route(grid, np.vstack([start, points[1:]]), snap, method, is_2d) for start in starts)
            return best_joined(zip(outs, ons, strict=True))
        stay = self._route(any_ground, points[[0, 0]], snap, method, is_2d)
        return with_no_way_out(stay, np.linalg.norm(points[1:] - ways["start"][0], axis=1))

    def _route(self, grid: FilteredGrid, points: Floats, snap: float | None, method: Method, is_2d: bool) -> Path:
        request = self._request(grid, points, snap, partial=True)
        if request is None:
            distances = np.linalg.norm(points[1:] - points[0], axis=1)
            return PlainPath(
                "off_surface",
                np.empty((0, 2 if is_2d else 3)),
                np.empty(0, np.int32),
                plan_length=0.0,
                cost=0.0,
                goal_distance=float(distances.min()),
                goal_index=int(distances.argmin()),
            )
        methods = [method, "smooth"] if method == "theta" else [method]  # Theta* can miss what string pulling finds.
        paths = (self._path(request, *self._search(request, each), points, is_2d) for each in methods)
        return min(paths, key=lambda path: path.cost)

    def reachable(self, grid: FilteredGrid, points: Floats, snap: float | None) -> bool:
        if len(self._ways_out(grid, points[0], snap)):
            return self.route(grid, points, snap, "smooth", False).complete
        return self._request(grid, points, snap, partial=False) is not None

    def distances(self, grid: FilteredGrid, starts: Floats, goals: Floats, snap: float | None) -> Floats:
        """The cost of the "smooth" path from each start to each goal, or infinity. Each point is snapped only once."""
        found, located, ends = (
            np.full((len(starts), len(goals)), math.inf),
            grid.locate(starts, snap),
            grid.locate_goals(goals, snap),
        )
        by_goal = [ends.only(ends.goals == goal) for goal in range(len(goals))]
        labels = [grid.labels[each.nodes].tolist() for each in by_goal]

        def fill(row: int) -> None:
            if len(self._ways_out(grid, starts[row], snap)):
                paths = (self.route(grid, np.array([starts[row], goal]), snap, "smooth", False) for goal in goals)
                found[row] = [path.cost if path.complete else math.inf for path in paths]
            elif located.nodes[row] != NO_NODE:
                start = GridLocations(located.coords[row : row + 1], located.nodes[row : row + 1])
                reached = set(grid.reachable_labels(start.nodes[0]))
                for column, goal in enumerate(by_goal):
                    if kept := [index for index, label in enumerate(labels[column]) if label in reached]:
                        request = _GridRequest(
                            grid, start, goal if len(kept) == len(goal.nodes) else goal.only(kept), True
                        )
                        found[row, column] = self._search(request, "smooth")[0]["g"][-1] * self._frame.cell_size

        def work(rows: slice) -> None:
            for row in range(len(starts))[rows]:
                fill(row)

        in_chunks(len(starts), 1 + ROUTES_PER_THREAD // max(len(goals), 1), work)
        return found

    def _ways_out(self, grid: FilteredGrid, start: Floats, snap: float | None) -> Records:
        """The WAY_OUT records of a start, if it is on excluded ground."""
        if not grid.query_filter.avoid:
            return _NO_WAYS
        return ways_out(grid, self._backend.on_any_ground, start[None], snap)

    def _out_round_walls(
        self, grid: FilteredGrid, any_ground: FilteredGrid, point: Floats, snap: float | None, is_2d: bool
    ) -> list[Path]:
        """The cheapest path off excluded ground, by any turns and links, if there is one."""
        start, ends = any_ground.locate(point[None], snap), first_included_nodes(grid, any_ground)
        ends = ends.only(np.isin(any_ground.labels[ends.nodes], any_ground.reachable_labels(start.nodes[0])))
        if not len(ends.nodes):
            return []
        request = _GridRequest(any_ground, start, ends, True)
        return [self._path(request, *self._search(request, "smooth"), np.array([point, point]), is_2d)]

    def _request(self, grid: FilteredGrid, points: Floats, snap: float | None, partial: bool) -> _GridRequest | None:
        """None if the start is off the surface; unless `partial`, also if no goal can be reached."""
        start = grid.locate(points[:1], snap)
        if start.nodes[0] == NO_NODE:
            return None
        ends, labels = grid.locate_goals(points[1:], snap), grid.reachable_labels(start.nodes[0])
        reached = [row for row, label in enumerate(grid.labels[ends.nodes].tolist()) if label in labels]
        if reached:
            return _GridRequest(grid, start, ends if len(reached) == len(ends.nodes) else ends.only(reached), True)
        if not partial:
            return None
        coords, nodes = grid.closest(self._frame.to_grid(points[1:]), labels=labels)
        goal = np.linalg.norm(self._frame.to_level(coords) - points[1:], axis=1).argmin(keepdims=True)
        return _GridRequest(grid, start, GoalLocations(coords[goal], nodes[goal], goal), False)

    def _search(self, request: _GridRequest, method: str) -> tuple[Records, int]:
        """The WAYPOINT records of a path, and the index of its goal."""
        grid, start, ends, _ = request
        arrays, lattice, least_factor = grid.arrays, grid.lattice, grid.factor_range[0]
        pool, heuristic = self._borrow_pool(len(lattice.flags)), _heuristic(grid, ends.nodes.tolist())
        pool.is_goal[ends.nodes] = True
        search = GridSearch(lattice, heuristic, pool.nodes, pool.is_goal, pool.stamp, method == "theta", least_factor)
        nodes = pool.find_path(grid, search, start.nodes[0])
        pool.is_goal[ends.nodes] = False
        self._idle_pools[len(lattice.flags)].append(pool)
        end = ends.nodes.tolist().index(nodes[-1, 0])
        first, last, shortcuts = tuple(start.coords[0].tolist()), tuple(ends.coords[end].tolist()), method != "astar"
        waypoints = string_pull(arrays, to_waypoints(arrays, lattice, grid.links, nodes, first, last), shortcuts)
        if shortcuts and len(waypoints) > 2:
            shift_bends(arrays, lattice.spacing, least_factor, waypoints)
            waypoints = string_pull(arrays, waypoints, shortcuts)
        for index in np.flatnonzero(waypoints["link"] != NO_LINK).tolist() if shortcuts and len(grid.links) else ():
            _shift_link(grid, waypoints, index)
        return waypoints, int(ends.goals[end])

    def _borrow_pool(self, count: int) -> _GridNodePool:
        try:
            pool = self._idle_pools.setdefault(count, []).pop()
        except IndexError:
            pool = _GridNodePool(count)
        pool = pool if pool.stamp < 2**31 - 4 else _GridNodePool(count)
        pool.stamp += 2
        return pool

    def _path(self, request: _GridRequest, waypoints: Records, goal: int, asked: Floats, is_2d: bool) -> PlainPath:
        grid, frame = request.grid, self._frame
        coords, lengths = np.empty((len(waypoints), 2)), np.empty(len(waypoints))
        cells, length = trace_path(grid.arrays, waypoints, coords, lengths), float(lengths[-1])
        link_segments = np.flatnonzero(waypoints["link"] != NO_LINK).tolist() if len(grid.links) else []
        links = {segment: grid.links[waypoints["link"][segment]] for segment in link_segments}
        serials = {segment: int(link["serial"]) for segment, link in links.items()}
        watcher = GridPathValidity(self._backend, grid, coords, serials, self.walk)
        coords, areas, moved = grid.overlays.zones().along(coords, cells, link_segments)
        cost = float(waypoints["g"][-1])
        xy = frame.to_xy(coords)
        xy[-1] = frame.unrounded(xy[-1], asked[goal + 1, frame.xy_axes])
        xy[0] = frame.unrounded(xy[0], asked[0, frame.xy_axes])
        points, serials = frame.to_3d(xy), {moved[segment]: int(link["serial"]) for segment, link in links.items()}
        return PlainPath(
            "complete" if request.complete else "partial",
            xy if is_2d else points,
            cells,
            plan_length=length * frame.cell_size,
            cost=cost * frame.cell_size,
            goal_distance=math.dist(points[-1].tolist(), asked[goal + 1].tolist()),
            goal_index=goal,
            links={segment: grid.overlays.handles[serial] for segment, serial in serials.items()},
            areas=areas,
            watcher=watcher,
        )


def _shift_link(grid: FilteredGrid, waypoints: Records, index: int) -> None:
    """Moves the crossing at a waypoint along its wide link, to where the straight walks to and from it cost least."""
    links, taken = grid.links, grid.links[waypoints["link"][index]]
    rows = np.flatnonzero(links["serial"] == taken["serial"])
    if (
        len(rows) <= 2
        or not 0 < index < len(waypoints) - 2
        or waypoints["link"][[index - 1, index + 1]].max() != NO_LINK
    ):
        return
    before, after = (np.tile([waypoints[at]["x"], waypoints[at]["y"]], (len(rows), 1)) for at in (index - 1, index + 2))
    legs = (
        grid.segment_costs(before, links["start"][rows]),
        links["link_cost"][rows],
        grid.segment_costs(links["end"][rows], after),
    )
    g = waypoints["g"][index - 1] + np.cumsum(legs, axis=0)
    best = g[2].argmin()
    if (gain := waypoints["g"][index + 2] - g[2, best]) > 0:
        waypoints["x"][index : index + 2], waypoints["y"][index : index + 2] = np.transpose(
            [links[end][rows[best]] for end in ("start", "end")]
        )
        waypoints["g"][index + 2 :] -= gain
        waypoints["g"][index : index + 2], waypoints["link"][index] = g[:2, best], rows[best]


def _heuristic(grid: FilteredGrid, goals: list[int]) -> GridHeuristic:
    """It is admissible, since it is scaled by the least cost factor of any cell or link."""
    rows, columns = zip(*(divmod(goal, grid.lattice.width) for goal in goals), strict=True)
    factor = min(grid.factor_range[0], grid.least_link_factor if len(grid.links) else math.inf)
    excess = 1.0 if grid.overlays.diagonal == "never" else math.sqrt(2) - 1
    return GridHeuristic(min(columns), max(columns), min(rows), max(rows), factor * grid.lattice.spacing, excess)
