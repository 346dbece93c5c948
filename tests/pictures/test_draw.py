"""What `draw` takes, and what it refuses."""

import numpy as np
import pytest

import navbake as nb
from fixtures.scene import obj_text
from fixtures.shapes import plane
from navbake.pictures.draw import drawing_of
from tests.pictures.scenes import decks, yard

ROWS = [(1, 0, 1), (2, 0, 1), (2, 0, 3)]


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"colour": "red"}, "island, area, plain"),
        ({"floor": 0}, "lowest is 1"),
        ({"floor": 1.5}, "whole number"),
        ({"floor": 4}, "3 floors"),
        ({"floor": 1, "floor_at": 2}, "only one"),
        ({"floor_at": np.nan}, "finite"),
        ({"heights": 3}, "a lowest and a highest"),
        ({"heights": (3, 1)}, "under the second"),
        ({"region": (1, 2, 3)}, "two opposite corners"),
        ({"region": (1, 2, 1, 5)}, "no area"),
        ({"width": 10}, "from 320 to 8000"),
        ({"title": 7}, "string"),
        ({"paths": "north"}, "list"),
        ({"paths": [[(1, 2, 3, 4)]]}, "rows of points"),
        ({"paths": [(1, 0, 1), (np.inf, 0, 0)]}, "finite"),
        ({"markers": ["here"]}, "three numbers"),
        ({"patches": [ROWS]}, r"\(n, 3, 3\)"),
        ({"level": "missing.obj"}, "missing.obj"),
        ({"level": 3}, "Level"),
        ({"level": nb.Level(ROWS, [(0, 1, 2)], up="z")}, "up='y'"),
        ({"format": "jpg"}, ".png, .svg, .html"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, options, told):
    for suffix in ("png", "html"):
        with pytest.raises(nb.NavbakeError, match=told):
            nb.draw(decks(), tmp_path / f"a.{suffix}", **options)
    assert not list(tmp_path.iterdir())


def test_bad_surface_and_colour(tmp_path):
    with pytest.raises(nb.SettingsError, match=r"navbake\.load"):
        nb.draw("level.nav", tmp_path / "a.png")
    with pytest.raises(nb.SettingsError, match="such as 'teal'"):
        nb.Marker((0, 0, 0), colour='red"/>')


def test_one_path_or_several_in_any_form():
    mesh = yard()
    path = mesh.find_path((1, 0, 11), (19, 0, 1))
    forms = [path, ROWS, np.array(ROWS), [(1, 1), (2, 1)], [], None, [path, ROWS], np.array([ROWS] * 3), iter([path])]
    assert [len(drawing_of(mesh, paths=form).paths) for form in forms] == [1, 1, 1, 1, 0, 0, 2, 3, 1]


def test_one_marker_or_several_in_any_form():
    forms = [nb.Marker((1, 0, 1)), (1, 0, 1), ROWS, np.array(ROWS), [(1, 1), nb.Marker((2, 2))], []]
    assert [len(drawing_of(yard(), markers=form).markers) for form in forms] == [1, 1, 3, 3, 2, 0]


def test_a_level_that_lies_elsewhere_warns(tmp_path):
    (tmp_path / "level.obj").write_text(obj_text({"Floor": plane((0, 2), 0, (0, 1.2))}))
    with pytest.warns(nb.NavbakeWarning, match="scale"):
        yard().export(tmp_path / "a.svg", level=tmp_path / "level.obj")
    yard().export(tmp_path / "a.svg", level=tmp_path / "level.obj", level_scale=10)


@pytest.mark.parametrize("suffix", ["png", "svg", "html"])
@pytest.mark.parametrize("up", ["y", "z"])
def test_a_region_with_no_ground_warns(tmp_path, suffix, up):
    corners = np.insert([(1, 2), (9, 2), (1, 8)], "xyz".index(up), 0, axis=1)
    mesh, file = nb.NavMesh.from_polygons(corners, [(0, 1, 2)], up=up), tmp_path / f"a.{suffix}"
    for region in "1,-8,9,-2", "7,6,9,8":
        with pytest.warns(nb.NavbakeWarning, match=f"region {region} holds no ground.* within 1,2,9,8") as told:
            nb.draw(mesh, file, region=list(map(float, region.split(","))))
        assert len(told) == 1
    assert file.exists()
    nb.draw(mesh, file, region=(2, 3, 2.5, 3.5))  # No corner of the ground is in it.
