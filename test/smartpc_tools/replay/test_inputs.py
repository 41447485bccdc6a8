"""Depth images, masks, boxes and Livox scans, through `smartpc replay`."""

import numpy as np
import pytest
from scipy import ndimage

from smartpc.io.depth import deproject
from smartpc.io.fields import make_cloud
from smartpc.simulation.furniture import Piece
from smartpc.simulation.room import PINHOLE, depth_image, robot_at
from smartpc_tools.replay.bags.records import Record
from support.bags import SECOND, cloud_record, smartpc, tf_record, write_ros1, write_ros2
from support.driving import CAMERA
from support.messages import boxes_record, compressed_record, image_record, info_record, livox_record, pose_records
from support.scenes import TRAFFIC, lidar_view

DEPTH, MASK = depth_image(
    [Piece("chair", 2, 0.5, 30), Piece("table", 2.4, -0.8, 10)], robot_at(0, 0, 0), np.random.default_rng(0)
)
CLOUD = cloud_record(deproject(DEPTH, PINHOLE), SECOND, CAMERA, "/points")
IMAGE = [info_record(SECOND), image_record(DEPTH, "16UC1", SECOND)]


@pytest.fixture
def replay(capfd, tmp_path_factory):
    def replay(records, *options, write=write_ros2):
        return smartpc(
            capfd, "replay", write(tmp_path_factory.mktemp("inputs") / "in.bag", records), "--json", *options
        )

    return replay


def assert_same_objects(outcome, control, within=0.001):
    assert outcome.status == 0 and "warning" not in outcome.err, outcome.err
    ours, theirs = (
        sorted(each.records[-1]["objects"], key=lambda found: found["center"]) for each in (outcome, control)
    )
    assert [each["label"] for each in ours] == [each["label"] for each in theirs] != []
    np.testing.assert_allclose(
        *([each["center"] + each["size"] for each in one] for one in (ours, theirs)), atol=within
    )


@pytest.mark.parametrize(
    ("records", "within"),
    [
        (IMAGE, 0.001),
        (IMAGE[::-1], 0.001),
        ([info_record(SECOND, scale=2), image_record(DEPTH.astype(">u2"), "mono16", SECOND, padding=6)], 0.001),
        ([IMAGE[0], image_record(DEPTH * np.float32(0.001), "32FC1", SECOND)], 0.001),
        ([IMAGE[0], compressed_record(DEPTH, "16UC1", SECOND)], 0.001),
        ([IMAGE[0], compressed_record(DEPTH, "32FC1", SECOND)], 0.06),
        ([*IMAGE, image_record(np.zeros((4, 4, 3), "u1"), "rgb8", SECOND, "/colour/image")], 0.001),
    ],
)
def test_a_depth_bag_gives_the_objects_of_the_same_scene_as_clouds(replay, records, within):
    assert_same_objects(replay(records, "--segment"), replay([CLOUD], "--segment"), within)


def test_a_depth_bag_is_written_out_with_clouds_that_a_viewer_can_show(replay, capfd, tmp_path):
    outcome = replay(IMAGE, "--segment", "--out", tmp_path / "out")
    assert_same_objects(smartpc(capfd, "replay", tmp_path / "out", "--segment", "--json"), outcome)


@pytest.mark.parametrize(
    ("records", "options", "remedy"),
    [
        (IMAGE[1:], [], "no messages on /depth/camera_info, and no CameraInfo elsewhere; record it too"),
        ([IMAGE[1], info_record(SECOND, topic="/info")], [], "--camera-info-topic /info"),
        ([IMAGE[0], image_record(DEPTH[:200], "16UC1", SECOND)], [], "the CameraInfo is for 320 x 240"),
        ([IMAGE[0], compressed_record(DEPTH, "16UC1", SECOND, "rvl")], [], "compressedDepth.format to png"),
        ([IMAGE[0], image_record(MASK, "mono8", SECOND)], ["--topic", "/depth/image"], "is mono8, not depth"),
        ([Record("/scan", "sensor_msgs/msg/LaserScan", SECOND, b"\0\1\0\0")], [], "use a depth camera or a 3D LiDAR"),
        (
            [*IMAGE, image_record(MASK, "mono8", 2 * SECOND, "/masks")],
            ["--mask-topic", "/masks"],
            "the stamp of a frame",
        ),
        (
            [*IMAGE, image_record(MASK[:150], "mono8", SECOND, "/masks")],
            ["--mask-topic", "/masks"],
            "aligned to the colour",
        ),
    ],
)
def test_input_that_cannot_be_used_gets_a_remedy(replay, records, options, remedy):
    assert remedy in replay(records, "--segment", *options).err


def loosened(mask):
    return np.where(mask, mask, ndimage.maximum_filter(mask, 5))


BOXES = [
    (across.start - 4, down.start - 4, across.stop + 4, down.stop + 4) for down, across in ndimage.find_objects(MASK)
]
OUTLINES = {
    "loose": image_record(loosened(MASK), "mono8", SECOND + 3_000_000, "/masks", late=SECOND // 5),
    "large": image_record(np.kron(MASK, np.ones((2, 2))).astype("i4"), "32SC1", SECOND, "/masks"),
    "coloured": image_record(np.array([[0, 0, 0], [0, 9, 0], [200, 0, 0]], "u1")[MASK], "rgb8", SECOND, "/masks"),
    "boxes": boxes_record(BOXES, SECOND, late=SECOND // 5),
}


@pytest.mark.parametrize("sensor", [IMAGE, [CLOUD]])
@pytest.mark.parametrize("form", OUTLINES)
def test_outlines_give_their_objects_without_the_background(replay, sensor, form):
    exact = image_record(MASK, "mono8", SECOND, "/masks")
    ours, control = (
        replay([*pose_records(SECOND), *sensor, each], "--mask-topic", "/masks") for each in (OUTLINES[form], exact)
    )
    assert [each["label"] for each in control.records[0]["objects"]] == ["chair", "table"]
    assert_same_objects(ours, control, within=0.12)


def test_a_late_mask_goes_with_the_frame_of_its_own_stamp(replay):
    later = [image_record(DEPTH + np.uint16(500), "16UC1", SECOND + i * SECOND // 30) for i in (1, 2)]
    outcome = replay([*pose_records(SECOND), *IMAGE, *later, OUTLINES["loose"]], "--mask-topic", "/masks")
    assert [record["stamp"] for record in outcome.records] == [{"sec": 1, "nanosec": 0}]
    assert "2 of 3 frames had no mask" in outcome.err


@pytest.mark.parametrize("write", [write_ros2, write_ros1])
@pytest.mark.parametrize("frame_id", ["livox_frame", "livox"])
def test_a_livox_scan_gives_the_objects_of_the_same_cloud(replay, write, frame_id):
    points = lidar_view(TRAFFIC).astype(np.float32)
    control = replay([cloud_record(make_cloud(points), SECOND, frame_id)], "--segment", "lidar")
    assert_same_objects(replay([livox_record(points, SECOND, frame_id)], "--segment", write=write), control)


def test_sparse_livox_scans_are_gathered_without_the_robots_motion(replay):
    points, records = np.random.default_rng(0).permutation(lidar_view(TRAFFIC)).astype(np.float32), []
    for scan, back in enumerate((1.0, 0.5, 0.0)):
        stamp = SECOND + scan * SECOND // 10
        records += [
            tf_record("odom", "livox_frame", stamp, (-back, 0, 0)),
            livox_record(points[scan::3] + np.float32([back, 0, 0]), stamp),
        ]
    control = replay([cloud_record(make_cloud(points), SECOND, "livox_frame")], "--segment", "lidar")
    assert_same_objects(replay(records, "--segment", "--smoothing", "0", "--adaptation", "none"), control, within=0.05)
