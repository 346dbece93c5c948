"""The areas that paths and hits report, and the ground's normal."""

import itertools
import pickle

import numpy as np
import pytest
import shapely

import navbake as nb
from tests.meshes import mesh_of, rectangle
from tests.surface.scenes import KINDS, box, floor


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("cost", [1, 3])
def test_a_path_has_a_point_where_it_enters_or_leaves_an_area(kind, cost):
    surface = floor(kind, 20, 10)
    lake, deep = surface.add_area(box(4, -1, 12, 11), cost, "lake"), surface.add_area(box(8, -1, 14, 11), cost)
    surface.add_area(box(15, -1, 17, 11), enabled=False)
    path = surface.find_path((1, 0, 5.125), (19, 0, 5.125))
    lake.remove()
    stretches = [(areas, next(rows)[0]) for areas, rows in itertools.groupby(enumerate(path.areas), lambda row: row[1])]
    assert [areas for areas, _ in stretches] == [(), (lake,), (lake, deep), (deep,), ()]
    assert [path.points[first, 0] for _, first in stretches] == pytest.approx([1, 4, 8, 12, 14], abs=1e-5)
    assert len(path.areas) == len(path.points) - 1
    assert [len(areas) for areas in pickle.loads(pickle.dumps(path)).areas] == list(map(len, path.areas))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("costs", [(1, 1), (0.5, 2)])
def test_each_segment_lies_in_exactly_its_areas(kind, costs):
    rng, surface, outlines = np.random.default_rng(1), floor(kind, 20, 10, (9, 2, 10, 8)), {}
    for x, z in rng.integers((0, 0), (17, 8), (6, 2)).tolist():
        outlines[surface.add_area(box(x, z, x + 4, z + 3), rng.choice(costs))] = shapely.box(x, z, x + 4, z + 3)
    if costs != (1, 1):
        surface.add_link((8, 0, 5), (11, 0, 5))
    for path in surface.find_paths(*surface.random_points(120).reshape(2, -1, 3)):
        for segment, (areas, ends) in enumerate(zip(path.areas, itertools.pairwise(path.points[:, ::2]), strict=True)):
            line = shapely.LineString(ends)
            for area, outline in outlines.items():
                if area in areas:
                    assert outline.buffer(1e-4).covers(line)
                elif segment not in path.links:
                    assert not outline.buffer(-1e-4).intersects(line)


@pytest.mark.parametrize("kind", KINDS)
def test_a_hit_tells_its_areas(kind):
    surface = floor(kind, 20, 10)
    lake = surface.add_area(box(4, -1, 12, 11), tags="water")
    hit = surface.closest_point((5, 1, 5))
    assert (hit.areas, hit.normal.tolist(), surface.closest_point((1, 0, 5)).areas) == ((lake,), [0, 1, 0], ())
    assert pickle.loads(pickle.dumps(hit)).areas[0].tags == {"water"}


def test_a_hit_has_the_normal_of_the_slope():
    ramp = np.array(rectangle(0, 0, 4, 4, 0, 3), float)
    assert mesh_of([ramp]).closest_point((2, 2, 2)).normal == pytest.approx([-0.6, 0.8, 0])
    z_up = nb.NavMesh.from_polygons(ramp[:, [2, 0, 1]], [range(4)], up="z")
    assert z_up.closest_point((2, 2, 2)).normal == pytest.approx([0, -0.6, 0.8])
