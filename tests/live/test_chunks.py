"""A world is baked in chunks, and streamed."""

import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import navbake as nb
from fixtures.scene import obj_text
from fixtures.shapes import box, plane
from navbake.baker.chunks import bake as chunk_bake
from navbake.level import load_level
from navbake.loading.saved_stats import saved_stats
from tests.interrupts import interrupts, on_another_thread
from tests.live.worlds import PLANK, assert_same_ground, gorge, named_level, same_polygons, village, village_objects

WEST, EAST = (2, 0, 5), (118, 0, 5)
ROAD = {f"road{x}": plane((x, x + 20), 0, (0, 10)) for x in range(0, 120, 20)}


def files_of(objects, folder):
    for name, triangles in objects.items():
        (folder / f"{name}.obj").write_text(obj_text({name: triangles}))
    return [folder / f"{name}.obj" for name in objects]


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def road(tmp_path):
    return nb.bake_chunks(named_level(ROAD), None, tmp_path / "road", chunk_size=32)


@pytest.mark.parametrize("seed", range(5))
def test_any_cut_gives_the_ground_of_one_bake(seed, tmp_path):
    level = village(seed, up="yz"[seed % 2])
    options = [{}, {}, {"seeds": [(-2, 0, -2)]}, {"min_island_area": 20}, {"bounds": [(1, -1, 2.5), (33, 9, 40)]}][seed]
    files = nb.bake_chunks(level, None, tmp_path, chunk_size=np.random.default_rng(seed).uniform(6, 40), **options)
    world, expected = nb.load(tmp_path), nb.bake(level, **options)
    assert_same_ground(world, expected)
    assert (world.settings, world.source_hash) == (expected.settings, expected.source_hash)
    assert world.stats().dropped_area == pytest.approx(expected.stats().dropped_area, rel=0.01)
    assert vars(saved_stats(tmp_path)) == vars(world.stats())
    if not options:
        assert_same_ground(nb.merge(map(nb.load, files)), expected)


def test_the_index_has_the_stats_of_a_small_world_and_a_large_one_is_never_loaded(tmp_path, monkeypatch):
    level, options = named_level(gorge()), {"jumps": nb.Jumps(gap=5), "areas": {"east": 3}}
    nb.bake_chunks(level, None, tmp_path, 32, **options)
    stats = nb.load(tmp_path).stats()
    assert min(stats.jumps, len(stats.areas)) > 0
    assert vars(saved_stats(tmp_path)) == vars(stats)
    monkeypatch.setattr(chunk_bake, "_MOST_MEASURED_BYTES", 1000)
    monkeypatch.setattr("navbake.baker.chunks.ground.read_chunk", lambda *_: pytest.fail("A chunk was loaded."))
    nb.bake_chunks(level, None, tmp_path, 32, **options)
    assert saved_stats(tmp_path) is None


def test_many_files_give_the_world_of_one_level(tmp_path):
    sources = files_of(village_objects(3), tmp_path)
    nb.bake_chunks(sources, None, tmp_path / "world", chunk_size=16, areas={"ramp": 3}, workers=2)
    world, expected = nb.load(tmp_path / "world"), nb.bake(sources, areas={"ramp": 3})
    assert_same_ground(world, expected)
    assert (world.source_hash, list(world.areas)) == (expected.source_hash, ["ramp"])


def test_a_chunk_reads_only_the_files_that_touch_it(tmp_path, monkeypatch):
    counts, read = [], load_level.LevelFiles.read
    monkeypatch.setattr(load_level.LevelFiles, "read", lambda files: counts.append(len(files.paths)) or read(files))
    nb.bake_chunks(files_of(ROAD, tmp_path), None, tmp_path / "world", chunk_size=16)
    assert max(counts) == 2
    assert nb.load(tmp_path / "world").find_path(WEST, EAST).length == pytest.approx(116)


def test_other_processes_write_the_same_files(tmp_path):
    sources = files_of(ROAD, tmp_path)
    nb.bake_chunks(sources, None, tmp_path / "here", chunk_size=32, workers=1)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        nb.bake_chunks(sources, None, tmp_path / "there", chunk_size=32, executor=pool)
    assert contents(tmp_path / "here") == contents(tmp_path / "there")


def test_a_stopped_bake_resumes(road, tmp_path, monkeypatch):
    def stop(done, _):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        nb.bake_chunks(named_level(ROAD), None, tmp_path / "again", chunk_size=32, progress=stop, workers=1)
    with pytest.raises(nb.FileError, match="did not end"):
        nb.load(tmp_path / "again")
    baked, bake_chunk = [], chunk_bake.bake_chunk
    monkeypatch.setattr(chunk_bake, "bake_chunk", lambda job, cache: baked.append(job.key) or bake_chunk(job, cache))
    nb.bake_chunks(named_level(ROAD), None, tmp_path / "again", chunk_size=32)
    assert len(baked) == len(road) - 2
    assert contents(tmp_path / "again") == contents(tmp_path / "road")


def test_an_edit_bakes_only_its_chunks_again(tmp_path, monkeypatch):
    sources, folder = files_of(ROAD, tmp_path), tmp_path / "world"
    nb.bake_chunks(sources, None, folder, chunk_size=32)
    (folder / "notes.txt").write_text("mine")
    baked, bake_chunk = [], chunk_bake.bake_chunk
    monkeypatch.setattr(chunk_bake, "bake_chunk", lambda job, cache: baked.append(job.key) or bake_chunk(job, cache))
    files = nb.bake_chunks(sources[:-1], None, folder, chunk_size=32)
    assert sorted(baked) == [(0, 2), (0, 3)]  # The file beside the lost one lies in both.
    assert set(folder.iterdir()) == {*files, folder / "notes.txt", folder / "world.navindex"}
    assert nb.load(folder).source_hash == nb.load_level(sources[:-1]).source_hash()


def test_chunks_come_and_go_round_the_players(road):
    world = nb.load(road[0].parent, stream=True)
    assert (world.stats().area, world.find_path(WEST, EAST).status) == (0, "off_surface")
    gate = world.add_obstacle(nb.Box((100, 1, 5), (0.5, 1, 6)))
    world.add_link((98, 0, 5), (102, 0, 5), name="vent")
    world.keep_loaded(WEST, 10)
    assert list(world.islands_at([WEST, EAST])) == [0, -1]
    revision = world.revision
    world.keep_loaded([WEST, (3, 0, 5)], 10)
    assert world.revision == revision
    world.keep_loaded([WEST, EAST], 50)
    path = world.find_path(WEST, EAST)
    assert (path.length, len(path.links)) == (pytest.approx(116), 1)
    copied = pickle.loads(pickle.dumps(world))
    world.keep_loaded([EAST], 0)
    assert not path.valid
    assert list(world.islands_at([WEST, EAST])) == [-1, 0]
    world.keep_loaded([], 0)
    world.keep_loaded([WEST], np.inf)
    assert same_polygons(world, copied)
    assert not world.reachable(WEST, EAST, avoid="vent")
    gate.remove()
    assert same_polygons(world, nb.load(road[0].parent))


def test_a_crowd_walks_on_as_chunks_arrive(road):
    world = nb.load(road[0].parent, stream=True)
    world.keep_loaded(WEST, 15)
    crowd = nb.Crowd(world)
    crowd.set_targets(crowd.add([WEST]), EAST)
    for _ in range(500):
        world.keep_loaded(crowd.positions, 15)
        crowd.step(0.1)
    assert crowd.positions[0] == pytest.approx(EAST, abs=0.5)


def test_the_loaded_ground_is_saved_as_one_mesh(road, tmp_path):
    world = nb.load(road[0].parent, stream=True)
    with pytest.raises(nb.MeshError, match="keep_loaded"):
        world.save(tmp_path / "part.nav")
    world.keep_loaded(WEST, 30)
    world.save(tmp_path / "part.nav")
    assert same_polygons(nb.load(tmp_path / "part.nav"), world)


@pytest.mark.parametrize("fault", ["Cannot read", "damaged", "another bake"])
def test_a_bad_chunk_leaves_the_world_as_it_was(road, tmp_path, fault):
    world, whole = nb.load(road[0].parent, stream=True), road[-1].read_bytes()
    world.keep_loaded(WEST, 10)
    before = pickle.loads(pickle.dumps(world))
    road[-1].unlink()
    if fault == "damaged":
        road[-1].write_bytes(whole[:300] + bytes([whole[300] ^ 1]) + whole[301:])
    elif fault == "another bake":
        shutil.copy(nb.bake_chunks(named_level(ROAD), nb.Agent(height=1), tmp_path / "other", 32)[-1], road[-1])
    for call in (lambda: world.keep_loaded(EAST, 40), lambda: nb.load(road[0].parent)):
        with pytest.raises(nb.FileError, match=fault) as caught:
            call()
        assert road[-1].name in str(caught.value)
    assert saved_stats(road[0].parent) is None
    assert same_polygons(world, before)
    assert world.revision == 1
    road[-1].write_bytes(whole)
    world.keep_loaded(EAST, 40)
    assert world.reachable(EAST, (90, 0, 5))


def test_an_interrupt_leaves_the_old_chunks_or_the_new(road):
    world = nb.load(road[0].parent, stream=True)
    world.keep_loaded(WEST, 0)
    for _ in interrupts(lambda: world.keep_loaded(EAST, 0), 53):
        assert on_another_thread(lambda: sorted(world.islands_at([WEST, EAST]))) == [-1, 0]
        world.keep_loaded(WEST, 0)


def test_geometry_on_an_unloaded_chunk_comes_back_with_it(tmp_path):
    level = named_level(gorge() | {"shed": box((30, 33), (0, 3), (1, 3))})
    nb.bake_chunks(level, None, tmp_path, chunk_size=16, live=True)
    world, expected = nb.load(tmp_path, stream=True), nb.bake(level, live=True)
    world.keep_loaded(WEST, 0)
    for mesh in (world, expected):
        mesh.select_geometry("Wall*").remove()
        mesh.add_geometry(PLANK)
    assert list(world.islands_at([(9.5, 0, 5), (22, 0, 5)])) == [0, -1]
    world.keep_loaded([], 0)
    world.keep_loaded(WEST, 100)
    assert same_polygons(world, expected)
    assert same_polygons(pickle.loads(pickle.dumps(world)), expected)


def test_errors_name_their_cause(road, tmp_path):
    level = named_level(ROAD)
    for call, error, cause in [
        (lambda: nb.bake_chunks(level, None, tmp_path, chunk_size=0.1), nb.SettingsError, "from 2 to"),
        (lambda: nb.bake_chunks(level, None, road[0]), nb.FileError, "Name a folder"),
        (lambda: nb.bake_chunks(level, None, tmp_path, cellsize=1), TypeError, "cellsize"),
        (lambda: nb.bake_chunks(level, None, tmp_path, live=True, seeds=[WEST]), nb.SettingsError, "cannot have seeds"),
        (lambda: nb.bake_chunks(level, None, tmp_path / "a", seeds=[(0, 0, 99)]), nb.BakeError, "No seed"),
        (lambda: nb.bake_chunks(level, nb.Agent(radius=9), tmp_path), nb.BakeError, "no walkable ground"),
        (
            lambda: nb.bake_chunks(files_of(ROAD, tmp_path), None, tmp_path, areas={"rod*": 2}),
            nb.SettingsError,
            "road0",
        ),
        (lambda: nb.load(tmp_path), nb.FileError, "no chunks"),
        (lambda: nb.load(road[0], stream=True), nb.SettingsError, "folder of chunks"),
        (lambda: nb.load(road[0]).keep_loaded(WEST, 1), nb.SettingsError, "bake_chunks"),
        (lambda: nb.load(road[0].parent).keep_loaded(WEST, -1), nb.QueryError, "distance"),
        (lambda: nb.load(road[0].parent).add_geometry(PLANK), nb.SettingsError, "live=True"),
    ]:
        with pytest.raises(error, match=cause):
            call()


def test_a_solid_may_be_split_among_files(tmp_path):
    block = box((8, 22), (0, 5), (1, 9))
    is_end = (block[..., 0] == 22).all(axis=1)
    sources = files_of({"floor": plane((0, 40), 0.1, (0, 10)), "block": block[~is_end], "end": block[is_end]}, tmp_path)
    nb.bake_chunks(sources, None, tmp_path / "world", chunk_size=16)
    assert nb.load(tmp_path / "world").islands_at([(10, 0.1, 5)]) == -1


def test_an_agent_waits_where_its_chunk_was(road):
    world = nb.load(road[0].parent)
    crowd = nb.Crowd(world)
    crowd.set_targets(crowd.add([WEST, EAST]), [(12, 0, 5), (114, 0, 5)])
    for loaded in ([WEST], [], [WEST, EAST]):
        world.keep_loaded(loaded, 5)
        for _ in range(60):
            crowd.step(0.1)
    assert crowd.positions == pytest.approx(np.array([(12, 0, 5), (114, 0, 5)]), abs=0.5)
