"""Why objects can't be named."""

from statistics import median

import numpy as np

from smartpc.checks.axes import check_optical_name, may_be_misnamed_optical
from smartpc.checks.numbers import MILLIMETRES, check_byte_order
from smartpc.frame import Frame, Segments
from smartpc.input_settings import InputSettings
from smartpc.sample import FEWEST, spread_over
from smartpc.tracking.boxes import Boxes
from smartpc.upright import Orientation, no_up_hint

SAMPLED = 4  # objects
FAR = 150.0  # metres; few sensors reach so far, and few cameras come so many millimetres near
SEGMENT = "segment it first (launch with segmenter:=depth_camera or lidar, replay with --segment)"
WHOLE_IMAGE = f"A cloud is a whole depth image. Unless it is one object (then set `id_field` to none), {SEGMENT}."


def check_objects(
    frame: Frame, objects: Segments, boxes: Boxes, orientation: Orientation, settings: InputSettings, max_size: float
) -> list[str]:
    """For each object, a message or "". `max_size` is the length of the longest object that the model knows."""
    lengths = boxes.sizes.max(axis=1).tolist()
    if not lengths:
        return []
    is_odd = min(lengths) < 1e-4 or max(lengths) > FAR
    if is_odd and (problem := check_byte_order(_sample(objects))):
        return [problem] * len(lengths)
    if objects.is_scene:
        return [WHOLE_IMAGE] * len(lengths)

    too_large = f"An object is over {max_size:g} m long, too large for any class."
    if max_size < median(lengths) < 1000 * max_size and _is_beyond_any_sensor(
        objects, max(lengths), orientation.sensor
    ):
        return [f"{too_large} {MILLIMETRES}"] * len(lengths)
    too_large += f" If it is a scene, {SEGMENT}."
    problem = ""
    if may_be_misnamed_optical(frame.frame_id, orientation):
        problem = check_optical_name(_sample(objects).clip(-1e15, 1e15), frame.frame_id, orientation)
    if not problem and orientation.up is None:
        problem = no_up_hint(frame.frame_id, settings)
    return [too_large if length > max_size else problem for length in lengths]


def _sample(objects: Segments) -> np.ndarray:
    return np.concatenate([points[spread_over(len(points), FEWEST)] for points in objects.clouds[:SAMPLED]])


def _is_beyond_any_sensor(objects: Segments, length: float, sensor: np.ndarray | None) -> bool:
    """A scene in metres is too large as well, but not by this much."""
    distance = 0 if sensor is None else np.median(np.linalg.norm(_sample(objects) - sensor, axis=1))
    return bool(length > 2 * FAR or distance > FAR)
