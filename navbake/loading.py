"""Reads a surface from a file, whatever its format."""

from navbake.formats.files import FilePath
from navbake.formats.nav import read_nav
from navbake.navmesh.navmesh import NavMesh


def load(path: FilePath) -> NavMesh:
    """Reads a .nav file. One that is damaged, or from a newer navbake, raises a FileError."""
    return _load_nav(path)


def _load_nav(path: FilePath) -> NavMesh:
    return NavMesh(**read_nav(path)._asdict())
