"""The AGENT record: one agent's settings and state, like Detour's `dtCrowdAgent`.

An agent's *target* is the point that the user gave. Its *goal* is where its route or flow field ends, which may fall
short of that. Its *steer point* is the next corner on the way there.
"""

import numpy as np

from navbake.geometry.vectors import Pair, norm
from navbake.jit import helper
from navbake.jit.records import Record, Records, layout
from navbake.queries.motion_records import MOVE
from navbake.support.arrays import Floats

REMOVED, OFF_SURFACE, IDLE, WAITING, MOVING, ON_LINK, AT_GOAL, OBSTACLE = range(8)
"""An agent's `state`. From IDLE up, others avoid it. A moving obstacle is an AGENT record in the state OBSTACLE."""

NO_FIELD = -1
BLOCKED_AFTER = 1.0
"""An agent is reported as blocked once it has stalled for this many seconds."""
BOOST_TIME = 3.0
"""Seconds for which an agent that could not give way keeps the right of way, so that two do not push to and fro."""

AGENT = layout(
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
    # Following a route or a flow field. On a link, the steer point is the link's end.
    **dict.fromkeys(("steer_x", "steer_y", "steer_z", "goal_x", "goal_y", "goal_z"), "f8"),
    corner_speed="f8",  # The highest speed at which it can turn at the steer point.
    remaining="f8",  # The distance to the goal, or to the end of the link that it is on.
    free_speed="f8",  # The speed that it would keep if it were alone.
    wake_distance="f8",  # AT_GOAL, it walks back once it is pushed this far from the goal.
    field_timer="f8",  # Seconds until it next samples its flow field.
    field="i4",  # A key of `FieldFollower.fields`, or NO_FIELD.
    cluster="i4",  # AT_GOAL, the id of one agent that stands for all those gathered round the same goal.
    next="i4",  # Its route is the waypoints from `next` up to `end`.
    end="i4",
    # Breaking deadlocks.
    impatience="f8",  # From 0 to 1. It rises while avoidance holds the agent back.
    stall_time="f8",  # Seconds for which it has tried to move, and stayed near (stall_x, stall_y).
    stall_x="f8",
    stall_y="f8",
    displaced_time="f8",  # Seconds since it was pushed off a goal that it had reached, or 0.
    boost_timer="f8",  # Seconds left of BOOST_TIME.
    careful_timer="f8",  # Seconds left in which it stops at each corner, after it missed one or walls held it up.
    passing_width="f8",  # The sum of the radii of it and a close oncoming agent, or 0 if there is none.
    query_radius="f8",  # Where its next search for neighbours starts.
    # Flags.
    manual_links="?",
    has_target="?",
    has_own_distance="?",  # The user set `neighbour_distance`, so it is not derived.
    link_ahead="?",  # A link starts at the steer point,
    at_link="?",  # and the agent is near enough to enter it.
    excluded="?",  # It stands on ground that it must avoid. See `bans`.
    partial="?",  # The goal falls short of the target.
    cornered="?",  # The ground is too narrow for it to let an oncoming agent by,
    in_standoff="?",  # and that agent is cornered too.
    queued="?",  # It has a request in the repath queue.
    unchecked="?",  # The surface has changed since its route was last found valid.
    outdated="?",  # A search might now find a better route.
    repath="i1",  # Why it needs a path search: one of the reasons in `planner`.
    unchecked_steps="i4",
    # For `Probe`.
    capped="?",
    neighbours="i4",
    **dict.fromkeys(("preferred_x", "preferred_y", "safe_x", "safe_y", "least_clearance", "longest_stall"), "f8"),
)


@helper
def is_kinematic(agent: Record) -> bool:
    """Whether an agent or a disc keeps its velocity whatever others do, and is not held to the surface."""
    return bool(agent.state == ON_LINK or agent.state == OBSTACLE)


@helper
def length_scale(agent: Record) -> float:
    """The length that tolerances are fractions of: the radius, but above 0 even for a point agent."""
    return float(max(agent.radius, agent.max_speed / 30))


@helper
def steer_offset(agent: Record) -> Pair:
    return agent.steer_x - agent.x, agent.steer_y - agent.y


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
