"""Phase 8: stitches and validates the tiles. A tile at fault is baked again with a hole, and a warning says where."""

from collections.abc import Sequence

import numpy as np

from navbake.baker.config import from_cells, to_cells
from navbake.baker.holes import with_hole_at
from navbake.baker.stitch import loose_polygons
from navbake.baker.stopwatch import Stopwatch
from navbake.baker.tile import BakedTile, bake_tile
from navbake.baker.tiling.split import LevelTiles
from navbake.errors import BakeError
from navbake.geometry.up_axis import from_z_up
from navbake.geometry.vectors import Triple
from navbake.jit.records import Records, joined
from navbake.polymesh.data import MeshData
from navbake.polymesh.seams import LoosePolygons, gathered, join_seams, seam_limits
from navbake.polymesh.select import xy_areas
from navbake.polymesh.validate.faults import PolygonError
from navbake.polymesh.validate.validate import validate
from navbake.settings import Agent, BakeSettings, Up, as_point
from navbake.support.formatting import counted, first_of, point_text
from navbake.support.warn import warn

_MAX_PLACES = 3


def stitch_valid(
    tiles: LevelTiles,
    baked: list[BakedTile],
    up: Up,
    agent: Agent,
    settings: BakeSettings,
    watch: Stopwatch,
    beside: Sequence[LoosePolygons] = (),
) -> MeshData | None:
    """None if the tiles have no ground. The finished tiles `beside` them are stitched to them, and come last."""
    while any(len(tile.corners) for tile in baked):
        own = loose_polygons(baked, settings, up)
        data = join_seams(gathered([own, *beside]) if beside else own, seam_limits(agent, settings))
        watch.lap("stitch")
        try:
            validate(data)
        except PolygonError as error:
            polygon = min((each for each in error.polygons if each < len(own)), key=xy_areas(data).take, default=-1)
            if polygon < 0:
                raise BakeError(f"The new ground does not fit the old. This is a fault in navbake: {error}") from error
            index = int(np.searchsorted(np.cumsum([len(tile.corner_start) - 1 for tile in baked]), polygon, "right"))
            point, size = _fault_place(data, polygon, error.polygons, settings.cell_size)
            holes = with_hole_at(baked[index].holes, point, size, tiles.config)
            baked[index] = bake_tile(tiles[index]._replace(holes=holes))
            continue
        watch.lap("validate")
        if len(holes := joined(*(tile.holes for tile in baked))):
            warn(_holes_text(holes, data, up, settings.cell_size))
        return data
    return None


def _fault_place(data: MeshData, polygon: int, at_fault: tuple[int, ...], cell_size: float) -> tuple[Triple, float]:
    """The centre and the size, in cells, of where the polygons meet. The height is that of one of them."""
    import shapely  # Slow to import, and hardly ever needed here.

    rings = [data.vertices[data.corner_vertex[slice(*data.corner_start[each : each + 2])]] for each in at_fault]
    hulls = [shapely.MultiPoint(ring[:, :2]).convex_hull.buffer(cell_size / 100) for ring in rings]
    shared = shapely.intersection_all(hulls)
    shared = hulls[0] if shared.is_empty else shared
    (west, south, east, north), centre = shared.bounds, shared.centroid
    height = rings[at_fault.index(polygon)][:, 2].mean()
    point = to_cells(np.array([[centre.x, centre.y, height]]), "z", cell_size)[0]
    return as_point(point), max(east - west, north - south) / cell_size


def _holes_text(holes: Records, data: MeshData, up: Up, cell_size: float) -> str:
    places = from_cells(holes["centre"], cell_size)
    for place in places:
        if np.isnan(place[2]):
            place[2] = data.vertices[np.abs(data.vertices[:, :2] - place[:2]).sum(axis=1).argmin(), 2]
    where = first_of(map(point_text, from_z_up(places, up)), len(places), _MAX_PLACES)
    return (
        f"The mesh came out invalid in {counted(len(holes), 'place')}, so the ground within "
        f"{(holes['reach'].max() + 0.5) * cell_size:.3g} of {where} is left out. The rest is safe. This is a fault in "
        "navbake; a slightly different cell size avoids it."
    )
