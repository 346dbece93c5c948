"""Checks of points."""

from navbake.checking.results import CheckOutcome, Reason
from navbake.checking.subject import CheckSubject
from navbake.project.check_specs import PointCheck
from navbake.settings import Point, as_point
from navbake.support.formatting import decimal, point_text


def check_points(check: PointCheck, subject: CheckSubject) -> CheckOutcome:
    wrong = [point for point in check.at if subject.is_walkable(point, check.snap) != check.walkable]
    shown = wrong or check.at
    points = point_text(shown[0]) if len(check.at) == 1 else f"{len(shown)} of {len(check.at)} points"
    state = "walkable" if check.walkable != bool(wrong) else "not walkable"
    message = f"{points} {'is' if len(shown) == 1 else 'are'} {state}."
    if check.walkable:
        return CheckOutcome(message, tuple(each for point in wrong for each in subject.explain(point)))
    outside = [
        each for point in check.at if point not in wrong and (each := outside_level(subject, point, xy_only=True))
    ]
    if outside and not wrong:
        message = f"{message[:-1]}, but a point outside the level proves nothing."
    return CheckOutcome(message, (*(_walkable_reason(subject, point) for point in wrong), *outside))


def outside_level(subject: CheckSubject, point: Point, *, xy_only: bool = False) -> Reason | None:
    """A reason if the point is outside the level's box. A typo there would make a negative check pass for ever."""
    low, high = subject.box()
    within = (low <= point) & (point <= high)
    if (within | [xy_only and axis == subject.surface.up for axis in "xyz"]).all():
        return None
    problem = f"The level lies within {point_text(low)} to {point_text(high)}, and {point_text(point)} does not."
    return Reason("out_of_bounds", problem, "Check the coordinates, and their order.", point)


def _walkable_reason(subject: CheckSubject, point: Point) -> Reason:
    hit = subject.surface.closest_point(point)
    area = subject.surface.stats().island_areas[hit.island]
    problem = (
        f"{point_text(point)} has ground at {point_text(hit.point)}, on island {hit.island} of area {decimal(area)}."
    )
    advice = "Make its object unwalkable, cover it with an obstacle, or drop its island with seeds or min_island_area."
    return Reason("walkable", problem, advice, as_point(hit.point))
