"""All that a crowd keeps for one agent, as a record. Points and velocities are in the inner frame."""

from navbake.jit.records import layout

REMOVED, OFF_SURFACE, IDLE, WAITING, MOVING, CROSSING, RESTING, DRIVEN = range(8)
"""An agent's `mode`. From IDLE up it has a body that others meet. DRIVEN is a moving obstacle."""

NO_NEED, NEW_TARGET, TARGET_MOVED, BROKEN, OFF_ROUTE, INTERVAL = range(6)
"""Why an agent wants a search: its `need`."""

NO_FIELD = -1

BLOCKED_AFTER = 1.0
"""An agent that has got nowhere for this many seconds says that it is blocked."""

BOOST = 3.0
"""Seconds for which an agent that could not give way keeps the right of way, or else two would push to and fro."""
BOOSTED = 3.0
"""The least rank of such an agent."""

_SETTINGS = {
    "radius": "f8",
    "height": "f8",
    "max_speed": "f8",
    "acceleration": "f8",
    "arrival_radius": "f8",
    "neighbour_distance": "f8",
    "horizon": "f8",
    "wall_horizon": "f8",
    "priority": "f8",
    "max_neighbours": "i4",
    "layers": "u4",
    "mask": "u4",
    "filter": "i4",
}
_PLACE = {
    "x": "f8",
    "y": "f8",
    "z": "f8",
    "vx": "f8",
    "vy": "f8",
    "vz": "f8",
    "margin": "f8",
    "wall_gap": "f8",  # No wall is nearer than this.
    "location": "i4",
    "mode": "i4",
}
_AIM = {
    "aim_x": "f8",  # The end of the straight walk ahead, or of the link that it is on.
    "aim_y": "f8",
    "aim_z": "f8",
    "aim_speed": "f8",  # The most at which it can take the turn there.
    "remaining": "f8",
    "pace": "f8",  # The speed that it would keep if it were alone.
    "goal_x": "f8",  # Where its way ends.
    "goal_y": "f8",
    "goal_z": "f8",
    "leash": "f8",  # At rest, it sets off again when it is pushed this far from its goal.
    "read_in": "f8",  # Seconds until it next reads its field.
    "field": "i4",
    "host": "i4",  # At rest, the first of those that are gathered round its goal.
    "next": "i4",  # Its waypoints are those from `next` up to `end`.
    "end": "i4",
}
_TEMPER = {
    "impatience": "f8",  # From 0 to 1. It rises while others hold the agent back.
    "stall": "f8",  # Seconds since it was last far from its anchor.
    "anchor_x": "f8",
    "anchor_y": "f8",
    "away": "f8",  # Seconds since it was pushed from a goal that it had reached, or 0.
    "boost": "f8",  # Seconds for which it keeps the right of way that being cornered or wedged gave it.
    "care": "f8",  # Seconds for which it stops at each corner, since walls alone have held it up.
    "opposed": "f8",  # The width that it needs to pass an oncoming agent that it touches, or 0.
    "search_radius": "f8",
}
_FLAGS = dict.fromkeys(
    [
        "manual_links",
        "has_target",
        "own_distance",  # Its neighbour distance was given, and does not follow the crowd.
        "to_link",  # Its aim is the start of a link,
        "at_link",  # and it is there.
        "partial",  # Its way ends short of its target.
        "cornered",  # It has no room to let an oncoming agent by.
        "in_standoff",  # Nor has that agent.
        "queued",
        "unchecked",  # The surface has changed since its route was last found whole.
        "outdated",  # A search might now find a better route.
        "capped",
    ],
    "?",
)
_PROBE = {
    "need": "i1",
    "wait": "i4",  # Steps for which its route has been `unchecked`.
    "neighbours": "i4",
    "preferred_x": "f8",
    "preferred_y": "f8",
    "safe_x": "f8",
    "safe_y": "f8",
    "least_clearance": "f8",
    "longest_stall": "f8",
}
BODY = layout(**_SETTINGS, **_PLACE, **_AIM, **_TEMPER, **_FLAGS, **_PROBE)

PLAN = layout(target="3f8", planned="3f8", from_x="f8", from_y="f8", look_in="f8", replan_in="f8")
"""The rest of an agent, which only a route needs: its target, the one that its route was made for, the start of the
leg that it is on, and the seconds until it next looks ahead and next thinks of a new search."""
