"""Walks flow fields, and makes random scenes to walk them in."""

import numpy as np

import navbake as nb


def hop(field, starts, most=2000):
    """Goes from waypoint to waypoint. Returns where each start ends, and each leg as (walker, from, to, link)."""
    at, legs, walking = np.array(starts, float), [], np.arange(len(starts))
    for _ in range(most):
        flow = field.read(at[walking])
        links, waypoints, ends = flow.links, flow.waypoints, flow.link_ends
        going = np.flatnonzero(flow.directions.any(axis=1))
        if not len(going):
            return at, legs
        for row, walker in zip(going.tolist(), walking[going].tolist(), strict=True):
            legs.append((walker, at[walker].copy(), waypoints[row], None))
            if row in links:
                legs.append((walker, waypoints[row], ends[row], links[row]))
            at[walker] = legs[-1][2]
        walking = walking[going]
    raise AssertionError(f"{len(walking)} never arrive, such as that from {starts[walking[0]]}")


def scatter(mesh, rng, size, *, obstacles=0, areas=0, links=0, costs=(0.2, 0.5, 2, 3, 10)):
    """Adds shapes of about this size, and links. Areas are named "area 0" and so on."""

    def shape():
        point, axis = mesh.random_points(1, int(rng.integers(1 << 30)))[0], "xyz".index(mesh.up)
        if rng.random() < 0.3:
            return nb.Cylinder(point - 0.5 * np.eye(3)[axis], size * rng.uniform(0.2, 1), 1.5)
        half_extents = size * rng.choice([0.05, 0.3, 1, 2], 3) * rng.uniform(0.5, 1, 3)
        half_extents[axis] = 1
        return nb.Box(point, half_extents, yaw=rng.choice([0, rng.uniform(0, 180)]))

    for shape_made in [shape() for _ in range(obstacles)]:
        mesh.add_obstacle(shape_made)
    for index in range(areas):
        mesh.add_area(shape(), float(rng.choice(costs)), f"area {index}")
    for index in range(links):
        start, end = mesh.random_points(2, int(rng.integers(1 << 30)))
        mesh.add_link(start, end, rng.random() < 0.5, cost=float(rng.choice([0.1, 1, 2])), name=f"link {index}")
