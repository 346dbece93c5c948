"""A change is all or nothing, wherever Ctrl-C lands."""

import contextlib
import signal

import numpy as np
import pytest

import navbake as nb
from tests.interrupts import interrupts, on_another_thread

START, GOAL = (1, 0, 2), (11, 0, 2)
DOOR = nb.Box((6, 1, 2), (0.4, 1, 3))


def corridor(kind):
    if kind == "grid":
        return nb.NavGrid(np.ones((4, 12), bool))
    corners = [(x, 0, z) for x in (0, 6, 12) for z in (0, 4)]
    return nb.NavMesh.from_polygons(corners, [[0, 1, 3, 2], [2, 3, 5, 4]], nb.Agent())


def is_open(surface):
    path = surface.find_path(START, GOAL)
    assert path.complete == surface.reachable(START, GOAL)
    assert not path.complete or path.plan_length == pytest.approx(10)
    return path.complete


@pytest.fixture(params=["mesh", "grid"])
def surface(request):
    surface = corridor(request.param)
    warm = surface.add_obstacle(DOOR)  # Nothing is imported or compiled under an interrupt.
    assert not is_open(surface)
    warm.remove()
    assert is_open(surface)
    return surface


@pytest.mark.parametrize("shut", [True, False])
def test_a_door_is_as_its_handle_says(surface, shut):
    door = surface.add_obstacle(DOOR, enabled=not shut)
    revision, outcomes = surface.revision, set()

    def toggle():
        door.enabled = shut
        surface.reachable(START, GOAL)

    for _ in interrupts(toggle, 1 if shut else 5):
        happened = door.enabled == shut
        outcomes.add(happened)
        assert surface.revision == revision + happened
        assert on_another_thread(lambda: is_open(surface)) != door.enabled
        on_another_thread(lambda: setattr(door, "enabled", not shut))
        assert is_open(surface) == shut
        revision = surface.revision
    assert outcomes == {True, False}


def test_a_block_is_kept_whole_or_not_at_all(surface):
    def build():
        with surface.changes():
            surface.add_obstacle(DOOR, "door")
            with surface.changes():
                surface.add_area(nb.Box((2, 0, 2), (1, 1, 3)), 3, "mud")
            surface.add_link((4, 0, 2), (8, 0, 2), name="vent")

    def seen():
        handles = [*surface.obstacles.all(), *surface.areas.all(), *surface.links.all()]
        path = surface.find_path(START, GOAL)
        for handle in handles:
            handle.remove()
        return len(handles), len(path.links), round(path.cost, 3)

    build()
    assert seen() == (3, 1, 14)
    assert {on_another_thread(seen) for _ in interrupts(build, 7)} == {(0, 0, 10), (3, 1, 14)}


def test_a_block_goes_on_after_an_interrupt_within_it(surface):
    door = surface.add_obstacle(DOOR, enabled=False)
    with surface.changes():
        surface.add_area(nb.Box((2, 0, 2), (1, 1, 3)), 1, "mud")
        for _ in interrupts(lambda: setattr(door, "enabled", True), 3):
            assert is_open(surface) != door.enabled
            door.enabled = False
    assert on_another_thread(lambda: list(surface.areas)) == ["mud"]


def test_a_trial_of_a_placement_leaves_nothing(surface):
    route = nb.Route(START, GOAL)
    assert not surface.can_place(DOOR, route)
    for _ in interrupts(lambda: surface.can_place(DOOR, route), 11):
        assert on_another_thread(lambda: is_open(surface) and not surface.obstacles.all())


def test_cells_change_together():
    grid = corridor("grid")

    def wall():
        with grid.changes():
            grid.walkable[:2, 6] = False
            grid.walkable[2:, 6] = False
        grid.reachable(START, GOAL)

    wall()
    grid.walkable[:] = True
    for _ in interrupts(wall, 2):
        assert on_another_thread(lambda: is_open(grid)) == grid.walkable[:, 6].all() == grid.walkable[:, 6].any()
        grid.walkable[:] = True
        assert is_open(grid)


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_a_thousand_real_signals(surface):
    door, random = surface.add_obstacle(DOOR), np.random.default_rng(1)
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for delay in random.uniform(1e-5, 1e-3, 1000):
            with contextlib.suppress(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, delay)
                for _ in range(10_000):
                    door.enabled = not door.enabled
                pytest.fail("the signal was swallowed")
            assert is_open(surface) != door.enabled
    finally:
        signal.signal(signal.SIGALRM, before)
    on_another_thread(door.remove)


def test_a_block_works_with_an_exit_stack_and_as_a_decorator(surface):
    @surface.changes()
    def fail():
        surface.add_obstacle(DOOR)
        raise ValueError("no")

    for _ in range(2):
        with pytest.raises(ValueError, match="no"):
            fail()
    assert is_open(surface)
    with contextlib.ExitStack() as stack:
        stack.enter_context(surface.changes())
        surface.add_obstacle(DOOR)
    assert not on_another_thread(lambda: is_open(surface))
