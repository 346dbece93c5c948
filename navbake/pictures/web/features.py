"""Contours of cost, patches, obstacles, links and paths, as the faces, lines and names that the page draws."""

from collections import defaultdict

import numpy as np

from navbake.geometry.clip_box import chained
from navbake.pictures import palette
from navbake.pictures.drawing import Drawing, DrawnLink
from navbake.pictures.web.packing import Json, packed
from navbake.support.arrays import Floats
from navbake.support.formatting import visible
from navbake.surface.solids import Solid


def features_of(drawing: Drawing, origin: Floats, heights: Floats) -> Json:
    """Shapes of one style are batched. An obstacle may be of any height, so it is clipped to `heights`."""
    fills: dict[tuple[str, str, float], list[Floats]] = defaultdict(list)
    strokes: dict[tuple[str, str, float, float, bool], list[Floats]] = defaultdict(list)
    names: list[tuple[str | None, Floats, str, str]] = []
    size = drawing.headroom / 10
    if cost_map := drawing.ground.cost_map:
        strokes["Contours", palette.INK, 1, 0, False].append(cost_map.contours)
        strokes["Goals", palette.GOAL, 14, 0, True].append(_dots(cost_map.goals))
        places = cost_map.label_places(cost_map.contours, cost_map.levels)
        names += [(text, at, palette.INK, "Contours") for text, at in places]
    for patch in drawing.patches:
        fills["Patches", patch.colour, 1].append(patch.triangles)
        strokes["Patches", patch.colour, 1.5, 0, False].append(chained(patch.triangles, closed=True).reshape(-1, 2, 3))
    for solid in drawing.obstacles:
        bottom, top = np.clip((solid.bottom, solid.top), *heights).tolist()
        faces, edges = _faces_and_edges(solid._replace(bottom=bottom, top=top))
        fills["Obstacles", palette.OBSTACLE, 0.35 if solid.enabled else 0.06].append(faces)
        strokes["Obstacles", palette.OBSTACLE, 1.5, 0 if solid.enabled else 4, False].append(edges)
        middle = np.append(solid.rings[0].mean(axis=0), max(bottom, min(top, drawing.box[0, 2])))
        names.append((solid.name, middle, palette.OBSTACLE, "Obstacles"))
    for link in drawing.links:
        colour, arc = link.colour, _arc(link)
        lines = [chained(arc), link.wide_ends, *([] if link.bidirectional else [_arrow(arc[7], arc[8], size)])]
        strokes["Links", colour, 2.5, 0 if link.enabled and link.attached else 4, True] += lines
        strokes["Links", colour, 11, 0, True].append(_dots(link.ends))
        names.append((link.name, arc[len(arc) // 2], colour, "Links"))
    for jumps in drawing.jumps:
        layer, colour, corners = f"{jumps.kind.title()}s", palette.JUMPS[jumps.kind], jumps.segments.reshape(-1, 4, 3)
        arrows = [_arrow(feet[-2], feet[-1], size / 3) for feet in jumps.trajectories]
        strokes[layer, colour, 1.5, 0, False] += [*map(chained, jumps.trajectories), *arrows]
        strokes[layer, colour, 3, 0, False] += [corners[:, :2], corners[:, 2:]]
    for index, path in enumerate(drawing.paths):
        colour = palette.cycled(palette.PATHS, index)
        strokes["Paths", colour, 3.5, 0, True].append(chained(path.points))
        strokes["Paths", colour, 14, 0, True].append(_dots(np.concatenate([path.points[:1], path.points[-1:]])))
    if drawing.paths:  # A path starts at a ring, as in the plan view.
        strokes["Paths", palette.PAPER, 7, 0, False] += [_dots(path.points[:1]) for path in drawing.paths]
    return {
        "fills": [
            dict(
                zip(("layer", "colour", "opacity"), style, strict=True), corners=packed(np.concatenate(parts) - origin)
            )
            for style, parts in fills.items()
        ],
        "strokes": [
            dict(zip(("layer", "colour", "width", "dash", "isVital"), style, strict=True))
            | {"ends": packed(np.concatenate(parts) - origin)}
            for style, parts in strokes.items()
        ],
        "names": [
            {"text": visible(name), "at": (at - origin).tolist(), "colour": colour, "layer": layer}
            for name, at, colour, layer in names
            if name
        ],
    }


def _dots(points: Floats) -> Floats:
    return np.stack([points, points], axis=1)


def _arc(link: DrawnLink) -> Floats:
    """A link is drawn as a low parabola, so that it does not look like a path."""
    (start, end), t = link.ends, np.linspace(0, 1, 13)[:, None]
    rise = np.array([0, 0, 0.5 * np.hypot(*(end - start)[:2])])
    return np.asarray(start + t * (end - start) + t * (1 - t) * rise)


def _arrow(before: Floats, tip: Floats, size: float) -> Floats:
    """An arrowhead of four lines, so that it shows from every side."""
    back = before - tip
    axes = np.linalg.svd(back[None])[2]
    back = axes[0] * np.sign(axes[0] @ back)
    return np.array([(tip, tip + size * (3 * back + 1.2 * side)) for side in (*axes[1:], *-axes[1:])])


def _faces_and_edges(solid: Solid) -> tuple[Floats, Floats]:
    sides = solid.sides()
    posts = sides[:: max(1, len(sides) // 8), [0, 3]]
    return solid.faces(underside=False), np.concatenate([sides[:, :2], sides[:, 2:], posts])
