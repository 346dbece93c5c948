"""The batched queries of one body, which each kind of surface implements, and the shared algorithms are built from.

An object stands for a surface between two changes, with one query filter, radius and snap distance. Hold the surface's
lock from getting it until its last use. Points are checked, C-contiguous (n, 3) arrays in the level's frame.
"""

from typing import Protocol

import numpy as np

from navbake.jit.records import Records
from navbake.queries.batches import Rays
from navbake.queries.path import Path
from navbake.queries.retraction import WantedRoom
from navbake.settings import Up
from navbake.support.arrays import Flags, Floats


class LocalQueries(Protocol):
    """Those that search no path. Excluded ground is a wall to them, but they may leave it."""

    @property
    def up(self) -> Up: ...

    def locate(self, points: Floats) -> Floats:
        """Where each point snaps to, excluded ground included; NaN where it is off the surface."""

    def raycasts(self, starts: Floats, ends: Floats) -> Rays: ...

    def slides(self, starts: Floats, ends: Floats) -> Floats:
        """NaN where the start is off the surface."""

    def wall_distances(self, points: Floats) -> Floats: ...

    def boundary_edges(self, near: Floats | None, within: float) -> Records:
        """A BOUNDARY_EDGE for every edge, or for those within a distance of a point on the ground."""

    def retract(self, starts: Floats, ends: Floats, rule: WantedRoom) -> Records:
        """A RETRACTED record for each clear segment. One of no length stands for a point."""


class Spread(Protocol):
    """The walks from some origins, up to a limit."""

    def read(self, points: Floats) -> Records:
        """A FLOW_SAMPLE for each point on the ground. Its cost is that of the walk to it, and it heads back."""

    def ground(self) -> "GroundSampler":
        """Ground that holds all that is within the limit, and not much more."""


class GroundSampler(Protocol):
    """Pieces of ground that is not excluded: triangles of a mesh, or cells of a grid."""

    def centres(self) -> Floats:
        """A point of each piece."""

    def only(self, pieces: Flags) -> "GroundSampler": ...

    def draw(self, generator: np.random.Generator, count: int) -> Floats:
        """Draws points uniformly by area in plan, and gives those where the body fits. With no ground, none."""


class WalkQueries(LocalQueries, Protocol):
    def is_excluded(self, points: Floats) -> Flags:
        """Whether each point snaps to excluded ground, and not just to its border."""

    def closest(self, points: Floats) -> Floats:
        """The nearest ground that is not excluded, however far. It raises a QueryError if there is none."""

    def find_path(self, start: Floats, goal: Floats, in_pairs: bool = False) -> Path: ...

    def straight_path(self, start: Floats, end: Floats, in_pairs: bool = False) -> Path:
        """The path along a segment that is clear, whatever it costs."""

    def in_3d(self, points: Floats) -> Floats:
        """A new array of a path's points, which may be plan pairs."""

    def reachable(self, start: Floats, goal: Floats) -> bool: ...

    def distances(self, starts: Floats, goals: Floats) -> Floats:
        """The cost of the path from each start to each goal, or infinity."""

    def spread(self, origins: Floats, limit: float) -> Spread:
        """Origins must be on ground that is not excluded."""

    def ground(self, reachable_from: Floats | None, island: int | None) -> GroundSampler:
        """All ground, or that which has a path from a point that is not excluded, and is on an island."""

    def is_on_island(self, points: Floats, island: int) -> Flags:
        """It raises a QueryError if there is no such island."""
