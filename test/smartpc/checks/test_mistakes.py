"""Each mistake in a cloud gets its own message and no other, and clean clouds get none."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from smartpc.frame import Frame
from smartpc.io.fields import join_objects, make_cloud
from smartpc.io.files import read_cloud
from smartpc.model import Model
from smartpc.pipeline import Pipeline
from smartpc.settings import Settings
from smartpc.weights import load_model, save_model
from support.robots import shift, tree
from support.scenes import CRATES, TRAFFIC, camera_view, lidar_view, room, wall
from support.shapes import box, camera_pose, row

CAMERA, LIDAR, SEGMENTED = "depth_camera", "lidar", None
OPTICAL = "camera_optical_frame"
STREETS = [lidar_view(TRAFFIC), lidar_view([*TRAFFIC, wall(14)], height=0.7, lowest=-15, highest=15, beams=16)]


@pytest.fixture(scope="module")
def answer(tiny_model, tmp_path_factory):
    tiny, path = load_model(tiny_model), tmp_path_factory.mktemp("sized") / "sized.safetensors"
    save_model(Model(tiny.network, replace(tiny.info, max_size=40.0)), path)
    settings, poses = Settings(model=str(path), adaptation="none", threshold=0, mapping=False), {}
    pipelines = {
        preset: Pipeline(replace(settings, segmenter=preset or "none"), tree(poses))
        for preset in (CAMERA, LIDAR, SEGMENTED)
    }

    def answer(preset, cloud, frame_id, tf=(), up=()):
        poses.clear()
        poses.update(tf)
        pipelines[preset].reset()
        pipelines[preset].change(replace(pipelines[preset].settings, up=up))
        return pipelines[preset](Frame(cloud if cloud.dtype.names else make_cloud(cloud.astype("f4")), 1, frame_id))

    return answer


def problem(result):
    (only,) = result.problems
    return only


def optical(boxes=CRATES, height=1.2, pitch=25):
    return camera_view(boxes, height, pitch) @ camera_pose(pitch)[:3, :3]


def x_forward(boxes=CRATES, pitch=25):
    return turned(camera_view(boxes, pitch=pitch), "y", -pitch)


def turned(points, axes, degrees):
    return Rotation.from_euler(axes, degrees, degrees=True).apply(points)


def mounted(frame_id, pose):
    return {"base_link": shift(), frame_id: pose}


def centers(result):
    return np.array([detection.prediction.center for detection in result.detections])


@pytest.mark.parametrize(
    ("preset", "points", "frame_id"),
    [
        (CAMERA, optical(), OPTICAL),
        (CAMERA, optical([], height=0.25, pitch=60), OPTICAL),
        (CAMERA, x_forward(pitch=0), "camera_link"),
        (LIDAR, STREETS[0], "lidar"),
        (LIDAR, lidar_view(room(5, 4, 2.5)), "lidar"),
    ],
)
def test_a_scene_in_millimetres(answer, preset, points, frame_id):
    assert answer(preset, points, frame_id).problems == []
    assert "in millimetres" in problem(answer(preset, points * 1000, frame_id))


@pytest.mark.parametrize(
    ("objects", "frame_id"), [(row(3), "lidar"), ([box((0.4, 0, 0), (0.08, 0.08, 0.1))], "lidar"), ([box()], "")]
)
def test_objects_in_millimetres(answer, objects, frame_id):
    result = answer(SEGMENTED, join_objects([points * 1000 for points in objects]), frame_id)
    assert "in millimetres" in problem(result)
    assert {detection.label for detection in result.detections} == {"unknown"}


def test_a_sweep_that_nobody_segmented_is_not_taken_for_millimetres(answer):
    assert "segment it first" in problem(answer(SEGMENTED, STREETS[0] * 2, "lidar"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["<f4", ">f4", "<f8"])
@pytest.mark.parametrize(
    ("preset", "points", "frame_id"),
    [(LIDAR, STREETS[0], "lidar"), (CAMERA, optical().round(3), OPTICAL), (SEGMENTED, box(), "lidar")],
)
def test_a_wrong_byte_order_flag(answer, preset, points, frame_id, kind):
    points = points.astype(kind)
    points[::3] = np.nan
    cloud = make_cloud(points)
    assert answer(preset, cloud, frame_id).problems == []
    assert "byte order" in problem(answer(preset, cloud.view(cloud.dtype.newbyteorder()), frame_id))


@pytest.mark.parametrize("place", [(70, -90, 2), (-2500, 400, -30)])
@pytest.mark.parametrize("frame_id", ["odom", "map", "base_link"])
@pytest.mark.parametrize(
    ("preset", "view", "height", "name"),
    [
        (LIDAR, STREETS[0], 1.7, "velodyne"),
        (LIDAR, STREETS[0], 1.7, "top"),
        (CAMERA, camera_view(CRATES), 1.2, "camera"),
    ],
)
def test_range_is_taken_from_the_sensor_in_any_frame(answer, preset, view, height, name, frame_id, place):
    tf = {"odom": shift(), "map": shift(9, 4), "base_link": shift(*place), name: shift(*place) @ shift(z=height)}
    offset = tf[name][:3, 3] - tf[frame_id][:3, 3]
    control, moved = answer(preset, view, name, tf), answer(preset, view + offset, frame_id, tf)
    assert moved.problems == []
    assert len(control.detections) >= 2
    assert centers(moved) - offset == pytest.approx(centers(control), abs=0.25 if name == "top" else 0.05)


@pytest.mark.parametrize(
    ("preset", "view", "frame_id", "offset"),
    [
        (LIDAR, STREETS[0], "map", (25, 20, 2)),
        (LIDAR, STREETS[1], "odom", (-300, 20, 2)),
        (LIDAR, STREETS[0], "site", (90, -40, 2)),
        (LIDAR, STREETS[0], "utm", (5e5, 5e6, 100)),
        (CAMERA, camera_view(CRATES), "map", (4, 3, 1)),
    ],
)
def test_a_world_frame_without_tf(answer, preset, view, frame_id, offset):
    assert answer(preset, view, frame_id).problems == []
    assert "far from the origin" in problem(answer(preset, view + offset, frame_id))


@pytest.mark.parametrize("pitch", [0, 20, 50, 85])
@pytest.mark.parametrize("has_tf", [False, True])
def test_axes_that_do_not_match_the_frame_s_name(answer, pitch, has_tf):
    optical_tf = mounted(OPTICAL, camera_pose(pitch)) if has_tf else ()
    link = shift(z=1.2)
    link[:3, :3] = Rotation.from_euler("y", min(pitch, 60), degrees=True).as_matrix()
    assert "x forward" in problem(answer(CAMERA, x_forward(pitch=pitch), OPTICAL, optical_tf))
    result = answer(CAMERA, optical(pitch=pitch), "camera_link", mounted("camera_link", link) if has_tf else ())
    if has_tf or pitch > 70:
        assert "axes don't match" in problem(result)
    else:
        assert result.problems == []
        assert result.up == pytest.approx(camera_pose(pitch)[2, :3], abs=0.01)


def test_objects_with_x_forward_in_an_optical_frame(answer):
    result = answer(SEGMENTED, join_objects(row(2)), OPTICAL, mounted(OPTICAL, camera_pose()))
    assert "x forward" in problem(result)
    assert {detection.label for detection in result.detections} == {"unknown"}


def test_a_misnamed_frame_works_once_up_is_known(answer):
    pose, lean = camera_pose(25), np.radians(25)
    for result in (
        answer(CAMERA, optical(), "sim_camera"),
        answer(CAMERA, optical(), "kinect"),
        answer(CAMERA, optical(), "kinect", mounted("kinect", pose)),
        answer(CAMERA, optical(), "camera_link", up=tuple(pose[2, :3])),
        answer(CAMERA, x_forward(), OPTICAL, up=(-np.sin(lean), 0, np.cos(lean))),
    ):
        assert (len(result.detections), result.problems) == (len(CRATES), [])


@pytest.mark.parametrize("street", STREETS)
@pytest.mark.parametrize(
    ("angles", "cause"),
    [
        ((0, 25), "tilted"),
        ((-35, 0), "tilted"),
        ((30, 50), "tilted"),
        ((140, 0), "tilted"),
        ((180, 0), "upside down"),
        ((5, 172), "upside down"),
    ],
)
def test_a_lidar_that_is_not_upright(answer, street, angles, cause):
    points, up = turned(street, "xy", angles), turned([0, 0, 1], "xy", angles)
    message = problem(answer(LIDAR, points, "lidar"))
    assert cause in message and "tf" in message and "--up" in message
    assert answer(LIDAR, points, "lidar", up=tuple(up)).problems == []


def test_sensors_that_are_tilted_indoors(answer):
    assert "tilted" in problem(answer(LIDAR, turned(lidar_view(room(12, 9, 3), height=0.8), "y", 35), "lidar"))
    assert "tilted" in problem(answer(CAMERA, x_forward([*CRATES, wall(3)], pitch=40), "camera_link"))


@pytest.mark.parametrize(
    "view",
    [
        *STREETS,
        turned(STREETS[0], "x", 12),
        lidar_view(room(3, 2, 2.4), height=1.2, lowest=-15, highest=15, beams=16),  # only walls
        lidar_view(room(8, 6, 2.5), height=1.0, lowest=-7, highest=52),  # a ceiling and no floor
        lidar_view(room(30, 24, 3), height=2.4, lowest=-15, highest=15),  # more ceiling than floor
    ],
)
def test_a_level_lidar_gets_no_message(answer, view):
    assert answer(LIDAR, view, "lidar").problems == []


@pytest.mark.parametrize("distance", [0.5, 2, 7])
@pytest.mark.parametrize("yaw", [0, 10])
def test_a_view_of_only_a_wall_gets_no_message(answer, distance, yaw):
    view = turned(camera_view([wall(distance)], height=4, pitch=0), "z", yaw)
    pose = camera_pose(10)
    assert answer(CAMERA, view @ pose[:3, :3], OPTICAL, mounted(OPTICAL, pose)).problems == []
    assert answer(CAMERA, view, "camera_link").problems == []


@pytest.mark.parametrize(
    ("pattern", "preset", "frame_id"),
    [("tabletop/*_*_*.pcd", CAMERA, OPTICAL), ("lidar/*[0-9][0-9].pcd", LIDAR, "lidar")],
)
def test_real_scenes_get_no_message(answer, shared, pattern, preset, frame_id):
    results = [answer(preset, read_cloud(path).cloud, frame_id) for path in (shared / "data").glob(pattern)]
    assert [result.problems for result in results] == [[], []]
