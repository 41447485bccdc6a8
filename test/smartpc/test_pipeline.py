import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from smartpc.frame import Frame
from smartpc.io.fields import join_objects
from smartpc.model import Model
from smartpc.network.smartpc import SmartPC
from smartpc.pipeline import Pipeline
from smartpc.records import labels_record
from smartpc.settings import Settings
from smartpc.weights import load_model, save_model
from support.furniture import CHAIR, TABLE, points_on
from support.robots import shift, tree
from support.shapes import SECOND, box, camera_pose, row, seen_from

POSES = {}


@pytest.fixture(scope="module")
def loaded(tiny_model):
    settings = Settings(model=str(tiny_model), threshold=0)
    return Pipeline(settings, lambda target, source, stamp: POSES.get((target, source, stamp)))


@pytest.fixture
def pipeline(loaded):
    loaded.reset()
    return loaded


def frame(objects, tenths=1, frame_id="lidar"):
    return Frame(join_objects(objects), tenths * SECOND // 10, frame_id)


def ids(result):
    return [detection.id for detection in result.detections]


def test_ids_hold_while_the_robot_drives_and_the_camera_pans(pipeline):
    results = []
    for step in range(1, 8):
        pose = POSES["odom", "optical", step * SECOND // 10] = camera_pose(
            yaw=25 * (-1) ** step, position=(-step, 0, 1)
        )
        objects = [seen_from(pose, cloud) for cloud in row(3)]
        results.append(pipeline(frame(objects, step, "optical")))
        assert results[-1].detections[0].prediction.center == pytest.approx(seen_from(pose, [1, 0, 0]), abs=0.03)
    assert len({tuple(ids(result)) for result in results}) == 1


def test_two_cameras_do_not_share_tracks(pipeline):
    left, right, left_again = (ids(pipeline(frame([box()], 1, name))) for name in ("left", "right", "left"))
    assert left == left_again != right


@pytest.mark.parametrize(
    ("cloud", "frame_id", "cause"),
    [
        (box(size=(30, 30, 0.1)), "lidar", "segment it first"),
        (box() * 1e300, "lidar", "too large"),
        (np.ones((500, 3)), "lidar", "distinct"),
        (box((0, 0, 1)), "camera_optical_frame", "set `up`"),
    ],
)
def test_an_unusable_object_is_unknown_and_leaves_no_trace(pipeline, cloud, frame_id, cause):
    def run(interrupted):
        pipeline.reset()
        first = ids(pipeline(frame(row(2), 1)))[0]
        if interrupted:
            bad = pipeline(frame([cloud], 500, frame_id))
            assert [(detection.id, detection.label) for detection in bad.detections] == [(-1, "unknown")]
            assert cause in bad.problems[0]
            json.dumps(labels_record(bad), allow_nan=False)
        after = pipeline(frame(row(3, seed=4), 2))
        return [(detection.id - first, detection.scores.tolist()) for detection in after.detections]

    assert run(interrupted=True) == run(interrupted=False)


def test_scores_are_smoothed_over_a_track(pipeline):
    first, second = (pipeline(frame([box(seed=step)], step)).detections[0] for step in (1, 2))
    assert second.scores == pytest.approx((0.7 * first.prediction.scores + second.prediction.scores) / 1.7)


def test_one_glimpse_of_another_shape_is_forgotten(pipeline):
    pipeline(frame([box()], 1))
    second = pipeline(frame([box(size=(0.5, 0.3, 0.2))], 2)).detections[0]
    assert second.scores == pytest.approx(second.prediction.scores)


def test_an_object_that_follows_a_silence_starts_afresh(tiny_model):
    pipeline = Pipeline(Settings(model=str(tiny_model), adaptation="stream:lookalikes=0", threshold=0))
    before = [pipeline(frame([box(seed=step)], step)).detections[0] for step in (1, 2, 3)]
    after = pipeline(frame([box(size=(0.3, 0.3, 0.4))], 103)).detections[0]
    assert after.id not in {detection.id for detection in before}
    assert after.scores == pytest.approx(after.prediction.scores)


def test_the_model_is_told_where_tf_puts_the_sensor_and_the_floor(tiny_model, tmp_path):
    tiny = load_model(tiny_model)
    network = SmartPC(replace(tiny.network.config, placement_input=True), len(tiny.info.classes))
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.3, generator=torch.Generator().manual_seed(weights.numel()))
    save_model(Model(network, tiny.info), tmp_path / "placed.safetensors")
    poses = {"odom": shift(), "base_link": shift(3, 0, -0.5), "lidar": shift(3, 0, 1)}
    pipeline = Pipeline(Settings(model=str(tmp_path / "placed.safetensors"), adaptation="none"), tree(poses))

    scores = pipeline(frame([box()], frame_id="odom")).detections[0].scores
    for known in ({"sensor": (3, 0, 1), "floor": -0.5}, {"sensor": (3, 0, 1)}, {"floor": -0.5}):
        assert np.allclose(pipeline.classifier([box()], **known)[0].scores, scores) == (len(known) == 2)


def test_one_stray_frame_does_not_give_an_excluded_object_a_listed_name():
    pipeline = Pipeline(Settings(model="indoor", adaptation="none", classes=("table",), threshold=0.0))
    chair, table = points_on(CHAIR), points_on(TABLE)
    low, size = chair.min(axis=0), np.ptp(chair, axis=0)
    in_its_place = low + (table - table.min(axis=0)) / np.ptp(table, axis=0) * size * [1.3, 1.5, 0.85]
    found = [pipeline(frame([cloud], i + 1)).detections[0] for i, cloud in enumerate([chair] * 4 + [in_its_place])]
    assert len({each.id for each in found}) == 1
    assert found[-1].prediction.label == "table"
    assert [each.label for each in found] == ["unknown"] * 5
