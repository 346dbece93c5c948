"""Works out where the level's objects and the added geometry are, and gives their triangles in those places."""

from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np

from navbake.baker.live.batch import RowsByKey, TriangleSoup, level_of_soup, mixed, soup_of
from navbake.level.labelled_geometry import transformed_copies, without_unused
from navbake.level.level import Level, face_labels_of, labelled, labels_of
from navbake.level.names import Label
from navbake.level.patterns import labels_matching
from navbake.support.arrays import Longs
from navbake.surface.ground_specs import IDENTITY, AddedTriangles, GeometrySpec, GroundSpec, Transform

Placements = Mapping[int | AddedTriangles, Transform | None]
"""The transform of each of the level's labels, and of each added geometry, that is not as baked. None if it is gone."""


class LevelObjects:
    """Every state of a live mesh shares one."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self._matches: dict[tuple[str, ...], list[int]] = {}

    def placements(self, specs: Iterable[GroundSpec]) -> Placements:
        """An object in several selections is there if all are on. The later ones move it first, as child nodes do."""
        places: dict[int | AddedTriangles, Transform | None] = {}
        for spec in specs:
            if not isinstance(spec, GeometrySpec):
                continue
            if isinstance(spec.source, AddedTriangles):
                places[spec.source] = spec.transform if spec.enabled else None
            elif not spec.enabled or spec.transform != IDENTITY:
                for label in self._labels_of(spec.source):
                    outer = places.get(label, IDENTITY)
                    places[label] = _product(outer, spec.transform) if outer and spec.enabled else None
        return {key: place for key, place in places.items() if place != _as_baked(key)}

    def difference(self, old: Placements, new: Placements) -> tuple[TriangleSoup, TriangleSoup]:
        """The triangles to take out, and those to put in."""
        keys = [key for key in {**old, **new} if old.get(key, _as_baked(key)) != new.get(key, _as_baked(key))]
        return self._placed(keys, old), self._placed(keys, new)

    def all_triangles(self, places: Placements) -> TriangleSoup:
        added = [key for key in places if isinstance(key, AddedTriangles)]
        return self._placed([*range(len(labels_of(self.level))), *added], places)

    def placed_level(self, places: Placements, specs: Iterable[GroundSpec]) -> Level | None:
        """Added triangles are labelled by the name of their geometry."""
        if not places:
            return self.level
        soup, labels = self.all_triangles(places), list(labels_of(self.level))
        if not len(soup.ids):
            return None
        face_labels = face_labels_of(self.level).take(soup.ids, mode="clip")
        for spec in specs:
            if isinstance(spec, GeometrySpec) and isinstance(spec.source, AddedTriangles):
                face_labels[np.isin(soup.ids, spec.source.ids())] = len(labels)
                labels.append(Label(spec.name or ""))
        used, face_labels = without_unused(np.arange(len(labels)), face_labels)
        return labelled(level_of_soup(soup, self.level.up), [labels[row] for row in used], face_labels)

    def _placed(self, keys: list[int | AddedTriangles], places: Placements) -> TriangleSoup:
        soups = []
        labels: dict[Transform, list[int]] = {}
        for key in keys:
            if (place := places.get(key, _as_baked(key))) is None:
                continue
            if isinstance(key, AddedTriangles):
                soups.append(_moved(TriangleSoup(key.vertices[key.faces], key.unwalkable, key.ids()), place))
            else:
                labels.setdefault(place, []).append(key)
        for place, group in labels.items():
            rows: Longs = self._rows_of[np.array(group)]
            soups.append(_moved(soup_of(self.level, rows, rows), place))
        return mixed(soups)

    def _labels_of(self, patterns: tuple[str, ...]) -> list[int]:
        if patterns not in self._matches:
            self._matches[patterns] = np.flatnonzero(labels_matching(labels_of(self.level), patterns)).tolist()
        return self._matches[patterns]

    @cached_property
    def _rows_of(self) -> RowsByKey:
        return RowsByKey(face_labels_of(self.level), len(labels_of(self.level)))


def _as_baked(key: int | AddedTriangles) -> Transform | None:
    return None if isinstance(key, AddedTriangles) else IDENTITY


def _product(outer: Transform, inner: Transform) -> Transform:
    return inner if outer == IDENTITY else tuple(map(tuple, np.matmul(outer, inner).tolist()))


def _moved(soup: TriangleSoup, transform: Transform) -> TriangleSoup:
    if transform == IDENTITY:
        return soup
    corners = np.arange(3 * len(soup.ids), dtype=np.int32).reshape(-1, 3)
    moved = transformed_copies(soup.corners.reshape(-1, 3), corners, [(Label(), np.array([transform]))])
    return soup._replace(corners=moved.vertices[moved.faces])
