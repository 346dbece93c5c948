"""Things that agents keep clear of, and that give no way themselves."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from navbake.crowd.agent_record import BODY, DRIVEN, NO_FIELD
from navbake.crowd.arguments import checked_setting
from navbake.crowd.frame import Frame
from navbake.support.arrays import Floats


class MovingObstacle:
    """A disc that each step moves on by its velocity. Assign to its attributes. From `Crowd.add_moving_obstacle`."""

    def __init__(self, frame: Frame, on_remove: Callable[["MovingObstacle"], None]) -> None:
        self._frame, self._on_remove = frame, on_remove
        self._body = np.zeros(1, BODY)
        self._body["mode"], self._body["field"], self._body["priority"] = DRIVEN, NO_FIELD, 1.0

    @property
    def position(self) -> Floats:
        return self._frame.outward(self._body, "x", "y", "z").reshape(-1)

    @position.setter
    def position(self, position: ArrayLike) -> None:
        self._body["x"], self._body["y"], self._body["z"] = self._frame.points("position", position, 1)[0]

    @property
    def velocity(self) -> Floats:
        return self._frame.outward(self._body, "vx", "vy", "vz").reshape(-1)

    @velocity.setter
    def velocity(self, velocity: ArrayLike) -> None:
        inner = self._frame.vectors("velocity", velocity, 1)[0]
        self._body["vx"], self._body["vy"], self._body["vz"] = inner
        self._body["max_speed"] = np.hypot(inner[0], inner[1])

    @property
    def radius(self) -> float:
        return float(self._body["radius"][0])

    @radius.setter
    def radius(self, radius: float) -> None:
        self._body["radius"] = checked_setting("radius", radius, 1)

    def remove(self) -> None:
        """Takes it out of the crowd. Doing so again does nothing."""
        self._on_remove(self)

    def __repr__(self) -> str:
        return f"<MovingObstacle of radius {self.radius:g} at {tuple(self.position.tolist())}>"

    def _advance(self, dt: float) -> None:
        for axis in "xyz":
            self._body[axis] += self._body[f"v{axis}"] * dt
