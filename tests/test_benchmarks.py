"""The tables of `make bench` survive what a folder of real levels may hold, and the benchmarks' checks can fail."""

import math
from functools import partial

import numpy as np
import pytest

import navbake as nb
from benchmarks import bakes, versus
from benchmarks.shortest import Streets, hulls_of, worst_excess
from benchmarks.town import town
from fixtures.scene import obj_text
from fixtures.shapes import box
from tests.baker.yards import ground_xy
from tests.visibility import shortest_length


def test_a_level_with_no_ground_is_left_out(tmp_path, monkeypatch, capsys):
    (tmp_path / "post.obj").write_text(obj_text({"Post": box((0, 0.1), (0, 2), (0, 0.1))}))
    monkeypatch.setattr(versus, "Recast", lambda folder: None)
    monkeypatch.setattr("sys.argv", ["versus", str(tmp_path)])
    versus.main()
    out, err = capsys.readouterr()
    assert "left out: The level has no walkable ground" in err
    assert versus.PATH in out


def test_the_mean_leaves_out_what_was_not_measured():
    rows = {"tiny": ((1, 2), (1, 0)), "small": ((4, 2), (2, 1)), "large": ((9, math.nan), (16, 2))}
    assert bakes.table(rows).endswith("| geometric mean | | 1.00 | | 4.00 |\n| worst | | 2.00 | | 8.00 |")


def test_the_cost_of_landmarks_is_told_for_each_level(monkeypatch):
    mesh = nb.bake(town(2))
    rows = {"small": versus.build_cost(mesh, "Landmarks")}
    monkeypatch.setattr(versus, "LazyTable", partial(versus.LazyTable, most_corners=10))
    rows["huge"] = versus.build_cost(mesh, "Landmarks")
    *_, small, huge = versus.build_table("Landmarks", rows).splitlines()
    assert 80 <= float(small.split("|")[-2]) <= 82
    assert huge.endswith("| none | none | none | none |")


def test_the_check_of_paths_across_a_town_agrees_with_brute_force_and_can_fail():
    mesh = nb.bake(town(2))
    starts, goals = np.array([[1.0, 0, 9], [1, 0, 3], [1, 0, 20]]), np.array([[39.0, 0, 12], [39, 0, 36], [39, 0, 20]])
    least = np.array([shortest_length(ground_xy(mesh), a[::2], b[::2]) for a, b in zip(starts, goals, strict=True)])
    streets = Streets(hulls_of(mesh))
    assert [streets.shortest(a, b, 100) for a, b in zip(starts, goals, strict=True)] == pytest.approx(least, abs=1e-9)
    assert worst_excess(mesh, starts, goals, mesh.find_paths(starts, goals).plan_lengths) < 1e-9
    assert worst_excess(mesh, starts, goals, np.add(least, (0, 0.001, 0))) == pytest.approx(0.001)
    assert worst_excess(mesh, starts, goals, np.add(least, (-0.001, 0, 0))) == math.inf
