"""Gives each chunk what it is baked from: faces of one level, or those of many files that touch it."""

import hashlib
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from navbake.baker.chunks.grid import ChunkGrid
from navbake.baker.chunks.job import ChunkJob, WorldSettings
from navbake.baker.config import BakeConfig, bounds_in_cells, to_cells
from navbake.baker.input.prepare import prepare_faces
from navbake.baker.input.solids import could_hold_body, number_solids, part_boxes
from navbake.baker.no_ground import no_ground_error
from navbake.baker.tiling.split import LevelTiles, face_margin, tiles_near
from navbake.errors import BakeError
from navbake.geometry.aabb import bounding_boxes, touching_pairs
from navbake.level.labelled_geometry import LabelledGeometry, concatenated, with_labels
from navbake.level.level import Level, geometry_of, level_of, summed_hashes
from navbake.level.load_level import LevelFiles, without_objects
from navbake.level.names import all_names
from navbake.level.patterns import labels_matching, matching_names
from navbake.polymesh.stats import DroppedGround
from navbake.settings import Agent, BakeSettings
from navbake.support.arrays import Floats
from navbake.surface.ground_specs import ChunkKey

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[tuple[int, Any]]]
"""Runs a function on each item, and yields the item's number and the result, in any order."""
_NO_BOXES = np.empty((2, 3, 0))


class NamedObjects(NamedTuple):
    """Patterns for the objects of a level that become areas or obstacles."""

    wanted: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    """Those of them that are not baked."""


class ChunkSource(ABC):
    world: WorldSettings
    source_hash: str
    keys: Sequence[ChunkKey]
    """Of the chunks that may have ground."""
    named: Level | None
    """It has at least the objects that were wanted."""
    level: Level | None = None
    """All that is baked, if it is held."""

    @abstractmethod
    def job(self, index: int) -> ChunkJob: ...

    def no_ground(self, in_solids: DroppedGround | None) -> BakeError:
        if self.level:
            return no_ground_error(self.level, self.world.agent, self.world.settings, in_solids)
        return BakeError("The level has no walkable ground. Bake one of its files alone, to be told the likely cause.")


class OneLevel(ChunkSource):
    def __init__(
        self, level: Level, agent: Agent, settings: BakeSettings, grid: ChunkGrid, objects: NamedObjects
    ) -> None:
        self.named, self.level = level, without_objects(level, objects.left_out)
        self.world, self.source_hash = WorldSettings(level.up, agent, settings, grid), self.level.source_hash()
        self._faces = prepare_faces(self.level, settings, grid.tile_config(agent, settings)).faces
        self._chunks = LevelTiles(
            self._faces,
            bounds_in_cells(settings, level.up),
            grid.chunk_config(agent, settings),
            halo=grid.halo(agent, settings),
        )
        self.keys = list(map(self._chunks.key, range(len(self._chunks))))

    def job(self, index: int) -> ChunkJob:
        faces = self._faces.take(self._chunks.members(index))
        number_solids(faces, int(faces["solid"].max(initial=-1)))
        digest = hashlib.sha256(faces.view(np.uint8).data).digest()
        faces["bottom"] = np.inf  # Each tile finds its own.
        return ChunkJob(self.keys[index], self.world, faces, digest)


class _FileSurvey(NamedTuple):
    """What one file adds to a world."""

    names: set[str]
    named: LabelledGeometry | None
    source_hash: str = ""
    """Empty if none of it is baked."""
    chunks: Sequence[ChunkKey] = ()
    box: Floats = _NO_BOXES
    """In cells, as `geometry.aabb` takes boxes."""
    straddling: Floats = _NO_BOXES
    """The boxes of its components that lie in several chunks, and that other files may make or unmake a solid of."""


class ManyFiles(ChunkSource):
    """It reads each file once to see where it lies, and holds none. A chunk then reads those that touch it."""

    def __init__(
        self,
        files: LevelFiles,
        agent: Agent,
        settings: BakeSettings,
        grid: ChunkGrid,
        objects: NamedObjects,
        run: Mapper,
    ) -> None:
        config = grid.chunk_config(agent, settings)
        survey = partial(_survey, objects=objects, settings=settings, config=config)
        self._paths = sorted({path.absolute() for path in files.paths})
        names, found = set[str](), dict[int, _FileSurvey]()
        for index, each in run(survey, (files._replace(paths=[path]) for path in self._paths)):
            names |= each.names
            found[index] = each._replace(names=set())
        surveys = [found[index] for index in sorted(found)]
        self._hashes, self._files_of = [each.source_hash for each in surveys], _files_by_chunk(surveys, config)
        self._rings = math.ceil(grid.halo(agent, settings) / config.tile_size)
        """Of chunks round a chunk, whose files it reads too."""
        for option, patterns in {**files.patterns, "area": objects.wanted}.items():
            matching_names(names, patterns, option)
        named = [each.named for each in surveys if each.named]
        geometry = concatenated(named) if named else None
        self.named = geometry and level_of(geometry, files.up, np.zeros(len(geometry.faces), bool))
        self.world = WorldSettings(files.up, agent, settings, grid)
        self.source_hash = summed_hashes(filter(None, self._hashes))
        self.keys, self._files = sorted(self._files_of), _without(files, objects)

    def job(self, index: int) -> ChunkJob:
        key = self.keys[index]
        near = itertools.product(*(range(each - self._rings, each + self._rings + 1) for each in key))
        rows = sorted({file for row, column in near for file in self._files_of.get((row, column), ())})
        digest = " ".join(self._hashes[row] for row in rows).encode()
        return ChunkJob(key, self.world, self._files._replace(paths=[self._paths[row] for row in rows]), digest)


def _without(files: LevelFiles, objects: NamedObjects) -> LevelFiles:
    return files._replace(patterns=files.patterns | {"exclude": files.patterns["exclude"] + objects.left_out})


def _survey(file: LevelFiles, objects: NamedObjects, settings: BakeSettings, config: BakeConfig) -> _FileSurvey:
    geometry = file.read().geometry
    names = all_names(geometry.labels) if objects.wanted or any(file.patterns.values()) else set()
    named, whole = None, file.part_of(geometry) if objects.wanted else None
    if whole and (is_wanted := labels_matching(geometry_of(whole).labels, objects.wanted)).any():
        named = with_labels(geometry_of(whole), is_wanted)
    level = _without(file, objects).part_of(geometry)
    if level is None:
        return _FileSurvey(names, named)
    faces, _, parts, _ = prepare_faces(level, settings, config)
    chunks = tiles_near(faces, bounds_in_cells(settings, level.up), config, face_margin(config))
    boxes = part_boxes(parts.compress(~parts["is_closed"] | could_hold_body(parts, config)), face_margin(config))
    is_small = (boxes[1, :2] - boxes[0, :2]).max(axis=0) <= config.tile_size + 2 * face_margin(config)
    straddles = (np.diff(boxes[:, :2] // config.tile_size, axis=0)[0] > 0).any(axis=0)
    box = bounding_boxes(to_cells(level.vertices, level.up, settings.cell_size)[None], config.height)
    return _FileSurvey(names, named, level.source_hash(), chunks, box, boxes.compress(is_small & straddles, axis=2))


def _files_by_chunk(surveys: Sequence[_FileSurvey], config: BakeConfig) -> dict[ChunkKey, set[int]]:
    """A chunk needs the files that touch it, and those that touch a component which it has a part of."""
    files: dict[ChunkKey, set[int]] = {}
    for index, survey in enumerate(surveys):
        for key in survey.chunks:
            files.setdefault(key, set()).add(index)
    baked = [index for index, survey in enumerate(surveys) if survey.source_hash]
    boxes = np.concatenate([survey.box for survey in surveys], axis=2)
    straddling = np.concatenate([survey.straddling for survey in surveys], axis=2)
    part, file = touching_pairs(straddling, boxes)
    spans = (straddling[:, :2] // config.tile_size).astype(np.int64).reshape(4, -1).T
    for west, south, east, north, row in np.unique(np.column_stack([spans[part], file]), axis=0).tolist():
        for key in files.keys() & itertools.product(range(south, north + 1), range(west, east + 1)):
            files[key].add(baked[row])
    return files
