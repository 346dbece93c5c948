"""Lets agents into each passage by one mouth at a time, as traffic lights do, and holds those at the others.

A link that ends in a passage is a mouth of it too. Agents wait for that one where the link starts.
"""

import math
from typing import NamedTuple

from navbake.crowd.agent_record import MOVING, NO_PASSAGE, ON_LINK, is_solid, steer_offset, steer_point, triple
from navbake.crowd.routes import LOOK_INTERVAL
from navbake.crowd.survey import MOST_MOUTHS
from navbake.geometry.binary_search import lower_bound
from navbake.geometry.vectors import Pair, Triple, clamp01, dot, lerp3, minus, norm, position, position3, xy
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout
from navbake.support.arrays import Flags, Ints, Longs

CELL_KEYS = 1 << 31
"""The key of a cell is its column times this, plus its row."""

PASSAGE = layout(
    age="f8",  # Seconds since it was surveyed,
    unused="f8",  # since an agent was in it,
    turn_time="f8",  # and for which the present turn has kept others waiting.
    # By mouth.
    longest_wait=f"{MOST_MOUTHS}f8",
    nearest=f"{MOST_MOUTHS}f8",  # The seconds of walking from it to the nearest agent that wants in.
    oncoming=f"{MOST_MOUTHS}u4",  # The layers of the agents that will come out of it.
    mouths="i4",
    turn="i4",  # The mouth whose turn it is.
    is_stale="?",  # The surface has changed since the survey.
)

WAIT_RADII = 6.0
"""Agents wait this many radii from a mouth or a link."""
_ADMIT_RADII, _LOOK_RADII = 9.0, 24.0
"""The distances along its route at which an agent is admitted to a passage, and first sees it."""
CHAIN_RADII = 4.0
"""A link follows another at once if it starts within this many radii of its end."""
_LANDING_RADII = 6.0
"""A link that ends within this many radii of a mouth leads in by that."""
_SHORTEST_TURN, _LONGEST_TURN = 12.0, 20.0
"""Seconds. Between them, a turn lasts until all who were waiting when it began are admitted."""
_GAP_TIME = 0.7
"""A turn also ends once another mouth's first agent is this many seconds nearer than its own."""
_STUCK_AFTER = 3.0
"""An agent that has failed to stand clear for so many seconds is admitted out of turn."""
_ENTERING = 0.3
"""An agent goes in or out by a mouth if the cosine between its heading and the way in is beyond this."""


class PassageMap(NamedTuple):
    """Finds the PASSAGE_POINTs that cover a place, by the square cell that it lies in."""

    points: Records
    keys: Longs
    """Sorted."""
    entries: Ints
    """The point for each key."""
    cells_per_unit: float


@kernel
def take_turns(agents: Records, waypoints: Records, known: PassageMap, passages: Records, dt: float) -> int:
    """Notes who is in each passage and who wants in, passes turns on, and sets `held` for each agent.

    Returns a PASSAGE_POINT where a link ends and a mouth is wanted, or -1.
    """
    wanted = -1
    for index in range(len(passages)):
        passage = passages[index]
        passage.age, passage.unused = passage.age + dt, passage.unused + dt
        for mouth in range(MOST_MOUTHS):
            passage.longest_wait[mouth], passage.nearest[mouth], passage.oncoming[mouth] = 0.0, math.inf, 0
    for index in range(len(agents)):
        agent = agents[index]
        if agent.state == ON_LINK and agent.passage != NO_PASSAGE:
            agent.admitted, agent.in_passage, agent.mouth_distance = True, False, 0.0
            _note_approach(agent, passages[agent.passage])
            continue
        if agent.state != MOVING or not is_solid(agent) or agent.excluded:
            agent.passage, agent.in_passage, agent.admitted = NO_PASSAGE, False, False
            continue
        inside = _note_inside(agent, known, passages)
        agent.passage_timer -= dt
        if agent.passage != NO_PASSAGE or agent.passage_timer <= 0:
            agent.passage_timer %= LOOK_INTERVAL
            own = NO_PASSAGE if agent.held and inside == agent.passage else inside
            wanted = max(wanted, _look_ahead(agent, own, waypoints, known, passages))
        if agent.passage != NO_PASSAGE:
            is_in_way = agent.in_passage or agent.mouth_distance < WAIT_RADII / 3 * agent.radius
            agent.admitted |= is_in_way and agent.stall_time > _STUCK_AFTER
            _note_approach(agent, passages[agent.passage])
    for index in range(len(passages)):
        _pass_turn(passages[index], dt)
    for index in range(len(agents)):
        agent = agents[index]
        agent.held = agent.passage != NO_PASSAGE and _must_wait(agent, passages[agent.passage])
        is_queued = agent.passage != NO_PASSAGE and (agent.held or agent.passage_wait > 0)
        agent.passage_wait = agent.passage_wait + dt if is_queued else 0.0
    return wanted


@helper
def _point_at(known: PassageMap, at: Triple, height: float) -> int:
    """The nearest PASSAGE_POINT that covers a place, or -1."""
    key = math.floor(at[0] * known.cells_per_unit) * CELL_KEYS + math.floor(at[1] * known.cells_per_unit)
    entry, found, least = lower_bound(known.keys, key), -1, math.inf
    while entry < len(known.keys) and known.keys[entry] == key:
        point = known.points[known.entries[entry]]
        distance = norm(minus(position(point), xy(at)))
        if distance < min(point.radius, least) and abs(point.z - at[2]) < 0.75 * height:
            found, least = known.entries[entry], distance
        entry += 1
    return found


@kernel
def first_unmapped(agents: Records, rows: Ints, known: PassageMap) -> int:
    """The first of these agents that is in no known passage, nor a radius from one; or -1."""
    for row in rows:
        agent, is_mapped = agents[row], agents[row].in_passage
        for around in range(0 if is_mapped else 9):
            at = agent.x + (around % 3 - 1) * agent.radius, agent.y + (around // 3 - 1) * agent.radius, agent.z
            is_mapped |= _point_at(known, at, agent.height) >= 0
        if not is_mapped:
            return int(row)
    return -1


@kernel
def mark_overlapped(points: Records, known: PassageMap, height: float, is_overlapped: Flags) -> None:
    """Marks each known passage that covers any of these points."""
    for index in range(len(points)):
        found = _point_at(known, position3(points[index]), height)
        if found >= 0:
            is_overlapped[known.points[found].passage] = True


@helper
def _inward(point: Record, mouth: int) -> Pair:
    return float(point.inward_x[mouth]), float(point.inward_y[mouth])


@helper
def _note_inside(agent: Record, known: PassageMap, passages: Records) -> int:
    """Closes the mouths that an agent in a passage is walking towards. Returns that passage, or NO_PASSAGE."""
    is_near_walls = agent.wall_distance < agent.margin + 2 * agent.radius
    index = _point_at(known, position3(agent), agent.height) if is_near_walls else -1
    agent.in_passage = index >= 0
    if agent.in_passage and not (agent.held and agent.passage == known.points[index].passage):
        point, offset = known.points[index], steer_offset(agent)
        passage = passages[point.passage]
        passage.unused = 0.0
        for mouth in range(MOST_MOUTHS):
            if dot(offset, _inward(point, mouth)) < -_ENTERING * norm(offset):
                passage.oncoming[mouth] |= agent.layers
    return int(known.points[index].passage) if agent.in_passage else NO_PASSAGE


@helper
def _look_ahead(agent: Record, own: int, waypoints: Records, known: PassageMap, passages: Records) -> int:
    """Finds the first passage that an agent will enter, the mouth, and how far off that is. Returns as `take_turns`."""
    start, end, corner = position3(agent), steer_point(agent), agent.next
    along, walked, wanted = 0.0, 0.0, -1
    while walked < _LOOK_RADII * agent.radius:
        leg = minus(xy(end), xy(start))
        length = norm(leg)
        if along <= length and length > 0:
            index = _point_at(known, lerp3(start, end, along / length), agent.height)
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
        return _point_at(known, triple(agent.link_end), agent.height)
    last, index, reach = corner + 1, corner + 1, CHAIN_RADII * agent.radius
    while index + 1 < agent.end and waypoints[index].remaining >= waypoints[last].remaining - reach:
        last, index = index + 1 if waypoints[index].starts_link else last, index + 1
    before, after = waypoints[max(index - 1, last)], waypoints[index]
    beyond = clamp01((waypoints[last].remaining - reach - after.remaining) / (before.remaining - after.remaining))
    if _point_at(known, lerp3(position3(after), position3(before), beyond), agent.height) < 0:
        return -1
    return _point_at(known, position3(waypoints[last]), agent.height)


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
        if dot(heading, _inward(point, mouth)) > _ENTERING and (found < 0 or point.depth[mouth] < point.depth[found]):
            found = mouth
    return found


@helper
def _note_approach(agent: Record, passage: Record) -> None:
    if agent.admitted:
        for mouth in range(MOST_MOUTHS):
            passage.oncoming[mouth] |= agent.layers if mouth != agent.mouth else 0
    else:
        passage.longest_wait[agent.mouth] = max(passage.longest_wait[agent.mouth], agent.passage_wait)
    passage.nearest[agent.mouth] = min(passage.nearest[agent.mouth], agent.mouth_distance / agent.max_speed)


@helper
def _pass_turn(passage: Record, dt: float) -> None:
    """Gives the turn to the mouth with the longest wait, once traffic at the present one ends or has had its time."""
    turn, rival = passage.turn, -1
    for mouth in range(MOST_MOUTHS):
        if mouth != turn and passage.nearest[mouth] < math.inf:
            if rival < 0 or passage.longest_wait[mouth] > passage.longest_wait[rival]:
                rival = mouth
    if rival < 0 or passage.longest_wait[rival] == 0:
        passage.turn_time = 0.0
    elif not passage.oncoming[turn]:
        passage.turn_time += dt
    has_served = passage.turn_time > min(max(passage.longest_wait[turn], _SHORTEST_TURN), _LONGEST_TURN)
    if rival >= 0 and (has_served or passage.nearest[turn] > passage.nearest[rival] + _GAP_TIME):
        passage.turn, passage.turn_time = rival, 0.0


@helper
def _must_wait(agent: Record, passage: Record) -> bool:
    if agent.admitted:
        return False
    may_go = passage.turn == agent.mouth and not passage.oncoming[agent.mouth] & agent.mask
    agent.admitted = may_go and agent.mouth_distance < _ADMIT_RADII * agent.radius
    return not may_go
