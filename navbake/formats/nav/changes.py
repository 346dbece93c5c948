"""The section of a .nav file that holds obstacles, areas, links and geometry. See docs/nav-format.md."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

from navbake.errors import LevelError, SettingsError
from navbake.formats.nav.container import canonical_json, damaged, fault_of, unreadable
from navbake.level.level import Level
from navbake.level.patterns import checked_patterns
from navbake.shapes import Shape, shape_from_json, shape_to_json
from navbake.surface.ground_specs import AddedTriangles, GeometrySpec
from navbake.surface.specs import AreaSpec, LinkSpec, ObstacleSpec, Spec, checked_3d

CHANGES_SECTION = "changes"
_KINDS: dict[str, type[Spec]] = {"obstacle": ObstacleSpec, "area": AreaSpec, "link": LinkSpec, "geometry": GeometrySpec}


def encode_changes(specs: Iterable[Spec]) -> bytes:
    names = {kind: name for name, kind in _KINDS.items()}
    items = [{"kind": names[type(spec)]} | _encode_spec(spec) for spec in specs]
    return canonical_json(items, default=_to_json)


def decode_changes(path: Path, sections: Mapping[str, memoryview]) -> tuple[Spec, ...]:
    try:
        items = json.loads(bytes(sections.get(CHANGES_SECTION, b"[]")))
        if not isinstance(items, list):
            raise TypeError("it is not a list")
        specs = tuple(map(decode_spec, items))
    except (SettingsError, LevelError) as error:
        raise damaged(path, f"in its section 'changes', {fault_of(error)}") from error
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise unreadable(path, CHANGES_SECTION, error) from error
    seen: set[str | None] = set()
    for spec in specs:
        if spec.name is not None and spec.name in seen:
            raise damaged(path, f"its section {CHANGES_SECTION!r} has the name {spec.name!r} twice")
        seen.add(spec.name)
    return specs


def _encode_spec(spec: Spec) -> dict[str, Any]:
    """A key that has a default is left out while it holds that."""
    values = {field.name: value for field in fields(spec) if (value := getattr(spec, field.name)) != field.default}
    return {name: sorted(value) if name == "tags" else value for name, value in values.items()}


def decode_spec(item: Any) -> Spec:
    """Keys that a later version added are skipped."""
    kind = _KINDS[item["kind"]]
    values = {field.name: item[field.name] for field in fields(kind) if field.default is MISSING or field.name in item}
    if "shape" in values:
        values["shape"] = shape_from_json(values["shape"])
    if "source" in values:
        values["source"] = _source_from_json(values["source"])
    return checked_3d(kind(**values))


def _to_json(value: Shape | AddedTriangles) -> dict[str, Any]:
    if isinstance(value, Shape):
        return shape_to_json(value)
    return {name: getattr(value, name).tolist() for name in ("vertices", "faces", "unwalkable")}


def _source_from_json(value: Any) -> AddedTriangles | tuple[str, ...]:
    if isinstance(value, list):
        return checked_patterns("source", value)
    level = Level(value["vertices"], value["faces"], unwalkable=value["unwalkable"])
    return AddedTriangles(level.vertices, level.faces, level.unwalkable)
