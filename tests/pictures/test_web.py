"""The page in headless Chromium: by its pixels, and by what a click reads."""

import io
import re

import numpy as np
import pytest
from PIL import Image

import navbake as nb
from fixtures.scene import obj_text
from fixtures.shapes import box
from navbake.pictures import palette
from tests.pictures.reading import drawn
from tests.pictures.scenes import AGENT, AWKWARD, decks, point, yard

FIRST, SECOND, THIRD = palette.ISLANDS[:3]


@pytest.mark.parametrize(("up", "shift"), [("y", (0, 0)), ("z", (-4_000_003, 7_000_001))])
def test_a_click_reads_the_point_and_the_top_view_is_no_mirror_image(view, up, shift):
    viewer = view(yard(up=up, shift=shift))
    viewer.press("t")
    square, ell = viewer.middle(SECOND), viewer.middle(FIRST)
    found, words = viewer.read(square)
    assert found == pytest.approx(point(14.5 + shift[0], 9.5 + shift[1], 0, up), abs=0.1)
    assert words == "Island 1, area 25"
    assert np.sign(square - ell).tolist() == [1, 1 if up == "y" else -1]


def test_two_clicks_give_the_flags_of_a_path(view):
    viewer = view(decks())
    for pixel in (viewer.middle(THIRD), viewer.middle(SECOND)):
        viewer.page.mouse.click(*pixel)
    viewer.flush()
    assert re.fullmatch(r"--from [\d.]+,6,[\d.]+ --to [\d.]+,3,[\d.]+", viewer.page.input_value("#route"))
    assert len(viewer.pixels(THIRD)) == 0 < len(viewer.pixels(SECOND)), "the other islands fade"


def test_the_mouse_keeps_hold_of_the_point_under_it(view):
    viewer = view(yard())
    pixel, size = viewer.middle(SECOND).round(), len(viewer.pixels(SECOND))
    held, before = viewer.read(pixel)[0], viewer.middle(FIRST)
    viewer.drag(pixel, (60, 20))
    assert np.linalg.norm(viewer.middle(FIRST) - before) > 15
    assert viewer.read(pixel)[0] == pytest.approx(held, abs=0.02)
    viewer.drag(pixel, (-50, -40), "right")
    pixel -= (50, 40)
    assert viewer.read(pixel)[0] == pytest.approx(held, abs=0.02)
    viewer.page.mouse.wheel(0, -300)
    assert len(viewer.pixels(SECOND)) > 2 * size
    assert viewer.read(pixel)[0] == pytest.approx(held, abs=0.02)


def test_fingers_pinch_and_orbit(view):
    viewer = view(yard())
    pixel, size = viewer.middle(SECOND).round(), len(viewer.pixels(SECOND))
    apart = np.array([(-20, 0), (20, 0)])
    viewer.touch(pixel + apart, pixel + 1.5 * apart)
    assert len(viewer.pixels(SECOND)) == pytest.approx(1.5**2 * size, rel=0.15)
    before = viewer.middle(FIRST)
    viewer.touch([pixel], [pixel + np.array([70, 0])])
    assert np.linalg.norm(viewer.middle(FIRST) - before) > 15
    viewer.page.touchscreen.tap(*pixel)
    viewer.flush()
    assert viewer.text("#found") == "Island 1, area 25"


def test_keys_move_the_view_and_fit_brings_it_back(view):
    viewer = view(yard())
    first = viewer.pixels(SECOND)
    viewer.press("d", "d")
    assert viewer.middle(SECOND)[0] < first[:, 0].mean() - 20
    viewer.press("-", "-")
    assert len(viewer.pixels(SECOND)) < 0.6 * len(first)
    viewer.click("#fit")
    assert viewer.middle(SECOND) == pytest.approx(first.mean(axis=0), abs=12)
    viewer.press(*["ArrowDown"] * 6)
    assert np.ptp(viewer.pixels(SECOND)[:, 1]) < 0.7 * np.ptp(first[:, 1])


def test_the_slice_opens_a_closed_room(view, tmp_path):
    walls = {f"Wall{x}": box((x, x + 0.3), (0, 3), (0, 8)) for x in (0, 9.7)}
    room = {"Floor": box((0, 10), (-1, 0), (0, 8)), "Roof<1>": box((-1, 11), (3, 3.5), (-1, 9)), **walls}
    (tmp_path / "room.obj").write_text(obj_text(room))
    level = nb.load_level(tmp_path / "room.obj", unwalkable="Roof*")
    viewer = view(nb.bake(level, AGENT), level=level)
    viewer.press("t")
    middle = viewer.middle(FIRST)
    assert viewer.read(middle)[0] == pytest.approx((5, 0, 4), abs=0.1)
    viewer.click("#floors >> text=All")
    assert len(viewer.pixels(FIRST)) == 0
    found, words = viewer.read(middle)
    assert (found[1], words) == (3.5, "Not walkable: on Roof<1>")
    viewer.click("#level >> text=Glass")
    assert len(viewer.pixels(FIRST, 20)) > 10_000


def test_floors_by_button_key_and_slider(view):
    def shown():
        return [len(viewer.pixels(colour, 40)) > 500 for colour in (SECOND, THIRD)]

    viewer = view(decks(), floor=2)
    assert shown() == [True, False]
    viewer.press("1")
    assert shown() == [False, False]
    viewer.press("]", "]")
    assert shown() == [True, False]
    viewer.page.press("#top", "End")
    assert shown() == [True, True]
    viewer.page.locator("#bottom").fill("1.5")  # From the middle, which is at 3.
    assert shown() == [False, True]
    assert viewer.text("#bottom-value") == "y = 4.5"


def test_all_that_lies_on_the_ground_is_drawn_and_names_stay_text(view):
    mesh = yard()
    mesh.add_area(nb.Box((10, 0, 2), (4, 1, 3)), 3, f"a{AWKWARD}")
    mesh.add_obstacle(nb.Box((18, 1, 2), (1, 1, 1)), "<img src=x>")
    mesh.add_link((3, 0, 9), (13, 0, 9))
    path, patch = (
        mesh.find_path((1, 0, 11), (6, 0, 1)),
        nb.Patch([[(14, 0, 8), (16, 0, 11), (16, 0, 8)]], "new", "lime"),
    )
    viewer = view(mesh, paths=path, patches=patch, markers=nb.Marker((14, 0, 9), AWKWARD), title=AWKWARD)
    shown = "</script><b>&amp;\"'<!-- \\x00\\x1b\\ud800 é 門 $title"
    assert viewer.page.title() == viewer.text("h1") == shown
    assert shown in viewer.text("#markers")
    assert "<img src=x>" in viewer.text("#labels")
    assert viewer.page.locator("b, img").count() == 0
    viewer.page.hover(".pin .badge")
    viewer.flush()
    assert viewer.text(".pin p") == shown

    layers = {"Paths": palette.PATHS[0], "Links": palette.LINK, "Obstacles": palette.OBSTACLE, "Patches": "lime"}
    for layer, colour in layers.items():
        assert len(viewer.pixels(colour)) > 50, layer
        viewer.page.locator(f"#layers >> text={layer}").dispatch_event("click")
        assert len(viewer.pixels(colour)) == 0, layer
    viewer.press("c")
    assert viewer.read(viewer.middle(palette.AREAS[0]))[1].endswith(f"in a{shown}, cost 3")


def test_it_opens_on_the_floor_of_the_first_marker_and_goes_to_the_next(view):
    viewer = view(decks(), markers=[nb.Marker((3, 0, 3), "down here"), nb.Marker((4, 6, 8), "up there")])
    assert len(viewer.pixels(THIRD)) == 0
    viewer.click("#markers >> text=up there")
    canvas = viewer.page.locator("#view").bounding_box()
    middle = canvas["x"] + canvas["width"] / 2, canvas["height"] / 2
    assert viewer.read(middle)[0] == pytest.approx((4, 6, 8), abs=0.05)


@pytest.mark.parametrize("up", ["y", "z"])
def test_a_grid(view, up):
    walkable, costs = np.ones((8, 12), bool), np.ones((8, 12))
    walkable[5, 8:] = walkable[5:, 8] = False
    costs[1, 2] = 7
    viewer = view(nb.NavGrid(walkable, 2, (100, 100, 100), costs, up=up))
    found, words = viewer.read(np.median(viewer.pixels(palette.cost_shade(FIRST, 1), 1), axis=0))
    assert found == pytest.approx(point(104, 102, 100, up), abs=0.15)
    assert words == "Island 0, area 336; cell cost 7"
    assert viewer.read(viewer.middle(SECOND))[0] == pytest.approx(point(120, 113, 100, up), abs=0.15)


def test_an_endless_obstacle_and_a_far_one_leave_the_ground_in_view(view):
    mesh = yard()
    mesh.add_obstacle(nb.Box((18, 0, 2), (1, 1e9, 1)))
    mesh.add_obstacle(nb.Box((1e9, 0, 0), (1, 1, 1)))
    viewer = view(mesh)
    assert len(viewer.pixels(FIRST)) > 10_000
    assert viewer.text("#top-value") == "y = 10.5"


def test_no_ground_at_all(view):
    mesh = yard()
    mesh.add_obstacle(nb.Box((10, 0, 6), (30, 1, 30)))
    viewer = view(mesh, paths=mesh.find_path((1, 0, 1), (2, 0, 2)))
    assert len(viewer.pixels(palette.OBSTACLE)) > 100
    assert viewer.text("#summary").startswith("0 islands")


@pytest.mark.parametrize("kind", ["mesh", "grid"])
def test_a_browser_draws_the_svg_as_the_png_is_drawn(browser, tmp_path, kind):
    surface = yard() if kind == "mesh" else nb.NavGrid(np.random.default_rng(0).random((8, 14)) > 0.3, 1.5)
    surface.add_obstacle(nb.Box((18, 1, 2), (1, 1, 1), 20))
    wanted = drawn(tmp_path, surface, width=480, paths=[(1, 11), (3, 3), (15, 1)]).image
    browser.goto((tmp_path / "picture.svg").as_uri())
    with Image.open(io.BytesIO(browser.screenshot())) as shot:
        plan = 55, 70, wanted.width, 290  # Without text, for which the browser has its own fonts.
        found, wanted = (np.array(each.convert("RGB").crop(plan).reduce(5), int) for each in (shot, wanted))
    assert np.abs(found - wanted).max() < 30
    assert np.abs(found - wanted).mean() < 2


def test_a_real_level(view, shared):
    level = nb.load_level(shared / "data/levels/zdm2.glb")
    mesh = nb.bake(level, nb.Agent(0.3, 1.8, 0.4))
    viewer = view(mesh, level=level, floor=1)
    yellow = viewer.pixels(SECOND, 3)
    assert len(yellow) > 2000
    found, words = viewer.read(yellow[np.linalg.norm(yellow - np.median(yellow, axis=0), axis=1).argmin()] + 0.5)
    assert words.startswith("Island 1,")
    assert mesh.closest_point(found).distance < 0.005
