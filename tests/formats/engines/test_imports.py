"""Files of other formats as finished meshes: navbake's own, other programs', and damaged ones."""

import json
import re
import warnings

import numpy as np
import pytest
import trimesh

import navbake as nb
from fixtures.demo import demo
from fixtures.scene import obj_text
from tests.formats.engines import scenes
from tests.formats.engines.expected import seeded_pairs
from tests.meshes import hills, mesh_of, rectangle, ring

ROUNDS = 25
FILES = {
    "a.navmesh": {},
    "tiled.navmesh": {"tile_size": 4},
    "habitat.navmesh": {"habitat": True},
    "a.tres": {},
    "three.tres": {"godot": 3},
    "a.glb": {},
    "a.gltf": {},
    "a.obj": {},
    "a.json": {},
}


def write_obj(path, *polygons):
    """Each polygon has vertices of its own."""
    lines = []
    for polygon in polygons:
        lines += ["v {} {} {}".format(*point) for point in polygon]
        lines.append("f " + " ".join(map(str, range(-len(polygon), 0))))
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("scene", ["stairs carved", "spiral turned", "shut doorway"])
def test_round_trip(tmp_path, name, scene):
    mesh = scenes.fixtures()[scene]
    scenes.export(mesh, tmp_path / name, **FILES[name])
    back = nb.load((tmp_path / name).rename(tmp_path / "told by content"))
    assert (back.up, back.agent, back.stats().islands) == (mesh.up, mesh.agent, mesh.stats().islands)
    is_godot = name.endswith(".tres")
    assert back.stats().area == pytest.approx(mesh.stats().area, rel=0.02 if is_godot else 1e-4)
    pairs = seeded_pairs(mesh, 60)
    ours, theirs = (each.find_paths(pairs[:, 0], pairs[:, 1]) for each in (mesh, back))
    assert (ours.complete == theirs.complete).all()
    assert ours.complete.sum() > 10
    slack = 0.3 if is_godot else 5e-3
    assert theirs.plan_lengths[ours.complete] == pytest.approx(ours.plan_lengths[ours.complete], abs=slack)


def test_json_holds_what_the_manual_says_and_comes_back_exactly(tmp_path):
    mesh = mesh_of([rectangle(0, 0, 4, 4), rectangle(4, 0, 8, 4), rectangle(10, 0, 12, 4)])
    mesh.add_area(nb.Box((6, 0, 2), (2, 1, 2)), 3, '"mud" <b>')
    mesh.add_link((8.2, 0, 1), (11, 0, 1), bidirectional=False, cost=2, name="leap")
    mesh.export(tmp_path / "a.json")
    document = json.loads((tmp_path / "a.json").read_text())
    assert document["vertices"] == mesh.vertices.tolist()
    assert document["polygons"] == [polygon.tolist() for polygon in mesh.polygons]
    assert [triangle for ground in document["ground"] for triangle in ground] == mesh.triangles().tolist()
    for polygon, neighbours in zip(document["polygons"], document["neighbours"], strict=True):
        for a, b, other in zip(polygon, np.roll(polygon, -1), neighbours, strict=True):
            sharing = [n for n, ring in enumerate(document["polygons"]) if {a, b} <= set(ring) and ring != polygon]
            assert [other] == (sharing or [-1])
    assert (document["islands"], document["polygon_areas"]) == ([0, 0, 1], [-1, 0, -1])
    assert document["areas"] == [{"name": '"mud" <b>', "cost": 3, "tags": []}]
    assert document["links"] == [
        {"name": "leap", "enabled": True, "start": [8, 0, 1], "end": [11, 0, 1], "bidirectional": False}
        | {"snap": 0.5, "cost": 2, "tags": [], "polygons": [1, 2]}
    ]
    back = nb.load(tmp_path / "a.json")
    assert back.find_path((1, 0, 1), (11, 0, 1)).cost == pytest.approx(3 + 4 * 3 + 3 * 2)
    back.export(tmp_path / "b.json")
    assert json.loads((tmp_path / "b.json").read_text()) == document


def test_a_mesh_made_by_hand(tmp_path):
    """T-junctions, both windings, a face given twice, and one with no area."""
    hall, doors = rectangle(0, 0, 4, 4), [rectangle(4, 0, 6, 1)[::-1], rectangle(4, 3, 6, 4)]
    line = [(0, 0, 0), (1, 0, 0), (2, 0, 0)]
    mesh = nb.load(write_obj(tmp_path / "a.obj", hall, *doors, hall[:3][::-1], line, rectangle(4, 1, 6, 3, 2, 2)))
    assert (mesh.stats().islands, mesh.stats().area, mesh.agent, len(mesh.links)) == (2, 24, None, 0)
    assert mesh.find_path((5, 0, 0.5), (5, 0, 3.5)).plan_length == pytest.approx(2 + 2 * np.hypot(1, 0.5))


def bricks(random):
    """A floor of 10 by 6 with many T-junctions, turned and tilted."""
    rows = [
        rectangle(x0, row, x1, row + 1)
        for row, cuts in enumerate(np.sort(random.uniform(0.2, 9.8, (6, 4))))
        for x0, x1 in zip([0, *cuts], [*cuts, 10], strict=True)
    ]
    return np.array(rows) @ trimesh.transformations.rotation_matrix(random.uniform(0, 6), (0.1, 1, 0))[:3, :3].T


def check_one_floor(mesh, seed, slack):
    assert (mesh.stats().islands, len(mesh.links)) == (1, 0)
    starts, goals = mesh.random_points(100, seed).reshape(2, -1, 3)
    straight = np.linalg.norm((goals - starts)[:, ::2], axis=1)
    assert mesh.find_paths(starts, goals).plan_lengths == pytest.approx(straight, abs=slack)


@pytest.mark.parametrize("seed", range(5))
def test_t_junctions_that_float32_has_bent(tmp_path, seed):
    polygons = (bricks(np.random.default_rng(seed)) + 40).astype(np.float32)
    check_one_floor(nb.load(write_obj(tmp_path / "a.obj", *polygons)), seed, 1e-3)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("miss", "decimals", "weld"), [(1e-4, 9, None), (0, 3, None), (2e-4, 3, None), (3e-3, 9, 0.012)]
)
def test_corners_and_t_junctions_that_miss_are_welded(tmp_path, seed, miss, decimals, weld):
    random = np.random.default_rng(seed)
    polygons = bricks(random)
    path = write_obj(tmp_path / "a.obj", *(polygons + random.uniform(-miss, miss, polygons.shape)).round(decimals))
    with pytest.warns(nb.NavbakeWarning, match=f"Joined .* that missed by up to {weld or 0.002}"):
        check_one_floor(nb.load(path, weld=weld), seed, 5 * (weld or 0.002))


def test_weld_decides_what_is_a_gap(tmp_path):
    path = write_obj(tmp_path / "a.obj", rectangle(0, 0, 4, 4), rectangle(4.001, 0, 8, 4), rectangle(8.01, 0, 9, 4))
    assert nb.load(path, weld=0).stats().islands == 3
    with pytest.warns(nb.NavbakeWarning, match="Joined 2 corners that"):
        assert nb.load(path).stats().islands == 2
    with pytest.warns(nb.NavbakeWarning, match="Joined 4 corners that"):
        assert nb.load(path, weld=0.02).stats().islands == 1


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.obj", {"weld": -1}, "weld is -1"),
        ("a.json", {"weld": 0.1}, "weld is for meshes that do not tell"),
        ("a.obj", {"exclude_flags": 2}, "exclude_flags is for Detour"),
        ("a.nav", {"exclude_flags": 2}, "exclude_flags is for another"),
        ("a.navmesh", {"exclude_flags": "0x10"}, "whole number from 0 to 0xffff"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(tmp_path, name, options, message):
    mesh = mesh_of(ring())
    (mesh.save if name == "a.nav" else mesh.export)(tmp_path / name)
    with pytest.raises(nb.SettingsError, match=message):
        nb.load(tmp_path / name, **options)


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.res", b"RSRC\0\0\0\0"), ("a", b"RSCC\2\0\0\0"), ("a.scn", b"RSRC"), ("a.tscn", b"[gd_scene format=3]\n")],
)
def test_other_files_of_godot_say_how_to_save_the_mesh(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(nb.FileError, match=r"Godot.*save it as a \.tres"):
        nb.load(tmp_path / name)


def test_an_upright_riser_joins_its_treads(tmp_path):
    riser = [(4, 0, 0), (4, 0, 4), (4, 0.3, 4), (4, 0.3, 0)]
    treads = [[(x, y, 0), (x, y, 4), (x + 4, y, 4), (x + 4, y, 0)] for x, y in ((0, 0), (4, 0.3))]
    mesh = nb.load(write_obj(tmp_path / "a.obj", *treads, riser))
    assert (mesh.stats().islands, len(mesh.links)) == (1, 0)
    assert mesh.closest_points([(3.5, 0, 2), (4.5, 0.3, 2)])[:, 1] == pytest.approx([0, 0.3])


def test_godot_joins_no_t_junction(tmp_path):
    points = np.concatenate([rectangle(0, 0, 4, 4), rectangle(4, 1, 6, 3)])
    (tmp_path / "a.tres").write_text(
        '[gd_resource type="NavigationMesh" format=3]\n\n[resource]\n'
        f"vertices = PackedVector3Array({', '.join(map(str, points.ravel()))})\n"
        "polygons = Array[PackedInt32Array]([PackedInt32Array(0, 1, 2, 3), PackedInt32Array(4, 5, 6, 7)])\n"
    )
    mesh = nb.load(tmp_path / "a.tres")
    assert mesh.stats().islands == 2
    assert np.abs(mesh.triangles()[..., 1]).max() < 1e-3
    assert nb.load(tmp_path / "a.tres", weld=0.01).stats().islands == 1


def test_agent_and_up(tmp_path):
    path, agent = write_obj(tmp_path / "a.obj", *(each[:, (0, 2, 1)] for each in ring())), nb.Agent(radius=0.2)
    assert (nb.load(path).up, nb.load(path, agent=agent).agent) == ("z", agent)
    with pytest.raises(nb.FileError, match="with Y up, 100% of it is walls"):
        nb.load(path, up="y")
    mesh_of([rectangle(1, 2, 3, 4, 5, 5)]).export(tmp_path / "a.navmesh")
    assert nb.load(tmp_path / "a.navmesh", up="z").stats().bounds == ((1, -4, 5), (3, -2, 5))
    nb.load(path).save(tmp_path / "a.nav")
    with pytest.raises(nb.SettingsError, match="holds its own"):
        nb.load(tmp_path / "a.nav", up="y")


def test_a_level_is_no_mesh_but_may_hold_one(tmp_path):
    (tmp_path / "a.obj").write_text(obj_text(demo()))
    with pytest.raises(nb.FileError, match=r"looks like a level.*Bake it"):
        nb.load(tmp_path / "a.obj")
    (tmp_path / "a.obj").write_text(obj_text(demo() | {"Paths-navmesh": rectangle(1, 1, 3, 3)[None, :3]}))
    assert nb.load(tmp_path / "a.obj").stats().area == 2


@pytest.fixture(params=FILES)
def sample(request, tmp_path):
    mesh = mesh_of(hills(np.random.default_rng(0), size=3))
    mesh.add_link(*mesh.random_points(2))
    mesh.add_area(nb.Cylinder(mesh.random_points(1)[0] - (0, 1, 0), 0.5, 2), 2)
    options = {"tile_size": 2} if "tile_size" in FILES[request.param] else FILES[request.param]
    scenes.export(mesh, tmp_path / request.param, **options)
    return tmp_path / request.param


def test_a_file_that_is_cut_off_is_refused(sample):
    content = sample.read_bytes()
    end = content.rindex(b"]") if sample.suffix == ".tres" else len(content) - 2  # Settings may be left out.
    for size in [*np.linspace(0, end, 25, dtype=int), 3, 20, 41]:
        sample.write_bytes(content[:size])
        with pytest.raises(nb.FileError, match=sample.name):
            nb.load(sample)


def mutated(content, random):
    numbers = list(re.finditer(rb"-?\d[\d.]*", content))
    if b"\0" not in content and random.random() < 0.7:
        found = numbers[random.integers(len(numbers))]
        word = random.choice(["0", "1", "-1", "2.5", "7", "1e14", "1e400", "99999999999", "nan", "", "[]", "null"])
        return content[: found.start()] + word.encode() + content[found.end() :]
    offset = random.integers(min(len(content), random.choice([160, 1500, 10**6])))
    new = [random.bytes(1), b"\0", b"\xff\xff\xff\x7f", b"\xff\xff\xff\xff", b"\0\0\x80\x7f"][random.integers(5)]
    return content[:offset] + new + content[offset + len(new) :]


def test_a_damaged_file_gives_a_valid_mesh_or_a_clear_error(sample):
    content, random, refusals = sample.read_bytes(), np.random.default_rng(0), []
    for _ in range(ROUNDS):
        sample.write_bytes(mutated(content, random))
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            warnings.simplefilter("ignore", nb.NavbakeWarning)
            try:
                mesh = nb.load(sample)
            except nb.FileError as error:
                refusals.append(str(error))
                continue
        mesh.validate()
        assert np.isfinite(mesh.find_path(*mesh.random_points(2)).length)
    assert refusals
    assert all(sample.name in refusal and len(refusal) < 500 for refusal in refusals)
