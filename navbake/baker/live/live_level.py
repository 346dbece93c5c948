"""`LiveLevel`: the source of a live mesh's ground. It bakes again the tiles whose faces a change alters."""

import copy
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from navbake.baker.config import bounds_in_cells, make_bake_config, with_tile_size
from navbake.baker.filter_islands import filter_islands
from navbake.baker.input.prepare import LevelFaces
from navbake.baker.jumps import JumpBaker
from navbake.baker.live.batch import FaceBatch
from navbake.baker.live.faces import LiveFaces
from navbake.baker.live.placements import LevelObjects
from navbake.baker.stitch import outlines_by_key, tiles_by_key
from navbake.baker.stopwatch import Stopwatch
from navbake.baker.tiling.schedule import Execution, run_tiles
from navbake.baker.tiling.split import LevelTiles, face_margin, tile_squares, tiles_near
from navbake.baker.valid_mesh import stitch_valid
from navbake.formats.nav.live import LiveContents
from navbake.formats.nav.mesh import MeshContents
from navbake.jit.records import Records
from navbake.level.level import Level, labels_of
from navbake.level.names import all_names
from navbake.navmesh.ground_source import GroundSource
from navbake.polymesh.data import no_polygons
from navbake.polymesh.ground import TiledGround, TileKey, split_by_tile, tiled_ground, with_neighbours
from navbake.polymesh.outline import NO_OUTLINE, Outlines, TileOutline
from navbake.polymesh.seams import LoosePolygons, seam_limits
from navbake.support.threads import usable_cores
from navbake.surface.ground_specs import GroundSpec

_TILES_PER_THREAD = 2
"""For fewer, a thread takes longer to start than it saves."""


class LiveLevel(GroundSource):
    """It never changes. Two states share all that a change between them did not touch."""

    def __init__(self, contents: MeshContents, prepared: LevelFaces | None = None, in_chunks: bool = False) -> None:
        """The `source` of the contents is a `LiveContents`, whose tiles have the geometry among the `specs`.

        With `in_chunks` it has no tiles, and holds only those that changes make it bake.
        """
        saved: LiveContents = contents.source
        if not (contents.agent and contents.settings and saved.level):
            raise TypeError("A live mesh has an agent, settings and a level.")
        self._agent, self._settings, self._up = contents.agent, contents.settings, contents.up
        self._config = with_tile_size(make_bake_config(self._agent, self._settings), saved.tile_size)
        self._saved, self._objects = saved._replace(tiles={}, outlines={}), LevelObjects(saved.level)
        self.places = self._objects.placements(spec for spec in contents.specs if isinstance(spec, GroundSpec))
        in_solids = tuple(each for each in contents.dropped if each.cause == "solids")
        self._contents = contents._replace(data=no_polygons(), specs=(), dropped=in_solids, source=None, outlines={})
        self._baked = self.ground = tiled_ground(saved.tiles, seam_limits(self._agent, self._settings), self._up == "y")
        """Every tile, with the islands that the settings drop."""
        self._kept: Mapping[TileKey, tuple[LoosePolygons, bytes]] = {}
        """By tile: what was baked, and which of its polygons the ground has."""
        self.last_baked: Mapping[TileKey, LoosePolygons | None] = {}
        """The tiles that the change which led to this state baked."""
        self.last_outlines: Mapping[TileKey, TileOutline | None] = {}
        """The outlines that it changed, or may have."""
        self._known: frozenset[TileKey] | None = frozenset() if in_chunks else None
        """The tiles that have been baked, unless all have."""
        self._jump_baker = self._settings.jumps and JumpBaker(self._agent, self._settings, self._config)
        self.set_ground(self._baked, saved.outlines)
        if prepared is not None:
            batch = FaceBatch(saved.level, np.arange(len(saved.level.faces)), prepared, self._settings.cell_size)
            self.faces = self._no_faces().with_batch(batch)

    def changed(self, specs: Sequence[GroundSpec]) -> "LiveLevel":
        places = self._objects.placements(specs)
        if places == self.places:
            return self
        faces, differing = self.faces.changed(*self._objects.difference(self.places, places))
        new = copy.copy(self)
        new.places, new.faces = places, faces
        new.follow_faces(differing)
        return new

    def follow_faces(self, differing: Records) -> None:
        """Bakes again the tiles and the links that these faces, which have come or gone, can decide."""
        keys = tiles_near(differing, bounds_in_cells(self._settings, self._up), self._config, face_margin(self._config))
        self.last_baked, found = self.bake_tiles(keys) if keys else ({}, {})
        ground = self._baked.with_tiles(self.last_baked) if keys else self._baked
        outlines = {key: each for key, each in self._baked_outlines.items() if key not in self.last_baked} | {
            key: each._replace(jumps=self._baked_outlines.get(key, NO_OUTLINE).jumps) for key, each in found.items()
        }
        stale: set[TileKey] = set()
        if baker := self._jump_baker:
            stale = self._stale_links(baker, differing, ground)
            if self._known is not None:
                missing = sorted(baker.with_rings(stale).difference(self._known, keys))
                tiles, found = self.bake_tiles(missing) if missing else ({}, {})
                ground, self._known = ground.with_tiles(tiles), self._known.union(missing, keys)
                outlines.update(found)
            if stale := {key for key in stale if key in ground.tiles}:
                faces = self.faces.touching(tile_squares(stale, self._config, baker.face_margin))
                outlines = baker.with_jumps(outlines, ground, stale, faces, _execution(len(stale)))
        self.last_outlines = {key: outlines.get(key) for key in stale.union(keys)}
        if self.last_outlines:
            self.set_ground(ground, outlines)

    def _stale_links(self, baker: JumpBaker, differing: Records, ground: TiledGround) -> set[TileKey]:
        """The tiles whose links may differ on the new ground."""
        stale = set(tiles_near(differing, bounds_in_cells(self._settings, self._up), self._config, baker.face_margin))
        if self._known is not None:
            return stale | baker.with_rings(self.last_baked)
        return stale.union(
            *(baker.affected(self._baked.tiles.get(key), ground.tiles.get(key)) for key in self.last_baked)
        )

    def names(self) -> set[str]:
        return all_names(labels_of(self._objects.level))

    def current_level(self, specs: Sequence[GroundSpec]) -> Level | None:
        return self._objects.placed_level(self.places, specs)

    def saved(self, contents: MeshContents) -> MeshContents:
        return contents._replace(source=self._saved._replace(tiles=self._baked.tiles, outlines=self._baked_outlines))

    def pickled(self, specs: Sequence[GroundSpec]) -> tuple[Any, ...]:
        return LiveLevel, (self.saved(self._contents._replace(specs=tuple(specs))),)

    @cached_property
    def faces(self) -> LiveFaces:
        """After a load, the first change pays for them."""
        soup = self._objects.all_triangles(self.places)
        if not len(soup.ids):
            return self._no_faces()
        return self._no_faces().with_batch(FaceBatch.of(soup, self._up, self._settings, self._config))

    def _no_faces(self) -> LiveFaces:
        return LiveFaces.empty(self._up, self._settings, self._config)

    def bake_tiles(self, keys: list[TileKey]) -> tuple[dict[TileKey, LoosePolygons | None], Outlines]:
        config, old = self._config, self._baked.tiles
        faces = self.faces.touching(tile_squares(keys, config, face_margin(config)))
        tiles = LevelTiles(faces, bounds_in_cells(self._settings, self._up), config, keys)
        baked = run_tiles(tiles, _execution(len(tiles)))
        beside = [old[key] for key in sorted(with_neighbours(keys).difference(keys)) if key in old]
        stitch_valid(tiles, baked, self._up, self._agent, self._settings, Stopwatch(), beside)
        polygons = {**dict.fromkeys(keys), **tiles_by_key(tiles, baked, self._settings, self._up)}
        return polygons, outlines_by_key(tiles, baked, self._settings)

    def set_ground(self, baked: TiledGround, outlines: Outlines) -> None:
        """Seeds and a least area are about whole islands, so with either this reads every tile."""
        self._baked, self.dropped = baked, self._contents.dropped
        self._baked_outlines = self.outlines = outlines
        if not (baked.tiles and (self._settings.seeds or self._settings.min_island_area)):
            self.ground, self._kept = baked, {}
            return
        contents, keep = filter_islands(
            self._contents._replace(data=baked.data, outlines=outlines), self._saved.seed_links
        )
        self.outlines = contents.outlines
        keys, flags = baked.tiles.keys(), split_by_tile(keep, baked.tiles)
        kept = {key: (baked.tiles[key], flags[key].tobytes()) for key in keys}
        changes: dict[TileKey, LoosePolygons | None] = dict.fromkeys(self.ground.tiles.keys() - kept.keys())
        changes |= {key: baked.tiles[key].keeping(flags[key]) for key in keys if kept[key] != self._kept.get(key)}
        self.ground, self._kept, self.dropped = self.ground.with_tiles(changes), kept, contents.dropped


def _execution(tiles: int) -> Execution:
    return Execution(max(min(usable_cores(), tiles // _TILES_PER_THREAD), 1))
