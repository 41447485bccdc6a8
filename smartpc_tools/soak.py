"""A long run of frames through the node, watching its memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import psutil
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String
from tqdm import tqdm
from visualization_msgs.msg import MarkerArray

from smartpc.io.fields import join_objects, make_cloud
from smartpc.simulation import room
from smartpc_tools.driver.client import Client, cloud_message
from smartpc_tools.driver.robot import Robot, image_message
from smartpc_tools.driver.traffic import depth_image, objects_in_a_row

MALFORMED_EVERY = 100
IMAGE_EVERY = 250
LOOP_EVERY = 5000  # time turns back, as in a looped bag
SAMPLES = 200
ROOMS, ROOM_FRAMES = 10, 80


@dataclass(frozen=True)
class SoakFigures:
    answered: int  # frames whose every message was answered with its own stamp
    malformed: int
    # Growth is in the node's own memory, as the system may evict libraries' pages, which would hide a leak.
    early_mb: float  # the median of the second tenth of the run
    late_mb: float  # and of the last
    peak_mb: float  # libraries included
    exit_status: int


def soak(frames: int, model: str, device: str, is_raw: bool) -> SoakFigures:
    with Client() as client:
        child = client.start(model=model, device=device, segmenter="depth_camera" if is_raw else "none")
        node = psutil.Process(child.process.pid)
        client.collect(MarkerArray, "smartpc/markers", raw=True, keep=1)
        memory, answered = [], 0
        answers = (_drive if is_raw else _send_objects)(client, frames)
        for index, is_answered in enumerate(tqdm(answers, total=frames, unit="frame", disable=None)):
            answered += is_answered
            if index % max(1, frames // SAMPLES) == 0:
                memory.append(node.memory_info())
        own = [(each.rss - each.shared) / 1e6 for each in memory]
        tenths = [float(np.median(part)) for part in np.array_split(own, 10)]
        peak = max(each.rss for each in memory) / 1e6
        return SoakFigures(answered, frames // MALFORMED_EVERY, tenths[1], tenths[-1], peak, child.stop())


def _drive(client: Client, count: int) -> Iterator[bool]:
    """Through a row of like rooms, and then from the first again, with the map on."""
    rng, poses, robot = np.random.default_rng(0), list(room.tour(ROOM_FRAMES)), Robot(client)
    pieces = room.furnish(rng)
    depths = [room.depth_image(pieces, pose, rng)[0] for pose in poses]
    robot.connect()
    for index in range(count):
        number, step = divmod(index, ROOM_FRAMES)
        image = image_message(depths[step], "16UC1", (1 + index % LOOP_EVERY) * 10**8)
        if (index + 1) % MALFORMED_EVERY == 0:
            image.data = image.data[:-5]
        yield _is_answer(robot.look(room.robot_at(20 * (number % ROOMS), 0, 0) @ poses[step], image), image)


def _send_objects(client: Client, count: int) -> Iterator[bool]:
    clouds, labels = client.node.create_publisher(PointCloud2, "objects", 100), client.collect(String, "smartpc/labels")
    client.connect(clouds, labels)
    for messages in _mixed_frames(count):
        for message in messages:
            clouds.publish(message)
        yield sum(_is_answer(client.next_record(labels), message) for message in messages) == len(messages)


def _is_answer(record: dict[str, Any], message: Any) -> bool:
    return record["stamp"] == {"sec": message.header.stamp.sec, "nanosec": message.header.stamp.nanosec}


def _mixed_frames(count: int) -> Iterator[list[PointCloud2]]:
    """The messages of each frame. Objects come and go and wander, so tracks and ids keep turning over."""
    rng = np.random.default_rng(0)
    pool = [objects_in_a_row(8, points, seed) for seed, points in enumerate([50, 200, 500, 1000, 2000, 5000] * 4)]
    image = depth_image(objects_in_a_row(8, 8000))
    for index in range(count):
        shift = rng.normal([0, index // 20 % 50, 0], 0.02).astype(np.float32)
        objects = [cloud + shift for cloud in pool[index // 10 % len(pool)][: rng.geometric(0.45)]]
        stamp = 0 if index // 500 % 7 == 6 else (1 + index % LOOP_EVERY) * 10**8
        if (index + 1) % MALFORMED_EVERY == 0:
            yield [_malformed(objects[0], index // MALFORMED_EVERY, stamp)]
        else:
            layouts = [image] if index % IMAGE_EVERY == 0 else _layout(objects, int(rng.integers(10)))
            yield [cloud_message(cloud, stamp, f"sensor_{index % 2}") for cloud in layouts]


def _layout(objects: list[np.ndarray], kind: int) -> list[np.ndarray]:
    if kind == 0:
        return [join_objects([])]
    if kind == 1:
        return [join_objects([cloud.astype(np.float64) + 5e6 for cloud in objects])]
    if kind < 5:
        return [make_cloud(cloud) for cloud in objects]
    return [join_objects(objects)]


def _malformed(points: np.ndarray, number: int, stamp: int) -> PointCloud2:
    kind = number % 6
    values = {2: points * np.nan, 3: points * 0 + 1, 4: points * 1e36}.get(kind, points)
    message = cloud_message(make_cloud(values), stamp, "sensor_0")
    if kind == 0:
        message.data = message.data[:-5]
    elif kind == 1:
        message.fields = message.fields[:2]
    elif kind == 5:
        message.width = 2**31
    return message
