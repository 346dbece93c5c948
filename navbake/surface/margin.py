"""Moves a path away from walls: by a margin where there is room, and to the middle where there is not.

Its corners are retracted. Then the tightest point of each segment is retracted and becomes a corner, until none lacks
room. Corners that are left slack are dropped.
"""

import numpy as np

from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.queries.retraction import WantedRoom
from navbake.support.arrays import Flags, Floats
from navbake.surface.walk_queries import WalkQueries

_TOLERANCE = 0.03
"""A point may lack this fraction of its room. The margin is raised by as much, so that chords keep all of it."""
_MOST_ROUNDS = 24
_NUDGE = 1e-3
"""A corner on a wall has no direction away from it, so it is first moved out by this fraction of its shorter side."""


def with_margin(walk: WalkQueries, points: Floats, margin: float) -> Floats:
    """New corners for a stretch of a path that has no link. The ends stay."""
    rooms = walk.wall_distances(points)
    start, end = map(tuple, points[[0, -1]].tolist())
    rule = WantedRoom(margin / (1 - _TOLERANCE), start, rooms[0], end, rooms[-1])
    # A corner that touches no wall is there for the sake of a cost, so it is never dropped.
    band, is_fixed = _nudged(walk, points, margin), rooms > _TOLERANCE * margin
    for rounds_left in range(_MOST_ROUNDS, -1, -1):
        if rounds_left:
            moved = walk.retract(band[1:-1], band[1:-1], rule)
            lacks_room = moved["gain"] > _TOLERANCE / 2
            band[1:-1][lacks_room] = moved["point"][lacks_room]
        blocked = np.flatnonzero(~walk.raycasts(band[:-1], band[1:]).clear)
        if len(blocked):
            detours = [walk.find_path(band[row], band[row + 1]) for row in blocked]
            if any(path.links or not path.complete for path in detours):
                return points
            added = [_nudged(walk, np.array(path.points), margin * bool(rounds_left))[1:-1] for path in detours]
            rows, corners = blocked.repeat([len(each) for each in added]), np.concatenate(added)
        else:
            tightest = walk.retract(band[:-1], band[1:], rule)
            rows = np.flatnonzero((tightest["gain"] > _TOLERANCE) & (rounds_left > 0))
            corners = tightest["point"][rows]
        if not len(rows):
            break
        band, is_fixed = np.insert(band, rows + 1, corners, axis=0), np.insert(is_fixed, rows + 1, False)
    return _tightened(walk, band, is_fixed, rule)


def _nudged(walk: WalkQueries, points: Floats, margin: float) -> Floats:
    """The points, with each corner moved a little to the outside of its turn."""
    sides = np.diff(to_z_up(points, walk.up) * (1, 1, 0), axis=0)
    lengths = np.linalg.norm(sides, axis=1, keepdims=True)
    headings = sides / np.where(lengths > 0, lengths, 1)
    outwards = headings[:-1] - headings[1:]
    sizes = np.linalg.norm(outwards, axis=1, keepdims=True)
    outwards *= _NUDGE * np.minimum(np.minimum(lengths[:-1], lengths[1:]), margin) / np.where(sizes > 0, sizes, 1)
    corners = walk.slides(points[1:-1], points[1:-1] + from_z_up(outwards, walk.up))
    return np.concatenate([points[:1], np.where(np.isnan(corners), points[1:-1], corners), points[-1:]])


def _tightened(walk: WalkQueries, band: Floats, is_fixed: Flags, rule: WantedRoom) -> Floats:
    """Drops each corner whose neighbours see each other with room enough. Every other corner is tried at a time."""
    first, idle = 1, 0
    while idle < 2:
        rows = np.arange(first, len(band) - 1, 2)
        rows = rows[~is_fixed[rows]]
        rows = rows[walk.raycasts(band[rows - 1], band[rows + 1]).clear]
        rows = rows[walk.retract(band[rows - 1], band[rows + 1], rule)["gain"] <= _TOLERANCE]
        band, is_fixed = np.delete(band, rows, axis=0), np.delete(is_fixed, rows)
        first, idle = 3 - first, 0 if len(rows) else idle + 1
    return band
