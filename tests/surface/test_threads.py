"""Queries from many threads while the surface changes."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import navbake as nb
from navbake.support.lock import ReadWriteLock
from tests.surface.yard import EAST, WEST, block, wall, yard


def run_beside(read, write, readers=3):
    """Reads without a pause until the writing is done, which it never is if readers can starve a writer."""
    done = threading.Event()

    def keep_reading():
        read()
        while not done.is_set():
            read()

    with ThreadPoolExecutor(readers + 2) as pool:
        reading = [pool.submit(keep_reading) for _ in range(readers)]
        try:
            for writing in [pool.submit(write) for _ in range(2)]:
                writing.result(timeout=300)
        finally:
            done.set()
        for each in reading:
            each.result()


def test_the_lock_keeps_writers_alone_and_may_be_taken_again():
    lock, counts = ReadWriteLock(), [0, 0]

    def read():
        with lock:
            first = counts[0]
            time.sleep(0)
            with lock:
                assert counts[1] == first

    def write():
        for _ in range(100):
            with lock.writing(), lock, lock.writing():
                count = counts[0] = counts[0] + 1
                time.sleep(0)
                counts[1] = count

    run_beside(read, write)
    assert counts == [200, 200]


def test_no_query_sees_half_a_change_or_a_refused_one():
    mesh = yard()
    north, south = mesh.add_obstacle(block(9, -1, 11, 7)), mesh.add_obstacle(block(9, 3, 11, 11), enabled=False)
    length, area = mesh.find_path(WEST, EAST).plan_length, mesh.stats().area

    def read():
        path = mesh.find_path(WEST, EAST)
        assert (path.status, path.plan_length) == ("complete", pytest.approx(length))
        assert path.length == pytest.approx(length)
        assert mesh.find_paths([WEST], [EAST])[0].length == pytest.approx(length)
        assert not mesh.raycast(WEST, EAST).clear
        assert mesh.stats().area == pytest.approx(area)

    def write():
        for _ in range(8):
            with mesh.changes():
                north.enabled = not north.enabled
                assert mesh.reachable(WEST, EAST) == (not north.enabled)
                south.enabled = not south.enabled
            assert not mesh.try_place(wall(5), nb.Route(WEST, EAST))

    run_beside(read, write)
    assert mesh.revision == 18
