"""What one agent's checks are held against."""

from functools import cached_property

from navbake.checking.results import Reason
from navbake.checking.sweep.walk import Sweeper
from navbake.project.baking import Baked
from navbake.settings import Point
from navbake.wording import decimal, place


class Subject:
    def __init__(self, baked: Baked) -> None:
        self.target, self.surface, self.level = baked.target, baked.mesh, baked.level

    @cached_property
    def sweeper(self) -> Sweeper:
        return Sweeper(self.level, self.target.agent, self.target.baking.get("two_sided", False))

    def box(self) -> tuple[Point, Point]:
        """Round the level, with room for an agent on top of it."""
        margin = self.target.agent.height
        return tuple(self.level.vertices.min(axis=0) - margin), tuple(self.level.vertices.max(axis=0) + margin)

    def explain(self, start: Point, goal: Point | None = None) -> tuple[Reason, ...]:
        hit = self.surface.closest_point(goal or start, reachable_from=goal and start)
        problem = f"The nearest ground is {decimal(hit.distance)} away, at {place(hit.point)}."
        return (Reason("no_ground", problem, "Move the point.", as_point(hit.point), hit.distance),)


def as_point(point: object) -> Point:
    x, y, z = map(float, point)  # type: ignore[call-overload]
    return x, y, z
