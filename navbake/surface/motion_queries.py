"""What a kind of surface provides, so that a crowd can move on it."""

from collections.abc import Sequence
from typing import Protocol

from navbake.jit.records import Records
from navbake.settings import Agent
from navbake.support.arrays import Floats, Ints
from navbake.surface.query_filter import Terms


class Floor(Protocol):
    """A surface between two changes, asked about many STRIDE records at once. Points are in the inner frame.

    Hold the surface's lock from getting it until its last use. Places mean nothing to the next floor.
    To a stride, the ground that its terms ban is no ground, unless it stands there.
    """

    @property
    def agent(self) -> Agent | None:
        """The agent that the surface was made for, if any."""

    @property
    def margin_share(self) -> float:
        """The share of its radius that a body keeps from the edge. It is 0 where the ground is eroded already."""

    @property
    def plane(self) -> float | None:
        """The height of a surface that takes plan pairs for points."""

    def locate(self, points: Floats) -> tuple[Floats, Ints]:
        """Where each of (n, 3) points stands, and its place. Off the surface, that is NOWHERE."""

    def field_places(self, places: Ints) -> Ints | None:
        """The places as a flow field takes them."""

    def walk(self, strides: Records, terms: Sequence[Terms]) -> None:
        """Moves each by its stride, or as near to that as walls allow, and never further than the stride is long.

        No wall is nearer to it than `reach`.
        """

    def look(self, strides: Records, terms: Sequence[Terms]) -> None:
        """Sets `share` to how much of each stride is clear, and `z` to the height at the end of one that all is.

        A `plain` stride is also stopped by ground that costs more than 1.
        """

    def walls(self, strides: Records, terms: Sequence[Terms]) -> tuple[Records, Ints]:
        """Each WALL within `reach` of each stride's start, and (n + 1,) bounds between those of one and the next.

        It sets `reach` to the distance of the nearest wall, up to WALL_LOOKOUT times what it was.
        """
