"""Keeps agents from meeting head-on in the air, or on a ladder.

Before it enters a link, an agent claims it, together with the links that follow at once, such as stacked ladders. Two
claims conflict if they come within reach of each other and do not lead the same way. That goes by geometry alone, so
agents cross a wide link side by side, and a drop takes turns with the climb beside it.
"""

import numpy as np

from navbake.crowd.agent_record import ON_LINK, is_solid, length_scale, steer_offset, triple
from navbake.crowd.look_ahead import CHAIN_RADII
from navbake.geometry.vectors import (
    Triple,
    distance,
    distance3,
    dot3,
    minus3,
    norm,
    orient2d,
    position,
    position3,
    segment_distance,
    xy,
)
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Flags, Ints

_CLAIM_RADII = 10.0
"""An agent claims a link from this far off."""
_MOST_LINKS = 8
_SAME_WAY = 0.95
"""The least cosine between two links that lead the same way."""
_OVERTAKE_TIME = 4.0
"""A claim is refused if it conflicts with one that has been waited for this many seconds longer."""
_LOST_AFTER = 3.0
"""Seconds of stalling after which an agent on the ground loses its claim."""
_SEGMENT = layout(start="3f8", end="3f8")


def claim_links(agents: Records, rows: Ints, waypoints: Records, dt: float) -> Ints:
    """Sets `has_claim` and `link_wait` for the agents near links, and returns those that may enter theirs now."""
    segments, starts = np.empty(_MOST_LINKS * len(rows), _SEGMENT), np.zeros(len(rows) + 1, np.int32)
    is_entering = np.zeros(len(rows), bool)
    _claim_links(agents, rows, waypoints, dt, segments, starts, is_entering)
    return rows[is_entering]


@kernel
def _claim_links(
    agents: Records, rows: Ints, waypoints: Records, dt: float, segments: Records, starts: Ints, is_entering: Flags
) -> None:
    """Agent rows[i] wants the segments from starts[i] up to starts[i + 1]."""
    for index in range(len(rows)):
        agent = agents[rows[index]]
        starts[index + 1] = starts[index] if agent.held else _list_links(agent, waypoints, segments, starts[index])
        agent.has_further_link = starts[index + 1] > starts[index] + 1
        if starts[index + 1] == starts[index] or (agent.state != ON_LINK and agent.stall_time > _LOST_AFTER):
            agent.link_wait = 0.0 if agent.has_claim or starts[index + 1] == starts[index] else agent.link_wait
            agent.has_claim = False
    for index in range(len(rows)):
        agent = agents[rows[index]]
        if not agent.has_claim and starts[index + 1] > starts[index]:
            agent.link_pause = max(agent.link_pause - dt, 0.0)
            agent.has_claim = agent.link_pause == 0 and not _must_wait(agents, rows, index, segments, starts)
            agent.link_wait = 0.0 if agent.has_claim else agent.link_wait + dt
            agent.stall_time = 0.0 if agent.has_claim and agent.stall_time > _LOST_AFTER else agent.stall_time
        if agent.has_claim and _is_at_start(agent):
            is_entering[index] = _has_room(agents, rows, index, segments, starts, is_entering)


@helper
def _list_links(agent: Record, waypoints: Records, segments: Records, first: int) -> int:
    """Writes the links that an agent's claim covers, from `first` on, and returns their end."""
    end, scale = first, length_scale(agent)
    limit = agent.remaining - _CLAIM_RADII * scale
    if agent.state == ON_LINK or (agent.next == agent.end and norm(steer_offset(agent)) < _CLAIM_RADII * scale):
        _set_segment(segments[end], triple(agent.link_start), triple(agent.link_end))
        end += 1
    if agent.state == ON_LINK and agent.next < agent.end:
        limit = waypoints[agent.next].remaining - CHAIN_RADII * scale
    for index in range(agent.next, agent.end - 1):
        if waypoints[index].remaining < limit or end == first + _MOST_LINKS:
            break
        if waypoints[index].starts_link:
            _set_segment(segments[end], position3(waypoints[index]), position3(waypoints[index + 1]))
            end, limit = end + 1, waypoints[index + 1].remaining - CHAIN_RADII * scale
    return end


@helper
def _set_segment(segment: Record, start: Triple, end: Triple) -> None:
    for axis in range(3):
        segment.start[axis], segment.end[axis] = start[axis], end[axis]


@helper
def _must_wait(agents: Records, rows: Ints, index: int, segments: Records, starts: Ints) -> bool:
    agent = agents[rows[index]]
    for rival in range(len(rows)):
        other = agents[rows[rival]]
        is_senior = other.link_wait > agent.link_wait + _OVERTAKE_TIME and other.link_pause == 0
        if not (other.has_claim or is_senior) or not _avoids(agent, other):
            continue
        meets, follows = False, False
        for own in range(starts[index], starts[index + 1]):
            for theirs in range(starts[rival], starts[rival + 1]):
                if _come_near(segments[own], segments[theirs], agent, other):
                    meets, follows = True, follows or _lead_same_way(segments[own], segments[theirs])
        if meets and not follows:
            return True
    return False


@helper
def _avoids(agent: Record, other: Record) -> bool:
    return bool(is_solid(agent) and is_solid(other) and agent.mask & other.layers != 0)


@helper
def _come_near(first: Record, second: Record, agent: Record, other: Record) -> bool:
    """Whether two agents could touch on their segments, by their ranges of height and their distance in plan."""
    a, b, c, d = triple(first.start), triple(first.end), triple(second.start), triple(second.end)
    if min(a[2], b[2]) >= max(c[2], d[2]) + other.height or min(c[2], d[2]) >= max(a[2], b[2]) + agent.height:
        return False
    p, q, r, s, radii = xy(a), xy(b), xy(c), xy(d), agent.radius + other.radius
    if distance(p, r) > distance(p, q) + distance(r, s) + radii:
        return False
    if orient2d(p, q, r) * orient2d(p, q, s) < 0 and orient2d(r, s, p) * orient2d(r, s, q) < 0:
        return True
    ends_first = min(segment_distance(p, r, s), segment_distance(q, r, s))
    return bool(min(ends_first, segment_distance(r, p, q), segment_distance(s, p, q)) < radii)


@helper
def _lead_same_way(first: Record, second: Record) -> bool:
    a, b, c, d = triple(first.start), triple(first.end), triple(second.start), triple(second.end)
    return dot3(minus3(b, a), minus3(d, c)) > _SAME_WAY * distance3(a, b) * distance3(c, d)


@helper
def _is_at_start(agent: Record) -> bool:
    """An agent that others hold up enters from further off."""
    reach = length_scale(agent) * (0.25 + 0.75 * agent.impatience)
    return bool(agent.state != ON_LINK and agent.link_ahead and norm(steer_offset(agent)) <= reach)


@helper
def _has_room(agents: Records, rows: Ints, index: int, segments: Records, starts: Ints, is_entering: Flags) -> bool:
    """Whether none is on a link across this one, and all who set out from the same place are clear of it in plan.

    So a ladder takes one agent at a time, and those who follow each other down a flight of drops keep their distance.
    """
    agent, own = agents[rows[index]], segments[starts[index]]
    for rival in range(len(rows)):
        other = agents[rows[rival]]
        if (other.state == ON_LINK or is_entering[rival]) and _avoids(agent, other):
            theirs, start, radii = segments[starts[rival]], triple(own.start), agent.radius + other.radius
            if distance3(start, triple(theirs.start)) < radii and distance(position(other), xy(start)) < radii:
                return False
            if _come_near(own, theirs, agent, other) and not _lead_same_way(own, theirs):
                return False
    return True
