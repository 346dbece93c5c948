"""Finds the extent and the mouths of a passage, from one point in it.

A passage is ground that is too narrow for two agents to pass each other. The survey floods it with probes, which move
along the surface a radius at a time, so it is the same on a mesh and on a grid.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from navbake.crowd.agent_record import moves_from
from navbake.crowd.narrow_ground import mark_narrow_points, set_narrow_ranges
from navbake.jit.records import Records, joined, layout
from navbake.support.arrays import Flags, Ints
from navbake.surface.motion_queries import MotionQueries
from navbake.surface.query_filter import DEFAULT_FILTER

MOST_MOUTHS = 6
PASSAGE_POINT = layout(
    **dict.fromkeys(("x", "y", "z", "radius"), "f8"),
    **dict.fromkeys(("depth", "inward_x", "inward_y"), f"{MOST_MOUTHS}f4"),
    passage="i4",
)
"""It stands for the part of a passage within `radius`. By mouth, it has the distance from there and the direction that
leads away. That is zero for a mouth that the passage lacks."""

_STEPS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)], float)
_OPEN_STEPS = 3
"""Ground is open if it reaches this many steps from the narrow part. A smaller pocket belongs to the passage."""
_MOST_PROBES = 1500


class _Flood(NamedTuple):
    probes: Records
    """MOVE records."""
    steps_out: Ints
    """From narrow ground."""
    pairs: Ints
    """(n, 2): the probes that are a step apart."""


class Survey(NamedTuple):
    points: Records
    pairs: Ints
    """(n, 2): the points that are a step apart."""
    mouths: int


def survey(queries: MotionQueries, agent: Records) -> Survey:
    """The passage that one agent stands in. A maze that is too large or has too many mouths for taking turns gets
    `MOST_MOUTHS` blank ones, which no heading leads in from."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    probes, steps_out, pairs = _flood(queries, agent)
    wide = pairs[(steps_out[pairs] > 0).all(axis=1)]
    _, labels = connected_components(coo_array((np.ones(len(wide)), wide.T), (len(probes),) * 2), directed=False)
    mouths = np.unique(labels[steps_out == _OPEN_STEPS])
    points = np.zeros(len(probes), PASSAGE_POINT)
    points["x"], points["y"], points["z"], points["radius"] = probes["x"], probes["y"], probes["z"], agent["radius"]
    is_maze = len(mouths) > MOST_MOUTHS or len(probes) >= _MOST_PROBES
    for index, label in enumerate(() if is_maze else mouths):
        set_mouth(points, pairs, index, np.flatnonzero((labels == label) & (steps_out == _OPEN_STEPS)))
    is_kept = ~np.isin(labels, mouths) | (np.arange(len(probes)) == 0)
    kept_pairs = (np.cumsum(is_kept) - 1)[pairs[is_kept[pairs].all(axis=1)]]
    return Survey(points[is_kept], kept_pairs, MOST_MOUTHS if is_maze else len(mouths))


def set_mouth(points: Records, pairs: Ints, mouth: int, sources: ArrayLike) -> None:
    """Sets each point's depth from a mouth that lies at the `sources`, and the unit vector along which that rises."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import dijkstra

    offsets = np.column_stack([np.diff(points[axis][pairs]) for axis in "xy"])
    graph = coo_array((np.hypot(*offsets.T), pairs.T), (len(points),) * 2).tocsr()
    depths = points["depth"][:, mouth] = dijkstra(graph, directed=False, indices=sources, min_only=True)
    rises, sums = offsets * np.diff(np.nan_to_num(depths, posinf=0.0)[pairs]), np.zeros((len(points), 2))
    np.add.at(sums, pairs, rises[:, None])
    points["inward_x"][:, mouth], points["inward_y"][:, mouth] = sums.T / np.maximum(np.hypot(*sums.T), 1e-300)


def _flood(queries: MotionQueries, agent: Records) -> _Flood:
    """Breadth first, with one probe in each square of a lattice whose side is the radius."""
    radius, height = float(agent["radius"][0]), float(agent["height"][0])
    front = moves_from(agent, np.zeros((1, 1, 2)))[0]
    front["filter"], origin = 0, np.array([front["x"][0], front["y"][0]])
    parts, steps_out, pairs, heights = [front], [0], set(), [float(front["z"][0])]
    squares, indices = {(0, 0): [0]}, [0]
    while len(front) and len(steps_out) < _MOST_PROBES:
        xy = np.column_stack([front["x"], front["y"]]) - origin
        moves = moves_from(front, radius * (np.rint(xy / radius)[:, None] + _STEPS) - xy[:, None]).reshape(-1)
        queries.move_along_surface(moves, [DEFAULT_FILTER])
        reached = np.rint((np.column_stack([moves["x"], moves["y"]]) - origin) / radius).astype(int).tolist()
        new, narrow = [], _are_narrow(queries, moves, radius).tolist()
        for row, (square, z) in enumerate(zip(map(tuple, reached), moves["z"].tolist(), strict=True)):
            parent, known = indices[row // len(_STEPS)], squares.setdefault(square, [])
            index = next((each for each in known if abs(heights[each] - z) < height / 2), len(steps_out))
            if index == len(steps_out):
                known.append(index)
                heights.append(z)
                new.append(row)
                steps_out.append(0 if narrow[row] else steps_out[parent] + 1)
            if index != parent:
                pairs.add((min(index, parent), max(index, parent)))
        parts.append(moves[new])
        goes_on = np.array(steps_out[len(steps_out) - len(new) :], int) < _OPEN_STEPS
        front, indices = parts[-1][goes_on], (len(steps_out) - len(new) + np.flatnonzero(goes_on)).tolist()
    return _Flood(joined(*parts), np.array(steps_out), np.array(sorted(pairs), np.int32).reshape(-1, 2))


def _are_narrow(queries: MotionQueries, moves: Records, radius: float) -> Flags:
    asked, narrow = moves.copy(), np.empty(len(moves), bool)
    set_narrow_ranges(asked, radius)
    mark_narrow_points(moves, *queries.walls(asked, [DEFAULT_FILTER]), radius, narrow)
    return narrow
