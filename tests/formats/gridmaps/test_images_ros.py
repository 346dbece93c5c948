"""Images, and the ROS maps that are made of them."""

import math
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

import navbake as nb
from tests.formats.gridmaps.maps import ROS, image_bytes

CLOSED = math.inf
OPEN = np.array([[True, False, True], [False, False, True]])
GREY = np.where(OPEN, 200, 60).astype(np.uint8)


def with_palette(alpha):
    image = Image.fromarray(np.where(OPEN, 0, 1).astype(np.uint8))
    image.putpalette([255, 255, 255] + [255 if alpha else 0] * 3)
    return image_bytes(image, **({"transparency": 1} if alpha else {}))


def turned_by_a_camera():
    exif = Image.Exif()
    exif[0x0112] = 3
    return image_bytes(GREY[::-1, ::-1], exif=exif)


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        (tmp_path / "room.png").write_bytes(content)
        return nb.load_grid(tmp_path / "room.png", **options)

    return load


@pytest.mark.parametrize(
    "content",
    [
        *(image_bytes(GREY, format) for format in ("PNG", "PPM", "BMP", "GIF", "TIFF", "TGA")),
        *(image_bytes(GREY * np.uint16(257), format) for format in ("PNG", "TIFF")),
        image_bytes(OPEN),
        image_bytes(np.dstack([GREY] * 3)),
        image_bytes(np.dstack([np.full_like(GREY, 255), GREY])),
        image_bytes(GREY / np.float32(255), "TIFF"),
        with_palette(alpha=False),
        with_palette(alpha=True),
        turned_by_a_camera(),
        b"P2\n# plain\n3 2\n1000\n800 300 800\n300 300 800\n",
    ],
    ids=lambda content: str(len(content)),
)
def test_light_pixels_are_open(load, content):
    np.testing.assert_array_equal(load(content).walkable, OPEN)


def test_threshold_and_invert(load):
    assert load(image_bytes(GREY), threshold=0.2).walkable.all()
    np.testing.assert_array_equal(load(image_bytes(GREY), invert=True).walkable, ~OPEN)


def test_every_colour_needs_a_cost(load):
    content = image_bytes(np.array([[(255, 255, 255), (0, 0, 0), (0, 255, 0), (0, 0, 255)]], np.uint8))
    assert load(content, costs={"#00FF00": 3}, blocked="#0000ff").prices().tolist() == [[1, CLOSED, 3, CLOSED]]
    with pytest.raises(nb.LevelError, match=r"#0000ff has no cost at \(3, 0\)"):
        load(content, costs={"#00ff00": 3})


@pytest.mark.parametrize("side", [10_000, 100_000])
def test_the_size_is_checked_before_decoding(load, side):
    content = bytearray(image_bytes(GREY))
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(nb.LevelError, match="past the limit"):
        load(content)


@pytest.fixture
def ros(tmp_path):
    def load(pixels, text=ROS, **options):
        (tmp_path / "room.png").write_bytes(image_bytes(np.array(pixels, np.uint8)))
        (tmp_path / "room.yaml").write_text(text)
        return nb.load_grid(tmp_path / "room.yaml", **options)

    return load


def test_a_ros_map_lies_where_its_origin_says_with_y_up_the_image(ros):
    grid = ros([[254, 0], [0, 0]])
    assert (grid.up, grid.cell_size) == ("z", 0.5)
    assert grid.stats().bounds == ((-1, 2.5, 0), (-0.5, 3, 0))


def test_unknown_ground_is_closed_unless_it_has_a_cost(ros):
    assert ros([[254, 205, 0]]).prices().tolist() == [[1, CLOSED, CLOSED]]
    grid = ros([[254, 205, 0]], costs={"unknown": 5})
    assert grid.prices().tolist() == [[1, 5, CLOSED]]
    assert grid.prices(avoid={"unknown"}).tolist() == [[1, CLOSED, CLOSED]]


def test_negate_and_modes(ros):
    assert ros([[1, 50, 255]], ROS.replace("negate: 0", "negate: true")).prices().tolist() == [[1, CLOSED, CLOSED]]
    scaled = ros([[(254, 255), (147, 255), (0, 255), (254, 9)]], ROS + "mode: scale")
    assert scaled.prices().tolist() == [[1, 6, CLOSED, CLOSED]]
    assert ros([[0, 100, 255]], ROS + "mode: raw", costs={"unknown": 2}).prices().tolist() == [[1, CLOSED, 2]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("resolution: 0.5", "", "no resolution"),
        ("0.5", "0", "above 0"),
        ("0.5", "0,5", "finite number"),
        ("2.0, 0.0", "2.0, 0.3", "yaw of 0.3"),
        ("0.196", "0.9", "must rise"),
        ("negate: 0", "negate: 2", "0 or 1"),
        ("negate: 0", "mode: odd", "trinary"),
        ("negate: 0", "a: &a [1]\nb: *a", "alias"),
        ("negate: 0", "a: !!python/name:len", "not valid YAML"),
        ("room.png", "gone.pgm", "image 'gone.pgm'"),
        ("room.png", "package://maps/room.png", "only local files"),
    ],
)
def test_a_bad_ros_map_is_refused(ros, old, new, message):
    with pytest.raises(nb.LevelError, match=message):
        ros([[254]], ROS.replace(old, new))


def test_a_pixel_at_a_threshold_is_free_or_occupied(ros):
    ends = ROS.replace("0.65", "1.0").replace("0.196", "0.0")
    assert ros([[255, 102, 0]], ends + "mode: scale").prices().tolist() == [[1, 7, CLOSED]]
    fifths = ROS.replace("0.65", "0.6").replace("0.196", "0.2")
    assert ros([[204, 203, 103, 102]], fifths, costs={"unknown": 2}).prices().tolist() == [[1, 2, 2, CLOSED]]


def test_the_ros_sample(shared):
    grid, pixels = nb.load(shared / "data/engine/map.yaml"), (shared / "data/engine/map.pgm").read_bytes()[-384 * 384 :]
    np.testing.assert_array_equal(grid.walkable[::-1].ravel(), np.frombuffer(pixels, np.uint8) == 254)
    assert grid.find_path((-2, 0), (2, 0.5), radius=0.1).complete
    with pytest.warns(nb.NavbakeWarning, match="load its .yaml"):
        nb.load_grid(shared / "data/engine/map.pgm")


def test_a_threshold_that_opens_the_unknown_is_not_silent(ros):
    with pytest.warns(nb.NavbakeWarning, match="free_thresh is 0.25"):
        assert ros([[254, 205, 0]], ROS.replace("0.196", "0.25")).prices().tolist() == [[1, 1, CLOSED]]
