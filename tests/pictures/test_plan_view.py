"""PNG and SVG, read off by their own axes."""

import numpy as np
import pytest
from PIL import Image

import navbake as nb
from fixtures.scene import soup_level
from fixtures.shapes import box, plane
from navbake.pictures import palette
from navbake.pictures.plan_view.page_layout import lay_out
from tests.pictures.reading import drawn, is_like
from tests.pictures.scenes import AWKWARD, decks, point, squares, yard

FIRST, SECOND, THIRD = palette.ISLANDS[:3]


@pytest.mark.parametrize("up", ["y", "z"])
@pytest.mark.parametrize("shift", [(0, 0), (-4_000_003, 7_000_001)])
def test_ground_is_where_the_axes_say(tmp_path, up, shift):
    picture = drawn(tmp_path, yard(up=up, shift=shift))
    for a, b, wanted in [
        (18, 2, FIRST),
        (2, 11, FIRST),
        (14, 9, SECOND),
        (8.5, 8.5, palette.PANEL),
        (19, 11, palette.PANEL),
    ]:
        assert is_like(picture.colour(a + shift[0], b + shift[1]), wanted), (a, b)
    assert is_like(picture.near(9 + shift[0], 4 + shift[1], radius=1), palette.INK, 70), "the ground stops here"
    assert not is_like(picture.near(4 + shift[0], 2 + shift[1]), palette.INK, 90), "and goes on here"
    assert {"island 0, area 112", "island 1, area 25"} <= set(picture.texts)


@pytest.mark.parametrize(("up", "second", "sign"), [("y", "z", 1), ("z", "y", -1)])
def test_it_is_seen_from_above_and_to_scale(tmp_path, up, second, sign):
    """With x to the right and the up axis towards the reader, the right-hand rule has z run down, or y run up."""
    (panel,) = drawn(tmp_path, yard(up=up)).panels
    across, down = panel.pixel(1, 1) - panel.pixel(0, 0)
    assert panel.axes == ("x", second)
    assert across > 0
    assert down == pytest.approx(sign * across, rel=0.01)


def test_edges_are_smooth(tmp_path):
    mesh = nb.NavMesh.from_polygons([(0, 0, 0), (20, 0, 3), (1, 0, 12)], [(0, 1, 2)])
    assert len(np.unique(drawn(tmp_path, mesh).near(10, 1.5, radius=6), axis=0)) > 6


def test_a_panel_for_each_floor(tmp_path):
    picture = drawn(tmp_path, decks(), width=1200)
    assert [(panel.caption, panel.details) for panel in picture.panels] == [
        (f"Floor {nth + 1} of 3", f"y = {3 * nth}") for nth in range(3)
    ]
    for panel, colour in enumerate((FIRST, SECOND, THIRD)):
        assert is_like(picture.colour(3, 7, panel), colour)
    assert is_like(picture.colour(17, 7, 2), palette.LOWER_FLOORS, 6)


@pytest.mark.parametrize("choice", [{"floor": 2}, {"floor_at": 4.5}, {"heights": (1, 5)}, {"heights": (3, 4)}])
def test_one_floor(tmp_path, choice):
    picture = drawn(tmp_path, decks(), **choice)
    assert [panel.details for panel in picture.panels] == ["y = 3"]
    assert is_like(picture.colour(3, 7), SECOND)


def test_of_two_floors_in_one_panel_the_upper_shows(tmp_path):
    assert is_like(drawn(tmp_path, decks(), heights=(-1, 4)).colour(3, 7), SECOND)


def test_heights_with_no_ground_say_so(tmp_path):
    assert drawn(tmp_path, decks(), heights=(20, 30)).panels[0].details == "no ground from y = 20 to 30"


@pytest.mark.parametrize("region", [(11, 6, 14, 9), [(14, 9), (11, 6)], [(11, 0, 6), (14, 5, 9)]])
def test_a_region_is_enlarged_and_nothing_spills_from_it(tmp_path, region):
    picture = drawn(tmp_path, yard(), region=region, paths=[(0, 0, 8), (1e6, 0, 8)])
    assert picture.panels[0].across[[0, -1], 0].tolist() == [11, 14]
    assert is_like(picture.colour(12.2, 7.2), SECOND)
    assert is_like(picture.colour(11.8, 7.2), palette.PANEL)
    assert is_like(picture.colour(14.06, 8), palette.PAPER, 0)


@pytest.mark.parametrize("up", ["y", "z"])
def test_obstacles_are_drawn_round_the_holes_that_they_make(tmp_path, up):
    mesh = squares((0, 0, 20, 12, 0), up=up)
    mesh.add_obstacle(nb.Box(point(5, 6, 1, up), point(3, 0.6, 1, up), yaw=35), name="gate")
    mesh.add_obstacle(nb.Cylinder(point(11, 3, 0, up), 1.5, 1))
    mesh.add_obstacle(nb.Prism([(13, 5), (19, 5), (13, 11)], 0, 1, holes=[[(14, 6), (16, 6), (14, 8)]]))
    mesh.add_obstacle(nb.Cylinder(point(3, 10, 0, up), 1, 1), enabled=False)
    picture, red = drawn(tmp_path, mesh), palette.mixed(palette.PANEL, palette.OBSTACLE, 0.45)
    plan = np.random.default_rng(0).uniform(0.2, (19.8, 11.8), (1500, 2))
    points = np.array([point(a, b, 0, up) for a, b in plan])
    depths = np.linalg.norm(mesh.closest_points(points) - points, axis=1)
    reds = np.array([is_like(picture.colour(a, b), red) for a, b in plan])
    assert reds[depths > 0.4].mean() > 0.98
    assert not reds[depths == 0].any()
    assert {"gate", "obstacle", "obstacle, off"} <= set(picture.texts)


def test_areas_by_colour_or_by_hatching(tmp_path):
    mesh = yard()
    mesh.add_area(nb.Box((10, 0, 2), (4, 1, 3)), 3, "mud")
    mesh.add_area(nb.Box((14, 0, 2), (2, 1, 3)), 0.5, "road")
    picture = drawn(tmp_path, mesh, colour="area")
    for a, wanted in [(8.5, palette.AREAS[0]), (13, palette.AREAS[1]), (18.5, palette.PLAIN)]:
        assert is_like(picture.colour(a, 2.5), wanted)
    assert {"mud, cost 3", "road, cost 0.5"} <= set(picture.texts)
    picture = drawn(tmp_path, mesh)
    assert np.ptp(picture.near(8.7, 2.6)[:, 2]) > 30 > np.ptp(picture.near(18.7, 2.6)[:, 2])


def test_what_lies_on_the_ground_is_on_its_own_floor(tmp_path):
    mesh = decks()
    mesh.add_link((17, 0, 3), (11, 3, 3), bidirectional=False, name="lift")
    mesh.add_obstacle(nb.Box((8, 3.5, 2), (0.5, 0.5, 0.5)))
    lost = nb.Patch([[(1, 6, 7), (1, 6, 11), (5, 6, 7)]], "lost", "black")
    marker = nb.Marker((9, 3, 9), "Too narrow")
    path = mesh.find_path((17, 0, 11), (11, 3, 11))
    picture = drawn(tmp_path, mesh, width=1200, paths=path, markers=[marker], patches=lost)
    for a, b, colour, panels in [
        (15.5, 3, palette.LINK, {0, 1}),
        (8.5, 2.2, palette.OBSTACLE, {1}),
        (17, 7, palette.PATHS[0], {0}),
        (11, 7, palette.PATHS[0], {1}),
        (9, 9, palette.MARKER, {1}),
        (2, 8, "black", {2}),
    ]:
        assert {panel for panel in range(3) if is_like(picture.near(a, b, panel), colour, 40)} == panels, (a, b)
    assert {"lift", "Too narrow", "lost", f"path, {path.length:.2f} long"} <= set(picture.texts)


def test_paths_that_fail_say_so(tmp_path):
    mesh = yard()
    paths = mesh.find_paths([(1, 0, 1), (50, 0, 50)], (14, 0, 9))
    assert {"path, 13.34 long, ends 5 short", "path, its start is off the surface"} <= set(
        drawn(tmp_path, mesh, paths=paths).texts
    )


def test_the_level_is_beneath(tmp_path):
    level = soup_level(np.concatenate([plane((-1e5, 1e5), 0, (-1e5, 9)), box((6.5, 9), (0, 3), (5, 7))]))
    picture = drawn(tmp_path, yard(), level=level)
    for a, b, wanted in [(11, 5.5, palette.LEVEL_FLOOR), (9, 11, palette.PANEL), (18.5, 2.5, FIRST)]:
        assert is_like(picture.colour(a, b), wanted, 8)
    assert is_like(picture.near(6.5, 6.3), palette.LEVEL_WALL, 45)


def test_names_stay_text(tmp_path):
    mesh = yard()
    mesh.add_area(nb.Box((10, 0, 2), (4, 1, 3)), 3, "<a>&\x07")
    texts = drawn(tmp_path, mesh, width=1400, title=AWKWARD, markers=nb.Marker((1, 0, 1), AWKWARD)).texts
    assert texts.count("</script><b>&amp;\"'<!-- \\x00\\x1b\\ud800 é 門 $title") == 2
    assert "<a>&\\x07, cost 3" in texts


def test_long_text_is_wrapped_and_kept(tmp_path):
    text = "word " * 60 + "W" * 150
    picture = drawn(tmp_path, yard(), markers=nb.Marker((1, 0, 1), text))
    assert "".join(line for line in picture.texts if line[:1] in "wW").replace(" ", "") == text.replace(" ", "")
    assert np.array(picture.image)[:, -10:].min() == 255


@pytest.mark.parametrize("size", [(1e-4, 1e-4), (1e6, 1), (1, 1e6), (3e7, 2e7)])
def test_any_size_and_shape_gives_a_picture_of_a_usual_size(tmp_path, size):
    squares((0, 0, *size, 0), agent=None).export(tmp_path / "a.png")
    with Image.open(tmp_path / "a.png") as image:
        assert 100 < min(image.size) <= max(image.size) < 2000


@pytest.mark.parametrize("suffix", ["png", "svg", "html"])
def test_a_mesh_with_no_ground_left_and_the_same_bytes_each_time(tmp_path, suffix):
    mesh = yard()
    mesh.add_obstacle(nb.Box((10, 0, 6), (30, 1, 30)))
    for name in "ab":
        mesh.export(tmp_path / f"{name}.{suffix}", **({} if suffix == "html" else {"width": 400}))
    assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()


@pytest.mark.parametrize("floors", range(3, 13))
@pytest.mark.parametrize("width", [900, 1100, 1400, 2000])
def test_many_floors_stand_side_by_side_and_fill_the_width(floors, width):
    _, panels = lay_out(np.array([[0.0, 0], [80, 64]]), floors, width)
    assert 0.8 * width < max(panel.right for panel in panels) < width
