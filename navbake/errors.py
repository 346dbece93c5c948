"""Everything that navbake raises or warns about."""


class NavbakeError(Exception):
    """Bad input. The message names the value and the fix."""


class SettingsError(NavbakeError, ValueError):
    """An agent or a bake setting that cannot be used."""


class LevelError(NavbakeError, ValueError):
    """Source geometry that cannot be read or used."""


class BakeError(NavbakeError):
    """A bake that cannot give a mesh, such as one that finds no walkable ground."""


class MeshError(NavbakeError, ValueError):
    """Polygons that do not form a valid navigation mesh."""


class QueryError(NavbakeError, ValueError):
    """A point or an option that a query cannot use."""


class FileError(NavbakeError):
    """A mesh file that cannot be read or written."""


class NavbakeWarning(UserWarning):
    """The result is safe, but may not be what was meant."""
