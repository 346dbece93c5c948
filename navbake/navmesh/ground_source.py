"""Where the ground of a live or a streamed mesh comes from, and how it follows the mesh's changes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from navbake.formats.nav.mesh import MeshContents
from navbake.level.level import Level
from navbake.polymesh.ground import TiledGround
from navbake.polymesh.outline import Outlines
from navbake.polymesh.stats import DroppedGround
from navbake.support.arrays import Floats
from navbake.surface.ground_specs import ChunkKey, GroundSpec


class GroundSource(ABC):
    """One state of the ground. It never changes."""

    ground: TiledGround
    outlines: Outlines
    dropped: tuple[DroppedGround, ...]
    why_empty = "its geometry leaves none. Add some, or switch some on."
    """Ends a message, for when it has no tiles."""

    @abstractmethod
    def changed(self, specs: Sequence[GroundSpec]) -> "GroundSource":
        """The state with these specs, and no others."""

    @abstractmethod
    def names(self) -> set[str]:
        """Those of the level's objects."""

    @abstractmethod
    def current_level(self, specs: Sequence[GroundSpec]) -> Level | None:
        """The level with its geometry as these specs, which it has, place it. None if there is none, or none left."""

    @abstractmethod
    def saved(self, contents: MeshContents) -> MeshContents:
        """The mesh's contents as a .nav file holds them."""

    @abstractmethod
    def pickled(self, specs: Sequence[GroundSpec]) -> tuple[Any, ...]:
        """A function and its arguments that make it again, given the specs that it has."""

    def chunks_near(self, points: Floats, distance: float) -> frozenset[ChunkKey] | None:
        """Those within a distance in plan of any of (n, 3) points. None if the ground is not in chunks."""
        return None

    def is_loaded(self, points: Floats) -> bool:
        return True


class GroundStates:
    """The `GroundBuilder` of a mesh. It keeps the last committed state too, so that an undo cannot fail."""

    def __init__(self, source: GroundSource, specs: tuple[GroundSpec, ...], revision: Callable[[], int]) -> None:
        self._current, self._revision = (specs, source), revision
        self._known = -1, [self._current]
        """A revision, with the state that it began with and the one that was last prepared."""

    @property
    def source(self) -> GroundSource:
        return self._current[1]

    def is_loaded(self, points: Floats) -> bool:
        return self.source.is_loaded(points)

    def prepare(self, specs: tuple[GroundSpec, ...]) -> None:
        revision, known = self._known if self._known[0] == self._revision() else (self._revision(), [self._current])
        found = next((state for state in known if state[0] == specs), None) or (specs, self.source.changed(specs))
        self._known = revision, [known[0], found]

    def use_prepared(self) -> None:
        self._current = self._known[1][-1]
