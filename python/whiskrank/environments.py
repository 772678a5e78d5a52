"""One cluster as an `Env`, and many as a `VectorEnv`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from .pool import SimulatorPool
from .simulator import Order, Report

EPISODES = 2**30
LARGEST = float(np.finfo(np.float32).max)

Observation = NDArray[np.float32]
Flags = NDArray[np.bool_]
Info = dict[str, Any]


class PlacementEnv(gymnasium.Env[Observation, np.int64]):
    """Each step places one call, or holds it. The options are `Simulator`'s."""

    def __init__(self, **options: Any) -> None:
        self._pool = SimulatorPool(1, **options)
        self.feature_names = self._pool.feature_names
        self.observation_space = Box(-LARGEST, LARGEST, self._pool.shape[1:])
        self.action_space = Discrete(self._pool.actions)
        self._mask = np.zeros(self._pool.actions, np.bool_)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        observation, _, info = self._exchange(_new_episode(self.np_random))
        return observation, info

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, Info]:
        observation, report, info = self._exchange(int(action))
        return observation, float(report["reward"]), "result" in report, False, info

    def action_masks(self) -> Flags:
        """The actions that the open decision has, under the name that sb3-contrib asks for."""
        return self._mask

    def close(self) -> None:
        self._pool.close()

    def _exchange(self, order: Order) -> tuple[Observation, Report, Info]:
        reports, observations = self._pool.exchange([order])
        self._mask = _masks_of(reports, self._pool)[0]
        return observations[0], reports[0], {**_result_of(reports[0]), "action_mask": self._mask}


class PlacementVectorEnv(VectorEnv[Observation, NDArray[np.int64], NDArray[Any]]):
    """Many clusters in step. One whose episode has ended is reset by the next step."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int = 1, **options: Any) -> None:
        self._pool = SimulatorPool(num_envs, **options)
        self.num_envs = num_envs
        self.feature_names = self._pool.feature_names
        self.single_observation_space = Box(-LARGEST, LARGEST, self._pool.shape[1:])
        self.single_action_space = Discrete(self._pool.actions)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._randoms = [seeding.np_random()[0] for _ in range(num_envs)]
        self._ended = [False] * num_envs
        self._masks = np.zeros((num_envs, self._pool.actions), np.bool_)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        """Cluster `i` plays what a `PlacementEnv` does under `seed + i`."""
        if seed is not None:
            self._randoms = [seeding.np_random(seed + at)[0] for at in range(self.num_envs)]
        observations, _, info = self._exchange([_new_episode(one) for one in self._randoms])
        return observations, info

    def step(
        self, actions: NDArray[np.int64]
    ) -> tuple[Observation, NDArray[np.float64], Flags, Flags, Info]:
        each = zip(np.asarray(actions).tolist(), self._ended, self._randoms, strict=True)
        orders = [_new_episode(random) if ended else action for action, ended, random in each]
        observations, reports, info = self._exchange(orders)
        rewards = np.array([report["reward"] for report in reports], np.float64)
        return observations, rewards, np.array(self._ended), np.zeros(len(orders), np.bool_), info

    def action_masks(self) -> Flags:
        return self._masks

    def close_extras(self, **kwargs: Any) -> None:
        self._pool.close()

    def _exchange(self, orders: list[Order]) -> tuple[Observation, list[Report], Info]:
        reports, observations = self._pool.exchange(orders)
        self._ended = ["result" in report for report in reports]
        self._masks = _masks_of(reports, self._pool)
        info: Info = {"action_mask": self._masks, "_action_mask": np.ones(len(orders), np.bool_)}
        for at, report in enumerate(reports):
            if self._ended[at]:
                self._add_info(info, _result_of(report), at)
        return observations, reports, info


def _new_episode(random: np.random.Generator) -> Order:
    return {"reset": int(random.integers(EPISODES))}


def _masks_of(reports: list[Report], pool: SimulatorPool) -> Flags:
    candidates = np.array([report["candidates"] for report in reports])
    # After an episode a vector still wants an action, and none could be drawn under an empty mask.
    masks: Flags = np.arange(pool.actions) < np.maximum(1, candidates)[:, None]
    if pool.actions > pool.shape[1]:
        masks[:, -1] = [report["mayHold"] for report in reports]
    return masks


def _result_of(report: Report) -> Info:
    result = report.get("result")
    if result is None:
        return {}
    return {
        "calls": result["calls"],
        # A vector's info takes its type from the first value, and JSON has whole numbers as ints.
        "mean_fct_ms": float(result["meanFctMs"]),
        "cold_starts": result["coldStarts"],
        "failed_calls": result["failedCalls"],
        "masked_actions": result["maskedActions"],
    }
