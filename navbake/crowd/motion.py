"""Moves a crowd by one step: every velocity is chosen first, and then everyone moves."""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from navbake.crowd.apply_step import commit, load_strides, meet, unload_strides
from navbake.crowd.avoidance import MOST_WALL_PLANES, avoid
from navbake.crowd.contacts import DISPLACEMENT, bend_moves, stop_offenders
from navbake.crowd.linear_program import PLANE
from navbake.crowd.neighbours import Scratch
from navbake.crowd.proximity_grid import DISC, Cells, sort_into
from navbake.crowd.steering import fill_discs
from navbake.crowd.step_lists import Census, ask_for_walls
from navbake.jit.records import Records
from navbake.queries.motion_records import MOVE
from navbake.support.arrays import Floats, Ints
from navbake.surface.motion_queries import MotionQueries
from navbake.surface.query_filter import QueryFilter

_CELLS_PER_DISC = 4
_DISCS_PER_THREAD = 1000


class Motion:
    """It holds only working memory, which a large crowd would otherwise spend much of each step on getting."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._arrays: dict[object, Records] = {}

    def step(
        self, floor: MotionQueries, terms: list[QueryFilter], bodies: Records, census: Census, dt: float, go: bool
    ) -> None:
        count = len(census.rows)
        discs, moves, strides = (self._room(kind, count, kind) for kind in (DISC, DISPLACEMENT, MOVE))
        cells, slots = _cells_for(census), np.empty(count, np.int32)
        sort_into(cells, census.points, slots)
        walls, bounds = _near_walls(floor, terms, bodies, census.by_walls, dt)
        fill_discs(bodies, census.rows, slots, census.by_walls, bounds, dt, discs, strides)
        pairs = self._avoid(discs, cells, walls, dt, census.most_neighbours)
        bend_moves(discs, moves, pairs, walls, dt)
        load_strides(moves, slots, strides)
        floor.move_along_surface(strides, terms)
        unload_strides(moves, slots, strides)
        stop_offenders(discs, moves, pairs)
        commit(bodies, census.rows, discs, moves, slots, strides, dt, go)
        if census.any_resting:
            meet(bodies, discs, moves, pairs, np.zeros(len(bodies)))

    def _avoid(self, discs: Records, cells: Cells, walls: Records, dt: float, most_neighbours: int) -> Ints:
        """Returns the pairs that may touch, in an order that does not depend on the threads."""
        threads = max(1, min(self._workers, len(discs) // _DISCS_PER_THREAD))

        def work(part: int) -> Ints:
            first, end = len(discs) * part // threads, len(discs) * (part + 1) // threads
            planes = np.empty(2 * (MOST_WALL_PLANES + min(most_neighbours, len(discs))), PLANE)
            most = len(discs) + 1
            room = Scratch(np.empty(most, np.int32), np.empty(most), np.empty(most, np.int64), planes)
            wanted = 8 * (end - first)
            while True:
                pairs = self._room(part, 2 * (wanted + 1), np.dtype(np.int32), spare=True).reshape(-1, 2)
                wanted = avoid(discs, cells, walls, first, end, dt, room, pairs)
                if wanted < len(pairs):
                    return pairs[:wanted]

        if threads == 1:
            return work(0)
        # A pool that outlived the step would be dead in a forked child.
        with ThreadPoolExecutor(threads - 1, "navbake") as pool:
            others = [pool.submit(work, part) for part in range(1, threads)]
            return np.concatenate([work(0), *(other.result() for other in others)])

    def _room(self, key: object, count: int, kind: np.dtype[Any], spare: bool = False) -> Records:
        if len(self._arrays.get(key, ())) < count:
            self._arrays[key] = np.zeros(2 * (count * 5 // 8 + 1), kind)
        return self._arrays[key] if spare else self._arrays[key][:count]


def _near_walls(
    floor: MotionQueries, terms: list[QueryFilter], bodies: Records, rows: Ints, dt: float
) -> tuple[Records, Ints]:
    asked = np.empty(len(rows), MOVE)
    ask_for_walls(bodies, rows, dt, asked)
    walls, bounds = floor.walls(asked, terms)
    bodies["wall_gap"][rows] = asked["wall_range"]
    return walls, bounds


def _cells_for(census: Census) -> Cells:
    """Cells of about the size of a search, and never many more than there are discs."""
    left, bottom, right, top = census.box
    size = max(0.7 * census.mean_search, 1e-9 * max(right - left, top - bottom)) or 1.0
    most = _CELLS_PER_DISC * len(census.rows)
    columns, rows = int((right - left) / size) + 1, int((top - bottom) / size) + 1
    rows = min(rows, max(math.isqrt(most), most // columns))
    columns = min(columns, most // rows)
    points: Floats = np.empty_like(census.points)
    return Cells(left, bottom, 1 / size, columns, rows, np.zeros(columns * rows + 2, np.int32), points)
