"""Raw spans, against each triangle clipped to each cell."""

import numpy as np
import pytest

import navbake as nb
from navbake.baker.config import FLAT, ROUNDING, make_bake_config, with_tile_size
from navbake.baker.heightfield.bands import BAND_BITS, count_by_band
from navbake.baker.heightfield.rasterize import rasterize
from navbake.baker.input.faces import DEGENERATE, WALKABLE, WALL, classify_triangles, corners_of
from navbake.geometry.clip_numpy import clip_triangles
from navbake.settings import BakeSettings

CONFIG = with_tile_size(make_bake_config(nb.Agent(), BakeSettings(cell_size=0.25, cell_height=0.01)), 2)
UNBOUNDED = np.array([[-np.inf] * 3, [np.inf] * 3])


def random_faces(seed):
    """Some are vertical, some level along one axis, and some have an edge along one. Many leave the grid."""
    dice = np.random.default_rng(seed)
    corners = dice.uniform(0, CONFIG.width, (240, 1, 3)) + dice.normal(0, 1, (240, 3, 3)) * dice.choice(
        [0.3, 2, 9], (240, 1, 1)
    )
    corners[:40, 2, :2] = corners[:40, 0, :2]
    corners[40:60, :, 1] = corners[40:60, :1, 1]
    corners[60:80, :, 2] = 0.4 * corners[60:80, :, 0]
    corners[80:100, :, 2] = -0.7 * corners[80:100, :, 1]
    corners[100:120, 1, 0] = corners[100:120, 0, 0] + dice.choice([0, 1e-13], 20)
    corners[120:140, 1, 1] = corners[120:140, 0, 1]
    return walkable_faces(corners)


def faces_on_cell_sides(seed):
    """Corners and edges lie on the sides of cells, or a rounding error away. Some faces reach very far."""
    dice = np.random.default_rng(seed)
    corners = (dice.integers(0, 2 * CONFIG.width, (240, 1, 3)) + dice.integers(-6, 7, (240, 3, 3))) / 2
    corners[:60, 1, 1] = corners[:60, 0, 1]
    corners[30:90, 2, :2] = corners[30:90, 0, :2]
    corners[::8, 2, :2] += 1e5 * dice.integers(-1, 2, (30, 2))
    return walkable_faces(corners + dice.choice([0, 1e-14, 1e-12], (240, 1, 1)) * dice.normal(size=corners.shape))


def walkable_faces(corners):
    faces = classify_triangles(corners.reshape(-1, 3), np.arange(720, dtype=np.int32).reshape(-1, 3), CONFIG, True)
    faces = faces[faces["kind"] != DEGENERATE]
    faces["kind"] = WALKABLE  # So none is left out.
    return faces


def clipped_ranges(faces, pad):
    """The lowest and highest point of each face in each cell, grown by `pad`, as (2, columns, faces)."""
    corners, ranges = corners_of(faces), no_ranges(faces)
    x, y = corners[..., 0], corners[..., 1]
    for column, (row, cell) in enumerate(np.ndindex(CONFIG.width, CONFIG.width)):
        depths = np.array([x - cell, cell + 1 - x, y - row, row + 1 - y]) + pad
        pieces, source = clip_triangles(corners, depths, 1e-12)
        np.minimum.at(ranges[0, column], source, pieces[..., 2].min(axis=1))
        np.maximum.at(ranges[1, column], source, pieces[..., 2].max(axis=1))
    return ranges


def raw_ranges(heightfield):
    """The same, from the raw spans."""
    raw, ranges = heightfield.raw_spans, no_ranges(heightfield.faces)
    columns = np.repeat(np.arange(CONFIG.width**2), np.diff(heightfield.start[::2]))
    ranges[:, columns, raw["face"]] = raw["low"], raw["high"]
    assert np.isfinite(ranges[0]).sum() == len(raw)
    return ranges


def no_ranges(faces):
    return np.full((2, CONFIG.width**2, len(faces)), np.inf) * [[[1]], [[-1]]]


@pytest.mark.parametrize("seed", range(3))
def test_a_raw_span_is_the_height_range_of_its_face_in_its_cell(seed):
    faces = random_faces(seed)
    heightfield = rasterize(faces, UNBOUNDED, CONFIG)
    found, expected = raw_ranges(heightfield), clipped_ranges(faces, 0)
    touched = np.isfinite(expected[0])
    assert np.array_equal(np.isfinite(found[0]), touched)
    (low, high), errors = found[:, touched], np.abs(found[:, touched] - expected[:, touched])
    assert (errors < np.where(high - low < FLAT, FLAT, 1e-7)).all()
    for column in np.split(heightfield.raw_spans["high"], heightfield.start[2:-1:2]):
        assert (np.diff(column) <= 0).all()


@pytest.mark.parametrize("seed", range(3))
def test_a_face_on_the_side_of_a_cell_is_at_most_a_rounding_error_off(seed):
    faces = faces_on_cell_sides(seed)
    found = raw_ranges(rasterize(faces, UNBOUNDED, CONFIG))
    for inner, outer in (clipped_ranges(faces, -ROUNDING), found), (found, clipped_ranges(faces, ROUNDING)):
        assert (outer[0] <= inner[0] + FLAT).all()
        assert (outer[1] >= inner[1] - FLAT).all()


@pytest.mark.parametrize("make_faces", [random_faces, faces_on_cell_sides])
@pytest.mark.parametrize("seed", range(3))
def test_no_face_exceeds_the_bounds_that_buffers_and_searches_rely_on(make_faces, seed):
    for face in make_faces(seed).reshape(-1, 1):
        heightfield, bands = rasterize(face, UNBOUNDED, CONFIG), count_by_band(face, UNBOUNDED, CONFIG)
        raw, by_row = heightfield.raw_spans, np.diff(heightfield.start[:: 2 * CONFIG.width])
        assert heightfield.walkable_count == len(raw) <= bands.most_in_all
        assert np.bincount(np.arange(CONFIG.width) >> BAND_BITS, by_row).max() <= bands.most_in_band
        if face["facing"]:  # A bake has no walkable face that is vertical.
            assert (raw["high"] - raw["low"] <= heightfield.thickness + ROUNDING).all()


@pytest.mark.parametrize("seed", range(3))
def test_only_what_is_far_from_the_box_or_from_any_ground_is_left_out(seed):
    faces = random_faces(seed)
    low, high = raw_ranges(rasterize(faces, UNBOUNDED, CONFIG))
    is_wall = np.arange(len(faces)) % 8 > 0
    faces["kind"][is_wall] = WALL
    box = np.array([(CONFIG.border + 2.5, -40, 0), (40, CONFIG.width - CONFIG.border - 3.5, 0)])
    found = raw_ranges(rasterize(faces, box, CONFIG))
    rows, cells = np.divmod(np.arange(CONFIG.width**2), CONFIG.width)
    is_near, is_kept = ((cells >= 2) & (rows < CONFIG.width - 3))[:, None], np.isfinite(found[0])
    ground_low, ground_high = low[:, None, ~is_wall], high[:, None, ~is_wall]
    may_block = ((high[..., None] >= ground_low) & (low[..., None] <= ground_high + CONFIG.height)).any(axis=2)
    assert (is_near & may_block & is_wall).sum() > 100
    assert is_kept[is_near & may_block].all()
    assert not (is_kept & ~is_near).any()
    assert np.allclose(found[:, is_kept], (low[is_kept], high[is_kept]), rtol=0, atol=FLAT)
