"""`navbake check`, where the level is a grid."""

from pathlib import Path

import pytest

import navbake as nb

ROWS = ["....@....", "....@....", ".........", "....@....", "....@..@@", "....@..@."]
"""Two rooms with a door in row 2, and a cell that is walled in."""
ACROSS = "from = [1, 2]\nto = [7, 0, 1]\n"
DOOR = "[obstacles.door]\nbox = { center = [4, 0, 2], half_extents = [0.3, 1, 0.3] }\n"


@pytest.fixture
def project(navbake):
    Path("town.map").write_text("type octile\nheight 6\nwidth 9\nmap\n" + "\n".join(ROWS) + "\n")

    def write(check, more="", source="town.map"):
        Path("navbake.toml").write_text(f"[level]\nsources = '{source}'\n{more}\n[checks.it]\n{check}")

    return write


def reasons():
    return [reason for result in nb.check().results for reason in result.reasons]


@pytest.mark.parametrize(
    ("check", "more", "cause", "expected"),
    [
        (ACROSS, DOOR, "obstacle", "door, covers the cell in row 2, column 4"),
        ("from = [1, 2]\nto = [8, 5]", "", "wall", "Open 1 cell"),
        ("from = [1, 2]\nto = [80, 5]", "", "out_of_bounds", "outside the grid"),
        ("from = [-9, 2]\nto = [8, 5]\nreachable = false", "", "out_of_bounds", "outside the grid"),
        ("at = [[0, 0], [4, 1]]", "", "wall", "row 1, column 4 is closed"),
        ("at = [3, 0]", "[agents.cart]\nradius = 0.6", "narrow", "0.5 from a closed cell"),
        ("at = [0, 0]\nwalkable = false", "", "walkable", "island 0"),
        ("from = [1, 2]\nto = [8.6, 0]\nsnap = 0.01", "", "snap", "raise snap"),
        ("max.islands = 1", "", "statistic", "islands is 2"),
        (ACROSS + "max_length = 10", "[grid]\ncell_size = 0.5\norigin = [40, 0]", "out_of_bounds", "39.75"),
    ],
)
def test_a_failure_is_reported_in_cells(project, check, more, cause, expected):
    project(check, more)
    [reason] = reasons()
    assert (reason.cause, expected in str(reason)) == (cause, True), str(reason)


def test_a_gap_that_is_too_narrow(project):
    project(ACROSS, "[agents.cart]\nradius = 0.7\n[agents.person]\nradius = 0.4")
    [reason] = reasons()
    assert (reason.cause, reason.measured, reason.limit) == ("narrow", pytest.approx(1, rel=0.01), 1.4)
    assert reason.at == pytest.approx((4, 0, 2), abs=1)


def test_the_way_through_counts_links(project):
    project("from = [1, 2]\nto = [8, 5]", DOOR + "[links.hop]\nstart = [3, 0, 0]\nend = [5, 0, 0]")
    assert [reason.cause for reason in reasons()] == ["wall"]


def test_a_saved_grid_is_checked_and_goes_stale(navbake, project):
    project("up_to_date = true", DOOR)
    assert (navbake("bake").status, navbake("check").status) == (0, 0)
    project("up_to_date = true", DOOR + "[grid]\ncosts = { '.' = 2 }")
    assert "cost or terrain is different" in navbake("check").out
    project(ACROSS + "disable = 'door'", source="town.nav")
    assert navbake("check").status == 0
    project("up_to_date = true", source="town.nav")
    assert "against itself" in navbake("check").refusal


@pytest.mark.parametrize(
    ("check", "more", "expected"),
    [
        (ACROSS + "body = true", "", "no triangles"),
        (ACROSS + "avoid = 'swmp'", "", "'swmp' in avoid"),
        (ACROSS, "[agents.cart]\nclimb = 1", "line 4"),
        (ACROSS, "[bake]\ncell_size = 1", "Move it to [grid]"),
        (ACROSS, "[grid]\ndiagonl = 'never'", "Did you mean 'diagonal'?"),
        (ACROSS, "[grid]\ndiagonal = 3", "diagonal is 3"),
    ],
)
def test_bad_input(navbake, project, check, more, expected):
    project(check, more)
    assert expected in navbake("check").refusal


def test_a_finished_mesh_is_no_level(navbake, project, corner):
    project(ACROSS, source=corner)
    assert "finished mesh" in navbake("check").refusal
