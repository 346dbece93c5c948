import math
import random
import warnings

import numpy as np
import pytest

import navbake as nb
from tests.formats.gridmaps.maps import MOVING_AI, PRICES, ROS, as_xml, block, image_bytes, layer, tiled, tileset, write
from tests.fuzz.targets import mutated

CLOSED = math.inf
ROUNDS = 300


@pytest.fixture
def arena(tmp_path):
    (tmp_path / "arena.map").write_text(MOVING_AI)
    return tmp_path / "arena.map"


def test_moving_ai_letters(arena):
    assert nb.load(arena).prices(costs={"swamp": 3}).tolist() == [[1, 1, 3, CLOSED], [CLOSED] * 3 + [1]]
    assert nb.load_grid(arena, costs={"water": 2}, blocked="G").prices()[:, 1:3].tolist() == [[CLOSED, 1], [CLOSED, 2]]
    arena.write_text(MOVING_AI.replace("\n", " \r\n"), "utf-8-sig")
    assert nb.load(arena).shape == (2, 4)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("height 2", "height 3", "has 2 rows"),
        ("OTW.", "OTW", "row 1 has 3"),
        ("OTW.", "OTW?", r"letter '\?' has no cost at \(3, 1\)"),
        ("width 4", "width 99999999999", "past the limit"),
        ("map\n", "", "must begin with"),
    ],
)
def test_a_bad_moving_ai_map_is_refused(arena, old, new, message):
    arena.write_text(MOVING_AI.replace(old, new))
    with pytest.raises(nb.LevelError, match=message):
        nb.load(arena)


def test_a_published_map_gives_its_optimal_lengths(shared):
    grid = nb.load(shared / "data/paths/arena.map")
    routes = np.loadtxt(shared / "data/paths/arena.map.scen", skiprows=1, usecols=range(4, 9))
    np.testing.assert_allclose(grid.find_paths(routes[:, :2], routes[:, 2:4], method="astar").costs, routes[:, 4], 1e-4)


def test_load_tells_a_tiled_json_from_a_mesh_and_leaves_images_to_load_grid(tmp_path):
    assert nb.load(write(tmp_path / "town.json", tiled(tiledversion="1.10"))).prices().tolist() == PRICES
    (tmp_path / "maze.png").write_bytes(image_bytes(np.ones((2, 2), bool)))
    with pytest.raises(nb.FileError, match="load_grid"):
        nb.load(tmp_path / "maze.png")


def test_load_recognises_a_tiled_json_in_utf16(tmp_path):
    path = write(tmp_path / "town.json", tiled(tiledversion="1.10"))
    path.write_text(path.read_text(), "utf-16")
    assert nb.load(path).prices().tolist() == PRICES


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 0.5}, "no option of the format 'movingai'"),
        ({"format": "svg"}, "one of tiled"),
        ({"costs": 3}, "must map"),
        ({"costs": {"S": 0}}, "costs\\['S'\\]"),
        ({"blocked": [None]}, "names no cell"),
        ({"default_cost": math.inf}, "default_cost"),
        ({"origin": "here"}, "origin"),
        ({"cell_size": -1}, "cell_size"),
    ],
)
def test_a_bad_option_is_named(arena, options, message):
    with pytest.raises(nb.SettingsError, match=message):
        nb.load_grid(arena, **options)


def tiled_seeds():
    chunked = layer(None, "gzip", chunks=[block([[1, 2]], "gzip", x=-2, y=0)])
    group = {"type": "group", "name": "all", "layers": [layer(), layer(packing="zlib"), layer(packing="elements")]}
    return [tiled(group), tiled(chunked, infinite=True, tilesets=[{"firstgid": 1, "source": "land.tsx"}])]


def seeds(suffix, folder):
    shades = np.array([[0, 205, 254]], np.uint8)
    write(folder / "land.tsx", tileset())
    (folder / "room.png").write_bytes(image_bytes(shades))
    return {
        ".tmx": [as_xml(each).encode() for each in tiled_seeds()],
        ".tmj": [write(folder / "seed.tmj", each).read_bytes() for each in tiled_seeds()],
        ".map": [MOVING_AI.encode()],
        ".yaml": [ROS.encode(), f"{ROS}mode: scale\n".encode()],
        ".png": [image_bytes(shades, format) for format in ("PNG", "PPM", "BMP", "GIF", "TGA")],
        ".csv": [b"1,2.5,0\n0,1,3\n", 'sep=;\r\n"1";2,5;0\r\n'.encode("utf-16")],
    }[suffix]


@pytest.mark.parametrize("suffix", [".tmx", ".tmj", ".map", ".yaml", ".png", ".csv"])
def test_a_mutated_file_is_read_or_refused(tmp_path, suffix):
    path, rng, originals, refusals = tmp_path / f"input{suffix}", random.Random(0), seeds(suffix, tmp_path), []
    for _ in range(ROUNDS):
        path.write_bytes(mutated(rng.choice(originals), rng))
        with warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            warnings.simplefilter("ignore", nb.NavbakeWarning)
            try:
                grid = nb.load_grid(path)
            except nb.LevelError as error:
                refusals.append(str(error))
            else:
                assert ((grid.costs > 0) & (grid.costs < math.inf)).all()
    assert 0 < len(refusals) < ROUNDS
    assert all(message.startswith(str(path)) for message in refusals)
