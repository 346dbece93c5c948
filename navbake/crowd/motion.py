"""Moves all agents by one step: preferred velocities, ORCA, contacts, the surface's walls, and then new positions."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from navbake.crowd.agent_table import AgentTable
from navbake.crowd.apply_step import gather_at_goals, update_agents
from navbake.crowd.avoidance import MAX_WALL_PLANES, avoid
from navbake.crowd.contacts import DISPLACEMENT, resolve_contacts, stop_climbing_into_others, stop_colliding
from navbake.crowd.discs import DISC
from navbake.crowd.linear_program import HALF_PLANE
from navbake.crowd.narrow_ground import mark_narrow_agents
from navbake.crowd.proximity_grid import OrcaBuffers, ProximityGrid, build_grid
from navbake.crowd.right_of_way import back_off_along_walls
from navbake.crowd.steering import fill_discs
from navbake.crowd.step_lists import StepLists
from navbake.crowd.walls import write_wall_queries
from navbake.jit.records import Records, collect
from navbake.queries.motion_records import MOVE
from navbake.support.arrays import Ints
from navbake.surface.motion_queries import MotionQueries

_MIN_DISCS_PER_THREAD = 1000
_PAIR = np.dtype((np.int32, 2))


class MotionSolver:
    """It keeps only buffers and their sizes, since allocating them would take much of each step of a large crowd."""

    def __init__(self, workers: int) -> None:
        self.workers, self._pair_count = workers, 0
        self._buffers = [np.zeros(0, dtype) for dtype in (DISC, DISPLACEMENT, MOVE)]

    def __reduce__(self) -> tuple[type, tuple[int]]:
        return MotionSolver, (self.workers,)

    def step(
        self, queries: MotionQueries, table: AgentTable, agents: Records, lists: StepLists, dt: float, advance: bool
    ) -> None:
        """`agents` are those of the table, followed by the moving obstacles."""
        count = len(lists.active)
        if len(self._buffers[0]) < count:
            self._buffers = [np.zeros(count * 5 // 4, buffer.dtype) for buffer in self._buffers]
        discs, deltas, moves = (buffer[:count] for buffer in self._buffers)
        grid, rows = build_grid(lists)
        near_walls = rows[lists.is_near_wall[rows]]
        wall_queries = np.empty(len(near_walls), MOVE)
        write_wall_queries(agents, near_walls, dt, wall_queries)
        walls, wall_starts = queries.walls(wall_queries, table.filters)
        agents["wall_distance"][near_walls] = wall_queries["wall_range"]
        mark_narrow_agents(agents, near_walls, walls, wall_starts)
        back_off_along_walls(agents, near_walls, walls, wall_starts)
        fill_discs(agents, rows, near_walls, wall_starts, dt, discs, moves)
        pairs = self._avoid(discs, deltas, grid, walls, dt, lists.max_neighbours)
        self._pair_count = len(pairs)
        resolve_contacts(discs, deltas, pairs, walls, dt, moves)
        if len(lists.near_links):
            stop_climbing_into_others(agents, discs, deltas, pairs, dt)
        queries.move_along_surface(moves, table.filters)
        stop_colliding(discs, deltas, pairs, moves)
        update_agents(agents, rows, discs, deltas, moves, dt, advance)
        if lists.any_at_goal:
            gather_at_goals(agents, discs, deltas, pairs, np.zeros(len(agents)))

    def _avoid(
        self, discs: Records, deltas: Records, grid: ProximityGrid, walls: Records, dt: float, max_neighbours: int
    ) -> Ints:
        """Runs `avoid` on threads. Returns the pairs that may touch, in the same order for any number of threads."""
        threads, size = max(1, min(self.workers, len(discs) // _MIN_DISCS_PER_THREAD)), len(discs) + 1

        def work(part: int) -> Ints:
            first, end = len(discs) * part // threads, len(discs) * (part + 1) // threads
            planes = np.empty(2 * (MAX_WALL_PLANES + min(max_neighbours, len(discs))), HALF_PLANE)
            buffers = OrcaBuffers(np.empty(size, np.int32), np.empty(size), np.empty(size, np.int64), planes)
            capacity = 8 * (end - first) + self._pair_count
            return collect(avoid, _PAIR, capacity, discs, deltas, grid, walls, (first, end), dt, buffers)

        if threads == 1:
            return work(0)
        # A pool that outlived the step would be dead in a forked child.
        with ThreadPoolExecutor(threads - 1, "navbake") as pool:
            others = [pool.submit(work, part) for part in range(1, threads)]
            return np.concatenate([work(0), *(other.result() for other in others)])
