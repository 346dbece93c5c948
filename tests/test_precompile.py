import navbake as nb
from navbake.analysis.explain import cross_section as section
from navbake.analysis.explain import crossings, width
from navbake.analysis.explain import ledge_edges as footing
from navbake.baker import detail_mesh as ground
from navbake.baker.contours import edges as outline
from navbake.baker.contours import trace
from navbake.baker.erosion import affected_spans as reach
from navbake.baker.erosion import erode
from navbake.commands import parallel_compile as head_start
from navbake.geometry import aabb as boxes
from navbake.geometry import hertel_mehlhorn as convex
from navbake.geometry import simplify, triangulate
from navbake.geometry import vectors_numpy as flat
from navbake.jit import cache
from navbake.polymesh.validate import overlaps
from navbake.precompile.late_stages import rehearse_last_stages


def test_it_compiles_the_very_kernels_that_a_bake_calls():
    rehearse_last_stages()
    nb.explain("fixtures/demo.obj", nb.Agent(radius=0.8), (2, 0, 2), (18, 1.5, 6))
    for kernel in (
        reach._flood_runs,
        erode._cut_cells,
        outline._outline,
        trace._trace,
        ground._lay,
        simplify.simplify,
        triangulate._triangulate,
        convex._list_polygons,
        overlaps._first_fault,
        boxes._fit,
        boxes._list_within,
        boxes._list_pairs,
        crossings._rate_feet,
        flat._fill_heights,
        footing._list_covers,
        section._cut,
        width._list_spans,
    ):
        assert len(kernel.signatures) == 1, kernel


def test_a_second_process_starts_only_on_an_empty_cache(monkeypatch, tmp_path):
    nb.bake("fixtures/demo.obj")
    started, start = [], head_start._start
    monkeypatch.setattr(head_start, "_start", lambda: started.append(start()) or started[-1])
    monkeypatch.setattr("navbake.support.threads.usable_cores", lambda: 2)
    with head_start.head_start():
        assert not started
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    with head_start.head_start():
        assert started[0].wait(300) == 0
