"""Keeps the generated links of a mesh in its `LinkIndex`, without the parts that obstacles are in the way of."""

import itertools
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial

import numpy as np

from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.jit.records import Records
from navbake.polymesh.carving.convex_parts import prism_box, prism_triangles
from navbake.polymesh.jumps.fit import clear_parts, widened
from navbake.polymesh.jumps.ground_lines import SLIVER
from navbake.polymesh.jumps.limits import JumpLimits
from navbake.polymesh.jumps.sweep import make_blockers
from navbake.polymesh.links.index import LinkIndex
from navbake.polymesh.links.table import LINK, NO_SIDE
from navbake.polymesh.local.raycast import snap_to_ground
from navbake.polymesh.nearest import new_stack
from navbake.polymesh.outline import JUMP_KINDS, JUMP_LINK, NO_OUTLINE, Outlines, directed, link_bytes, whole_outline
from navbake.polymesh.query_mesh import QueryMesh
from navbake.polymesh.snap_extents import SnapExtents
from navbake.settings import Up
from navbake.shapes import CarveShape, Shape
from navbake.support.arrays import Floats

FIRST_KEY = 1 << 30
"""Above the serial of any link that is added by hand."""

_WIDE_SNAP = 0.1
"""Of what a body is wider by: how far the outline of its ground may be from the exact one."""
Intervals = list[tuple[float, float]]
_WHOLE: Intervals = [(0.0, 1.0)]


class GeneratedLinks:
    """It is edited in place. A link is known by the bytes of its JUMP_LINK, and keeps its key while it lasts."""

    def __init__(self, index: LinkIndex, limits: JumpLimits, up: Up, wider_by: float = 0.0) -> None:
        """`wider_by` is for ground that is eroded by that much more than the agent's radius."""
        self._index, self._limits, self._up, self._wider_by = index, limits, up, wider_by
        self.by_key: Mapping[int, bytes] = {}
        """It is replaced and never edited, so old paths can read it."""
        self._keys: dict[bytes, int] = {}
        self._rows: dict[int, list[int]] = {}
        """By key: the row of the whole link, which is off if any of it is shut, and then those of the open parts."""
        self._open: dict[int, Intervals] = {}
        """By key, for the links that are not all open."""
        self._outlines: Outlines = {}
        self._counter = itertools.count(FIRST_KEY)
        self._obstacles: dict[int, Callable[[], Floats]] = {}
        """By serial: gives the triangles of each. Most are near no link, and are never asked."""
        self._boxes: dict[int, Floats] = {}
        """By serial: a box that the ends of every link that it could shut reach into."""

    def update(
        self, mesh: QueryMesh, base: QueryMesh, outlines: Outlines, shapes: Mapping[int, CarveShape | None]
    ) -> None:
        """`base` is uncarved. `shapes` are those that have come, moved or (with None) gone since the last call."""
        boxes = self._place(shapes)
        added = self._follow(outlines) if outlines is not self._outlines else []
        stale = [*self._keys_near(boxes), *added]
        if not stale:
            return
        links = self._records(stale)
        found = dict(zip(stale, self._open_parts(links), strict=True))
        changed = [key not in self._rows or found[key] != self._open.get(key, _WHOLE) for key in stale]
        if parts := {key: found[key] for key in itertools.compress(stale, changed)}:
            self._remove(parts)
            self._add(mesh, self._on_ground(links[changed], base) if self._wider_by else links[changed], parts)

    def open_rows(self, link: bytes) -> list[int]:
        """The rows of the index that are on. There are none if the link is shut, or gone."""
        key = self._keys.get(link, -1)
        return self._rows.get(key, [])[key in self._open :]

    def on(self, index: LinkIndex, mesh: QueryMesh, shapes: Mapping[int, CarveShape]) -> "GeneratedLinks":
        """The same links on another carving of the agent's own ground."""
        copy = GeneratedLinks(index, self._limits, self._up)
        copy.update(mesh, mesh, self._outlines, shapes)
        return copy

    def all_rows(self) -> list[tuple[int, list[int]]]:
        """For each link, in the order of the outlines: the row of all of it, and its `open_rows`."""
        links = self._that_fit(whole_outline(self._outlines).jumps)
        return [(self._rows[self._keys[link]][0], self.open_rows(link)) for link in links]

    def left_open_by(self, shape: Shape) -> dict[int, Intervals]:
        """By key: what such an obstacle would leave open of each link that it would be in the way of."""
        triangles = prism_triangles(shape, self._up, self._limits.radius)
        keys = self._keys_near(self._box_of(shape)[None])
        found = self._clear_of(self._records(keys), triangles) if keys else []
        return {key: parts for key, parts in zip(keys, found, strict=True) if parts != _WHOLE}

    def open_sides(self, kind: str) -> tuple[Floats, Floats]:
        """Of the open parts of one kind that are attached: their start and end sides, (n, 2, 2, 3), and their arcs."""
        table = self._index.arrays.links
        is_kind = table["label"] == self._index.labels.get((None, frozenset([kind])), -1)
        table = table[is_kind & table["enabled"] & (table["key"] >= FIRST_KEY) & (table["first_part"] != NO_SIDE)]
        corners = np.stack([table[name] for name in ("start_a", "start_b", "end_a", "end_b")], axis=1)
        return corners.reshape(-1, 2, 2, 3), table["arc"]

    def _place(self, shapes: Mapping[int, CarveShape | None]) -> Floats:
        """Returns the boxes of the obstacles' old and new places."""
        boxes = []
        for serial, shape in shapes.items():
            if self._obstacles.pop(serial, None) is not None:
                boxes.append(self._boxes.pop(serial))
            if shape and shape.blocks:
                self._obstacles[serial] = cache(partial(prism_triangles, shape.shape, self._up, self._limits.radius))
                self._boxes[serial] = self._box_of(shape.shape)
                boxes.append(self._boxes[serial])
        return np.array(boxes).reshape(-1, 6)

    def _box_of(self, obstacle: Shape) -> Floats:
        limits = self._limits
        side, under = limits.radius + self._wider_by, limits.height + limits.rise + limits.step + 2 * limits.bend
        box = prism_box(obstacle, self._up, limits.radius)
        return np.asarray(box + np.array([-side, -side, -under, side, side, 0]))

    def _keys_near(self, boxes: Floats) -> list[int]:
        keys = self._index.arrays.links["key"][self._index.near(boxes)].tolist() if len(boxes) else []
        return sorted({key for key in keys if key >= FIRST_KEY})

    def _follow(self, outlines: Outlines) -> list[int]:
        """Removes the links that have gone, and returns keys for those that have come."""
        old: list[bytes] = []
        new: list[bytes] = []
        for tile in sorted(self._outlines.keys() | outlines.keys()):
            before, after = self._outlines.get(tile, NO_OUTLINE).jumps, outlines.get(tile, NO_OUTLINE).jumps
            if before is not after:
                old += self._that_fit(before)
                new += self._that_fit(after)
        gone = [self._keys.pop(link) for link in set(old).difference(new)]
        self._remove(sorted(gone))
        added = {next(self._counter): link for link in dict.fromkeys(new) if link not in self._keys}
        self._keys.update(zip(added.values(), added, strict=True))
        if gone or added:
            self.by_key = by_key = {**self.by_key, **added}
            for key in gone:
                del by_key[key]
        self._outlines = outlines
        return list(added)

    def _that_fit(self, links: Records) -> list[bytes]:
        fits = links["max_radius"] >= (self._limits.radius + self._wider_by) * (1 - 1e-12)
        return link_bytes(links[fits])

    def _records(self, keys: list[int]) -> Records:
        links = np.frombuffer(b"".join(self.by_key[key] for key in keys), JUMP_LINK).copy()
        return widened(links, self._wider_by) if self._wider_by else links

    def _on_ground(self, links: Records, base: QueryMesh) -> Records:
        """Gives the corners of `widened` links the height of their ground. They stay where they were swept in plan."""
        rise = self._limits.bend + self._limits.climb + 2 * self._wider_by * self._limits.gradient
        corners, extents = (
            from_z_up(links["corners"].reshape(-1, 3), self._up),
            SnapExtents(2 * self._wider_by, *[rise] * 5),
        )
        found, triangles = np.empty(corners.shape), np.empty(len(corners), np.int32)
        snap_to_ground(base.detail, new_stack(), np.ascontiguousarray(corners), extents, found, triangles)
        heights = to_z_up(np.where(triangles[:, None] >= 0, found, corners), self._up)[:, 2]
        links["corners"][..., 2] = heights.reshape(-1, 4)
        return links

    def _open_parts(self, links: Records) -> list[Intervals]:
        points, boxes = links["corners"].reshape(-1, 3), np.array(list(self._boxes.values())).reshape(-1, 6)
        is_near = ((boxes[:, :3] <= points.max(axis=0)) & (boxes[:, 3:] >= points.min(axis=0))).all(axis=1)
        if not (near := [self._obstacles[serial]() for serial in itertools.compress(self._boxes, is_near)]):
            return [_WHOLE] * len(links)
        return self._clear_of(links, np.concatenate(near))

    def _clear_of(self, links: Records, triangles: Floats) -> list[Intervals]:
        found: list[Intervals] = [[] for _ in links]
        parts = clear_parts(links, self._wider_by, make_blockers(triangles), self._limits)
        for link, start, end in parts.tolist():
            found[link].append((start, end))
        return found

    def _remove(self, keys: Iterable[int]) -> None:
        rows: list[int] = []
        for key in keys:
            rows += self._rows.pop(key, ())
            self._open.pop(key, None)
        if rows:
            self._index.remove(np.array(rows, np.int32))

    def _add(self, mesh: QueryMesh, links: Records, parts: Mapping[int, Intervals]) -> None:
        shut = {key: each for key, each in parts.items() if each != _WHOLE}
        rows = [(slot, key, 0.0, 1.0, key not in shut) for slot, key in enumerate(parts)]
        rows += [(slot, key, *part, True) for slot, key in enumerate(parts) for part in shut.get(key, ())]
        slots, keys, low, high, enabled = map(np.array, zip(*rows, strict=True))
        links, table = links[slots], np.zeros(len(rows), LINK)
        sides, table["arc"] = directed(links)
        for names, (a, b) in zip(
            (("start_a", "start_b"), ("end_a", "end_b")), sides.transpose(1, 2, 0, 3), strict=True
        ):
            table[names[0]], table[names[1]] = a + low[:, None] * (b - a), a + high[:, None] * (b - a)
        labels = np.array([self._index.label(None, frozenset([kind])) for kind in JUMP_KINDS])
        table["key"], table["label"], table["enabled"] = keys, labels[links["kind"]], enabled
        table["snap"] = links["bend"] + SLIVER * self._limits.unit + self._wider_by * _WIDE_SNAP
        table["cost"], table["max_radius"] = 1.0, links["max_radius"]
        for key, row in zip(keys.tolist(), self._index.add(mesh, table).tolist(), strict=True):
            self._rows.setdefault(key, []).append(row)
        self._open |= shut
