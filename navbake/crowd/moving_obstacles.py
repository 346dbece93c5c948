"""Moving obstacles: discs that agents avoid, and that give no way themselves."""

import numpy as np
from numpy.typing import ArrayLike

from navbake.crowd.agent_record import AGENT, NO_FIELD, OBSTACLE
from navbake.crowd.agent_table import rearranged
from navbake.crowd.arguments import CrowdFrame, checked_setting
from navbake.jit.records import Records
from navbake.support.arrays import Floats
from navbake.support.lock import ReadWriteLock

Registry = dict["MovingObstacle", Records]


class MovingObstacle:
    """A disc that moves by its velocity in each step. Assign to its attributes. From `Crowd.add_moving_obstacle`."""

    def __init__(self, record: Records, frame: CrowdFrame, registry: Registry, lock: ReadWriteLock) -> None:
        self._shared, self._frame, self._registry, self._lock = record, frame, registry, lock
        record["state"], record["field"], record["priority"] = OBSTACLE, NO_FIELD, 1.0

    @property
    def _record(self) -> Records:
        """The simulation reads it. Each setter writes it in one assignment, which no interrupt can split."""
        self._lock.recover()
        return self._shared

    @property
    def position(self) -> Floats:
        return self._frame.user_fields(self._record, "x", "y", "z").reshape(-1)

    @position.setter
    def position(self, position: ArrayLike) -> None:
        self._record[["x", "y", "z"]] = tuple(self._frame.checked("position", position, 1)[0])

    @property
    def velocity(self) -> Floats:
        return self._frame.user_fields(self._record, "vx", "vy", "vz").reshape(-1)

    @velocity.setter
    def velocity(self, velocity: ArrayLike) -> None:
        vx, vy, vz = self._frame.checked("velocity", velocity, 1, is_velocity=True)[0]
        self._record[["vx", "vy", "vz", "max_speed"]] = vx, vy, vz, np.hypot(vx, vy)

    @property
    def radius(self) -> float:
        return float(self._record["radius"][0])

    @radius.setter
    def radius(self, radius: float) -> None:
        self._record["radius"] = checked_setting("radius", radius, 1)

    def remove(self) -> None:
        """Takes it out of the crowd. Doing so again does nothing."""
        self._lock.recover()
        self._registry.pop(self, None)

    def __repr__(self) -> str:
        return f"<MovingObstacle of radius {self.radius:g} at {tuple(self.position.tolist())}>"


def restore_records(registry: Registry) -> None:
    """Copies the records out of a pickle, where they may be read-only, or in the layout of another version."""
    for obstacle, record in registry.items():
        registry[obstacle] = obstacle._shared = rearranged(AGENT, record)  # noqa: SLF001
