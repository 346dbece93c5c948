"""A copy of a crowd runs on as the crowd does, and an interrupted change leaves it as it was."""

import copy
import pickle

import numpy as np
import pytest
from numpy.lib.recfunctions import require_fields

import navbake as nb
from navbake.crowd.agent_record import AGENT
from navbake.crowd.crowd import simulation_of
from tests.crowd.scenes import GridWorld, Scene, World, block
from tests.interrupts import interrupts, on_another_thread

DT = 1 / 15


def busy(build=World, searches=6):
    """Routes, a field, a link, a passage, a cart, a ban, and a door that is open."""
    walls = [((-1, 1), interval) for interval in ((-6, -0.5), (0.5, 3.5), (5, 6))]
    starts = np.vstack([block(3, 4, 0.9, (-5, 0)), block(2, 3, 0.9, (5, 0))])
    world = build(Scene((10, 6), starts, starts * (-1.5, 1.2), walls=walls))
    surface, crowd = world.surface, nb.Crowd(world.surface, searches=searches)
    for x in (-3, 3, -7):
        surface.add_obstacle(nb.Cylinder((x, 0, 2.5), 0.4, 2))
    surface.obstacles.all()[0].remove()
    door = surface.add_obstacle(nb.Box((0, 1, 4.25), (0.2, 1, 1)), "door", enabled=False)
    surface.add_area(nb.Box((-3, 0, -1.5), (0.5, 1, 0.5)), name="lawn")
    surface.add_link((-2, 0, -4), (2, 0, -4), name="vent")
    ids = crowd.add(world.from_xy(starts), radius=0.3, avoid={"lawn"})
    crowd.set_targets(ids, world.from_xy(world.scene.targets))
    crowd.set_targets(ids[:3], surface.flow_field((8, 0, -4), radius=0.3))
    return crowd, door, crowd.add_moving_obstacle((6, 0, 4), 0.5, (0, 0, -0.3))


def seen(crowd):
    arrays = [crowd.positions, crowd.velocities, crowd.radii, *(each.position for each in crowd.moving_obstacles)]
    links = {agent: crossing.link.name for agent, crossing in crowd.crossings.items()}
    return [each.tobytes() for each in arrays], crowd.states.tolist(), crowd.time, links, crowd.repaths


def play(crowd, door, cart, steps):
    for _ in range(steps):
        crowd.step(DT)
        if round(crowd.time / DT) % 25 == 0:
            door.enabled, cart.velocity = not door.enabled, -cart.velocity
    return seen(crowd)


@pytest.mark.parametrize("build", [World, GridWorld])
@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))], ids=["copy", "pickle"]
)
def test_a_copy_with_its_handles_runs_on_identically(build, duplicate):
    game, copies = busy(build), []
    for steps in (1, 24, 12, 30, 40):
        play(*game, steps)
        copies.append(duplicate(game[::-1])[::-1] if steps == 12 else duplicate(game))
    expected = play(*game, 60)
    for crowd, door, cart in copies:
        assert crowd.surface is not game[0].surface
        assert door is crowd.surface.obstacles["door"]
        assert crowd.moving_obstacles == (cart,)
        assert play(crowd, door, cart, round((game[0].time - crowd.time) / DT)) == expected


def pickled_with_fields(game, names):
    """As a version whose agents have these fields would pickle it."""
    game, dtype = copy.deepcopy(game), np.dtype([(name, AGENT[name]) for name in names])
    simulation, cart = simulation_of(game[0]), game[2]
    simulation.table.agents = require_fields(simulation.table.agents, dtype)
    simulation.obstacles[cart] = cart._shared = require_fields(cart._shared, dtype)
    return pickle.dumps(game)


def test_a_pickle_loads_in_any_layout_that_has_all_fields():
    game = busy()
    play(*game, 20)
    with pytest.raises(nb.FileError, match="another version"):
        pickle.loads(pickled_with_fields(game, AGENT.names[1:]))
    loaded = pickle.loads(pickled_with_fields(game, AGENT.names[::-1]))
    assert play(*loaded, 20) == play(*game, 20)


def test_agents_start_on_cache_lines():
    crowd = busy()[0]
    for each in (crowd, copy.copy(crowd)):
        agents = simulation_of(each).table.agents
        assert agents.ctypes.data % 64 == agents.itemsize % 64 == 0


def test_a_crossing_keeps_its_link():
    crowd = busy()[0]
    while not crowd.crossings and crowd.time < 10:
        crowd.step(DT)
    loaded = pickle.loads(pickle.dumps(crowd))
    assert next(iter(loaded.crossings.values())).link is loaded.surface.links["vent"]


def test_a_shallow_copy_shares_only_the_surface():
    crowd = busy()[0]
    crowd.step(2)
    saved, before = copy.copy(crowd), seen(crowd)
    crowd.step(2)
    assert saved.surface is crowd.surface
    assert seen(saved) == before
    saved.step(2)
    assert seen(saved) == seen(crowd)


CHANGES = {
    "add": (lambda crowd: crowd.add([(8, 5), (8, 4)] if crowd.positions.shape[1] == 2 else [(8, 0, 5), (8, 0, 4)]), 7),
    "remove": (lambda crowd: crowd.remove([0, 4, 13]), 5),
    "set_targets": (lambda crowd: crowd.set_targets([0, 5], (-8, 0, 4)), 4),
    "configure": (lambda crowd: crowd.configure([3, 4], radius=0.2, costs={"lawn": 2}), 11),
    "place": (lambda crowd: crowd.place([5, 6], [(-3, 0, -1.5), (7, 0, 5)], (1, 0, 0)), 17),
    "finish_links": (lambda crowd: crowd.finish_links(list(crowd.crossings)), 11),
    "step": (lambda crowd: crowd.step(0.3), 37),
    "add_moving_obstacle": (lambda crowd: crowd.add_moving_obstacle((-4, 0, 0), 0.5), 13),
}


@pytest.fixture(scope="module")
def under_way():
    crowd = busy(searches=2)[0]
    crowd.remove(17)
    while not crowd.crossings and crowd.time < 10:
        crowd.step(DT)
    crowd.set_targets([7, 8, 9, 10, 11], (8, 0, 0))
    crowd.step(DT)
    assert crowd.crossings
    assert crowd.repaths.depth
    return crowd


@pytest.mark.parametrize(("change", "stride"), CHANGES.values(), ids=CHANGES)
def test_a_change_is_all_or_nothing(under_way, change, stride):
    def future(crowd):
        now = seen(crowd)
        crowd.step(0.5)
        return now, seen(crowd)

    changed, trials = copy.copy(under_way), [copy.copy(under_way)]
    change(changed)
    expected, outcomes = [future(copy.copy(under_way)), future(changed)], set()
    for _ in interrupts(lambda: change(trials[-1]), stride):
        outcomes.add(expected.index(on_another_thread(lambda: future(trials[-1]))))
        trials[-1] = copy.copy(under_way)
    assert outcomes == {0, 1}
