"""Prints the steps a second that Python gets. Its arguments are the `whiskrank` command."""

import sys
import time

import numpy as np

from whiskrank import PlacementVectorEnv

WARM_UP_S = 5
MEASURED_S = 10
# The scenario, the inputs, one of them in which less is better, and the environments.
CASES = [
    ("paper", "whiskrank-50", "ahead_regret", 1),
    ("paper", "whiskrank-50", "ahead_regret", 32),
    ("paper", "faasrank-26", "inflight_invocations", 32),
    (None, "whiskrank-50", "ahead_regret", 32),
]


def steps_a_second(envs: PlacementVectorEnv, column: int, duration_s: float) -> float:
    observations, _ = envs.reset()
    steps, began_s = 0, time.perf_counter()
    while (taken_s := time.perf_counter() - began_s) < duration_s:
        costs = np.where(envs.action_masks(), observations[:, :, column], np.inf)
        observations = envs.step(costs.argmin(axis=1))[0]
        steps += envs.num_envs
    return steps / taken_s


def main(command: list[str]) -> None:
    for scenario, features, cost, count in CASES:
        envs = PlacementVectorEnv(count, scenario=scenario, features=features, command=command)
        envs.reset(seed=1)
        column = envs.feature_names.index(cost)
        steps_a_second(envs, column, WARM_UP_S)
        rate = steps_a_second(envs, column, MEASURED_S)
        envs.close()
        print(f"{scenario or 'randomised'}, {features}, {count} at once: {rate:,.0f} a second")


if __name__ == "__main__":
    main(sys.argv[1:] or ["whiskrank"])
