"""What navbake writes into a file that has no place of its own for it, so that an import gives the mesh back."""

from dataclasses import asdict
from typing import Any, NamedTuple

from navbake.formats.engines.export_mesh import ExportMesh
from navbake.settings import Agent, Up, checked_up

OBJ_STAMP = "# navbake: "


class Stamp(NamedTuple):
    up: Up
    """Of the level."""
    axis: Up
    """What is up in the file."""
    agent: Agent | None
    triangles: int


def stamp_to_json(layout: ExportMesh, axis: Up, triangles: int) -> dict[str, Any]:
    return {"up": layout.up, "axis": axis, "agent": layout.agent and asdict(layout.agent), "triangles": triangles}


def stamp_from_json(values: Any) -> Stamp:
    agent = None if values["agent"] is None else Agent(**values["agent"])
    up = checked_up(values["up"])
    return Stamp(up, checked_up(values.get("axis", up)), agent, int(values["triangles"]))


def nearest_agent(radius: float, height: float, climb: float, slope: float = Agent.slope) -> Agent | None:
    """Engines allow a climb above the height, an upright slope, and no height at all."""
    return None if height == 0 else Agent(radius, height, min(climb, 0.99 * height), min(slope, 89.9))
