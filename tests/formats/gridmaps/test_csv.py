import math

import pytest

import navbake as nb

PRICES = [[1, 2.5, math.inf], [math.inf, 1, 3]]


@pytest.fixture
def prices(tmp_path):
    def load(text, encoding="utf-8", **options):
        (tmp_path / "costs.csv").write_bytes(text.encode(encoding))
        return nb.load_grid(tmp_path / "costs.csv", **options).prices().tolist()

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize(
    "text",
    [
        "1,2.5,0\n0,1,3",
        "1,2.5,0\r\n0,1,3\r\n\r\n",
        "\n1, 2.5, 0\r\r0 ,1 ,3\r",
        "1;2,5;0\n0;1,00;3\n",
        "1\t2,5\t0\t\n0\t1\t3\t\n",
        '"1","2,5","0"\n"0","1","3"\n',
        "1,2.5,0,,\n0,1,3,\n,,,,\n",
        "sep=;\n1;2.5;0\n0;1;3\n",
        " 1  2.5  0\n 0  1e0  +3\n",
        "TRUE|2.50|FALSE\n0.0|1|3\n",
    ],
)
def test_every_way_of_saving_gives_the_same_grid(prices, text, encoding):
    assert prices(text, encoding) == PRICES


def test_options(prices):
    assert prices("Costs, by cell\n,a,b,c\nA,1,2.5,0\nB,0,1,3\n", skip_rows=2, skip_columns=1) == PRICES
    assert prices("0,1\n1.0,0\n", costs={0: 1}, blocked=[1]) == [[1, math.inf], [math.inf, 1]]
    assert prices("1,2.5,\n-1,1,3\n", blocked=["", -1]) == PRICES
    assert prices("1;1,250\n", decimal=",") == [[1, 1.25]]
    assert prices("1;1,250\n", decimal=".") == [[1, 1250]]
    assert prices("0,5;1,250;1.000,5\n") == [[0.5, 1.25, 1000.5]]
    assert prices("1,2,3,4\n", skip_rows=0) == [[1, 2, 3, 4]]


def test_a_word_with_a_cost_is_terrain(tmp_path):
    (tmp_path / "words.csv").write_text("grass,mud,#\n")
    grid = nb.load_grid(tmp_path / "words.csv", costs={"grass": 1, "mud": 3}, blocked="#")
    assert grid.prices(costs={"mud": 2}).tolist() == [[1, 2, math.inf]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,,1\n1,1,1\n", r"a blank cell has no cost at \(2, 1\)"),
        ("a,b\n1,1\n", "'a' has no cost.*--skip-rows"),
        ("My level\n1,1\n1,1\n", "row 1 .*My level.* has 1 cells, where most have 2"),
        ("1,1\n1\n1,1\n", "row 2"),
        ("0,1,2,3\n1,1,1,1\n", "first row counts up"),
        ("1,1\n2,1\n3,1\n4,1\n", "first column counts up"),
        ("1,-1\n", "under the minimum"),
        ("1,nan\n", "not finite"),
        ("1,1e999\n", "not finite"),
        ("1,#DIV/0!\n", "DIV"),
        ("1;1,250\n", "--decimal"),
        ("1;1.250\n", "--decimal"),
        ("1,5;2.5\n", "one decimal mark"),
        (",,\n", "at least one"),
        ("PK\x03\x04", "workbook"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(prices, text, message):
    with pytest.raises(nb.LevelError, match=message):
        prices(text)
