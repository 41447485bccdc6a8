import numpy as np

from smartpc import Classifier
from smartpc_pretrain.cli import main
from support.furniture import CHAIR, TABLE, points_on
from support.gadgets import views_of


def test_the_new_classes_stand_beside_the_shipped_ones(tmp_path):
    for name in ("cone", "hoop"):
        (tmp_path / "views" / name).mkdir(parents=True)
        for number, view in enumerate(views_of(name, 8)):
            np.save(tmp_path / "views" / name / f"{number}.npy", view)
    out, options = tmp_path / "mine.safetensors", ["--keep-classes", "--set", "min_steps=15"]
    assert main(["fit", "finetune", "--data", str(tmp_path / "views"), "--out", str(out), *options]) == 0
    clouds = [points_on(CHAIR), points_on(TABLE), *views_of("cone", 1, seed=1), *views_of("hoop", 1, seed=1)]
    ours, shipped = (Classifier(model, "none", "cpu")(clouds) for model in (out, "indoor"))
    assert [each.label for each in ours] == ["chair", "table", "cone", "hoop"]
    np.testing.assert_allclose(ours[0].spheres, shipped[0].spheres, atol=1e-5)
