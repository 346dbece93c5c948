"""No point is joined to the mesh by a snap through a wall, in `check` or in `explain`."""

import numpy as np
import pytest

import navbake as nb
from fixtures.placement import Placement
from fixtures.scene import obj_text
from fixtures.shapes import box, plane, upright

FLOOR = {"Floor": plane((0, 8), 0, (0, 6))}
ROOM = (1, 0, 3)
WALLS = {
    "solid": box((7.1, 7.2), (0, 3), (0, 6)),
    "no thickness": upright((7.2, 0), (7.2, 6), (0, 3)),
    "facing in": upright((7.2, 6), (7.2, 0), (0, 3)),
    "counter": box((7.1, 7.2), (0, 0.6), (0, 6)),
    "off the floor": box((7.1, 7.2), (0.7, 3), (0, 6)),
}


def judged(folder, scene, point, placement, more=""):
    """Whether each of six checks finds a way to the point, and `explain`'s answers to it and from it."""
    (folder / "level.obj").write_text(obj_text({name: placement.to_world(each) for name, each in scene.items()}))
    room, point = placement.to_world([ROOM, point]).tolist()
    routes = [f"from = {a}\nto = {b}\n" for a, b in ((room, point), (point, room))]
    checks = [*routes, f"{routes[0]}body = true\nmax_length = 50", f"at = {point}\nsnap = 0.9"]
    checks += [f"{route}reachable = false" for route in routes]
    file = folder / "navbake.toml"
    head = f'[level]\nsources = ["level.obj"]\n{more}\n[agents.person]\nradius = 0.45\nheight = 1.8\nclimb = 0.4\n'
    file.write_text(head + "".join(f"[checks.c{n}]\n{check}\n" for n, check in enumerate(checks)))
    found = [result.passed != (row >= 4) for row, result in enumerate(nb.check(file).results)]
    return found, [nb.explain(file, None, *ends) for ends in ((room, point), (point, room))]


@pytest.mark.parametrize("wall", WALLS)
def test_a_closet_with_no_door(tmp_path, wall):
    found, answers = judged(tmp_path, FLOOR | {"Wall": WALLS[wall]}, (7.4, 0, 3), Placement.random(len(wall)))
    assert found == [False] * 6
    assert [(each.cause, each.objects, each.settings) for each in answers] == [("wall", ("Wall",), {})] * 2


def test_a_closet_behind_a_shut_door(tmp_path):
    door = "[obstacles.door]\nbox = { center = [7.15, 1, 3], half_extents = [0.05, 1, 3] }"
    found, answers = judged(tmp_path, FLOOR, (7.4, 0, 3), Placement(), door)
    assert found == [False] * 6
    assert answers[0].objects == ("door",)


CORNER = {"Wall": upright((5, 0), (5, 6), (0, 3)), "Side": upright((0, 5), (5, 5), (0, 3))}
OPEN = {
    "by a wall": ({"Wall": WALLS["solid"]}, (7.05, 0, 3)),
    "on a wall": ({"Wall": WALLS["solid"]}, (7.1, 1.2, 3)),
    "in a corner, nearer to the next room's ground": (CORNER, (4.97, 0, 4.97)),
    "in a niche": ({str(z): box((6, 8), (0, 3), z) for z in ((0, 2.6), (3.4, 6))}, (6.5, 0, 3)),
    "on a counter": ({"Counter": box((6, 6.6), (0, 1.1), (0, 6))}, (6.2, 1.1, 3)),
    "in a chest": ({"Chest": box((6, 6.6), (0, 0.7), (2.5, 3.5))}, (6.2, 0.3, 3)),
    "under a shelf": ({"Shelf": box((6, 8), (1.4, 1.5), (0, 6))}, (6.2, 0, 3)),
}


@pytest.mark.parametrize("case", OPEN)
def test_a_point_on_the_open_side_snaps(tmp_path, case):
    scene, point = OPEN[case]
    found, answers = judged(tmp_path, FLOOR | scene, point, Placement.random(len(case)))
    assert np.delete(found, 3).all()  # That check's snap reaches less far down.
    assert [each.cause for each in answers] == ["none"] * 2
