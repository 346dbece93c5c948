"""Reads a surface from a file, whatever its format."""

from navbake.errors import SettingsError
from navbake.formats.container import damaged
from navbake.formats.files import FilePath, checked_path
from navbake.formats.nav import Contents, read_nav
from navbake.grid.navgrid import NavGrid
from navbake.navmesh.navmesh import NavMesh


def load(path: FilePath) -> NavMesh | NavGrid:
    """Reads a .nav file. One that is damaged, or from a newer navbake, raises a FileError."""
    return _load_nav(path)


def _load_nav(path: FilePath) -> NavMesh | NavGrid:
    contents = read_nav(path)
    if isinstance(contents, Contents):
        return NavMesh(**contents._asdict())
    try:
        return NavGrid(**contents._asdict())
    except SettingsError as error:
        raise damaged(checked_path(path), str(error).partition(";")[0].rstrip(".")) from error
