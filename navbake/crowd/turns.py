"""Lets agents into each passage by one mouth at a time, as traffic lights do, and holds those at the others."""

import math

from navbake.crowd.agent_record import MOVING, NO_PASSAGE, ON_LINK, is_solid, steer_offset
from navbake.crowd.look_ahead import leads_in, look_ahead
from navbake.crowd.passage_map import PassageMap, point_at
from navbake.crowd.routes import LOOK_INTERVAL
from navbake.crowd.survey import MOST_MOUTHS
from navbake.geometry.vectors import position3
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records, layout

PASSAGE = layout(
    age="f8",  # Seconds since it was surveyed,
    unused="f8",  # since an agent was in it,
    turn_time="f8",  # and for which the present turn has kept others waiting.
    visit_timer="f8",  # Seconds for which it stays closed for a visitor. See `_is_visitor`.
    # By mouth.
    longest_wait=f"{MOST_MOUTHS}f8",
    nearest=f"{MOST_MOUTHS}f8",  # The seconds of walking from it to the nearest agent that wants in.
    oncoming=f"{MOST_MOUTHS}u4",  # The layers of the agents that will come out of it.
    mouths="i4",
    turn="i4",  # The mouth whose turn it is.
    is_island="?",  # Only links lead in.
    is_stale="?",  # The surface has changed since the survey.
)

WAIT_RADII = 6.0
"""Agents wait this many radii from a mouth or a link."""
_ADMIT_RADII = 9.0
"""The distance along its route at which an agent is admitted to a passage."""
_SHORTEST_TURN, _LONGEST_TURN = 12.0, 20.0
"""Seconds. Between them, a turn lasts until all who were waiting when it began are admitted."""
_GAP_TIME = 0.7
"""A turn also ends once another mouth's first agent is this many seconds nearer than its own."""
_VISIT_TIME = 0.6
"""Seconds for which a passage stays closed after a visitor has arrived, in case it turns back at once."""
_STUCK_AFTER = 3.0
"""An agent that has failed to stand clear for so many seconds is admitted out of turn."""


@kernel
def take_turns(agents: Records, waypoints: Records, known: PassageMap, passages: Records, dt: float) -> int:
    """Notes who is in each passage and who wants in, passes turns on, and sets `held` for each agent.

    Returns a PASSAGE_POINT where a link ends and a mouth is wanted, or -1.
    """
    wanted = -1
    for index in range(len(passages)):
        passage = passages[index]
        passage.age, passage.unused = passage.age + dt, passage.unused + dt
        passage.visit_timer -= dt
        for mouth in range(MOST_MOUTHS):
            passage.longest_wait[mouth], passage.nearest[mouth], passage.oncoming[mouth] = 0.0, math.inf, 0
    for index in range(len(agents)):
        agent = agents[index]
        if agent.state == ON_LINK and agent.passage != NO_PASSAGE:
            agent.admitted, agent.in_passage, agent.mouth_distance = True, False, 0.0
            _note_approach(agent, passages[agent.passage])
            _note_visit(agent, agent.passage, known, passages)
            continue
        if agent.state != MOVING or not is_solid(agent) or agent.excluded:
            agent.passage, agent.in_passage, agent.admitted, agent.passage_timer = NO_PASSAGE, False, False, 0.0
            continue
        inside = _note_inside(agent, known, passages)
        if not agent.held:
            _note_visit(agent, agent.passage if agent.admitted else inside, known, passages)
        agent.passage_timer -= dt
        if agent.passage != NO_PASSAGE or agent.passage_timer <= 0:
            agent.passage_timer %= LOOK_INTERVAL
            own = NO_PASSAGE if agent.held and inside == agent.passage else inside
            wanted = max(wanted, look_ahead(agent, own, waypoints, known, passages))
        if agent.passage != NO_PASSAGE:
            is_in_way = agent.in_passage or agent.mouth_distance < WAIT_RADII / 3 * agent.radius
            agent.admitted |= is_in_way and agent.stall_time > _STUCK_AFTER
            _note_approach(agent, passages[agent.passage])
    for index in range(len(passages)):
        _pass_turn(passages[index], dt)
    for index in range(len(agents)):
        agent = agents[index]
        agent.held = agent.passage != NO_PASSAGE and not agent.admitted
        if agent.held:
            agent.held = _must_wait(agent, passages[agent.passage], _is_visitor(agent, agent.passage, known, passages))
        # One in a passage walks on while it can. If it waited, it would lose its rank there and be pushed back.
        agent.held &= not agent.in_passage or agent.mouth_distance < WAIT_RADII * agent.radius
        is_queued = agent.passage != NO_PASSAGE and (agent.held or agent.passage_wait > 0)
        agent.passage_wait = agent.passage_wait + dt if is_queued else 0.0
    return wanted


@helper
def _note_inside(agent: Record, known: PassageMap, passages: Records) -> int:
    """Closes the mouths that an agent in a passage is walking towards. Returns that passage, or NO_PASSAGE."""
    is_near_walls = agent.wall_distance < agent.margin + 2 * agent.radius
    index = point_at(known, position3(agent), agent.height) if is_near_walls else -1
    agent.in_passage = index >= 0
    if agent.in_passage and not (agent.held and agent.passage == known.points[index].passage):
        point, offset = known.points[index], steer_offset(agent)
        passage = passages[point.passage]
        passage.unused = 0.0
        for mouth in range(MOST_MOUTHS):
            if leads_in(point, mouth, (-offset[0], -offset[1])):
                passage.oncoming[mouth] |= agent.layers
    return int(known.points[index].passage) if agent.in_passage else NO_PASSAGE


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
def _must_wait(agent: Record, passage: Record, is_visitor: bool) -> bool:
    """Whether an agent is held. If it is not, and is near enough, this admits it."""
    if passage.turn != agent.mouth or passage.oncoming[agent.mouth] & agent.mask or passage.visit_timer > 0:
        return True
    if is_visitor and agent.passage_wait < passage.longest_wait[agent.mouth]:
        return True
    agent.admitted = is_visitor or agent.mouth_distance < _ADMIT_RADII * agent.radius
    passage.visit_timer = _VISIT_TIME * is_visitor
    return False


@helper
def _is_visitor(agent: Record, passage: int, known: PassageMap, passages: Records) -> bool:
    """Whether an agent's goal is in a passage that only links lead into. It will come back, and one that followed it
    could not back off, so it has the passage to itself."""
    if passage == NO_PASSAGE or not passages[passage].is_island or not agent.mask & agent.layers:
        return False
    index = point_at(known, (agent.goal_x, agent.goal_y, agent.goal_z), agent.height)
    return bool(index >= 0 and known.points[index].passage == passage)


@helper
def _note_visit(agent: Record, passage: int, known: PassageMap, passages: Records) -> None:
    if agent.stall_time < _STUCK_AFTER and _is_visitor(agent, passage, known, passages):
        passages[passage].visit_timer = _VISIT_TIME
