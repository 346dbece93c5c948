"""The keywords of `bake`, and what it says when it cannot work."""

import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import navbake as nb
from fixtures.scene import soup_level
from fixtures.shapes import box, plane, profile
from navbake.baker import tile

PADS = soup_level(np.concatenate([plane((0, 10), 0, (0, 10)), plane((12, 16), 0, (0, 4)), plane((0, 6), 5, (0, 6))]))
FIELD = soup_level(plane((0, 200), 0, (0, 200)))
ROOM = np.concatenate([plane((0, 10), 0, (0, 10)), box((4, 5), (0, 1), (4, 5))])


def area(level, **options):
    return pytest.approx(nb.bake(level, **options).stats().area, abs=0.01)


def test_bounds_cut_the_mesh_without_eroding_it():
    assert area(PADS, bounds=((2, -1, 3), (20, 1, 7.3))) == 7.5 * 4.3 + 3 * 0.5
    assert area(PADS, bounds=((-5, 5, -5), (20, 6, 20))) == 25


def test_bounds_still_keep_clear_of_a_wall_outside_them():
    level = soup_level(np.concatenate([plane((0, 10), 0, (0, 10)), box((5.2, 6), (0, 3), (0, 10))]))
    assert nb.bake(level, bounds=((0, -1, 0), (5, 1, 10))).vertices[:, 0].max() == pytest.approx(4.7, abs=1e-3)


def test_seeds_keep_their_islands():
    assert area(PADS, seeds=[(3, 5, 3)]) == 25
    assert area(PADS, seeds=[(3, 0, 3), (14, 1, 2)]) == 81 + 9


def test_a_seed_off_the_ground_is_told():
    with pytest.warns(nb.NavbakeWarning, match=r"\(30.0, 0.0, 2.0\) is at \(15.5, 0, 2\)"):
        assert area(PADS, seeds=[(3, 5, 3), (30, 0, 2)]) == 25
    with pytest.raises(nb.BakeError, match="No seed is on walkable ground"):
        nb.bake(PADS, seeds=[(30, 0, 2)])


def test_small_islands_are_dropped():
    assert area(PADS, min_island_area=10) == 81 + 25
    with pytest.raises(nb.BakeError, match="the largest island has 81"):
        nb.bake(PADS, min_island_area=100)


def test_a_z_up_level_gives_the_same_mesh_in_its_own_frame():
    def turned(points):
        return points[..., [0, 2, 1]] * (1, -1, 1)

    level = soup_level(ROOM)
    upright = nb.bake(nb.Level(turned(level.vertices), level.faces, up="z"), bounds=((1, -8, -1), (20, 0, 3)))
    assert upright.vertices == pytest.approx(turned(nb.bake(level, bounds=((1, -1, 0), (20, 3, 8))).vertices))


def test_two_sided_walks_on_floors_that_face_down():
    assert area(soup_level(plane((0, 10), 0, (0, 10))[:, ::-1]), two_sided=True) == 81


def test_a_coarse_cell_warns_and_names_a_better_one():
    with pytest.warns(nb.NavbakeWarning, match="too coarse for a radius of 0.5.*0.25") as caught:
        nb.bake(PADS, cell_size=0.5)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("triangles", "options", "cause"),
    [
        (ROOM[:2, :, [0, 2, 1]] * (1, -1, 1), {}, "up axis looks like Z"),
        (ROOM[..., [0, 2, 1]] * (1, -1, 1), {}, "up axis looks like Z"),
        (ROOM[:, ::-1], {}, "winding.*two_sided=True"),
        (ROOM / 100, {}, "only 0.1 across.*units"),
        (plane((0, 30), 0, (0, 0.9)), {}, "radius 0.5 and height 2.*agent's size"),
        (profile([(0, 0), (5, 10)], (0, 5)), {}, "slope of 45"),
        (ROOM, {"bounds": ((50, 0, 0), (60, 1, 1))}, "bounds miss the level"),
        (ROOM * (1, 0, 0), {}, "None of its faces has any area"),
    ],
)
def test_no_ground_names_the_likely_cause(triangles, options, cause):
    with pytest.raises(nb.BakeError, match=f"no walkable ground.*{cause}"):
        nb.bake(soup_level(triangles), **options)


@pytest.mark.parametrize(("size", "cause"), [(1e6, "needs .* tiles"), (1e12, "from the origin")])
def test_a_level_too_large_is_refused(size, cause):
    with pytest.raises(nb.BakeError, match=cause):
        nb.bake(soup_level(plane((0, size), 0, (0, size))))


@pytest.mark.parametrize(
    "option",
    [
        {"agent": 0.5},
        {"cell_size": 0},
        {"cell_size": 0.001},
        {"cell_height": float("nan")},
        {"bounds": ((0, 0, 0), (1, 0, 1))},
        {"bounds": (0, 0, 1, 1)},
        {"seeds": [(0, 0)]},
        {"seeds": "here"},
        {"min_island_area": -1},
        {"two_sided": "yes"},
        {"workers": 0},
        {"workers": 1.5},
        {"executor": 4},
        {"progress": "bar"},
    ],
    ids=str,
)
def test_a_bad_setting_is_named(option):
    with pytest.raises(nb.SettingsError, match=f"^{next(iter(option))} is "):
        nb.bake(PADS, **option)


def test_progress_counts_every_tile_on_the_calling_thread():
    calls = []
    nb.bake(FIELD, progress=lambda done, total: calls.append((done, total, threading.current_thread())))
    assert calls == [(done + 1, 49, threading.current_thread()) for done in range(49)]


def test_empty_space_has_no_tiles():
    totals = set()
    far_apart = np.concatenate([ROOM, ROOM + np.array([32e4, 0, 32e4])])
    nb.bake(soup_level(far_apart), progress=lambda _, total: totals.add(total))
    assert totals == {2}


def test_ground_above_or_below_the_bounds_has_no_tiles():
    totals, kill_plane = set(), plane((-1e3, 1e3), -50, (-1e3, 1e3))
    level = soup_level(np.concatenate([ROOM, kill_plane]))
    nb.bake(level, bounds=((-1e4, -9, -1e4), (1e4, 9, 1e4)), progress=lambda _, total: totals.add(total))
    assert totals == {1}


def test_an_interrupt_cancels_the_waiting_tiles(monkeypatch):
    def interrupt(done, total):
        raise KeyboardInterrupt

    started, rasterize = [], tile.rasterize
    monkeypatch.setattr(tile, "rasterize", lambda *given: started.append(1) or rasterize(*given))
    with pytest.raises(KeyboardInterrupt):
        nb.bake(FIELD, workers=2, progress=interrupt)
    assert 0 < len(started) < 20
    assert not any(thread.name.startswith("navbake_") for thread in threading.enumerate())


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, lambda n: ProcessPoolExecutor(n, get_context("spawn"))])
def test_any_executor_gives_the_same_mesh(pool):
    expected = nb.bake(PADS, cell_size=0.1).triangles()
    with pool(2) as executor:
        assert np.array_equal(nb.bake(PADS, cell_size=0.1, executor=executor).triangles(), expected)
