"""WhiskRank's simulated OpenWhisk clusters as Gymnasium environments; see docs/gymnasium.md."""

import gymnasium

from .environments import PlacementEnv, PlacementVectorEnv
from .simulator import SimulatorError

__all__ = ["PlacementEnv", "PlacementVectorEnv", "SimulatorError"]

gymnasium.register(
    "WhiskRank-v1",
    entry_point="whiskrank:PlacementEnv",
    vector_entry_point="whiskrank:PlacementVectorEnv",
)
