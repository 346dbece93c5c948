"""The DISC record: what avoidance needs of an agent or a moving obstacle during one step.

Discs are sorted by their cell in the proximity grid, so that neighbours lie together in memory. A *slot* is an index
into that order, which a step's displacements and moves have too.
"""

import math

from navbake.crowd.agent_record import is_kinematic
from navbake.geometry.vectors import Pair
from navbake.jit import helper
from navbake.jit.records import Record, layout

HEIGHT_FRACTION = 0.999
"""A disc is a little shorter than its agent, since floors may be exactly an agent's height apart."""

DISC = layout(
    # What its neighbours read. Fields with no comment are as in AGENT.
    **dict.fromkeys(("x", "y", "vx", "vy", "radius", "priority"), "f8"),
    bottom="f8",  # Discs avoid each other only if their ranges of height overlap.
    top="f8",
    swept_radius="f8",  # It touches nothing further than this from its centre during the step.
    layers="u4",
    mask="u4",
    state="i4",
    agent="i4",  # Its row in the agent table.
    rank="f8",  # The higher has the right of way.
    heading_x="f8",  # The unit vector that it wants to move along, or zero.
    heading_y="f8",
    lent_timer="f4",  # Infinite if `rank` is its own.
    opposed_timer="f4",
    pushes="?",  # It is impatient enough to push through discs of lower rank,
    insists="?",  # and to have them make way.
    backs_off="?",  # It makes way in line with its pusher.
    waits="?",  # It waits for its turn at a passage or a link.
    stalled="?",  # It counts as blocked, and does not wait.
    excluded="?",
    # What only it reads.
    capped="?",
    overshot="?",  # It has just run past its steer point.
    behind_waiter="?",
    has_turn="?",  # It is in a passage, or admitted to one.
    meets_agent="?",  # One is close,
    meets_oncoming="?",  # and one that is close comes the other way.
    opposed_ahead="f4",  # The highest `opposed_timer` among the close discs ahead.
    pusher="i4",  # The slot of the highest disc that insists that it make way, or -1.
    pusher_rank="f8",
    wedge_rank="f8",  # The highest rank among the stalled discs that it has stalled in front of, or 0.
    **dict.fromkeys(("first_wall", "end_wall"), "i4"),  # The range of its walls.
    **dict.fromkeys(("max_neighbours", "neighbours"), "i4"),
    **dict.fromkeys(("max_speed", "margin", "neighbour_distance", "query_radius", "horizon", "wall_horizon"), "f8"),
    clearance="f8",  # The smallest gap to a neighbour.
    **dict.fromkeys(("preferred_x", "preferred_y", "safe_x", "safe_y"), "f8"),
)


@helper
def avoids(disc: Record, other: Record) -> bool:
    """Whether one disc keeps clear of another, by their layers and heights."""
    return bool(((disc.mask & other.layers) != 0) & (disc.bottom < other.top) & (other.bottom < disc.top))


@helper
def responsibility(disc: Record, other: Record) -> float:
    """The fraction of the avoiding that falls to the first of two discs. Between equals it is ORCA's one half."""
    if is_kinematic(disc) or (disc.mask & other.layers) == 0:
        return 0.0
    if is_kinematic(other) or (other.mask & disc.layers) == 0:
        return 1.0
    return float(other.priority / (disc.priority + other.priority))


@helper
def offset_to(disc: Record, other: Record) -> Pair:
    """The vector between two centres. It is never zero: coincident discs get tiny, opposite offsets from their ids."""
    if disc.x != other.x or disc.y != other.y:
        return other.x - disc.x, other.y - disc.y
    angle, length = float(disc.agent + other.agent), 1e-9 * (disc.radius + other.radius)
    length = length if disc.agent < other.agent else -length
    return length * math.cos(angle), length * math.sin(angle)
