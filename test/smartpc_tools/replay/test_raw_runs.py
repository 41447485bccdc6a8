"""The map that a replay writes, and the scoring of raw frames."""

import json

import numpy as np
import pytest

from smartpc.io.depth import deproject
from smartpc.io.fields import make_cloud
from smartpc.simulation.furniture import Piece
from smartpc.simulation.room import MOUNT, PINHOLE, depth_image, robot_at
from support.bags import SECOND, cloud_record, smartpc, write_ros2
from support.driving import CAMERA
from support.messages import pose_records

PIECES = [Piece("chair", 2, 0.7, 30), Piece("table", 2.5, -0.8, 0), Piece("chair", 3.1, 0.4, -20)]
DEPTH, MASK = depth_image(PIECES, robot_at(0, 0, 0), np.random.default_rng(0))
POINTS = deproject(DEPTH, PINHOLE).view("f4").reshape(-1, 3)
STAMPS = [SECOND + i * SECOND // 10 for i in range(4)]


def bag_of(path, cloud, frame_id=CAMERA, with_tf=True):
    frames = ([*pose_records(stamp, (10, 0, 0)) * with_tf, cloud_record(cloud, stamp, frame_id)] for stamp in STAMPS)
    return write_ros2(path, [record for frame in frames for record in frame])


def test_the_map_is_written_in_the_fixed_frame_and_opens_the_report(capfd, tmp_path):
    bag, file = bag_of(tmp_path / "bag", make_cloud(POINTS)), tmp_path / "map.json"
    assert smartpc(capfd, "replay", bag, "--segment", "--map", file, "--report", tmp_path).status == 0
    stored = json.loads(file.read_text())
    found = sorted((each["center"][:2], each["label"]) for each in stored["objects"])
    assert stored["frame_id"] == "odom" and [label for _, label in found] == [piece.name for piece in PIECES]
    np.testing.assert_allclose([place for place, _ in found], [(10 + p.x, p.y) for p in PIECES], atol=0.15)
    page = (tmp_path / "index.html").read_text()
    assert page.index("The map") < page.index("Summary") and page.count("The fused points") == 3

    assert "--overwrite" in smartpc(capfd, "replay", bag, "--segment", "--map", file).err
    assert smartpc(capfd, "replay", bag, "--segment", "--map", file, "--overwrite").status == 0
    file.write_text(file.read_text().replace("chair", "throne"))
    assert "is kept" in smartpc(capfd, "replay", bag, "--segment", "--map", file, "--overwrite").err


def test_without_a_fixed_frame_no_map_is_written_and_the_remedy_is_named(capfd, tmp_path):
    bag = bag_of(tmp_path / "bag", make_cloud(POINTS), with_tf=False)
    outcome = smartpc(capfd, "replay", bag, "--segment", "--map", tmp_path / "map.json")
    assert outcome.status == 1 and "there is no map" in outcome.err and not (tmp_path / "map.json").exists()


def test_point_labels_show_misses_and_false_objects(capfd, tmp_path):
    """The truth leaves out the second chair, and calls a patch of the floor a bin."""
    instances = np.where(MASK == 3, 0, MASK)
    instances[-12:, :40] = 4
    bag = bag_of(tmp_path / "bag", make_cloud(POINTS, kind=instances.ravel(), thing=instances.ravel()))
    (tmp_path / "names.txt").write_text("\nchair\ntable\n\nbin\n")
    truth = "--class-field", "kind", "--instance-field", "thing", "--class-names", tmp_path / "names.txt"
    outcome = smartpc(capfd, "replay", bag, "--segment", *truth, "--adaptation", "none", "--report", tmp_path)
    assert [outcome.row(name) for name in ("missed", "false objects", "F1 of published labels")] == [
        ["4"],
        ["4"],
        ["0.67"],
    ]
    assert (tmp_path / "index.html").read_text().count("errors: 2") == 4


@pytest.mark.parametrize(("yaw", "turn"), [("yaw", "0,52"), ("Yaw (deg)", "30")])
def test_boxes_from_a_spreadsheet_score_the_frames_that_they_name(capfd, tmp_path, yaw, turn):
    bag = bag_of(tmp_path / "bag", make_cloud((POINTS @ MOUNT[:3, :3].T + MOUNT[:3, 3]).astype("f4")), "base_link")
    rows = [f"stamp;class;x;y;z;length;width;height;{yaw}", f"1,1;Chair;2;0,7;0,48;0,5;0,5;0,9;{turn}"]
    rows += ["1,1;table;2,5;-0,8;0,4;0,9;1,45;0,75;", "1,1;sofa;0;9;0;1;1;1;0", "7;chair;1;1;1;1;1;1;0"]
    (tmp_path / "boxes.csv").write_text("\r\n".join(rows), "utf-8-sig")
    outcome = smartpc(capfd, "replay", bag, "--segment", "depth_camera", "--boxes", tmp_path / "boxes.csv")
    assert [outcome.row(name) for name in ("missed", "false objects")] == [["1", "1"], ["1", "1"]]
    assert "no frame matches 1 stamp, such as 7.0" in outcome.err and "1 of its boxes" in outcome.err


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,cup,0,0,0,1,0,1,0", "must be positive"),
        ("1,cup,0,0,0,1,1,1,90", "yaw_deg"),
        ("1,cup,0,,0,1,1,1,0", "the y ''"),
    ],
)
def test_a_bad_box_names_its_line(capfd, tmp_path, row, cause):
    (tmp_path / "boxes.csv").write_text(f"stamp,class,x,y,z,length,width,height,yaw\n{row}")
    outcome = smartpc(capfd, "replay", tmp_path, "--boxes", tmp_path / "boxes.csv")
    assert outcome.status == 1 and "line 2" in outcome.err and cause in outcome.err
