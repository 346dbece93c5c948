"""`to_trimesh`, `to_shapely` and the ROS export, held against the geometry of a small house."""

import numpy as np
import pytest
import shapely
import yaml
from PIL import Image

import navbake as nb

GROUND, UPSTAIRS, WALL_TOP = shapely.box(0, 0, 10, 6), shapely.box(0, 0, 4, 6), shapely.box(11, 0, 12, 6)


def house(up="y"):
    """The ground, a floor at 3 over its left end, and a wall's top at 1.5 beside it."""
    floors = [(GROUND, 0), (UPSTAIRS, 3), (WALL_TOP, 1.5)]
    corners = [(a, h, b) if up == "y" else (a, b, h) for box, h in floors for a, b in box.exterior.coords[:4]]
    return nb.NavMesh.from_polygons(corners, np.arange(12).reshape(3, 4), nb.Agent(height=2), up)


def free_cells(file):
    """The centres of the free and of the other cells, as map_server reads them."""
    settings = yaml.safe_load(file.read_text("utf-8"))
    pixels = np.array(Image.open(file.parent / settings["image"]))[::-1]
    rows, columns = np.indices(pixels.shape)
    centres = (np.stack([columns, rows], axis=-1) + 0.5) * settings["resolution"] + settings["origin"][:2]
    is_free = (255 - pixels) / 255 < settings["free_thresh"]
    return centres[is_free], centres[~is_free]


@pytest.mark.parametrize("up", "yz")
def test_trimesh(up):
    mesh = house(up)
    converted = mesh.to_trimesh()
    assert (len(converted.vertices), converted.body_count, converted.area) == (12, 3, pytest.approx(90))
    assert (converted.face_normals[:, "xyz".index(up)] == 1).all()
    assert converted.face_attributes["island"].tolist() == mesh.islands_at(converted.triangles_center).tolist()


@pytest.mark.parametrize("up", "yz")
def test_shapely_takes_one_floor(up):
    mesh = house(up)
    assert mesh.to_shapely(floor_at=0.0).equals(GROUND)
    assert mesh.to_shapely(floor_at=3.2).equals(UPSTAIRS)
    with pytest.raises(nb.SettingsError, match="floors at the heights 0 and 3"):
        mesh.to_shapely()
    with pytest.raises(nb.SettingsError, match="nearest floor is at 3"):
        mesh.to_shapely(floor_at=30)
    with pytest.raises(nb.SettingsError, match="floor_at is 'top'"):
        mesh.to_shapely(floor_at="top")


def test_shapely_has_the_holes_of_obstacles_and_no_others():
    mesh = house()
    mesh.add_obstacle(nb.Cylinder((7, 0, 3), 1, 1))
    (plan,) = mesh.to_shapely(floor_at=0).geoms
    assert (len(plan.interiors), plan.area) == (1, pytest.approx(60 - np.pi * 1.5**2, rel=0.01))
    mesh.add_obstacle(nb.Box((6, 0, 3), (20, 20, 20)))
    assert mesh.to_shapely().is_empty
    assert not len(mesh.to_trimesh().faces)


def test_a_ramp_that_crosses_floors_leaves_no_cracks():
    plan = [(0, 0, 0), (4, 0, 0), (4, 0, 2), (4, 0, 5), (0, 0, 5), (12, 3, 0), (12, 3, 2), (12, 3, 5), (14, 3, 5)]
    plan += [(14, 3, 0), (12, 3, 2.5), (0, 3, 2.5), (0, 3, 5)]
    polygons = [(0, 1, 2, 3, 4), (1, 5, 6, 2), (5, 9, 8, 7, 10, 6), (10, 7, 12, 11)]
    mesh = nb.NavMesh.from_polygons(np.array(plan) * (0.7, 1, 1.1) + 100.3, polygons)
    lower, upper = (mesh.to_shapely(floor_at=height) for height in (100.3, 103.3))
    assert [len(part.interiors) for floor in (lower, upper) for part in floor.geoms] == [0, 0]
    assert lower.area + upper.area == pytest.approx(mesh.stats().area)


@pytest.mark.parametrize("up", "yz")
def test_ros_map_of_a_floor(tmp_path, up):
    mesh, file = house(up), tmp_path / "my map: é.yaml"
    mesh.add_obstacle(nb.Box((7, 0, 1) if up == "y" else (7, 1, 0), (1, 1, 1)))
    assert mesh.export(file, cell_size=0.2, floor_at=0).notes == []
    plan, mirror = mesh.to_shapely(floor_at=0), (1, -1 if up == "y" else 1)
    free, occupied = free_cells(file)
    assert shapely.contains_xy(plan.buffer(1e-6), free * mirror).all()
    assert len(occupied) > 100
    assert not shapely.contains_xy(plan.buffer(-0.2), occupied * mirror).any()
    assert nb.load(file).stats().area == pytest.approx(plan.area, rel=0.03)


def test_a_ros_map_is_written_as_it_was_read(tmp_path):
    pixels = np.random.default_rng(0).choice(np.uint8([0, 205, 254]), (5, 7))
    Image.fromarray(pixels).save(tmp_path / "a.png")
    settings = {"resolution": 1e-5, "origin": [-1e-4, 2e-5, 0], "negate": 0, "occupied_thresh": 0.65}
    (tmp_path / "a.yaml").write_text(yaml.dump(settings | {"image": "a.png", "free_thresh": 0.196}))
    nb.load(tmp_path / "a.yaml").export(tmp_path / "b.yml")
    written = yaml.safe_load((tmp_path / "b.yml").read_text())
    assert {key: pytest.approx(written[key]) for key in settings} == settings
    assert np.array_equal(Image.open(tmp_path / "b.pgm"), pixels)


def test_what_a_ros_map_loses_and_refuses(tmp_path):
    grid = nb.NavGrid([[True, True, False], [True] * 3], costs=[[1, 2, 1], [1, 1, 1]])
    grid.add_link((0, 0), (2, 1))
    grid.add_obstacle(nb.Box((0, 0, 1), (0.2, 1, 0.2)), "door").enabled = False
    with pytest.warns(nb.NavbakeWarning):
        notes = grid.export(tmp_path / "a.yaml").notes
    assert [word in note for word, note in zip(("costs", "1 link", "1 obstacle"), notes, strict=True)] == [True] * 3
    assert free_cells(tmp_path / "a.yaml")[1].tolist() == [[2, 0]]
    with pytest.raises(nb.SettingsError, match="are for a mesh"):
        grid.export(tmp_path / "b.yaml", cell_size=0.5)
    with pytest.raises(nb.FileError, match="the name of the map's image"):
        grid.export(tmp_path / "b.pgm", "yaml")
    (tmp_path / "b.yaml").mkdir()
    with pytest.raises(nb.FileError, match="not a regular file"):
        grid.export(tmp_path / "b.yaml")
    assert not (tmp_path / "b.pgm").exists()
