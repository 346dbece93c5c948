"""Keeps a mesh carved as shapes and tiles come and go, by carving again only the polygons that a change touches."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from navbake.jit.records import Records
from navbake.polymesh.carving.cells import PlacedShape, PolygonCell, base_cell, overlap, with_shapes
from navbake.polymesh.carving.clip_regions import Rectangle, covered_box, parts_by_polygon
from navbake.polymesh.carving.convex_parts import make_parts
from navbake.polymesh.carving.live import LiveMesh
from navbake.polymesh.carving.snapshot import Snapshot
from navbake.polymesh.carving.tiles import TileRows, canonical_ids, replace_tiles, tiles_to_replace
from navbake.polymesh.carving.tolerances import CarveConfig, make_carve_config
from navbake.polymesh.ground import TiledGround, WholeGround
from navbake.polymesh.query_mesh import QueryMesh
from navbake.settings import Agent, BakeSettings
from navbake.shapes import CarveShape
from navbake.support.arrays import Floats

_MIN_GARBAGE = 1 << 16
"""The live mesh is built again when it has grown by half, plus this many rows."""
_EVERYWHERE = np.repeat([-np.inf, np.inf], 3)
_ShapeChanges = dict[int, dict[int, PlacedShape | None]]
"""By base polygon, and then by the shape's key."""


class _Placement(NamedTuple):
    parts: Records
    box: Rectangle
    polygons: set[int]
    """The base polygons that it may touch."""


class Carver:
    """The result depends only on the ground, the shapes, and the order of the areas' keys. Not thread-safe."""

    mesh: QueryMesh
    """Changed in place, and replaced, by `apply`."""
    base: QueryMesh
    """The base polygons, uncarved, in the same rows. No change edits their corners or their triangles."""

    def __init__(self, ground: WholeGround, agent: Agent | None, settings: BakeSettings | None) -> None:
        self.zones: list[tuple[int, ...]] = [()]
        """A zone is a set of overlapping areas. This has their keys for each, in ascending order."""
        self.numbering = 0
        """Between two changes of this, a `base` and an `ordinal` stand for the same ground whenever the shapes do."""
        self._ground, self._agent, self._settings = ground, agent, settings
        self._zone_ids: dict[tuple[int, ...], int] = {(): 0}
        self._shapes: dict[int, CarveShape] = {}
        self._is_changing = False
        self._clear()

    def apply(self, shapes: Mapping[int, CarveShape | None], ground: WholeGround | None = None) -> Floats:
        """Places, moves or (with None) removes the shape with each key, and replaces tiled ground.

        Returns boxes, (n, 6), that hold every live polygon that has come, gone or changed its row.
        If it raises, the mesh is unusable until it is called again, for the same keys at least.
        """
        was_cut_short, self._is_changing = self._is_changing, True
        for key, shape in shapes.items():
            if shape:
                self._shapes[key] = shape
            else:
                self._shapes.pop(key, None)
        changes: _ShapeChanges = {}
        self._changed_boxes: list[Floats] = []
        if was_cut_short or getattr(ground or self._ground, "reach", 0) != getattr(self._ground, "reach", 0):
            self._ground, shapes = ground or self._ground, self._shapes
            self._clear()
        elif self._live and len(self._live.rows) > self._max_rows:
            self._compact()
        for key in shapes:
            for polygon in self._placements.pop(key).polygons if key in self._placements else ():
                changes.setdefault(polygon, {})[key] = None
        if isinstance(ground, TiledGround) and ground is not self._ground:
            self._replace_ground(ground, changes)
        for key, shape in shapes.items():
            if shape:
                parts = make_parts(shape, key, "y" if self._ground.y_up else "z", self.config)
                self._placements[key] = _Placement(parts, covered_box(parts, self.config), set())
                self._place(key, 0, changes)
        self._carve(changes)
        self._publish()
        self._is_changing = False
        return np.array(self._changed_boxes).reshape(-1, 6)

    @property
    def shapes(self) -> Mapping[int, CarveShape]:
        return self._shapes

    def snapshot(self) -> Snapshot:
        return Snapshot(self._ground, self.tile_rows, dict(self._cells), self.config if self._cells else None)

    @cached_property
    def config(self) -> CarveConfig:
        return make_carve_config(self._ground, self._agent, self._settings)

    def _clear(self) -> None:
        """Starts again from the uncarved ground."""
        vars(self).pop("config", None)
        self._placements: dict[int, _Placement] = {}
        self._cells: dict[int, PolygonCell] = {}
        self._live: LiveMesh | None = None
        self.tile_rows: TileRows | None = None
        self._changed_boxes = [_EVERYWHERE]
        self.numbering += 1
        if isinstance(self._ground, TiledGround):
            self._start_live()
        self._publish()

    def _start_live(self) -> LiveMesh:
        ground, config = self._ground, self.config
        if isinstance(ground, TiledGround):
            live = LiveMesh(config.rounding, ground.y_up, 0.0, config.epsilon)
            self.tile_rows = replace_tiles(live, {}, set(ground.tiles), ground)
            live.finish()
        else:
            live = LiveMesh.copy_of(ground.base, config.epsilon)
        self._live, self._max_rows = live, 3 * len(live.rows) // 2 + _MIN_GARBAGE
        return live

    def _compact(self) -> None:
        """Builds the live mesh again without its garbage. The rows of tiles then follow their keys."""
        if self.tile_rows is not None:
            old = np.array(list(self._cells), np.int32)
            new = dict(zip(old.tolist(), canonical_ids(self.tile_rows)(old).tolist(), strict=True))
            self._cells = {new[polygon]: cell for polygon, cell in self._cells.items()}
            for key, placement in self._placements.items():
                self._placements[key] = placement._replace(polygons={new[polygon] for polygon in placement.polygons})
            self.numbering += 1
        live, self._changed_boxes = self._start_live(), [_EVERYWHERE]
        for polygon, cell in self._cells.items():
            if cell.is_carved:
                live.replace(polygon, cell, self._zone_of)
        self._publish()
        self._max_rows = 3 * len(live.rows) // 2 + _MIN_GARBAGE

    def _replace_ground(self, ground: TiledGround, changes: _ShapeChanges) -> None:
        """Replaces the tiles that differ, and places on them the shapes that stay."""
        live, rows = self._live, self.tile_rows
        if live is None or rows is None or not isinstance(self._ground, TiledGround):
            raise TypeError("Only tiled ground can be replaced.")
        keys, first_polygon = tiles_to_replace(self._ground, ground), live.rows.polygons.used
        for polygon in [polygon for key in keys & rows.keys() for polygon in self._cells.keys() & rows[key]]:
            changes.pop(polygon, None)
            for key in self._cells.pop(polygon).shapes.keys() & self._placements.keys():
                self._placements[key].polygons.remove(polygon)
        first_triangle = live.rows.triangles.used
        self._note_changed(rows[key] for key in keys & rows.keys())
        self._ground, self.tile_rows = ground, replace_tiles(live, rows, keys, ground)
        self.numbering += 1
        self._publish()
        self._note_changed(self.tile_rows[key] for key in keys & self.tile_rows.keys())
        added = live.rows.triangles.array[first_triangle : live.rows.triangles.used]
        if len(added) and self._placements:
            box = added[..., 0].min(), added[..., 1].min(), added[..., 0].max(), added[..., 1].max()
            for key in [key for key, placement in self._placements.items() if overlap(placement.box, box)]:
                self._place(key, first_polygon, changes)

    def _place(self, key: int, first_polygon: int, changes: _ShapeChanges) -> None:
        placement = self._placements[key]
        for polygon, parts in parts_by_polygon(placement.parts, self.base.detail, first_polygon, self.config).items():
            placement.polygons.add(polygon)
            changes.setdefault(polygon, {})[key] = PlacedShape(parts, placement.box)

    def _carve(self, changes: _ShapeChanges) -> None:
        for polygon in sorted(changes):
            old = self._cells.get(polygon) or base_cell(self.base, polygon, self.config)
            cell = self._cells[polygon] = with_shapes(old, changes[polygon], self.config)
            if cell.is_carved or old.is_carved:
                (self._live or self._start_live()).replace(polygon, cell, self._zone_of)
                self._note_changed([range(polygon, polygon + 1)])
            if not (cell.shapes or cell.halves):
                del self._cells[polygon]
            self.numbering += bool(cell.halves)

    def _note_changed(self, ranges: Iterable[range]) -> None:
        """Notes the box of each range of base polygons."""
        polygons, triangles = self.base.detail.polygons, self.base.detail.triangles
        for each in ranges:
            corners = triangles[polygons["first_triangle"][each[0]] : polygons["end_triangle"][each[-1]]]
            self._changed_boxes.append(np.append(corners.min(axis=(0, 1)), corners.max(axis=(0, 1))))

    def _publish(self) -> None:
        if self._live is None:
            self.mesh = self.base = self._ground.base
            return
        self._live.finish()
        self.mesh = self._live.mesh
        self.base = (
            self._ground.base if self.tile_rows is None else self.mesh._replace(edges=self._live.rows.baked.array)
        )

    def _zone_of(self, areas: tuple[int, ...]) -> int:
        if areas not in self._zone_ids:
            self.zones.append(areas)
            self._zone_ids[areas] = len(self.zones) - 1
        return self._zone_ids[areas]
