import navbake as nb
from tests.formats.gridmaps.maps import FLOWER, GRASS, SWAMP, layer, tiled, write


def test_a_map_goes_straight_to_a_path(navbake, tmp_path):
    write(tmp_path / "town.tmx", tiled(layer([[GRASS, SWAMP, GRASS]])))
    assert not navbake("path", "town.tmx", "--from", "0,0,0", "--to", "2,0,0").status
    assert navbake("path", "town.tmx", "--from", "0,0,0", "--to", "2,0,0", "--avoid", "swamp").status == 1


def test_options_go_into_the_nav_file(navbake, tmp_path):
    write(tmp_path / "town.tmx", tiled(layer([[GRASS, FLOWER, SWAMP]])))
    flags = "--cost 5=3 --blocked swamp --cell-size 2 --origin -4,0,0 --layer ground --diagonal never --json"
    assert navbake("grid", "town.tmx", "-o", "town.nav", *flags.split()).document["polygons"] == 2
    grid = nb.load("town.nav")
    assert (grid.prices()[0, :2].tolist(), grid.origin, grid.diagonal) == ([1, 3], (-4, 0, 0), "never")


def test_nothing_is_written_for_a_map_with_a_fault(navbake, tmp_path):
    write(tmp_path / "town.tmx", tiled(layer([[GRASS, FLOWER]])))
    (tmp_path / "town.nav").write_text("old")
    assert "--default-cost" in navbake("grid", "town.tmx", "-o", "town.nav").refusal
    assert "'navbake grid'" in navbake("stats", "town.tmx").refusal
    assert "is also the input" in navbake("grid", "town.tmx", "-o", "town.tmx").refusal
    assert (tmp_path / "town.nav").read_text() == "old"


def test_a_table_in_a_text_file_is_sent_to_the_command_that_reads_it(navbake, tmp_path):
    (tmp_path / "a.txt").write_text("1,1\n1,1\n")
    assert "'navbake grid FILE -o OUT.nav'" in navbake("stats", "a.txt").refusal
    assert navbake("grid", "a.txt", "-o", "a.nav").status == navbake("stats", "a.nav").status == 0
