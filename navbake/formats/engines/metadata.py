"""What navbake adds to an OBJ or glTF file, so that an import restores the mesh's frame and agent."""

from dataclasses import asdict
from typing import Any, NamedTuple

from navbake.formats.engines.export_mesh import ExportMesh
from navbake.settings import Agent, Up, checked_up

OBJ_METADATA_PREFIX = "# navbake: "


class ExportMetadata(NamedTuple):
    up: Up
    """Of the level."""
    axis: Up
    """What is up in the file."""
    agent: Agent | None
    triangles: int


def metadata_to_json(mesh: ExportMesh, axis: Up, triangles: int) -> dict[str, Any]:
    return {"up": mesh.up, "axis": axis, "agent": mesh.agent and asdict(mesh.agent), "triangles": triangles}


def metadata_from_json(values: Any) -> ExportMetadata:
    agent = None if values["agent"] is None else Agent(**values["agent"])
    up = checked_up(values["up"])
    return ExportMetadata(up, checked_up(values.get("axis", up)), agent, int(values["triangles"]))


def clamped_agent(radius: float, height: float, climb: float, slope: float = Agent.slope) -> Agent | None:
    """An engine's agent as a valid one: engines allow a climb above the height, a slope of 90, and no height."""
    return None if height == 0 else Agent(radius, height, min(climb, 0.99 * height), min(slope, 89.9))
