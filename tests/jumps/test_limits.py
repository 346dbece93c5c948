"""Scenes that geometry solves, turned at random, on both sides of each limit."""

import math

import numpy as np
import pytest

import navbake as nb
from fixtures.placement import Placement
from fixtures.shapes import box, plane, profile, slab, strip
from tests.cases.baked import placements
from tests.jumps.scenes import AGENT, EAST, JUMPS, WEST, WIDE, Jumping, chasm, clutter, ledge, slot, touches, wall

turned = pytest.mark.parametrize("placement", placements(3))


def below(depth):
    return EAST[0], -depth, EAST[2]


@turned
@pytest.mark.parametrize(
    ("height", "down", "up"),
    [(0.3, [], []), (1.18, ["drop"], ["climb"]), (1.22, ["drop"], None), (3.98, ["drop"], None), (4.02, None, None)],
)
def test_a_ledge(placement, height, down, up):
    baked = Jumping(ledge(height), placement)
    assert (baked.moves(WEST, below(height)), baked.moves(below(height), WEST)) == (down, up)


def test_a_ledge_is_one_wide_link_that_is_left_where_that_is_shortest():
    baked = Jumping(ledge(3), Placement(25))
    (link,) = baked.mesh.links.all()
    assert (link.tags, link.bidirectional, link.generated, link.attached) == ({"drop"}, False, True, True)
    assert math.dist(*link.start) == pytest.approx(8 - 2 * AGENT.radius, abs=0.01)
    for z in (-3.6, 0.7, 3.6):
        path = baked.path((-3, 0, z), (6, -3, z))
        assert np.abs(baked.placement.to_scene(path.points)[:, 2] - z).max() < 0.001
        assert list(path.links.values()) == [link]


@turned
@pytest.mark.parametrize(("width", "moves"), [(0.5, ["jump"]), (2.48, ["jump"]), (2.52, None)])
def test_a_chasm(placement, width, moves):
    baked = Jumping(chasm(width), placement)
    assert baked.moves(WEST, EAST) == baked.moves(EAST, WEST) == moves


def test_a_jump_is_an_arc_within_the_rise():
    for rise in (0.0, 0.2, 1.2):
        (feet,) = Jumping(chasm(2), jumps=nb.Jumps(gap=2.5, rise=rise)).path(WEST, EAST).trajectories.values()
        assert feet[:, 1].max() == pytest.approx(min(rise, 0.52), abs=0.01)


@turned
@pytest.mark.parametrize("jumps", [JUMPS, nb.Jumps(rise=1.2)])
@pytest.mark.parametrize(("height", "moves"), [(0.6, ["climb"]), (1.18, ["climb"]), (1.22, None)])
def test_a_low_wall(placement, jumps, height, moves):
    baked = Jumping(wall(height), placement, jumps)
    assert baked.moves(WEST, EAST) == baked.moves(EAST, WEST) == moves
    for feet in baked.path(WEST, EAST).trajectories.values():
        assert feet[:, 1].max() - feet[0, 1] == pytest.approx(height, abs=0.001)


def test_the_feet_do_not_pass_through_a_wall_that_is_lower_than_the_rim_of_the_body():
    agent = nb.Agent(radius=0.5, climb=0.1)
    assert Jumping(wall(0.4), agent=agent, jumps=nb.Jumps(gap=2, rise=0.3)).moves(WEST, EAST) is None
    assert Jumping(wall(0.4), agent=agent, jumps=nb.Jumps(gap=2, rise=0.5)).moves(WEST, EAST) == ["climb"]


@turned
@pytest.mark.parametrize(("height", "moves"), [(1.18, ["climb"]), (1.22, None)])
def test_a_railing_of_thin_bars(placement, height, moves):
    posts = {f"post{z}": box((-0.1, -0.07), (0, height), (z, z + 0.03)) for z in np.arange(-4, 4.1, 0.5)}
    assert Jumping(ledge(3) | posts, placement).moves(WEST, below(3)) == moves


@turned
@pytest.mark.parametrize(
    ("width", "height", "moves"), [(0.62, 2.5, ["jump"]), (0.58, 2.5, None), (2, 1.82, ["jump"]), (2, 1.78, None)]
)
def test_a_slot(placement, width, height, moves):
    assert Jumping(slot(width, height), placement).moves(WEST, EAST) == moves


@turned
@pytest.mark.parametrize(("head", "moves"), [(2.72, ["climb"]), (2.68, None)])
def test_a_window_over_a_sill(placement, head, moves):
    scene = wall(0.9) | {"lintel": box((0, 0.2), (head, 6), (-5, 5))}
    assert Jumping(scene, placement).moves(WEST, EAST) == moves


@turned
@pytest.mark.parametrize(("height", "moves"), [(1.82, ["jump"]), (1.78, None), (1.3, None)])
def test_a_hanging_plate(placement, height, moves):
    plate = {"plate": box((0.9, 1.1), (height, height + 0.02), (-9, 9))}
    assert Jumping(chasm(2) | plate, placement).moves(WEST, EAST) == moves


@turned
@pytest.mark.parametrize(("reach", "moves"), [(2.3, ["jump"]), (2.6, None)])
def test_a_fall_clears_a_steep_roof_or_is_not_made(placement, reach, moves):
    roof = slab(profile([(0, -0.6), (reach, -3.9)], (-9, 9)), 0.01)
    scene = {"deck": box((-5, 0), (-0.2, 0), WIDE), "roof": roof, "floor": plane((0, 8), -3.95, WIDE)}
    assert Jumping(scene, placement).moves(WEST, below(3.95)) == moves


@turned
@pytest.mark.parametrize(("degrees", "moves"), [(-40, ["drop"]), (40, ["drop"]), (-50, None)])
def test_a_slope_to_land_on(placement, degrees, moves):
    grade = math.tan(math.radians(degrees))
    ramp = profile([(0, -3), (3, -3 + 3 * grade), (8, -3 + 3 * grade)], WIDE)
    baked = Jumping({"deck": box((-5, 0), (-9, 0), WIDE), "ramp": ramp}, placement, nb.Jumps(drop=4))
    assert baked.moves(WEST, below(3 - 3 * grade)) == moves


@turned
def test_a_ledge_beside_a_ramp_has_links_only_as_far_as_the_limits(placement):
    scene = {"deck": box((-5, 0), (-9, 0), (0, 20)), "ramp": strip([(0, 0, 0), (0, -8, 20)], [(3, 0, 0), (3, -8, 20)])}
    baked = Jumping(scene, placement)
    deepest = {"drop": 0.0, "jump": 0.0, "climb": 0.0}
    for link in baked.mesh.links.all():
        deepest[min(link.tags)] = max(deepest[min(link.tags)], np.abs(np.diff(link.segments[..., 1], axis=0)).max())
    assert deepest["drop"] == pytest.approx(4, abs=0.01)
    assert deepest["climb"] <= 1.21


@turned
def test_a_deck_is_left_for_the_open_floor_and_reached_from_it(placement):
    scene = {"deck": box((-5, 0), (2.3, 2.5), (-2, 2)), "floor": plane((-9, 9), 0, (-9, 9))}
    baked = Jumping(scene, placement, nb.Jumps(drop=3, rise=2.6))
    assert (baked.moves((-3, 2.5, 0), WEST), baked.moves(WEST, (-3, 2.5, 0))) == (["drop"], ["climb"])


@turned
def test_corners_that_face_each_other(placement):
    scene = {"a": box((-5, 0), (-1, 0), (-5, 0)), "b": box((1, 6), (-1, 0), (1, 6))}
    assert Jumping(scene, placement).moves((-3, 0, -3), (3, 0, 3)) == ["jump"]


@pytest.mark.parametrize("jumps", [nb.Jumps(drop=4), nb.Jumps(gap=2.5), nb.Jumps(rise=1.2), nb.Jumps()])
def test_each_limit_allows_only_its_own_move(jumps):
    step, void = Jumping(ledge(1), jumps=jumps), Jumping(chasm(0.5), jumps=jumps)
    found = step.moves(WEST, below(1)), void.moves(WEST, EAST), step.moves(below(1), WEST)
    assert [each is not None for each in found] == [jumps.drop > 0, jumps.gap > 0, jumps.rise > 0]


@turned
def test_there_is_no_link_where_walking_is_nearly_as_short(placement):
    room = {"floor": plane((-5, 8), 0, WIDE), "pillar": box((0, 0.5), (0, 9), (0, 0.5))}
    assert not Jumping(room | {"bollard": box((3, 3.2), (0, 1), (0, 0.2))}, placement).mesh.links.all()
    bridged = Jumping(chasm(2) | {"bridge": box((0, 2), (-0.2, 0), (2, 4))}, placement)
    assert bridged.moves((-0.4, 0, 1.9), (2.4, 0, 1.9)) == []
    assert bridged.moves((-0.4, 0, -2), (2.4, 0, -2)) == ["jump"]


@pytest.mark.parametrize(
    "options", [{"agent": nb.Agent(0, 1.8, 0.4)}, {"roughness": 0.03}, {"placement": Placement(40, (9e5, 0, -4e5))}]
)
def test_other_bakes(options):
    assert Jumping(ledge(3), jumps=nb.Jumps(drop=4), **options).moves(WEST, below(3)) == ["drop"]
    assert Jumping(chasm(2), **options).moves(WEST, EAST) == ["jump"]


def test_units_do_not_matter():
    agent, jumps = nb.Agent(30, 180, 40), nb.Jumps(400, 250, 120)
    small, large = Jumping(clutter(0)), Jumping(clutter(0), Placement(scale=100), jumps, agent)
    assert len(large.mesh.links.all()) == pytest.approx(len(small.mesh.links.all()), rel=0.03)


@pytest.mark.parametrize("seed", range(2))
def test_no_link_in_clutter_touches_it_or_passes_a_limit(seed):
    baked, random = Jumping(clutter(seed)), np.random.default_rng(seed)
    links = baked.mesh.links.all()
    assert {min(link.tags) for link in links} == {"drop", "jump", "climb"}
    for link in links:
        feet = link.trajectory(random.choice([0, 1, random.random()]))
        assert link.attached
        assert not touches(baked.triangles, feet, AGENT)
        assert feet[0, 1] - feet[-1, 1] <= JUMPS.drop + 0.01
        assert feet[:, 1].max() - feet[0, 1] <= JUMPS.rise + 0.01
        assert math.dist(feet[0, ::2], feet[-1, ::2]) <= JUMPS.gap + 2.02 * AGENT.radius


def test_the_sweep_of_these_tests_can_fail():
    level = Jumping(wall(1)).triangles
    assert touches(level, np.array([WEST, EAST], float), AGENT)
    assert not touches(level, np.array([WEST, EAST]) + np.array([0, 1.0, 0]), AGENT)


@pytest.mark.parametrize("bad", [{"drop": -1}, {"gap": math.nan}, {"rise": "1"}])
def test_bad_limits(bad):
    with pytest.raises(nb.SettingsError, match=next(iter(bad))):
        nb.Jumps(**bad)


def test_jumps_of_another_type_or_in_other_units():
    with pytest.raises(nb.SettingsError, match=r"Jumps\(drop=4"):
        Jumping(ledge(1), jumps=4.0)
    with pytest.raises(nb.SettingsError, match="level's units"):
        Jumping(ledge(1), jumps=nb.Jumps(gap=1e9))
