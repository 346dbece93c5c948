"""Times a whole step of a crowd on one flow field against RVO2's step, which does the avoidance alone.

python -m benchmarks.crowd [--agents 10000] [--workers 1]

It needs `pip install --no-deps pyrvo`. RVO2 is handed the crowd's state and preferred velocities before each step,
outside its time, and gets no walls. The agents fill a hall with pillars, and walk to its far side.
"""

import argparse
import math
import time

import numpy as np

import navbake as nb
from fixtures.scene import soup_level
from fixtures.shapes import box, plane

DT, RADIUS, SPEED, NEIGHBOURS, HORIZON = 1 / 30, 0.5, 3.0, 10, 1.0
NEIGHBOUR_DISTANCE = 2 * RADIUS + 2 * SPEED * HORIZON
SPACING, PILLAR_SPACING = 1.5, 30.0
WARMUP_STEPS, ROUNDS = 30, 20


def walking_crowd(count: int, workers: int) -> nb.Crowd:
    side = 1.1 * SPACING * math.sqrt(count)
    pillar_centres = np.arange(PILLAR_SPACING / 2, side, PILLAR_SPACING)
    pillars = [box((x - 1, x + 1), (0, 3), (z - 1, z + 1)) for x in pillar_centres for z in pillar_centres]
    hall = soup_level(np.concatenate([plane((-2, side + 40), 0, (-2, side + 2)), *pillars]))
    mesh = nb.bake(hall, nb.Agent(radius=RADIUS))
    generator = np.random.default_rng(0)
    starts = np.mgrid[0:side:SPACING, 0:1, 0:side:SPACING].reshape(3, -1).T
    starts += generator.uniform(-0.2, 0.2, starts.shape) * (1, 0, 1)
    starts = starts[np.linalg.norm(mesh.closest_points(starts) - starts, axis=1) < 1e-6][:count]
    crowd = nb.Crowd(mesh, workers=workers)
    # Shuffled, since a game's agents are in no order that helps the caches.
    ids = crowd.add(generator.permutation(starts), radius=RADIUS, max_speed=SPEED, max_neighbours=NEIGHBOURS)
    crowd.set_targets(ids, mesh.flow_field((side + 35, 0, side / 2)))
    for _ in range(WARMUP_STEPS):
        crowd.step(DT)
    return crowd


def timed(step, *arguments) -> tuple[float, float]:
    """Wall-clock milliseconds, and CPU milliseconds on all threads."""
    clock, cpu = time.perf_counter(), time.process_time()
    step(*arguments)
    return 1e3 * (time.perf_counter() - clock), 1e3 * (time.process_time() - cpu)


def beside_rvo2(crowd: nb.Crowd) -> tuple[np.ndarray, np.ndarray]:
    """The median step time of the crowd, and that of RVO2 on the same states."""
    import pyrvo

    peer = pyrvo.RVOSimulator(DT, NEIGHBOUR_DISTANCE, NEIGHBOURS, HORIZON, HORIZON, RADIUS, SPEED)
    for position in crowd.positions[:, ::2].tolist():
        peer.add_agent(tuple(position))
    ours, theirs = [], []
    for _ in range(ROUNDS):
        before = crowd.positions, crowd.velocities
        ours.append(timed(crowd.step, DT))
        state = (rows[:, ::2].tolist() for rows in (*before, crowd.probe().preferred))
        for agent, (position, velocity, preferred) in enumerate(zip(*state, strict=True)):
            peer.set_agent_position(agent, tuple(position))
            peer.set_agent_velocity(agent, tuple(velocity))
            peer.set_agent_pref_velocity(agent, tuple(preferred))
        theirs.append(timed(peer.do_step))
    return np.median(ours, axis=0), np.median(theirs, axis=0)


def in_turns(crowds: list[nb.Crowd]) -> list[np.ndarray]:
    """Median step times. Crowds take turns of five steps, so that all see the same load and each has warm caches."""
    times = [[[timed(crowd.step, DT) for _ in range(5)] for crowd in crowds] for _ in range(ROUNDS // 5)]
    return [np.median(each.reshape(-1, 2), axis=0) for each in np.swapaxes(times, 0, 1)]


def from_one_spawn(count: int, workers: int) -> tuple[np.ndarray, np.ndarray]:
    """For agents added at one point, and for as many spread out: the step times of each second, for twelve."""
    mesh, side = nb.bake(soup_level(plane((-100, 100), 0, (-100, 100)))), math.isqrt(count) + 1
    spread = SPACING * np.insert(np.argwhere(np.ones((side, side)))[:count] - side / 2, 1, 0, axis=1)
    crowds = [nb.Crowd(mesh, workers=workers) for _ in range(2)]
    for crowd, starts in zip(crowds, (np.zeros((count, 3)), spread), strict=True):
        crowd.set_targets(crowd.add(starts), mesh.flow_field((95, 0, 0)))
    times = np.array([[[timed(crowd.step, DT) for _ in range(30)] for crowd in crowds] for _ in range(12)])
    return times[:, 0].mean(axis=1), times[:, 1].mean(axis=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--agents", type=int, default=10_000)
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()

    def show(label: str, milliseconds: np.ndarray) -> None:
        print(f"{label:<44}{milliseconds[0]:>9.2f}{milliseconds[1]:>9.2f}")

    print(f"{f'median step in ms, {options.workers} thread(s)':<44}{'clock':>9}{'CPU':>9}")
    ours, theirs = beside_rvo2(walking_crowd(options.agents, options.workers))
    show(f"navbake, {options.agents:,} agents", ours)
    show("RVO2", theirs)
    show("  ratio (at most 0.35)", ours / theirs)
    piled, spread = from_one_spawn(2000, options.workers)
    worst = np.argmax(piled[:, 1] / spread[:, 1])
    show("2,000 from one spawn, in their worst second", piled[worst])
    show("  ratio to as many spread out (at most 5)", piled[worst] / spread[worst])
    counts = [options.agents // 10, options.agents, 10 * options.agents]
    times = in_turns([walking_crowd(count, options.workers) for count in counts])
    for index, count in enumerate(counts):
        show(f"navbake, {count:,} agents", times[index])
        if index:
            show("  ratio to a tenth as many (at most 12)", times[index] / times[index - 1])


if __name__ == "__main__":
    main()
