"""The meshes that exports are tried on. Each is baked once, and must not be changed."""

import functools
import json
import warnings

import numpy as np

import navbake as nb
from fixtures import cases
from fixtures.demo import demo
from fixtures.placement import Placement
from fixtures.scene import soup_level, triangles
from tests.cases.baked import PERSON

LEVELS = ["parking_garage.obj", "house.obj"]
"""Both have several storeys, and the first is Z-up."""
_SCENES = {
    "demo": demo(),
    "doorway": cases.doorway(0.66),
    "shut doorway": cases.doorway(0.58),
    "stairs": cases.stairs(),
    "kerb": cases.kerb(),
    "bridge": cases.bridge(),
    "spiral": cases.spiral(),
    "hump": cases.hump(),
    "thin wall": cases.thin_wall(),
    "touching corners": cases.touching_corners(),
    "pillars": cases.pillars_and_block(),
}


def bake(scene, placement=None, up="y", agent=PERSON):
    soup = (placement or Placement()).to_world(triangles(scene))
    level = soup_level(soup if up == "y" else soup[..., (0, 2, 1)] * (1, -1, 1))
    return nb.bake(nb.Level(level.vertices, level.faces, up=up), agent)


@functools.cache
def fixtures():
    """Each as built; turned and shifted; and every third Z-up and carved."""
    meshes = {}
    for seed, (name, scene) in enumerate(_SCENES.items()):
        meshes[name], meshes[f"{name} turned"] = bake(scene), bake(scene, Placement.random(seed))
        if seed % 3 == 0:
            meshes[f"{name} carved"] = carved(bake(scene, Placement.random(seed + 50), "z"), seed)
    return meshes


def carved(mesh, seed, count=3):
    with mesh.changes():
        for number, point in enumerate(mesh.random_points(count, seed)):
            mesh.add_obstacle(nb.Cylinder(point, 0.3, 1) if number % 2 else nb.Box(point, (0.5, 0.3, 0.3), 20 * seed))
    return mesh


@functools.cache
def level(shared, name):
    folder = shared / "data" / "levels"
    settings = json.loads((folder / "levels.json").read_text())[name]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", nb.NavbakeWarning)
        return nb.load_level(folder / name, up=settings["up"], scale=settings["scale"]), nb.Agent(**settings["agent"])


@functools.cache
def real(shared, name):
    return nb.bake(*level(shared, name))


@functools.cache
def rolling(rise):
    """Smooth hills of 7,200 triangles."""
    x, z = np.mgrid[:61, :61]
    return nb.bake(nb.Level.from_heightmap(rise * np.sin(x / 3) * np.cos(z / 4), 1.0), PERSON)


def export(mesh, path, **options):
    return exported(mesh, path, **options).notes


def exported(mesh, path, **options):
    """Its notes are no warnings."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", nb.NavbakeWarning)
        return mesh.export(path, **options)
