"""The reasons for which an agent needs a path search, and the timers that raise them."""

from navbake.crowd.agent_record import AT_GOAL, MOVING, ON_LINK, WAITING, goal_distance
from navbake.geometry.vectors import norm
from navbake.jit import helper, kernel
from navbake.jit.records import Record, Records
from navbake.support.arrays import Ints

NO_REPATH, NEW_TARGET, TARGET_MOVED, ROUTE_BROKEN, OFF_ROUTE, INTERVAL, JAM = range(7)
"""An agent's `repath`: why it needs a path search."""
REASON_NAMES = ("", "new_target", "target_moved", "route_broken", "off_route", "interval", "jam")
URGENCY = {NEW_TARGET: 2, ROUTE_BROKEN: 2, OFF_ROUTE: 1, TARGET_MOVED: 1, INTERVAL: 0, JAM: 0}
"""What each reason adds to a request's priority: most if the agent cannot walk on."""
TARGET_DRIFT = 0.1
"""A target needs a new search once it has moved by this fraction of the agent's remaining distance."""


@kernel
def list_repaths(agents: Records, routes: Records, dt: float, replan_interval: float, out: Ints) -> int:
    """Lists the agents that need a search and are not yet queued. It also wakes those pushed off their goals."""
    count = 0
    for index in range(len(agents)):
        agent = agents[index]
        if agent.state == AT_GOAL and goal_distance(agent) > agent.wake_distance:
            agent.state, agent.displaced_time = MOVING, dt
        if agent.next < agent.end and (agent.state == MOVING or agent.state == AT_GOAL):
            _run_timers(agent, routes[index], dt, replan_interval)
        if agent.repath != NO_REPATH and not agent.queued and agent.state >= WAITING and agent.state != ON_LINK:
            out[count] = index
            count += 1
    return count


@helper
def _run_timers(agent: Record, route: Record, dt: float, replan_interval: float) -> None:
    """Counts down a route's timers, and gives the agent the reason TARGET_MOVED, JAM or INTERVAL if one applies."""
    route.look_timer -= dt
    route.replan_timer -= dt
    target, planned, reason = route.target, route.planned_target, NO_REPATH
    drift = norm((norm((target[0] - planned[0], target[1] - planned[1])), target[2] - planned[2]))
    if route.replan_timer <= 0:
        route.replan_timer = route.replan_timer % replan_interval
        if agent.state == MOVING and (agent.outdated or drift > 0):
            reason = INTERVAL
    if (agent.link_ahead or agent.has_claim or agent.link_wait > 0) and agent.delay > route.link_patience:
        reason = JAM
    if drift > max(agent.arrival_radius, TARGET_DRIFT * agent.remaining if agent.state == MOVING else 0.0):
        reason = TARGET_MOVED
    if agent.repath == NO_REPATH:
        agent.repath = reason
