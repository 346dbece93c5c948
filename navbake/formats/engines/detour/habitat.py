"""The bake settings that habitat-sim keeps after the header of a tile set, in version 2."""

import numpy as np

from navbake.formats.engines.export_mesh import ExportMesh
from navbake.formats.engines.metadata import clamped_agent
from navbake.formats.export_job import ExportJob
from navbake.jit.records import layout
from navbake.settings import Agent

SETTINGS = layout(
    cell="(2,)<f4", height="<f4", radius="<f4", climb="<f4", slope="<f4", tuning="(7,)<f4", filters="(4,)u1"
)
_AGENT = Agent(radius=0.1, height=1.5, climb=0.2, slope=45)
_CELL, _TUNING, _FILTERS = (0.05, 0.2), (20, 20, 12, 1.3, 6, 6, 1), (1, 1, 1, 0)
"""habitat-sim's defaults. They are written as they are, so that the settings equal its own for the same agent."""


def habitat_settings(job: ExportJob, mesh: ExportMesh) -> bytes:
    agent = mesh.agent or _AGENT
    if mesh.agent is None:
        job.note(f"The mesh has no agent, so the file names habitat-sim's default: {agent}.")
    return np.array(
        (_CELL, agent.height, agent.radius, agent.climb, agent.slope, _TUNING, _FILTERS), SETTINGS
    ).tobytes()


def habitat_agent(settings: bytes) -> Agent | None:
    values = np.frombuffer(settings, SETTINGS)[0]
    return clamped_agent(*(float(str(values[name])) for name in ("radius", "height", "climb", "slope")))
