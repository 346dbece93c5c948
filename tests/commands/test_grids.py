"""`path` and `closest` on a grid."""

import pytest

from tests.grid.grids import drawn


@pytest.fixture
def cells(tmp_path):
    drawn(".......", ".......", "###.###", ".......", ".......", terrain={"bog": True}).save(tmp_path / "cells.nav")
    return "cells.nav"


def test_pairs_are_answered_in_pairs(navbake, cells):
    assert navbake("path", cells, "--from", "0,0", "--to", "6,1", "--json").document["points"] == [[0, 0], [6, 1]]
    assert navbake("path", cells, "--from", "0,0,0", "--to", "6,0,1").out.split()[-2:] == ["0,0,0", "6,0,1"]
    assert navbake("closest", cells, "--to", "-2,1").out == "-0.5,1 is 1.5 away, on island 0\n"


def test_method_radius_and_terrain(navbake, cells):
    def path(*flags):
        return navbake("path", cells, "--from", "0,0", "--to", "6,4", *flags)

    assert path("--method", "astar", "--cost", "bog=2", "--json").document["cost"] == pytest.approx(12 + 4 * 2**0.5)
    assert [path("--radius", radius).status for radius in (0.5, 0.6)] == [0, 1]
    assert "fits nowhere" in path("--radius", 3).out
    assert "radius is -1" in path("--radius", -1).refusal


def test_a_mesh_takes_no_method_and_no_pairs(navbake, corner):
    assert "for grids" in navbake("path", corner, "--from", "0,0,0", "--to", "0,0,0", "--method", "theta").refusal
    assert "three numbers" in navbake("closest", corner, "--to", "1,2").refusal
