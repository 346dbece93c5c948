"""Any sequence of changes ends in the ground of a fresh bake."""

import pickle

import numpy as np
import pytest

import navbake as nb
from benchmarks.levels import car_park
from fixtures.shapes import box, plane, profile
from navbake.surface.backend import backend_of
from tests.live.worlds import ground_difference, moved, named_level, placed, random_object, same_polygons

pytestmark = pytest.mark.filterwarnings("ignore:Most of the level's ground", "ignore:A seed keeps nothing")
OPTIONS = [
    {},
    {},
    {"seeds": [(-2, 0, -2)]},
    {"min_island_area": 10},
    {"solids": False},
    {"bounds": [(3.3, -1, 1.1), (30.2, 4, 33)]},
]


class Model:
    """The objects of a live mesh, and the level that they should add up to."""

    def __init__(self, seed, **options):
        self.random, self.options = np.random.default_rng(seed), options
        self.objects = {f"own{index}": random_object(self.random) for index in range(14)}
        self.fixed = {"floor": plane((-4, 48), 0, (-4, 48))}
        self.places = dict.fromkeys(self.objects, moved())
        self.mesh = nb.bake(named_level(self.objects | self.fixed), live=True, **options)

    def change(self):
        name = str(self.random.choice([*self.objects, "new", "new", "new", "new"]))
        if name == "new":
            name, triangles = f"new{self.random.integers(1 << 30)}", random_object(self.random)
            self.objects[name], self.places[name] = triangles, moved()
            self.mesh.add_geometry(named_level({name: triangles}), name)
            return
        handle = self.mesh.geometry.get(name) or self.mesh.select_geometry(name, name)
        action = self.random.integers(4)
        if action == 0:
            handle.remove()
            del self.objects[name]
        elif action == 1:
            handle.enabled = not handle.enabled
        else:
            x, z = self.random.integers(-1, 2, 2) * 3.0
            handle.transform = self.places[name] = moved(x, 0, z, turn=self.random.choice([0, 0, 3]))

    def fresh(self, **options):
        is_on = {name: handle.enabled for name, handle in self.mesh.geometry.items()}
        there = {name: placed(each, self.places[name]) for name, each in self.objects.items() if is_on.get(name, True)}
        return nb.bake(named_level(there | self.fixed), **self.options, **options)


def run_changes(seed, tmp_path):
    model = Model(seed, **OPTIONS[seed % len(OPTIONS)])
    shape = nb.Cylinder((15, 0, 15), 2, 2)
    obstacle = model.mesh.add_obstacle(shape) if seed % 2 else None
    for step in range(12):
        with model.mesh.changes():
            for _ in range(model.random.integers(1, 4)):
                model.change()
        if step == 4:
            model.mesh.save(tmp_path / "live.nav")
            model.mesh = nb.load(tmp_path / "live.nav")
        elif step == 8:
            model.mesh = pickle.loads(pickle.dumps(model.mesh))
        fresh = model.fresh(live=True)
        if obstacle:
            fresh.add_obstacle(shape)
        assert same_polygons(model.mesh, fresh), step
        starts, goals = fresh.random_points(60, seed=step).reshape(2, -1, 3)
        found, expected = (mesh.find_paths(starts, goals) for mesh in (model.mesh, fresh))
        assert [path.complete for path in found] == [path.complete for path in expected]
        assert [path.cost for path in found if path.complete] == pytest.approx([p.cost for p in expected if p.complete])
        assert (model.mesh.islands_at(starts) == fresh.islands_at(starts)).all()
    model.mesh.validate()
    return model


@pytest.mark.parametrize("seed", range(6))
def test_any_sequence_of_changes(seed, tmp_path):
    model = run_changes(seed, tmp_path)
    if not model.mesh.obstacles.all():
        assert ground_difference(model.mesh, model.fresh()) < 0.02


def test_changes_on_rough_ground():
    model = Model(7, roughness=0.04)
    for _ in range(8):
        model.change()
    assert ground_difference(model.mesh, model.fresh(live=True)) < 0.02


def test_a_lid_makes_a_solid_of_far_ground():
    walls = box((0, 60), (0, 5), (0, 8))
    is_lid = (walls[..., 1] == 5).all(axis=1)
    mesh = nb.bake(named_level({"floor": plane((-5, 65), 0.1, (-5, 13)), "walls": walls[~is_lid]}), live=True)
    inside = [(2, 0.1, 4), (58, 0.1, 4)]
    halves = [mesh.add_geometry(named_level({"lid": walls[is_lid][:1]}))]
    assert (mesh.islands_at(inside) >= 0).all()
    halves.append(mesh.add_geometry(named_level({"lid": walls[is_lid][1:]})))
    assert (mesh.islands_at(inside) < 0).all()
    halves[0].remove()
    assert (mesh.islands_at(inside) >= 0).all()


def test_a_room_opens_the_whole_block_that_holds_it():
    mesh = nb.bake(
        named_level({"floor": plane((-30, 90), 0.1, (-30, 40)), "b": box((0, 60), (0, 5), (0, 8))}), live=True
    )
    far = [(58, 0.1, 4)]
    assert mesh.islands_at(far) < 0
    room = mesh.add_geometry(named_level({"ceiling": plane((1, 5), 3, (1, 5))[:, ::-1]}))
    assert mesh.islands_at(far) >= 0
    room.enabled = False
    assert mesh.islands_at(far) < 0


def test_landmarks_follow_the_ground(monkeypatch):
    monkeypatch.setattr("navbake.polymesh.search.lazy_table._EXCESS_PER_CORNER", 0)
    mesh = nb.bake(car_park(3), live=True)
    starts, goals = mesh.random_points(400, seed=1, island=0).reshape(2, -1, 3)
    ramp = named_level({"ramp": profile([(-8, 0), (-4, 0), (0.5, 3)], (4, 8)), "foot": plane((-8, 1), 0, (0, 12))})
    for change in (
        lambda: mesh.add_obstacle(nb.Box(starts[0], (2, 1, 2))),
        lambda: mesh.add_geometry(ramp),
        lambda: mesh.add_obstacle(nb.Box(starts[1], (2, 1, 2))),
        lambda: mesh.add_geometry(nb.Box(starts[2], (2, 1, 2))),
    ):
        change()
        backend_of(mesh).router.corner_graph.is_final = True
        mesh.find_paths(starts, goals)
        assert backend_of(mesh).router.landmarks.table.distances[:, 0].max() > 0
        assert mesh.find_paths(starts, goals).costs == pytest.approx(
            without_landmarks(mesh).find_paths(starts, goals).costs
        )


def without_landmarks(mesh):
    other = pickle.loads(pickle.dumps(mesh))
    backend_of(other).state()
    backend_of(other).router.landmarks.is_final = backend_of(other).router.corner_graph.is_final = True
    return other
