"""Gives each point one height, and puts a short ramp at the foot of each step."""

from navbake.formats.engines.cells import between
from navbake.formats.engines.plan import apart
from navbake.formats.engines.welded.sheet import Sheet, height_on
from navbake.settings import Point

_SAME = 1e-6
"""A height that is within this share of the allowed error is kept as it is, to the last digit."""


def set_heights(sheet: Sheet, unsure: set[int], error: float) -> None:
    """A point on a step takes the height of its top. `unsure` triangles give way to the rest."""
    for point, (x, y, z) in enumerate(sheet.points):
        heights = sheet.heights(sheet.stars[point] - unsure or sheet.stars[point], (x, y))
        top = max(heights)
        middle = (top + min(height for height in heights if height >= top - 2 * error)) / 2
        if abs(middle - z) > _SAME * error:
            sheet.points[point] = x, y, middle
    for number in unsure:
        if _off_plane(sheet, number, error):
            sheet.planes[number] = None


def add_ramps(sheet: Sheet, run: float, error: float) -> None:
    """Where a point is off the plane of a triangle, cuts that corner off, so that the rest lies on the ground."""
    for number in _strays(sheet, error):
        if len(_off_plane(sheet, number, error)) == 3:
            _split_at_centre(sheet, number, run)
    for a, b, both_off in _stray_edges(sheet, error):
        if both_off and apart(sheet.points[a], sheet.points[b]) > 3 * run:
            _split_on_ground(sheet, a, b, 0.5, error)
    for a, b, both_off in _stray_edges(sheet, error):
        length = apart(sheet.points[a], sheet.points[b])
        if not both_off and length > 1.5 * run:
            _split_on_ground(sheet, a, b, run / length, error)
    for number in _strays(sheet, error):
        sheet.planes[number] = None


def _off_plane(sheet: Sheet, number: int, error: float) -> list[int]:
    plane, points, limit = sheet.planes[number], sheet.points, error * (1 + 2 * _SAME)
    corners = sheet.triangles[number]
    return [each for each in corners if abs(height_on(plane, points[each]) - points[each][2]) > limit] if plane else []


def _strays(sheet: Sheet, error: float) -> list[int]:
    return [number for number in sheet.triangles if _off_plane(sheet, number, error)]


def _stray_edges(sheet: Sheet, error: float) -> list[tuple[int, int, bool]]:
    """Each edge that starts off the plane of a triangle beside it, and whether it ends so too."""
    found = {
        (point, other)
        for number in sheet.triangles
        for point in _off_plane(sheet, number, error)
        for other in sheet.facing(number, point)
    }
    return [(a, b, (b, a) in found) for a, b in sorted(found) if a < b or (b, a) not in found]


def _split_on_ground(sheet: Sheet, a: int, b: int, share: float, error: float) -> None:
    """An edge that is itself a step has no one height, and stays whole."""
    x, y, _ = between(sheet.points[a], sheet.points[b], share)
    heights = sheet.heights(sheet.beside(a, b), (x, y))
    if max(heights) - min(heights) <= 2 * error:
        sheet.split(a, b, (x, y, (max(heights) + min(heights)) / 2))


def _split_at_centre(sheet: Sheet, number: int, run: float) -> None:
    a, b, c = sheet.triangles[number]
    corners: list[Point] = [sheet.points[a], sheet.points[b], sheet.points[c]]
    x, y, _ = between(between(corners[0], corners[1], 1 / 2), corners[2], 1 / 3)
    if max(apart(corner, (x, y)) for corner in corners) <= run:
        return
    centre = sheet.add_point((x, y, sheet.heights([number], (x, y))[0]))
    sheet.remove(number)
    for tail, head in ((a, b), (b, c), (c, a)):
        sheet.add((tail, head, centre), sheet.planes[number])
