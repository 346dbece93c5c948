"""OBJ, glTF and GLB, read back by trimesh."""

from collections import Counter

import numpy as np
import pytest
import shapely
import trimesh

import navbake as nb
from fixtures import cases
from fixtures.shapes import box, plane
from tests.formats.engines import scenes
from tests.formats.engines.expected import HeightLookup, y_up
from tests.meshes import mesh_of, rectangle, spiral


@pytest.mark.parametrize(("up", "axes"), [("y", [0, 1, 2]), ("z", [0, 2, 1])])
def test_obj_holds_the_exact_ground(tmp_path, up, axes):
    mesh = mesh_of([polygon[:, axes] + 5e6 for polygon in spiral()], up=up)
    scenes.export(mesh, tmp_path / "mesh.OBJ", up=up)
    read = trimesh.load_mesh(tmp_path / "mesh.OBJ", process=False)
    assert (read.triangles == mesh.triangles()).all()
    assert len(read.vertices) == len(mesh.vertices)
    assert (read.face_normals[:, "xyz".index(up)] > 0).all()


@pytest.mark.parametrize("options", [{}, {"up": "z"}])
def test_obj_is_y_up_unless_told_and_comes_back_in_the_frame_of_its_level(tmp_path, options):
    mesh = mesh_of([polygon[:, (0, 2, 1)] for polygon in spiral()], up="z")
    mesh.export(tmp_path / "a.obj", **options)
    read, back = trimesh.load_mesh(tmp_path / "a.obj", process=False), nb.load(tmp_path / "a.obj")
    assert (read.triangles == (mesh.triangles() if options else y_up(mesh.triangles(), "z"))).all()
    assert (back.up, back.stats().bounds) == ("z", mesh.stats().bounds)


def check_surface(mesh, path, name):
    """An edge with no twin is outline, so a T-junction or an open step would make the outline longer than ours."""
    mesh.export(path)
    read = trimesh.load_mesh(path, process=False)
    assert len(np.unique(read.vertices, axis=0)) == len(read.vertices), name
    assert (read.triangles_cross[:, 1] > 0).all(), name
    assert read.triangles_cross[:, 1].sum() / 2 == pytest.approx(mesh.stats().area, rel=1e-4), name
    assert outline_length(read.vertices, read.faces) == pytest.approx(
        outline_length(y_up(mesh.vertices, mesh.up), mesh.polygons), rel=1e-3
    ), name
    assert len(trimesh.graph.connected_components(read.face_adjacency, nodes=np.arange(len(read.faces)))) == (
        mesh.stats().islands
    )
    points, tolerance = y_up(mesh.random_points(400), mesh.up), mesh.settings.cell_height
    smooth = HeightLookup(y_up(mesh.triangles(), mesh.up)).is_smooth(points, 0.06, tolerance / 2)
    rises = HeightLookup(read.triangles).rises(points, 1e-3)
    assert np.abs(rises[smooth]).max() <= tolerance / 2, name
    assert np.abs(rises).max() <= mesh.agent.climb + tolerance, name


def outline_length(vertices, polygons):
    edges = Counter((a, b) for ring in polygons for a, b in zip(ring, np.roll(ring, -1), strict=True))
    assert max(edges.values()) == 1
    return sum(np.linalg.norm((vertices[a] - vertices[b])[::2]) for a, b in edges if (b, a) not in edges)


def test_fixtures_are_welded_and_keep_their_heights(tmp_path):
    for number, (name, mesh) in enumerate(scenes.fixtures().items()):
        check_surface(mesh, tmp_path / ("a.glb", "a.gltf")[number % 2], name)


def test_a_real_level_with_long_slivers_far_from_the_origin(shared, tmp_path):
    level, agent = scenes.level(shared, "undulating.obj")
    mesh = nb.bake(level, agent, bounds=((5030, -50, 5003), (5070, 50, 5022)))
    check_surface(mesh, tmp_path / "a.glb", "undulating")


def test_the_ramp_at_a_step_is_short_and_never_under_the_ground(tmp_path):
    scene = {"floor": plane((0, 30), 0, (0, 30)), "dais": box((10, 20), (0, 0.3), (10, 20))}
    scenes.bake(scene).export(tmp_path / "a.glb")
    triangles = trimesh.load_mesh(tmp_path / "a.glb").triangles
    ramps = triangles[np.ptp(triangles[..., 1], axis=1) > 1e-3]
    dais = shapely.box(10, 10, 20, 20)
    covered = shapely.union_all(shapely.polygons(ramps[..., ::2]))
    assert covered.within(dais.buffer(0.07) - dais.buffer(-1e-3))
    assert covered.buffer(1e-3).contains(dais.exterior)


def test_three_pathfinding_is_too_coarse_for_a_tiny_agent(tmp_path):
    mesh = mesh_of([rectangle(0, 0, 1, 1)], nb.Agent(0.01, 0.05, 0.01))
    with pytest.warns(nb.NavbakeWarning, match="three-pathfinding rounds"):
        mesh.export(tmp_path / "a.glb")


def test_a_wall_with_no_thickness_stays_shut_at_radius_zero(consumers, tmp_path):
    mesh = scenes.bake(cases.thin_wall(solid=False), agent=nb.Agent(0, 1.8, 0.4))
    pairs = mesh.random_points(80).reshape(-1, 2, 3)
    joined = mesh.find_paths(pairs[:, 0], pairs[:, 1]).complete
    assert 0 < joined.sum() < len(joined)
    for consumer, name, options in (("three_pathfinding", "a.glb", {}), ("godot3", "a.tres", {"godot": 3})):
        mesh.export(tmp_path / name, **options)
        assert (consumers.ask(consumer, {tmp_path / name: pairs})[0].reached == joined).all()
