import shutil
import sqlite3
from contextlib import closing

import pytest

from smartpc.errors import InputError
from smartpc_tools.replay.bags.reader import Bag
from smartpc_tools.replay.bags.records import TRANSFORMS
from smartpc_tools.replay.topics import choose_topic
from support.bags import SECOND, tf_record, two_objects, write_ros1, write_ros2

RECORDS = two_objects(160)  # over a megabyte, so more than one chunk
ROS2 = [
    ("SQLITE3", "NONE"),
    ("SQLITE3", "FILE"),
    ("SQLITE3", "MESSAGE"),
    ("MCAP", "NONE"),
    ("MCAP", "FILE"),
    ("MCAP", "MESSAGE"),
    ("MCAP", "STORAGE"),
]


def read(path):
    with Bag(path) as bag:
        return [(record.time, record.cdr()) for record in bag.records([choose_topic(bag).name])], bag.warnings


def expected(count=None):
    return [(record.time, record.data) for record in RECORDS[:count]]


def storage_file(folder):
    return next(file for file in folder.iterdir() if file.name != "metadata.yaml")


def check_cuts(file):
    whole = file.read_bytes()
    for share in (0.9, 0.45):
        file.write_bytes(whole[: int(len(whole) * share)])
        records, warnings = read(file)
        assert records == expected(len(records))
        assert share - 0.15 < len(records) / len(RECORDS) < 1
        assert "cut short" in warnings[0]


@pytest.mark.parametrize(("storage", "compression"), ROS2)
def test_ros2_as_a_folder_a_file_without_metadata_and_cut_short(tmp_path, storage, compression):
    folder = write_ros2(tmp_path / "bag", RECORDS, storage, compression)
    assert read(folder) == read(storage_file(folder)) == (expected(), [])
    (folder / "metadata.yaml").unlink()
    assert read(folder) == (expected(), [])
    check_cuts(storage_file(folder))


@pytest.mark.parametrize("compression", [None, "LZ4"])
def test_ros1_whole_and_cut_short(tmp_path, compression):
    path = write_ros1(tmp_path / "old.bag", RECORDS, compression)
    assert read(path) == (expected(), [])
    check_cuts(path.rename(tmp_path / "old.bag.active"))


def test_split_files_are_read_in_order_and_a_missing_one_is_reported(tmp_path):
    folder = tmp_path / "split"
    folder.mkdir()
    for i in range(12):
        storage_file(write_ros2(tmp_path / str(i), RECORDS[i : i + 1])).rename(folder / f"split_{i}.mcap")
    assert read(folder) == (expected(12), [])
    (folder / "metadata.yaml").write_text("relative_file_paths:\n- split_11.mcap\n- split_12.mcap\n")
    assert read(folder) == (expected(12), ["split_12.mcap, which metadata.yaml lists, is missing"])


def test_a_bag_without_type_definitions(tmp_path):
    folder = write_ros2(tmp_path / "humble", RECORDS[:3], "SQLITE3")
    with closing(sqlite3.connect(storage_file(folder))) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3")
    assert read(folder) == (expected(3), [])


def test_messages_left_in_the_write_ahead_log_by_a_crash(tmp_path):
    folder = write_ros2(tmp_path / "running", RECORDS[:1], "SQLITE3")
    with closing(sqlite3.connect(storage_file(folder), isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("INSERT INTO messages (topic_id, timestamp, data) VALUES (1, ?, ?)", expected()[1])
        shutil.copytree(folder, tmp_path / "crashed")
    assert read(tmp_path / "crashed")[0] == expected(2)


def test_several_cloud_topics_are_listed_as_options(tmp_path):
    with Bag(write_ros2(tmp_path / "bag", two_objects(2, topic="/left") + two_objects(3, topic="/right"))) as bag:
        assert choose_topic(bag, "right").name == "/right"
        for wanted in (None, "/middle"):
            with pytest.raises(InputError, match=r"--topic /left  \(2 messages\)\n  --topic /right  \(3"):
                choose_topic(bag, wanted)


def test_what_is_no_bag_of_clouds_is_refused_with_the_cause(tmp_path):
    write_ros2(tmp_path / "only_tf", [tf_record("a", "b", SECOND)])
    causes = {"absent": "does not exist", "notes.txt": "not a bag", "only_tf": "no PointCloud2 messages.*/tf"}
    causes |= dict.fromkeys(["junk.mcap", "junk.db3", "junk.bag", "junk.db3.zstd"], "damaged")
    for name, cause in causes.items():
        if "." in name:
            (tmp_path / name).write_text("Dear reader")
        with pytest.raises(InputError, match=cause):
            read(tmp_path / name)


def test_a_real_bag_s_transforms_include_the_old_message_type(shared):
    with Bag(shared / "data/bags/watercan.bag") as bag:
        assert sum(record.msgtype == TRANSFORMS for record in bag.records(["/tf"])) == 3532
