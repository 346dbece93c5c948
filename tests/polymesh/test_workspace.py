"""Path kernels are called without numba's check of their arguments, so every mesh must give them the same types."""

import pickle
from collections import defaultdict
from functools import partial

import numba
import numpy as np

import navbake as nb
from navbake.jit.direct_call import DirectCall
from navbake.polymesh.search import workspace

START, GOAL = (2, 0, 2), (3, 0, 5)


def meshes_of_every_origin(folder):
    baked, buffers = nb.bake("fixtures/demo.obj"), []
    baked.save(folder / "demo.nav")
    baked.export(folder / "demo.navmesh")
    pickled = pickle.dumps(baked, 5, buffer_callback=buffers.append)
    yield pickle.loads(pickled, buffers=[bytes(each.raw()) for each in buffers])
    yield from (baked, nb.load(folder / "demo.nav"), nb.load(folder / "demo.navmesh"))
    for agent in None, nb.Agent(1, 2, 0):
        yield nb.NavMesh.from_polygons([(0, 0, 0), (0, 0, 9), (9, 0, 9), (9, 0, 0)], [(0, 1, 2, 3)], agent)


def ask(mesh):
    for snap in None, 1, np.float32(1):
        mesh.find_path(START, GOAL, snap=snap)
        mesh.reachable(START, [GOAL, GOAL], snap=snap)
    mesh.find_paths(np.broadcast_to(START, (3, 3)), np.asfortranarray([GOAL] * 3))


def test_every_mesh_gives_each_kernel_the_same_types(monkeypatch, tmp_path):
    types = defaultdict(set)

    def watched(direct, *arguments):
        types[direct].add(tuple(map(numba.typeof, arguments)))
        return direct._kernel(*arguments)

    for direct in vars(workspace).values():
        if isinstance(direct, DirectCall):
            monkeypatch.setattr(direct, "call", partial(watched, direct))
    for mesh in meshes_of_every_origin(tmp_path):
        ask(mesh)
        mesh.add_link(START, GOAL)
        ask(mesh)
        mesh.add_area(nb.Box((3, 0, 3), (1, 1, 1)), 2)
        ask(mesh)
    assert [len(each) for each in types.values()] == [1, 1, 1]
