"""`Marker` and `Patch`, which users add to a picture."""

import reprlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from navbake.errors import SettingsError
from navbake.pictures.palette import MARKER
from navbake.queries.arguments import as_numbers
from navbake.settings import LARGEST_COORDINATE
from navbake.support.arrays import Floats


@dataclass(frozen=True, init=False, eq=False)
class Marker:
    """A numbered pin at a point, with its text. A colour is a CSS name, or such as "#d81e3f"."""

    at: Floats
    text: str
    colour: str

    def __init__(self, at: ArrayLike, text: str = "", colour: str = MARKER) -> None:
        point = checked_array("A marker's point", at, [(3,), (2,)], "three numbers, or a plan pair")
        vars(self).update(at=point, text=checked_text("text", text), colour=_checked_colour(colour))


@dataclass(frozen=True, init=False, eq=False)
class Patch:
    """Triangles, (n, 3, 3), that are painted over the ground. Its text goes in the legend."""

    triangles: Floats
    text: str
    colour: str

    def __init__(self, triangles: ArrayLike, text: str = "", colour: str = MARKER) -> None:
        corners = checked_array("A patch", triangles, [(-1, 3, 3), (0,)], "triangles, (n, 3, 3)").reshape(-1, 3, 3)
        vars(self).update(triangles=corners, text=checked_text("text", text), colour=_checked_colour(colour))


def checked_array(name: str, value: object, shapes: list[tuple[int, ...]], wanted: str) -> Floats:
    """A copy that has one of these shapes, in which -1 stands for any length."""
    array = as_numbers(value)
    if array is None or not any(_fits(array, shape) for shape in shapes):
        raise SettingsError(f"{name} is {reprlib.repr(value)}; it must be {wanted}.")
    if not (np.abs(array) <= LARGEST_COORDINATE).all():
        raise SettingsError(f"{name} is {reprlib.repr(value)}; it must be finite, and within {LARGEST_COORDINATE:g}.")
    return array.copy()


def checked_text(name: str, text: object) -> str:
    if not isinstance(text, str):
        raise SettingsError(f"{name} is {reprlib.repr(text)}; it must be a string.")
    return text


def _fits(array: Floats, shape: tuple[int, ...]) -> bool:
    return array.ndim == len(shape) and all(n in (size, -1) for size, n in zip(array.shape, shape, strict=True))


def _checked_colour(colour: str) -> str:
    from PIL import ImageColor

    try:
        return "#" + bytes(ImageColor.getrgb(colour)[:3]).hex()
    except (ValueError, TypeError, AttributeError):
        raise SettingsError(f"colour is {reprlib.repr(colour)}; it must be such as 'teal' or '#d81e3f'.") from None
