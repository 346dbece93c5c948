"""`load`: reads a NavMesh or a NavGrid from a .nav file, an engine's mesh or a grid map.

What loads numba is imported late, so that a wrong argument or a damaged file is reported at once.
"""

import os
import reprlib
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING

from navbake.errors import FileError, SettingsError
from navbake.formats.gridmaps.suffixes import FORMATS, is_grid_file
from navbake.formats.nav.container import MAGIC, damaged, fault_of
from navbake.formats.nav.mesh import MeshContents, read_nav
from navbake.settings import Agent, Up, checked_flag, checked_number, checked_up
from navbake.support.atomic_write import FilePath, checked_path

if TYPE_CHECKING:
    from navbake.grid.navgrid import NavGrid
    from navbake.navmesh.navmesh import NavMesh


def load(
    path: FilePath,
    *,
    agent: Agent | None = None,
    up: Up | None = None,
    weld: float | None = None,
    exclude_flags: int | None = None,
    stream: bool = False,
) -> "NavMesh | NavGrid":
    """Reads a .nav file, or imports a finished mesh: Detour, Godot, glTF, GLB, OBJ or navbake's JSON.

    The folder of `bake_chunks` gives one mesh of all its chunks; with `stream`, of none until `keep_loaded`.
    A Tiled, Moving AI or ROS map, or a CSV table, goes to `load_grid` with its defaults.
    An import takes its `agent` and the `up` axis of its points from the file, unless they are given.
    `weld` is how far apart the corners and edges of a hand-made mesh may be, and still join.
    `exclude_flags` leaves out the Detour polygons that have any of these flags; by default, the disabled ones.
    A file that is damaged, or from a newer navbake, raises a FileError.
    """
    if not isinstance(agent, Agent | None):
        raise SettingsError(f"agent is {reprlib.repr(agent)}; it must be a navbake.Agent, or None.")
    path, up = checked_path(path), None if up is None else checked_up(up)
    weld = None if weld is None else checked_number("weld", weld, allow_zero=True)
    if exclude_flags is not None and not (isinstance(exclude_flags, Integral) and 0 <= exclude_flags <= 0xFFFF):
        raise SettingsError(
            f"exclude_flags is {reprlib.repr(exclude_flags)}; it must be a whole number from 0 to 0xffff."
        )
    if checked_flag("stream", stream) and path.is_file():
        raise SettingsError(f"stream is for a folder of chunks, and {path} is a file. Bake one with bake_chunks.")
    is_nav = _is_nav(path)
    if (weld, exclude_flags) != (None, None) and ((is_nav and path.exists()) or is_grid_file(path)):
        name = "exclude_flags" if weld is None else "weld"
        raise SettingsError(f"{name} is for another program's navmesh, and {path} is none. Leave it out.")
    if not is_nav:
        if is_grid_file(path):
            return _load_grid(path, agent, up)
        from navbake.loading.engine_mesh import ImportOptions, import_mesh  # A .nav file does not need these imports.

        if contents := import_mesh(path, ImportOptions(agent, up, weld, exclude_flags)):
            return _mesh_of(contents)
        if path.suffix.lower() in FORMATS["csv"]:
            raise FileError(
                f"{path} is not a .nav file. If it is a table of a grid's cells, read it by load_grid, or by "
                "'navbake grid FILE -o OUT.nav'."
            )
    surface = _load_world(path, stream) if os.path.isdir(path) else _load_nav(path)
    for name, given in (("agent", agent), ("up", up)):
        if given is not None and given != getattr(surface, name, None):
            raise SettingsError(f"{name} is {given!r}, but {path} holds its own. Leave it out.")
    return surface


def _is_nav(path: Path) -> bool:
    """Also True for pipes and unreadable paths: a pipe can be read only once, and the .nav reader reports errors."""
    try:
        if not path.is_file():
            return True
        with path.open("rb") as file:
            return file.read(len(MAGIC)) == MAGIC
    except OSError:
        return True


def _load_grid(path: Path, agent: Agent | None, up: Up | None) -> "NavGrid":
    from navbake.loading.load_grid import load_grid

    if agent is not None:
        raise SettingsError(f"agent is {agent!r}, but {path} is a grid, which has none. Give its queries a radius.")
    return load_grid(path, up=up)


def _load_world(folder: Path, stream: bool) -> "NavMesh":
    from navbake.formats.nav.chunks import read_index

    index = read_index(folder)
    from navbake.baker.chunks.ground import world_of  # It loads the baker.

    return world_of(index, stream)


def _load_nav(path: Path) -> "NavMesh | NavGrid":
    contents = read_nav(path)
    if isinstance(contents, MeshContents):
        return _mesh_of(contents)
    from navbake.grid.navgrid import NavGrid

    try:
        return NavGrid(**contents._asdict())
    except SettingsError as error:
        raise damaged(path, fault_of(error)) from error


def _mesh_of(contents: MeshContents) -> "NavMesh":
    from navbake.navmesh.navmesh import NavMesh

    if contents.source:
        from navbake.baker.live.live_level import LiveLevel  # Only a live mesh needs the baker.

        contents = contents._replace(source=LiveLevel(contents))
    return NavMesh(**contents._asdict())
