"""Which edits of a sheet are safe: those that fold no triangle and gain no ground."""

from navbake.formats.engines.plan import Place, apart, turn, width
from navbake.formats.engines.welded.sheet import Sheet


class Edit:
    """Takes one point, or both ends of an edge, to a new place."""

    def __init__(self, sheet: Sheet, *moved: int) -> None:
        self.moved = moved
        self.triangles = sheet.stars[moved[0]] | sheet.stars[moved[-1]]
        self.outline = sorted({edge for point in moved for edge in sheet.outline_at(point)})
        self._sheet = sheet

    def ground_lost(self, place: Place, slack: float, shortest: float = 0.0) -> float | None:
        """The area given up; None if the outline would move outward by more than `slack`.

        An edge counts as no shorter than `shortest`: a deep dent is a detour for every path, however small its area.
        """
        lost = 0.0
        for tail, head in self.outline:
            a, b = self._sheet.points[tail], self._sheet.points[head]
            area = turn(a, b, place)
            if area < 0 and width(a, b, place) < -slack:
                return None
            lost += area / 2 * max(1.0, shortest / (apart(a, b) or 1.0))
        return lost

    def height(self, place: Place) -> tuple[float, float]:
        """The best height for a place, and how far that is from the planes round it."""
        sheet = self._sheet
        heights = sheet.heights(self.triangles, place)
        if not heights:
            nearest = min((sheet.points[point] for point in self.moved), key=lambda point: apart(point, place))
            return nearest[2], 0.0
        low, high = min(heights), max(heights)
        return (low + high) / 2, (high - low) / 2

    def keeps_shape(self, place: Place, least_width: float) -> bool:
        """Whether no triangle turns over, or becomes a sliver that was none."""
        sheet, points = self._sheet, self._sheet.points
        for point in self.moved:
            for number in sheet.stars[point]:
                a, b = sheet.facing(number, point)
                if a not in self.moved and b not in self.moved:
                    new = width(place, points[a], points[b])
                    if new < least_width and new < width(points[point], points[a], points[b]):
                        return False
        return True
