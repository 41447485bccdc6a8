import dataclasses
import json
import re
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from rosbags.highlevel import AnyReader

from smartpc.io.fields import join_objects, make_cloud
from smartpc.io.files import read_cloud
from smartpc.io.folders import list_examples
from smartpc.settings import Settings
from smartpc_tools.replay.bags.reader import Bag
from smartpc_tools.replay.player import Player
from smartpc_tools.replay.scoring.summary import Summary
from smartpc_tools.replay.scoring.truth import Truth
from smartpc_tools.replay.topics import choose_topic
from support.bags import SECOND, blob, cloud_record, smartpc, tf_record, two_objects, write_ros1, write_ros2


@pytest.fixture
def replay(capfd, tiny_model):
    return lambda *arguments: smartpc(capfd, "replay", *arguments, "--model", tiny_model)


@pytest.fixture
def bag(tmp_path):
    return write_ros2(tmp_path / "run", two_objects())


def guesses(replay, bag):
    """The untrained model's answers, as rows of ground truth."""
    records = replay(bag, "--json", "--adaptation", "none", "--smoothing", 0, "--threshold", 0).records
    return [
        [f"{record['stamp']['sec']}.{record['stamp']['nanosec']:09d}", found["segment_id"] or 0, found["label"]]
        for record in records
        for found in record["objects"]
    ]


def csv_file(folder, rows):
    (folder / "labels.csv").write_text("".join(f"{stamp};{number};{name}\n" for stamp, number, name in rows))
    return folder / "labels.csv"


def test_every_message_is_answered_and_a_bad_one_leaves_no_trace(replay, tmp_path):
    records = two_objects(4)
    clean = replay(write_ros2(tmp_path / "clean", records), "--json").records
    bad = [cloud_record(make_cloud(np.full((9, 3), np.nan)), records[1].time + 1)]
    bad.append(dataclasses.replace(records[1], time=records[1].time + 2, data=records[1].data[:50]))
    outcome = replay(write_ros2(tmp_path / "bad", records[:2] + bad + records[2:]), "--json")
    assert [[found["id"] for found in record["objects"]] for record in clean] == [[0, 1]] * 4
    assert [record for record in outcome.records if record["objects"]] == clean
    assert (outcome.status, len(outcome.records)) == (0, 6)
    assert "are NaN" in outcome.err
    assert "is damaged" in outcome.err


def test_the_node_s_parameter_file_applies_and_options_override_it(replay, bag, tmp_path):
    params = tmp_path / "node.yaml"
    params.write_text("/robot/smartpc:\n  ros__parameters:\n    threshold: 1.0\n    background_ids: [4]\n")
    assert replay(bag, "--params", params).row("unknown") == ["100.0%"]
    outcome = replay(bag, "--params", params, "--threshold", 0)
    assert (outcome.row("unknown"), outcome.row("tracks")) == (["0.0%"], ["1"])


def test_up_and_the_robot_s_motion_come_from_the_bag_s_tf(replay, tmp_path):
    clouds, moves = [], []
    for i in range(1, 5):  # an optical frame, driving past a tall object
        x, y, z = (blob() - [-20, 5 * i, 0]).T
        clouds.append(cloud_record(join_objects([np.column_stack([-y, -z, x])]), i * SECOND // 10, "camera_optical"))
        moves.append(tf_record("odom", "base_link", i * SECOND // 10 - 1, (0, 5 * i, 0)))
    turn = np.array([-1, 1, -1]) * 120 / np.sqrt(3)
    mount = tf_record("base_link", "camera_optical", SECOND // 4, turn=turn, topic="/tf_static")  # recorded late
    outcome = replay(write_ros2(tmp_path / "tf", sorted([*clouds, *moves, mount], key=lambda r: r.time)), "--json")
    assert [record["objects"][0]["id"] for record in outcome.records] == [0] * 4
    assert outcome.records[0]["objects"][0]["size"] == pytest.approx([0.3, 0.2, 0.6], abs=0.02)
    assert "Which way is up" in replay(write_ros2(tmp_path / "no_tf", clouds)).err


def test_scores_modes_side_by_side_and_reports_rows_that_match_nothing(replay, bag, tmp_path):
    rows = guesses(replay, bag)
    rows[0][2], rows[1][2], rows[2][2] = "Teapot", "teapot", rows[2][2].upper()
    labels = csv_file(tmp_path, [*rows, ("9.5", 4, "box"), ("1.1", 5, "box")])
    outcome = replay(bag, "--labels", labels)
    assert outcome.row("adaptation") == ["stream", "none"]
    assert (outcome.row("right among those found")[1], outcome.row("Teapot")) == ("80.0%", ["2", "0.00", "0.00"])
    assert re.search(
        r"match no frame .*is 1.0+\): 9.5000.*\n.*no object in their frame: 5 at 1.1000.*\n.*Teapot", outcome.err
    )
    statuses = [
        replay(bag, "--labels", labels, "--adaptation", "none", "--min-accuracy", n).status for n in (8 / 12, 0.67)
    ]
    assert statuses == [0, 1]


def test_missed_objects_count_against_the_minimum(replay, tmp_path):
    bag = write_ros2(tmp_path / "one", [cloud_record(join_objects([blob()], [4]), SECOND)])
    ((_, _, name),) = guesses(replay, bag)
    rows = [(1 + frame / 10, number, name.upper()) for frame in range(10) for number in (4, 7)]
    labels = csv_file(tmp_path, [*rows, (1, 9, "unknown")])  # clutter need not be found
    outcome = replay(bag, "--labels", labels, "--adaptation", "none", "--min-accuracy", 0.99)
    assert [outcome.row(row) for row in ("accuracy", "missed", name)] == [["5.0%"], ["19"], ["20", "0.10"]]
    assert (outcome.status, "19 labelled objects missed" in outcome.out) == (1, True)


@pytest.mark.parametrize(("threshold", "accuracy"), [(1, "100.0%"), (0, "0.0%")])
def test_clutter_is_right_only_when_it_is_rejected(replay, bag, tmp_path, threshold, accuracy):
    labels = csv_file(tmp_path, [("1.0", 4, "unknown")])
    assert replay(bag, "--labels", labels, "--threshold", threshold).row("accuracy") == [accuracy] * 2


def test_modes_take_settings(replay, bag):
    modes = ["none", "stream:memory=1000,strength=1", "bn:views=24,augmentation=flip"]
    assert replay(bag, "--adaptation", ",".join(modes)).row("adaptation") == modes


def test_the_summary_and_the_report_say_what_was_assumed(replay, tmp_path):
    bag = write_ros2(tmp_path / "raw", [cloud_record(make_cloud(blob(points=9000)), SECOND, "kinect", "/points")])
    outcome = replay(bag, "--segment", "--up=-y", "--report", tmp_path / "report")
    for text in (outcome.err + outcome.out, (tmp_path / "report/index.html").read_text()):
        assert re.search("sensor is depth_camera, because .*kinect.* The model is .*tiny.*--segment lidar", text)
        assert "up came from: the up parameter (1 message)" in text


def test_ground_truth_that_matches_nothing_fails(replay, bag, tmp_path):
    outcome = replay(bag, "--labels", csv_file(tmp_path, [("77", 4, "box")]), "--min-accuracy", 0)
    assert (outcome.status, "matches no object" in outcome.err) == (1, True)
    assert "needs ground truth" in replay(bag, "--min-accuracy", 0.5).err


def test_objects_that_come_one_to_a_message_and_stamps_that_a_spreadsheet_rounded(replay, tmp_path):
    stamp = 1_700_000_000_123_456_789
    bag = write_ros2(tmp_path / "single", [cloud_record(make_cloud(blob(i)), stamp) for i in range(2)])
    rows = [("1700000000,12346", 0, guesses(replay, bag)[0][2]), ("1700000000,12346", 1, "teapot")]
    assert replay(bag, "--labels", csv_file(tmp_path, rows), "--adaptation", "none").row("accuracy") == ["50.0%"]


def test_ground_truth_from_a_class_field(replay, tmp_path):
    classes = np.repeat(np.uint8([3, 1, 2, 9]), [100, 200, 300, 300])
    points = np.concatenate([blob(i) for i in range(3)])
    cloud = make_cloud(points, class_id=classes, instance_id=np.repeat(np.int32([0, 1, 2]), 300))
    bag = write_ros2(tmp_path / "fields", [cloud_record(cloud, SECOND)])
    outcome = replay(bag, "--class-field", "class_id")
    assert (outcome.row("box")[0], outcome.row("cone")[0]) == ("1", "1")
    assert "no name for the 'class_id': 1 object" in outcome.err
    (tmp_path / "names.txt").write_text("\nROD\r\nrod\n")
    assert replay(bag, "--class-field", "class_id", "--class-names", tmp_path / "names.txt").row("rod")[0] == "2"
    assert "no field 'kind'" in replay(bag, "--class-field", "kind").err


def test_the_report_is_one_page_in_which_names_stay_text(replay, bag, tmp_path):
    labels = csv_file(tmp_path, [("1.0", 4, '<script>x</script>" $\\oops{$')])
    arguments = bag, "--labels", labels, "--report", tmp_path / "report"
    assert replay(*arguments).status == 0
    (page,) = (tmp_path / "report").iterdir()
    text = page.read_text()
    assert "<script" not in text
    assert "truly &lt;script&gt;x&lt;/script&gt;&#34;" in text
    assert re.findall(r'(?:src|href)="(.{5})', text) == ["data:"] * 5  # two charts, a wrong object, two tracks


@pytest.mark.parametrize("name", ["out", "out.mcap"])
def test_out_holds_the_input_with_labels_and_markers(replay, tmp_path, name):
    inputs = [tf_record("odom", "base_link", SECOND, topic="/tf_static"), *two_objects(3)]
    bag, out = write_ros1(tmp_path / "old.bag", inputs), tmp_path / name
    records = replay(bag, "--json", "--out", out).records
    with AnyReader([out]) as reader:  # by the type definitions in the bag
        written = [(c.topic, bytes(data), reader.deserialize(data, c.msgtype)) for c, _, data in reader.messages()]
    assert [(topic, data) for topic, data, _ in written if "smartpc" not in topic] == [
        (r.topic, r.data) for r in inputs
    ]
    assert [json.loads(message.data) for topic, _, message in written if topic == "/smartpc/labels"] == records
    texts = [marker.text.split()[0] for marker in written[-1][2].markers if marker.text]
    assert texts == [found["label"] for found in records[-1]["objects"]]
    assert "--overwrite" in replay(bag, "--out", out).err
    assert replay(bag, "--out", out, "--overwrite").status == 0


def test_saved_objects_are_upright_and_grouped_by_track(replay, bag, tmp_path):
    folder = tmp_path / "objects"
    options = "--save-objects", folder, "--up", "x", "--threshold", 0
    label = replay(bag, *options, "--json").records[0]["objects"][0]["label"]
    examples = list_examples(folder)
    assert [(example.label, example.group) for example in examples] == [(label, 0)] * 5 + [(label, 1)] * 5
    assert np.ptp(read_cloud(examples[0].path).points[:, 2]) == pytest.approx(0.2, abs=0.01)

    (folder / "mug").mkdir()
    examples[0].path.parent.rename(folder / "mug" / examples[0].path.parent.name)
    assert replay(bag, *options, "--overwrite").status == 1
    assert replay(write_ros2(tmp_path / "other", two_objects(1)), *options).status == 0
    assert [example.label for example in list_examples(folder)] == sorted([label] * 7 + ["mug"] * 5)
    assert sorted(sheet.name for sheet in folder.glob("*.png")) == ["other_sheet1.png", "run_sheet1.png"]


def test_a_long_track_is_saved_as_views_from_all_of_its_life(replay, tmp_path):
    replay(write_ros2(tmp_path / "long", two_objects(66)), "--save-objects", tmp_path / "objects")
    views = sorted(tmp_path.glob("objects/*/long_00000/*.pcd"))
    assert [int(view.stem.rpartition("_")[2]) for view in views] == list(range(0, 66, 4))


def test_memory_does_not_grow_with_the_bag(tiny_model, tmp_path):
    with Bag(write_ros2(tmp_path / "long", two_objects(260), "SQLITE3")) as bag:
        player = Player(bag, choose_topic(bag), Settings(model=str(tiny_model)))
        summary, held = Summary(["stream"], player.classes, Truth()), []
        for number, step in enumerate(player.play()):
            summary.add(step)
            if number == 50:
                tracemalloc.start()
            if number in (100, 250):
                held.append(tracemalloc.get_traced_memory()[0])
        tracemalloc.stop()
    assert held[1] - held[0] < 15 * len(step.record.data)  # 150 messages went by


def test_replay_imports_no_ros():
    code = "import sys, smartpc_tools.replay.session; print({'rclpy', 'sensor_msgs', 'std_msgs'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_real_robot_s_object(replay, shared):
    (record,) = replay(shared / "data/bags/watercan.bag", "--json").records
    assert (record["stamp"], record["frame_id"]) == ({"sec": 1527240251, "nanosec": 981310000}, "/ground")
    (can,) = record["objects"]
    assert can["center"] == pytest.approx([0.78, 0.17, 0.84], abs=0.02)
    assert can["size"] == pytest.approx([0.37, 0.14, 0.18], abs=0.02)
    with Bag(shared / "data/bags/watercan.bag") as bag:
        (step,) = Player(bag, choose_topic(bag), Settings()).play()
    assert (step.result.orientation.source, len(step.result.detections[0].points)) == ("tf, toward odom", 13966)


def test_a_real_lidar_s_sweeps(capfd, shared):
    path = shared / "data/bags/luminar.bag"
    whole, segmented = (smartpc(capfd, "replay", path, "--json", *options) for options in ([], ["--segment"]))
    assert [[found["label"] for found in record["objects"]] for record in whole.records] == [["unknown"]] * 5
    assert "--segment" in whole.err
    assert [record["stamp"]["nanosec"] for record in segmented.records][::4] == [15299642, 415789908]
    assert all(5 <= len(record["objects"]) <= 30 for record in segmented.records)
