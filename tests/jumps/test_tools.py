"""What the commands, pictures, exports and crowds make of generated links, and the kinds of the outline's edges."""

import json

import numpy as np
import pytest
import shapely

import navbake as nb
from fixtures.placement import Placement
from fixtures.scene import obj_text
from fixtures.shapes import box, plane, profile
from navbake.commands.main import main
from navbake.pictures import palette
from tests.cases.baked import placements
from tests.jumps.scenes import AGENT, EAST, JUMPS, WEST, WIDE, Jumping, chasm, ledge, slot, wall
from tests.live.worlds import named_level

BODY = "[agents.default]\nradius = 0.3\nheight = 1.8\nclimb = 0.4\n"


def project(folder, scene, text):
    (folder / "level.obj").write_text(obj_text(scene))
    (folder / "navbake.toml").write_text(f'[level]\nsources = ["level.obj"]\n{BODY}output = "a.nav"\n{text}')
    return str(folder / "navbake.toml")


def test_flags_win_over_the_file_and_stats_count_by_kind(tmp_path, capsys):
    file, saved = project(tmp_path, ledge(1), "jumps = { drop = 4, rise = 0.5 }"), str(tmp_path / "a.nav")
    assert main(["bake", file, "--rise", "1.2", "--jump-gap", "2"]) == 0
    assert "1 drop, 0 jumps, 1 climb" in capsys.readouterr().out
    assert nb.load(saved).settings.jumps == nb.Jumps(4, 2, 1.2)
    assert main(["stats", saved, "--json"]) == 0
    stats = json.loads(capsys.readouterr().out)
    assert (stats["drops"], stats["jumps"], stats["climbs"], stats["links"]) == (1, 0, 1, [])
    assert main(["path", saved, "--from=-3,0,0", "--to=6,-1,0"]) == 0
    assert "by a drop" in capsys.readouterr().out


def test_a_wrong_key_is_named(tmp_path):
    with pytest.raises(nb.SettingsError, match="'fall'"):
        nb.check(project(tmp_path, ledge(1), "jumps = { fall = 4 }"))


@pytest.mark.parametrize(("height", "to", "passes"), [(1, "", True), (3, "", False), (3, "to = [6, -3, 0]", True)])
def test_the_check_for_traps(tmp_path, height, to, passes):
    checks = f"jumps = {{ drop = 4, rise = 1.2 }}\n[checks.pits]\ntraps = false\nfrom = [-3, 0, 0]\n{to}"
    (result,) = nb.check(project(tmp_path, ledge(height), checks)).results
    assert result.passed == passes
    assert [(reason.cause, reason.at[1]) for reason in result.reasons] == [("trap", pytest.approx(-3))] * (not passes)


def test_a_route_check_can_avoid_them(tmp_path):
    checks = 'jumps = { gap = 3 }\n[checks.a]\nfrom = [-3, 0, 0]\nto = [6, 0, 0]\navoid = ["jump"]'
    assert nb.check(project(tmp_path, chasm(2), checks)).failures[0].reasons[0].cause == "avoided"


@pytest.mark.parametrize(
    ("scene", "ends", "cause", "measured", "flag"),
    [
        (ledge(5), [WEST, (6, -5, 0)], "drop", 5, "--drop"),
        (ledge(2), [(6, -2, 0), WEST], "rise", 2, "--rise"),
        (wall(1.5), [WEST, EAST], "rise", 1.5, "--rise"),
        (chasm(3.2), [WEST, EAST], "gap", 3.2, "--jump-gap"),
    ],
)
def test_explain_finds_the_limit_that_would_do(scene, ends, cause, measured, flag):
    answer = nb.explain(named_level(scene), AGENT, *ends, jumps=JUMPS)
    assert (answer.cause, answer.measured) == (cause, pytest.approx(measured, abs=0.01))
    assert flag in answer.advice
    assert getattr(answer.settings["jumps"], cause) == pytest.approx(measured, rel=0.02)
    assert nb.bake(named_level(scene), AGENT, **answer.settings).reachable(*ends)


@pytest.mark.parametrize(
    ("scene", "names"),
    [(chasm(2) | {"plate": box((0.9, 1.1), (1.5, 9), (-9, 9))}, {"plate"}), (slot(0.5), {"left", "right"})],
)
def test_explain_names_what_blocks_a_jump(scene, names):
    answer = nb.explain(named_level(scene), AGENT, WEST, EAST, jumps=JUMPS)
    assert answer.cause == "blocked_jump"
    assert {answer.objects[0]} <= names


def test_explain_names_the_obstacle_that_shuts_a_jump(tmp_path):
    net = "jumps = { gap = 3 }\n[obstacles.net]\nbox = { center = [1, 1, 0], half_extents = [0.1, 0.2, 9] }"
    answer = nb.explain(project(tmp_path, chasm(2), net), None, WEST, EAST)
    assert (answer.cause, answer.objects) == ("obstacle", ("net",))


def test_diff_reports_the_limits():
    change = nb.diff(Jumping(ledge(1), jumps=None).mesh, Jumping(ledge(1)).mesh)
    assert ([each.name for each in change.settings], list(change.features)) == (["jumps"], [])


@pytest.mark.parametrize("suffix", ["svg", "html"])
def test_pictures_show_each_kind_in_its_colour(tmp_path, suffix):
    nb.draw(Jumping(ledge(1)).mesh, tmp_path / f"a.{suffix}")
    text = (tmp_path / f"a.{suffix}").read_text()
    assert {kind for kind, colour in palette.JUMPS.items() if colour in text} == {"drop", "climb"}


def test_the_json_export_has_them_in_full(tmp_path):
    mesh = Jumping(ledge(3)).mesh
    mesh.export(tmp_path / "a.json")
    (link,) = json.loads((tmp_path / "a.json").read_text())["links"]
    assert (link["tags"], link["bidirectional"]) == (["drop"], False)
    assert link["segments"] == pytest.approx(mesh.links.all()[0].segments)
    assert link["trajectory"] == pytest.approx(mesh.links.all()[0].trajectory(), abs=1e-6)


def test_a_crowd_and_a_field_take_them():
    mesh, goal = Jumping(ledge(3)).mesh, (6, -3, 0)
    crowd = nb.Crowd(mesh)
    ids = crowd.add(np.array([WEST, (-3, 0, 2)]))
    crowd.set_targets(ids[0], goal)
    crowd.set_targets(ids[1], mesh.flow_field((6, -3, 2)))
    for _ in range(100):
        crowd.step(0.1)
    assert crowd.positions == pytest.approx(np.array([goal, (6, -3, 2)]), abs=0.3)


def test_a_crowd_does_not_jump_through_an_obstacle_that_came_later():
    mesh = Jumping(chasm(2)).mesh
    crowd = nb.Crowd(mesh)
    crowd.set_targets(crowd.add(WEST), EAST)
    crowd.step(0.1)
    mesh.add_obstacle(nb.Box((1, 1, 0), (0.1, 0.1, 5)))
    for _ in range(50):
        crowd.step(0.1)
    assert crowd.positions[0, 0] < 0


def test_a_placement_in_mid_air_can_block_a_route():
    mesh, route = Jumping(chasm(2.4)).mesh, nb.Route(WEST, EAST)
    assert mesh.can_place(nb.Box((1.2, 1, 0), (0.1, 0.1, 1)), route).ok
    narrow = Jumping(slot(1)).mesh
    assert narrow.can_place(nb.Cylinder((1.3, 0.5, 0), 0.25, 1), route).cause == "blocks"


def test_a_grid_keeps_those_on_its_floor():
    grid = nb.NavGrid.from_mesh(Jumping(chasm(2)).mesh, 0.25)
    assert grid.reachable(WEST, EAST)
    assert not grid.reachable(WEST, EAST, avoid={"jump"})


def lengths_by_kind(mesh, placement, **options):
    edges = mesh.boundary_edges(**options)
    segments = placement.to_scene(edges.segments)
    on_floor = np.abs(segments[..., 1]).max(axis=1) < 0.01
    return {
        kind: shapely.multilinestrings(segments[on_floor & (edges.kinds == kind)][..., ::2]) for kind in edges.kinds
    }


@pytest.mark.parametrize("placement", placements(3))
def test_the_outline_knows_walls_from_ledges(placement):
    scene = {
        "floor": plane((-5, 8), 0, WIDE),
        "wall": box((8, 9), (-1, 3), (-1, 6)),
        "up": profile([(-7, 4), (-5, 0)], (0, 4)),
        "down": profile([(-7, -4), (-5, 0)], (-4, 0)),
        "beam": box((0, 1), (1.5, 2), (0, 1)),
    }
    lines = lengths_by_kind(Jumping(scene, placement, None).mesh, placement)
    assert lines.keys() == {"wall", "ledge"}
    for kind, points in {"wall": [(7.7, 1), (-4.7, 2), (0.5, 1.3)], "ledge": [(7.7, -2), (-4.7, -2), (2, 3.7)]}.items():
        assert shapely.distance(lines[kind], shapely.points(points)).max() < 0.01
    assert lines["wall"].length == pytest.approx(4.7 + 3.7 + 4 + 0.6 * np.pi, abs=0.6)


def test_kinds_are_saved_and_survive_carving_but_bounds_have_none(tmp_path):
    Jumping(wall(3), jumps=None, bounds=[(-9, -1, -9), (6, 1, 9)]).mesh.save(tmp_path / "a.nav")
    mesh = nb.load(tmp_path / "a.nav")
    mesh.add_obstacle(nb.Box((-1, 0, 0), (1, 1, 0.7)))
    lengths = {kind: lines.length for kind, lines in lengths_by_kind(mesh, Placement()).items()}
    assert lengths.pop("obstacle") > 4
    assert lengths == pytest.approx({"wall": 2 * 7.4 - 2, "ledge": 7.4 + 2 * (4.4 + 5.5), "unknown": 7.4}, abs=0.05)


def test_a_wider_body_has_the_same_kinds():
    lines = lengths_by_kind(Jumping(wall(3), jumps=None, max_radius=1).mesh, Placement(), radius=1)
    assert {kind: each.length for kind, each in lines.items()} == pytest.approx({"wall": 12, "ledge": 29.6}, abs=0.3)
