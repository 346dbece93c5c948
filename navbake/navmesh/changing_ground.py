"""The methods of `NavMesh` that change its baked ground."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from navbake.errors import SettingsError
from navbake.level.names import checked_patterns, matching_names
from navbake.navmesh.backend import MeshBackend
from navbake.navmesh.ground_source import GroundSource
from navbake.shapes import Shape
from navbake.surface.ground_specs import GeometrySpec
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

    def _live_source(self, method: str) -> GroundSource:
        if source := self._backend.live_source:
            return source
        raise SettingsError(
            f"{method} needs a live mesh, which keeps its level. Bake it with live=True (--live, or live = true under "
            "[bake] in navbake.toml)."
        )
