"""Files that an earlier version wrote, described in stored/README.md."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from smartpc import Classifier
from smartpc.weights import load_model
from smartpc_pretrain.cli import main

STORED = Path(__file__).parent / "stored"
SIDES = {"crate": (1, 0.75, 0.5), "plank": (1, 0.25, 0.0625), "post": (0.125, 0.25, 1)}


def write_scans(folder):
    """The checkpoint knows its data by a checksum, so these numbers must stay as they are."""
    rng = np.random.RandomState(0)  # numpy keeps this generator's stream fixed across versions
    for name, sides in SIDES.items():
        (folder / name).mkdir(parents=True)
        for number in range(5):
            np.save(folder / name / f"{number}.npy", rng.randint(0, 1024, (100, 3)) / 1024 * sides + (4, number, -1))


@pytest.fixture(scope="module")
def answers():
    return dict(np.load(STORED / "answers.npz"))


def test_stored_weights_give_the_same_outputs(answers):
    network = load_model(STORED / "weights.safetensors").network
    with torch.no_grad():
        logits, spheres = network(torch.from_numpy(answers["patches"]), torch.from_numpy(answers["sizes"]))
    np.testing.assert_allclose(logits, answers["logits"], atol=1e-4)
    np.testing.assert_allclose(spheres, answers["network_spheres"], atol=1e-4)


def test_stored_weights_give_the_same_predictions(answers):
    classifier = Classifier(STORED / "weights.safetensors", "none", "cpu", "float32", denoise=False)
    predictions = classifier(list(answers["clouds"]))
    assert [each.label for each in predictions] == list(SIDES)
    assert classifier.threshold == answers["threshold"]
    np.testing.assert_allclose([each.probabilities for each in predictions], answers["probabilities"], rtol=0.01)
    for name in ("score", "spheres"):
        np.testing.assert_allclose([getattr(each, name) for each in predictions], answers[name], atol=1e-4)


def test_a_stored_checkpoint_resumes_and_finishes(answers, tmp_path):
    write_scans(tmp_path / "scans")
    out, run = tmp_path / "model.safetensors", tmp_path / "model.safetensors.run"
    run.mkdir()
    shutil.copy(STORED / "checkpoint.pt", run)
    recipe, scans = STORED / "recipe.yaml", tmp_path / "scans"
    assert main(["fit", str(recipe), "--data", str(scans), "--out", str(out), "--device", "cpu"]) == 0

    steps = [json.loads(line)["step"] for line in (run / "metrics.jsonl").read_text().splitlines()]
    assert steps[:100] == list(range(1, 101))  # a run that started again would report less often
    assert steps[-1] == 120
    predictions = Classifier(out, "none", "cpu", "float32", denoise=False)(list(answers["clouds"]))
    assert [each.label for each in predictions] == list(SIDES)
