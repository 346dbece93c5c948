import io
import re
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

import navbake as nb
from tests.level.test_load import DEMO_FILE

SIZES = {"pixel_size": 2, "white_height": 65535}
GREY = np.random.default_rng(0).integers(1, 65536, (4, 5))
IS_HOLE = np.arange(20).reshape(4, 5) == 7
ALPHA = np.where(IS_HOLE, 0, 65535)


def normals(level):
    a, b, c = level.vertices[level.faces].transpose(1, 0, 2)
    return np.cross(b - a, c - a) / 2


def heights_of(level):
    table = np.full(GREY.shape, np.nan)
    for x, y, z in level.vertices:
        table[round(z / 2), round(x / 2)] = y
    return table


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(*channels, bits=16, extra=b""):
    """Pillow cannot write 16-bit colour."""
    rows = b"".join(b"\0" + row.astype(f">u{bits // 8}").tobytes() for row in np.dstack(channels))
    header = struct.pack(">IIBB3x", *channels[0].shape[::-1], bits, (0, 4, 2, 6)[len(channels) - 1])
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + extra
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )


def saved(image, format="PNG"):
    image.save(file := io.BytesIO(), format)
    return file.getvalue()


@pytest.mark.parametrize("up", "yz")
def test_samples_lie_where_a_grid_has_its_cells_and_faces_point_up(up):
    level, axis = nb.Level.from_heightmap(GREY.tolist(), 0.5, (10, 20, 30), up), "xyz".index(up)
    grid = nb.NavGrid(np.ones(GREY.shape, bool), cell_size=0.5, origin=(10, 20, 30), up=up)
    expected = [grid.center_of(cell) + GREY[cell] * np.eye(3)[axis] for cell in np.ndindex(GREY.shape)]
    assert level.up == up
    assert np.allclose(level.vertices, expected)
    assert normals(level)[:, axis] == pytest.approx([0.125] * 24)


@pytest.mark.parametrize(
    "heights",
    [np.where(IS_HOLE, np.nan, GREY), np.ma.array(GREY.astype(np.uint16), mask=IS_HOLE)],
)
def test_a_hole_takes_half_of_each_square_around_it(heights):
    level = nb.Level.from_heightmap(heights, 2)
    assert normals(level)[:, 1] == pytest.approx([2] * 20)
    assert np.array_equal(np.isnan(heights_of(level)), IS_HOLE)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2], 1), "shape (2,)"),
        (([[1, 2], [3]], 1), "different lengths"),
        (([[1, 2]], 1), "at least 2 by 2"),
        (("a.png", 1), "heights is 'a.png'"),
        (([[1, None], [1, 1]], 1), "NaN for a hole"),
        (([[1, -np.inf], [1, 1]], 1), "heights[0, 1] is -inf"),
        ((np.full((3, 3), np.nan), 1), "all holes"),
        ((np.broadcast_to(0, (6000, 6000)), 1), "past the limit"),
        ((GREY, 0), "cell_size is 0"),
        ((GREY, 1e308), "1e+308 apart"),
        ((GREY, 1, (0, 0)), "origin is (0, 0)"),
        ((GREY, 1, (0, 0, 0), "x"), "up is 'x'"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(nb.NavbakeError, match=re.escape(message)):
        nb.Level.from_heightmap(*arguments)


@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("holes", ["none", "alpha", "key"])
def test_every_kind_of_grey_png_keeps_all_its_bits(load, bits, channels, holes):
    grey = np.where(IS_HOLE, 0, GREY >> 16 - bits | 1)
    alpha = [ALPHA >> 16 - bits] * (holes == "alpha")
    content = png(*[grey] * channels, *alpha, bits=bits, extra=chunk(b"tRNS", bytes(2 * channels)) * (holes == "key"))
    expected = np.where(IS_HOLE & (holes != "none"), np.nan, grey / (2**bits - 1) * 65535)
    np.testing.assert_allclose(heights_of(load("a.PNG", content, **SIZES)), expected)


def test_a_palette_gives_its_greys_and_scale_multiplies_both_sizes(load):
    image = Image.fromarray((GREY >> 8).astype(np.uint8)).convert("RGB").quantize(32)
    level = load("a.png", saved(image), pixel_size=4, white_height=510, scale=0.5)
    np.testing.assert_allclose(heights_of(level), GREY >> 8)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (png(GREY, GREY, GREY // 2), "in colour"),
        (png(GREY)[:-40], "cut off"),
        (png(GREY, 0 * GREY), "all holes"),
        (png(GREY[:1]), "5 by 1"),
        (saved(Image.new("L", (4, 4)), "JPEG"), "not a PNG"),
    ],
    ids=range(5),
)
def test_a_bad_png_is_refused_with_its_cause(refusal, content, message):
    assert message in refusal("a.png", content, **SIZES)


def test_the_sizes_are_needed_for_a_png_and_refused_without_one(refusal):
    assert "--white-height" in refusal("a.png", png(GREY), pixel_size=1)
    with pytest.raises(nb.SettingsError, match="pixel_size is for a PNG heightmap"):
        nb.load_level(DEMO_FILE, pixel_size=1)
