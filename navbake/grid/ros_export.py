"""Writes a grid, or one floor of a mesh, as a ROS occupancy map: a YAML file and a PGM image."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from navbake.errors import FileError, SettingsError
from navbake.formats.export_job import ExportJob
from navbake.formats.gridmaps.ros import has_image
from navbake.formats.gridmaps.suffixes import EXPORT_MARK, is_map_export
from navbake.geometry.up_axis import from_z_up, to_z_up
from navbake.grid.frame import GridFrame
from navbake.grid.from_mesh import cells_on
from navbake.grid.navgrid import NavGrid
from navbake.navmesh.floor import floor_triangles
from navbake.navmesh.navmesh import NavMesh
from navbake.support.atomic_write import check_writable
from navbake.support.file_watch import is_forced
from navbake.support.formatting import counted, listed
from navbake.surface.backend import backend_of

_FREE, _UNKNOWN, _OCCUPIED = np.uint8(254), np.uint8(205), np.uint8(0)
_USUAL_CELL_SIZE = 0.05

Shades = NDArray[np.uint8]


def encode_ros(job: ExportJob, cell_size: float | None = None, floor_at: float | None = None) -> list[bytes]:
    """ROS has Z up, so a level with Y up is turned: its (x, z) is the map's (x, -z)."""
    surface, file = job.surface, Path(job.result.output)
    image, header = file.with_suffix(".pgm"), EXPORT_MARK.decode()
    _check_image(image, file)
    if isinstance(surface, NavMesh):
        frame, shades = _sampled(surface, cell_size or _USUAL_CELL_SIZE, floor_at)
        if surface.agent:
            header += f"# Free cells already keep {surface.agent.radius:g} from walls and ledges.\n"
    else:
        assert isinstance(surface, NavGrid)
        frame, shades = _cells(job, surface, cell_size, floor_at)
    _note_features(job)
    rows, columns = frame.shape
    x, y, _ = to_z_up(frame.to_level(np.array([(1.0, 1.0), (columns + 1, rows + 1)])), frame.up).min(axis=0).tolist()
    pixels = shades if frame.up == "y" else shades[::-1]
    job.side_files[image] = b"P5\n" + EXPORT_MARK + f"{columns} {rows}\n255\n".encode() + pixels.tobytes()
    text = (
        f"{header}image: {json.dumps(image.name, ensure_ascii=False)}\nmode: trinary\n"
        f"resolution: {_number(frame.cell_size)}\norigin: [{_number(x)}, {_number(y)}, 0.0]\n"
        "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
    )
    return [text.encode(errors="surrogateescape")]


def _check_image(image: Path, file: Path) -> None:
    """The user did not name the image, so it may replace only an export, or the image of the map that is replaced."""
    check_writable(image)
    if image.exists() and not (is_forced() or is_map_export(image) or has_image(file, image)):
        raise FileError(
            f"Cannot export {file}: its image would replace {image}, which navbake did not write. Give the map another "
            "name, or move that file. On the command line, --force replaces it."
        )


def _sampled(mesh: NavMesh, cell_size: float, floor_at: float | None) -> tuple[GridFrame, Shades]:
    carved = backend_of(mesh).carved()
    triangles = floor_triangles(carved.data, carved.islands, mesh.agent, floor_at)[0]
    if not len(triangles):
        raise FileError(f"The mesh has no ground to export: {backend_of(mesh).why_empty()}")
    frame, _, is_open = cells_on(mesh, from_z_up(triangles, mesh.up), cell_size, floor_at)
    return frame, np.where(is_open, _FREE, _OCCUPIED)


def _cells(job: ExportJob, grid: NavGrid, cell_size: object, floor_at: object) -> tuple[GridFrame, Shades]:
    if floor_at is not None or cell_size not in (None, grid.cell_size):
        raise SettingsError("cell_size and floor_at are for a mesh, and a grid is written as it is. Leave them out.")
    is_open, costs = np.isfinite(grid.prices()), np.asarray(grid.costs)
    if is_open.any() and np.ptp(costs[is_open]):
        job.note("A ROS map has only free, occupied and unknown cells, so it leaves out the costs of the cells.")
    is_unknown = (np.asarray(grid.terrain) == "unknown") & ~np.asarray(grid.walkable)
    shades = np.where(is_open, _FREE, np.where(is_unknown, _UNKNOWN, _OCCUPIED))
    return GridFrame(grid.shape, grid.cell_size, grid.origin, grid.up), shades


def _note_features(job: ExportJob) -> None:
    surface = job.surface
    doors = [each for each in surface.obstacles.all() if each.name or not each.enabled]
    lost = {"area": len(surface.areas.all()), "link": len(surface.links.all())}
    if counts := [counted(count, kind) for kind, count in lost.items() if count]:
        job.note(f"A ROS map holds no areas or links, so it leaves out {listed(counts)}.")
    if doors:
        job.note(f"A ROS map holds no doors, so it fixes {counted(len(doors), 'obstacle')} as now switched.")


def _number(value: float) -> str:
    """With no exponent, which YAML 1.1 may take for text."""
    return np.format_float_positional(value + 0.0, precision=15, fractional=False, trim="0")
