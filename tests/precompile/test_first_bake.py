import subprocess
import sys

import navbake as nb
from navbake.analysis.explain import candidate_lines, cross_section, nearby_boundary, width
from navbake.baker.boundaries import cell_edges, merge, wall_edges
from navbake.baker.contours import edges, layers, trace
from navbake.baker.detail import triangles
from navbake.baker.erosion import affected_spans, erode
from navbake.geometry import aabb, hertel_mehlhorn, simplify, triangulate, vectors_numpy
from navbake.polymesh import seams
from navbake.polymesh.validate import overlaps
from navbake.precompile import first_bake
from navbake.precompile.late_stages import LATE_STAGES


def test_it_compiles_the_very_kernels_that_a_bake_calls():
    """In a fresh process, since in this one an earlier bake may have compiled them all."""
    script = "from tests.precompile.test_first_bake import precompile_and_bake; precompile_and_bake()"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def precompile_and_bake():
    for stage in LATE_STAGES:
        stage()
    assert_each_is_compiled_once()
    nb.explain("fixtures/demo.obj", nb.Agent(radius=0.8), (2, 0, 2), (18, 1.5, 6))
    assert_each_is_compiled_once()


def assert_each_is_compiled_once():
    for kernel in (
        wall_edges.find_walls,
        cell_edges.find_cell_edges,
        merge._merge,
        affected_spans._flood,
        erode._cut,
        edges._find_edges,
        layers._assign,
        trace._trace,
        seams._find_contacts,
        seams._weld,
        triangles._build,
        simplify.simplify,
        triangulate._triangulate,
        hertel_mehlhorn._list_polygons,
        overlaps._first_fault,
        aabb._fit,
        aabb._list_within,
        aabb._list_pairs,
        candidate_lines._closest_on_edges,
        vectors_numpy._fill_heights,
        nearby_boundary._list_ledges,
        nearby_boundary._list_walls,
        cross_section._intersect_planes,
        width._list_chords,
    ):
        assert len(kernel.signatures) == 1, kernel


def test_a_second_process_starts_only_on_an_empty_cache(monkeypatch, tmp_path):
    nb.bake("fixtures/demo.obj")
    monkeypatch.setattr(first_bake, "usable_cores", lambda: 2)
    with first_bake.compiling_in_parallel() as workers:
        assert workers is None
    monkeypatch.setattr("navbake.jit.kernel_folders", lambda module: [tmp_path])
    with first_bake.compiling_in_parallel() as workers:
        assert [process.wait(300) for process in workers._processes] == [0]
