"""Makes every kind of public call, with arrays and numbers of every kind. `test_warmup.py` runs it in a new process.

The queries are found by reflection, and their arguments by name, so a new query is toured without a change here.
"""

import copy
import inspect
import pickle
from pathlib import Path

import numpy as np
from PIL import Image

import navbake as nb
from fixtures import cases
from fixtures.demo import DEMO_FILE
from fixtures.scene import obj_text
from navbake.commands.main import main

START, GOAL, MUD, NOWHERE = (2, 0, 2), (8, 0, 9), (5, 0, 5), (90, 0, 90)
SQUARES = [(x, 0, z) for x in (0, 6, 12) for z in (0, 12)], [(0, 1, 3, 2), (2, 3, 5, 4)]
NOT_QUERIES = {"changes", "export", "save", "from_polygons", "from_mesh", "to_shapely", "try_place", "center_of"}
NOT_QUERIES |= {"keep_loaded"}
CHECKS = """[level]
sources = ["spiral.obj"]
[agents.person]
radius = 0.3
[checks.route]
from = [4, 0, 4]
to = [-4, 0, 4]
body = { step = 0.1 }
[checks.points]
at = [[4, 0, 4], [90, 0, 90]]
"""
COMMANDS = [
    f"bake {DEMO_FILE} -o demo.nav",
    "bake spiral.obj --radius 0.3 --two-sided --seed 4,0,4 --min-island-area 2 --workers 1",
    "bake fins.obj --radius 0 --bounds 5,-1,5 15,5,15 --tile-cache tiles",
    "bake fins.obj --radius 0 --bounds 5,-1,5 15,5,15 --tile-cache tiles",
    "bake spiral.obj --drop 4 --jump-gap 2 --rise 1 -o jumps.nav",
    "bake fins.obj --roughness 0.02 --max-gap 0.6",
    "bake fins.obj --radius 0.2 --cell-size 0.5 --workers 2",
    f"bake {DEMO_FILE} --chunk-size 10 -o chunks",
    "path chunks --from 2,0,2 --to 18,1.5,6",
    "path demo.nav --from 2,0,2 --to 18,1.5,6 --json",
    "closest demo.nav --to 0,9,0",
    f"explain {DEMO_FILE} --radius 0.8 --from 2,0,2 --to 18,1.5,6 --picture why.png",
    f"explain {DEMO_FILE} --at 0,0,0",
    "export spiral.nav -o out.tscn",
    "export spiral.nav -o out.tres --godot 3",
    "export spiral.nav -o out.navmesh --tile-size 3",
    "check navbake.toml",
    "diff demo.nav fins.nav -o diff.svg",
    "view demo.nav --from 2,0,2 --to 18,1.5,6 -o view.html --no-open",
]


def _read_only(values):
    array = np.array(values)
    array.flags.writeable = False
    return array


def _unaligned(values):
    array = np.array(values)
    return np.frombuffer(bytearray(b"\0" + array.tobytes()), array.dtype, offset=1).reshape(array.shape)


def _floats(values):
    return np.array(values, float)


LAYOUTS = [np.array, np.asfortranarray, _read_only, _unaligned, lambda values: np.repeat(values, 2, axis=-1)[..., ::2]]
FORMS = [
    # Each is how to give coordinates, how to give indices, and how to give one number.
    *((lambda values, layout=layout: layout(_floats(values)), layout, float) for layout in LAYOUTS),
    (lambda values: np.array(values, "f4"), lambda values: np.array(values, "i4"), np.float32),
    (lambda values: np.array(values, "i2"), lambda values: np.array(values, "u1"), np.int16),
    (lambda values: np.array(values, ">f8"), lambda values: np.array(values, ">u8"), np.float16),
    (lambda values: np.array(values).tolist(), lambda values: np.array(values).tolist(), int),
]


def tour():
    run_commands()
    for index, (reals, indices, number) in enumerate(FORMS):
        for surface in surfaces_from(reals, indices, number):
            ask(surface, reals, number, rows=(0, 1, 3, 20)[index % 4], options=False)
            change(surface, reals, number)
            ask(surface, reals, number, rows=3)
            move_crowd(surface, reals, indices, number)
        ask_graph(reals, indices)
        stream(reals, number)
    for surface in (nb.load("demo.nav"), merged(), nb.bake(DEMO_FILE, live=True), nb.NavGrid(np.ones((12, 12), bool))):
        for _ in range(2):
            for other in copies_of(surface):
                ask(other, _floats, float, rows=3, options=False)
            change(surface, _floats, float)
        write_files(surface)
    for level in pickled_copies(nb.load_level(DEMO_FILE)):
        nb.explain(level, nb.Agent(), START, NOWHERE)
        nb.bake(level, live=True).add_geometry(level), nb.bake(level, roughness=0.02)
    jam()


def run_commands():
    for name in ("spiral", "fins"):
        Path(f"{name}.obj").write_text(obj_text(getattr(cases, name)()))
    Path("navbake.toml").write_text(CHECKS)
    Image.fromarray(np.arange(81, dtype=np.uint8).reshape(9, 9)).save("heights.png")
    nb.bake(nb.load_level("heights.png", pixel_size=1, white_height=2))
    for command in COMMANDS:
        assert main(command.split()) in (0, 1), command


def surfaces_from(reals, indices, number):
    vertices, quads = reals(SQUARES[0]), indices(SQUARES[1])
    faces = indices([triangle for a, b, c, d in SQUARES[1] for triangle in ((a, b, c), (a, c, d))])
    level = nb.Level(vertices, faces, unwalkable=indices([0] * 4) != np.zeros(4))
    agent = nb.Agent(number(1), number(2), number(1), number(45))
    nb.bake(nb.Level.from_heightmap(reals(np.ones((4, 5))), number(2), reals(START)), roughness=number(0))
    nb.explain(level, agent, reals(START), reals(NOWHERE))
    nb.bake(level, agent, cell_size=number(1), bounds=reals([(0, -1, 0), (12, 3, 12)]), seeds=reals([START]))
    live = nb.bake(level, agent, live=True)
    live.add_geometry(nb.Box(reals((10, 0, 2)), reals((1, 1, 1))), transform=reals(np.eye(4))).enabled = False
    live.add_geometry(level, transform=reals(np.eye(4) + np.eye(4, k=3)))
    yield live
    jumps = nb.Jumps(number(4), number(2), number(1))
    yield nb.bake(level, nb.Agent(0.5), max_radius=number(2), crouch_height=number(1), jumps=jumps)
    yield nb.NavMesh.from_polygons(vertices, quads)
    ones = np.ones((12, 13), int)
    yield nb.NavGrid(indices(ones), number(1), reals((0, 0, 0)), reals(ones), terrain={"sand": indices(ones)})


def copies_of(surface):
    surface.save("copy.nav")
    return nb.load("copy.nav"), *pickled_copies(surface)


def pickled_copies(original):
    buffers = []
    pickled = pickle.dumps(original, 5, buffer_callback=buffers.append)
    read_only = pickle.loads(pickled, buffers=[bytes(buffer) for buffer in buffers])  # As from Dask or joblib.
    return pickle.loads(pickle.dumps(original)), read_only, copy.deepcopy(original)


def change(surface, reals, number):
    if surface.areas:
        return
    with surface.changes():
        surface.add_obstacle(nb.Box(reals((6, 0, 2)), reals((1, 1, 1)), number(1)))
        surface.add_obstacle(nb.Cylinder(reals((2, 0, 9)), number(1), number(2))).enabled = False
        surface.add_area(nb.Prism(reals([(4, 4), (7, 4), (7, 7), (4, 7)]), number(-1), number(1)), number(3), "mud")
        surface.add_area(nb.Faces(reals([[(7, 0, 7), (7, 0, 9), (9, 0, 7)]])), 0.5)
        surface.add_link(reals(START), reals(GOAL), cost=number(9), name="ferry")
        surface.add_link(reals([START, (3, 0, 2)]), reals([MUD, (6, 0, 5)]), tags={"wide"})
    if isinstance(surface, nb.NavGrid):
        surface.walkable[7, 2], surface.costs[:2] = False, reals(np.full(surface.costs[:2].shape, 2))


def ask(surface, reals, number, rows, options=True):
    points = reals(np.resize([START, GOAL, NOWHERE], (rows, 3)))
    required = {
        **dict.fromkeys(("start", "point"), reals(START)),
        **dict.fromkeys(("goal", "end"), reals(GOAL)),
        **dict.fromkeys(("points", "ends"), points),
        "starts": reals(np.resize([START, GOAL], (rows, 3))),
        "goals": reals(np.resize([GOAL, MUD], (rows, 3))),
        "threats": reals([MUD, GOAL]),
        "distance": number(3),
        "n": np.int32(rows),
        "shape": nb.Cylinder(reals(MUD), number(1), number(2)),
        "routes": nb.Route(reals(START), reals([GOAL])),
    }
    optional = [
        {"avoid": {"mud", "ferry"}},
        {"avoid": {"mud"}, "start": reals(MUD)},
        {"costs": {"mud": number(2)}, "snap": number(2)},
        {"radius": number(1), "max_cost": number(5), "island": np.int16(0)},
        {"reachable_from": reals(START), "method": "astar"},
        {"near": reals(START), "within": number(4), "margin": number(1), "metric": "ground"},
    ]
    read(surface.find_path(reals(START), reals([GOAL, MUD])), points)
    for name, method in inspect.getmembers(surface, inspect.ismethod):
        if name.startswith(("_", "add_", "select_")) or name in NOT_QUERIES or (name == "flow_field" and not rows):
            continue
        parameters = inspect.signature(method).parameters
        given = {key: required[key] for key, each in parameters.items() if each.default is each.empty}
        given |= {"points": required["starts"]} if name in ("wall_distances", "cell_at") else {}
        read(method(**given), points)
        for more in optional if options else ():
            if more := {key: more[key] for key in more.keys() & parameters.keys()}:
                read(method(**given | more), points)


def read(answer, points, is_graph=False):
    """Much of an answer is worked out only when it is read."""
    if isinstance(answer, nb.FlowField):
        answer = answer.read(points)
    if isinstance(answer, nb.Paths) and len(answer):
        read(answer[0], points, is_graph)
    if isinstance(answer, nb.Path | nb.Paths | nb.Flow | nb.Hit):
        inspect.getmembers(answer)
    if isinstance(answer, nb.Path) and answer.complete and not is_graph:
        answer.smoothed(np.float32(1))


def move_crowd(surface, reals, indices, number):
    crowd = nb.Crowd(surface, workers=2)
    ids = indices(crowd.add(reals([START, GOAL, MUD]), max_speed=reals([1, 2, 3]), priority=number(1)))
    crowd.add(reals(MUD), avoid={"mud"})
    crowd.set_targets(ids, reals([GOAL, START, NOWHERE]))
    crowd.set_targets(ids[2:], surface.flow_field(reals(GOAL)))
    crowd.add_moving_obstacle(reals(MUD), number(1), reals((1, 0, 0)))
    recording = nb.Recording(crowd)
    for move in (True, False):
        crowd.step(number(1), move=move)
        crowd.place(ids, reals([MUD, GOAL, START]), reals([START] * 3))
        recording.capture()
    crowd.configure(ids, radius=reals([1, 1, 1]))
    inspect.getmembers(crowd), crowd.route(ids[0]), crowd.probe(ids)
    crowd.remove(ids[:1])
    crowd.step(number(1))
    budget = nb.RepathBudget(surface)
    budget.request("scout", reals(START), reals(GOAL))
    budget.tick()


def jam():
    """Agents meet head on in a corridor, which a cart then blocks, and others at a link."""
    walkable = np.ones((7, 13), bool)
    walkable[:3, 5:8] = walkable[4:, 5:8] = False
    mesh = nb.NavGrid(walkable).to_mesh()
    mesh.add_link((4, 0, 0), (8, 0, 0))
    crowd, ends = nb.Crowd(mesh), np.array([(3, 0, 0), (3, 0, 3), (9, 0, 4), (9, 0, 0)], "f4")
    crowd.set_targets(crowd.add(ends, radius=0.4), ends[::-1])
    crowd.step(3)
    crowd.add_moving_obstacle((7, 0, 3), 0.6)
    crowd.set_targets(crowd.ids, ends)
    crowd.step(20)
    crowd.set_targets(crowd.ids[:1], field := mesh.flow_field(ends[2]))
    for copied, copied_field, path in pickled_copies((crowd, field, mesh.find_path(*ends[:2]))):
        copied.set_targets(copied.ids[1:], ends[:3])
        copied.step(1), read(copied_field, ends), read(path, ends)


def ask_graph(reals, indices):
    points = reals([START, GOAL, MUD])
    graph = nb.WaypointGraph(points, indices([(0, 1), (1, 2)]), reals([20, 20]))
    graph.disable(indices([2]))
    graph.set_weights(indices([0]), reals([30]))
    for each in (graph, *pickled_copies(graph)):
        read(each.find_paths(points, points), points, is_graph=True)
        each.closest_points(points, reals(START)), each.reachable(reals(START), reals(GOAL))


def stream(reals, number):
    world = nb.load("chunks", stream=True)
    for points in ([START, GOAL], [NOWHERE], [START]):
        world.keep_loaded(reals(points), number(3))
        world.find_path(reals(START), reals(GOAL))


def merged():
    return nb.merge([nb.bake(DEMO_FILE, bounds=((x, -5, -5), (x + 15, 9, 20))) for x in (-5, 10)])


def write_files(surface):
    mesh = surface.to_mesh() if isinstance(surface, nb.NavGrid) else surface
    for suffix in ("obj", "glb", "json", "navmesh", "tres", "png", "svg", "html"):
        mesh.export(f"out.{suffix}")
    for suffix in ("obj", "glb", "navmesh", "tres"):
        nb.load(f"out.{suffix}").find_path(START, GOAL)
    surface.export("map.yaml", **({"floor_at": 0} if mesh is surface else {}))
    nb.load("map.yaml").stats()
    mesh.to_shapely(floor_at=0), nb.NavGrid.from_mesh(mesh, 0.5, floor=0), nb.diff(surface, mesh)
    nb.draw(surface, "field.png", field=surface.flow_field(GOAL), paths=[surface.find_path(START, GOAL)])
