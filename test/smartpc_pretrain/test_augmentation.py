import numpy as np
import pytest

from smartpc_pretrain.augmentation import Augmentation, Augmenter
from smartpc_pretrain.datasets import load_dataset
from smartpc_pretrain.datasets.dataset import Dataset
from smartpc_pretrain.training.recipe import load_recipe


def two_balls(complete):
    points = np.random.default_rng(0).normal(size=(1024, 3))
    ball = (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32)
    return Dataset(
        [2 * ball + [10, 0, 0], ball * [1, 1, 0.01]], np.arange(2), ("ball", "disc"), None, np.full(2, complete)
    )


@pytest.mark.parametrize("complete", [True, False])
@pytest.mark.parametrize("recipe", ["indoor", "indoor40", "street", "modelnet40", "finetune"])
def test_every_draw_is_a_finite_cloud_of_about_the_objects_size(recipe, complete):
    augmenter = Augmenter(two_balls(complete), load_recipe(recipe).augmentation, 0)
    rng = np.random.default_rng(0)
    clouds = [augmenter.draw(0, rng)[0] for _ in range(100)]
    assert 3 < np.median([np.ptp(cloud, axis=0).max() for cloud in clouds]) < 5.5
    for cloud in clouds + [augmenter.draw(index, rng)[0] for index in range(len(augmenter.labels))]:
        assert len(cloud)
        assert np.isfinite(cloud).all()


def test_a_mixed_cloud_is_labelled_by_its_share_of_points():
    augmenter, rng = Augmenter(two_balls(True), Augmentation(stretch=1, mix=1), 0), np.random.default_rng(0)
    draws = [draw for draw in (augmenter.draw(0, rng) for _ in range(30)) if draw[1] == 1]
    assert draws
    for cloud, _, share, *_ in draws:
        assert np.mean(np.abs(cloud[:, 2]) < 0.03) == pytest.approx(share, abs=0.03)


def test_furniture_takes_in_scraps_and_a_cup_does_not():
    cube = np.random.default_rng(0).random((400, 3))
    dataset = Dataset([cube, cube / 10], np.arange(2), ("table", "cup"), None, np.zeros(2, bool))
    augmenter, rng = Augmenter(dataset, Augmentation(scraps=1), 0), np.random.default_rng(0)
    table, cup = ([len(augmenter.draw(index, rng).points) for _ in range(20)] for index in range(2))
    assert set(cup) == {400}
    assert 400 < np.mean(table) < 600


def test_a_scan_from_a_folder_loses_whole_rings(tmp_path):
    up, around = np.meshgrid(np.radians(np.arange(32) * 0.42 - 8), np.linspace(-0.2, 0.2, 100))
    (tmp_path / "wall").mkdir()
    np.save(
        tmp_path / "wall" / "a.npy",
        np.dstack([0 * up + 1, np.tan(around), np.tan(up) / np.cos(around)]).reshape(-1, 3) * 10,
    )
    augmenter = Augmenter(load_dataset(tmp_path, "train"), Augmentation(stretch=1, drop_beams=1), 0)
    counts = [len(augmenter.draw(0, np.random.default_rng(seed)).points) for seed in range(10)]
    assert all(count % 100 == 0 and count < 1600 for count in counts)


def test_the_sensor_the_floor_and_the_whole_object_move_with_the_cloud():
    cloud = np.random.default_rng(0).random((200, 3)) + np.array([3, 1, -1])
    extras = np.zeros(1, bool), cloud[:1], cloud[1:2, 2], [cloud[2:]]
    augmenter = Augmenter(
        Dataset([cloud], np.zeros(1, int), ("a",), None, *extras), Augmentation(mirror=True, turn=True), 0
    )
    for seed in range(4):
        draw = augmenter.draw(0, np.random.default_rng(seed))
        np.testing.assert_allclose([draw.sensor, *draw.whole], np.delete(draw.points, 1, axis=0), atol=1e-5)
        assert draw.floor == pytest.approx(draw.points[1, 2], abs=1e-5)


def test_the_benchmark_model_trains_on_clean_data():
    settings = load_recipe("modelnet40").augmentation
    assert not (settings.turn or settings.sensor or settings.drop_beams or settings.clutter)
