"""For a bake with `jumps`: finds the least limits that would join two points, or what blocks a move within its own."""

import heapq
import math
from collections.abc import Callable
from dataclasses import astuple, replace

import numpy as np

from navbake.analysis.explain.explanation import Cause, Explanation
from navbake.analysis.explain.messages import MessageWriter
from navbake.analysis.explain.rebake import NO_ISLAND_FILTERS, bake_again, with_features_of
from navbake.analysis.explain.remedy import rounded_up
from navbake.analysis.explain.source_geometry import SourceGeometry
from navbake.jit.records import Records, joined
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.carving.convex_parts import prism_triangles
from navbake.polymesh.jumps.finder import JumpFinder
from navbake.polymesh.jumps.fit import clear_parts
from navbake.polymesh.jumps.limits import make_jump_limits
from navbake.polymesh.jumps.sweep import make_blockers
from navbake.polymesh.links.table import usable_sides
from navbake.polymesh.outline import JUMP_KINDS, JUMP_LINK, NO_OUTLINE, directed, whole_outline
from navbake.settings import Jumps
from navbake.support.arrays import Flags, Floats
from navbake.support.formatting import listed
from navbake.surface.backend import backend_of
from navbake.surface.query_filter import DEFAULT_FILTER

_CAUSES: tuple[Cause, ...] = "drop", "gap", "rise"
"""For the fields of `Jumps`, in their order. So too the next three."""
_SETTINGS = "a drop of {:g} (--drop)", "a jump gap of {:g} (--jump-gap)", "a rise of {:g} (--rise)"
_PROBLEMS = (
    "A drop too far from {} to {}: {} down, and the agent drops {}.",
    "A gap too wide from {} to {}: {} across, and the agent jumps {}.",
    "A climb too high from {} to {}: {} up, and the agent rises {}.",
)
_TRIED = 5.0, 2.5, 2.0
"""In agent heights: how far beyond each limit a move is looked for."""
_ALLOWANCES = 1.0, 1.04, 1.15, 1.4
_OFF_THE_GROUND = ("step", "gap", "slope", "wall")
"""The causes that a move off the ground answers."""
_FAR = np.full((1, 3, 3), 1e18)
"""A triangle that blocks nothing."""


class JumpExplainer:
    def __init__(self, source: SourceGeometry, writer: MessageWriter, mesh: NavMesh, ends: Floats) -> None:
        """`mesh` has no island filters, and `ends` are on it."""
        assert source.settings.jumps
        self._source, self._writer, self._mesh, self._ends = source, writer, mesh, ends
        self._own, self._limits = (
            np.array(astuple(source.settings.jumps)),
            make_jump_limits(source.agent, source.settings),
        )

    def beside(self, walking: Explanation) -> Explanation:
        """Takes the place of the answer for walking, if that is about a height or a gap. Or else adds to its advice."""
        larger = self._with_larger_limits()
        blocked = self._blocked() if walking.cause in ("step", "gap") or walking.others else None
        if (
            blocked
            and larger
            and larger.cause == "rise"
            and math.dist(blocked.at, larger.at) < self._limits.vault_reach
        ):
            return replace(larger, problem=f"{blocked.problem} {larger.problem}", objects=blocked.objects)
        if blocked and (walking.cause in ("step", "gap") or not walking.settings):
            return (
                replace(blocked, advice=f"{blocked.advice} Or {_lowered(larger.advice)}", settings=larger.settings)
                if larger
                else blocked
            )
        if larger is None:
            return walking
        if walking.cause in _OFF_THE_GROUND:
            return larger
        return replace(walking, advice=f"{walking.advice} Or {_lowered(larger.advice)}")

    def _with_larger_limits(self) -> Explanation | None:
        height = self._source.agent.height
        generous = self._trial(self._own + np.multiply(_TRIED, height))
        if generous is None:
            return None
        links = _cheapest_route(generous, self._ends, lambda each: (self._needs(each) - self._own).clip(0).sum(axis=1))
        needs = self._needs(links)
        if not (is_beyond := needs > self._own + self._limits.level / 2).any():
            return None
        for allowance in _ALLOWANCES:
            wanted = [
                rounded_up(allowance * need - self._limits.level / 2, height) for need in needs.max(axis=0).tolist()
            ]
            limits = np.where(is_beyond.any(axis=0), wanted, self._own)
            if (trial := self._trial(limits)) and trial.reachable(self._ends[0], self._ends[1]):
                answers = [
                    self._beyond(links[row], column, needs[row, column], limits)
                    for row, column in np.argwhere(is_beyond).tolist()
                ]
                return replace(answers[0], others=tuple(answers[1:]))
        return None

    def _trial(self, limits: Floats) -> NavMesh | None:
        source, changes = self._source, NO_ISLAND_FILTERS | {"jumps": Jumps(*limits.tolist()), "live": False}
        return with_features_of(bake_again(source.level, source.agent, source.settings, changes), self._mesh)

    def _needs(self, links: Records) -> Floats:
        """(n, 3): the drop, gap and rise of each JUMP_LINK, at the end of it that asks for less."""
        sides, arcs = directed(links)
        step, limits = sides[:, 1] - sides[:, 0], self._limits
        void = np.linalg.norm(step[..., :2], axis=2) - 2 * limits.radius
        is_vault = ((arcs[:, 0] > 0) & (arcs[:, 2] - arcs[:, 1] == 1))[:, None]
        is_void = np.where(is_vault, void > 2 * limits.radius, void > 0.4 * limits.unit)
        needs = np.stack([-step[..., 2], void * is_void, step[..., 2].clip(0) + is_vault * arcs[:, :1]], axis=2).clip(0)
        return np.asarray(needs[np.arange(len(links)), (needs - self._own).clip(0).sum(axis=2).argmin(axis=1)])

    def _beyond(self, link: Records, column: int, need: float, limits: Floats) -> Explanation:
        writer, own, (start, end) = self._writer, float(self._own[column]), _middles(link)
        sizes = writer.number(need, own), writer.number(own)
        problem = _PROBLEMS[column].format(writer.point_text(start), writer.point_text(end), *sizes)
        words = [text.format(new) for text, new, old in zip(_SETTINGS, limits, self._own, strict=True) if new != old]
        settings, advice = {"jumps": Jumps(*limits.tolist())}, f"Bake with {listed(words)}."
        return Explanation(
            _CAUSES[column], writer.to_level_frame(start), float(need), own, problem, advice, (), settings
        )

    def _blocked(self) -> Explanation | None:
        """The first move that is blocked, on the route that would have the fewest if nothing were in the way."""
        mesh, source = self._mesh, self._source
        contents = backend_of(mesh).contents
        obstacles = [each for each in mesh.obstacles.all() if each.enabled]
        solids = [prism_triangles(each.shape, mesh.up, source.agent.radius) for each in obstacles]
        triangles, count = np.concatenate([source.triangles, *solids]), len(contents.data.corner_start) - 1
        imagined = JumpFinder(contents.data, self._limits).links_from(0, count, _FAR)
        outline = NO_OUTLINE._replace(jumps=joined(whole_outline(contents.outlines).jumps, imagined))
        trial = NavMesh(**contents._replace(outlines={(0, 0): outline})._asdict())
        with_features_of(trial, mesh, range(len(mesh.obstacles.all())))
        links = _cheapest_route(trial, self._ends, lambda each: self._are_blocked(each, triangles).astype(float))
        for link in links[self._are_blocked(links, triangles)][:1]:
            face = self._blocker(link, triangles)
            owner = np.searchsorted(np.cumsum([len(source.triangles), *map(len, solids)]), face, "right")
            name = (obstacles[owner - 1].name or "an obstacle") if owner else source.name(face)
            start, end = map(self._writer.point_text, middles := _middles(link))
            problem = f"The {JUMP_KINDS[link['kind']]} from {start} to {end} is blocked by {name or 'the level'}."
            width, height = map(self._writer.number, (2 * source.agent.radius, source.agent.height))
            advice = (
                "Switch it off or move it." if owner else f"Make room there for a body {width} wide and {height} high."
            )
            at, names = self._writer.to_level_frame(middles.mean(axis=0)), tuple(filter(None, [name]))
            return Explanation("obstacle" if owner else "blocked_jump", at, None, None, problem, advice, names)
        return None

    def _are_blocked(self, links: Records, triangles: Floats) -> Flags:
        clear = clear_parts(links, 0.0, make_blockers(triangles), self._limits)["link"]
        return np.asarray(np.bincount(clear, minlength=len(links)) == 0)

    def _blocker(self, link: Records, triangles: Floats) -> int:
        """A triangle that is in the way of the middle of a link, by bisection."""
        line, rows = np.array([link]), np.arange(len(triangles))
        line["corners"] = np.repeat(link["corners"].reshape(2, 2, 3).mean(axis=1), 2, axis=0)
        while len(rows) > 1:
            first, second = np.array_split(rows, 2)
            rows = first if self._are_blocked(line, triangles[first])[0] else second
        return int(rows[0])


def _cheapest_route(mesh: NavMesh, ends: Floats, cost_of: Callable[[Records], Floats]) -> Records:
    """The JUMP_LINKs on the way between the islands of two points that has the least sum of costs; none if no way."""
    state = backend_of(mesh).state()
    assert state.links.generated
    arrays, by_key = state.links.index.arrays, state.links.generated.by_key
    keys = arrays.links["key"][arrays.sides["link"][usable_sides(arrays, state.links.costs(DEFAULT_FILTER))]].tolist()
    costs = cost_of(np.frombuffer(b"".join(by_key.values()), JUMP_LINK).copy()).tolist()
    cost_by_key = dict(zip(by_key, costs, strict=True))
    leaving: dict[int, list[tuple[int, int]]] = {}
    for key, tail, head in zip(keys, *(each.tolist() for each in state.linked_islands()), strict=True):
        leaving.setdefault(tail, []).append((head, key))
    (start, goal), done = mesh.islands_at(ends).tolist(), set()
    queue: list[tuple[float, int, int, tuple[int, ...]]] = [(0.0, 0, start, ())]
    while queue:
        cost, hops, island, taken = heapq.heappop(queue)
        if island == goal:
            return np.frombuffer(b"".join(by_key.get(key, b"") for key in taken), JUMP_LINK).copy()
        for head, key in leaving.get(island, ()) if island not in done else ():
            heapq.heappush(queue, (cost + cost_by_key.get(key, 0.0), hops + 1, head, (*taken, key)))
        done.add(island)
    return NO_OUTLINE.jumps


def _middles(link: Records) -> Floats:
    """(2, 3): of the start and the end of one JUMP_LINK."""
    return np.asarray(directed(np.array([link]))[0][0].mean(axis=1))


def _lowered(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]
