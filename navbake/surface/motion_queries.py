"""What a kind of surface provides, so that a crowd can move on it."""

from collections.abc import Sequence
from typing import Protocol

from navbake.jit.records import Records
from navbake.settings import Agent
from navbake.support.arrays import Floats, Ints
from navbake.surface.query_filter import QueryFilter


class MotionQueries(Protocol):
    """A surface between two changes, asked about many STRIDE records at once. Points are in the inner frame.

    Hold the surface's lock from getting it until its last use. Places mean nothing to the next floor.
    To a stride, the ground that its terms ban is no ground, unless it stands there.
    """

    @property
    def agent(self) -> Agent | None:
        """The agent that the surface was made for, if any."""

    @property
    def margin_fraction(self) -> float:
        """The share of its radius that a body keeps from the edge. It is 0 where the ground is eroded already."""

    @property
    def plane(self) -> float | None:
        """The height of a surface that takes plan pairs for points."""

    def locate(self, points: Floats) -> tuple[Floats, Ints]:
        """Where each of (n, 3) points stands, and its place. Off the surface, that is NO_LOCATION."""

    def field_locations(self, locations: Ints) -> Ints | None:
        """The places as a flow field takes them."""

    def move_along_surface(self, moves: Records, filters: Sequence[QueryFilter]) -> None:
        """Moves each by its stride, or as near to that as walls allow, and never further than the stride is long.

        No wall is nearer to it than `wall_range`.
        """

    def raycast(self, moves: Records, filters: Sequence[QueryFilter]) -> None:
        """Sets `fraction` to how much of each stride is clear, and `z` to the height at the end of one that all is.

        A `avoids_costs` stride is also stopped by ground that costs more than 1.
        """

    def walls(self, moves: Records, filters: Sequence[QueryFilter]) -> tuple[Records, Ints]:
        """Each WALL within `wall_range` of each stride's start, and (n + 1,) bounds between those of one and the next.

        It sets `wall_range` to the distance of the nearest wall, up to WALL_LOOKOUT times what it was.
        """
