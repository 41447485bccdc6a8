import os
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from smartpc.network.config import PRESETS
from smartpc.network.smartpc import SmartPC
from smartpc.preprocess import Preprocessing
from smartpc.weights import Model, ModelInfo, save_model

SHARED = Path(os.environ.get("SMARTPC_SHARED", Path(__file__).parents[2] / "shared"))


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Keeps the tests' exported networks out of the user's cache. The workers of one run share it."""
    own = tmp_path_factory.getbasetemp()
    run = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(run / "cache"))
        yield


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip(f"needs the real data in {SHARED}")
    return SHARED


@pytest.fixture(scope="session")
def modelnet_test(shared):
    from smartpc_pretrain.datasets import load_dataset

    return load_dataset(shared / "data" / "modelnet40", "test")


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The path of a small untrained model."""
    torch.manual_seed(0)
    config = replace(PRESETS["small"], patches=16, patch_points=8, width=32, heads=2, encoder_depth=1, head_width=32)
    network = SmartPC(config, 4)
    network.class_means.normal_(std=0.1)
    network.class_variance.fill_(0.1)
    info = ModelInfo(("ball", "box", "cone", "rod"), Preprocessing(256, farthest_sampling=False))
    path = tmp_path_factory.mktemp("weights") / "tiny.safetensors"
    save_model(Model(network, info), path)
    return path
