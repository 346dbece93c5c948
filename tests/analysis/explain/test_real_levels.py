import pytest

import navbake as nb
from benchmarks.explain import neighbours, opens
from benchmarks.levels import in_folder


@pytest.mark.parametrize("name", ["nav_test.obj", "gdquest_terrain.glb"])
def test_neighbouring_islands_get_advice_that_joins_them(shared, name):
    ((_, level, agent),) = in_folder(shared / "data/levels", name)
    mesh = nb.bake(level, agent)
    pairs = neighbours(mesh, 3)
    assert len(pairs) == 3
    for ends in pairs:
        answer = nb.explain(level, agent, *ends)
        assert answer.cause != "none"
        assert mesh.closest_point(answer.at).distance < 2 * agent.height
        assert opens(level, agent, ends, answer.settings) if answer.settings else "add a link" in answer.advice
