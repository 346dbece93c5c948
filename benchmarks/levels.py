"""Levels of several kinds, generated or read from a folder, each with its agent."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import navbake as nb
from benchmarks.town import town
from fixtures.placement import Placement
from fixtures.scene import soup_level
from fixtures.shapes import block, box, plane, profile, slab

Named = tuple[str, nb.Level, nb.Agent]
_PERSON = nb.Agent(radius=0.3, height=1.8, climb=0.4)
_SUFFIXES = {".obj", ".gltf", ".glb", ".stl", ".ply", ".dae"}


def generated() -> Iterator[Named]:
    yield "village", town(4), nb.Agent()
    yield "town", town(12), nb.Agent()
    yield "hills", hills(150, 150), nb.Agent()
    yield "car park", car_park(6), nb.Agent()
    yield "office", office(6), _PERSON


def with_one_lane() -> Iterator[Named]:
    """Levels whose traffic must pass where there is room for one."""
    yield "corridor", corridor(), _PERSON
    yield "ramps", ramps(), _PERSON
    yield "bridges", bridges(), nb.Agent()
    yield "doors", doors(), _PERSON
    yield "office", office(4), _PERSON
    yield "dungeon", dungeon(), _PERSON


def in_folder(folder: Path, only: str = "") -> Iterator[Named]:
    """Those whose names hold `only`. A levels.json there may give a file its "up", its "scale" and its "agent"."""
    index = folder / "levels.json"
    entries = json.loads(index.read_text()) if index.exists() else {}
    files = [path for path in sorted(folder.glob("*")) if path.suffix.lower() in _SUFFIXES]
    if not files:
        raise SystemExit(f"{folder} holds no level files.")
    for path in (each for each in files if only in each.name):
        entry = entries.get(path.name, {})
        level = nb.load_level(path, up=entry.get("up", "y"), scale=entry.get("scale", 1))
        yield path.name, level, nb.Agent(**entry.get("agent", {}))


def hills(size: float, squares: int) -> nb.Level:
    """Rolling ground of `squares` by `squares`, which is too steep in places."""
    x, z = np.meshgrid(*[np.linspace(0, size, squares + 1)] * 2, indexing="ij")
    y = 5 * np.sin(x / 9) * np.cos(z / 13) + 2 * np.sin(x / 4 + z / 5)
    ids = np.arange(x.size).reshape(x.shape)
    a, b, c, d = ids[:-1, :-1], ids[:-1, 1:], ids[1:, 1:], ids[1:, :-1]
    return nb.Level(np.stack([x, y, z], axis=-1).reshape(-1, 3), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3))


def car_park(storeys: int) -> nb.Level:
    """Decks on pillars, with a ramp from each to the next."""
    parts = []
    for y in 3.0 * np.arange(storeys):
        parts += [box((0, 60), (y - 0.3, y), (0, 30)), box((0, 8), (y - 0.3, y), (30, 36))]
        parts.append(box((28, 36), (y - 0.3, y), (30, 36)))
        if y > 0:
            parts.append(slab(profile([(8, y - 3), (28, y)], (31, 36)), 0.3))
            parts += [box((x, x + 0.5), (y - 3, y), (z, z + 0.5)) for x in range(5, 60, 7) for z in range(4, 30, 7)]
    return soup_level(np.concatenate(parts))


def tower(floors: int) -> nb.Level:
    """Floors round a core, within walls of the whole height. A ramp or a flight of stairs leads to each next one."""
    top = 3.0 * floors
    parts = [box((5, 7), (0, top), (6, 8)), box((-0.3, 0), (0, top), (0, 12)), box((0, 14), (0, top), (12, 12.3))]
    for y in 3.0 * np.arange(floors):
        parts += [box(x, (y - 0.3, y), z) for x, z in [((0, 14), (3, 12)), ((0, 3), (0, 3)), ((11, 14), (0, 3))]]
        if y % 6:
            parts.append(slab(profile([(3, y - 3), (11, y)], (0, 2.5)), 0.3))
        elif y:
            parts += [
                box((3 + i / 2, 3.5 + i / 2), y + (i - 15) * 3 / 16 - np.array([0.3, 0]), (0, 2.5)) for i in range(16)
            ]
    return soup_level(np.concatenate(parts))


def office(rooms: int) -> nb.Level:
    """`rooms` by `rooms` small rooms with doors, and tables that stand at all angles."""
    legs = [box((x, x + 0.06), (0, 0.7), (z, z + 0.06)) for x in (-0.7, 0.64) for z in (-0.35, 0.29)]
    table = np.concatenate([box((-0.7, 0.7), (0.7, 0.75), (-0.35, 0.35)), *legs])
    wall = [box((0, 2), (0, 3), (0, 0.1)), box((3, 6), (0, 3), (0, 0.1)), box((2, 3), (2.1, 3), (0, 0.1))]
    walls = np.concatenate([*wall, Placement(turn=-90).to_world(np.concatenate(wall))])
    rng, parts = np.random.default_rng(0), [plane((0, 6 * rooms), 0, (0, 6 * rooms))]
    for x, z in np.ndindex(rooms, rooms):
        tables = [
            Placement(turn=rng.uniform(0, 360)).to_world(table) + rng.uniform(1.5, 4.5, 3) * (1, 0, 1) for _ in "abc"
        ]
        parts.append(np.concatenate([walls, *tables]) + np.array([6 * x, 0, 6 * z]))
    return soup_level(np.concatenate(parts))


def corridor() -> nb.Level:
    """Two rooms of 16 by 16, joined by a corridor 8 long and 0.9 wide."""
    walls = [box((16, 24), (0, 3), z) for z in ((0, 7.55), (8.45, 16))]
    return soup_level(np.concatenate([plane((0, 40), 0, (0, 16)), *walls]))


def ramps() -> nb.Level:
    """A yard with two decks. One has a single narrow ramp, and the other has two, of which one turns at a landing."""
    parts = [plane((0, 36), 0, (0, 28)), box((0, 10), (0, 2), (0, 10)), box((22, 36), (0, 3), (16, 28))]
    parts += [block(profile([(10, 2), (16, 0)], (4, 5)), 0), block(profile([(14, 0), (22, 3)], (25, 26)), 0)]
    parts += [block(profile([(26, 0), (33, 3)], (11, 12)), 0), box((33, 34), (0, 3), (11, 16))]
    return soup_level(np.concatenate(parts))


def bridges() -> nb.Level:
    """Four islands in a ring of narrow bridges, and a fifth at the end of one more."""
    corners = [(0, 0), (22, 0), (0, 22), (22, 22), (42, 0)]
    parts = [plane((x, x + 14), 0, (z, z + 14)) for x, z in corners]
    parts += [plane((14, 22), 0, (z, z + 1.5)) for z in (3, 30)] + [plane((36, 42), 0, (6, 7.5))]
    parts += [plane((x, x + 1.5), 0, (14, 22)) for x in (6, 32)]
    return soup_level(Placement(turn=25).to_world(np.concatenate(parts)))


def doors() -> nb.Level:
    """Eight rooms of 8 by 8, each with a door 0.9 wide onto one hallway 2 wide."""
    parts = [plane((0, 32), 0, (0, 18.4))]
    for x in range(0, 32, 8):
        for z, room in ((8, (0, 8)), (10.2, (10.4, 18.4))):
            door = x + 2 + z / 4
            parts += [box(along, (0, 3), (z, z + 0.2)) for along in ((x, door), (door + 0.9, x + 8))]
            parts.append(box((x, x + 0.2), (0, 3), room))
    return soup_level(np.concatenate(parts))


def dungeon(seed: int = 0) -> nb.Level:
    """Nine rooms of unequal size, joined in loops by long corridors that are 1 wide."""
    rng, is_open = np.random.default_rng(seed), np.zeros((48, 48), bool)
    centres = 8 + 16 * np.argwhere(np.ones((3, 3))) + rng.integers(-2, 3, (9, 2))
    for (x, z), (width, depth) in zip(centres, rng.integers(2, 6, (9, 2)), strict=True):
        is_open[x - width : x + width, z - depth : z + depth] = True
    for first, second in [(0, 1), (1, 2), (3, 4), (4, 5), (6, 7), (7, 8), (0, 3), (5, 8), (1, 5), (3, 7)]:
        (x0, z0), (x1, z1) = centres[first], centres[second]
        is_open[min(x0, x1) : max(x0, x1) + 1, z0] = is_open[x1, min(z0, z1) : max(z0, z1) + 1] = True
    return soup_level(np.concatenate([plane((x, x + 1), 0, (z, z + 1)) for x, z in np.argwhere(is_open)]))
