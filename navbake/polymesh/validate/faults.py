"""The error of the checks that can say which polygons are at fault."""

from navbake.errors import MeshError


class PolygonError(MeshError):
    def __init__(self, message: str, *polygons: int) -> None:
        super().__init__(message)
        self.polygons = polygons
