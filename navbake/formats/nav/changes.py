"""The section of a .nav file that holds obstacles, areas and links. See docs/nav-format.md."""

import json
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from navbake.errors import SettingsError
from navbake.formats.nav.container import damaged
from navbake.shapes import shape_from_json, shape_to_json
from navbake.surface.specs import AreaSpec, LinkSpec, ObstacleSpec, Spec, in_space

SECTION = "changes"
_KINDS: dict[str, type[Spec]] = {"obstacle": ObstacleSpec, "area": AreaSpec, "link": LinkSpec}


def encode_changes(specs: Iterable[Spec]) -> bytes:
    names = {kind: name for name, kind in _KINDS.items()}
    items = [{"kind": names[type(spec)]} | vars(spec) for spec in specs]
    return json.dumps(items, sort_keys=True, separators=(",", ":"), allow_nan=False, default=shape_to_json).encode()


def decode_changes(path: Path, content: memoryview) -> tuple[Spec, ...]:
    try:
        items = json.loads(bytes(content))
        if not isinstance(items, list):
            raise TypeError("it is not a list")
        specs = tuple(map(_spec, items))
    except SettingsError as error:
        raise damaged(path, f"in its section {SECTION!r}, {str(error).partition(';')[0].rstrip('.')}") from error
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise damaged(path, f"its section {SECTION!r} cannot be read ({type(error).__name__}: {error})") from error
    seen: set[str | None] = set()
    for spec in specs:
        if spec.name is not None and spec.name in seen:
            raise damaged(path, f"its section {SECTION!r} has the name {spec.name!r} twice")
        seen.add(spec.name)
    return specs


def _spec(item: Any) -> Spec:
    """Keys that a later version added are skipped."""
    kind = _KINDS[item["kind"]]
    values = {field.name: item[field.name] for field in fields(kind)}
    if "shape" in values:
        values["shape"] = shape_from_json(values["shape"])
    return in_space(kind(**values))
