"""From a raw frame to its objects: cells, the ground, patches, joins, and what is left once the walls are gone."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from smartpc.checks.scenes import check_scene, is_optical_unawares
from smartpc.frame import Frame, Segments
from smartpc.io.fields import measured_points
from smartpc.jit import kernel
from smartpc.segmentation.cells import Membership
from smartpc.segmentation.features import describe_regions
from smartpc.segmentation.joining import join_regions
from smartpc.segmentation.networks import JOBS, load_network
from smartpc.segmentation.regions import POINTS
from smartpc.segmentation.scene import read_scene
from smartpc.segmentation.settings import SegmenterSettings
from smartpc.segmentation.vectors import INDEX
from smartpc.upright import Orientation

MAX_OBJECTS = 256  # the largest are kept
STRUCTURE = 0.3  # the chance of being a wall, floor or ceiling at which a region is dropped
MOUNT = 1.0  # metres over the floor, for a sensor of which tf tells only where its robot stands


@dataclass(frozen=True)
class Segmentation:
    rows: list[np.ndarray]  # each object's indices into the points, the largest object first
    wholeness: np.ndarray  # each one's chance of being one whole object
    plane: (
        np.ndarray | None
    )  # the ground, or else a table: its unit normal, pointing up, and its offset from the sensor
    floor: np.ndarray | None  # the point under the sensor on that plane, if it is surely the floor


def segment_frame(frame: Frame, settings: SegmenterSettings, orientation: Orientation) -> Segments:
    """For a raw sensor's frame. Raises InputError."""
    points, measured = measured_points(frame.cloud)
    is_optical = settings.preset == "depth_camera" and is_optical_unawares(points, frame.frame_id, orientation)
    up = None if is_optical else orientation.up
    found = segment(points, settings, up, orientation.sensor, orientation.floor)
    rows, ids = found.rows, list(range(len(found.rows)))
    clouds = [_take(points, measured, own) for own in rows]
    support_up = None if found.plane is None else found.plane[:3]
    checked = orientation if support_up is None else replace(orientation, up=up)
    problems = check_scene(points, frame.frame_id, settings, checked)
    return Segments(clouds, rows, ids, support_up, problems=problems, floor=found.floor, wholeness=found.wholeness)


def segment(
    points: np.ndarray,
    settings: SegmenterSettings,
    up: np.ndarray | None,
    sensor: np.ndarray | None = None,
    floor: float | None = None,
) -> Segmentation:
    """`points` are finite. The rest is as in Orientation. No `up` is a camera of unknown tilt."""
    settings, sensor = settings.filled(), np.zeros(3) if sensor is None else sensor
    if floor is not None and up is not None:
        if math.isclose(floor, sensor @ up, abs_tol=1e-3):  # seen from there, table tops would face down
            sensor = sensor + MOUNT * up
        floor -= float(sensor @ up)
    scene = read_scene(_from_sensor(points, sensor, settings.body_box), settings, up, floor)
    joining, structure, wholeness = (load_network(settings.preset, job) for job in JOBS)
    regions, region_of, pairs, chances = join_regions(scene.patches, joining, settings)
    features = describe_regions(regions, scene.sample, pairs, chances)

    sizes = regions.table[:, POINTS].astype(int)
    objects = np.flatnonzero((sizes >= settings.min_points) & (structure(features) < STRUCTURE))
    objects = objects[np.argsort(-sizes[objects], kind="stable")[:MAX_OBJECTS]]
    numbers = np.full(len(regions), -1)
    numbers[objects] = np.arange(len(objects))
    rows = _rows_of_each(scene.members.regrouped(np.append(numbers[region_of], -1)), sizes[objects])
    under = sensor - scene.plane[3] * scene.plane[:3] if scene.plane is not None and scene.is_floor else None
    return Segmentation(rows, wholeness(features[objects]), scene.plane, under)


def warm_up() -> None:
    """Compiles the kernels, or loads them, so that the first frame needn't wait. All presets share them."""
    floor = np.random.default_rng(0).random((500, 3)) * (1, 1, 0) - 0.5
    settings = SegmenterSettings(ground_unevenness=0.01)
    segment(np.vstack([floor, floor[:100, ::-1] / 2]), settings, np.array([0.0, 0.0, 1.0]))
    for points in floor, floor.astype(np.float32):
        _take(points, np.arange(1), np.arange(1))


def _from_sensor(points: np.ndarray, sensor: np.ndarray | None, body_box: tuple[float, ...]) -> np.ndarray:
    """As float32. The robot's body is moved onto the sensor, where it is out of range."""
    moved = points if sensor is None or not sensor.any() else points - sensor.astype(points.dtype)
    if body_box:
        low, high = np.sort(np.reshape(body_box, (2, 3)), axis=0)
        moved = np.where(((points >= low) & (points <= high)).all(axis=1, keepdims=True), 0, moved)
    is_ready = moved.dtype == np.float32 and moved.flags.carray
    return moved if is_ready else moved.clip(-1e15, 1e15).astype(np.float32, order="C")


def _rows_of_each(members: Membership, sizes: np.ndarray) -> list[np.ndarray]:
    ends = sizes.cumsum()
    rows = _sort_by_object(*members, ends - sizes, sizes.sum())
    return [rows[start:end] for start, end in pairwise([0, *ends.tolist()])]


@kernel
def _sort_by_object(bins: np.ndarray, object_of: np.ndarray, starts: np.ndarray, count: int) -> np.ndarray:
    rows = np.empty(count, np.int64)
    for row in range(len(bins)):
        number = object_of[bins[row]]
        if number >= 0:
            at = starts[INDEX(number)]
            rows[INDEX(at)], starts[INDEX(number)] = row, at + 1
    return rows


@kernel
def _take(points: np.ndarray, measured: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Those `rows` of the points, sooner than by numpy. Each row is overwritten with its value in `measured`."""
    taken = np.empty((len(rows), 3), points.dtype)
    for i in range(len(rows)):
        at = INDEX(rows[i])
        taken[i, 0], taken[i, 1], taken[i, 2], rows[i] = points[at, 0], points[at, 1], points[at, 2], measured[at]
    return taken
