"""Puts findings into words."""

from collections.abc import Iterable, Sequence

import numpy as np

from navbake.analysis.explain.explanation import Explanation
from navbake.analysis.explain.findings import Finding
from navbake.analysis.explain.obstacles import ObstacleFootprints
from navbake.analysis.explain.remedy import SETTINGS_BY_CAUSE, Changes, decimals, rounded_down, rounded_up
from navbake.analysis.explain.source_geometry import WIDTH_MARGIN, SourceGeometry, grade
from navbake.geometry.up_axis import from_z_up
from navbake.support.arrays import Floats
from navbake.support.formatting import listed

_SETTINGS = {
    "radius": "a radius of {:g}",
    "height": "a height of {:g}",
    "climb": "a climb of {:g}",
    "slope": "a slope of {:g}",
    "cell_size": "a cell size of {:g}",
    "max_gap": "a max_gap of {:g} (--max-gap)",
    "two_sided": "two_sided=True (--two-sided)",
    "solids": "solids=False (--no-solids)",
    "roughness": "a roughness of {:g} (--roughness)",
}
_Wording = tuple[float | None, str, str]
"""The limit, the problem, and what to do to the level."""


class MessageWriter:
    """Writes in the level's frame, to as many decimals as suit the agent's size. Each cause has a method."""

    def __init__(self, source: SourceGeometry, obstacles: ObstacleFootprints) -> None:
        self._source, self._obstacles, self._agent = source, obstacles, source.agent
        self._size = min(source.agent.height, 10 * source.clearance)
        self._decimals = max(decimals(self._size), 0)

    def number(self, value: float, limit: float | None = None) -> str:
        """The value as text, with more decimals if it would otherwise look equal to the `limit` that it misses."""
        digits = least = max(self._decimals, decimals(self._size_for(value)))
        while limit and digits < least + 2 and f"{value:.{digits}f}" == f"{limit:.{digits}f}":
            digits += 1
        return f"{value:z.{digits if value != limit else least}f}"

    def point_text(self, point: Iterable[float]) -> str:
        """A point of the Z-up frame as text."""
        rounded = (round(value, max(self._decimals, 1)) + 0.0 for value in self.to_level_frame(point).tolist())
        return f"({', '.join(map(str, rounded))})"

    def to_level_frame(self, point: Iterable[float]) -> Floats:
        return from_z_up(np.array(tuple(point)), self._source.level.up)

    def names(self, finding: Finding) -> tuple[str, ...]:
        faces = [self._source.name(face) for face in finding.faces if face >= 0]
        faces = sorted(faces) if finding.cause in ("narrow", "gap") else faces
        return tuple(filter(None, dict.fromkeys([*map(self._obstacles.name, finding.obstacles), *faces])))

    def blocker(self, finding: Finding, polyline: Floats | None, changes: Changes) -> Explanation:
        """`polyline` is that of the passage that the finding blocks, and `changes` are settings that open the route."""
        names, at_text = self.names(finding), self.point_text(finding.at)
        link = "" if polyline is None else "add a link from {} to {}".format(*map(self.point_text, polyline[[0, -1]]))
        limit, problem, fix = getattr(self, f"_{finding.cause}")(finding, at_text, names)
        own = {key: changes[key] for key in SETTINGS_BY_CAUSE.get(finding.cause, ()) if key in changes}
        if own.keys() == {"cell_size"}:  # The level is not at fault.
            fix = ""
        otherwise = f"bake with {settings_in_words(own)}" if own else "" if finding.cause == "obstacle" else link
        advice = ", or ".join(filter(None, [fix, otherwise]))
        advice = f"{advice[:1].upper()}{advice[1:]}."
        at = self.to_level_frame(finding.at)
        return Explanation(finding.cause, at, finding.measured, limit, problem, advice, names, changes)

    def _narrow(self, finding: Finding, at_text: str, names: Sequence[str]) -> _Wording:
        need, source = 2 * self._agent.radius, self._source
        where = f"Too narrow at {at_text}{_between(names)}"
        if finding.measured is None:
            return need, f"{where}: the ground is too broken to leave the agent a clear way.", "smooth the ground there"
        problem = f"{where}: {self.number(finding.measured, need)} wide, and the agent needs {self.number(need)}"
        if finding.measured == 0:
            problem = f"{where}: the two sides touch, and leave no width at all"
        elif finding.measured >= need and source.is_coarse:
            problem += f", but cells of {source.settings.cell_size:g} are too coarse to find the way through"
        elif finding.measured >= need:
            problem += ", with 4% to spare"
        width = 2 * source.clearance
        wanted = width * (WIDTH_MARGIN if finding.measured < width * WIDTH_MARGIN else 1.1)
        return need, f"{problem}.", f"widen it by {self._at_least(wanted - finding.measured)}"

    def _step(self, finding: Finding, at_text: str, names: Sequence[str]) -> _Wording:
        climb, height = self._agent.climb, finding.measured or 0.0
        sizes = f"{self.number(height, climb)} high, and the agent climbs {self.number(climb)}."
        if finding.is_flight:
            problem = f"A flight of stairs too steep at {at_text}{_named(', on {}', names[:1])}: its risers are {sizes}"
            return climb, problem, f"lower each riser by {self._at_least(height - climb)}"
        problem = f"A step too high at {at_text}{_named(', at the edge of {}', names[:1])}: {sizes}"
        if height >= self._agent.height:
            slope = self._agent.slope
            ramp = f" or a ramp at least {self._at_least(height / grade(slope))} long" if slope else ""
            return climb, problem, f"build stairs{ramp} there"
        return climb, problem, f"lower it by {self._at_least(height - climb)}"

    def _slope(self, finding: Finding, at_text: str, names: Sequence[str]) -> _Wording:
        limit = self._agent.slope
        problem = f"Too steep at {at_text}{_named(', on {}', names)}: {finding.measured:.1f} degrees"
        return limit, f"{problem}, and the agent walks up to {limit:g}.", f"flatten it to {limit:g} degrees"

    def _headroom(self, finding: Finding, at_text: str, names: Sequence[str]) -> _Wording:
        need, headroom = self._agent.height, finding.measured or 0.0
        problem = f"Too low at {at_text}{_named(', under {}', names)}: {self.number(headroom, need)} of headroom"
        fix = f"raise it by {self._at_least(need - headroom)}"
        return need, f"{problem}, and the agent needs {self.number(need)}.", fix

    def _gap(self, finding: Finding, at_text: str, names: Sequence[str]) -> _Wording:
        limit, width = self._source.max_gap, finding.measured or 0.0
        problem = f"A gap at {at_text}{_between(names)}: {self.number(width, limit)} across"
        enough = self.number(rounded_down(0.95 * limit, self._size))
        return limit, f"{problem}, and the agent steps over {self.number(limit)}.", f"close it to {enough}"

    def _wall(self, finding: Finding, at_text: str, names: Sequence[str]) -> _Wording:
        problem, limit = f"A wall at {at_text}{_named(', {}', names)}", None
        if finding.measured is not None:
            limit = self._agent.climb
            problem += f": {self.number(finding.measured)} high, and the agent climbs {self.number(limit)}"
        width, height = self._at_least(2 * WIDTH_MARGIN * self._source.clearance), self._at_least(self._agent.height)
        return limit, f"{problem}.", f"cut a doorway {width} wide and {height} high"

    def _obstacle(self, finding: Finding, at_text: str, names: Sequence[str]) -> _Wording:
        fix = "switch it off or move it" if len(finding.obstacles) == 1 else "switch them off or move them"
        if finding.measured is None:
            return None, f"An obstacle at {at_text}{_named(', {},', names)} is in the way.", fix
        need = 2 * self._agent.radius
        subject = "An obstacle leaves" if len(finding.obstacles) == 1 else "Obstacles leave"
        sizes = f"{self.number(finding.measured, need)} wide, and the agent needs {self.number(need)}"
        spare = ", with 4% to spare" if finding.measured >= need else ""
        return need, f"{subject} too little room at {at_text}{_between(names)}: {sizes}{spare}.", fix

    def _winding(self, _: Finding, at_text: str, names: Sequence[str]) -> _Wording:
        problem = f"The floor at {at_text}{_named(', {},', names)} faces down: its winding is reversed."
        return None, problem, "flip its faces"

    def _no_ground(self, _: Finding, at_text: str, names: Sequence[str]) -> _Wording:
        problem = f"The floor at {at_text}{_named(', {},', names)} is marked as unwalkable."
        return None, problem, "take it out of the unwalkable patterns"

    def _at_least(self, value: float) -> str:
        return self.number(rounded_up(value - self._source.epsilon / 4, self._size_for(value)))

    def _size_for(self, value: float) -> float:
        """The size that sets a value's decimals. One that is tiny beside the agent gets another."""
        return self._size / 10 if 0 < value < 5 * 10.0 ** -decimals(self._size) else self._size


def settings_in_words(changes: Changes) -> str:
    return listed([_SETTINGS[key].format(value) for key, value in changes.items()])


def _named(form: str, names: Sequence[str]) -> str:
    return form.format(listed(names)) if names else ""


def _between(names: Sequence[str]) -> str:
    return _named(", between {}" if len(names) > 1 else ", by {}", names)
