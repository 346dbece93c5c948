"""The shape of a generated link, and of a candidate for one, in the Z-up frame."""

from typing import NamedTuple

from navbake.geometry.vectors import Triple, distance, lerp3, row, set_row, xy
from navbake.jit import helper
from navbake.jit.records import Record
from navbake.support.arrays import Floats


class Band(NamedTuple):
    """An upper segment and a lower one, or two points. The lines from the one to the other are parallel in plan."""

    upper_a: Triple
    upper_b: Triple
    lower_a: Triple
    lower_b: Triple


@helper
def band_of(record: Record) -> Band:
    corners = record.corners
    return Band(row(corners, 0), row(corners, 1), row(corners, 2), row(corners, 3))


@helper
def set_band(corners: Floats, band: Band) -> None:
    set_row(corners, 0, band.upper_a)
    set_row(corners, 1, band.upper_b)
    set_row(corners, 2, band.lower_a)
    set_row(corners, 3, band.lower_b)


@helper
def upper_at(band: Band, t: float) -> Triple:
    return lerp3(band.upper_a, band.upper_b, t)


@helper
def lower_at(band: Band, t: float) -> Triple:
    return lerp3(band.lower_a, band.lower_b, t)


@helper
def part_of(band: Band, low: float, high: float) -> Band:
    return Band(upper_at(band, low), upper_at(band, high), lower_at(band, low), lower_at(band, high))


@helper
def length_at(band: Band, t: float) -> float:
    """In plan."""
    return distance(xy(upper_at(band, t)), xy(lower_at(band, t)))


@helper
def fall_at(band: Band, t: float) -> float:
    return upper_at(band, t)[2] - lower_at(band, t)[2]


@helper
def width_of(band: Band) -> float:
    """Of the upper side, in plan."""
    return distance(xy(band.upper_a), xy(band.upper_b))
