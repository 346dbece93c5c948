"""`navbake check`, and `nb.check`."""

import os
from pathlib import Path

import pytest

import navbake as nb
from fixtures import cases
from fixtures.shapes import box

HEAD = """
[level]
sources = ["level.obj"]
[agents.person]
radius = 0.3
height = 1.8
"""
TANK = "[agents.tank]\nradius = 0.7\n"
DOOR = "[obstacles.door]\nbox = { center = [5, 1, 3], half_extents = [0.1, 1, 0.6] }\n"
MANY = "from = [[1, 0, 3], [2, 0, 3]]\nto = [[9, 0, 3], [4, 0, 3]]\n"
ACROSS = "from = [1, 0, 3]\nto = [9, 0, 3]\n"


@pytest.fixture
def project(navbake, write_level):
    """Writes a navbake.toml for a doorway 1 wide, with one check."""
    write_level("level.obj", cases.doorway(1))

    def write(check, more="", name="it"):
        Path("navbake.toml").write_text(f"{HEAD}{more}\n[checks.{name}]\n{check}", encoding="utf-8")

    return write


def causes():
    results = nb.check().results
    assert results
    return [reason.cause for result in results for reason in result.reasons]


@pytest.mark.parametrize(
    ("check", "more", "expected"),
    [
        (ACROSS, "", []),
        (ACROSS, TANK, ["narrow"]),
        (MANY, DOOR, []),
        (MANY + "require = 'all'", "", []),
        (MANY + "require = 'all'", DOOR, ["obstacle"] * 2),
        (MANY + "max_length = 2.5", "", ["too_long"]),
        (MANY + "require = 'all'\nmax_length = 7.5", "", ["too_long"]),
        (MANY + "reachable = false", DOOR, ["reachable"] * 2),
        ("from = [[1, 0, 3], [7, 0, 3]]\nto = [[9, 0, 3], [8, 0, 1]]", DOOR, ["obstacle"]),
        ("from = [[1, 0, 3], [2, 0, 3]]\nto = [[9, 0, 3], [8, 0, 1]]\nreachable = false", DOOR, []),
        (ACROSS + "agents = 'person'", "[agents.other]\n[checks.b]\nmin.area = 1", []),
        (ACROSS + "max_length = 8", "", []),
        (ACROSS + "max_length = 7.9", "", ["too_long"]),
        (ACROSS + "min_width = 0.95", "", []),
        (ACROSS + "min_width = 1.05", "", ["too_narrow"]),
        (ACROSS + "min_width = 0.1", "", []),
        (ACROSS + "body = true", "", []),
        (ACROSS + "body = { radius = 0.55 }", "", ["narrow"]),
        (ACROSS + "body = { height = 2.3 }", "", ["headroom"]),
        (ACROSS, DOOR, ["obstacle"]),
        (ACROSS + "disable = 'door'\n[checks.shut_again]\nreachable = false\n" + ACROSS, DOOR, []),
        (ACROSS + "avoid = 'hop'", DOOR + "[links.hop]\nstart = [3, 0, 3]\nend = [7, 0, 3]", ["avoided"]),
        (ACROSS + "reachable = false", "", ["reachable"]),
        (ACROSS + "reachable = false", DOOR, []),
        ("from = [1, 0, 30]\nto = [9, 0, 3]\nreachable = false", DOOR, ["no_ground"]),
        ("from = [1, 0, 3]\nto = [90, 0, 3]\nreachable = false", DOOR, ["out_of_bounds"]),
        ("from = [1, 0, 3]\nto = [5, 3, 1]\nreachable = false", "", []),
        ("from = [1, 0, 3]\nto = [9.9, 0, 3]\nsnap = 0.01", "", ["snap"]),
        ("from = [1, 0, 3]\nto = [9, 2.5, 3]\nreachable = false", "", ["no_ground"]),
        ("from = [1, 0, 3]\nto = [9, -0.8, 3]\nreachable = false", "", ["no_ground"]),
        ("at = [[5, 0, 1], [50, 0, 1]]\nwalkable = false", "", ["out_of_bounds"]),
        ("at = [[1, 0, 1], [5, 1, 3]]", "", []),
        ("at = [4.8, 0, 1]\nsnap = 0.5", "", []),
        ("at = [[5, 0, 1], [4.8, 0, 1], [1, 9, 1]]\nwalkable = false", "", []),
        ("at = [[5, 0, 1], [1, 0, 1]]\nwalkable = false", "", ["walkable"]),
        ("min = { area = 40, islands = 1 }\nmax = { islands = 1, unattached_links = 0 }", "", []),
        ("min = { area = 60, largest_island_share = 0.9 }\nmax = { islands = 1 }", DOOR, ["statistic"] * 3),
    ],
)
def test_each_assertion_passes_and_fails(project, check, more, expected):
    project(check, more)
    assert causes() == expected


@pytest.mark.parametrize(
    ("shape", "body", "cause", "measured"),
    [
        ("box = { center = [3, 1, 3.9], half_extents = [0.5, 1, 0.5] }", "radius = 0.45", "wall", 0.4),
        ("cylinder = { base = [3, 0, 2.1], radius = 0.5, height = 2 }", "radius = 0.45", "wall", 0.4),
        ("prism = { outline = [[2, 2], [3, 3], [2, 4]], bottom = 1.9, top = 3 }", "height = 2", "headroom", 1.9),
    ],
)
def test_a_body_runs_into_the_obstacles_that_are_on(project, shape, body, cause, measured):
    route = f"{ACROSS}body.{body}\n"
    project(
        f"{route}[checks.off]\n{route}disable = 'crate'\n[checks.own]\n{ACROSS}body = true",
        f"[obstacles.crate]\n{shape}",
    )
    on, off, own = nb.check().results
    [reason] = on.reasons
    assert (reason.cause, reason.objects, reason.measured) == (cause, ("crate",), pytest.approx(measured, rel=0.01))
    assert (off.passed, own.passed) == (True, True)


def test_an_unwalkable_deck_over_open_ground_is_out_of_reach(project, write_level):
    write_level("level.obj", cases.doorway(1) | {"Deck": box((6, 9), (2.5, 2.6), (1, 5))})
    project("from = [1, 0, 3]\nto = [7.5, 2.6, 3]\nreachable = false")
    Path("navbake.toml").write_text(Path("navbake.toml").read_text().replace("[level]", "[level]\nunwalkable = 'Deck'"))
    assert causes() == []


def test_a_point_beside_a_wall_is_not_walkable(project):
    project("at = [[1, 0, 1], [4.8, 0, 1]]")
    [reason] = nb.check().results[0].reasons
    assert reason.objects == ("Wall_A",)


def test_a_start_beyond_its_snap_proves_nothing(project):
    project("from = [0.1, 0, 3]\nto = [9, 0, 3]\nsnap = 0.01\nreachable = false")
    assert "proves nothing" in nb.check().failures[0].message


def test_a_sweep_in_centimetres_with_z_up(navbake, write_level):
    write_level(
        "z.obj", {name: each[..., [0, 2, 1]] * (100, -100, 100) for name, each in cases.ramp_to_platform(0.3).items()}
    )
    Path("navbake.toml").write_text(
        "level = { sources = 'z.obj', up = 'z' }\nagents.person = { radius = 30, height = 180, climb = 40 }\n"
        "checks.up = { from = [100, -500, 0], to = [1300, -500, 200], body = { step = 10 } }"
    )
    [reason] = nb.check().failures[0].reasons
    assert (reason.cause, reason.objects, reason.measured) == ("step", ("Ramp",), pytest.approx(30, rel=0.01))
    assert reason.at == pytest.approx((533, -500, 0), abs=5)


def test_text_json_and_status(navbake, project):
    project(ACROSS, TANK)
    text, outcome = navbake("check"), navbake("check", "navbake.toml", "--json")
    assert (text.status, outcome.status, outcome.document["passed"]) == (1, 1, False)
    assert [line[:16] for line in text.out.splitlines()] == [
        "ok    person: it",
        "FAIL  tank: it: ",
        "        Too narr",
        "1 of 2 checks fa",
    ]
    [reason] = outcome.document["results"][1]["reasons"]
    assert (reason["measured"], reason["limit"]) == pytest.approx((1, 1.4), rel=0.01)
    assert sorted(reason["objects"]) == ["Wall_A", "Wall_B"]
    assert navbake("check", "--agent", "person").status == 0
    assert sorted(os.listdir()) == ["level.obj", "navbake.toml"]


def test_junit_whatever_the_names(navbake, project, optional):
    junit = optional("junitparser")
    project(ACROSS, TANK, name=r'"<a href=\"x\">&]]> \u0000\u001b\uffff é"')
    outcome = navbake("check", "--junit", "out.xml")
    assert (outcome.status, "\x1b" in outcome.out) == (1, False)
    document = junit.JUnitXml.fromfile("out.xml")
    (passed,), (failed,) = document
    assert (document.tests, document.failures, [suite.name for suite in document]) == (2, 1, ["person", "tank"])
    assert (passed.is_passed, failed.name) == (True, r'<a href="x">&]]> \x00\x1b\uffff é')
    assert (failed.result[0].type, "Wall_A" in failed.result[0].message) == ("narrow", True)


@pytest.mark.parametrize("name", ["navbake.toml", "level.obj", "tank.nav", "no/such.xml"])
def test_junit_overwrites_no_input(navbake, project, name):
    project(ACROSS, TANK)
    navbake("bake")
    assert name in navbake("check", "--agent", "person", "--junit", name).refusal


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("climb = 0.2", "climb was 0.5, and is 0.2"),
        ("cell_size = 0.1", "cell_size was 0.15"),
        (DOOR + "enabled = false", "'door' was added"),
        ("[areas.mud]\nfaces = 'Floor'", "'mud' was added"),
        ("[links.hop]\nstart = [1, 0, 1]\nend = [2, 0, 2]", "'hop' was added"),
    ],
)
def test_a_stale_file_is_reported_and_left_alone(navbake, project, more, expected):
    project("up_to_date = true")
    assert causes() == ["missing"]
    navbake("bake")
    assert causes() == []
    before = Path("person.nav").read_bytes()
    project("up_to_date = true", more)
    outcome = navbake("check")
    assert (outcome.status, expected in outcome.out, Path("person.nav").read_bytes()) == (1, True, before)


def test_an_edit_to_the_level_makes_it_stale_but_a_reordering_does_not(navbake, project, write_level):
    project("up_to_date = true", "[areas.all]\nfaces = '*'")
    navbake("bake")
    write_level("level.obj", dict(reversed(cases.doorway(1).items())))
    assert causes() == []
    write_level("level.obj", cases.doorway(1) | {"Lamp": box((1, 1.1), (2.5, 2.6), (1, 1.1))})
    assert "level has changed" in navbake("check").out


def test_a_split_within_the_drift_is_reported(navbake, project):
    project("baseline = 'person.nav'\nmax_drift = 0.1")
    navbake("bake")
    project("baseline = 'person.nav'\nmax_drift = 0.1", DOOR)
    [result] = nb.check().results
    assert (result.passed, "An island split" in result.message) == (True, True)


def test_drift(navbake, project, write_level):
    project("baseline = '{agent}.nav'\nmax_drift = 0.1")
    assert "person.nav" in navbake("check").refusal
    navbake("bake")
    area = nb.load("person.nav").stats().area
    write_level("level.obj", cases.doorway(1) | {"Pillar": box((2, 2.2), (0, 3), (2, 2.2))})
    assert causes() == []
    project("baseline = '{agent}.nav'")
    [reason] = nb.check().failures[0].reasons
    assert reason.measured == pytest.approx((0.04 + 0.8 * 0.3 + 0.283) / area, rel=0.03)
    assert reason.at == pytest.approx((2.1, 0, 2.1), abs=0.4)


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ("", "asserts nothing"),
        ("up_to_date = false", "asserts nothing"),
        ("at = []", "has no point"),
        ("min = {}", "a table with some of the keys"),
        (ACROSS + "agents = []", "for no agent"),
        (ACROSS + "agents = ['persn']", "'persn'"),
        (ACROSS + "max_lenght = 3", "Did you mean 'max_length'?"),
        (ACROSS + "body = { climb = 3 }", "Did you mean 'step'?"),
        (ACROSS + "body = { radius = -1 }", "body.radius is -1"),
        (ACROSS + "at = [1, 0, 1]", "several kinds"),
        (ACROSS + "reachable = false\nbody = true", "must not exist"),
        (ACROSS + "avoid = 'mud'", "'mud' in avoid"),
        ("start = [1, 0, 3]", "Did you mean 'from'?"),
        ("from = [1, 0, 3]", "both from and to"),
        ("from = [1, 0, 3]\nto = [1e99, 0, 3]", "1e+99"),
        ("max = { island = 1 }", "Did you mean 'islands'?"),
        ("min.area = 2\nmax.area = 1", "can never pass"),
        ("max_drift = 0.1", "baseline"),
        ("at = [1, 3]", "only a grid"),
        ("baseline = 'a.nav'\nmax_drift = 5", "0.02 for 2%"),
    ],
)
def test_a_bad_check_is_refused(navbake, project, check, expected):
    project(check)
    assert expected in navbake("check").refusal


def test_no_checks_never_pass_in_silence(navbake, project):
    project(ACROSS + "agents = 'person'", TANK)
    assert "no checks for 'tank'" in navbake("check", "--agent", "tank").refusal
    assert "no checks for 'tank'" in navbake("check").err
    Path("navbake.toml").write_text(HEAD)
    assert "has no checks" in navbake("check").refusal
    assert "not a TOML file" in navbake("check", "level.obj").refusal


def test_a_check_of_many_routes_names_each_start_that_fails(project):
    project(MANY + "max_length = 2.5")
    (result,) = nb.check().results
    assert result.message == "Of the routes from 2 starts to 2 goals, 1 fails."
    assert result.reasons[0].problem.startswith("From (1, 0, 3): The route is 3 long.")
    for wrong in (MANY + "require = 'most'", MANY + "require = 'all'\nreachable = false", "from = []\nto = [1, 0, 1]"):
        project(wrong)
        with pytest.raises(nb.SettingsError, match=r"require|needs both"):
            nb.check()


def test_a_route_that_is_too_narrow_is_measured_at_its_narrowest(project):
    project(ACROSS + "min_width = 1.5")
    (reason,) = nb.check().results[0].reasons
    assert (reason.measured, reason.limit) == (pytest.approx(1, rel=0.01), 1.5)
    assert reason.at == pytest.approx((5, 0, 3), abs=0.1)


def test_routes_may_crouch_or_avoid_it(navbake, write_level):
    write_level("level.obj", cases.lintel(1.3))
    route = "from = [1, 0, 1]\nto = [9, 0, 1]\n"
    checks = f"[checks.under]\n{route}body = true\n[checks.upright]\n{route}avoid = 'crouch'\nreachable = false"
    Path("navbake.toml").write_text(f"{HEAD}crouch_height = 1\nmax_radius = 0.8\n{checks}")
    assert navbake("bake").status == 0
    assert nb.load("person.nav").settings.max_radius == 0.8
    assert [result.passed for result in nb.check().results] == [True, True]
    assert navbake("explain", "--from", "1,0,1", "--to", "9,0,1").status == 0
    assert "1.3" in navbake("explain", "--from", "1,0,1", "--to", "9,0,1", "--crouch-height", "1.5").out
