"""Decides who goes first where ORCA alone would lock, and has the others make way.

Each disc has a rank. An impatient one pushes through those of lower rank. If it insists, they back off or step aside,
and borrow its rank to move those behind them in turn. One that cannot make way takes the right of way until it
is out. If all that fails, as when one is pressed into a nook, those who are locked retreat at random.
"""

import math

from navbake.crowd.agent_record import BLOCKED_AFTER, MOVING, OBSTACLE, ON_LINK, is_kinematic, is_waiting, steer_offset
from navbake.crowd.walls import blocking_wall
from navbake.geometry.vectors import Pair, cross, dot, minus, norm, position
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints

PUSH_SPEED = 0.6
"""While it pushes or makes way, an agent keeps under this fraction of its maximum speed."""
_PUSH_IMPATIENCE = 0.5
"""The impatience from which an agent pushes through those of lower rank."""
_ONCOMING = -0.3
"""Two discs are oncoming if the cosine between their headings is below this."""
_YIELD_TIME, _NARROW_TIME, _OPPOSED_TIME = 0.3, 1.5, 1.0
"""Seconds for which `lent_timer`, `narrow_timer` and `opposed_timer` run on after their cause has gone."""
_WEDGED_AFTER = 0.8
"""Seconds after which an agent that cannot make way takes the right of way."""
_ASIDE, _ASIDE_IF_NARROW, _INTO_LINE = 0.85, 0.2, 0.6
"""Sines of the angle from the pusher's heading at which an agent steps aside, or at most gets in line."""
_SQUEEZE_TIME = 1.0
"""The seconds that an agent may lose on its way before it gets in line."""
_LOCKED_AFTER, _RETREAT_TIME = 3.0, 1.2
"""Seconds of stalling on narrow ground after which an agent retreats at random, and the most that it does so for."""
_ARRIVING_RADII, _ARRIVING_LEAD = 6.0, 300.0
"""In a passage, an agent this near its goal counts as these seconds overdue. Those behind would sweep it past."""
_BACKING_RADII = 1.5
"""An agent that backs off turns along a wall that is nearer ahead than this."""
_RETREAT_RANK = 4.95
_RANK_STEP, _TIE_RANGE = 1e-9, 1e-4
"""What a rank loses each time that it is lent, and the most that breaking a tie adds to one."""


@helper
def set_rank(agent: Record, disc: Record) -> None:
    """Sets what a disc's neighbours need to know of its right of way, and resets what `note_neighbour` fills in."""
    disc.waits, disc.excluded, disc.opposed_timer = is_waiting(agent), agent.excluded, agent.opposed_timer
    disc.stalled = agent.stall_time > BLOCKED_AFTER and not disc.waits
    disc.pushes = agent.state == MOVING and (agent.impatience >= _PUSH_IMPATIENCE or agent.excluded) and not disc.waits
    is_passing_through = agent.narrow_timer > 0 and agent.displaced_time == 0
    disc.insists = disc.pushes and (is_passing_through or disc.stalled or agent.excluded)
    disc.insists |= agent.state == ON_LINK and agent.stall_time > 0
    disc.rank = disc.pusher_rank = _own_rank(agent)
    disc.lent_timer = math.inf
    if agent.lent_timer > 0 and agent.lent_rank > disc.rank:
        disc.rank, disc.lent_timer, disc.pushes, disc.insists = agent.lent_rank, agent.lent_timer, True, True
        disc.pusher_rank = disc.rank - 2 * _RANK_STEP  # So that the lender goes on renewing the loan.
    disc.behind_waiter = disc.meets_oncoming = disc.meets_agent = False
    disc.pusher, disc.wedge_rank, disc.opposed_ahead = -1, 0.0, 0.0


@helper
def _own_rank(agent: Record) -> float:
    """From high to low: kinematic, excluded, on narrow ground, just off it, moving, waiting or displaced, standing.

    Within each, priority decides, and then who is most overdue at its goal. Displaced agents go by their time away
    instead: by nearness, two would push each other off their goals for ever.
    """
    if is_kinematic(agent):
        return 6.0
    if agent.excluded:
        return 5.0
    if agent.state != MOVING:
        return 0.5
    tier = 4.0 if agent.narrow else 3.0 if agent.narrow_timer > 0 else 2.0
    due = agent.remaining / agent.max_speed - agent.lost_time
    if agent.in_passage and agent.remaining < _ARRIVING_RADII * agent.radius:
        tier, due = 4.0, due - _ARRIVING_LEAD
    tie_break = 0.5 - 0.5 * due / (100 + abs(due))
    if agent.displaced_time:
        tie_break = agent.displaced_time / (1 + agent.displaced_time)
    if agent.displaced_time or is_waiting(agent):
        tier = 1.0
    return float(max(tier + 0.9 * agent.priority / (1 + agent.priority) + _TIE_RANGE * tie_break, agent.taken_rank))


@helper
def note_neighbour(disc: Record, other: Record, slot: int, offset: Pair) -> None:
    """Records how a close neighbour, in `slot` and at `offset`, bears on a disc."""
    own, heading = (disc.heading_x, disc.heading_y), (other.heading_x, other.heading_y)
    disc.meets_agent |= other.state != OBSTACLE
    if dot(own, heading) < _ONCOMING:
        disc.meets_oncoming, disc.opposed_ahead = True, _OPPOSED_TIME
    elif dot(offset, own) > 0:
        disc.opposed_ahead = max(disc.opposed_ahead, other.opposed_timer)
    if dot(offset, heading) < 0 and abs(cross(heading, offset)) < 0.95 * (disc.radius + other.radius):  # In its way.
        if disc.stalled and other.stalled and disc.rank < other.rank and not (is_kinematic(other) or other.excluded):
            disc.wedge_rank = max(disc.wedge_rank, other.rank)
        if other.insists and other.rank > disc.pusher_rank:
            disc.pusher, disc.pusher_rank = slot, other.rank


@helper
def update_right_of_way(agent: Record, disc: Record, discs: Records, dt: float) -> None:
    """After a step, runs an agent's timers, and has it borrow a rank if its neighbours call for that."""
    agent.opposed_timer = max(max(agent.opposed_timer, disc.opposed_ahead) - dt, dt if disc.meets_oncoming else 0.0)
    agent.narrow_timer = _NARROW_TIME if agent.narrow and not disc.waits else max(agent.narrow_timer - dt, 0.0)
    if disc.waits or agent.state != MOVING or not (agent.narrow_timer or agent.in_passage or agent.impatience):
        agent.taken_rank, agent.cornered = 0.0, False
    agent.lent_timer = max(agent.lent_timer - dt, 0.0)
    agent.wedged_time = agent.wedged_time + dt if disc.wedge_rank > 0 else 0.0
    if _is_locked(agent, disc) and _noise(agent, 1) < dt / _RETREAT_TIME:
        agent.lent_rank, agent.lent_timer = _RETREAT_RANK + 1e-3 * _noise(agent, 2), _RETREAT_TIME * _noise(agent, 3)
        agent.yield_x, agent.yield_y = turned((-disc.heading_x, -disc.heading_y), 2 * _noise(agent, 4) - 1)
    elif agent.wedged_time > _WEDGED_AFTER:
        agent.cornered = agent.taken_rank > 0
        agent.taken_rank, agent.lent_timer, agent.wedged_time = disc.wedge_rank + _TIE_RANGE, 0.0, 0.0
    elif disc.pusher >= 0 and not (agent.excluded or agent.state == ON_LINK):
        pusher = discs[disc.pusher]
        agent.lent_rank, agent.lent_timer = disc.pusher_rank - _RANK_STEP, min(_YIELD_TIME, pusher.lent_timer - dt)
        agent.yield_x, agent.yield_y = _way_to_yield(agent, pusher)


@helper
def _is_locked(agent: Record, disc: Record) -> bool:
    """Whether an agent has long stalled against others, though it has the right to go on."""
    limit = _LOCKED_AFTER if agent.narrow or agent.in_passage else 2 * _LOCKED_AFTER
    is_free = agent.state == MOVING and not (disc.waits or agent.excluded or agent.bypass_side)
    return bool(is_free and agent.stall_time > limit and disc.clearance < agent.radius / 4 and disc.meets_agent)


@helper
def _noise(agent: Record, stream: int) -> float:
    """A number from 0 to 1 that is as good as random, but the same in every run."""
    return float(1e4 * math.sin(1e3 * stream * (agent.stall_time + agent.remaining)) % 1)


@helper
def _way_to_yield(agent: Record, pusher: Record) -> Pair:
    """Ahead of the pusher, and to one side if there is room; or zero, if the agent's own route leads that way."""
    heading, own = (pusher.heading_x, pusher.heading_y), steer_offset(agent)
    if agent.state == MOVING and not is_waiting(agent) and dot(own, heading) >= -_ONCOMING * norm(own):
        return 0.0, 0.0
    side = cross(heading, minus(position(agent), position(pusher)))
    if gets_in_line(agent):  # The pusher's line leads out. Beside it there may only be a nook to get pinned in.
        return turned(heading, -min(max(side / agent.radius, -_INTO_LINE), _INTO_LINE))
    return turned(heading, math.copysign(_ASIDE_IF_NARROW if agent.narrow else _ASIDE, side))


@kernel
def back_off_along_walls(agents: Records, rows: Ints, walls: Records, starts: Ints) -> None:
    """Turns those that back off towards a wall along the clear wall that is most nearly ahead, so that they get round
    bends. Agent rows[i] has the walls from starts[i] up to starts[i + 1]."""
    for index in range(len(rows)):
        agent, first, end = agents[rows[index]], starts[index], starts[index + 1]
        way, best = (float(agent.yield_x), float(agent.yield_y)), _ONCOMING
        if not (is_yielding(agent) and gets_in_line(agent)) or _is_clear(agent, walls, first, end, way):
            continue
        for wall in range(first, end):
            edge = walls[wall].bx - walls[wall].ax, walls[wall].by - walls[wall].ay
            for sign in (-1, 1):
                along = sign * edge[0] / norm(edge), sign * edge[1] / norm(edge)
                if dot(along, way) > best and _is_clear(agent, walls, first, end, along):
                    best, agent.yield_x, agent.yield_y = dot(along, way), along[0], along[1]


@helper
def _is_clear(agent: Record, walls: Records, first: int, end: int, heading: Pair) -> bool:
    delta = _BACKING_RADII * agent.radius * heading[0], _BACKING_RADII * agent.radius * heading[1]
    return bool(blocking_wall(walls, first, end, agent.margin, delta)[1] == math.inf)


@helper
def is_yielding(agent: Record) -> bool:
    return bool(agent.lent_timer > 0 and (agent.yield_x != 0 or agent.yield_y != 0) and not is_kinematic(agent))


@helper
def gets_in_line(agent: Record) -> bool:
    """Whether an agent that makes way has given up on squeezing past."""
    return bool((agent.narrow or agent.in_passage) and agent.lost_time > _SQUEEZE_TIME)


@helper
def turned(heading: Pair, sine: float) -> Pair:
    """A heading turned to the left by the angle with this sine."""
    cosine = math.sqrt(1 - sine * sine)
    return cosine * heading[0] - sine * heading[1], cosine * heading[1] + sine * heading[0]
