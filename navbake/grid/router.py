"""Answers the queries that choose a route on a grid."""

import math
import reprlib
from typing import Literal, NamedTuple

import numpy as np

from navbake.errors import QueryError
from navbake.grid.backend import GridBackend
from navbake.grid.filtered_grid import Standing, View
from navbake.grid.goals import Ends, ends_of
from navbake.grid.kernels.arrays import NO_NODE, NO_WAY
from navbake.grid.kernels.bends import ease_bends
from navbake.grid.kernels.jps_theta import VISIT, Aim, Search, find_chain
from navbake.grid.kernels.string_pull import describe, lay_knots, pull
from navbake.grid.path_validity import Validity
from navbake.jit.records import Records
from navbake.polymesh.tolerances import LIFTED_BAN
from navbake.queries.path import PlainPath
from navbake.support.arrays import Floats
from navbake.surface.change_log import ChangeLog
from navbake.surface.query_filter import QueryFilter

Method = Literal["smooth", "astar", "theta"]
METHODS: tuple[Method, ...] = ("smooth", "astar", "theta")


class Errand(NamedTuple):
    """Where a route starts, and the places where it may end."""

    view: View
    start: Standing
    """One row."""
    ends: Ends
    complete: bool


class _Workspace:
    def __init__(self, nodes: int) -> None:
        self.visits, self.is_goal, self.mark = np.zeros(nodes, VISIT), np.zeros(nodes, bool), 0


class Router:
    """Safe from any number of threads, while the surface's lock is held."""

    def __init__(self, world: GridBackend, log: ChangeLog) -> None:
        self._world, self._log, self._frame = world, log, world.scenery.frame
        self._idle: dict[int, list[_Workspace]] = {}
        """By their number of nodes."""

    def route(self, view: View, points: Floats, snap: float | None, method: Method, in_pairs: bool) -> PlainPath:
        """From the first of (n, 3) points to the cheapest of the others."""
        searched, charged = self._views_from(view, points[0])
        errand = self._errand(searched, points, snap, partial=True)
        if errand is None:
            distances = np.linalg.norm(points[1:] - points[0], axis=1)
            return PlainPath(
                "off_surface",
                np.empty((0, 2 if in_pairs else 3)),
                np.empty(0, np.int32),
                plan_length=0.0,
                cost=0.0,
                goal_distance=float(distances.min()),
                goal_index=int(distances.argmin()),
            )
        # Theta* can miss what pulling finds, and a shortcut that leaves a lifted ban sooner can cost more.
        rivals = [
            method,
            *["smooth"] * (method == "theta"),
            *["astar"] * (method != "astar" and charged is not searched),
        ]
        paths = (self._path(errand, charged, *self._search(errand, each), points, in_pairs) for each in rivals)
        return min(paths, key=lambda path: path.cost)

    def reachable(self, view: View, points: Floats, snap: float | None) -> bool:
        return self._errand(self._views_from(view, points[0])[0], points, snap, partial=False) is not None

    def _views_from(self, view: View, start: Floats) -> tuple[View, View]:
        """The view to search in, and the one to pay by. A ban is lifted for a unit that starts under it."""
        terms, frame = view.terms, self._frame
        if not terms.avoid:
            return view, view
        column, row = (math.floor(each) - 1 for each in frame.spots(start[frame.plan]))
        on_grid = 0 <= row < frame.shape[0] and 0 <= column < frame.shape[1]
        lifted = terms.avoid & view.scenery.names_over(row, column) if on_grid else None
        if not lifted:
            return view, view

        def priced(cost: float) -> View:
            costs = tuple(sorted((dict(terms.costs) | dict.fromkeys(lifted, cost)).items()))
            return self._world.view(QueryFilter(costs, terms.avoid - lifted), view.board.radius)

        return priced(LIFTED_BAN * max(view.price_range[1], 1.0)), priced(1.0)

    def _errand(self, view: View, points: Floats, snap: float | None, *, partial: bool) -> Errand | None:
        """None if the start is off the surface; unless `partial`, also if no goal can be reached."""
        start = view.standing(points[:1], snap)
        if start.nodes[0] == NO_NODE:
            return None
        ends, labels = ends_of(view, points[1:], snap), view.labels_from(start.nodes[0])
        reached = [row for row, label in enumerate(view.labels[ends.nodes].tolist()) if label in labels]
        if reached:
            return Errand(view, start, ends if len(reached) == len(ends.nodes) else ends.only(reached), True)
        if not partial:
            return None
        spots, nodes = view.closest(self._frame.spots(points[1:, self._frame.plan]), labels=labels)
        goal = np.linalg.norm(self._frame.answer(spots, False) - points[1:], axis=1).argmin(keepdims=True)
        return Errand(view, start, Ends(spots[goal], nodes[goal], goal), False)

    def _search(self, errand: Errand, method: str) -> tuple[Records, int]:
        """The knots of a route, and the index of its goal."""
        view, ends, count = errand.view, errand.ends, len(errand.view.lattice.flags)
        space, any_angle, taut = self._borrow(count), method == "theta", method != "astar"
        space.is_goal[ends.nodes] = True
        search = Search(
            view.lattice, _aim(view, ends.nodes.tolist(), any_angle), space.visits, space.is_goal, space.mark
        )
        chain = find_chain(view.board, search, view.ways, view.tails, errand.start.nodes[0], view.price_range[0])
        space.is_goal[ends.nodes] = False
        self._idle[count].append(space)
        end = ends.nodes.tolist().index(chain[-1, 0])
        first, last = tuple(errand.start.spots[0].tolist()), tuple(ends.spots[end].tolist())
        knots = lay_knots(view.board, view.lattice, view.ways, chain, first, last)
        knots = pull(view.board, knots, taut)
        if taut and len(knots) > 2:
            ease_bends(view.board, view.lattice.spacing, view.price_range[0], knots)
            knots = pull(view.board, knots, taut)
        return knots, int(ends.goals[end])

    def _borrow(self, nodes: int) -> _Workspace:
        try:
            space = self._idle.setdefault(nodes, []).pop()
        except IndexError:
            space = _Workspace(nodes)
        space = space if space.mark < 2**31 - 4 else _Workspace(nodes)
        space.mark += 2
        return space

    def _path(
        self, errand: Errand, charged: View, knots: Records, goal: int, asked: Floats, in_pairs: bool
    ) -> PlainPath:
        view, frame = errand.view, self._frame
        spots, cells, length = describe(view.board, knots)
        taken = np.flatnonzero(knots["way"] != NO_WAY).tolist() if len(view.ways) else []
        ways = {segment: view.ways[knots["way"][segment]] for segment in taken}
        cost = float(knots["paid"][-1])
        if charged is not view:
            costs = charged.charges(spots[:-1], spots[1:])
            costs[taken] = [way["fee"] for way in ways.values()]
            cost = float(costs.sum())
        pairs = frame.pairs(spots)
        pairs[-1] = frame.unmoved(pairs[-1], asked[goal + 1, frame.plan])
        pairs[0] = frame.unmoved(pairs[0], asked[0, frame.plan])
        points = frame.lifted(pairs)
        serials = {segment: int(way["link"]) for segment, way in ways.items()}
        return PlainPath(
            "complete" if errand.complete else "partial",
            pairs if in_pairs else points,
            cells,
            plan_length=length * frame.cell_size,
            cost=cost * frame.cell_size,
            goal_distance=math.dist(points[-1].tolist(), asked[goal + 1].tolist()),
            goal_index=goal,
            links={segment: view.scenery.handles[serial] for segment, serial in serials.items()},
            watcher=Validity(self._log, self._world, charged, spots, serials),
        )


def checked_method(method: object) -> Method:
    for known in METHODS:
        if isinstance(method, str) and method == known:
            return known
    raise QueryError(f"method is {reprlib.repr(method)}; it must be one of {', '.join(METHODS)}.")


def _aim(view: View, goals: list[int], any_angle: bool) -> Aim:
    """No cell is cheaper than the rate, and no link, so the estimate is never too high."""
    rows, columns = zip(*(divmod(goal, view.lattice.width) for goal in goals), strict=True)
    rate = min(view.price_range[0], view.link_rate if len(view.ways) else math.inf) * view.lattice.spacing
    slant = 1.0 if view.scenery.diagonal == "never" else math.sqrt(2) - 1
    return Aim(min(columns), max(columns), min(rows), max(rows), rate, slant, any_angle)
