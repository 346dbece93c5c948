import subprocess
import sys

import pytest

import navbake as nb
from fixtures import cases
from fixtures.scene import obj_text
from fixtures.shapes import box
from navbake.analysis.explain.near_misses import near_misses
from tests.analysis.explain.questions import WIDE, exactly, named_level, partition
from tests.cases.baked import placements

ROOMS = (
    {"Floor": box((0, 40), (-0.2, 0), (0, 10)), "Stage": box((36, 40), (0, 0.5), (0, 10))}
    | partition("A", 16, 10, (2, 0.6), (7, 0.95))
    | partition("B", 27, 10, (4, 2, 1.7))
)


@pytest.mark.parametrize("placement", placements(1))
def test_they_come_by_the_ground_that_they_cut_off(placement):
    level = named_level(ROOMS, placement)
    mesh = nb.bake(level, WIDE)
    misses = near_misses(level, mesh)
    found = [(miss.cause, miss.measured) for miss in misses]
    assert found == [("narrow", exactly(0.95)), ("headroom", exactly(1.7)), ("step", exactly(0.5))]
    assert [miss.area for miss in misses] == pytest.approx([9.8 * 9, 7.9 * 9, 3 * 9], rel=0.01)
    assert [mesh.islands_at([miss.start, miss.goal]).tolist() for miss in misses] == [[0, 1], [1, 2], [2, 3]]


@pytest.mark.parametrize("scene", [cases.closed_box(), cases.thin_wall(), cases.doorway(0.4), cases.doorway(1.1)])
def test_what_is_far_from_open_or_open_is_none(scene):
    level = named_level(scene)
    assert near_misses(level, nb.bake(level, WIDE)) == []


def test_a_link_or_a_shut_door_is_on_purpose():
    level = named_level(cases.doorway(0.96))
    mesh = nb.bake(level, WIDE)
    assert len(near_misses(level, mesh)) == 1
    mesh.add_link((4, 0, 1), (6, 0, 1))
    assert near_misses(level, mesh) == []
    level = named_level(cases.doorway(2))
    mesh = nb.bake(level, WIDE)
    mesh.add_obstacle(nb.Box((5, 1, 3), (0.1, 1, 1)))
    assert near_misses(level, mesh) == []


def test_they_need_no_library_and_only_kernels_that_the_second_process_compiles(tmp_path):
    (tmp_path / "rooms.obj").write_text(obj_text(ROOMS))
    script = """
import gc, sys, numba
from navbake.commands.main import main
def loaded():
    kernels = [each for each in gc.get_objects() if isinstance(each, numba.core.dispatcher.Dispatcher)]
    return {f"{each} {signature}" for each in kernels for signature in each.signatures}
def libraries():
    return {name for name in sys.modules if name.startswith(("scipy", "trimesh", "shapely"))}
main([*sys.argv[1:], "--no-near-misses"])
before = libraries()
from navbake.precompile.late_stages import LATE_STAGES
for stage in LATE_STAGES:
    stage()
before |= loaded()
main(sys.argv[1:])
print("new:", sorted((loaded() | libraries()) - before))
"""
    words = ["bake", tmp_path / "rooms.obj", "-o", tmp_path / "rooms.nav"]
    out = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True, check=True).stdout
    assert out.count("Near misses") == 1
    assert out.endswith("new: []\n")
