"""The segmenter against the usual recipe in Open3D: a voxel grid, one plane, and DBSCAN."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from smartpc.frame import Frame
from smartpc.io.fields import make_cloud
from smartpc.io.open3d import quiet_open3d
from smartpc.pipeline import Pipeline
from smartpc.segmentation.segmenter import segment_frame
from smartpc.segmentation.settings import SegmenterSettings
from smartpc.settings import Settings
from smartpc.simulation.boxes import camera_rays, cast, lidar_rays
from smartpc.upright import Upright
from smartpc_tools.bench.frames import milliseconds, still_sensor

# Metres: the voxel's side, the distance from the plane, and DBSCAN's gap.
RECIPES = {"depth_camera": (0.01, 0.015, 0.03), "lidar": (0.1, 0.2, 0.5)}


@dataclass(frozen=True)
class SegmenterFigures:
    sensor: str
    points: int
    objects: int
    ms: float  # the median for a frame
    frame_ms: float  # with naming, tracking and the map
    open3d_ms: float


def bench_segmenter(seconds: float) -> Iterator[SegmenterFigures]:
    """They take turns, so that all meet the same load on the machine."""
    for sensor, preset, points in _frames():
        settings, frame = SegmenterSettings(preset=preset, up=(0, 0, 1)), Frame(make_cloud(points))
        ours = partial(segment_frame, frame, settings, Upright().orient("", 0, settings, is_raw=True))
        pipeline = Pipeline(Settings(segmenter=preset), lambda target, *_: np.eye(4) if target == "odom" else None)
        whole = still_sensor(pipeline, frame.cloud, "sensor")
        whole()
        theirs = partial(open3d_clusters, points, *RECIPES[preset])
        times: list[list[float]] = []
        objects, deadline = len(ours().clouds), time.perf_counter() + seconds
        while time.perf_counter() < deadline or not times:
            times.append([milliseconds(work) for work in (ours, whole, theirs)])
        yield SegmenterFigures(sensor, len(points), objects, *np.median(times, axis=0))


def open3d_clusters(points: np.ndarray, voxel: float, plane_distance: float, gap: float) -> np.ndarray:
    with quiet_open3d() as open3d:
        cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points.astype(float))).voxel_down_sample(voxel)
        _, plane = cloud.segment_plane(plane_distance, 3, 100)
        return np.asarray(cloud.select_by_index(plane, invert=True).cluster_dbscan(gap, 10))


def _frames() -> Iterator[tuple[str, str, np.ndarray]]:
    """A cluttered table before a wall, and a street with traffic, hedges and houses."""
    rng = np.random.default_rng(0)
    table = [((0.6, -0.6, 0.7), (1.4, 0.6, 0.74)), ((0.95, -0.05, 0), (1.05, 0.05, 0.7)), ((2.2, -9, 0), (2.3, 9, 3))]
    table += _scattered(12, (0.65, -0.55, 0.74), (1.25, 0.45, 0.74), (0.1, 0.1, 0.15), rng)
    for columns in (640, 1920):
        view = cast(table, 1.3, camera_rays(30, columns), reach=9, noise=0.002)
        yield f"{columns} x {columns * 3 // 4}", "depth_camera", view.astype(np.float32)
    street = _scattered(10, (-40, 3, 0), (40, 6, 0), (4.2, 1.8, 1.5), rng)
    street += _scattered(10, (-40, -8, 0), (40, -5, 0), (4.2, 1.8, 1.5), rng)
    street += _scattered(60, (-40, -13, 0), (40, 13, 0), (0.5, 0.5, 1.7), rng)
    street += [box for y in (-22, 14) for box in _scattered(8, (-50, y, 0), (40, y, 0), (10, 8, 8), rng)]
    for beams in (16, 64):
        view = cast(street, 1.7, lidar_rays(-24, 2, beams, step=0.18), reach=80, noise=0.02)
        yield f"{beams} beams", "lidar", view.astype(np.float32)


def _scattered(boxes: int, low: tuple, high: tuple, size: tuple, rng: np.random.Generator) -> list:
    return [(corner, corner + size * rng.uniform(0.7, 1.2, 3)) for corner in rng.uniform(low, high, (boxes, 3))]
