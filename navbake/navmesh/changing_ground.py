"""The methods of `NavMesh` that change its baked ground."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from navbake.errors import SettingsError
from navbake.level.patterns import checked_patterns, matching_names
from navbake.navmesh.backend import MeshBackend
from navbake.navmesh.ground_source import GroundSource
from navbake.queries.arguments import checked_length, checked_points
from navbake.shapes import Shape
from navbake.surface.ground_specs import GeometrySpec, LoadedChunks
from navbake.surface.handles import ByName, Geometry
from navbake.surface.surface import Surface

if TYPE_CHECKING:
    from navbake.level.load_level import LevelSource


class ChangingGround(Surface):
    _backend: MeshBackend

    @property
    def geometry(self) -> ByName[Geometry]:
        return ByName(self._log, Geometry)

    def add_geometry(
        self,
        source: "LevelSource | Shape",
        name: str | None = None,
        transform: ArrayLike | None = None,
        walkable: bool = True,
        *,
        enabled: bool = True,
    ) -> Geometry:
        """Adds triangles to the level of a live mesh, and bakes again the tiles that they touch.

        Args:
            source: A `Level`, the path of a level file, a trimesh object, or a `Box`, `Cylinder` or `Prism`. It is in
                the frame and the units of the mesh.
            name: Its key in `geometry`.
            transform: A 4 by 4 matrix that places it, with the translation in the last column.
            walkable: If False, it blocks, but is never stood on.
            enabled: If False, it is not there until it is switched on.
        """
        from navbake.navmesh.geometry import added_triangles  # It loads the readers of levels.

        up = "y" if self._live_source("add_geometry").ground.y_up else "z"
        triangles = added_triangles(source, up, walkable)  # type: ignore[arg-type]
        return self._add(Geometry, GeometrySpec(name, enabled, triangles, transform))  # type: ignore[arg-type]

    def select_geometry(self, patterns: str | Sequence[str], name: str | None = None) -> Geometry:
        """A handle on the level's own objects whose names match, to move, switch off or remove them.

        Patterns are as for `Level.matching`. Selections may overlap: an object is there while all that hold it are on.
        """
        names, checked = self._live_source("select_geometry").names(), checked_patterns("patterns", patterns)
        if not matching_names(names, checked, "The"):
            raise SettingsError(f"patterns is {patterns!r}; it must be a pattern such as 'Wall*', or a list of them.")
        return self._add(Geometry, GeometrySpec(name, True, checked))

    def keep_loaded(self, points: ArrayLike, distance: float) -> None:
        """In a world of chunks, loads those within a distance in plan of any of the points, and drops all others.

        It is a change like any other, and costs little if it changes nothing. Obstacles, areas, links and geometry
        stay, and apply again when their chunk comes back.

        Raises:
            FileError: A chunk is missing, damaged or of another bake. The world stays as it was.
        """
        asked = checked_points("points", points, allow_one=True).reshape(-1, 3)
        distance = math.inf if distance == math.inf else checked_length("distance", distance)
        with self._lock:
            source = self._backend.any_source
            chunks = source.chunks_near(asked, distance) if source else None
            if chunks is None:
                raise SettingsError(
                    "keep_loaded needs a world of chunks. Bake it with bake_chunks, and load its folder."
                )
            entry = next(entry for entry in self._log.ground_entries() if isinstance(entry.spec, LoadedChunks))
            if chunks == entry.spec.chunks:
                return
        self._log.edit(entry, chunks=chunks)

    def _live_source(self, method: str) -> GroundSource:
        source, settings = self._backend.any_source, self._backend.settings
        if source and settings and settings.live:
            return source
        raise SettingsError(
            f"{method} needs a live mesh, which keeps its level. Bake it with live=True (--live, or live = true under "
            "[bake] in navbake.toml)."
        )
