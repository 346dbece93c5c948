"""The prepared faces of a level that changes. Lengths are in cells.

A change prepares again only the shells that it touches, and those that depend on them. The result is what preparing
the whole level would give.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from navbake.baker.config import BakeConfig, to_cells
from navbake.baker.input.faces import CAP, FACE, sort_keys_of
from navbake.baker.input.solids import NO_PARTS, may_depend_on, part_boxes
from navbake.baker.live.batch import FaceBatch, TriangleSoup, edge_keys, face_boxes, mixed
from navbake.geometry.aabb import bounding_boxes, touching_box, touching_items, touching_pairs
from navbake.jit.records import Records, joined
from navbake.settings import BakeSettings, Up
from navbake.support.arrays import Flags, Floats, Longs

_NO_FACES = np.empty(0, FACE)
_Shells = Mapping[FaceBatch, Longs]


@dataclass(frozen=True, eq=False)
class LiveFaces:
    up: Up
    settings: BakeSettings
    config: BakeConfig
    batches: Mapping[FaceBatch, Flags]
    """With those of their shells that are still there."""
    boxes: Floats
    """Of the batches, in turn."""

    @classmethod
    def empty(cls, up: Up, settings: BakeSettings, config: BakeConfig) -> "LiveFaces":
        return cls(up, settings, config, {}, np.empty((2, 3, 0)))

    def with_batch(self, batch: FaceBatch) -> "LiveFaces":
        boxes = np.concatenate([self.boxes, batch.box[..., None]], axis=2)
        return replace(self, batches={**self.batches, batch: batch.all_shells()}, boxes=boxes)

    def changed(self, removed: TriangleSoup, added: TriangleSoup) -> tuple["LiveFaces", Records]:
        """The new faces, and the faces that came, went or differ."""
        rest, found = self, self._holding(removed)
        soups, parts, old = [added], [NO_PARTS], []
        while True:
            rest = rest._without(found)
            for batch, shells in found.items():
                soup = batch.soup(shells)
                soups.append(soup.take(~np.isin(soup.ids, removed.ids)))
                parts.append(batch.parts(shells))
                old.append((batch, batch.faces_of[shells]))
            soup = mixed(soups)
            new = FaceBatch.of(soup, self.up, self.settings, self.config) if len(soup.ids) else None
            if not (found := rest.related(new, joined(*parts, new.parts() if new else NO_PARTS))):
                break
        if new is None:
            return rest, _differing(old, [])
        return rest.with_batch(new), _differing(old, [(new, np.arange(len(new.faces)))])

    def touching(self, boxes: Floats) -> Records:
        """The faces that may touch any of the boxes, in the order that `prepare_faces` gives."""
        parts, first = [_NO_FACES], 0
        for batch, rows in self._near(boxes):
            faces = batch.faces.take(rows)
            is_solid = faces["solid"] >= 0
            faces["solid"][is_solid] = first + np.unique(faces["solid"][is_solid], return_inverse=True)[1]
            parts.append(faces)
            first += len(faces)
        faces = joined(*parts)
        return faces.take(np.lexsort((sort_keys_of(faces), faces["kind"] == CAP)))

    def _batches_near(self, boxes: Floats) -> list[FaceBatch]:
        if not boxes.size:
            return []
        batches = list(self.batches)
        return [batches[row] for row in touching_box(self.boxes, boxes[0].min(axis=1), boxes[1].max(axis=1)).tolist()]

    def _near(self, boxes: Floats) -> Iterator[tuple[FaceBatch, Longs]]:
        for batch in self._batches_near(boxes):
            rows = touching_items(batch.tree, boxes)
            if len(rows := rows[self.batches[batch][batch.face_shell[rows]]]):
                yield batch, rows

    def _holding(self, soup: TriangleSoup) -> _Shells:
        boxes = bounding_boxes(to_cells(soup.corners, self.up, self.settings.cell_size))
        found = {batch: batch.shells_with(soup.ids) for batch in self._batches_near(boxes)}
        return {batch: left for batch, shells in found.items() if len(left := shells[self.batches[batch][shells]])}

    def _without(self, shells: _Shells) -> "LiveFaces":
        if not shells:
            return self
        batches = dict(self.batches)
        for batch, gone in shells.items():
            batches[batch] = batches[batch].copy()
            batches[batch][gone] = False
        keep = [batch not in shells or bool(left.any()) for batch, left in batches.items()]
        batches = {batch: left for (batch, left), is_kept in zip(batches.items(), keep, strict=True) if is_kept}
        return replace(self, batches=batches, boxes=self.boxes.compress(keep, axis=2))

    def related(self, new: FaceBatch | None, parts: Records) -> _Shells:
        """The shells that share an edge with the batch, or may depend on one of the components, or the reverse."""
        faces = new.faces.compress(new.is_joined) if new else _NO_FACES
        columns, own_boxes, edges = part_boxes(parts), part_boxes(parts, self.config.height), edge_keys(faces)
        columns[0, 2], columns[1, 2] = -np.inf, np.inf
        found = {}
        for batch, rows in self._near(columns if self.settings.solids else face_boxes(faces)):
            rows = rows[batch.is_joined[rows]]
            shares_edge = np.isin(edge_keys(batch.faces.take(rows)), edges).any(axis=1)
            others = batch.parts(np.unique(batch.face_shell[rows]))
            pairs = touching_pairs(own_boxes, part_boxes(others))
            own, other = parts.take(pairs[0]), others.take(pairs[1])
            depends = may_depend_on(own, other, self.config) | may_depend_on(other, own, self.config)
            if len(related := np.append(rows[shares_edge], other["face"][depends])):
                found[batch] = np.unique(batch.face_shell[related])
        return found


def _differing(old: list[tuple[FaceBatch, Longs]], new: list[tuple[FaceBatch, Longs]]) -> Records:
    """The faces that are on only one side."""
    faces = joined(_NO_FACES, *(batch.faces.take(rows) for batch, rows in old + new))
    if not (old and new):
        return faces
    before, after = (np.concatenate([batch.fingerprints(rows) for batch, rows in side]) for side in (old, new))
    return faces.compress(~np.append(np.isin(before, after), np.isin(after, before)))
