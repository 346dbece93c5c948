import subprocess
import sys

import navbake as nb
from navbake.analysis.explain import candidate_lines, cross_section, nearby_boundary, width
from navbake.baker.contours import edges, trace
from navbake.baker.detail import triangles
from navbake.baker.erosion import affected_spans, capsules, erode
from navbake.commands import parallel_compile
from navbake.geometry import aabb, hertel_mehlhorn, simplify, triangulate, vectors_numpy
from navbake.jit import cache
from navbake.polymesh.validate import overlaps
from navbake.precompile.late_stages import compile_late_stages


def test_it_compiles_the_very_kernels_that_a_bake_calls():
    """In a fresh process, since in this one an earlier bake may have compiled them all."""
    script = "from tests.test_precompile import precompile_and_bake; precompile_and_bake()"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def precompile_and_bake():
    compile_late_stages()
    assert_each_is_compiled_once()
    nb.explain("fixtures/demo.obj", nb.Agent(radius=0.8), (2, 0, 2), (18, 1.5, 6))
    assert_each_is_compiled_once()


def assert_each_is_compiled_once():
    for kernel in (
        affected_spans._flood,
        capsules.make_capsules,
        erode._cut_cells,
        edges._find_edges,
        trace._trace,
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
    started, start = [], parallel_compile._start
    monkeypatch.setattr(parallel_compile, "_start", lambda: started.append(start()) or started[-1])
    monkeypatch.setattr("navbake.support.threads.usable_cores", lambda: 2)
    with parallel_compile.compiling_in_parallel():
        assert not started
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    with parallel_compile.compiling_in_parallel():
        assert started[0].wait(300) == 0
