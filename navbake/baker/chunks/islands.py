"""Applies seeds and a least area to a world of chunks. It holds a row of seams, and a number for each polygon."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order

from navbake.baker.chunks.ground import ChunkedGround, read_chunk
from navbake.baker.filter_islands import are_large, linked_mesh, lost_seed_text, polygons_under, report_lost
from navbake.formats.nav.chunks import WorldIndex
from navbake.geometry.components import lowest_connected
from navbake.geometry.up_axis import from_z_up
from navbake.navmesh.navmesh import NavMesh
from navbake.polymesh.ground import TileKey, split_by_tile, with_neighbours
from navbake.polymesh.islands import label_islands
from navbake.polymesh.outline import whole_outline
from navbake.polymesh.seams import LoosePolygons
from navbake.polymesh.select import keep_polygons, xy_areas
from navbake.polymesh.stats import DroppedGround
from navbake.settings import BakeSettings, Point
from navbake.support.arrays import Flags, Floats, Ints
from navbake.surface.backend import backend_of
from navbake.surface.ground_specs import ChunkKey


def filter_world(index: WorldIndex, settings: BakeSettings, links: Sequence[Mapping[str, Any]]) -> WorldIndex:
    """The index, with the polygons that each chunk keeps. The seeds follow the links."""
    world, dropped = _WorldIslands(index), list(index.contents.dropped)

    def keep(cause: str, kept: Flags) -> None:
        if lost := float(world.areas[world.kept & ~kept].sum()):
            dropped.append(DroppedGround(cause, lost, bool(lost > world.areas[world.kept & kept].sum())))
        world.kept &= kept

    keep("min_island_area", are_large(world.areas, settings.min_island_area))
    if settings.seeds:
        keep("seeds", world.reached(settings.seeds, links))
    chunks = dict(index.chunks)
    for key, entry in chunks.items():
        if not (flags := world.kept[world.islands_of(world.tiles_of[key])]).all():
            chunks[key] = entry._replace(kept=np.packbits(flags).tobytes().hex())
        if key in world.jumps and not (flags := np.asarray(world.kept[world.jumps[key]].all(axis=1))).all():
            chunks[key] = chunks[key]._replace(kept_jumps=np.packbits(flags).tobytes().hex())
    return index._replace(chunks=chunks, contents=index.contents._replace(dropped=tuple(dropped)))


class _WorldIslands:
    def __init__(self, index: WorldIndex) -> None:
        """Labels each chunk with the tiles beside it that came before, and then unites the labels that they share."""
        self._index, self._source = index, ChunkedGround(index)
        self._labels: dict[TileKey, Ints] = {}
        self.tiles_of: dict[ChunkKey, list[TileKey]] = {}
        held: dict[TileKey, LoosePolygons] = {}
        areas, pairs, count = [], [np.empty((2, 0), np.int32)], 0
        for key in sorted(index.chunks):
            own = read_chunk(index, key)[0]
            ground = self._source.ground.with_tiles({**{k: held[k] for k in with_neighbours(own) & held.keys()}, **own})
            labels = split_by_tile(ground.islands + count, ground.tiles)
            pairs += [np.array([labels[each], self._labels[each]]) for each in labels.keys() - own.keys()]
            is_own = np.repeat([each in own for each in labels], list(map(len, labels.values())))
            areas.append(np.bincount(ground.islands, xy_areas(ground.data) * is_own))
            self._labels |= {each: labels[each] for each in own}
            self.tiles_of[key], count = sorted(own), count + len(areas[-1])
            last_row, last_column = ((each + 1) * index.chunk_tiles - 1 for each in key)
            held = {each: tile for each, tile in held.items() if each[0] >= last_row - index.chunk_tiles}
            held |= {each: tile for each, tile in own.items() if each[0] == last_row or each[1] == last_column}
        self._island = lowest_connected(count, *np.concatenate(pairs, axis=1))
        self.areas = np.bincount(self._island, np.concatenate(areas), count)
        self.kept = np.ones(count, bool)
        has_jumps = index.contents.settings and index.contents.settings.jumps
        self.jumps = {key: self._islands_of_jumps(key) for key in index.chunks if has_jumps}
        """By chunk: the islands that each generated link leads from and to, (n, 2)."""

    def islands_of(self, tiles: Iterable[TileKey]) -> Ints:
        labels: Ints = np.concatenate([self._labels[key] for key in tiles])
        return self._island[labels]

    def reached(self, seeds: Sequence[Point], links: Sequence[Mapping[str, Any]]) -> Flags:
        root, lost = len(self.kept), []
        edges = [(root, root)]
        for pairs in self.jumps.values():
            edges += map(tuple, np.unique(pairs[self.kept[pairs].all(axis=1)], axis=0).tolist())
        for seed in seeds:
            mesh, islands = self._mesh_near(np.array([seed]), ())
            polygon = backend_of(mesh).snapped(np.array([seed]), backend_of(mesh).extents)[1][0] if mesh else -1
            if polygon >= 0:
                edges.append((root, islands[polygon]))
            else:
                lost.append(lost_seed_text(mesh, seed) if mesh else f"There is no ground near {seed}.")
        report_lost(lost, len(seeds))
        for link in links:
            mesh, islands = self._mesh_near(np.vstack([link["start"], link["end"]]), [link])
            if mesh:
                public = np.empty(len(islands), np.int32)
                public[label_islands(backend_of(mesh).contents.data)] = islands
                edges += zip(*map(public.take, backend_of(mesh).state().linked_islands()), strict=True)
        graph = coo_array((np.ones(len(edges)), tuple(np.array(edges).T)), (root + 1, root + 1))
        return np.isin(np.arange(root), breadth_first_order(graph.tocsr(), root, return_predecessors=False))

    def _islands_of_jumps(self, key: ChunkKey) -> Ints:
        jumps = whole_outline(read_chunk(self._index, key)[1]).jumps
        if not len(jumps):
            return np.empty((0, 2), np.int32)
        middles = from_z_up(jumps["corners"].reshape(-1, 2, 3).mean(axis=1), self._index.contents.up)
        chunks = self._source.chunks_near(middles, 0.0)
        tiles = {key: tile for chunk in chunks for key, tile in read_chunk(self._index, chunk)[0].items()}
        polygons = polygons_under(jumps, self._index.contents._replace(data=self._source.ground.with_tiles(tiles).data))
        islands = self.islands_of(sorted(tiles))[polygons]
        return np.where(jumps["upward"][:, None] == 1, islands[:, ::-1], islands)

    def _mesh_near(self, points: Floats, links: Sequence[Mapping[str, Any]]) -> tuple[NavMesh | None, Ints]:
        """A mesh of the ground that is kept round the points, and the island of each of its polygons."""
        agent = self._index.contents.agent
        reach = max([2 * agent.radius + agent.height if agent else 0, *(link.get("snap", 0) for link in links)])
        chunks = self._source.chunks_near(points, reach)
        tiles = {key: tile for chunk in chunks for key, tile in read_chunk(self._index, chunk)[0].items()}
        islands = self.islands_of(sorted(tiles)) if tiles else np.empty(0, np.int32)
        if not (keep := self.kept[islands]).any():
            return None, islands
        data = keep_polygons(self._source.ground.with_tiles(tiles).data, keep)
        return linked_mesh(self._index.contents._replace(data=data), links), islands[keep]
