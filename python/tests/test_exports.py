import json
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from whiskrank import PlacementEnv

REPOSITORY = Path(__file__).parents[2]
COMMAND = ["node", str(REPOSITORY / "dist/cli/main.js")]


@pytest.fixture(scope="module")
def weights():
    """Of a model that goes where the estimate is best."""
    env = PlacementEnv(scenario="paper", command=COMMAND)
    env.close()
    return -np.array([[name == "ahead_regret" for name in env.feature_names]], np.float32)


def expect_to_beat_chance(path):
    flags = ["--scenario=paper", "--episodes=2", f"--policy=random,{path}", "--json"]
    done = subprocess.run([*COMMAND, "evaluate", *flags], capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    chance, model = (one["meanFctMs"] for one in json.loads(done.stdout)["policies"])
    assert model < 0.7 * chance


@pytest.mark.parametrize("is_external", [False, True])
def test_onnxs_default_model_places_calls(tmp_path, weights, is_external):
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["x", "w"], ["y"])],
        "mine",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [None, weights.size])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, [None, 1])],
        [numpy_helper.from_array(weights.T, "w")],
    )
    path = tmp_path / "mine.onnx"
    onnx.save(helper.make_model(graph), path, save_as_external_data=is_external, size_threshold=0)
    expect_to_beat_chance(path)


def test_pytorchs_default_export_places_calls(tmp_path, weights):
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    first, last = torch.nn.Linear(weights.size, 8), torch.nn.Linear(8, 1)
    first.weight.data[:], last.weight.data[:] = torch.tensor(weights), 1
    network = torch.nn.Sequential(first, torch.nn.Tanh(), last).eval()
    path = tmp_path / "mine.onnx"
    torch.onnx.export(network, (torch.zeros(4, weights.size),), path, dynamic_shapes=[{0: "rows"}])
    expect_to_beat_chance(path)
