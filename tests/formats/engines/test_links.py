"""Wide and generated links: the engines reach what navbake reaches, with tags banned and doors switched."""

import json

import numpy as np
import pytest

import navbake as nb
from fixtures.placement import Placement
from fixtures.shapes import box
from navbake.formats.engines.detour.unpack import unpack
from tests.formats.engines import scenes
from tests.formats.engines.expected import seeded_pairs, y_up
from tests.jumps.scenes import JUMPS, Jumping, chasm, clutter, ledge
from tests.meshes import mesh_of, rectangle

ENGINES = [("detour", "navmesh"), ("godot4", "tscn")]


def reached(consumers, consumer, mesh, path, pairs, **options):
    """Which pairs the engine joins, once that is found to be as in navbake."""
    theirs = consumers.ask(consumer, {path: y_up(pairs, mesh.up)})[0].reached
    assert theirs.tolist() == mesh.find_paths(pairs[:, 0], pairs[:, 1], **options).complete.tolist()
    return theirs


def ban(path, exported, tags):
    if path.suffix == ".navmesh":
        np.savetxt(f"{path}.flags", [(0, sum(exported.flags[tag] for tag in tags))], fmt="%d")
    else:
        path.with_suffix(".tscn.groups").write_text("".join(f"{tag} false\n" for tag in tags))


def switch(path, exported, closed):
    """Closes these doors in the engine, and opens the others."""
    if path.suffix == ".navmesh":
        rows = sorted(exported.switches, key=lambda row: row["name"] in closed)
        edits = [
            (reference, 0 if row["name"] in closed else flags)
            for row in rows
            for reference, flags in zip(row["polygons"], row["flags"], strict=True)
        ]
        np.savetxt(f"{path}.flags", edits, fmt="%d")
    else:
        lines = [f"{name} {str(name not in closed).lower()}\n" for name in sorted("ab", key=closed.__contains__)]
        path.with_suffix(".tscn.groups").write_text("".join(lines))


@pytest.mark.parametrize(
    ("consumer", "suffix", "options"), [*((*each, {}) for each in ENGINES), ("detour", "navmesh", {"tile_size": 6})]
)
def test_generated_links_in_clutter_with_each_tag_banned(consumers, tmp_path, consumer, suffix, options):
    consumers.need(consumer)
    mesh, path = Jumping(clutter(3), Placement.random(3)).mesh, tmp_path / f"a.{suffix}"
    scenes.carved(mesh, 1, 12)
    exported = scenes.exported(mesh, path, **options)
    assert all("heights are off" in note for note in exported.notes)
    points = np.array([mesh.random_points(1, 0, island=island)[0] for island in range(mesh.stats().islands)])
    points = points[mesh.wall_distances(points) > 0.02]
    pairs, counts = np.array([(a, b) for a in points for b in points]), []
    for tags in ([], ["drop"], ["jump"], ["climb"], ["drop", "jump", "climb"]):
        ban(path, exported, tags)
        counts.append(reached(consumers, consumer, mesh, path, pairs, avoid=tags).sum())
    assert len(pairs) > counts[0] > max(counts[1:]) >= min(counts[1:-1]) > counts[-1] == len(points)


@pytest.mark.parametrize(("consumer", "suffix"), ENGINES)
def test_generated_links_on_a_real_level(consumers, shared, tmp_path, consumer, suffix):
    consumers.need(consumer)
    mesh, path = nb.bake(*scenes.level(shared, "nav_test.obj"), jumps=JUMPS), tmp_path / f"a.{suffix}"
    scenes.export(mesh, path)
    pairs = seeded_pairs(mesh, 800)
    joined = reached(consumers, consumer, mesh, path, pairs)
    assert not joined.all()
    assert (joined & (mesh.islands_at(pairs[:, 0]) != mesh.islands_at(pairs[:, 1]))).sum() > 20


@pytest.mark.parametrize(("consumer", "suffix"), ENGINES)
@pytest.mark.parametrize("at_first", ["", "a", "ab"])
def test_doors_in_the_air_shut_and_open_a_jump(consumers, tmp_path, consumer, suffix, at_first):
    """The two leaves together close the chasm. They touch no ground."""
    consumers.need(consumer)
    mesh, path, pairs = Jumping(chasm(2)).mesh, tmp_path / f"a.{suffix}", np.array([[(-3, 0, 0), (6, 0, 0)]])
    for name, z in (("a", -2), ("b", 5)):
        mesh.add_obstacle(nb.Box((1, 1, z), (0.05, 4, 5 if name == "a" else 2)), name=name, enabled=name in at_first)
    exported = mesh.export(path)
    assert reached(consumers, consumer, mesh, path, pairs).all() == (at_first != "ab")
    for closed in ("", "a", "b", "ab"):
        switch(path, exported, closed)
        for name in "ab":
            mesh.obstacles[name].enabled = name in closed
        assert reached(consumers, consumer, mesh, path, pairs).all() == (closed != "ab")


@pytest.mark.parametrize(("x", "half"), [(7, 0.05), (7.5, 1.4)], ids=["snaps aside", "is loose"])
def test_a_link_that_ends_under_a_door(consumers, tmp_path, x, half):
    mesh = mesh_of([rectangle(0, 0, 4, 4), rectangle(6, 0, 12, 4)], nb.Agent(0.3, 1.8, 0.4))
    mesh.add_link((3, 0, 2), (7.1, 0, 2))
    door, path = mesh.add_obstacle(nb.Box((x, 1, 2), (half, 1, 3)), name="a"), tmp_path / "a.navmesh"
    exported, pairs = mesh.export(path), np.array([[(1, 0, 1), (11, 0, 1)]])
    assert reached(consumers, "detour", mesh, path, pairs).all() == (half < 1)
    switch(path, exported, "")
    door.enabled = False
    assert reached(consumers, "detour", mesh, path, pairs).all()


def test_a_wide_link_reaches_each_island_and_costs_little_detour(consumers, tmp_path):
    pads = [rectangle(6, 0, 8, 20), rectangle(6, 22, 8, 22.1), rectangle(6, 24, 8, 30)]
    mesh, path = mesh_of([rectangle(0, 0, 4, 30), *pads], nb.Agent(0.3, 1.8, 0.4)), tmp_path / "a.navmesh"
    mesh.add_link([(4, 0, 0), (4, 0, 30)], [(6, 0, 0), (6, 0, 30)], snap=0.01)
    mesh.export(path)
    pairs = np.array([[(3, 0, z), (7, 0, z)] for z in (*range(1, 20), 22.05, 25, 29)])
    answers = consumers.ask("detour", {path: pairs})[0]
    assert answers.reached.all()
    assert answers.plan_lengths.max() < 4 + 2 * 1.5 * 1.8
    assert len(nb.load(path).links.all()) == 8 + 1 + 3


def test_user_ids_lead_to_the_handles_and_to_the_json(tmp_path):
    mesh = Jumping(chasm(2) | {"step": box((-5, -4), (0, 1), (-4, 4))}).mesh
    mesh.add_link((-2, 0, 0), (6, 0, 0), tags="rope")
    flags, handles = mesh.export(tmp_path / "a.navmesh").flags, mesh.links.all()
    mesh.export(tmp_path / "a.json")
    documents = json.loads((tmp_path / "a.json").read_text())["links"]
    (tile,) = unpack((tmp_path / "a.navmesh").read_bytes()).tiles
    assert set(tile.connections["user"]) == set(range(len(handles))) == set(range(len(documents)))
    assert set(flags) == {"rope", "drop", "jump", "climb"}
    for connection in tile.connections:
        handle, document = handles[connection["user"]], documents[connection["user"]]
        assert tile.polygons["flags"][connection["polygon"]] == 1 | flags[min(handle.tags)]
        assert connection["ends"][:, :2] == pytest.approx(handle.segments[:, 0, :2], abs=0.01)
        assert [document["start"], document["end"]] == pytest.approx(handle.segments.mean(axis=1), abs=1e-6)


def test_json_has_what_is_open_and_gives_that_back(tmp_path):
    mesh = Jumping(ledge(3)).mesh
    mesh.add_link((-4, 0, 0), (-2, 0, 0), name="first")
    mesh.add_obstacle(nb.Box((0.4, 1, -3), (0.05, 0.5, 3)))
    mesh.export(tmp_path / "a.json", origin=(0, 1, 0))
    first, drop = json.loads((tmp_path / "a.json").read_text())["links"]
    assert (first["name"], drop["generated"], drop["max_radius"]) == ("first", True, 0.3)
    assert np.sort(np.array(drop["parts"])[..., 2].ravel())[[0, -1]] == pytest.approx([0.3, 3.7], abs=0.1)
    assert np.array(drop["trajectory"])[[0, -1]] == pytest.approx(np.array([drop["start"], drop["end"]]))
    assert (drop["start"][1], drop["end"][1]) == pytest.approx((-1, -4))
    ours, back = mesh.find_path((-1, 0, -3), (3, -3, -3)), nb.load(tmp_path / "a.json")
    assert back.find_path((-1, -1, -3), (3, -4, -3)).cost == pytest.approx(ours.cost)
    assert not back.find_path((-1, -1, -3), (3, -4, -3), avoid={"drop"}).complete


@pytest.mark.parametrize(("name", "options"), [("a.obj", {}), ("a.tres", {}), ("a.navmesh", {"habitat": True})])
def test_a_format_with_no_links_counts_the_generated_ones(tmp_path, name, options):
    mesh = Jumping(chasm(2)).mesh
    assert "leaves out 2 links (all generated)." in scenes.export(mesh, tmp_path / name, **options)[0]
    mesh.add_link((-4, 0, 0), (6, 0, 0), name="rope")
    assert "leaves out 3 links: 'rope' and 2 more (2 generated)." in scenes.export(mesh, tmp_path / name, **options)[0]


def test_a_link_that_is_shut_for_good_is_no_note(tmp_path):
    mesh = Jumping(chasm(2)).mesh
    mesh.add_obstacle(nb.Box((1, 1, 0), (0.05, 4, 9)))
    assert mesh.export(tmp_path / "a.navmesh").notes == []
    assert not nb.load(tmp_path / "a.navmesh").links.all()
