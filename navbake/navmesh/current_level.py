"""The level of a live mesh, with its geometry as it is now."""

from navbake.level.level import Level, has_source_hash
from navbake.navmesh.navmesh import NavMesh
from navbake.surface.backend import backend_of


def own_level(mesh: NavMesh) -> Level | None:
    """None if the mesh is not live, or has no triangles left."""
    backend = backend_of(mesh)
    with backend.lock:
        return backend.source.current_level(backend.log.ground_specs()) if backend.source else None


def current_level(mesh: NavMesh, level: Level) -> Level:
    """For a live mesh that was baked from this level, its own. For any other, the level as it is given."""
    is_its_level = mesh.settings and mesh.settings.live and has_source_hash(level, mesh.source_hash)
    return (own_level(mesh) if is_its_level else None) or level
