"""Flow field following: sets each agent's steer point to the waypoint that its field gives, with no path search."""

import math

import numpy as np

from navbake.crowd.agent_record import AT_GOAL, MOVING, NO_FIELD, WAITING, steer_offset, triple
from navbake.crowd.agent_table import AgentTable, stagger
from navbake.crowd.follow_route import set_link_ahead, set_steer_point
from navbake.crowd.parked import BARRED_FAILURES
from navbake.crowd.planner import RoutePlanner
from navbake.crowd.repaths import NEW_TARGET, NO_REPATH
from navbake.crowd.routes import LOOK_INTERVAL
from navbake.geometry.up_axis import to_z_up
from navbake.geometry.vectors import minus, norm, point_from_z_up, point_to_z_up, position, position3, row, set_row, xy
from navbake.jit import helper, kernel
from navbake.jit.prefetch import prefetch_ahead
from navbake.jit.records import Record, Records
from navbake.support.arrays import Floats, Ints
from navbake.surface.flow_field import FlowField, filter_of, sample_located
from navbake.surface.motion_queries import MotionQueries


class FieldFollower:
    def __init__(self, table: AgentTable, planner: RoutePlanner) -> None:
        self._table, self._planner, self.may_have_unused = table, planner, False
        self.fields: dict[int, FlowField] = {}
        """By the key that their agents hold in `field`."""

    def set_field(self, rows: Ints, field: FlowField) -> None:
        """Agents that another field has brought to a goal of this one stay at rest: a game may make one each frame."""
        agents = self._table.agents
        free_key = min(set(range(len(self.fields) + 1)) - set(self.fields))
        key = next((key for key, known in self.fields.items() if known is field), free_key)
        self.fields[key] = field
        rows = rows[agents["field"][rows] != key]
        resting = rows[(agents["state"][rows] == AT_GOAL) & ~self._table.has_route(rows)]
        if len(resting):
            distances, _ = _nearest_goals(to_z_up(field.goals, field.surface.up), self._table.points(resting, "goal_"))
            resting = resting[distances <= agents["arrival_radius"][resting]]
        starting = np.setdiff1d(rows, resting)
        self._planner.clear_targets(starting)
        self._planner.drop_routes(starting, NO_REPATH)
        agents["field"][rows], agents["has_target"][rows] = key, True
        agents["field_timer"][rows] = LOOK_INTERVAL * stagger(rows)

    def update(self, queries: MotionQueries, dt: float, has_obstacles: bool) -> None:
        """Forgets the fields that no agent follows, and samples the others for the agents that are due."""
        agents, total = self._table.agents, len(self._table.agents)
        if self.may_have_unused and self.fields:
            followers = np.bincount(agents["field"] - NO_FIELD, minlength=max(self.fields) + 2)[1:]
            self.fields = {key: field for key, field in self.fields.items() if followers[key]}
        self.may_have_unused = False
        for key, field in self.fields.items():
            rows, locations, points = np.empty(total, np.int32), np.empty(total, np.int32), np.empty((total, 3))
            up = field.surface.up
            if has_obstacles:
                self._leave_if_barred(key, field)
            if count := _list_due(agents, key, dt, up == "y", rows, points, locations):
                # Samples of one polygon are quicker in a row. Sixteen bits group them well, and get a radix sort.
                order = locations[:count].astype(np.uint16).argsort(kind="stable")
                rows, points, locations = rows[order], points.take(order, axis=0), locations[order]
                samples, _ = sample_located(field, points, queries.field_locations(locations))
                goals = to_z_up(field.goals, up)
                if _steer_by_samples(agents, rows, samples, goals, up == "y"):
                    self._search_instead(rows[samples["cost"] == np.inf], goals)

    def _leave_if_barred(self, key: int, field: FlowField) -> None:
        """Has those that cannot get round parked obstacles finish by a route, since only that can take a detour."""
        agents, routes = self._table.agents, self._table.routes
        rows = np.flatnonzero(agents["bypass_failures"] >= BARRED_FAILURES).astype(np.int32)
        rows = rows[(agents["field"][rows] == key) & ~self._table.has_route(rows) & ~agents["left_field"][rows]]
        if len(rows):
            self._planner.drop_routes(rows, NEW_TARGET)
            routes["target"][rows], agents["left_field"][rows] = self._table.points(rows, "goal_"), True
            routes["field_filter"][rows] = self._table.filter_index(filter_of(field))

    def _search_instead(self, rows: Ints, goals: Floats) -> None:
        """Has agents that can reach no goal ask for a partial path to the nearest one."""
        rows = rows[~self._table.has_route(rows) & (self._table.agents["repath"][rows] == NO_REPATH)]
        if len(rows):
            self._table.routes["target"][rows] = goals[_nearest_goals(goals, self._table.points(rows))[1]]
            self._planner.drop_routes(rows, NEW_TARGET)


def _nearest_goals(goals: Floats, points: Floats) -> tuple[Floats, Ints]:
    from scipy.spatial import KDTree

    distances, indices = KDTree(goals).query(points)
    return distances, indices


@kernel
def _list_due(agents: Records, field: int, dt: float, y_up: bool, rows: Ints, points: Floats, locations: Ints) -> int:
    """Lists the agents that should sample a field in this step, with their positions in the level's frame."""
    count = 0
    for index in range(len(agents)):
        agent = agents[index]
        if agent.field == field and not (agent.excluded or agent.left_field) and _is_due(agent, dt):
            rows[count], locations[count] = index, agent.location
            set_row(points, count, point_from_z_up(position3(agent), y_up))
            count += 1
    return count


@helper
def _is_due(agent: Record, dt: float) -> bool:
    """Counts down the agent's timer. It samples when that runs out, and in every step while near its steer point."""
    agent.field_timer -= dt
    if agent.field_timer <= 0:
        agent.field_timer %= LOOK_INTERVAL
        return bool(agent.state == MOVING or agent.state == WAITING or (agent.state == AT_GOAL and agent.partial))
    near = agent.arrival_radius + 2 * (agent.radius + agent.max_speed * LOOK_INTERVAL)
    return bool(agent.state == WAITING or (agent.state == MOVING and norm(steer_offset(agent)) < near))


@kernel
def _steer_by_samples(agents: Records, rows: Ints, samples: Records, goals: Floats, y_up: bool) -> int:
    """Sets each agent's steer point and goal from its sample of the field. Returns how many can reach no goal."""
    unreachable = 0
    for index in range(len(rows)):
        prefetch_ahead(agents, rows, index)
        agent, sample = agents[rows[index]], samples[index]
        if sample.cost == math.inf:
            unreachable += 1
            continue
        point = point_to_z_up(triple(sample.waypoint), y_up)
        goal, distance = row(goals, sample.goal), norm(minus(xy(point), position(agent)))
        is_last = norm(minus(xy(point), xy(goal))) + abs(point[2] - goal[2]) <= agent.arrival_radius
        agent.state, agent.partial, agent.next, agent.end = MOVING, False, 0, 0
        agent.goal_x, agent.goal_y, agent.goal_z = goal
        agent.remaining, agent.corner_speed = distance if is_last else max(distance, sample.cost), math.inf
        agent.corner_side = 0.0
        set_steer_point(agent, rows[index], point, sample.link >= 0)
        if sample.link >= 0:
            set_link_ahead(agent, point_to_z_up(triple(sample.link_end), y_up))
    return unreachable
