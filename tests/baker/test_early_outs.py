"""The work that the baker skips must never have mattered."""

import numpy as np
import pytest
import shapely

import navbake as nb
from fixtures.placement import Placement
from fixtures.scene import soup_level
from fixtures.shapes import box, plane
from navbake.baker import tile
from tests.baker.yards import ground_xy, pillar, random_yard, sheet

PERSON = nb.Agent(0.3, 1.8, 0.4)
CELL_SIZES = [None, 0.19, 0.13, 0.1, 0.055]
CENTRES = np.random.default_rng(0).uniform(-0.5, 0.5, (100, 2)) + 3.0 * np.mgrid[:10, :10].reshape(2, -1).T
"""At every offset from the cells, and in several tiles."""


def disc(centre, radius):
    return shapely.Point(centre).buffer(radius, 6)


def pedestal(centre):
    return pillar(disc(centre, 0.34))


def well(centre):
    """Its floor goes on under its wall, so the cells round it are blocked, not missing."""
    return np.concatenate([sheet(disc(centre, 0.6), 1.0), pillar(disc(centre, 0.5) - disc(centre, 0.34), 4.0)])


@pytest.mark.parametrize("cell_size", CELL_SIZES)
@pytest.mark.parametrize("platform", [pedestal, well])
def test_a_platform_that_only_just_holds_a_body_is_not_narrow(platform, cell_size):
    mesh = nb.bake(soup_level(np.concatenate([platform(centre) for centre in CENTRES])), PERSON, cell_size=cell_size)
    middles = np.insert(CENTRES, 1, 1.0, axis=1)
    assert (mesh.islands_at(middles, snap=0.01) >= 0).all()


@pytest.mark.parametrize("cell_size", CELL_SIZES)
def test_a_plank_with_no_landing_is_not_narrow(cell_size):
    for placement in [Placement(), Placement(45), *map(Placement.random, range(6))]:
        plank = placement.to_world(plane((-20, 20), 0, (-0.312, 0.312)))
        mesh = nb.bake(soup_level(plank), PERSON, cell_size=cell_size)
        assert mesh.reachable(*placement.to_world([(-19.5, 0, 0), (19.5, 0, 0)]))


def test_narrow_spans_get_no_boundary_segments(monkeypatch):
    counts, merge = [], tile.merge_segments
    monkeypatch.setattr(tile, "merge_segments", lambda found, *rest: counts.append(len(found)) or merge(found, *rest))
    floor, beams = plane((-4, 4), 0, (-4, 4)), [box((-4, 4), (3, 3.2), (z, z + 0.4)) for z in range(-4, 4)]
    for parts in [floor], [floor, *beams]:
        nb.bake(soup_level(np.concatenate(parts)), PERSON)
    assert len(counts) == 2
    assert counts[0] == counts[1] > 0


@pytest.mark.parametrize("bottom", [-30, 0, 0.39])
def test_a_solid_buries_a_floor_however_far_off_its_faces_are(bottom):
    mesh = nb.bake(soup_level(np.concatenate([plane((0, 20), 0, (0, 20)), box((5, 15), (bottom, 50), (5, 15))])))
    assert (mesh.islands_at([(10, 0, 10), (2, 0, 2), (10, 50, 10)]) >= 0).tolist() == [False, True, True]


@pytest.mark.parametrize(("radius", "cell_size"), [(0.5, None), (0.6, 0.11)])
@pytest.mark.parametrize("seed", range(4))
def test_what_lies_beyond_the_bounds_still_erodes(seed, radius, cell_size):
    triangles, free = random_yard(seed)
    (west, south), (east, north) = np.random.default_rng(seed).uniform([[2], [20]], [[12], [34]], (2, 2))
    bounds, window = ((west, -1, south), (east, 2, north)), shapely.box(west, south, east, north)
    plan = ground_xy(nb.bake(soup_level(triangles), nb.Agent(radius=radius), cell_size=cell_size, bounds=bounds))
    assert window.contains(plan)
    assert plan.distance(free.boundary) >= 0.999 * radius
    assert ((free.buffer(-1.07 * radius, quad_segs=32) & window.buffer(-0.03 * radius)) - plan).area < 1e-6


def test_a_tile_is_only_read(monkeypatch):
    """An executor may hand it over in memory that cannot be written, which a kernel would not notice."""
    unchanged = []

    def watched(given):
        before, baked = given.faces.tobytes(), tile.bake_tile(given)
        unchanged.append(given.faces.tobytes() == before)
        return baked

    monkeypatch.setattr("navbake.baker.tiling.schedule.bake_tile", watched)
    nb.bake(soup_level(random_yard(0)[0]))
    assert set(unchanged) == {True}
