"""Looks along an agent's route for the next passage, and the mouth by which it will enter.

A link that ends in a passage is a mouth of it too. Agents wait for that one where the link starts.
"""

import math

from navbake.crowd.agent_record import NO_PASSAGE, steer_point, triple
from navbake.crowd.passage_map import PassageMap, point_at
from navbake.crowd.survey import MOST_MOUTHS
from navbake.geometry.vectors import Pair, Triple, clamp01, dot, lerp3, minus, norm, position3, xy
from navbake.jit import helper
from navbake.jit.records import Record, Records

_LOOK_RADII = 24.0
CHAIN_RADII = 4.0
"""A link follows another at once if it starts within this many radii of its end."""
_LANDING_RADII = 6.0
"""A link that ends within this many radii of a mouth leads in by that."""
_ENTERING = 0.3
"""A heading leads in from a mouth if the cosine between it and the way in is above this."""


@helper
def look_ahead(agent: Record, own: int, waypoints: Records, known: PassageMap, passages: Records) -> int:
    """Notes the first passage besides its `own` that an agent will enter, the mouth, and how far off that is.

    Returns the PASSAGE_POINT where it will land if that needs a mouth of its own, or else -1.
    """
    start, end, corner = position3(agent), steer_point(agent), agent.next
    along, walked, wanted = 0.0, 0.0, -1
    while walked < _LOOK_RADII * agent.radius:
        leg = minus(xy(end), xy(start))
        length = norm(leg)
        if along <= length and length > 0:
            index = point_at(known, lerp3(start, end, along / length), agent.height)
            if index >= 0 and known.points[index].passage != own:
                point = known.points[index]
                mouth = _mouth_entered(point, (leg[0] / length, leg[1] / length))
                if mouth >= 0:
                    _approach(agent, point.passage, mouth, position3(point), walked)
                    return -1
            along, walked = along + agent.radius, walked + agent.radius
        elif corner + 1 < agent.end and not waypoints[corner].starts_link:
            corner += 1
            start, end, along = end, position3(waypoints[corner]), along - length
        else:
            has_link = corner + 1 < agent.end or (agent.next == agent.end and agent.link_ahead)
            index = _landing(agent, waypoints, corner, known) if has_link else -1
            if index >= 0 and known.points[index].passage != own:
                point = known.points[index]
                mouths = passages[point.passage].mouths
                mouth = _mouth_near(point, mouths)
                if mouth >= 0:
                    _approach(agent, point.passage, mouth, end, walked - (along - length))
                    return -1
                wanted = index if mouths < MOST_MOUTHS else -1
            break
    agent.passage, agent.admitted = NO_PASSAGE, False
    return wanted


@helper
def _landing(agent: Record, waypoints: Records, corner: int, known: PassageMap) -> int:
    """The PASSAGE_POINT where an agent lands after the link at a corner and any that follow at once. It is -1 if there
    is none, or if the agent walks straight off it."""
    if agent.next == agent.end:
        return point_at(known, triple(agent.link_end), agent.height)
    last, index, reach = corner + 1, corner + 1, CHAIN_RADII * agent.radius
    while index + 1 < agent.end and waypoints[index].remaining >= waypoints[last].remaining - reach:
        last, index = index + 1 if waypoints[index].starts_link else last, index + 1
    before, after = waypoints[max(index - 1, last)], waypoints[index]
    beyond = clamp01((waypoints[last].remaining - reach - after.remaining) / (before.remaining - after.remaining))
    if point_at(known, lerp3(position3(after), position3(before), beyond), agent.height) < 0:
        return -1
    return point_at(known, position3(waypoints[last]), agent.height)


@helper
def _approach(agent: Record, passage: int, mouth: int, at: Triple, distance: float) -> None:
    agent.admitted &= agent.passage == passage and agent.mouth == mouth
    agent.passage_wait *= agent.passage == passage
    agent.passage, agent.mouth, agent.mouth_distance = passage, mouth, distance
    agent.mouth_x, agent.mouth_y, agent.mouth_z = at


@helper
def _mouth_near(point: Record, mouths: int) -> int:
    """The nearest mouth by which one that lands on a point comes in, or -1."""
    found, least = -1, _LANDING_RADII * point.radius if mouths < MOST_MOUTHS else math.inf
    for mouth in range(mouths):
        if point.depth[mouth] < least:
            found, least = mouth, point.depth[mouth]
    return found


@helper
def _mouth_entered(point: Record, heading: Pair) -> int:
    """The nearest mouth that a heading leads in from, or -1."""
    found = -1
    for mouth in range(MOST_MOUTHS):
        if leads_in(point, mouth, heading) and (found < 0 or point.depth[mouth] < point.depth[found]):
            found = mouth
    return found


@helper
def leads_in(point: Record, mouth: int, heading: Pair) -> bool:
    return bool(dot(heading, (float(point.inward_x[mouth]), float(point.inward_y[mouth]))) > _ENTERING * norm(heading))
