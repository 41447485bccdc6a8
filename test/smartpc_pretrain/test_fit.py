import json
import os
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import torch
import trimesh
import yaml

from smartpc import Classifier
from smartpc.errors import InputError
from smartpc.io.pcd import write_pcd
from smartpc.weights import load_model
from smartpc_pretrain.cli import main
from smartpc_pretrain.datasets import load_dataset, simulated
from smartpc_pretrain.datasets.dataset import Dataset
from smartpc_pretrain.training.fit import fit as fit_model
from smartpc_pretrain.training.recipe import load_recipe
from smartpc_pretrain.training.start import initial_model

SIDES = {"plank": (1, 0.3, 0.05), "post": (0.15, 0.15, 1), "crate": (1, 1, 1)}
TINY = {
    "network": {"preset": "small", "patches": 8, "patch_points": 8, "width": 24, "encoder_depth": 1, "head_width": 32},
    "preprocessing": {"points": 128, "farthest_sampling": False},
    "augmentation": {"stretch": 1.1, "shift": 0.0, "mix": 0.2},
    "teacher": {"width": 32},
    "muon": True,
    "epochs": 30,
    "batch_size": 16,
    "learning_rate": "5e-3",
    "validation": 0.2,
}


def block(name, rng):
    cube = rng.uniform(-1, 1, (300, 3))
    return cube / np.abs(cube).max(axis=1, keepdims=True) * SIDES[name] * rng.uniform(0.9, 1.1, 3)


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("classes"), np.random.default_rng(0)
    for name in SIDES:
        (folder / name).mkdir()
        for i in range(10):
            write_pcd(folder / name / f"{i}.pcd", block(name, rng))
    (folder.parent / "tiny.yaml").write_text(yaml.safe_dump(TINY))
    return folder


def fit(data, out, *options, recipe=None):
    recipe = recipe or str(data.parent / "tiny.yaml")
    return ["fit", recipe, "--data", str(data), "--out", str(out), "--device", "cpu", *options]


def assert_names_the_blocks(path):
    classifier, rng = Classifier(path, threshold=0), np.random.default_rng(1)
    assert [each.label for each in classifier([block(name, rng) for name in SIDES])] == list(SIDES)


def test_a_killed_run_resumes_to_the_same_weights(data, tmp_path, capsys):
    assert main(fit(data, tmp_path / "whole")) == 0
    assert_names_the_blocks(tmp_path / "whole")
    assert "plank" in capsys.readouterr().out

    process = subprocess.Popen([sys.executable, "-m", "smartpc_pretrain.cli", *fit(data, tmp_path / "cut")])
    while not (tmp_path / "cut.run" / "checkpoint.pt").exists() and process.poll() is None:
        time.sleep(0.005)
    process.kill()
    process.wait()
    assert not (tmp_path / "cut").exists()

    assert main(fit(data, tmp_path / "cut", "--set", "seed=1")) == 1
    assert "other seed" in capsys.readouterr().err
    assert main(fit(data, tmp_path / "cut")) == 0
    whole, cut = (load_model(tmp_path / name).network.state_dict() for name in ("whole", "cut"))
    torch.testing.assert_close(cut, whole)
    log = [json.loads(line) for line in (tmp_path / "cut.run" / "metrics.jsonl").read_text().splitlines()]
    assert [line["step"] for line in log] == sorted({line["step"] for line in log})
    assert log[-1]["loss"] < log[0]["loss"]


def test_fine_tuning_gives_a_file_that_needs_no_other_setting(data, tmp_path):
    options = "--set", "min_steps=30", "--set", "batch_size=16", "--set", "augmentation.clutter=0"
    assert main(fit(data, tmp_path / "mine.safetensors", *options, recipe="finetune")) == 0
    assert_names_the_blocks(tmp_path / "mine.safetensors")


def test_fine_tuning_keeps_what_the_source_knew_of_a_class():
    source, model = load_model("indoor"), initial_model(load_recipe("finetune"), ("gadget", "chair"))
    old, new = (each.network.class_head[-1].weight for each in (source, model))
    torch.testing.assert_close(new[1:], old[[source.info.classes.index("chair"), -1]])


def test_meshes_are_scanned_in_scenes_whatever_their_unit_and_axis(tmp_path):
    for name, sides in SIDES.items():
        (tmp_path / "meshes" / name).mkdir(parents=True)
        for scale in (900, 1000, 1100):
            trimesh.creation.box(np.array(sides)[[0, 2, 1]] * scale).export(tmp_path / "meshes" / name / f"{scale}.stl")
    options = "--set=min_steps=20", "--set=batch_size=16", "--set=shards=1", "--y-up"
    assert main(fit(tmp_path / "meshes", tmp_path / "mine", *options, recipe="finetune")) == 0
    assert_names_the_blocks(tmp_path / "mine")
    assert load_model(tmp_path / "mine").info.training["objects"] > 100


def test_a_library_of_meshes_trains_a_model_of_its_classes(tmp_path, monkeypatch):
    monkeypatch.setattr(simulated, "ROOMS", 4)
    monkeypatch.setattr(simulated, "TABLES", 4)
    cube = trimesh.creation.box()
    (tmp_path / "library").mkdir()
    np.savez(
        tmp_path / "library" / "kit.npz",
        names=["chair", "table", "sofa", "box", "soda_can", "mug", "wardrobe"],
        scales=np.full(7, 0.3),
        vertices=np.tile(cube.vertices, (7, 1)),
        faces=np.tile(cube.faces, (7, 1)),
        vertex_offsets=np.arange(8) * 8,
        face_offsets=np.arange(8) * 12,
    )
    options = [
        f"--set={each}"
        for each in ("shards=1", "validation=0", "epochs=1", "network.width=16", "network.encoder_depth=1")
    ]
    assert main(fit(tmp_path / "library", tmp_path / "out", *options, recipe="indoor")) == 0
    assert load_model(tmp_path / "out").info.classes == ("box", "cabinet", "can", "chair", "cup", "sofa", "table")
    assert [path.name for path in (tmp_path / "out.run").iterdir()] == ["metrics.jsonl"]


def test_what_training_never_told_the_model_cannot_change_its_answer(data, tmp_path):
    options = (
        "--set=min_steps=5",
        "--set=epochs=1",
        "--set=network.placement_input=true",
        "--set=augmentation.unplaced=1.0",
    )
    assert main(fit(data, tmp_path / "mine", *options)) == 0
    classifier, cloud = Classifier(tmp_path / "mine", "none"), block("post", np.random.default_rng(0))
    told, untold = classifier([cloud], sensor=(3, 0, 1), floor=-1.1)[0], classifier([cloud])[0]
    np.testing.assert_allclose(told.probabilities, untold.probabilities, atol=1e-6)


def test_a_fine_tuning_run_of_the_first_release_resumes_on_the_model_that_it_began_with(data, tmp_path):
    options = "--set=min_steps=4", "--set=epochs=1", "--set=batch_size=16"
    recipe = load_recipe("finetune", ["start_from=indoor40", *(each[6:] for each in options)])
    fit_model(recipe, load_dataset(data, "train"), tmp_path / "mine.run", torch.device("cpu"))
    saved = torch.load(tmp_path / "mine.run" / "checkpoint.pt")
    saved["smartpc_checkpoint"], saved["run"]["start_from"] = 1, "indoor"
    del saved["run"]["shards"], saved["run"]["augmentation"]["unplaced"]
    torch.save(saved, tmp_path / "mine.run" / "checkpoint.pt")
    assert main(fit(data, tmp_path / "mine", *options, recipe="finetune")) == 0
    trained = saved["state"]["trainer"]["weights"]["network.features.weight"]
    torch.testing.assert_close(load_model(tmp_path / "mine").network.features.weight.detach(), trained)


def test_a_class_with_no_usable_cloud_is_named_and_left_out(data, tmp_path, capsys):
    shutil.copytree(data, tmp_path / "classes")
    (tmp_path / "classes" / "dust").mkdir()
    write_pcd(tmp_path / "classes" / "dust" / "speck.pcd", np.random.default_rng(0).random((5, 3)))
    assert main(fit(tmp_path / "classes", tmp_path / "mine", recipe=str(data.parent / "tiny.yaml"))) == 0
    assert "class dust" in capsys.readouterr().err
    assert load_model(tmp_path / "mine").info.classes == tuple(sorted(SIDES))
    assert_names_the_blocks(tmp_path / "mine")


def test_two_processes_train_one_model_under_torchrun(data, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    command = [sys.executable, *torchrun, "-m", "smartpc_pretrain.cli", *fit(data, tmp_path / "out", "--set=epochs=60")]
    subprocess.run(command, check=True, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"}, timeout=200)
    assert_names_the_blocks(tmp_path / "out")
    assert json.loads((tmp_path / "out.run" / "metrics.jsonl").read_text().splitlines()[-1])["step"] == 45


def test_existing_weights_are_not_overwritten(data, tmp_path, capsys):
    (tmp_path / "mine").write_text("precious")
    assert main(fit(data, tmp_path / "mine", "--overwrite")) == 1
    assert "is kept" in capsys.readouterr().err
    assert (tmp_path / "mine").read_text() == "precious"


def test_validation_holds_out_whole_objects():
    groups = np.repeat(np.arange(11), 5)
    dataset = Dataset([np.zeros((1, 3))] * 55, np.minimum(groups // 5, 2), ("a", "b", "lonely"), groups)
    train, validation = dataset.split(0.2)
    assert not set(train.groups) & set(validation.groups)
    assert np.bincount(validation.labels).tolist() == [5, 5]
    assert len(train) == 45


def test_a_file_with_too_few_points_is_left_out(data, tmp_path):
    dataset = load_dataset(data, "train")
    dataset = replace(dataset, clouds=[np.ones((3, 3), np.float32), *dataset.clouds[1:]])
    recipe = load_recipe(data.parent / "tiny.yaml", ["epochs=1"])
    training = fit_model(recipe, dataset, tmp_path, torch.device("cpu")).info.training
    assert training["objects"] + training["held_out"] == 29


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("epoch=3", "no setting epoch"),
        ("epochs=many", "epochs must be of type int"),
        ("epochs=0", "at least 1"),
        ("augmentation.mix=[", "not valid YAML"),
        ("augmentation=1", "augmentation must hold"),
        ("network.depth=2", "no setting network.depth"),
        ("network.preset=huge", "paper, small"),
        ("network.heads=5", "multiple of heads"),
    ],
)
def test_a_bad_recipe_names_its_cause(override, cause):
    with pytest.raises(InputError, match=cause):
        initial_model(load_recipe("modelnet40", [override]), ("a", "b"))
