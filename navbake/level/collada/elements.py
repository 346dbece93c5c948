"""Reads names and numbers from XML elements."""

from xml.etree.ElementTree import Element

import numpy as np

from navbake.errors import LevelError
from navbake.support.arrays import Floats
from navbake.support.text_files import quoted


def tag_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def describe(element: Element) -> str:
    name = element.get("name") or element.get("id")
    return f"{tag_of(element)} {quoted(name)}" if name else f"a <{tag_of(element)}>"


def numbers(text: str | None, owner: str) -> Floats:
    """A list of finite float64 values. pycollada would round them to float32, and turn NaN into zero."""
    words = (text or "").replace("_", "?").split()  # float() would read 1_0 as 10.
    try:
        values = np.fromiter(map(float, words), np.float64, len(words))
    except ValueError:
        raise LevelError(f"{owner} holds commas, or something other than numbers") from None
    if not np.isfinite(values).all():
        raise LevelError(f"{owner} holds NaN or infinity")
    return values


def get_int(element: Element, key: str, default: int) -> int:
    text = element.get(key, str(default)).strip()
    if not (text.isdecimal() and len(text) < 19):
        raise LevelError(f"the {key} of <{tag_of(element)}> is {quoted(text)}; it must be a whole number")
    return int(text)
