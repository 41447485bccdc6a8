import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smartpc.errors import InputError
from smartpc.io.fields import coordinates, make_cloud
from smartpc.io.objects import split_objects
from smartpc_ros.clouds import MAX_POINTS, decode, encode
from smartpc_ros.sources.kinds import CLOUD
from smartpc_tools.replay.bags.records import Record, build, header
from support.bags import as_message

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)
POINTS = np.random.default_rng(0).normal(size=(12, 3)).astype(np.float32)
IDS = np.arange(12) % 3
CODES = {"u1": 2, "i2": 3, "u4": 6, "f4": 7, "f8": 8}


def field(*values):
    return build("sensor_msgs/msg/PointField", *values)


def plain(**changes):
    return dataclasses.replace(as_message(make_cloud(POINTS, instance_id=IDS.astype("i4"))), **changes)


@st.composite
def legal_layouts(draw):
    """Packed byte by byte, without the encoder: any padding, order, alignment, byte order, precision and shape."""
    order, real = draw(st.sampled_from("<>")), draw(st.sampled_from(["f4", "f8"]))
    columns = [(axis, real, POINTS[:, i, None]) for i, axis in enumerate("xyz")]
    columns += [("instance_id", draw(st.sampled_from(list(CODES))), IDS[:, None]), ("normal", "f4", POINTS)]
    fields, rows = [], [b""] * len(POINTS)
    for name, kind, values in draw(st.permutations(columns)):
        padding = b"\xff" * draw(st.integers(0, 5))
        fields.append(field(name, len(rows[0]) + len(padding), CODES[kind], values.shape[1]))
        rows = [row + padding + value.tobytes() for row, value in zip(rows, values.astype(order + kind), strict=True)]
    after_point, after_row = (b"\xff" * draw(st.integers(0, 9)) for _ in range(2))
    width = draw(st.sampled_from([1, 3, 12]))
    lines = [after_point.join([*rows[i : i + width], after_row]) for i in range(0, 12, width)]
    data, step = np.frombuffer(b"".join(lines), "u1"), len(rows[0] + after_point)
    shuffled = draw(st.permutations(fields))
    return build(CLOUD, header(0, ""), len(lines), width, shuffled, order == ">", step, len(lines[0]), data, True)


@seeded
@given(legal_layouts())
def test_every_legal_layout_gives_the_same_objects_from_a_view(message):
    before = message.data.tobytes()
    cloud = decode(message)
    objects = split_objects(cloud)
    assert [points.tolist() for points in objects.clouds] == [POINTS[i::3].tolist() for i in range(3)]
    assert np.shares_memory(cloud, message.data)
    assert message.data.tobytes() == before


@seeded
@given(legal_layouts(), st.data())
def test_a_damaged_message_gives_finite_points_or_an_input_error(message, data):
    number = st.one_of(st.integers(0, 64), st.sampled_from([2**16, 2**31, 2**32 - 1]))
    for name in data.draw(st.sets(st.sampled_from(["height", "width", "point_step", "row_step"]), max_size=2)):
        setattr(message, name, data.draw(number))
    for name in data.draw(st.sets(st.sampled_from(["offset", "datatype", "count"]), max_size=2)):
        setattr(data.draw(st.sampled_from(message.fields)), name, data.draw(number))
    message.fields[0].name = data.draw(st.sampled_from([message.fields[0].name, "x", "", "_", "label", "rgb"]))
    size = data.draw(st.sampled_from([len(message.data), 0, 7, 4096]))
    message.data = np.random.default_rng(data.draw(st.integers(0, 99))).integers(0, 256, size, np.uint8)
    try:
        objects = split_objects(decode(message), data.draw(st.sampled_from(["auto", "rgb", "normal"])))
    except InputError:
        return
    assert all(len(points) and np.isfinite(points).all() for points in objects.clouds)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"data": np.zeros(191, "u1")}, "too short: 191 bytes"),
        ({"fields": [field("x", 0, 7, 1)]}, "no y, z; its fields are: x"),
        ({"fields": [field("x", 0, 42, 1)]}, "unknown datatype 42"),
        ({"point_step": 14}, "'instance_id' ends beyond"),
        ({"height": 2, "width": 6, "row_step": 80}, "row_step is 80"),
        ({"width": MAX_POINTS + 1}, "over the limit"),
    ],
)
def test_refusals_name_the_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        decode(plain(**changes))


def test_careless_but_unambiguous_messages_are_read():
    fields = [field(name, 4 * i, 7, 0) for i, name in enumerate("xyz")]
    for message in (plain(row_step=0, height=2, width=6), plain(row_step=5000), plain(fields=fields)):
        assert coordinates(decode(message))[0].tolist() == POINTS.tolist()
    assert decode(plain(width=0, fields=[], point_step=0)).size == 0


def test_is_dense_is_not_trusted_and_map_coordinates_keep_their_precision():
    points = np.array([[np.nan, 1, 1], [5e6 + 0.001, 4e5, 1], [0, 0, 0], [1, -np.inf, 1]])
    message = dataclasses.replace(as_message(make_cloud(points)), is_dense=True)
    assert split_objects(decode(message)).clouds[0].tolist() == [points[1].tolist()]


def test_a_real_message_with_an_unaligned_field(shared):
    message = Record("", CLOUD, 0, (shared / "data/bags/pointcloud2.cdr").read_bytes()).message()
    cloud = decode(message)
    assert (cloud.size, cloud.itemsize) == (64_000, 26)
    assert np.abs(cloud["timestamp"] / 1e9 - 1714506077).max() < 1 or np.abs(cloud["timestamp"] - 1714506077).max() < 1


def test_rclpy_messages_survive_the_wire():
    serialization = pytest.importorskip("rclpy.serialization")
    from sensor_msgs.msg import PointCloud2, PointField
    from std_msgs.msg import Header

    cloud = make_cloud(POINTS, label=IDS.astype("u2")).reshape(3, 4)
    wire = serialization.serialize_message(encode(cloud, Header(), PointCloud2, PointField))
    assert np.array_equal(decode(serialization.deserialize_message(wire, PointCloud2)), cloud)
    assert np.array_equal(decode(Record("", CLOUD, 0, wire).message()), cloud)


def test_agrees_with_sensor_msgs_py():
    oracle = pytest.importorskip("sensor_msgs_py.point_cloud2", reason="sensor_msgs_py comes with a ROS install")
    from sensor_msgs.msg import PointCloud2, PointField
    from std_msgs.msg import Header

    theirs = oracle.create_cloud_xyz32(Header(), POINTS)
    ours = encode(make_cloud(POINTS, ring=IDS.astype("u2"), time=IDS / 7), Header(), PointCloud2, PointField)
    for message in (theirs, ours):
        assert decode(message).ravel().tolist() == oracle.read_points(message).tolist()
