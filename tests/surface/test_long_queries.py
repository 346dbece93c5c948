"""Long queries return to Python now and then, so that Ctrl-C can stop them on every thread."""

import signal
import threading
import time

import numpy as np
import pytest

import navbake as nb
from navbake.polymesh.search.weighted.search import NODES_PER_PAUSE
from navbake.support import threads
from tests.surface.scenes import floor


@pytest.mark.parametrize("is_waiting", [False, True])
def test_an_interrupt_of_the_main_thread_stops_the_others_within_their_chunks(monkeypatch, is_waiting):
    monkeypatch.setattr(threads, "usable_cores", lambda: 2)
    both, finished = threading.Barrier(2), []

    def work(rows):
        both.wait()
        if threading.current_thread() is threading.main_thread():
            if not is_waiting:
                raise KeyboardInterrupt
            return
        if is_waiting:
            time.sleep(0.2)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        for _ in range(2000):
            time.sleep(0.01)
            threads.stop_if_interrupted()
        finished.append(rows)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threads.in_chunks(2, 1, work)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert not finished


def test_a_weighted_search_that_pauses_finds_the_cheapest_path():
    mesh, rng = floor("mesh", 60, 60), np.random.default_rng(0)
    with mesh.changes():
        for index, (x, z) in enumerate(rng.uniform(2, 58, (90, 2))):
            mesh.add_area(nb.Cylinder((x, -1, z), 2, 2), (0.5, 4)[index % 2])
    starts, goal = [(58, 0, 58), (0, 0, 0), (0, 0, 60)], (60, 0, 60)
    paths = mesh.find_paths(starts, goal)
    assert paths._summaries["excess_nodes"].max() > NODES_PER_PAUSE
    assert paths.costs == pytest.approx(mesh.flow_field(goal).costs(starts), rel=0.01)


def test_grid_searches_that_pause_find_the_cheapest_path():
    costs = np.ones((400, 400))
    costs[:, 200], costs[::2, 399] = 500, 1.5
    grid = nb.NavGrid(np.ones(costs.shape, bool), costs=costs * np.random.default_rng(0).uniform(1, 1.001, costs.shape))
    assert grid.find_path((0, 200), (398, 200)).cost == pytest.approx(897, rel=0.002)
    assert grid.flow_field((398, 200)).costs((0, 200)) == pytest.approx(897, rel=0.002)
