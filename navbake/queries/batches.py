"""The answers to a batch of raycasts and to `boundary_edges`, and the records that kernels write them in."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from navbake.jit.records import layout
from navbake.support.arrays import Flags, Floats

EDGE_KINDS = np.array(["unknown", "wall", "ledge", "obstacle"])
UNKNOWN_EDGE, WALL_EDGE, LEDGE_EDGE, OBSTACLE_EDGE = range(4)

BOUNDARY_EDGE = layout(a="3f8", b="3f8", kind="i4")
"""An edge of the ground from a to b, in the Z-up frame, with the ground to its left."""


@dataclass(frozen=True, eq=False)
class Rays:
    """How far each of n straight walks gets. Row i is the `Ray` of start i and end i."""

    clear: Flags
    points: Floats
    """(n, 3)."""
    normals: Floats
    """(n, 3)."""
    fractions: Floats

    def __len__(self) -> int:
        return len(self.clear)


@dataclass(frozen=True, eq=False)
class BoundaryEdges:
    """Straight stretches of the edge of the ground."""

    segments: Floats
    """(n, 2, 3). Seen from above, the ground is to the left of each."""
    normals: Floats
    """(n, 3). Level, of length 1, and pointing at the ground."""
    kinds: NDArray[np.str_]
    """Why the ground ends there: "wall", "ledge", "obstacle" or "unknown"."""

    def __len__(self) -> int:
        return len(self.kinds)
