"""Paths and flow samples that start on excluded ground: they take the nearest way out, and go on from there.

Of several ways out that are equally near, they take the one that leads on best.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from navbake.jit.records import Record, Records, layout
from navbake.queries.flow import NO_LINK, UNREACHABLE
from navbake.queries.path import Path, PlainPath, joined_path
from navbake.support.arrays import Floats

WAY_OUT = layout(start="3f8", end="3f8", index="i4", location="i4", is_straight="?")
"""From the point `index` on excluded ground, snapped to `start`, to the border at `end`. Both are in the level's frame.

Each such point has at least one. Unless it `is_straight`, a wall is in the way or there is no border. On a mesh,
`location` is the polygon beyond the border.
"""


def best_joined(parts: Iterable[tuple[Path, Path]]) -> Path:
    """Of pairs of a way out and the path from its end, the one that gets nearest to the goal most cheaply, as one."""
    out, on = min(parts, key=lambda pair: (0.0 if pair[1].complete else pair[1].goal_distance, pair[1].cost))
    return joined_path([out, on], on)


def with_no_way_out(stay: Path, distances: Floats) -> Path:
    """A partial path that stays where it is. `stay` leads from the start to itself, and `distances` are the goals'."""
    goal = int(distances.argmin())
    distance = float(distances[goal])
    return PlainPath(
        "partial", stay.points, stay.polygons, plan_length=0.0, cost=0.0, goal_distance=distance, goal_index=goal
    )


def lead_out(
    samples: Records,
    ways: Records,
    beyond: Records,
    height_axis: int,
    find_path: Callable[[Floats], Path],
    links: Mapping[int, Any],
    max_cost: float,
) -> None:
    """Rewrites the samples of the points that have these WAY_OUT records. `beyond` has a sample at the end of each."""
    offsets = ways["end"] - ways["start"]
    offsets[:, height_axis] = 0.0
    lengths = np.linalg.norm(offsets, axis=1)
    beyond[beyond["cost"] + lengths > max_cost] = UNREACHABLE
    walks = (lengths > 1e-12 * np.abs(ways["end"]).max(axis=1)) & (beyond["cost"] < np.inf)
    beyond["cost"] += lengths
    beyond["direction"][walks], beyond["waypoint"][walks] = offsets[walks] / lengths[walks, None], ways["end"][walks]
    beyond["link"][walks], beyond["link_end"][walks] = NO_LINK, np.nan
    order = np.lexsort((beyond["cost"], ~ways["is_straight"], ways["index"]))
    best = order[np.diff(ways["index"][order], prepend=-1) != 0]
    samples[ways["index"][best]] = beyond[best]
    for way in ways[best[~ways["is_straight"][best]]]:
        samples[way["index"]] = UNREACHABLE
        if (path := find_path(way["start"])).complete and path.cost <= max_cost:
            _write_path(path, links, height_axis, samples[way["index"]])


def _write_path(path: Path, links: Mapping[int, Any], height_axis: int, sample: Record) -> None:
    ahead, offset = 0 if 0 in path.links else 1, path.points[1] - path.points[0]
    offset[height_axis] *= ahead == 0
    sample["cost"], sample["goal"], sample["waypoint"] = path.cost, path.goal_index, path.points[ahead]
    sample["direction"] = offset / (np.linalg.norm(offset) or 1.0)
    if ahead in path.links:
        sample["link"] = next(key for key, link in links.items() if link is path.links[ahead])
        sample["link_end"] = path.points[ahead + 1]
