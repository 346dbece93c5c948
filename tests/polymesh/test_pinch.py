"""A point where two islands touch stands on both, for every query."""

import itertools
import math

import numpy as np
import pytest

import navbake as nb
from fixtures.placement import Placement
from tests.meshes import mesh_of, rectangle


@pytest.mark.parametrize("feature", [None, "link", "area", "avoid"])
@pytest.mark.parametrize("turn", [0, 29, 200])
def test_paths_reachability_and_fields_agree(turn, feature):
    place = Placement(turn=turn).to_world
    squares = [rectangle(0, 0, 4, 4), rectangle(4, 4, 8, 8), rectangle(10, 0, 14, 4)]
    mesh = mesh_of([place(square) for square in squares[:: 1 if turn < 100 else -1]])
    pinch, west, east, apart = place(np.array([(4.0, 0, 4), (1, 0, 1), (7, 0, 7), (12, 0, 2)]))
    if feature == "link":
        mesh.add_link(east, apart)
    elif feature:
        mesh.add_area(nb.Cylinder(apart - (0, 1, 0), 1, 2), 2, "mud")
    keywords = {"avoid": {"mud"}} if feature == "avoid" else {}
    cases = [(pinch, west, math.hypot(3, 3)), (pinch, east, math.hypot(3, 3)), (west, east, math.inf)]
    if feature == "link":
        cases.append((pinch, apart, math.hypot(3, 3) + math.hypot(5, 5)))
    for (*ends, cost), order, metric in itertools.product(cases, (1, -1), ("plan", "ground")):
        start, goal = ends[::order]
        for goals in (goal, [(99, 0, 99), goal]):
            path, field = (
                mesh.find_path(start, goals, metric=metric, **keywords),
                mesh.flow_field(goals, metric=metric, **keywords),
            )
            assert path.complete == mesh.reachable(start, goals, **keywords) == (cost < math.inf)
            assert [path.cost if path.complete else math.inf, field.costs(start)] == pytest.approx([cost] * 2)
