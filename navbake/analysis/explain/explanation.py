"""The answer of `explain`."""

from dataclasses import dataclass, field
from typing import Any, Literal

from navbake.support.arrays import Floats

Cause = Literal[
    "none",
    "narrow",
    "step",
    "slope",
    "headroom",
    "gap",
    "wall",
    "obstacle",
    "no_ground",
    "inside_solid",
    "winding",
    "rough",
    "out_of_bounds",
    "drop",
    "rise",
    "blocked_jump",
]


@dataclass(frozen=True, eq=False)
class Explanation:
    """What stands in an agent's way, and what would clear it. `str()` gives it in words."""

    cause: Cause
    at: Floats
    """Where it is, in the level's own frame."""
    measured: float | None = None
    """A width, a height or an angle in degrees; None where the cause has no size."""
    limit: float | None = None
    """What the agent needs, or can manage, in the same unit."""
    problem: str = ""
    """What is wrong, as a sentence."""
    advice: str = ""
    """What would mend it, as a sentence."""
    objects: tuple[str, ...] = ()
    """The names of the source objects or obstacles at fault."""
    settings: dict[str, Any] = field(default_factory=dict)
    """Fields of `Agent` and keywords of `bake` with which a trial bake had the whole route. Empty if none did."""
    others: tuple["Explanation", ...] = ()
    """What else blocks the same route, from the start to the goal."""

    @property
    def blockers(self) -> tuple["Explanation", ...]:
        """This and the others; empty if nothing blocks."""
        return () if self.cause == "none" else (self, *self.others)

    def lines(self) -> list[str]:
        """One line for each blocker."""
        return [f"{self.problem} {self.advice}".strip(), *(f"Also: {other}" for other in self.others)]

    def __str__(self) -> str:
        return "\n".join(self.lines())
