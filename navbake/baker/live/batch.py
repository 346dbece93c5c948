"""Triangles that were prepared for baking together, indexed by place and by shell. Lengths are in cells.

A shell is all that shared edges connect. Its faces depend on no other shell, except where `may_depend_on` says so.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from navbake.baker.config import TOUCH, BakeConfig, to_cells
from navbake.baker.input.components import find_shells
from navbake.baker.input.faces import corners_of, sort_keys_of, weld_keys
from navbake.baker.input.prepare import LevelFaces, prepare_faces
from navbake.geometry.aabb import bounding_boxes, box_tree
from navbake.jit.records import Records
from navbake.level.level import Level
from navbake.settings import BakeSettings, Up
from navbake.support.arrays import Flags, Floats, Ints, Longs, ranges, starts


class TriangleSoup(NamedTuple):
    """Triangles in the level's own frame and units. Each keeps its id wherever it goes."""

    corners: Floats
    unwalkable: Flags
    ids: Longs

    def take(self, rows: Longs | Flags) -> "TriangleSoup":
        return TriangleSoup._make(array[rows] for array in self)


def soup_of(level: Level, rows: Longs, ids: Longs) -> TriangleSoup:
    return TriangleSoup(level.vertices[level.faces[rows]], level.unwalkable[rows], ids)


def mixed(soups: Sequence[TriangleSoup]) -> TriangleSoup:
    empty = TriangleSoup(np.empty((0, 3, 3)), np.empty(0, bool), np.empty(0, np.int64))
    return TriangleSoup._make(map(np.concatenate, zip(empty, *soups, strict=True)))


def level_of_soup(soup: TriangleSoup, up: Up) -> Level:
    corners = np.arange(3 * len(soup.ids)).reshape(-1, 3)
    return Level(soup.corners.reshape(-1, 3), corners, up, unwalkable=soup.unwalkable)


class RowsByKey:
    """Finds the rows that have given keys, at the cost of those rows. Keys run from 0 to under `count`."""

    def __init__(self, keys: Ints | Longs, count: int) -> None:
        self._rows, self._start = np.argsort(keys, kind="stable"), starts(np.bincount(keys, minlength=count))

    def __getitem__(self, keys: Ints | Longs) -> Longs:
        first = self._start[keys]
        counts = self._start[keys + 1] - first
        return self._rows[ranges(first, counts)]


class FaceBatch:
    """It never changes. A shell is named by its first triangle."""

    def __init__(self, level: Level, ids: Longs, prepared: LevelFaces, cell_size: float) -> None:
        """`ids` has one for each triangle, in ascending order."""
        self._level, self._ids, count = level, ids, len(ids)
        self.faces, self._parts = prepared.faces, prepared.parts
        joined = np.arange(count) if prepared.joined_triangles is None else prepared.joined_triangles
        corner_keys = weld_keys(to_cells(level.vertices, level.up, cell_size)).take(level.faces[joined])
        self._shell, is_joined = np.arange(count), np.zeros(count, bool)
        self._shell[joined], is_joined[joined] = joined[find_shells(corner_keys)], True
        triangles = np.append(prepared.triangles, prepared.triangles[self.faces["solid"][len(prepared.triangles) :]])
        self.face_shell, self.is_joined = self._shell[triangles], is_joined[triangles]
        """By face. The edges of a small face on rough ground are not matched."""
        self._triangles_of, self.faces_of = RowsByKey(self._shell, count), RowsByKey(self.face_shell, count)
        self._parts_of = RowsByKey(self.face_shell[self._parts["face"]], count)
        boxes = face_boxes(self.faces)
        self.tree, self.box = box_tree(boxes), np.array([boxes[0].min(axis=1), boxes[1].max(axis=1)])

    @classmethod
    def of(cls, soup: TriangleSoup, up: Up, settings: BakeSettings, config: BakeConfig) -> "FaceBatch":
        soup = soup.take(np.argsort(soup.ids))
        level = level_of_soup(soup, up)
        return cls(level, soup.ids, prepare_faces(level, settings, config), settings.cell_size)

    def all_shells(self) -> Flags:
        return np.asarray(self._shell == np.arange(len(self._shell)))

    def shells_with(self, ids: Longs) -> Longs:
        rows = np.minimum(np.searchsorted(self._ids, ids), len(self._ids) - 1)
        return np.unique(self._shell[rows[self._ids[rows] == ids]])

    def soup(self, shells: Longs) -> TriangleSoup:
        rows = self._triangles_of[shells]
        return soup_of(self._level, rows, self._ids[rows])

    def parts(self, shells: Longs | None = None) -> Records:
        """The measures of their components, or of all."""
        return self._parts if shells is None else self._parts[self._parts_of[shells]]

    def fingerprints(self, rows: Longs) -> Longs:
        """A hash of all that the baker reads of each face. Its solid counts by the face that stands for it."""
        faces = self.faces.take(rows)
        keys = sort_keys_of(self.faces.take(np.append(rows, faces["solid"])))
        flags = np.column_stack([faces["open"], faces["crease"], faces["kind"]]) @ (1 << np.arange(7))
        return np.asarray(keys[: len(rows)] + 31 * keys[len(rows) :] * (faces["solid"] >= 0) + flags)


def face_boxes(faces: Records) -> Floats:
    return bounding_boxes(corners_of(faces), 2 * TOUCH)


def edge_keys(faces: Records) -> Longs:
    """(faces, 3). Equal for edges that have the same ends."""
    keys = weld_keys(corners_of(faces).reshape(-1, 3)).reshape(-1, 3)
    return np.asarray(keys + keys[:, [1, 2, 0]])
