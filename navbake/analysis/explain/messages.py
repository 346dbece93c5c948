"""Puts what was found into words."""

from collections.abc import Iterable, Sequence

import numpy as np

from navbake.analysis.explain.explanation import Explanation
from navbake.analysis.explain.findings import Finding
from navbake.analysis.explain.obstacles import Obstacles
from navbake.analysis.explain.remedy import KEYS, Changes, decimals, rounded_down, rounded_up
from navbake.analysis.explain.source_geometry import SPARE, Scenery, grade
from navbake.geometry.up_axis import from_z_up
from navbake.support.arrays import Floats

_SETTINGS = {
    "radius": "a radius of {:g}",
    "height": "a height of {:g}",
    "climb": "a climb of {:g}",
    "slope": "a slope of {:g}",
    "cell_size": "a cell size of {:g}",
    "two_sided": "two_sided=True (--two-sided)",
}
_Words = tuple[float | None, str, str]
"""The limit, the problem, and what to do to the level."""


class Voice:
    """Speaks in the level's frame, to as many decimals as suit the agent's size."""

    def __init__(self, scenery: Scenery, obstacles: Obstacles) -> None:
        self._scenery, self._obstacles, self._agent = scenery, obstacles, scenery.agent
        self._size = min(scenery.agent.height, 10 * scenery.clearance)
        self._decimals = max(decimals(self._size), 0)

    def number(self, value: float, beside: float | None = None) -> str:
        """With more decimals, if it would look the same as a limit that it misses."""
        places = self._decimals
        while beside and places < self._decimals + 2 and f"{value:.{places}f}" == f"{beside:.{places}f}":
            places += 1
        return f"{value:z.{places if value != beside else self._decimals}f}"

    def place(self, point: Iterable[float]) -> str:
        """Of a point in the inner frame."""
        rounded = (round(value, max(self._decimals, 1)) + 0.0 for value in self.outer(point).tolist())
        return f"({', '.join(map(str, rounded))})"

    def outer(self, point: Iterable[float]) -> Floats:
        return from_z_up(np.array(tuple(point)), self._scenery.level.up)

    def names(self, finding: Finding) -> tuple[str, ...]:
        faces = [self._scenery.name(face) for face in finding.faces if face >= 0]
        faces = sorted(faces) if finding.cause in ("narrow", "gap") else faces
        return tuple(filter(None, dict.fromkeys([*map(self._obstacles.name, finding.obstacles), *faces])))

    def blocker(self, finding: Finding, trail: Floats | None, changes: Changes) -> Explanation:
        """`trail` is the passage that it blocks, and `changes` opens the whole of the route."""
        names, place = self.names(finding), self.place(finding.at)
        link = "" if trail is None else f"add a link from {self.place(trail[0])} to {self.place(trail[-1])}"
        limit, problem, mend = getattr(self, f"_{finding.cause}")(finding, place, names)
        own = {key: changes[key] for key in KEYS.get(finding.cause, ()) if key in changes}
        if own.keys() == {"cell_size"}:  # The level is not at fault.
            mend = ""
        otherwise = f"bake with {settings_in_words(own)}" if own else "" if finding.cause == "obstacle" else link
        advice = ", or ".join(filter(None, [mend, otherwise]))
        advice = f"{advice[:1].upper()}{advice[1:]}."
        return Explanation(
            finding.cause, self.outer(finding.at), finding.measured, limit, problem, advice, names, changes
        )

    def _narrow(self, finding: Finding, place: str, names: Sequence[str]) -> _Words:
        need, scenery = 2 * self._agent.radius, self._scenery
        where = f"Too narrow at {place}{_between(names)}"
        if finding.measured is None:
            return need, f"{where}: the ground is too broken to leave the agent a clear way.", "smooth the ground there"
        problem = f"{where}: {self.number(finding.measured, need)} wide, and the agent needs {self.number(need)}"
        if finding.measured == 0:
            problem = f"{where}: the two sides touch, and leave no width at all"
        elif finding.measured >= need and scenery.coarse:
            problem += f", but cells of {scenery.settings.cell_size:g} are too coarse to find the way through"
        elif finding.measured >= need:
            problem += ", with 4% to spare"
        wanted = 2 * scenery.clearance * (SPARE if finding.measured < 2 * scenery.clearance * SPARE else 1.1)
        return need, f"{problem}.", f"widen it by {self._at_least(wanted - finding.measured)}"

    def _step(self, finding: Finding, place: str, names: Sequence[str]) -> _Words:
        climb, height = self._agent.climb, finding.measured or 0.0
        problem = (
            f"A step too high at {place}{_named(', at the edge of {}', names[:1])}: "
            f"{self.number(height, climb)} high, and the agent climbs {self.number(climb)}."
        )
        if height >= self._agent.height:
            slope = self._agent.slope
            ramp = f" or a ramp at least {self._at_least(height / grade(slope))} long" if slope else ""
            return climb, problem, f"build stairs{ramp} there"
        return climb, problem, f"lower it by {self._at_least(height - climb)}"

    def _slope(self, finding: Finding, place: str, names: Sequence[str]) -> _Words:
        limit = self._agent.slope
        problem = f"Too steep at {place}{_named(', on {}', names)}: {finding.measured:.1f} degrees"
        return limit, f"{problem}, and the agent walks up to {limit:g}.", f"flatten it to {limit:g} degrees"

    def _headroom(self, finding: Finding, place: str, names: Sequence[str]) -> _Words:
        need, room = self._agent.height, finding.measured or 0.0
        problem = f"Too low at {place}{_named(', under {}', names)}: {self.number(room, need)} of headroom"
        return (
            need,
            f"{problem}, and the agent needs {self.number(need)}.",
            f"raise it by {self._at_least(need - room)}",
        )

    def _gap(self, finding: Finding, place: str, names: Sequence[str]) -> _Words:
        limit, width = self._scenery.bridge, finding.measured or 0.0
        problem = f"A gap at {place}{_between(names)}: {self.number(width, limit)} across"
        enough = self.number(rounded_down(0.95 * limit, self._size))
        return limit, f"{problem}, and the agent steps over {self.number(limit)}.", f"close it to {enough}"

    def _wall(self, finding: Finding, place: str, names: Sequence[str]) -> _Words:
        problem, limit = f"A wall at {place}{_named(', {}', names)}", None
        if finding.measured is not None:
            limit = self._agent.climb
            problem += f": {self.number(finding.measured)} high, and the agent climbs {self.number(limit)}"
        door = (
            f"{self._at_least(2 * SPARE * self._scenery.clearance)} wide and {self._at_least(self._agent.height)} high"
        )
        return limit, f"{problem}.", f"cut a doorway {door}"

    def _obstacle(self, finding: Finding, place: str, names: Sequence[str]) -> _Words:
        mend = "switch it off or move it" if len(finding.obstacles) == 1 else "switch them off or move them"
        if finding.measured is None:
            return None, f"An obstacle at {place}{_named(', {},', names)} is in the way.", mend
        need = 2 * self._agent.radius
        subject = "An obstacle leaves" if len(finding.obstacles) == 1 else "Obstacles leave"
        sizes = f"{self.number(finding.measured, need)} wide, and the agent needs {self.number(need)}"
        spare = ", with 4% to spare" if finding.measured >= need else ""
        return need, f"{subject} too little room at {place}{_between(names)}: {sizes}{spare}.", mend

    def _winding(self, _: Finding, place: str, names: Sequence[str]) -> _Words:
        return (
            None,
            f"The floor at {place}{_named(', {},', names)} faces down: its winding is reversed.",
            "flip its faces",
        )

    def _no_ground(self, _: Finding, place: str, names: Sequence[str]) -> _Words:
        problem = f"The floor at {place}{_named(', {},', names)} is marked as unwalkable."
        return None, problem, "take it out of the unwalkable patterns"

    def _at_least(self, value: float) -> str:
        return self.number(rounded_up(value - self._scenery.touch / 4, self._size))


def settings_in_words(changes: Changes) -> str:
    return listed([_SETTINGS[key].format(value) for key, value in changes.items()])


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _named(form: str, names: Sequence[str]) -> str:
    return form.format(listed(names)) if names else ""


def _between(names: Sequence[str]) -> str:
    return _named(", between {}" if len(names) > 1 else ", by {}", names)
