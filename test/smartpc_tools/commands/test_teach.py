import numpy as np
import pytest

from smartpc import Classifier
from support.bags import smartpc
from support.gadgets import SHAPES, views_of


@pytest.fixture
def folder(tmp_path):
    for name in ("cone", "hoop", "unknown"):
        (tmp_path / "views" / name).mkdir(parents=True)
    for number, view in enumerate(views_of("cone", 10)):
        np.save(tmp_path / "views" / ("cone" if number else "unknown") / f"{number}.npy", view)
    SHAPES["hoop"]().export(tmp_path / "views" / "hoop" / "one.stl")
    return tmp_path / "views"


def test_it_teaches_from_scans_and_from_a_mesh_and_keeps_an_earlier_model(capfd, folder, tmp_path):
    out = tmp_path / "mine.safetensors"
    assert smartpc(capfd, "teach", folder, "--out", out).status == 0
    classifier = Classifier(out)
    assert classifier.classes[-2:] == ["cone", "hoop"]
    assert [each.label for each in classifier([*views_of("cone", 2, 1), *views_of("hoop", 2, 1)])] == ["cone"] * 2 + [
        "hoop"
    ] * 2
    again = smartpc(capfd, "teach", folder, "--out", out)
    assert again.status == 1 and "--overwrite" in again.err


def test_a_file_that_is_no_object_is_named_and_nothing_is_written(capfd, folder, tmp_path):
    np.save(folder / "hoop" / "few.npy", np.eye(3))
    outcome = smartpc(capfd, "teach", folder, "--out", tmp_path / "mine.safetensors")
    assert outcome.status == 1 and "few.npy has fewer than 10" in outcome.err
    assert not (tmp_path / "mine.safetensors").exists()
