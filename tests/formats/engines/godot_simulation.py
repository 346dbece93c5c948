"""Godot 4 cannot run here. This reads its files, and joins their edges by the rule in its source."""

import re
from collections import defaultdict

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def read_tres(path):
    """Vertices and polygons."""
    text = path.read_text()
    vertices = re.search(r"^vertices = PackedVector3Array\((.*)\)$", text, re.MULTILINE)[1]
    polygons = re.findall(r"PackedInt32Array\((.*?)\)", text)
    return np.array(vertices.split(", "), np.float32).reshape(-1, 3), np.array([p.split(", ") for p in polygons], int)


def join_by_cells(vertices, polygons, cell):
    """The island of each polygon, and how many edges are dropped for being the third on their key."""
    cells, users = list(map(tuple, np.floor(vertices / np.float32(cell)).tolist())), defaultdict(list)
    for number, polygon in enumerate(polygons.tolist()):
        for a, b in zip(polygon, polygon[1:] + polygon[:1], strict=True):
            users[frozenset((cells[a], cells[b]))].append(number)
    pairs = np.array([found[:2] for found in users.values() if len(found) > 1] or [[0, 0]]).T
    graph = coo_array((np.ones(pairs.shape[1]), pairs), (len(polygons),) * 2)
    return connected_components(graph, directed=False)[1], sum(len(found[2:]) for found in users.values())
