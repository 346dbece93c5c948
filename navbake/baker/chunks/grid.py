"""How a world is cut into chunks."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from navbake.baker.config import BakeConfig, from_cells, make_bake_config, with_tile_size
from navbake.baker.jumps import JumpBaker
from navbake.polymesh.ground import TileKey
from navbake.settings import Agent, BakeSettings
from navbake.support.arrays import Floats
from navbake.surface.ground_specs import ChunkKey


class ChunkGrid(NamedTuple):
    cell_size: float
    tile_size: int
    """In cells."""
    chunk_tiles: int
    """Tiles along a side of a chunk."""

    def tile_config(self, agent: Agent, settings: BakeSettings) -> BakeConfig:
        return with_tile_size(make_bake_config(agent, settings), self.tile_size)

    def chunk_config(self, agent: Agent, settings: BakeSettings) -> BakeConfig:
        """That of tiles as large as the chunks."""
        return with_tile_size(make_bake_config(agent, settings), self.tile_size * self.chunk_tiles)

    def halo(self, agent: Agent, settings: BakeSettings) -> float:
        """In cells: how much of the ground round a chunk is baked with it, to find the links that lead there."""
        return (
            JumpBaker(agent, settings, self.tile_config(agent, settings)).rings * self.tile_size
            if settings.jumps
            else 0
        )

    def tiles_of(self, key: ChunkKey) -> list[TileKey]:
        rows, columns = (range(each * self.chunk_tiles, (each + 1) * self.chunk_tiles) for each in key)
        return [(row, column) for row in rows for column in columns]

    def chunk_of(self, key: TileKey) -> ChunkKey:
        return key[0] // self.chunk_tiles, key[1] // self.chunk_tiles

    def squares(self, keys: Collection[ChunkKey]) -> Floats:
        """(n, 2, 2): the lowest and highest corner of each in plan, in the level's units and the Z-up frame."""
        lowest = np.array(list(keys), np.float64).reshape(-1, 1, 2)[..., ::-1]
        return from_cells(
            np.concatenate([lowest, lowest + 1], axis=1) * (self.tile_size * self.chunk_tiles), self.cell_size
        )


def chunk_grid(agent: Agent, settings: BakeSettings, chunk_size: float) -> ChunkGrid:
    """The tiles shrink a little, so that a whole number of them comes nearest to the size."""
    cells = chunk_size / settings.cell_size
    count = math.ceil(round(cells) / make_bake_config(agent, settings).tile_size)
    return ChunkGrid(settings.cell_size, round(cells / count), count)
