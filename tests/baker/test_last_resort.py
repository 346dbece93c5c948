"""No known level makes an invalid mesh, so these tests put faults into the baker."""

import numpy as np
import pytest

import navbake as nb
from fixtures.scene import soup_level
from fixtures.shapes import box, plane
from navbake.baker import tile
from navbake.geometry.contours import TangledContourError

FLOOR = plane((0, 10), 0, (0, 10))


def test_a_tangled_contour_is_traced_again(monkeypatch):
    failures, triangulate = [TangledContourError(0, 0)] * 2, tile.triangulate

    def flaky(*given):
        if failures:
            raise failures.pop()
        return triangulate(*given)

    monkeypatch.setattr(tile, "triangulate", flaky)
    assert nb.bake(soup_level(FLOOR)).stats().area == pytest.approx(81, abs=0.01)


def test_a_lasting_tangle_costs_the_cells_round_it_and_warns_from_the_cache_too(monkeypatch, tmp_path):
    trace = tile.trace_contours

    def tangled_at_a_corner(edges):
        """At (0.5, 0, 0.5)."""
        is_there = (np.abs(edges["x"] - 73.38) < 0.01) & (np.abs(edges["y"] - 69.41) < 0.01)
        if is_there.any():
            raise TangledContourError(73.38, 69.41)
        return trace(edges)

    monkeypatch.setattr(tile, "trace_contours", tangled_at_a_corner)
    for _ in range(2):
        with pytest.warns(nb.NavbakeWarning, match=r"invalid in 1 place.* of \(0\.5, 0, 0\.50\d\) is left out"):
            mesh = nb.bake(soup_level(FLOOR), tile_cache=tmp_path)
        assert 80.8 < mesh.stats().area < 80.99


def test_an_overlap_costs_only_the_ground_that_overlaps(monkeypatch):
    build = tile.build_detail_triangles

    def flattened(*given):
        start, triangles = build(*given)
        return start, triangles * (1, 1, 0)

    monkeypatch.setattr(tile, "build_detail_triangles", flattened)
    with pytest.warns(nb.NavbakeWarning, match=r"invalid.* of \(5, "):
        mesh = nb.bake(soup_level(np.concatenate([FLOOR, box((4.3, 5.7), (3, 3.1), (4.3, 5.7))])))
    mesh.validate()
    assert 80.5 < mesh.stats().area < 81


def test_a_fault_that_no_hole_cures_ends_in_an_error(monkeypatch):
    def broken(*_):
        raise TangledContourError(0, 0)

    monkeypatch.setattr(tile, "triangulate", broken)
    with pytest.raises(nb.BakeError, match="fault in navbake"):
        nb.bake(soup_level(FLOOR))
