"""Trains a placement network with Stable-Baselines3, and exports it as `ppo.onnx`."""

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize
from torch import Tensor, nn

import whiskrank  # noqa: F401

STEPS = 200_000


def row_network(inputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, 32), nn.Tanh(), nn.Linear(32, 16), nn.Tanh(), nn.Linear(16, 1)
    )


class RowScorer(nn.Module):
    """One network scores every row, so the model serves a cluster of any size."""

    def __init__(self, rows: int, inputs: int) -> None:
        super().__init__()
        self.shape = (-1, rows, inputs)
        self.actor, self.critic = row_network(inputs), row_network(inputs)
        self.latent_dim_pi, self.latent_dim_vf = rows, 1

    def forward(self, flat: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(flat), self.forward_critic(flat)

    def forward_actor(self, flat: Tensor) -> Tensor:
        return self.actor(flat.view(self.shape)).flatten(1)

    def forward_critic(self, flat: Tensor) -> Tensor:
        return self.critic(flat.view(self.shape)).mean(1)


class RowPolicy(MaskableActorCriticPolicy):
    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = RowScorer(*self.observation_space.shape)


torch.set_num_threads(1)
envs = DummyVecEnv([lambda: gymnasium.make("WhiskRank-v1", scenario="paper")] * 4)
envs = VecNormalize(VecMonitor(envs), norm_obs=False, gamma=0.97)
ppo = MaskablePPO(
    RowPolicy, envs, 1e-3, n_steps=1024, batch_size=512, gamma=0.97, seed=1, verbose=1
)
# The scores are the logits. A last layer would mix the rows.
ppo.policy.action_net = nn.Identity()
ppo.learn(STEPS)
envs.close()

actor, rows = ppo.policy.mlp_extractor.actor.eval(), torch.zeros(envs.observation_space.shape)
torch.onnx.export(actor, (rows,), "ppo.onnx", dynamic_shapes=[{0: "rows"}])
