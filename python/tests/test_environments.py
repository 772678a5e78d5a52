import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from whiskrank import PlacementEnv, SimulatorError

REPOSITORY = Path(__file__).parents[2]
COMMAND = ["node", str(REPOSITORY / "dist/cli/main.js")]
TINY = REPOSITORY / "test/cli/commands/tiny.yaml"


def make(**options):
    return gymnasium.make("WhiskRank-v1", command=COMMAND, **options)


def play(env, choose, seed=1):
    observation, info = env.reset(seed=seed)
    rewards, is_over = [], False
    while not is_over:
        observation, reward, is_over, _, info = env.step(choose(observation, info["action_mask"]))
        rewards.append(reward)
    return rewards, info


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{"hold": True}, {"scenario": TINY, "features": "faasrank-26"}])
def test_gymnasiums_checker_has_no_complaint(options):
    with make(**options) as env:
        check_env(env.unwrapped)


def test_the_papers_rewards_add_up_to_the_completion_times():
    with make(scenario="paper", reward="paper") as env:
        rewards, info = play(env, lambda _, mask: 3)
    assert len(rewards) == info["calls"]
    assert -1000 * sum(rewards) == pytest.approx(info["calls"] * info["mean_fct_ms"])


def test_following_the_estimate_earns_more_than_crowding_one_invoker():
    with make(scenario="paper") as env:
        column = env.unwrapped.feature_names.index("ahead_regret")
        good, _ = play(env, lambda rows, _: rows[:, column].argmin())
        bad, _ = play(env, lambda *_: 0)
    assert sum(good) > sum(bad) / 2


def test_the_mask_follows_the_size_of_each_random_cluster():
    sizes = set()
    with make() as env:
        for seed in range(12):
            observation, info = env.reset(seed=seed)
            assert (observation.any(axis=1) == info["action_mask"]).all()
            sizes.add(info["action_mask"].sum())
    assert len(sizes) > 2


def test_each_of_many_environments_plays_what_it_would_alone():
    options = {"scenario": TINY, "hold": True}
    envs = gymnasium.make_vec("WhiskRank-v1", 3, command=COMMAND, processes=2, **options)
    alone = gymnasium.vector.SyncVectorEnv([lambda: make(**options)] * 3)
    random = np.random.default_rng(1)
    endings = 0
    try:
        np.testing.assert_equal(envs.reset(seed=5), alone.reset(seed=5))
        for _ in range(80):
            actions = random.integers(3, size=3)
            step = envs.step(actions)
            np.testing.assert_equal(step, alone.step(actions))
            assert envs.action_masks().any(axis=1).all()
            endings += step[2].sum()
    finally:
        envs.close()
        alone.close()
    assert endings > 3


def test_a_mistake_raises_the_simulators_message():
    with pytest.raises(SimulatorError, match="neither a file nor a built-in scenario"):
        make(scenario="nowhere")
    with pytest.raises(SimulatorError, match="not on the PATH"):
        PlacementEnv(command=["no-such-program"])
    with make(scenario=TINY) as env:
        env.reset()
        for _ in range(2):
            with pytest.raises(SimulatorError, match="from 0 to 1"):
                env.unwrapped.step(2)


def test_a_silent_simulator_is_given_up():
    with pytest.raises(SimulatorError, match="did not answer"):
        PlacementEnv(command=[sys.executable, "-c", "import time; time.sleep(30)"], timeout_s=0.1)
