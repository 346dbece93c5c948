"""A flow field as a picture. On open ground, its contours are circles round the goal."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import navbake as nb
from navbake.geometry.vectors_numpy import doubled_areas
from navbake.pictures import palette
from navbake.pictures.draw import drawing_of

GOAL = (3, 0, 4)


@pytest.fixture(params=["mesh", "grid"])
def yard(request):
    """20 by 10, and an island beside it."""
    grid = nb.NavGrid(np.tile(np.arange(100) // 4 != 20, (40, 1)), 0.25, (0.125, 0, 0.125))
    return grid if request.param == "grid" else grid.to_mesh()


def test_contours_and_bands_are_at_their_cost(yard):
    ground = drawing_of(yard, field=yard.flow_field(GOAL)).ground
    cost_map, centre = ground.cost_map, np.array([3, -4, 0])
    assert (cost_map.step, set(cost_map.levels.tolist())) == (2, set(range(1, 10 if not ground.cells else 9)))
    radii = np.linalg.norm(cost_map.contours - centre, axis=2)
    assert np.abs(radii - 2 * cost_map.levels[:, None]).max() < 0.05
    areas = np.full(len(cost_map.bands), 0.25**2) if ground.cells else doubled_areas(ground.triangles) / 2
    assert areas[cost_map.bands == 0].sum() == pytest.approx(4 * np.pi, rel=0.04)
    assert areas[cost_map.bands >= 0].sum() == pytest.approx(200)
    assert areas[(cost_map.bands < 0) & (ground.islands >= 0)].sum() == pytest.approx(40)


def test_every_format_shows_it(yard, tmp_path):
    for suffix in ("png", "svg", "html"):
        nb.draw(yard, tmp_path / f"a.{suffix}", field=yard.flow_field(GOAL), width=600)
    image = Image.open(tmp_path / "a.png").convert("RGB")
    counts = {colour: count for count, colour in image.getcolors(1 << 20)}
    for colour in (palette.cost_bands(10)[0], palette.UNREACHED):
        assert counts[palette.channels(colour)] > 2000
    texts = {each.text for each in ElementTree.parse(tmp_path / "a.svg").iterfind(".//{*}text")}
    assert {"cost 0 to 2", "16 to 18", "no way to a goal", "goal", "14"} <= texts
    assert '"cost 0 to 2"' in (tmp_path / "a.html").read_text()


def test_a_goal_off_the_surface_and_a_field_of_another(yard, tmp_path):
    nb.draw(yard, tmp_path / "a.svg", field=yard.flow_field((500, 0, 500)))
    assert "no way to a goal" in (tmp_path / "a.svg").read_text()
    with pytest.raises(nb.SettingsError, match="this surface's flow_field"):
        nb.draw(nb.NavGrid([[True]]), tmp_path / "a.svg", field=yard.flow_field(GOAL))


def test_a_notebook_shows_the_surface(yard):
    image = Image.open(io.BytesIO(yard._repr_png_())).convert("RGB")
    assert image.width == 800
    assert max(image.getcolors(1 << 20), key=lambda each: each[0] * (each[1] != (255,) * 3))[1] == palette.channels(
        palette.ISLANDS[0]
    )
