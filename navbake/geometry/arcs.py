"""How finely the baker and carving approximate a round corner, by edges that are tangent to the true arc."""

import math

ARC_STEP = math.radians(30.01)
"""Greatest turn between two edges."""
ARC_VERTEX_RADIUS = 1 / math.cos(ARC_STEP / 2)
"""How far out the vertices lie, as a multiple of the radius."""
