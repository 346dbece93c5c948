"""The keys of navbake.toml, each with its validator. A flag or keyword of the same name means the same."""

import inspect
import reprlib
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Any

from navbake.errors import SettingsError
from navbake.level.patterns import checked_patterns
from navbake.project.toml_table import Validator, suggestion
from navbake.settings import LARGEST_COORDINATE, Jumps, Point, as_point, checked_choice, checked_number, checked_up
from navbake.shapes import Box, Cylinder, Prism, Shape
from navbake.surface.ground_specs import Transform, checked_transform


def _wrong(key: str, value: Any, wanted: str) -> SettingsError:
    return SettingsError(f"{key} is {reprlib.repr(value)}; it must be {wanted}.")


def _number(key: str, value: Any, allow_zero: bool = False) -> float:
    if isinstance(value, str):
        raise _wrong(key, value, "a number, without quotes")
    return checked_number(key, value, allow_zero=allow_zero)


def _boolean(key: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise _wrong(key, value, "true or false, without quotes")
    return value


def _count(key: str, value: Any) -> int:
    if type(value) is not int or value < 1:
        raise _wrong(key, value, "a whole number of 1 or more")
    return value


def _path(key: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise _wrong(key, value, "the path of a file, in quotes")
    if min(value) < " ":  # TOML reads the \t of "levels\town.obj" as a tab.
        raise _wrong(key, value, "a path written with forward slashes")
    return value.replace("\\", "/")


def _paths(key: str, value: Any) -> list[str]:
    return [_path(key, path) for path in (value if isinstance(value, list) else [value])]


def _patterns(key: str, value: Any) -> tuple[str, ...]:
    if isinstance(value, dict):
        raise _wrong(key, value, "a list of patterns")
    return checked_patterns(key, value)


def _is_point(value: Any) -> bool:
    is_triple = isinstance(value, list) and len(value) == 3
    return is_triple and all(type(number) in (int, float) and abs(number) < 1e300 for number in value)


def _points(key: str, value: Any) -> list[Point]:
    if not isinstance(value, list) or not all(map(_is_point, value)):
        raise _wrong(key, value, "a list of points, such as [[0, 0, 0], [2.5, 1, -3]]")
    return list(map(as_point, value))


def _point(key: str, value: Any) -> Point:
    if not _is_point(value):
        raise _wrong(key, value, "a point, such as [2.5, 1, -3]")
    return _points(key, [value])[0]


def _point_or_segment(key: str, value: Any) -> Point | list[Point]:
    if isinstance(value, list) and len(value) == 2 and all(map(_is_point, value)):
        return _points(key, value)
    if not _is_point(value):
        raise _wrong(key, value, "a point, such as [2.5, 1, -3], or the two points of a segment")
    return _point(key, value)


def _names(key: str, value: Any) -> tuple[str, ...]:
    names = value if isinstance(value, list) else [value]
    if not all(isinstance(name, str) for name in names):
        raise _wrong(key, value, "a list of names, in quotes")
    return tuple(names)


def _refuse_unknown(key: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise SettingsError(f"{key} has an unknown key {name!r}. {suggestion(name, known, {})}")


def _shape(kind: type[Shape], key: str, value: Any) -> Shape:
    """From a table of the shape's own arguments."""
    arguments = inspect.signature(kind)
    _refuse_unknown(key, value if isinstance(value, dict) else (), arguments.parameters)
    try:
        arguments.bind(**value)
    except TypeError:
        raise _wrong(key, value, f"a table with the keys {', '.join(arguments.parameters)}") from None
    return kind(**value)


def _point_or_pair(key: str, value: Any) -> tuple[float, ...]:
    """A point, or a plan pair."""
    is_pair = isinstance(value, list) and _is_point([*value, 0])
    point = tuple(map(float, value)) if is_pair else _point(key, value)
    if max(map(abs, point)) > LARGEST_COORDINATE:
        raise _wrong(key, value, f"within {LARGEST_COORDINATE:g} of the origin")
    return point


def _points_or_pairs(key: str, value: Any) -> list[tuple[float, ...]]:
    is_several = isinstance(value, list) and all(isinstance(each, list) for each in value)
    return [_point_or_pair(key, each) for each in (value if is_several else [value])]


def _transform(_: str, value: Any) -> Transform:
    return checked_transform(value)


def _as_given(_: str, value: Any) -> Any:
    return value


def _fraction(key: str, value: Any) -> float:
    if (fraction := _number(key, value, allow_zero=True)) >= 1:
        raise _wrong(key, value, "a share under 1, such as 0.02 for 2%")
    return fraction


def _named_numbers(known: Mapping[str, Validator], key: str, value: Any) -> dict[str, float]:
    """A table of named numbers."""
    if not isinstance(value, dict) or not value:
        raise _wrong(key, value, f"a table with some of the keys {', '.join(known)}")
    _refuse_unknown(key, value, known)
    return {name: known[name](f"{key}.{name}", number) for name, number in value.items()}


def _body(key: str, value: Any) -> dict[str, float] | None:
    if isinstance(value, bool) or value == {}:
        return None if value is False else {}
    return _named_numbers({"radius": _zero_or_more, "height": _number, "step": _zero_or_more}, key, value)


def _jumps(key: str, value: Any) -> Jumps:
    if value is False or value == {}:
        return Jumps()
    return Jumps(**_named_numbers(dict.fromkeys(JUMP_FLAGS.values(), _zero_or_more), key, value))


def _costs(key: str, value: Any) -> dict[str, float]:
    if not isinstance(value, dict):
        raise _wrong(key, value, "a table of names and costs, such as { mud = 2 }")
    return {name: _number(f"{key}.{name}", cost) for name, cost in value.items()}


_zero_or_more = partial(_number, allow_zero=True)

HEIGHTMAP_KEYS: dict[str, Validator] = {"pixel_size": _number, "white_height": _number}
LEVEL_KEYS: dict[str, Validator] = {
    "up": lambda _, value: checked_up(value),
    "scale": _number,
    "include": _patterns,
    "exclude": _patterns,
    "unwalkable": _patterns,
    "collision_only": _boolean,
    **HEIGHTMAP_KEYS,
}
"""The keywords of `load_level`."""
BAKE_KEYS: dict[str, Validator] = {
    "cell_size": _number,
    "cell_height": _number,
    "bounds": _points,
    "seeds": _points,
    "min_island_area": _zero_or_more,
    "two_sided": _boolean,
    "max_gap": _zero_or_more,
    "roughness": _zero_or_more,
    "solids": _boolean,
    "jumps": _jumps,
    "live": _boolean,
    "max_radius": _zero_or_more,
    "crouch_height": _number,
    "workers": _count,
}
"""The keywords of `bake`."""
JUMP_FLAGS = {"drop": "drop", "jump_gap": "gap", "rise": "rise"}
"""The flags that each set one field of `jumps`."""
AGENT_KEYS: dict[str, Validator] = {
    "radius": _zero_or_more,
    "height": _number,
    "climb": _zero_or_more,
    "slope": _zero_or_more,
}
"""The fields of `Agent`."""

LEVEL_TABLE: dict[str, Validator] = {"sources": _paths, **LEVEL_KEYS}
BAKE_TABLE: dict[str, Validator] = {**BAKE_KEYS, "chunk_size": _number}
AGENT_TABLE: dict[str, Validator] = {**AGENT_KEYS, "output": _path, **BAKE_KEYS}
SHAPES: dict[str, Validator] = {kind.__name__.lower(): partial(_shape, kind) for kind in (Box, Cylinder, Prism)}
OBSTACLE_TABLE: dict[str, Validator] = {**SHAPES, "faces": _patterns, "enabled": _boolean, "agents": _names}
AREA_TABLE: dict[str, Validator] = {**OBSTACLE_TABLE, "cost": _number, "tags": _names}
GEOMETRY_TABLE: dict[str, Validator] = {
    **OBSTACLE_TABLE,
    "source": _path,
    "transform": _transform,
    "walkable": _boolean,
}
LINK_TABLE: dict[str, Validator] = {
    "start": _point_or_segment,
    "end": _point_or_segment,
    "bidirectional": _boolean,
    "snap": _zero_or_more,
    "cost": _number,
    "tags": _names,
    "enabled": _boolean,
    "agents": _names,
}
GRID_TABLE: dict[str, Validator] = {
    **dict.fromkeys(("cell_size", "default_cost", "min_cost"), _number),
    **dict.fromkeys(("format", "origin", "diagonal", "blocked", "threshold", "invert"), _as_given),
    **dict.fromkeys(("layers", "blocked_layers", "decimal", "skip_rows", "skip_columns"), _as_given),
    **dict.fromkeys(("cost_property", "terrain_property", "walkable_property", "blocked_property"), _as_given),
    "costs": _costs,
}
"""The keywords of `load_grid`, which checks them itself."""
STATISTICS = (
    *("polygons", "vertices", "triangles", "area", "islands", "largest_island", "smallest_island"),
    *("largest_island_share", "dropped_area", "slivers", "obstacles", "areas", "links", "unattached_links"),
    *("drops", "jumps", "climbs"),
)
ROUTE_CHECK: dict[str, Validator] = {
    "from": _points_or_pairs,
    "to": _points_or_pairs,
    "require": partial(checked_choice, choices=("any", "all")),
    "reachable": _boolean,
    "max_length": _number,
    "min_width": _number,
    "body": _body,
    "snap": _zero_or_more,
    "costs": _costs,
    **dict.fromkeys(("avoid", "enable", "disable"), _names),
}
POINT_CHECK: dict[str, Validator] = {"at": _points_or_pairs, "walkable": _boolean, "snap": _zero_or_more}
_statistics = partial(_named_numbers, dict.fromkeys(STATISTICS, _zero_or_more))
STATS_CHECK: dict[str, Validator] = {"min": _statistics, "max": _statistics}
BASELINE_CHECK: dict[str, Validator] = {"baseline": _path, "max_drift": _fraction}
FILE_CHECK: dict[str, Validator] = {"up_to_date": _boolean}
TRAP_CHECK: dict[str, Validator] = {"traps": _boolean, "from": _points_or_pairs, "to": _points_or_pairs}
CHECK_TABLE = ROUTE_CHECK | TRAP_CHECK | POINT_CHECK | STATS_CHECK | BASELINE_CHECK | FILE_CHECK | {"agents": _names}
HOMES = {
    **dict.fromkeys(["transform"], "[geometry.NAME]"),
    **dict.fromkeys(GRID_TABLE, "[grid]"),
    **dict.fromkeys(CHECK_TABLE, "[checks.NAME]"),
    **dict.fromkeys(LINK_TABLE, "[links.NAME]"),
    **dict.fromkeys(AREA_TABLE, "[areas.NAME]"),
    **dict.fromkeys(OBSTACLE_TABLE, "[obstacles.NAME]"),
    **dict.fromkeys(AGENT_TABLE, "[agents.NAME]"),
    **dict.fromkeys(BAKE_TABLE, "[bake]"),
    **dict.fromkeys(LEVEL_TABLE, "[level]"),
}
"""The table that each key belongs in, for error messages. Later entries win."""
