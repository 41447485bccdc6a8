import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from smartpc import Classifier
from smartpc.adaptation.modes import MODES, parse_mode
from smartpc.errors import InputError
from smartpc.frame import Frame
from smartpc.io.fields import join_objects
from smartpc.mapping.storage import Snapshot, load_map
from smartpc.model import Model, ModelInfo
from smartpc.network.backbones import build_backbone
from smartpc.network.config import PRESETS, NetworkConfig
from smartpc.outputs import Output
from smartpc.pipeline import Pipeline
from smartpc.preprocess import Preprocessing, group
from smartpc.records import skeletons_cloud
from smartpc.runtime import Runtime
from smartpc.settings import Settings
from smartpc.weights import load_model, save_model
from smartpc_pretrain.datasets.dataset import Dataset
from smartpc_pretrain.training.calibration import measure_class_statistics
from smartpc_pretrain.training.prototypes import store_prototypes
from smartpc_ros.markers import serialise_map_markers, serialise_markers
from support.shapes import SECOND, row

CLOUDS = list(np.random.default_rng(0).normal(size=(4, 150, 3)) * np.random.default_rng(1).uniform(0.2, 1, (4, 1, 3)))
CHANGES = {
    "pointnet": {"patches": 32},
    "dgcnn": {"patches": 32},
    "curvenet": {"patches": 100},
    "point_mae": {"patches": 8, "patch_points": 8, "width": 24, "encoder_depth": 1, "embedding_widths": (8, 8, 8)},
}
QUICKLY = {"bn": "views=2", "dua": "views=2", "svwa": "batch_size=4,variations=2"}
QUICKLY |= dict.fromkeys(("tent", "pl", "shot", "bftt3d"), "batch_size=4")


@pytest.fixture(scope="module", params=CHANGES)
def weights(request, tmp_path_factory):
    torch.manual_seed(0)
    network = build_backbone(replace(PRESETS[request.param], **CHANGES[request.param]), 2)
    model = Model(network, ModelInfo(("a", "b"), Preprocessing(128)))
    data = Dataset(CLOUDS, np.arange(4) % 2, model.info.classes)
    measure_class_statistics(model, data)
    store_prototypes(model, data, 2)
    save_model(model, path := tmp_path_factory.mktemp("backbone") / "model.safetensors")
    return path


def test_the_engine_agrees_with_torch_and_objects_do_not_affect_each_other(weights):
    classifier = Classifier(weights, "none", "cpu", "float32")
    batch = classifier.prepare(CLOUDS)
    with torch.no_grad():
        logits, _ = classifier.model.network(torch.from_numpy(batch.patches), torch.from_numpy(batch.sizes))
    alone = [classifier([cloud])[0] for cloud in CLOUDS]
    assert classifier.engine == "ONNX Runtime float32"
    np.testing.assert_allclose([each.probabilities for each in alone], logits.softmax(1), atol=1e-5)
    assert {each.spheres.shape for each in alone + classifier(CLOUDS)} == {(0, 4)}


@pytest.mark.parametrize("name", MODES)
def test_every_mode_runs_or_says_why_not(weights, name):
    if name in ("online", "standard"):
        with pytest.raises(InputError, match=f"{name} learns from a skeleton, and this backbone makes no spheres"):
            Classifier(weights, name, "cpu")
        return
    classifier = Classifier(weights, f"{name}:{QUICKLY.get(name, '')}", "cpu", "float32")
    assert np.isfinite([each.probabilities for each in classifier(CLOUDS)]).all()
    assert (classifier.drift > 0) == (name not in ("none", "stream"))
    classifier.reset()
    assert classifier.drift == 0


@pytest.mark.parametrize("mode", ["bn:views=2", "tent:batch_size=2"])
def test_it_runs_in_bfloat16(weights, mode):
    model, runtime = load_model(weights), Runtime("cpu")
    runtime.dtype = torch.bfloat16
    logits, _ = parse_mode(mode).start(model, runtime).predict(model.preprocessor()(CLOUDS[:2]), None)
    assert logits.dtype == np.float32 and np.isfinite(logits).all()


def test_objects_without_spheres_are_tracked_mapped_and_drawn(weights, tmp_path):
    pipeline = Pipeline(Settings(model=str(weights), threshold=0), lambda *_: np.eye(4))
    results = [pipeline(Frame(join_objects(row(2)), step * SECOND // 10, "lidar")) for step in range(1, 7)]
    assert [detection.id for detection in results[-1].detections] == [0, 1]
    assert not len(skeletons_cloud(results[-1]))
    snapshot = Snapshot.of(pipeline.mapper.map)
    for markers in (serialise_markers(results[-1], ["a", "b"], 1), serialise_map_markers(snapshot)):
        assert markers.count(b"labels") == 2 and b"skeletons" not in markers
    assert [each["spheres"] for each in json.loads(snapshot.text())["objects"]] == [[], []]
    snapshot.save(Output(tmp_path / "map.json"))
    assert len(load_map(tmp_path / "map.json").listed()) == 2


def test_a_small_clouds_points_are_all_repeated_alike():
    points = np.random.default_rng(0).random((10, 3), np.float32)
    assert set(np.unique(group(points, 35, 1)[:, 0, 0], return_counts=True)[1]) == {3, 4}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"backbone": "pointnet2"}, "not one of smartpc, pointnet, dgcnn, curvenet"),
        ({"backbone": "dgcnn"}, "patch_points must be 1"),
        ({"backbone": "curvenet", "patch_points": 1, "patches": 64}, "patches 100 or more"),
        ({"backbone": "pointnet", "patch_points": 1, "placement_input": True}, "no input for an object's size"),
    ],
)
def test_settings_that_a_backbone_cannot_have_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        NetworkConfig(**settings)
