"""What differs between the versions of Godot."""

from typing import NamedTuple

from navbake.settings import Agent

NAME = "navbake, {} up"
"""The resource's name, which tells an import the level's own up axis."""
NO_AGENT = ", no agent"
AGENT_KEYS = {"height": "height", "radius": "radius", "climb": "max_climb", "slope": "max_slope"}


class Dialect(NamedTuple):
    format: int
    vectors: str
    integers: str
    separator: str
    """Between a setting's group and its name."""
    cell: float
    """The size of the cells that edges are joined by, unless the project says otherwise."""
    agent: Agent
    """The defaults of the settings that a file leaves out."""


GODOT = {
    4: Dialect(3, "PackedVector3Array", "PackedInt32Array", "_", 0.25, Agent(0.5, 1.5, 0.25, 45)),
    3: Dialect(2, "PoolVector3Array", "PoolIntArray", "/", 0.01, Agent(0.6, 2.0, 0.9, 45)),
}
