import navbake as nb
from navbake.baker import ground
from navbake.baker.rehearsal import rehearse_last_stages
from navbake.commands import head_start
from navbake.geometry import convex, simplify, triangulate
from navbake.jit import cache
from navbake.mesh.checks import overlaps


def test_it_compiles_the_very_kernels_that_a_bake_calls():
    rehearse_last_stages()
    nb.bake("fixtures/demo.obj")
    for kernel in (
        ground._lay,
        simplify.simplify,
        triangulate._triangulate,
        convex._list_polygons,
        overlaps._first_fault,
    ):
        assert len(kernel.signatures) == 1, kernel


def test_a_second_process_starts_only_on_an_empty_cache(monkeypatch, tmp_path):
    nb.bake("fixtures/demo.obj")
    started, start = [], head_start._start
    monkeypatch.setattr(head_start, "_start", lambda: started.append(start()) or started[-1])
    monkeypatch.setattr("navbake.mesh.routing.batches.usable_cores", lambda: 2)
    with head_start.head_start():
        assert not started
    monkeypatch.setattr(cache, "cache_folder", lambda: tmp_path)
    with head_start.head_start():
        assert started[0].wait(300) == 0
