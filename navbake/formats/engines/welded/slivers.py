"""Gets rid of thin triangles, which rounding would turn over and which leave a point no room to move."""

from collections.abc import Iterable

from navbake.formats.engines.cells import between
from navbake.formats.engines.plan import apart, turn, width
from navbake.formats.engines.welded.edits import Edit
from navbake.formats.engines.welded.sheet import Sheet, height_on

_MOST_ROUNDS = 8


def remove_slivers(sheet: Sheet, least_width: float, error: float, slack: float) -> None:
    """As far as that can be done within the `error` in height, and without gaining ground."""
    for _ in range(_MOST_ROUNDS):
        slivers = [number for number in sheet.triangles if _width(sheet, number) < least_width]
        if not [number for number in slivers if _remove(sheet, number, least_width, error, slack)]:
            return


def plump(sheet: Sheet, points: Iterable[int], least_width: float, error: float) -> None:
    """Flips the edges at these points, where that widens the thinner of two triangles."""
    for point in points:
        for other in sorted(sheet.neighbours(point)):
            _flip(sheet, point, other, least_width, error)


def _width(sheet: Sheet, number: int) -> float:
    a, b, c = sheet.triangles[number]
    return width(sheet.points[a], sheet.points[b], sheet.points[c])


def _remove(sheet: Sheet, number: int, least_width: float, error: float, slack: float) -> bool:
    if number not in sheet.triangles or _width(sheet, number) >= least_width:
        return False
    a, b, c = corners = sheet.triangles[number]
    edges = sorted([(a, b), (b, c), (c, a)], key=lambda edge: apart(sheet.points[edge[0]], sheet.points[edge[1]]))
    if _flip(sheet, *edges[2], least_width, error):
        return True
    if len(sheet.beside(*edges[2])) == 1 and not all(map(sheet.outline_at, corners)):
        sheet.remove(number)
        return True
    for lost, kept in (edges[0], edges[0][::-1]):
        edit, place = Edit(sheet, lost, kept), sheet.points[kept]
        area, (z, off) = edit.ground_lost(place, slack), edit.height(place)
        is_near = apart(sheet.points[lost], place) <= 20 * least_width
        is_safe = area is not None and sheet.can_merge(lost, kept) and edit.keeps_shape(place, least_width)
        if is_near and is_safe and off <= error:
            sheet.merge(lost, kept)
            sheet.points[kept] = place[0], place[1], z
            return True
    return _widen(sheet, next(point for point in corners if point not in edges[2]), edges[2], least_width, slack)


def _widen(sheet: Sheet, tip: int, base: tuple[int, int], least_width: float, slack: float) -> bool:
    """Moves the tip of a sliver away from its base, by too little to matter to its height."""
    (x, y, z), a, b = sheet.points[tip], sheet.points[base[0]], sheet.points[base[1]]
    share = (1.1 * least_width - width(a, b, (x, y))) / (apart(a, b) or 1.0)
    edit, place = Edit(sheet, tip), (x - (b[1] - a[1]) * share, y + (b[0] - a[0]) * share)
    if edit.ground_lost(place, slack) is None or not edit.keeps_shape(place, least_width):
        return False
    sheet.points[tip] = *place, z
    return True


def _flip(sheet: Sheet, one: int, other: int, least_width: float, error: float) -> bool:
    beside = sorted(sheet.beside(one, other), key=lambda number: (_width(sheet, number), number))
    if len(beside) != 2:
        return False
    thin, wide = beside
    tip, far = (sum(sheet.triangles[number]) - one - other for number in beside)
    one, other = sheet.facing(thin, tip)
    a, b, c, d = (sheet.points[point] for point in (one, other, tip, far))
    least = min(width(a, d, c), width(d, b, c))
    if least <= max(1.01 * _width(sheet, thin), 0.0) or sheet.beside(tip, far):
        return False
    plane = sheet.planes[wide]
    if plane:
        crossing = between(a, b, turn(a, d, c) / (turn(a, d, c) + turn(d, b, c)))
        under = sheet.heights([thin], crossing)
        if max(abs(height_on(plane, c) - c[2]), *(abs(height_on(plane, crossing) - z) for z in under), 0.0) > error:
            return False
    elif sheet.planes[thin] and _width(sheet, thin) >= least_width:
        return False
    sheet.remove(thin)
    sheet.remove(wide)
    sheet.add((one, far, tip), plane)
    sheet.add((far, other, tip), plane)
    return True
