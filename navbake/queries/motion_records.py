"""The records in which a crowd asks a surface about the ground round its bodies. All are in the inner frame."""

from navbake.jit.records import layout

NOWHERE = -1

STRIDE = layout(
    x="f8", y="f8", z="f8", dx="f8", dy="f8", margin="f8", share="f8", reach="f8", place="i4", terms="i4", plain="?"
)
"""A body at (x, y, z), and a straight move by (dx, dy).

`place` is where the surface located it, or NOWHERE. Its centre keeps `margin` from the edge of the ground. `terms`
is an index into a list of prices and bans. `surface.floor.Floor` says which call uses `share`, `reach` and `plain`.
"""

WALL = layout(ax="f8", ay="f8", bx="f8", by="f8")
"""An edge of the ground from a to b, relative to the body that is near it. The ground lies to its left."""

WALL_LOOKOUT = 2.0
"""The nearest wall is sought this many times further than walls are listed, so that a body need seldom ask."""
