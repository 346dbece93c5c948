import base64
import json
import math
import tracemalloc
import zlib

import numpy as np
import pytest

import navbake as nb
from tests.formats.gridmaps.maps import (
    CELLS,
    FLOWER,
    GRASS,
    MUD,
    PRICES,
    SWAMP,
    WALL,
    as_xml,
    block,
    layer,
    properties,
    tiled,
    tileset,
    write,
)

CLOSED = math.inf


@pytest.fixture(params=["town.tmx", "town.tmj"])
def load(request, tmp_path):
    return lambda document, **options: nb.load_grid(write(tmp_path / request.param, document), **options)


@pytest.mark.parametrize("packing", ["csv", "elements", "base64", "zlib", "gzip", "zstd"])
def test_every_encoding_and_flip_gives_the_same_grid(load, optional, packing):
    if packing == "zstd":
        optional("zstandard")
    flips = np.array([[8, 4, 2], [8, 1, 15]]) << 28
    assert load(tiled(layer(CELLS + flips, packing))).prices().tolist() == PRICES


def test_chunks_keep_tileds_coordinates(load):
    chunks = [block([[GRASS, MUD]], "zlib", x=-2, y=-1), block([[MUD, WALL]], "zlib", x=0, y=0)]
    document = tiled(layer(None, "zlib", chunks=chunks), layer(None, name="bare", chunks=[]), infinite=True)
    grid = load(document, cell_size=2, origin=(100, 5, 0))
    assert grid.prices().tolist() == [[1, 2.5, CLOSED, CLOSED], [CLOSED, CLOSED, 2.5, CLOSED]]
    assert grid.origin == (96, 5, -2)


@pytest.mark.parametrize("source", ["sets/land.tsx", "sets\\land.tsj"])
def test_external_tilesets(load, tmp_path, source):
    (tmp_path / "sets").mkdir()
    write(tmp_path / source.replace("\\", "/"), tileset(type="tileset"))
    sets = [tileset([{"cost": 7}], firstgid=1), {"firstgid": 11, "source": source}]
    assert load(tiled(layer([[1, 11, 12, 13]]), tilesets=sets)).prices().tolist() == [[7, 1, 2.5, CLOSED]]


def test_terrain_gets_a_cost_at_loading_and_in_each_query(load):
    grid = load(tiled(layer([[GRASS, SWAMP, GRASS]])), costs={"swamp": 4})
    assert grid.find_path((0, 0), (2, 0), method="astar").cost == 5
    assert grid.find_path((0, 0), (2, 0), method="astar", costs={"swamp": 2}).cost == 3
    assert not grid.reachable((0, 0), (2, 0), avoid={"swamp"})
    assert load(tiled(layer([[GRASS]]))).terrain_names == ("swamp",)


def test_the_top_layer_decides_and_layers_can_be_chosen(load):
    above = [layer([[0, GRASS, 0, 0]], name="bridge"), layer([[0, 0, FLOWER, FLOWER]], name="plants", visible=False)]
    document = tiled(layer([[MUD, WALL, WALL, GRASS]]), {"type": "group", "name": "above", "layers": above})
    with pytest.raises(nb.LevelError, match=r"\(2, 0\), \(3, 0\) of the layer 'above/plants'.*--layer"):
        load(document)
    assert load(document, layers=["ground", "above/bridge"]).prices().tolist() == [[2.5, 1, CLOSED, 1]]
    assert load(document, default_cost=9).prices().tolist() == [[2.5, 1, CLOSED, 1]]
    assert load(document, blocked_layers="plants").prices().tolist() == [[2.5, 1, CLOSED, CLOSED]]
    assert load(document, layers="above", default_cost=9).prices().tolist() == [[CLOSED, 1, 9, 9]]
    with pytest.raises(nb.SettingsError, match="'roof', but the map's tile layers are 'ground'"):
        load(document, layers=["roof"])


def test_options_name_tiles_by_number_id_or_class(load):
    tiles = tileset([{}, {}, {"speed": 3.0}, {"collides": True}, {}], firstgid=1)
    tiles["tiles"][4]["class"] = "road"
    options = {"cost_property": "speed", "blocked_property": "collides", "blocked": ["land:1"]}
    grid = load(tiled(layer([[0, 1, 2, 3, 4, 5]]), tilesets=[tiles]), costs={0: 8, "1": 2, "road": 0.5}, **options)
    assert grid.prices().tolist() == [[8, 2, CLOSED, 3, CLOSED, 0.5]]


@pytest.mark.parametrize(
    ("tile", "fault"),
    [
        ({}, "has no cost"),
        ({"Cost": 1}, "has no cost"),
        ({"walkable": True}, "has no cost"),
        ({"cost": math.nan}, "not finite"),
        ({"cost": math.inf}, "not finite"),
        ({"cost": 0}, "under the minimum of [^ ]+,"),
        ({"cost": -1.0}, "under the minimum"),
        ({"cost": 1e300}, "over the most"),
        ({"cost": "2"}, "has the string '2' for 'cost', whose type must be float or int,"),
        ({"cost": True}, "has the bool True"),
        ({"cost": 1, "walkable": "false"}, "whose type must be bool"),
        ({"terrain": 3}, "whose type must be string"),
    ],
)
def test_a_bad_tile_is_listed_with_its_cells(load, tile, fault):
    document = tiled(layer([[1, 2], [2, 1]]), tilesets=[tileset([{"cost": 1}, tile], firstgid=1)])
    with pytest.raises(
        nb.LevelError, match=rf"tile 2 \(ID 1 of 'land'\) .*{fault}.* at \(1, 0\), \(0, 1\)\..*--cost 2="
    ):
        load(document)
    if fault != "has no cost":
        with pytest.raises(nb.LevelError, match=fault):
            load(document, default_cost=1)


def test_many_bad_tiles_are_listed_by_their_numbers(load):
    document = tiled(layer([range(1, 61)]), tilesets=[tileset([{}] * 60, firstgid=1)])
    with pytest.raises(nb.LevelError, match=r"tile 3 .*; 57 more cannot be used: 4, 5, .*, 43 and so on\.") as refusal:
        load(document)
    assert str(refusal.value).count("'land'") == 3


def test_the_minimum_is_declared_by_the_caller_or_the_map(load):
    for document, options in [(tiled(), {"min_cost": 2}), (tiled(properties=properties({"min_cost": 2})), {})]:
        with pytest.raises(nb.LevelError, match=r"tile 1 .* costs 1, which is under the minimum of 2"):
            load(document, **options)


def test_a_key_that_names_nothing_warns(load):
    with pytest.warns(nb.NavbakeWarning, match="'swmap'"):
        load(tiled(), blocked=["swmap"])


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (tiled(orientation="hexagonal"), "hexagonal"),
        (tiled(layer([[99]])), "tile 99 is in no tileset"),
        (tiled(layer(width=4)), "6 tiles, but its size calls for 8"),
        (tiled(layer(width=2)), "more than 4 tiles"),
        (tiled(layer(width=10**6, height=10**6)), "past the limit"),
        (tiled(*[layer(width=5000, height=5000)] * 6), "past the limit"),
        (tiled(layer(None, chunks=[block([[1]], x=x, y=x) for x in (0, 10**6)])), "past the limit"),
        (tiled(layer(packing="zlib", data="eJxjZGA=")), "cut off"),
        (tiled(layer(packing="base64", data="A?")), "Base64"),
        (tiled(layer(packing="base64", compression="lzma")), "lzma"),
        (tiled(tilesets=[{"firstgid": 1, "source": "gone.tsx"}]), "tileset 'gone.tsx': it cannot be read"),
        (tiled(tilesets=[{"firstgid": 1, "source": "https://example.invalid/a.tsx"}]), "only local files"),
        (tiled(tilesets=[{"firstgid": 1, "source": "."}]), "folder"),
        (tiled({"type": "group", "name": "empty"}), "no layer with tiles"),
    ],
)
def test_a_bad_map_is_refused(load, document, message):
    with pytest.raises(nb.LevelError, match=message):
        load(document, default_cost=1)


def test_no_more_is_decompressed_than_the_layer_holds(load):
    document = tiled(layer(packing="zlib", data=base64.b64encode(zlib.compress(bytes(20_000_000))).decode()))
    load(tiled())
    tracemalloc.start()
    with pytest.raises(nb.LevelError, match="more than 6 tiles"):
        load(document)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000


def test_a_doctype_is_allowed_but_no_entity(tmp_path):
    path = tmp_path / "old.tmx"
    path.write_text('<?xml version="1.0"?><!DOCTYPE map SYSTEM "map.dtd">' + as_xml(tiled()), "utf-16")
    assert nb.load(path).prices().tolist() == PRICES
    path.write_text('<!DOCTYPE map [<!ENTITY a "aaaa">]>' + as_xml(tiled()))
    with pytest.raises(nb.LevelError, match="entities"):
        nb.load(path)


def test_the_samples(shared):
    def prices(name):
        return nb.load_grid(shared / f"data/engine/tiled_{name}.tmx", costs={35: 2}, default_cost=1).prices()

    text = (shared / "data/engine/tiled_csv.tmx").read_text().partition('"csv">')[2].partition("<")[0]
    tiles = np.array(text.split(","), int).reshape(100, 100)
    for name in ("csv", "base64_gzip", "base64_zlib", "base64_external"):
        np.testing.assert_array_equal(prices(name), np.select([tiles == 0, tiles == 35], [CLOSED, 2], 1))
    assert nb.load_grid(shared / "data/engine/tiled_flipped.tmx", costs={3: 2}).prices().tolist() == [[2, 2]] * 2
    endless = nb.load_grid(shared / "data/engine/tiled_base64_zlib_infinite.tmx", default_cost=1)
    assert (endless.shape, endless.origin) == ((64, 64), (-32, 0, 0))


def write_project(path, uses=("tile", "map"), folders=(".",), **classes):
    types = [{"type": "class", "name": name, "useAs": uses, "members": properties(of)} for name, of in classes.items()]
    path.write_text(json.dumps({"folders": folders, "propertyTypes": types}))


def map_with_classes(key="type", **more):
    tiles = tileset([{}, {}, {"cost": 5}, {"walkable": True}, {}], firstgid=1)
    for tile, name in zip(tiles["tiles"], ["Wall", "Mud", "Mud", "Wall", "Other"], strict=True):
        tile[key] = name
    return tiled(layer([[1, 2, 3, 4, 5]]), tilesets=[tiles], **more)


@pytest.mark.parametrize("key", ["type", "class"])
@pytest.mark.parametrize("name", ["town.tmx", "maps/north/town.tmj"])
def test_a_tile_inherits_from_its_class(tmp_path, name, key):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    write_project(tmp_path / "game.tiled-project", Wall={"walkable": False}, Mud={"cost": 3.0})
    grid = nb.load_grid(write(tmp_path / name, map_with_classes(key)), default_cost=2)
    assert grid.prices().tolist() == [[CLOSED, 3, 5, 2, 2]]


def test_which_project_and_class_apply(load, tmp_path):
    write_project(tmp_path / "a.tiled-project", uses=["object"], Wall={"walkable": False})
    assert load(map_with_classes(), default_cost=2).prices()[0, 0] == 2
    write_project(tmp_path / "b.tiled-project", Wall={"walkable": False}, Dear={"min_cost": 3})
    with pytest.raises(nb.LevelError, match=r"a\.tiled-project and b\.tiled-project disagree on the class 'Wall'"):
        load(map_with_classes(), default_cost=2)
    write_project(tmp_path / "a.tiled-project", folders=["elsewhere"])
    assert load(map_with_classes(), default_cost=2).prices()[0, 0] == CLOSED
    with pytest.raises(nb.LevelError, match="under the minimum of 3"):
        load(map_with_classes(**{"class": "Dear"}), default_cost=2)
    (tmp_path / "a.tiled-project").write_text("{")
    with pytest.raises(nb.LevelError, match=r"its project .*a\.tiled-project: it is neither"):
        load(map_with_classes(), default_cost=2)
    assert load(tiled()).prices().tolist() == PRICES


@pytest.mark.parametrize("suffix", ["tsx", "tsj"])
def test_a_collision_shape_closes_a_tile_that_says_nothing_else(load, tmp_path, suffix):
    tiles, points = tileset([{}, {}, {"cost": 3}, {"walkable": True}, {}]), [False, True, False, False, False]
    text = as_xml(tiles, "tileset")
    for tile, is_point in zip(tiles["tiles"], points, strict=True):
        tile["objectgroup"] = {"objects": [{"point": True} if is_point else {"width": 16, "height": 16}]}
        shape = "<object><point/></object>" if is_point else '<object width="16" height="16"/>'
        text = text.replace(f'<tile id="{tile["id"]}">', f'<tile id="{tile["id"]}"><objectgroup>{shape}</objectgroup>')
    (tmp_path / f"land.{suffix}").write_text(text if suffix == "tsx" else json.dumps(tiles))
    document = tiled(layer([[1, 2, 3, 4, 5]]), tilesets=[{"firstgid": 1, "source": f"land.{suffix}"}])
    assert load(document, default_cost=2, costs={5: 7}).prices().tolist() == [[CLOSED, 2, 3, 2, 7]]


def test_an_oblique_map_is_square(load):
    assert load(tiled(orientation="oblique", skewx=8)).prices().tolist() == PRICES
