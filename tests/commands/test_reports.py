"""`navbake stats` and `navbake diff`."""

import html
from pathlib import Path

import numpy as np
import pytest
from markdown_it import MarkdownIt

import navbake as nb
from fixtures.demo import DEMO_FILE
from navbake.loading.saved_stats import saved_stats
from navbake.project.keys import STATISTICS

NAME = r"a|b\|c <img src=x> *d* `e` [f](g) &amp; ~~h~~ _i_"


@pytest.fixture
def changed(corner, navbake):
    mesh = nb.load(corner)
    mesh.add_obstacle(nb.Box((-4, 0, -4), (1, 1, 1)), "crate")
    mesh.add_area(nb.Box((0, 0, 0), (1, 1, 1)), 3, NAME)
    mesh.add_link((1, 0, 1), (6, 0, 1), name="jump")
    with pytest.warns(nb.NavbakeWarning):
        mesh.add_link((1, 0, 1), (60, 0, 1), name="loose")
    mesh.save("changed.nav")
    return "changed.nav"


def test_stats_json(navbake, changed):
    stats, mesh = navbake("stats", changed, "--json").document, nb.load(changed)
    assert set(STATISTICS) <= stats.keys() == vars(mesh.stats()).keys()
    assert (stats["unattached_links"], len(stats["links"])) == (1, 2)
    assert stats["island_areas"] == pytest.approx([44, 4], rel=0.001)
    assert mesh.islands_at(stats["island_points"]).tolist() == [0, 1]


def test_stats_table(navbake, changed):
    rows = [line.split() for line in navbake("stats", changed).out.splitlines()]
    assert ["links", "2,", "of", "which", "1", "unattached"] in rows
    assert ["loose", "on,", "unattached", "1", "1,0,1", "60,0,1", "both"] in rows
    assert ["1", "4", "8.33%"] in [row[:3] for row in rows]


def test_markdown_keeps_names_as_text(navbake, changed):
    page = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(navbake("stats", changed, "--markdown").out)
    )
    assert f"<td>{html.escape(NAME)}</td>\n<td>on</td>\n<td>3</td>" in page
    assert page.count("<table>") == 5
    assert "Choose one" in navbake("stats", changed, "--markdown", "--json").refusal


def test_slivers():
    corners = [(0, 0, 0), (10, 0, 0), (10, 0, 0.05), (0, 0, 0.05), (10, 0, 0.25), (0, 0, 0.25)]
    assert nb.NavMesh.from_polygons(corners, [(0, 1, 2, 3), (3, 2, 4, 5)]).stats().slivers == 1


def test_stats_of_a_grid_with_many_islands(navbake):
    nb.NavGrid(np.arange(60).reshape(1, 60) % 2 == 0, cell_size=2).save("grid.nav")
    stats = navbake("stats", "grid.nav", "--json").document
    assert [stats[key] for key in ("rows", "columns", "islands", "area", "agent")] == [1, 60, 30, 120, None]
    assert nb.load("grid.nav").islands_at(stats["island_points"]).tolist() == list(range(30))
    assert "20 more" in navbake("stats", "grid.nav").out
    assert "| 29 | 4 |" in navbake("stats", "grid.nav", "--markdown", "--all").out


def test_diff(navbake, corner, changed):
    outcome = navbake("diff", corner, changed, "--json", "-o", "diff.svg")
    change = outcome.document
    assert (outcome.status, change["changed"], change["gained"]) == (0, True, 0)
    assert change["lost_regions"][0]["area"] == pytest.approx(4, rel=0.001)
    assert [each["name"] for each in change["features"]] == ["crate", NAME, "jump", "loose"]
    assert "lost 4" in Path("diff.svg").read_text()
    assert "Lost 4 at" in navbake("diff", corner, changed).out
    assert [navbake("diff", corner, new, "--fail-on-change").status for new in (corner, changed)] == [0, 1]


def test_diff_refuses_bad_input(navbake, corner):
    assert "gone.nav" in navbake("diff", corner, "gone.nav").refusal
    assert ".png" in navbake("diff", corner, corner, "-o", "diff.jpg").refusal
    assert "min_width" in navbake("diff", corner, corner, "--min-width", "-1").refusal


def test_diff_as_markdown(navbake, corner, changed):
    text = navbake("diff", corner, changed, "--markdown").out
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    assert "<td>52</td>\n<td>48</td>\n<td>0</td>\n<td>4</td>\n<td>7.69%</td>" in page
    assert f"<li>The area {html.escape(repr(NAME), quote=False)} was added.</li>" in page
    assert "No change." in navbake("diff", corner, corner, "--markdown").out
    assert "Choose one" in navbake("diff", corner, changed, "--markdown", "--json").refusal


@pytest.mark.parametrize("diagonal", ["never", "always", "past_one_corner", "no_corner_cutting"])
def test_stats_of_a_grid_agree_with_its_queries(navbake, diagonal):
    walkable = np.random.default_rng(0).random((30, 41)) < 0.45
    grid = nb.NavGrid(walkable, 2, (5, 1, -7), diagonal=diagonal, terrain={"mud": walkable})
    stats, centres = grid.stats(), grid.center_of(np.argwhere(walkable))
    assert stats.island_areas == tuple(4 * np.bincount(grid.islands_at(centres)))
    assert grid.islands_at(stats.island_points).tolist() == list(range(stats.islands))
    assert np.array_equal(stats.bounds, [centres.min(axis=0) - (1, 0, 1), centres.max(axis=0) + np.array([1, 0, 1])])
    grid.save("grid.nav")
    assert vars(saved_stats("grid.nav")) == vars(stats)


def test_stats_from_the_file_are_those_of_the_changed_grid(navbake):
    grid = nb.NavGrid(np.ones((9, 14), bool), 0.3)
    grid.add_obstacle(nb.Box((1.5, 0, 1), (0.2, 1, 9)), "fence")
    grid.add_link((0, 0), (3, 1))
    grid.save("grid.nav")
    assert vars(saved_stats("grid.nav")) == vars(nb.load("grid.nav").stats())
    assert saved_stats("grid.nav").islands == 2


def test_the_islands_of_a_speckled_grid_do_not_swell_its_file(navbake):
    grid = nb.NavGrid(np.random.default_rng(0).random((200, 200)) < 0.4)
    grid.save("plain.nav")
    grid.add_obstacle(nb.Box((5, 0, 5), (4, 1, 4)))
    grid.save("changed.nav")
    assert Path("changed.nav").stat().st_size < Path("plain.nav").stat().st_size + 1000
    assert saved_stats("changed.nav") is None


def test_stats_from_the_file_are_those_of_the_loaded_mesh(navbake, changed):
    nb.bake(DEMO_FILE, min_island_area=2).save("demo.nav")
    assert vars(saved_stats("demo.nav")) == vars(nb.load("demo.nav").stats())
    assert vars(saved_stats(changed)) == vars(nb.load(changed).stats())
    assert saved_stats(Path(__file__).parents[1] / "formats/version1_changes.nav") is None


def test_saved_stats_do_not_depend_on_the_changes_that_led_there(navbake):
    mesh, rng = nb.bake(DEMO_FILE, live=True, jumps=nb.Jumps(drop=2)), np.random.default_rng(0)
    mesh.add_link((2, 0, 2), ((12, 0, 9), (12, 0, 11)), tags={"rope"})
    mesh.select_geometry("Ramp").remove()
    mesh.add_geometry(nb.Box((22, 0, 5), (3, 0.1, 1)), "plank")
    for add in [mesh.add_obstacle, mesh.add_area] * 4:
        handle = add(nb.Cylinder(mesh.random_points(1, rng)[0], 1.5, 1))
        handle.shape = nb.Box(mesh.random_points(1, rng)[0], (1, 1, 2), yaw=20)
    mesh.add_obstacle(nb.Box((2, 0, 2), (2, 1, 2)))
    mesh.save("a.nav")
    loaded = nb.load("a.nav")
    loaded.save("b.nav")
    assert Path("a.nav").read_bytes() == Path("b.nav").read_bytes()
    assert vars(saved_stats("a.nav")) == vars(loaded.stats())
    assert loaded.stats().unattached_links == 1
