"""Objects to pickle, with plain records of what they answer.

To add the samples of a release, run this file with that release installed, and name the output file.
"""

import lzma
import pickle
import sys
from pathlib import Path

import numpy as np

import navbake as nb

START, GOAL, NOWHERE = (0.5, 0, 3.5), (9.5, 0, 3.5), (0, 90, 99)


def _baked():
    """Two yards with a gap between them. The first has a ridge, so that a path over it bends in height."""
    ridge = [(0, 0), (1, 0.25), (4, 0), (6, 0), (10, 0)]
    vertices = np.array([(x, y, z) for x, y in ridge for z in (0, 4)], float)
    faces = [face for at in (0, 2, 6) for face in ((at, at + 1, at + 3), (at, at + 3, at + 2))]
    return nb.bake(nb.Level(vertices, faces), agent=nb.Agent(radius=0.25))


def _changed(surface):
    surface.add_obstacle(nb.Box((2, 0.5, 2), (0.5, 1, 0.5)), name="crate")
    surface.add_area(nb.Cylinder((8, -0.5, 2), 1, 1), cost=3, name="mud")
    surface.add_link((3, 0.1, 1), (6.5, 0, 1), name="plank")
    return surface


def samples():
    walkable = np.ones((4, 10), bool)
    walkable[:, 4:6] = False
    graph = nb.WaypointGraph([START, (4, 0, 0), GOAL, (5, 0, 3)], [(0, 1), (1, 2), (0, 3), (3, 2)], [1, 2, 1, 1])
    graph.disable([3])
    found = {"baked": _baked(), "mesh": _changed(_baked()), "grid": _changed(nb.NavGrid(walkable)), "graph": graph}
    for name, surface in list(found.items()):
        found[f"{name} path"] = surface.find_path(START, GOAL)
        found[f"{name} paths"] = surface.find_paths([START, NOWHERE, GOAL], [GOAL, GOAL, START], snap=1)
    for name in ("mesh", "grid"):
        found[f"{name} field"] = found[name].flow_field(GOAL, costs={"mud": 2})
    mesh = found["mesh"]
    return found | {"link": mesh.links["plank"], "hit": mesh.closest_point(START), "stats": mesh.stats()}


def answers(sample):
    """As plain lists and numbers."""
    if isinstance(sample, nb.Path):
        arrays = [each.tolist() for each in (sample.points, sample.ground_points, sample.polygons)]
        links = {segment: link.name for segment, link in sample.links.items()}
        figures = [sample.length, sample.plan_length, sample.cost, sample.goal_index, sample.goal_distance]
        return [sample.status, sample.valid, links, *arrays, *figures]
    if isinstance(sample, nb.Paths):
        return [sample.complete.tolist(), sample.costs.tolist(), *map(answers, sample)]
    if isinstance(sample, nb.FlowField):
        return sample.costs([START, GOAL]).tolist()
    if isinstance(sample, nb.Surface | nb.WaypointGraph):
        path = sample.find_path(START, GOAL)
        return [repr(sample), path.status, path.cost, path.points.tolist()]
    return repr(sample)


if __name__ == "__main__":
    pickled = {name: (pickle.dumps(sample), answers(sample)) for name, sample in samples().items()}
    Path(sys.argv[1]).write_bytes(lzma.compress(pickle.dumps(pickled)))
