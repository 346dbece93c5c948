"""A physical body against the source triangles, in scenes that are turned and shifted at random."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

import navbake as nb
from fixtures import cases
from fixtures.placement import Placement
from fixtures.real_ground import bevelled_sill
from fixtures.scene import obj_text, soup_level
from fixtures.shapes import block, box, plane, profile, upright
from navbake.checking.sweep.body import Body, step_for
from navbake.checking.sweep.sweeper import Sweeper
from tests.analysis.explain import real_ground
from tests.analysis.explain.questions import named_level
from tests.analysis.explain.real_ground import ROBOT, SCAN, VACUUM, blurred_stairs, kerb, scanned

PERSON, WIDE = nb.Agent(0.3, 1.8, 0.4), nb.Agent(0.5, 1.8, 0.4)
FLOOR = {"Floor": plane((0, 10), 0, (0, 6))}


@pytest.fixture(params=[Placement(), Placement(33, (5e5, 0, 5e6)), Placement.random(1)], ids=str)
def sweep(request, tmp_path):
    """The collisions as (cause, measured, names, point in the scene)."""
    placement = request.param

    def run(scene, start, goal, agent=PERSON, link=None, **body):
        (tmp_path / "level.obj").write_text(obj_text({name: placement.to_world(each) for name, each in scene.items()}))
        level = nb.load_level(tmp_path / "level.obj")
        mesh = nb.bake(level, agent)
        if link:
            mesh.add_link(*placement.to_world(link))
        path = mesh.find_path(*placement.to_world([start, goal]))
        assert path.complete
        found = Sweeper(level, agent).collisions(path, Body(agent.radius, agent.height, agent.climb)._replace(**body))
        return [(each.cause, each.measured, set(each.objects), placement.to_scene(each.at)) for each in found]

    return run


def near(value):
    return pytest.approx(value, rel=0.01)


@pytest.mark.parametrize("solid", [True, False])
def test_the_lip_of_a_ramp(sweep, solid):
    scene, foot, top = cases.ramp_to_platform(0.3, solid), (1, 0, 5), (13, 2, 5)
    [(cause, measured, names, at)] = sweep(scene, foot, top, step=0.1)
    assert (cause, measured, names) == ("step", near(0.3), {"Ramp"})
    assert at == pytest.approx((10 - 1.7 / cases.RAMP_GRADE, 0, 5), abs=0.05)
    assert sweep(scene, foot, top, step=0.3) == []
    assert sweep(scene, top, (1, 0, 1), step=0.1) == [], "a body drops off it"
    assert sweep(cases.ramp_to_platform(0, solid), foot, top, step=0) == []


def test_the_side_of_a_ramp(sweep):
    beside, top = (9, 0, 1), (12, 8 * cases.RAMP_GRADE, 5.5)
    [(cause, measured, names, at)] = sweep(cases.wedge(), beside, top, step=0.1)
    assert (cause, names, at[2]) == ("step", {"Wedge"}, near(4))
    assert measured == pytest.approx((at[0] - 4) * cases.RAMP_GRADE, abs=0.01)
    assert measured == pytest.approx(0.4, rel=0.03)
    assert sweep(cases.wedge(), top, beside, step=0.1) == []
    assert sweep(cases.wedge(), beside, top, nb.Agent(0.3, 1.8, 0.1)) == [], "the advice to bake for its step is true"


@pytest.mark.parametrize("start", [(1.8595, 0, 2.0693), (2.587, 0, 1.9195)])
def test_a_body_with_the_advised_step_is_not_stopped(sweep, start):
    scene, top = cases.ramp_to_platform(0.2), (12.2848, 2, 5.9022)
    highest = max(measured for _, measured, _, _ in sweep(scene, start, top, step=0.1))
    assert sweep(scene, start, top, step=step_for(highest)) == []


@pytest.mark.parametrize("ends", [((1, 0, 3), (9, 0, 3)), ((1, 0, 1), (9, 0, 5)), ((4, 0, 5), (6, 0, 5))])
def test_a_body_wider_than_the_bake(sweep, ends):
    [(cause, measured, names, at)] = sweep(cases.doorway(1.04), *ends, WIDE, radius=0.55)
    assert (cause, measured, names) == ("narrow", near(1.04), {"Wall_A", "Wall_B"})
    assert at == pytest.approx((5, 0, 3), abs=0.15)
    assert sweep(cases.doorway(1.04), *ends, WIDE) == []


def test_a_corner_with_open_ground_across_from_it(sweep):
    [(cause, measured, names, _)] = sweep(cases.doorway(2), (1, 0, 1), (9, 0, 1), WIDE, radius=0.55)
    assert (cause, measured, names) == ("wall", near(0.5), {"Wall_A"})
    assert sweep(cases.doorway(2), (1, 0, 3), (9, 0, 3), WIDE, radius=0.95) == []


def test_a_tall_body(sweep):
    [(cause, measured, names, _)] = sweep(cases.lintel(1.85), (1, 0, 1), (9, 0, 1), height=1.9)
    assert (cause, measured, names) == ("headroom", near(1.85), {"Lintel"})


@pytest.mark.parametrize(
    ("thing", "cause", "measured"),
    [
        (box((5, 5.01), (0, 2), (3.4, 3.41)), "wall", 0.4),
        (upright((5, 3.4), (5, 6), (0, 2)), "wall", 0.4),
        (plane((4, 6), 1, (3.4, 5)), "wall", 0.4),
        (box((4, 6), (0, 0.25), (3.2, 5)), "step", 0.25),
        (upright((5, 0), (5, 6), (0, 0.25)), "step", 0.25),
    ],
    ids=["wire", "edge-on sheet", "shelf", "kerb beside", "sheet across"],
)
def test_thin_and_low_things(sweep, thing, cause, measured):
    [found] = sweep(FLOOR | {"Thing": thing}, (1, 0, 3), (9, 0, 3), radius=0.5, step=0.1)
    assert found[:3] == (cause, near(measured), {"Thing"})


def test_a_step_after_a_drop_is_found(sweep):
    scene = FLOOR | {"A": box((0, 3), (0, 0.3), (0, 6)), "B": box((6, 10), (0, 0.3), (0, 6))}
    assert [found[:3] for found in sweep(scene, (1, 0.3, 1), (9, 0.3, 5), step=0.1)] == [("step", near(0.3), {"B"})]


def test_a_kerb_beside_the_route_hides_no_step_ahead(sweep):
    scene = FLOOR | {
        "A": box((0, 3), (0, 0.3), (0, 6)),
        "Kerb": box((3, 6), (0, 0.3), (3.2, 6)),
        "B": box((6, 10), (0, 0.3), (0, 6)),
    }
    assert ("step", near(0.3), {"B"}) in [found[:3] for found in sweep(scene, (1, 0.3, 3), (9, 0.3, 3), step=0.1)]


def test_a_body_spans_the_crack_between_two_steps(sweep):
    scene = FLOOR | {"Low": box((3, 5), (0, 0.3), (0, 6)), "High": box((5.1, 10), (0, 0.6), (0, 6))}
    assert sweep(scene, (1, 0, 1), (9, 0.6, 5)) == []


@pytest.mark.parametrize("seed", range(12))
def test_no_false_alarm_among_crossing_ramps_and_stairs(seed):
    generator, parts = np.random.default_rng(seed), [plane((-6, 6), 0, (-6, 6))]
    for turn, x, z, rise in generator.uniform((0, -4, -4, 0.12), (360, 4, 4, 0.35), (4, 4)):
        stairs = [box((0.3 * step, 0.3 * step + 0.3), (0, rise * (step + 1)), (0, 2)) for step in range(5)]
        ramp = block(profile([(0, 0), (3, 8 * rise)], (0, 2)), 0)
        parts += [
            Placement(turn, (x, 0, z)).to_world(np.concatenate(stairs)),
            Placement(-turn, (z, 0, x)).to_world(ramp),
        ]
    level = soup_level(np.concatenate(parts))
    mesh, sweeper = nb.bake(level, PERSON), Sweeper(level, PERSON)
    middles = mesh.triangles().mean(axis=1)
    ends = generator.choice(middles[mesh.islands_at(middles) == 0], (2, 4))
    assert [sweeper.collisions(path, Body(0.3, 1.8, 0.4)) for path in mesh.find_paths(*ends)] == [[]] * 4


def test_a_link_is_not_swept_but_the_walk_after_it_is(sweep):
    scene = FLOOR | {"Wall": box((4, 4.2), (0, 3), (0, 6)), "Kerb": box((7, 10), (0, 0.3), (0, 6))}
    found = sweep(scene, (1, 0, 3), (9, 0.3, 3), link=[(3, 0, 3), (5, 0, 3)], step=0.1)
    assert [each[2] for each in found] == [{"Kerb"}]


@pytest.mark.parametrize("solid", [True, False])
@pytest.mark.parametrize(
    ("make", "start", "goal", "agent", "step"),
    [
        (cases.stairs, (1, 0, 1), (8, 1.8, 3), PERSON, 0.18),
        (cases.kerb, (1, 0, 1), (9, 0.35, 5), nb.Agent(0.3, 1.8, 0.35), 0.35),
        (cases.hump, (2, 0, 1), (16, 0, 3), PERSON, 0),
        (cases.spiral, (4, 0, -2), (2, 3, 0.1), PERSON, 0.4),
        (cases.bridge, (16, 0, 8), (16, 3, 8), PERSON, 0.4),
        (lambda solid: cases.planks(solid=solid), (1, 0, 1), (10, 0, 3), PERSON, 0),
        (lambda solid: cases.lintel(1.8, solid), (1, 0, 1), (9, 0, 1), PERSON, 0),
        (lambda solid: cases.steep_ramp(45, solid), (1, 0, 1), (12, 5, 3), nb.Agent(0.3, 1.8, 0.1), 0),
    ],
    ids=["stairs", "kerb", "hump", "spiral", "bridge", "planks", "lintel", "steep"],
)
def test_no_false_alarm(sweep, make, start, goal, agent, step, solid):
    assert sweep(make(solid), start, goal, agent, step=step) == []
    assert sweep(make(solid), goal, start, agent, step=step) == []


def test_real_levels_stop_a_wider_body_but_not_the_agent(shared):
    folder, stopped = shared / "data" / "levels", 0
    for name, entry in json.loads((folder / "levels.json").read_text()).items():
        level, agent = nb.load_level(folder / name, entry["up"], entry["scale"]), nb.Agent(**entry["agent"])
        mesh, sweeper, body = (
            nb.bake(level, agent),
            Sweeper(level, agent),
            Body(agent.radius, agent.height, agent.climb),
        )
        paths = [mesh.find_path(start, mesh.random_points(1, 1, start)[0]) for start in mesh.random_points(4)]
        assert [sweeper.collisions(path, body) for path in paths] == [[]] * 4, name
        found = sweeper.collisions(
            next((path for path in paths if len(path.points) > 2), paths[0]), body._replace(radius=1.3 * agent.radius)
        )
        assert all(math.isfinite(each.measured) and np.isfinite(each.at).all() for each in found)
        stopped += bool(found)
    assert stopped >= 4


@pytest.mark.parametrize("under", [{}, {"Cellar": plane((0, 10), -0.3, (0, 6))}])
def test_a_crack_that_max_gap_bridges(under):
    placement = Placement.random(2)
    floors = [plane((0, 5), 0, (0, 6)), plane((5.42, 10), 0.1, (0, 6)), *under.values()]
    level = soup_level(placement.to_world(np.concatenate(floors)))
    path = nb.bake(level, WIDE, max_gap=0.44).find_path(*placement.to_world([(2, 0, 2), (8, 0.1, 4)]))
    assert path.complete
    assert Sweeper(level, WIDE).collisions(path, Body(0.5, 1.8, 0.1)) == []


WIDE_CRACK = {
    "Near": plane((0, 4), 0, (0, 4)),
    "Far": plane((4.59, 12), 0.3, (0, 4)),
    "Under": plane((3, 6), -1, (0, 4)),
}
CLIFF = {"Cliff": profile([(0, 0), *((4 + n / 20, n / 16) for n in range(17)), (12, 1)], (0, 4))}
ACROSS, ACROSS_SCAN = ((2, 0, 1), (10, 0, 3)), ((0.6, 0, 0.4), (2.4, 0, 0.4))
POST = {"Post": box((1.4, 1.6), (0, 1.2), (0, 0.6))}
CLIMBER = replace(VACUUM, climb=0.11)
REAL_GROUND = {
    "bevelled sill": (bevelled_sill(0.2, 50), PERSON, {}, ACROSS, {}, set()),
    "ridge as high as the climb": (bevelled_sill(0.4, 60, 0), PERSON, {}, ACROSS, {}, set()),
    "blurred stairs": (blurred_stairs(), ROBOT, {}, ((0.4, 0, 0.2), (2.6, 0.68, 0.8)), {}, set()),
    "wide crack": (WIDE_CRACK, PERSON, {"max_gap": 0.6}, ((2, 0, 1), (10, 0.3, 3)), {}, set()),
    "cliff": (CLIFF, replace(PERSON, slope=60), {}, ((2, 0, 1), (10, 1, 3)), {"slope": 45}, {"step"}),
    "rough corner": (real_ground.FLOOR | POST, VACUUM, SCAN, ACROSS_SCAN, {}, set()),
    "rough wall": (real_ground.FLOOR | POST, VACUUM, SCAN, ACROSS_SCAN, {"radius": 0.22}, {"wall"}),
    "rough step": (kerb(0.1), CLIMBER, SCAN, ((0.6, 0, 0.4), (2.4, 0.1, 1)), {}, set()),
    "rough kerb": (kerb(0.1), CLIMBER, SCAN, ((0.6, 0, 0.4), (2.4, 0.1, 1)), {"step": 0.03}, {"step"}),
}  # fmt: skip


@pytest.mark.parametrize("placement", [Placement.random(2)])
@pytest.mark.parametrize("case", REAL_GROUND)
def test_real_ground(case, placement):
    """`changes` are to the body, or to the slope that the sweep takes for the agent's."""
    scene, agent, keywords, ends, changes, causes = REAL_GROUND[case]
    level = named_level(scanned(scene) if keywords is SCAN else scene, placement)
    path = nb.bake(level, agent, **keywords).find_path(*placement.to_world(ends))
    assert path.complete
    sweeper = Sweeper(
        level, replace(agent, slope=changes.get("slope", agent.slope)), roughness=keywords.get("roughness", 0)
    )
    body = Body(changes.get("radius", agent.radius), agent.height, changes.get("step", agent.climb))
    assert {each.cause for each in sweeper.collisions(path, body)} == causes
