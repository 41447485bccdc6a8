"""What is wrong with a raw sensor's frame."""

import math

import numpy as np

from smartpc.checks.axes import check_optical_name, check_other_name
from smartpc.checks.mounting import check_mounting
from smartpc.checks.numbers import check_byte_order, check_distance
from smartpc.sample import FEWEST, spread_over
from smartpc.segmentation.settings import SegmenterSettings
from smartpc.upright import Orientation

SAMPLES = 512
FEWEST_FOR_PLANES = 100


def check_scene(
    measured: np.ndarray, frame_id: str, settings: SegmenterSettings, orientation: Orientation
) -> list[str]:
    """The first mistake only, since it would set off the later checks too."""
    sample, sensor = _sample(measured, SAMPLES), orientation.sensor
    if len(sample) < FEWEST:
        return []
    points = sample.clip(-1e15, 1e15).astype(np.float64) - (0 if sensor is None else sensor)
    problem = (
        check_byte_order(sample)
        or check_distance(points, frame_id, settings.filled(), sensor is not None)
        or check_optical_name(points, frame_id, orientation)
        or check_other_name(points, frame_id, orientation)
    )
    is_z_a_guess = orientation.is_guess and orientation.up is not None and sensor is not None
    if not problem and is_z_a_guess and len(points) >= FEWEST_FOR_PLANES:
        problem = check_mounting(points, math.radians(settings.max_tilt))
    return [problem] if problem else []


def is_optical_unawares(measured: np.ndarray, frame_id: str, orientation: Orientation) -> bool:
    """Its z was taken as up for want of tf, but it points forward, as in a frame named `kinect`."""
    if not orientation.is_guess:
        return False
    sample = _sample(measured, 4 * FEWEST).clip(-1e15, 1e15)
    return len(sample) >= FEWEST and bool(check_other_name(sample, frame_id, orientation))


def _sample(points: np.ndarray, count: int) -> np.ndarray:
    return points.take(spread_over(len(points), count), axis=0) if len(points) > count else points
