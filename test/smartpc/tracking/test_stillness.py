import itertools

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from smartpc.frame import Frame
from smartpc.io.fields import join_objects
from smartpc.pipeline import Pipeline
from smartpc.settings import Settings
from smartpc.weights import load_model, save_model
from support.shapes import SECOND, box

CENTER = np.array([3.0, 0, 0])
CHANGES = {
    "moved": lambda points: points + np.array([0, 0.1, 0]),
    "turned": lambda points: (points - CENTER) @ np.array([[0.98, 0.2, 0], [-0.2, 0.98, 0], [0, 0, 1]]) + CENTER,
    "grown": lambda points: (points - CENTER) * 1.02 + CENTER,
    "thinned": lambda points: points[20:],
}


@pytest.fixture
def model(tiny_model, tmp_path):
    """A model that is sure of everything, or of nothing."""

    def make(is_sure):
        changed = load_model(tiny_model)
        last = changed.network.class_head[-1]
        last.weight.data *= 0.01
        last.bias.data.zero_()[0] = 50 * is_sure
        save_model(changed, path := tmp_path / f"{is_sure}.safetensors")
        return path

    return make


class Camera:
    def __init__(self, model, period=SECOND // 10, threshold=0, **settings):
        self.pose = np.eye(4)
        self.pipeline = Pipeline(Settings(model=str(model), threshold=threshold, **settings), self.lookup)
        self._rng, self._stamps = np.random.default_rng(0), itertools.count(period, period)

    def lookup(self, target, source, stamp):
        return self.pose.copy() if (target, source) == ("odom", "lidar") else None

    def look(self, change=lambda points: points):
        points = (change(box(CENTER)) - self.pose[:3, 3]) @ self.pose[:3, :3]
        cloud = join_objects([points + self._rng.normal(0, 0.001, points.shape)])
        (detection,) = self.pipeline(Frame(cloud, next(self._stamps), "lidar")).detections
        return detection.prediction

    def times_named(self, frames):
        predictions = [self.look() for _ in range(frames)]
        return len({id(each.probabilities) for each in predictions})


def is_renamed(before, after):
    return after.probabilities is not before.probabilities


def test_a_still_object_is_named_until_it_settles_and_then_now_and_again(tiny_model):
    camera = Camera(tiny_model)
    assert camera.times_named(3) == 3
    assert camera.times_named(40) == 5


def test_without_smoothing_every_frame_is_named(tiny_model):
    assert Camera(tiny_model, smoothing=0).times_named(8) == 8


@pytest.mark.parametrize("is_sure", [False, True])
@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_small_change_has_only_a_doubtful_object_named_again_and_after_the_answer(model, change, is_sure):
    camera = Camera(model(is_sure), threshold=0.9)
    camera.times_named(2)
    before = camera.look()
    assert not is_renamed(before, camera.look())
    assert not is_renamed(before, camera.look(change))
    assert is_renamed(before, camera.look(change)) != is_sure


def test_a_small_change_has_a_doubtful_object_named_at_once_while_its_label_is_in_question(model):
    camera = Camera(model(is_sure=False))
    camera.times_named(4)
    camera.pipeline.change(Settings(model=camera.pipeline.settings.model, threshold=0.9))
    assert is_renamed(camera.look(), camera.look(CHANGES["moved"]))


def test_a_faster_sensor_has_a_still_object_named_no_more_often(tiny_model):
    camera = Camera(tiny_model, period=SECOND // 100)
    camera.times_named(3)
    assert camera.times_named(130) == 3


@pytest.mark.parametrize("change", [lambda points: (points - CENTER) * 1.1 + CENTER, lambda points: points[::2]])
def test_a_large_change_has_a_sure_object_named_again(model, change):
    camera = Camera(model(is_sure=True))
    camera.times_named(2)
    assert is_renamed(camera.look(), camera.look(change))


def test_the_box_and_the_skeleton_stay_on_the_object_while_the_robot_drives_and_turns(model):
    camera = Camera(model(is_sure=True))
    camera.times_named(2)
    before = camera.look()
    turn, place = Rotation.from_euler("z", 0.5).as_matrix(), np.array([0.2, 0.1, 0])
    camera.pose[:3] = np.column_stack([turn, place])
    after = camera.look()
    assert not is_renamed(before, after)
    np.testing.assert_allclose(turn @ after.center + place, before.center, atol=1e-3)
    np.testing.assert_allclose(turn @ after.rotation, before.rotation, atol=1e-6)
    np.testing.assert_allclose(after.points @ turn.T + place, before.points, atol=1e-3)
    np.testing.assert_allclose(after.spheres[:, :3] @ turn.T + place, before.spheres[:, :3], atol=1e-3)
    np.testing.assert_array_equal(after.spheres[:, 3], before.spheres[:, 3])


def test_an_object_that_dwindles_to_a_few_points_stays_unusable_until_it_returns(tiny_model):
    camera = Camera(tiny_model)
    camera.times_named(4)
    few = [camera.look(lambda points: points[:9]) for _ in range(3)]
    assert all("fewer than 10" in each.problem for each in few)
    assert len(camera.look().spheres)


def test_a_slow_creep_does_not_leave_the_box_behind(tiny_model):
    camera = Camera(tiny_model)
    for step in range(30):
        shift = np.array([0, 0.002 * step, 0])
        assert abs(camera.look(shift.__add__).center[1] - shift[1]) < 0.004


def test_another_up_and_a_lesson_each_have_it_named_again(tiny_model):
    camera = Camera(tiny_model)
    camera.times_named(2)
    before = camera.look()
    camera.pipeline.change(Settings(model=str(tiny_model), threshold=0, up=(0, 0.1, 1)))
    assert is_renamed(before, camera.look())
    camera.times_named(2)
    camera.pipeline.teach("crate", 0)
    assert len(camera.look().probabilities) == len(before.probabilities) + 1
