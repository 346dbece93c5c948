"""The AGENT record: one agent's settings and state, like Detour's `dtCrowdAgent`.

An agent's *target* is the point that the user gave. Its *goal* is where its route or flow field ends, which may fall
short of that. Its *steer point* is the next corner on the way there.
"""

import numpy as np

from navbake.geometry.vectors import Pair, Triple, norm
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.queries.motion_records import MOVE
from navbake.support.arrays import Floats

REMOVED, OFF_SURFACE, IDLE, WAITING, MOVING, ON_LINK, AT_GOAL, OBSTACLE = range(8)
"""An agent's `state`. From IDLE up, others avoid it. A moving obstacle is an AGENT record in the state OBSTACLE."""

NO_FIELD = NO_PASSAGE = -1
BLOCKED_AFTER = 1.0
"""An agent is reported as blocked once it has stalled for this many seconds."""

_BY_TOPIC = layout(
    # The settings of `Crowd.add`. `horizon` and `wall_horizon` are ORCA's time horizons, for agents and for walls.
    **dict.fromkeys(("radius", "height", "max_speed", "acceleration", "arrival_radius", "priority"), "f8"),
    **dict.fromkeys(("neighbour_distance", "horizon", "wall_horizon"), "f8"),
    max_neighbours="i4",
    layers="u4",
    mask="u4",
    filter="i4",  # An index into `AgentTable.filters`.
    # Position and velocity.
    **dict.fromkeys(("x", "y", "z", "vx", "vy", "vz"), "f8"),
    margin="f8",  # The distance that its centre keeps from walls.
    wall_distance="f8",  # A lower bound, so that most steps need no wall query.
    location="i4",
    state="i4",
    # Following a route or a flow field. On a link, the steer point is on its trajectory.
    **dict.fromkeys(("steer_x", "steer_y", "steer_z", "goal_x", "goal_y", "goal_z"), "f8"),
    corner_speed="f8",  # The highest speed at which it can turn at the steer point.
    remaining="f8",  # The distance to the goal. On a link, it is 0 once the agent is at the end.
    free_speed="f8",  # The speed that it would keep if it were alone.
    wake_distance="f8",  # AT_GOAL, it walks back once it is pushed this far from the goal.
    field_timer="f8",  # Seconds until it next samples its flow field.
    field="i4",  # A key of `FieldFollower.fields`, or NO_FIELD.
    cluster="i4",  # AT_GOAL, the id of one agent that stands for all those gathered round the same goal.
    next="i4",  # Its route is the waypoints from `next` up to `end`.
    end="i4",
    corner_side="f4",  # 1 if its route turns left at the steer point, -1 if right, and else 0.
    crowding="f4",  # From 0 to 1. It rises while others are close.
    # The link that it is on, or that starts at its steer point. See `link_claims`.
    link_start="3f8",
    link_end="3f8",
    link_wait="f4",  # Seconds for which it has waited for a claim.
    link_pause="f4",  # Seconds that it has still to wait before its next claim, because it had to turn back.
    next_point="i4",  # On the link, the next of `LinkTraversal`'s trajectory points, up to `end_point`.
    end_point="i4",
    is_returning="?",  # It has turned back on the link.
    has_claim="?",
    has_further_link="?",  # Its claim covers a link after the one that it is on.
    # Taking turns at passages. See `turns`.
    **dict.fromkeys(("mouth_x", "mouth_y", "mouth_z"), "f8"),  # Where it will enter `passage`,
    mouth_distance="f4",  # and how far along its route that is.
    passage_wait="f4",  # Seconds since it was first held there.
    passage_timer="f4",  # Seconds until it next looks ahead for one.
    passage="i4",  # An index, or NO_PASSAGE.
    mouth="i1",
    narrow="?",  # Two of its size could not pass where it stands.
    in_passage="?",
    admitted="?",  # It may enter, even if the turn passes on.
    held="?",  # It must wait for its turn.
    behind_waiter="?",  # Just ahead of it, another waits for a passage or a link.
    # The right of way. See `right_of_way`.
    impatience="f8",  # From 0 to 1. It rises while avoidance holds the agent back.
    stall_time="f8",  # Seconds for which it has tried to move, and stayed near (stall_x, stall_y).
    stall_x="f8",
    stall_y="f8",
    displaced_time="f8",  # Seconds since it was pushed off a goal that it had reached, or 0.
    taken_rank="f8",  # Its least rank, from when it could not make way until it walks freely on open ground.
    lent_rank="f8",  # It has this rank while `lent_timer` runs.
    lent_timer="f4",
    yield_x="f4",  # Meanwhile it makes way in this direction, unless that is zero.
    yield_y="f4",
    narrow_timer="f4",  # Seconds left in which it keeps the right of way that narrow ground gave it.
    opposed_timer="f4",  # Seconds left in which it keeps right, because it or those ahead have met oncoming agents.
    wedged_time="f4",  # Seconds for which it has failed to make way.
    lost_time="f4",  # The seconds that it has lost on the way to its target.
    cornered="?",  # It has failed to make way twice, so `detours` looks for a link by which to leave.
    delay="f4",  # Seconds for which it has been held up. It fades while the agent walks freely.
    # Going round moving obstacles that have stopped. See `parked`.
    bypass_x="f4",  # Its heading, while `bypass_side` is not 0.
    bypass_y="f4",
    bypass_stall="f4",  # Seconds for which that side has been blocked.
    bypass_side="i1",  # 1 for the left, -1 for the right.
    bypass_failures="i1",
    # Spreading out from a pile. See `piles`.
    is_new="?",  # It was added or teleported since the last step.
    piled="?",
    scatter_angle="f4",
    careful_timer="f8",  # Seconds left in which it stops at each corner, after it missed one or walls held it up.
    query_radius="f8",  # Where its next search for neighbours starts.
    # Flags.
    manual_links="?",
    has_target="?",
    has_own_distance="?",  # The user set `neighbour_distance`, so it is not derived.
    link_ahead="?",  # A link starts at the steer point.
    excluded="?",  # It stands on ground that it must avoid. See `bans`.
    left_field="?",  # It has a flow field, and follows a route to that field's goal instead.
    partial="?",  # The goal falls short of the target.
    queued="?",  # It has a request in the repath queue.
    unchecked="?",  # The surface has changed since its route was last found valid.
    outdated="?",  # A search might now find a better route.
    repath="i1",  # Why it needs a path search: one of the reasons in `repaths`.
    # For `Probe`.
    capped="?",
    neighbours="i4",
    **dict.fromkeys(("preferred_x", "preferred_y", "safe_x", "safe_y", "least_clearance", "longest_stall"), "f8"),
)
_HOT = (
    # Three scans of all agents take as long as the cache lines that they read. `follow_field` reads the first line,
    *("field_timer", "arrival_radius", "steer_x", "steer_y", "steer_z", "z", "remaining", "field", "location"),
    # `follow_field`, `repaths` and `step_lists` the second,
    *("x", "y", "radius", "max_speed", "state", "next", "end", "link_wait", "max_neighbours", "repath", "queued"),
    *("excluded", "left_field", "partial", "narrow", "link_ahead", "has_claim", "outdated", "held", "piled"),
    # and `step_lists` the third.
    *("query_radius", "neighbour_distance", "wall_distance", "margin", "wall_horizon", "vx", "vy", "vz"),
    # `steering` goes on to these,
    *("height", "acceleration", "priority", "horizon", "corner_speed", "free_speed", "impatience", "stall_time"),
    *("displaced_time", "taken_rank", "careful_timer", "preferred_x", "preferred_y", "layers", "mask", "filter"),
    *("passage", "corner_side", "crowding", "lent_timer", "narrow_timer", "opposed_timer", "lost_time"),
    *("in_passage", "admitted", "bypass_side", "behind_waiter"),
    # and `apply_step` to these.
    *("wedged_time", "delay", "neighbours", "stall_x", "stall_y", "safe_x", "safe_y", "least_clearance"),
)
"""The fields that every step uses. They come first in memory, since a large crowd does not fit in the caches."""
_COLD = [name for name in _BY_TOPIC.names or () if name not in _HOT]
AGENT = layout(**{name: _BY_TOPIC[name] for name in (*_HOT, *sorted(_COLD, key=lambda n: -_BY_TOPIC[n].alignment))})
"""With no padding, it is exactly nine cache lines."""


@helper
def is_kinematic(agent: Record) -> bool:
    """Whether an agent or a disc keeps its velocity whatever others do, and is not held to the surface."""
    return bool(agent.state == ON_LINK or agent.state == OBSTACLE)


@helper
def is_solid(agent: Record) -> bool:
    """Whether an agent takes part in avoidance."""
    return bool(agent.radius > 0 and not agent.piled)


@helper
def is_waiting(agent: Record) -> bool:
    """Whether an agent waits for its turn at a passage or a link."""
    return bool(agent.held or agent.link_wait > 0)


@helper
def length_scale(agent: Record) -> float:
    """The length that tolerances are fractions of: the radius, but above 0 even for a point agent."""
    return float(max(agent.radius, agent.max_speed / 30))


@helper
def steer_offset(agent: Record) -> Pair:
    return agent.steer_x - agent.x, agent.steer_y - agent.y


@helper
def steer_point(agent: Record) -> Triple:
    return agent.steer_x, agent.steer_y, agent.steer_z


@helper
def triple(field: Floats) -> Triple:
    return field[0], field[1], field[2]


@helper
def goal_distance(agent: Record) -> float:
    return norm((agent.goal_x - agent.x, agent.goal_y - agent.y))


@helper
def start_move(move: Record, agent: Record) -> None:
    """Makes a MOVE record start where an agent stands."""
    move.x, move.y, move.z, move.location = agent.x, agent.y, agent.z, agent.location
    move.margin, move.filter = agent.margin, agent.filter


def moves_from(agents: Records, offsets: Floats) -> Records:
    """(n, k) MOVE records that start at n agents, for (n, k, 2) offsets."""
    moves = np.zeros(offsets.shape[:2], MOVE)
    for name in ("x", "y", "z", "location", "filter", "margin"):
        moves[name] = agents[name][:, None]
    moves["dx"], moves["dy"] = offsets[..., 0], offsets[..., 1]
    return moves
