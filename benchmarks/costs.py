"""Holds paths under area costs against a dense brute-force graph, on the random scenes of the tests.

python -m benchmarks.costs
"""

import itertools

import numpy as np

from tests.polymesh.dense import dense_costs
from tests.polymesh.test_costs import lifted, random_scene

SCENES = 60


def main() -> None:
    ratios = []
    for seed in range(SCENES):
        plans, costs, points, world = random_scene(seed, [0.5, 1, 1, 1, 3, 10])
        truth = dense_costs(plans, costs, points).ravel()
        found = world.paths(lifted(list(itertools.product(points, points)))).costs
        apart = np.isfinite(truth) & (truth > 1e-9)
        ratios.extend(found[apart] / truth[apart])
    print(f"{len(ratios):,} routes: worst ratio {max(ratios):.4f}, median {np.median(ratios):.4f}")


if __name__ == "__main__":
    main()
