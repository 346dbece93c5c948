"""Checks of routes."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice, product
from typing import Any

from navbake.checking.point_checks import outside_level
from navbake.checking.results import CheckOutcome, Reason
from navbake.checking.subject import CheckSubject, MeshSubject
from navbake.checking.sweep.body import Body
from navbake.project.check_specs import RouteCheck
from navbake.queries.path import Path
from navbake.settings import CROUCH, Point, as_point, crouching
from navbake.support.formatting import counted, decimal, point_text
from navbake.surface.backend import backend_of
from navbake.surface.feature_rows import link_in_words
from navbake.surface.query_filter import checked_filter
from navbake.surface.shared_queries import bodies_of
from navbake.surface.specs import JUMP_TAGS
from navbake.surface.surface import Surface
from navbake.surface.widest import narrowest_point, widest_path

_ROUNDING = 1e-9
_MAX_CORNERS = 12
_MAX_FAILURES = 10
"""A check of many routes stops after so many, since each may take a bake to explain."""


@dataclass(frozen=True, kw_only=True)
class _OneRoute(RouteCheck):
    """A check for one of its starts and one of its goals. Its `avoid` and `costs` have only names that exist."""

    start: Point
    goal: Point


def check_routes(check: RouteCheck, subject: CheckSubject) -> CheckOutcome:
    surface = subject.surface
    known = {*surface.areas, *surface.links, *getattr(surface, "terrain_names", ())}  # Other agents may have more.
    known |= backend_of(surface).tags() | backend_of(surface).terrain_names() | JUMP_TAGS
    costs = {name: cost for name, cost in check.costs.items() if name in known}
    check = replace(check, costs=costs, avoid=tuple(known & set(check.avoid)))
    with _switched(surface, dict.fromkeys(check.enable, True) | dict.fromkeys(check.disable, False)):
        if len(check.starts) == len(check.goals) == 1:
            return _check_route(check, check.starts[0], check.goals[0], subject)
        failures = list(islice((each for each in _outcomes(check, subject) if each[1].reasons), _MAX_FAILURES))
    starts, goals = counted(len(check.starts), "start"), counted(len(check.goals), "goal")
    if not failures:
        which = "any" if not check.reachable else "one" if check.require == "any" else "each"
        return CheckOutcome(
            f"There is {'a' if check.reachable else 'no'} route from each of {starts} to {which} of {goals}."
        )
    count = f"{'at least ' * (len(failures) == _MAX_FAILURES)}{len(failures)}"
    reasons = tuple(
        replace(reason, problem=f"From {point_text(start)}: {outcome.message} {reason.problem}")
        for start, outcome in failures
        for reason in outcome.reasons
    )
    return CheckOutcome(
        f"Of the routes from {starts} to {goals}, {count} {'fails' if count == '1' else 'fail'}.", reasons
    )


def _outcomes(check: RouteCheck, subject: CheckSubject) -> Iterator[tuple[Point, CheckOutcome]]:
    """One for each start and goal. Where any goal will do, one for each start: a pass, or else its cheapest goal's."""
    if check.require == "all" or not check.reachable:
        for start, goal in product(check.starts, check.goals):
            yield start, _check_route(check, start, goal, subject)
        return
    keywords: dict[str, Any] = {
        "costs": check.costs,
        "avoid": check.avoid,
        "snap": check.snap,
        "radius": subject.radius,
    }
    for start, costs in zip(
        check.starts, subject.surface.distances(check.starts, check.goals, **keywords), strict=True
    ):
        ranked = sorted(zip(costs, (math.dist(start, goal) for goal in check.goals), check.goals, strict=True))
        cheapest = _check_route(check, start, ranked[0][2], subject)
        others = (_check_route(check, start, goal, subject) for cost, _, goal in ranked[1:] if cost < math.inf)
        yield start, next((each for each in chain([cheapest], others) if not each.reasons), cheapest)


def _check_route(check: RouteCheck, asked_start: Point, asked_goal: Point, subject: CheckSubject) -> CheckOutcome:
    surface, route = subject.surface, _OneRoute(**vars(check), start=asked_start, goal=asked_goal)
    start, goal = (subject.in_sight(end, route.snap) for end in (route.start, route.goal))
    if isinstance(start, Reason):
        return _check_walled_off(route, "start", start, subject)
    ends, avoid = (start, route.goal if isinstance(goal, Reason) else goal), route.avoid
    path = surface.find_path(*ends, costs=route.costs, avoid=avoid, snap=route.snap, radius=subject.radius)
    if path.status == "off_surface":
        proof = "" if route.reachable else ", so the lack of a route proves nothing"
        message = f"The start {point_text(route.start)} is off the surface{proof}."
        return CheckOutcome(message, subject.explain(route.start))
    if isinstance(goal, Reason):
        return _check_walled_off(route, "goal", goal, subject)
    if not route.reachable:
        return _check_unreachable(route, path, subject)
    if path.complete:
        return _check_length_and_body(route, path, subject)
    message = f"There is no route from {point_text(route.start)} to {point_text(route.goal)}."
    if avoid and surface.reachable(*ends, snap=route.snap, radius=subject.radius):
        problem = f"Every route takes what is to be avoided: {', '.join(sorted(avoid))}."
        return CheckOutcome(message, (Reason("avoided", problem, "Add another way.", as_point(path.points[-1])),))
    return CheckOutcome(message, subject.explain(route.start, route.goal))


@contextmanager
def _switched(surface: Surface, states: dict[str, bool]) -> Iterator[None]:
    """Enables or disables the named features, for the length of the block."""
    handles = {**surface.obstacles, **surface.areas, **surface.links, **getattr(surface, "geometry", {})}
    before = {name: handles[name].enabled for name in states if name in handles}
    try:
        with surface.changes():
            for name in before:
                handles[name].enabled = states[name]
        yield
    finally:
        with surface.changes():
            for name, enabled in before.items():
                handles[name].enabled = enabled


def _check_walled_off(route: _OneRoute, role: str, reason: Reason, subject: CheckSubject) -> CheckOutcome:
    """The outcome when an end could snap to the surface only through a wall."""
    message = f"There is no route from {point_text(route.start)} to {point_text(route.goal)}: the {role} is walled off."
    if route.reachable:
        return CheckOutcome(message, (reason,))
    outside = outside_level(subject, route.goal)
    return CheckOutcome(message, (outside,) if outside else ())


def _check_unreachable(route: _OneRoute, path: Path, subject: CheckSubject) -> CheckOutcome:
    ends = f"from {point_text(route.start)} to {point_text(route.goal)}"
    if path.complete:
        problem = f"It is {decimal(path.length)} long, and {_course(path)}."
        found = Reason("reachable", problem, "Close that way.", as_point(path.points[len(path.points) // 2]))
        return CheckOutcome(f"There is a route {ends}, and there must be none.", (found,))
    proof = "so the lack of a route proves nothing"
    if outside := outside_level(subject, route.goal):
        return CheckOutcome(f"The goal {point_text(route.goal)} is outside the level, {proof}.", (outside,))
    is_off = subject.surface.islands_at([route.goal], snap=route.snap)[0] < 0
    if is_off and subject.is_straight_over(path.points[-1], route.goal) and not subject.has_floor_at(route.goal):
        problem = f"A route does reach {point_text(path.points[-1])}, straight under or over it."
        found = Reason("no_ground", problem, "Check the goal's height.", route.goal)
        return CheckOutcome(f"The level has no floor at the goal {point_text(route.goal)}, {proof}.", (found,))
    return CheckOutcome(f"There is no route {ends}{', which is off the surface' if is_off else ''}.")


def _check_length_and_body(route: _OneRoute, path: Path, subject: CheckSubject) -> CheckOutcome:
    message, reasons = f"The route is {decimal(path.length)} long", []
    if route.max_length is not None and path.length > route.max_length * (1 + _ROUNDING):
        problem = f"It is {decimal(path.length - route.max_length)} over its max_length of {route.max_length:g}, and"
        advice = "Open a shorter way, or raise max_length."
        reasons.append(Reason("too_long", f"{problem} {_course(path)}.", advice, None, path.length, route.max_length))
    if route.min_width is not None:
        narrow = _too_narrow(route, path, subject.surface)
        reasons += narrow
        message += f", and {'no' if narrow else 'a'} body {route.min_width:g} wide gets through"
    if route.body is not None:
        assert isinstance(subject, MeshSubject)  # The file's reader refuses a body on a grid.
        agent, settings = subject.target.agent, subject.surface.settings
        agent = crouching(agent, settings) if settings and CROUCH not in route.avoid else agent
        body = Body(agent.radius, agent.height, agent.climb)._replace(**route.body)
        collisions = subject.sweep(path, body)
        reasons += collisions
        result = f"is stopped in {counted(len(collisions), 'place')}" if collisions else "walks it"
        result += ", apart from its links, which are not swept" if path.links and not collisions else ""
        message += f", and a body of radius {body.radius:g}, height {body.height:g} and step {body.step:g} {result}"
    return CheckOutcome(f"{message}.", tuple(reasons))


def _too_narrow(route: _OneRoute, path: Path, surface: Surface) -> list[Reason]:
    """It tries the width itself, so the bake needs no `max_radius`."""
    assert route.min_width
    query_filter, ends = checked_filter(route.costs, route.avoid), path.points[[0, -1]]
    with backend_of(surface).lock:
        bodies = bodies_of(surface, route.snap)
        bodies = bodies._replace(most=max(route.min_width / 2, bodies.least))
        widest = widest_path(bodies, query_filter, ends)
        if widest.max_radius is None or widest.max_radius >= bodies.most:
            return []
        at, width = narrowest_point(bodies, widest), 2 * widest.max_radius
    problem = f"The widest way is {decimal(width)} wide at {point_text(at)}, and min_width is {route.min_width:g}."
    advice = f"Widen it by more than {decimal(route.min_width - width)}, or lower min_width."
    return [Reason("too_narrow", problem, advice, as_point(at), width, route.min_width)]


def _course(path: Path) -> str:
    """The path's corners and links, in words."""
    corners = [point_text(point) for point in path.points[1:-1]]
    if len(corners) > _MAX_CORNERS:
        corners[_MAX_CORNERS:] = [counted(len(corners) - _MAX_CORNERS, "more corner")]
    links = list(map(link_in_words, path.links.values()))
    course = f"goes by {', '.join(corners)}" if corners else "runs straight"
    return f"{course}, taking {' and '.join(links)}" if links else course
