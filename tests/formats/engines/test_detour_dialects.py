"""The tile sets of other programs. Each is repacked here with `struct`, in the order that its program writes."""

import struct

import numpy as np
import pytest

import navbake as nb
from tests.formats.engines import scenes
from tests.formats.engines.expected import check_answers, seeded_pairs
from tests.meshes import mesh_of, rectangle

HEADER = "15i10f"
ROWS = [(7, "3f"), (6, "I13H2B"), (8, "12x"), (9, "2I2B2x"), (10, "3f"), (11, "4B"), (12, "6Hi"), (13, "7fH2BI")]
"""The arrays of a tile: which value of the header counts each, and its row."""


def read_tiles(content, offset=40, entry="<Ii", link="12x"):
    """The header and the arrays of each."""
    tiles = []
    for _ in range(struct.unpack_from("<i", content, 8)[0]):
        offset += struct.calcsize(entry)
        header, arrays, offset = struct.unpack_from(f"<{HEADER}", content, offset), [], offset + 100
        for count, row in ROWS:
            size = struct.calcsize("<" + (link if row == "12x" else row))
            arrays.append(
                [list(struct.unpack_from(f"<{row}", content, offset + n * size)) for n in range(header[count])]
            )
            offset += header[count] * size
        tiles.append((list(header), arrays))
    return tiles


def packed(content, tiles, order="<", version=1, extra=b"", entry="Ii", tile_version=7, rows=None, corners=6):
    """`rows` replaces some forms of row."""
    magic, _, count, *params = struct.unpack_from("<3i5f2i", content)
    parts, poly_bits = (
        [struct.pack(f"{order}3i5f2i", magic, version, count, *params), extra],
        (params[6] - 1).bit_length(),
    )
    for index, (header, arrays) in enumerate(tiles):
        data = struct.pack(order + HEADER, header[0], tile_version, *header[2:])
        for (_, row), array in zip(ROWS, arrays, strict=True):
            form = order + (rows or {}).get(row, row)
            if row == "I13H2B":
                spare = [0] * (corners - 6)
                array = [
                    [*each[: form.count("I")], *each[1:7], *spare, *each[7:13], *spare, *each[13:]] for each in array
                ]
            data += b"".join(struct.pack(form, *each) for each in array)
        parts += [struct.pack(order + entry, (params[5] + index) << poly_bits, len(data)), data]
    return b"".join(parts)


PORT = {"12x": "", "2I2B2x": "2I2B"}
DIALECTS = {
    "64-bit references": {"entry": "Qi4x", "rows": {"12x": "16x"}},
    "big-endian": {"order": ">"},
    "version 2 with no settings": {"version": 2},
    "first recast4j": {"order": ">", "version": 0x8801, "entry": "Qi", "tile_version": 0x8807, "rows": PORT},
    "DotRecast, 8 corners": {"version": 0x8802, "extra": struct.pack("<i", 8), "entry": "Qi", "tile_version": 0x8809}
    | {"rows": PORT | {"I13H2B": "17H2B", "6Hi": "7i"}, "corners": 8},
}


@pytest.fixture
def tiled(tmp_path):
    mesh = mesh_of([rectangle(0, 0, 6, 4, 0, 1), rectangle(8, 0, 10, 4)], nb.Agent(0.3, 1.8, 0.4))
    mesh.add_area(nb.Box((3, 0, 2), (1, 2, 1)), 2)
    mesh.add_link((9, 0, 1), mesh.closest_points([(5.5, 1, 1)])[0], bidirectional=False)
    mesh.export(tmp_path / "a.navmesh", tile_size=4)
    return tmp_path / "a.navmesh"


def as_json(path, **options):
    nb.load(path, **options).export(path.with_suffix(".json"))
    return path.with_suffix(".json").read_text()


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_gives_the_same_mesh(tiled, dialect):
    content, expected = tiled.read_bytes(), as_json(tiled)
    assert packed(content, read_tiles(content)) == content
    other = packed(content, read_tiles(content), **DIALECTS[dialect])
    tiled.with_suffix(".bin").write_bytes(other)
    assert as_json(tiled.with_suffix(".bin")) == expected
    tiled.write_bytes(other[:-9])
    with pytest.raises(nb.FileError, match="cut off"):
        nb.load(tiled)


def test_a_tile_on_its_own(tmp_path):
    mesh_of([rectangle(0, 0, 6, 4)]).export(tmp_path / "a.navmesh")
    (tmp_path / "a.bin").write_bytes((tmp_path / "a.navmesh").read_bytes()[48:])
    assert nb.load(tmp_path / "a.bin").stats().area == 24


def test_the_file_of_dotrecast_answers_as_detour_does(consumers, shared, tmp_path):
    path = shared / "data" / "engine" / "dotrecast_64bit.navmesh"
    mesh, content = nb.load(path), path.read_bytes()
    assert mesh.agent == nb.Agent(0.6, 2, 0.9)
    (tmp_path / "a.navmesh").write_bytes(packed(content, read_tiles(content, entry="<Qi4x", link="16x")))
    pairs = seeded_pairs(mesh, 200)
    answers = consumers.ask("detour", {tmp_path / "a.navmesh": pairs})[0]
    assert 20 < check_answers(mesh, pairs, answers, path.name, tolerance=2e-3)[0].sum() < 200


def test_a_tile_cache_is_told_from_a_mesh(shared):
    with pytest.raises(nb.FileError, match=r"tile cache \(TSET\), which holds heightfields and no polygons"):
        nb.load(shared / "data" / "engine" / "dotrecast_tilecache.bin")


def flagged(tmp_path, flags, **options):
    """Squares of area 1, 2, 4 and so on, with these flags."""
    path = tmp_path / "a.navmesh"
    mesh_of([rectangle(0, 2 * n, 2**n, 2 * n + 1) for n in range(len(flags))]).export(path)
    tiles = read_tiles(path.read_bytes())
    for polygon, value in zip(tiles[0][1][1], flags, strict=True):
        polygon[13] = value
    path.write_bytes(packed(path.read_bytes(), tiles, **options))
    return path


def test_polygons_that_recastdemo_has_disabled_are_left_out(tmp_path):
    path = flagged(tmp_path, [0x01, 0x11, 0x05, 0x02])
    with pytest.warns(nb.NavbakeWarning, match="1 polygon has the flag 0x10, which RecastDemo"):
        assert nb.load(path).stats().area == 13
    assert [nb.load(path, exclude_flags=flags).stats().area for flags in (0, 0x10, 0x06)] == [15, 13, 3]
    with pytest.raises(nb.FileError, match="No polygon is left"):
        nb.load(path, exclude_flags=0xFFFF)


@pytest.mark.parametrize("flags", [[0x10, 0x10], [0x11, 0x41]])
def test_a_game_with_flags_of_its_own_keeps_them_all(tmp_path, flags):
    assert nb.load(flagged(tmp_path, flags)).stats().area == 3


def settings_of_habitat(height, radius, climb, slope):
    return struct.pack(
        "<13f4?", 0.05, 0.2, height, radius, climb, slope, 20, 20, 12, 1.3, 6, 6, 1, True, True, True, False
    )


def test_habitat_sim_gives_its_agent_and_its_disabled_polygons(tmp_path):
    path = flagged(tmp_path, [0x01, 0x04, 0x03, 0x11], version=2, extra=settings_of_habitat(0.88, 0.18, 0.2, 30))
    with pytest.warns(nb.NavbakeWarning, match="flag 0x4, which habitat-sim"):
        mesh = nb.load(path)
    assert (mesh.agent, mesh.stats().area) == (nb.Agent(0.18, 0.88, 0.2, 30), 13)


def test_the_export_for_habitat_sim(consumers, tmp_path):
    mesh, path = mesh_of([rectangle(0, 0, 11, 3)], nb.Agent(0.25, 1.4, 0.3, 35)), tmp_path / "a.navmesh"
    mesh.add_obstacle(nb.Box((3, 1, 1), (0.1, 1, 3)), name="gate")
    mesh.add_obstacle(nb.Box((6, 1, 1), (0.1, 1, 3)), name="door", enabled=False)
    link = mesh.add_link((1, 0, 1), (5, 0, 1), name="rope")
    (note,) = scenes.export(mesh, path, habitat=True, tile_size=4)
    assert "'rope'" in note
    content = path.read_bytes()
    assert content[40:96] == settings_of_habitat(1.4, 0.25, 0.3, 35)
    _, version, count, *_, slots, _ = struct.unpack_from("<3i5f2i", content)
    assert (version, count, slots) == (2, 3, 3), "it reads the header of every slot"
    tiles = read_tiles(content, 96)
    assert {polygon[13] for _, arrays in tiles for polygon in arrays[1]} == {0x01, 0x03, 0x04}
    assert all(header[6] == header[9] for header, _ in tiles), "it reads a detail mesh for every polygon"

    link.remove()
    path.write_bytes(content[:40] + content[96:])
    np.savetxt(f"{path}.flags", [(0, 0x04)], fmt="%d")
    pairs = seeded_pairs(mesh, 60)
    assert not check_answers(mesh, pairs, consumers.ask("detour", {path: pairs})[0], "habitat", tolerance=2e-3)[0].all()
