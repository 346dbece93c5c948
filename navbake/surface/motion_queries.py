"""The batched queries that a crowd moves by, which each kind of surface implements."""

from collections.abc import Sequence
from typing import Protocol

from navbake.jit.records import Records
from navbake.settings import Agent
from navbake.support.arrays import Floats, Ints
from navbake.surface.query_filter import QueryFilter


class MotionQueries(Protocol):
    """Queries on a surface as it is between two changes. Each takes an array of MOVE records, in the Z-up frame.

    Hold the surface's lock from getting it until its last use. A location is valid only for the object that gave it.
    A move treats the ground that its filter excludes as a wall, unless it starts on that ground.
    """

    @property
    def agent(self) -> Agent | None:
        """The agent that the surface was made for, if any."""

    @property
    def margin_fraction(self) -> float:
        """The fraction of its radius that an agent must keep from the edge. It is 0 on ground that is eroded."""

    @property
    def plane(self) -> float | None:
        """The height of a flat surface, which takes plan pairs for points; otherwise None."""

    def ground_radius(self, radius: float) -> float:
        """The radius that a body's routes must be found for. It is the body's own, or a little more."""

    def locate(self, points: Floats, radii: Floats) -> tuple[Floats, Ints]:
        """Snaps (n, 3) bodies to their ground, and gives the location of each. Off the surface, that is NO_LOCATION."""

    def field_locations(self, locations: Ints) -> Ints | None:
        """The locations in the form that `flow_field.sample_located` takes."""

    def mark_excluded(self, moves: Records, filters: Sequence[QueryFilter]) -> None:
        """Sets `is_excluded` to whether each starts on excluded ground. On the border it does not, and its `location`
        becomes the one outside."""

    def move_along_surface(self, moves: Records, filters: Sequence[QueryFilter]) -> None:
        """Applies each move to its `x`, `y`, `z` and `location`. It slides along walls, and never gains length.

        The caller promises that no wall is within `wall_range` of the start, which spares short moves the search.
        """

    def raycast(self, moves: Records, filters: Sequence[QueryFilter]) -> None:
        """Sets `fraction` to how much of each move is clear. If all of it is, sets `z` to the height at its end.

        With `avoids_costs`, ground that costs more than 1 stops the ray too.
        """

    def walls(self, moves: Records, filters: Sequence[QueryFilter]) -> tuple[Records, Ints]:
        """Each WALL within `wall_range` of the start of each move, and (n + 1,) offsets of each move's walls.

        It sets `wall_range` to the distance of the nearest wall, up to WALL_SEARCH_FACTOR times what it was.
        """
