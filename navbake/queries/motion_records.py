"""The records that `MotionQueries` take and give, in the Z-up frame and the level's units."""

from navbake.jit.records import layout

NO_LOCATION = -1

MOVE = layout(
    x="f8",
    y="f8",
    z="f8",
    dx="f8",
    dy="f8",
    margin="f8",
    fraction="f8",
    wall_range="f8",
    location="i4",
    filter="i4",
    avoids_costs="?",
    is_excluded="?",
)
"""An agent at (x, y, z), and a straight move by (dx, dy).

`location` is from `MotionQueries.locate`, or NO_LOCATION. The agent's centre keeps `margin` from the edge of the
ground. `filter` is an index into a list of query filters. `MotionQueries` says which call uses the other fields.
"""

WALL = layout(ax="f8", ay="f8", bx="f8", by="f8")
"""An edge of the ground from a to b, relative to the agent that is near it. The ground lies to its left."""

WALL_SEARCH_FACTOR = 2.0
"""The nearest wall is sought this many times further than walls are listed, so that agents need to ask less often."""
