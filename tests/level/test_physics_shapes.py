"""glTF's collision shapes, held against their true volumes and extents."""

import math

import numpy as np
import pytest
import trimesh

import navbake as nb
from navbake.level.hints import level_hints
from tests.gltfs import SQUARE, Gltf

BOX = {"type": "box", "box": {"size": [1, 2, 3]}}
BALL = 4 / 3 * math.pi


def omi(gltf, shape, body=None, name="Wall", **node):
    """As Godot writes a body with one CollisionShape3D."""
    shapes = gltf.json.setdefault("extensions", {}).setdefault("OMI_physics_shape", {"shapes": []})["shapes"]
    shapes.append(shape)
    collider = {"OMI_physics_body": {"collider": {"shape": len(shapes) - 1}}}
    child = gltf.add("nodes", name="_CollisionShape3D_2", extensions=collider)
    body = body or {"motion": {"type": "static"}}
    gltf.top(name=name, children=[child], extensions={"OMI_physics_body": body}, **node)
    return gltf


def khronos(gltf, shape=None, name="Wall", body=(), **geometry):
    if shape:
        gltf.json["extensions"] = {"KHR_implicit_shapes": {"shapes": [shape]}}
        geometry = {"shape": 0}
    gltf.json["extensionsRequired"] = ["KHR_implicit_shapes", "KHR_physics_rigid_bodies"]
    gltf.top(name=name, extensions={"KHR_physics_rigid_bodies": {"collider": {"geometry": geometry}, **dict(body)}})
    return gltf


def names(level):
    return {level.label(face).node for face in range(len(level.faces))}


def solid(level):
    mesh = trimesh.Trimesh(level.vertices, level.faces)
    assert mesh.is_volume
    return mesh


@pytest.mark.parametrize(
    ("form", "kind", "sizes", "volume", "extents"),
    [
        (omi, "box", {"size": [1, 2, 3]}, 6, (1, 2, 3)),
        (omi, "box", {}, 1, (1, 1, 1)),
        (omi, "sphere", {"radius": 2}, 8 * BALL, (4, 4, 4)),
        (omi, "cylinder", {"radius": 1, "height": 4}, 4 * math.pi, (2, 4, 2)),
        (omi, "capsule", {"radius": 1, "height": 5}, 3 * math.pi + BALL, (2, 5, 2)),
        (omi, "capsule", {"radius": 1, "height": 2}, BALL, (2, 2, 2)),
        (omi, "capsule", {"radiusTop": 1, "radiusBottom": 1, "height": 5}, 5 * math.pi + BALL, (2, 7, 2)),
        (khronos, "capsule", {}, math.pi / 32 + BALL / 64, (0.5, 1, 0.5)),
        (khronos, "cylinder", {"radiusTop": 0, "radiusBottom": 1, "height": 3}, math.pi, (2, 3, 2)),
        (khronos, "capsule", {"radiusTop": 0, "radiusBottom": 1, "height": 2}, 1.5 * math.pi, (2, 3, 2)),
    ],
)
def test_triangles_closely_enclose_the_shape(load, form, kind, sizes, volume, extents):
    mesh = solid(load("a.glb", form(Gltf(), {"type": kind, kind: sizes}).glb(), collision_only=True))
    assert volume - 1e-9 <= mesh.volume < 1.03 * volume
    assert mesh.extents == pytest.approx(extents, rel=0.01)


def test_a_shape_follows_its_nodes_even_in_a_mirror(load):
    turn = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]
    gltf = omi(Gltf(), BOX, translation=[10, 0, 0], rotation=turn, scale=[-2, 1, 1])
    assert np.allclose(solid(load("a.glb", gltf.glb(), collision_only=True)).bounds, [(9, -1, -1.5), (11, 1, 1.5)])


@pytest.mark.parametrize("is_convex", [True, False])
@pytest.mark.parametrize("by", ["omi", "mesh", "node"])
def test_meshes_and_their_hulls(load, by, is_convex):
    gltf, ring = Gltf(), trimesh.creation.annulus(1, 2, 1, sections=8)
    mesh = gltf.mesh(np.float32(ring.vertices), np.uint16(ring.faces))
    if by == "omi":
        kind = "convex" if is_convex else "trimesh"
        omi(gltf, {"type": kind, kind: {"mesh": mesh}})
    else:
        index = mesh if by == "mesh" else gltf.add("nodes", children=[gltf.add("nodes", mesh=mesh)])
        khronos(gltf, convexHull=is_convex, **{by: index})
    volume = solid(load("a.glb", gltf.glb(), collision_only=True)).volume
    assert volume == pytest.approx((ring.convex_hull if is_convex else ring).volume)


def test_flat_shapes(load):
    gltf = Gltf()
    omi(gltf, {"type": "convex", "convex": {"mesh": gltf.mesh(SQUARE * 2)}})
    for each in (gltf, khronos(Gltf(), {"type": "plane", "plane": {"sizeX": 1, "sizeZ": 4}})):
        level = load("a.glb", each.glb(), collision_only=True)
        a, b, c = level.vertices[level.faces].transpose(1, 0, 2)
        assert np.cross(b - a, c - a).sum(axis=0).tolist() == [0, 8, 0]


def test_only_what_blocks_and_stays_is_baked(load):
    gltf = Gltf()
    gltf.top(name="Grass", mesh=gltf.mesh())
    gltf.top(name="Rock-col", mesh=0)
    gltf.top(name="Zone", extensions={"OMI_physics_body": {"trigger": {"shape": 0}}})
    gltf.top(name="Group", extensions={"OMI_physics_body": {"collider": {}}})
    for name, kind in {"Wall": "static", "Lift": "kinematic", "Crate": "dynamic", "Old-noimp": "static"}.items():
        omi(gltf, BOX, {"motion": {"type": kind}}, name)
    khronos(gltf, name="Barrel", body={"motion": {"mass": 1}}, mesh=0)
    khronos(gltf, name="Gate", body={"motion": {"isKinematic": True}}, mesh=0)
    assert names(load("a.glb", gltf.glb(), collision_only=True)) == {"Rock-col", "Wall", "Lift", "Gate"}
    assert names(load("a.glb", gltf.glb(), collision_only=True, exclude=["Lift", "Gate"])) == {"Rock-col", "Wall"}
    visible = load("a.glb", gltf.glb())
    assert names(visible) == {"Grass", "Rock-col"}
    assert "('Wall', 'Lift', " in level_hints(visible, nb.Agent())[0]


@pytest.mark.parametrize(("extension", "key"), [("OMI_physics_shape", "shape"), ("OMI_collider", "collider")])
def test_what_older_versions_of_godot_write(load, extension, key):
    gltf = Gltf()
    gltf.json["extensions"] = {extension: {f"{key}s": [{"type": "box", "size": [1, 2, 3]}]}}
    for kind in ("static", "trigger", "rigid"):
        child = gltf.add("nodes", extensions={extension: {key: 0}})
        gltf.top(name=kind, children=[child], extensions={"OMI_physics_body": {"type": kind}})
    level = load("a.glb", gltf.glb(), collision_only=True)
    assert (names(level), solid(level).volume) == ({"static"}, pytest.approx(6))


def test_a_shape_that_godot_cannot_write_is_named(load):
    gltf = omi(omi(Gltf(), BOX), {"": {}, "type": ""}, name="Terrain")
    with pytest.warns(nb.NavbakeWarning, match="'Terrain' are left out"):
        assert names(load("a.glb", gltf.glb(), collision_only=True)) == {"Wall"}


def test_bad_shapes(load, refusal):
    assert "--collision-only" in refusal("a.glb", omi(Gltf(), BOX).glb())
    gltf = omi(Gltf(), {"type": "sphere", "sphere": {"radius": -1}})
    assert "shapes[0].sphere: radius is -1" in refusal("a.glb", gltf.glb(), collision_only=True)
    gltf.json["extensions"] = {}
    gltf.top(name="Floor", mesh=gltf.mesh())
    assert "shape index 0 is out of range" in refusal("a.glb", gltf.glb(), collision_only=True)
    assert names(load("a.glb", gltf.glb())) == {"Floor"}
    cycle = khronos(Gltf(), node=1)
    cycle.add("nodes", children=[1])
    assert "cycle" in refusal("a.glb", cycle.glb(), collision_only=True)


def test_the_invisible_wall_of_a_godot_scene_blocks(shared):
    file, ends = shared / "data/engine/godot_collision_shapes.gltf", [(-5, 0.5, -5), (5, 0.5, -5)]
    visible, colliding = nb.load_level(file), nb.load_level(file, collision_only=True)
    assert nb.bake(visible).reachable(*ends)
    assert not nb.bake(colliding).reachable(*ends)
    assert "'InvisibleWall'" in level_hints(visible, nb.Agent())[0]
    assert level_hints(colliding, nb.Agent()) == []
