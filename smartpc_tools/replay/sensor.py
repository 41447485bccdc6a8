"""Which kind of sensor `--segment` takes a topic for, which model goes with it, and why."""

import re
from argparse import Namespace
from contextlib import suppress

import numpy as np

from smartpc.errors import InputError
from smartpc.io.fields import measured_points
from smartpc.segmentation.settings import PRESET_MODELS, PRESETS
from smartpc.upright import is_optical
from smartpc_ros.sources.kinds import CLOUD, LIVOX
from smartpc_tools.replay.bags.reader import Bag
from smartpc_tools.replay.topics import Feed, Topic

CAMERA, LIDAR = "depth_camera", "lidar"
NAMES = {
    LIDAR: ("lidar", "laser", "velodyne", "ouster", "livox", "hesai"),
    CAMERA: ("camera", "depth", "kinect", "realsense", "xtion", "astra", "stereo", "zed"),
}
LIDAR_FIELDS = ("ring", "line", "channel", "laser_id", "azimuth", "reflectivity")
MAX_LIDAR_BEAMS = 128
CAMERA_REACH = 8.0  # metres, within which most of a depth camera's points lie
CAMERA_HALF_ANGLE = 70  # degrees from the middle of its view to a corner, at most
MOST = 0.9
ENOUGH_POINTS = 100


def choose_sensor(
    args: Namespace, bag: Bag, topic: Topic, file_preset: str | None, file_model: str | None
) -> tuple[str, str]:
    """The preset, and the explanation. The command line decides, then the parameter file's values, then the bag."""
    if args.segment != "auto":
        preset, why = args.segment, "--segment names it"
    elif file_preset:
        preset, why = file_preset, "the parameter file names it"
    else:
        preset, why = _guess(bag, topic)
    if args.model:
        model, source = args.model, "--model names it"
    elif file_model:
        model, source = file_model, "the parameter file names it"
    else:
        model, source = PRESET_MODELS.get(preset, ""), "it goes with that sensor"
    others = " or ".join(f"--segment {name}" for name in PRESETS if name != preset)
    return preset, (
        f"The sensor is {preset}, because {why}. The model is {model}, because {source}. "
        f"To choose others, pass {others}, or --model."
    )


def _guess(bag: Bag, topic: Topic) -> tuple[str, str]:
    """From the first cloud that shows anything: a sensor that is starting may send empty ones."""
    if topic.kind != CLOUD:
        return (
            (LIDAR, "its messages are a Livox's") if topic.kind in LIVOX else (CAMERA, "its messages are depth images")
        )
    for parcel in Feed(bag, topic).parcels():
        with suppress(InputError):
            frame = parcel.frame()
            points = measured_points(frame.cloud)[0]
            if len(points) >= ENOUGH_POINTS:
                return (
                    _by_layout(frame.cloud, frame.frame_id) or _by_name(topic.name, frame.frame_id) or _by_view(points)
                )
    return _by_name(topic.name, "") or (LIDAR, f"no cloud has the {ENOUGH_POINTS} points that it takes to tell")


def _by_layout(cloud: np.ndarray, frame_id: str) -> tuple[str, str] | None:
    if is_optical(frame_id):
        return CAMERA, f"its frame '{frame_id}' is an optical one"
    if fields := [name for name in cloud.dtype.names or () if name.lower() in LIDAR_FIELDS]:
        return LIDAR, f"its points have a '{fields[0]}' field"
    if cloud.ndim == 2 and min(cloud.shape) > MAX_LIDAR_BEAMS:
        return CAMERA, f"its clouds are images of {cloud.shape[1]} x {cloud.shape[0]}"
    return None


def _by_name(topic: str, frame_id: str) -> tuple[str, str] | None:
    for preset, words in NAMES.items():
        for word in words:
            if re.search(rf"(?<![a-z]){word}", f"{topic} {frame_id}".lower()):
                return preset, f"its topic or frame has '{word}' in its name"
    return None


def _by_view(points: np.ndarray) -> tuple[str, str]:
    ranges = np.linalg.norm(points, axis=1)
    if np.quantile(ranges, MOST) > CAMERA_REACH:
        return LIDAR, f"many of its points are over {CAMERA_REACH:g} m away"
    directions = points / np.maximum(ranges, 1e-6)[:, None]
    middle = directions.mean(axis=0)
    in_view = directions @ middle > np.cos(np.radians(CAMERA_HALF_ANGLE)) * np.linalg.norm(middle)
    if in_view.mean() < MOST:
        return LIDAR, "its points lie all around it"
    return CAMERA, f"its points lie to one side of it, within {CAMERA_REACH:g} m"
