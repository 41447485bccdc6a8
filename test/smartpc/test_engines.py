import hashlib
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
import torch
from onnxruntime.capi.onnxruntime_pybind11_state import Fail
from torch import nn

from smartpc import Classifier
from smartpc.adaptation.modes import Mode
from smartpc.engines import backbone_engine, head_engine
from smartpc.engines.checked import CheckedEngine, relative_error
from smartpc.engines.eager import EagerEngine
from smartpc.engines.grouping import group_on_device
from smartpc.engines.padded import PaddedEngine
from smartpc.network.backbone import Backbone
from smartpc.runtime import Runtime
from smartpc.weights import Model, load_model

CPU = torch.device("cpu")


def clouds(count):
    rng = np.random.default_rng(count)
    return list(rng.random((count, 200, 3)) * rng.uniform(0.1, 1, (count, 1, 3)))


def inputs(model, count):
    batch = model.preprocessor()(clouds(count))
    return batch.patches, batch.sizes


def eager(model, dtype=torch.float32):
    return EagerEngine(model.network, CPU, dtype)


def assert_same(actual, expected):
    for one, other in zip(actual, expected, strict=True):
        np.testing.assert_allclose(one, other, atol=2e-4)


def probabilities(classifier):
    return [each.probabilities for each in classifier(clouds(3))]


@pytest.mark.parametrize("name", ["indoor", "street"])
def test_the_cpu_engines_agree_with_the_unfolded_torch_module(name):
    model, runtime = load_model(name), Runtime("cpu", "float32")
    runtime.threads = 2
    backbone, head = backbone_engine(model, runtime), head_engine(model, runtime)
    for count in (1, 2, 11):
        features, spheres = backbone(*inputs(model, count))
        assert_same([*head(features), spheres], eager(model)(*inputs(model, count)))
    assert backbone.name == head.name == "ONNX Runtime float32"


@pytest.fixture
def int8_runtime():
    runtime = Runtime("cpu")
    return runtime if runtime.allows_int8 else pytest.skip("needs a processor with AVX2")


@pytest.mark.parametrize("name", ["indoor", "street", "modelnet40"])
def test_int8_stays_close_to_float32_whatever_else_is_in_the_frame(name, int8_runtime):
    model = load_model(name)
    engine, frame = backbone_engine(model, int8_runtime), inputs(model, 20)
    features = engine(*frame)[0]
    assert engine.name == "ONNX Runtime int8"
    assert 0 < relative_error(features, backbone_engine(model, Runtime("cpu", "float32"))(*frame)[0]) < 0.02
    np.testing.assert_array_equal(engine(*(array[[3] * 20] for array in frame))[0][3], features[3])


def test_a_network_that_int8_would_harm_stays_in_float32(int8_runtime):
    model = load_model("indoor")
    for block in model.network.encoder.blocks:  # the same function, with one channel that fills the whole range
        block.mlp_norm.weight.data[0] *= 1e3
        block.mlp_norm.bias.data[0] *= 1e3
        block.expand.weight.data[:, 0] /= 1e3
    assert backbone_engine(model, int8_runtime).name == "ONNX Runtime float32"


def test_padded_frames_of_any_size_are_answered_in_order(tiny_model):
    model = load_model(tiny_model)
    padded, counts = PaddedEngine(eager(model), inputs(model, 3)), [4, 2, 1, 16, 5, 150, 3]
    answers = [padded(*inputs(model, count)) for count in counts]  # a later frame mustn't overwrite an answer
    for count, answer in zip(counts, answers, strict=True):
        assert_same(answer, eager(model)(*inputs(model, count)))


@pytest.mark.parametrize("name", ["indoor", "modelnet40"])
def test_grouping_in_torch_gives_the_cpus_patches(name):
    model, rng = load_model(name), np.random.default_rng(0)
    batch = model.preprocessor()([rng.random((count, 3)) for count in (10, 17, 31, 40, 300, 5000)])
    points, counts, config = torch.from_numpy(batch.points), torch.from_numpy(batch.counts).float(), model.config
    np.testing.assert_array_equal(group_on_device(points, counts, config.patches, config.patch_points), batch.patches)


def test_the_gpus_path_groups_large_frames_itself_and_answers_as_the_cpus(tiny_model):
    class Padded(Mode):
        def start(self, model, runtime):
            runtime.is_gpu, runtime.dtype = True, torch.float32  # the same engines, ungraphed
            return super().start(model, runtime)

    padded, plain = Classifier(tiny_model, Padded(), "cpu"), Classifier(tiny_model, "none", "cpu", "float32")
    assert padded.engine == padded.adapter.grouping.name == "CUDA graphs, torch float32"
    for count in (3, 65, 200):
        frame = [*clouds(count), np.zeros((4, 3))]
        assert bool(padded.prepare(frame).patches.size) == (count == 3)
        for ours, theirs in zip(padded(frame), plain(frame), strict=True):
            assert_same([ours.probabilities, ours.spheres], [theirs.probabilities, theirs.spheres])


def test_bfloat16_passes_the_check():
    model = load_model("modelnet40")
    engine = CheckedEngine(lambda: eager(model, torch.bfloat16), lambda: eager(model), inputs(model, 3))
    assert engine.name == "torch bfloat16"


@pytest.mark.parametrize("error", [1, np.nan])
def test_an_engine_that_disagrees_is_replaced_and_reported(tiny_model, error):
    model, wrong = load_model(tiny_model), load_model(tiny_model)
    wrong.network.class_head[-1].bias.data += error
    with pytest.warns(RuntimeWarning, match="slow path"):
        engine = CheckedEngine(lambda: eager(wrong), lambda: eager(model), inputs(model, 3))
    assert "fallback: torch float32 differed" in engine.name
    assert_same(engine(*inputs(model, 3)), eager(model)(*inputs(model, 3)))


@pytest.mark.parametrize(("method", "at_start"), [("__init__", True), ("run", True), ("run", False)])
def test_torch_takes_over_when_onnx_runtime_fails(tiny_model, monkeypatch, method, at_start):
    def fail(*arguments, **options):
        raise Fail("no kernel for this processor\nand a long trace")

    classifier = Classifier(tiny_model, "none", "cpu", "float32")
    expected = probabilities(classifier)
    monkeypatch.setattr(onnxruntime.InferenceSession, method, fail)
    with pytest.warns(RuntimeWarning, match="slow path.*no kernel"):
        classifier = Classifier(tiny_model, "none", "cpu", "float32") if at_start else classifier
        assert_same(probabilities(classifier), expected)
    assert classifier.engine == "torch float32 (fallback: no kernel for this processor)"


def test_torch_takes_over_when_a_cached_export_does_not_parse(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    expected = probabilities(Classifier(tiny_model, device="cpu", precision="float32"))
    head, backbone = sorted(tmp_path.glob("smartpc/*.onnx"), key=lambda path: path.stat().st_size)
    for path, start in ((head, "ONNX Runtime float32; head: torch"), (backbone, "torch float32 (fallback: ")):
        path.write_bytes(hashlib.sha256(b"nonsense").digest() + b"nonsense")
        with pytest.warns(RuntimeWarning, match="INVALID_PROTOBUF"):
            classifier = Classifier(tiny_model, device="cpu", precision="float32")
        assert classifier.engine.startswith(start)
        assert_same(probabilities(classifier), expected)


class Minimal(Backbone):
    """Has nothing but what Backbone declares."""

    def __init__(self, config, classes):
        super().__init__(replace(config, head_width=8), classes)
        self.points, self.measures = nn.Linear(3, 8), nn.Linear(config.measures, 8)
        self.class_head = nn.Sequential(nn.BatchNorm1d(8), nn.Linear(8, classes))
        self.class_means.normal_()
        self.class_variance.fill_(1)

    def describe(self, patches, sizes):
        lifted = self.points(patches)
        return lifted.amax((1, 2)) + self.measures(sizes), lifted[:, :, 0, :4]


@pytest.mark.parametrize("mode", ["none", "stream", "bn", "online", "tent:batch_size=2", "svwa:batch_size=2"])
def test_another_backbone_runs_in_every_mode(tiny_model, mode):
    model = load_model(tiny_model)
    classifier = Classifier(Model(Minimal(model.network.config, 4).eval(), model.info), mode, "cpu", "float32")
    assert np.isfinite(probabilities(classifier)).all()
    assert "fallback" not in classifier.engine
