"""Raw spans, against each triangle clipped to each cell."""

import numpy as np
import pytest

import navbake as nb
from navbake.baker.config import FLAT, make_bake_config, with_tile_size
from navbake.baker.heightfield.rasterize import rasterize
from navbake.baker.input.faces import DEGENERATE, WALKABLE, classify_triangles, corners_of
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
    faces = classify_triangles(corners.reshape(-1, 3), np.arange(720, dtype=np.int32).reshape(-1, 3), CONFIG, True)
    faces = faces[faces["kind"] != DEGENERATE]
    faces["kind"] = WALKABLE  # So none is left out.
    return faces


@pytest.mark.parametrize("seed", range(3))
def test_a_raw_span_is_the_height_range_of_its_face_in_its_cell(seed):
    faces = random_faces(seed)
    heightfield, corners = rasterize(faces, UNBOUNDED, CONFIG), corners_of(faces)
    x, y = corners[..., 0], corners[..., 1]
    for column, (row, cell) in enumerate(np.ndindex(CONFIG.width, CONFIG.width)):
        pieces, source = clip_triangles(corners, np.array([x - cell, cell + 1 - x, y - row, row + 1 - y]), 1e-12)
        found = heightfield.raw_spans[heightfield.start[2 * column] : heightfield.start[2 * column + 2]]
        assert sorted(found["face"]) == np.unique(source).tolist()
        assert (np.diff(found["high"]) <= 0).all()
        low, high = np.full(len(faces), np.inf), np.full(len(faces), -np.inf)
        np.minimum.at(low, source, pieces[..., 2].min(axis=1))
        np.maximum.at(high, source, pieces[..., 2].max(axis=1))
        slack = np.where(found["high"] - found["low"] < FLAT, FLAT, 1e-7)
        assert (np.abs(found["low"] - low[found["face"]]) < slack).all()
        assert (np.abs(found["high"] - high[found["face"]]) < slack).all()
