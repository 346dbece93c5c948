"""Eroded ground, against shapely's buffer, and tile by tile against all at once."""

import numpy as np
import pytest
import shapely

import navbake as nb
from fixtures.builds import random_build
from fixtures.scene import soup_level
from fixtures.shapes import box, plane, profile, slab
from navbake.geometry.arcs import ARC_VERTEX_RADIUS
from navbake.polymesh.erosion.erode import eroded
from navbake.polymesh.ground import TiledGround
from navbake.polymesh.seams import loosened, seam_limits
from navbake.surface.backend import backend_of


def outline(data):
    rings = np.split(data.vertices[data.corner_vertex, :2], data.corner_start[1:-1])
    return shapely.union_all(list(map(shapely.Polygon, rings)))


def erode(mesh, depth):
    backend = backend_of(mesh)
    result = nb.NavMesh(eroded(backend.ground, depth, backend.config).data, up="z", agent=mesh.agent, settings=None)
    result.validate()
    return result


def yard(seed):
    rng = np.random.default_rng(seed)
    blocks = [plane((0, 30), 0, (0, 30))]
    for x, z, width, depth, angle in rng.uniform((2, 2, 0.1, 0.1, 0), (28, 28, 4, 2, np.pi), (14, 5)):
        turn = [(np.cos(angle), 0, np.sin(angle)), (0, 1, 0), (-np.sin(angle), 0, np.cos(angle))]
        blocks.append(box((-width, width), (0, 3), (-depth, depth)) @ turn + (x, 0, z))
    return soup_level(np.concatenate(blocks))


ON_THE_FLOOR = ((-9, -1, -9), (39, 1, 39))


@pytest.mark.parametrize(("seed", "radius", "depth"), [(0, 0.3, 0.01), (1, 0.3, 0.6), (2, 0, 0.5), (3, 0.2, 2.5)])
def test_it_is_the_buffer_but_for_the_round_corners(seed, radius, depth):
    mesh = nb.bake(yard(seed), nb.Agent(radius=radius), bounds=ON_THE_FLOOR)
    whole, wide = outline(backend_of(mesh).ground.data), erode(mesh, depth)
    left = outline(backend_of(wide).ground.data)
    assert left.difference(whole.buffer(-depth, quad_segs=64)).area < 1e-5
    assert whole.buffer(-depth * ARC_VERTEX_RADIUS - 1e-4, quad_segs=64).difference(left).area < 1e-5
    if radius:
        assert len(wide.polygons) < 1.2 * len(mesh.polygons)


def test_a_wall_takes_no_ground_from_the_floor_that_a_ramp_beside_it_leads_to():
    ramp, deck = slab(profile([(2, 0), (12, 4)], (1, 4)), 0.1), box((12, 22), (3.9, 4), (-6, 6))
    level = soup_level(np.concatenate([plane((0, 30), 0, (0, 12)), ramp, deck]))
    wide = erode(nb.bake(level, nb.Agent(radius=0.2)), 2.0)
    assert wide.closest_point((17, -1, 4)).distance < 1e-6  # Straight over the strip along the floor's long edge.


@pytest.mark.filterwarnings("ignore::navbake.errors.NavbakeWarning")
@pytest.mark.parametrize("seed", range(24))
def test_stairs_and_the_like_keep_their_heights(seed):
    build = random_build(seed)
    mesh = nb.bake(soup_level(build.triangles), build.agent, **build.options)
    points = erode(mesh, 0.1).triangles()
    points = points[shapely.area(shapely.polygons(points[..., :2])) > 1e-8].mean(axis=1)[:, [0, 2, 1]] * (1, 1, -1)
    assert np.abs(mesh.closest_points(points) - points).max() < 1e-4
    assert mesh.wall_distances(points).min() > 0.1


def test_tiles_give_the_ground_of_the_whole_and_only_those_near_a_change_are_eroded_again():
    level, agent, tiles = yard(5), nb.Agent(radius=0.3), {}
    for row, column in np.ndindex(2, 5):
        mesh = nb.bake(level, agent, bounds=((6 * column, -1, 15 * row), (6 * column + 6, 1, 15 * row + 15)))
        data = backend_of(mesh).ground.data
        tiles[-row, column] = loosened(data, np.zeros(len(data.corner_vertex), bool))
    config = backend_of(mesh).config
    full = TiledGround(tiles, seam_limits(agent, mesh.settings), 64.0, True)
    part = full.with_tiles({(0, 0): None})
    first = eroded(part, 0.5, config)
    second = eroded(full, 0.5, config, (part, first))
    assert second.tiles[0, 4] is first.tiles[0, 4]
    for source, result in (part, first), (full, second), (part, eroded(part, 0.5, config, (full, second))):
        tiled = nb.NavMesh(result.data, up="z", agent=agent, settings=None)
        whole = erode(nb.NavMesh(source.data, up="z", agent=agent, settings=None), 0.5)
        tiled.validate()
        assert tiled.stats().island_areas == pytest.approx(whole.stats().island_areas, abs=1e-3)
