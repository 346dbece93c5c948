"""What navbake adds to an OBJ or glTF file, so that an import restores the mesh's frame and agent."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from navbake.settings import Agent, Up, checked_up

if TYPE_CHECKING:
    from navbake.formats.engines.export_mesh import ExportMesh

OBJ_METADATA_PREFIX = "# navbake: "


class ExportMetadata(NamedTuple):
    up: Up
    """Of the level."""
    axis: Up
    """What is up in the file."""
    agent: Agent | None
    triangles: int


def metadata_to_json(mesh: "ExportMesh", axis: Up, triangles: int) -> dict[str, Any]:
    return {"up": mesh.up, "axis": axis, "agent": mesh.agent and asdict(mesh.agent), "triangles": triangles}


def metadata_from_json(values: Any) -> ExportMetadata:
    agent = None if values["agent"] is None else Agent(**values["agent"])
    up = checked_up(values["up"])
    return ExportMetadata(up, checked_up(values.get("axis", up)), agent, int(values["triangles"]))


def is_export(path: Path) -> bool:
    """Whether an OBJ or glTF file is a mesh that navbake wrote, and so no level."""
    try:
        with path.open("rb") as file:
            head = file.read(200)
    except OSError:
        return False
    return head.startswith(OBJ_METADATA_PREFIX.encode()) or re.search(rb'"extras": ?\{"navbake"', head) is not None


def clamped_agent(radius: float, height: float, climb: float, slope: float = Agent.slope) -> Agent | None:
    """An engine's agent as a valid one: engines allow a climb above the height, a slope of 90, and no height."""
    return None if height == 0 else Agent(radius, height, min(climb, 0.99 * height), min(slope, 89.9))
