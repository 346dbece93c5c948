"""Patches, obstacles, links and paths, as the faces, lines and names that the page draws."""

from collections import defaultdict

import numpy as np

from navbake.pictures import palette
from navbake.pictures.clip import chained
from navbake.pictures.drawing import Drawing, Jump
from navbake.pictures.web.packing import Json, packed
from navbake.support.arrays import Floats
from navbake.support.text import visible
from navbake.surface.solids import Solid


def features_of(drawing: Drawing, origin: Floats, heights: Floats) -> Json:
    """What looks alike is drawn at one go. An obstacle may be endless, so it is cut to `heights`."""
    fills: dict[tuple[str, str, float], list[Floats]] = defaultdict(list)
    strokes: dict[tuple[str, str, float, float, bool], list[Floats]] = defaultdict(list)
    names: list[tuple[str | None, Floats, str, str]] = []
    size = drawing.headroom / 10
    for stain in drawing.stains:
        fills["Patches", stain.colour, 1].append(stain.triangles)
        sides = np.stack([stain.triangles, np.roll(stain.triangles, 1, axis=1)], axis=2)
        strokes["Patches", stain.colour, 1.5, 0, False].append(sides.reshape(-1, 2, 3))
    for solid in drawing.solids:
        bottom, top = np.clip((solid.bottom, solid.top), *heights).tolist()
        faces, edges = _faces_and_edges(solid._replace(bottom=bottom, top=top))
        fills["Obstacles", palette.OBSTACLE, 0.35 if solid.enabled else 0.06].append(faces)
        strokes["Obstacles", palette.OBSTACLE, 1.5, 0 if solid.enabled else 4, False].append(edges)
        names.append(
            (
                solid.name,
                np.append(solid.rings[0].mean(axis=0), max(bottom, min(top, drawing.box[0, 2]))),
                palette.OBSTACLE,
                "Obstacles",
            )
        )
    for jump in drawing.jumps:
        colour, arc = palette.link_colour(jump), _arc(jump)
        lines = [chained(arc), *([] if jump.two_way else [_arrow(arc, size)])]
        strokes["Links", colour, 2.5, 0 if jump.enabled and jump.attached else 4, True] += lines
        strokes["Links", colour, 11, 0, True].append(_dots(jump.ends))
        names.append((jump.name, arc[len(arc) // 2], colour, "Links"))
    for index, trail in enumerate(drawing.trails):
        colour = palette.cycled(palette.PATHS, index)
        strokes["Paths", colour, 3.5, 0, True].append(chained(trail.points))
        strokes["Paths", colour, 14, 0, True].append(_dots(np.concatenate([trail.points[:1], trail.points[-1:]])))
    if drawing.trails:  # A path starts at a ring, as in the flat pictures.
        strokes["Paths", palette.PAPER, 7, 0, False] += [_dots(trail.points[:1]) for trail in drawing.trails]
    return {
        "fills": [
            dict(zip(("layer", "colour", "opacity"), look, strict=True), corners=packed(np.concatenate(parts) - origin))
            for look, parts in fills.items()
        ],
        "strokes": [
            dict(zip(("layer", "colour", "width", "dash", "isVital"), look, strict=True))
            | {"ends": packed(np.concatenate(parts) - origin)}
            for look, parts in strokes.items()
        ],
        "names": [
            {"text": visible(name), "at": (at - origin).tolist(), "colour": colour, "layer": layer}
            for name, at, colour, layer in names
            if name
        ],
    }


def _dots(points: Floats) -> Floats:
    return np.stack([points, points], axis=1)


def _arc(jump: Jump) -> Floats:
    """A low arch, which cannot be taken for a walk."""
    (start, end), shares = jump.ends, np.linspace(0, 1, 13)[:, None]
    rise = np.array([0, 0, 0.5 * np.hypot(*(end - start)[:2])])
    return np.asarray(start + shares * (end - start) + shares * (1 - shares) * rise)


def _arrow(arc: Floats, size: float) -> Floats:
    """Four barbs, so that it shows from every side."""
    tip, back = arc[8], arc[7] - arc[8]
    axes = np.linalg.svd(back[None])[2]
    back = axes[0] * np.sign(axes[0] @ back)
    return np.array([(tip, tip + size * (3 * back + 1.2 * side)) for side in (*axes[1:], *-axes[1:])])


def _faces_and_edges(solid: Solid) -> tuple[Floats, Floats]:
    sides = solid.sides()
    posts = sides[:: max(1, len(sides) // 8), [0, 3]]
    return solid.faces(underside=False), np.concatenate([sides[:, :2], sides[:, 2:], posts])
