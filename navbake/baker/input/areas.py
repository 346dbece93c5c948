"""Turns the faces whose names match a pattern into an area, for `bake(areas=)`."""

import reprlib
from collections.abc import Mapping, Sequence

from navbake.errors import SettingsError
from navbake.level.level import Level
from navbake.settings import checked_number
from navbake.shapes import Faces


def named_faces(level: Level, patterns: str | Sequence[str]) -> Faces:
    return Faces(level.vertices[level.faces[level.matching(patterns, option="area")]])


def checked_areas(level: Level, areas: object) -> list[tuple[Faces, float, str]]:
    """The shape, cost and name of each, from a mapping of patterns to costs."""
    if areas is None:
        return []
    if not isinstance(areas, Mapping) or not all(isinstance(pattern, str) for pattern in areas):
        raise SettingsError(f"areas is {reprlib.repr(areas)}; it must map patterns to costs, such as {{'mud*': 4}}.")
    return [
        (named_faces(level, pattern), checked_number(f"The cost of {pattern!r}", cost), pattern)
        for pattern, cost in areas.items()
    ]
