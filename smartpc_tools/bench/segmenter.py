"""The segmenter against the usual recipe in Open3D: a voxel grid, one plane, and DBSCAN."""

import time
from collections.abc import Callable, Iterator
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
from smartpc_tools.bench.frames import PERIOD, milliseconds, sensor

# Metres: the voxel's side, the distance from the plane, and DBSCAN's gap.
RECIPES = {"depth_camera": (0.01, 0.015, 0.03), "lidar": (0.1, 0.2, 0.5)}
IMAGE_WIDTHS = 640, 1920
SETTLING = 4  # frames


@dataclass(frozen=True)
class SegmenterFigures:
    sensor: str
    points: int
    objects: int
    ms: float  # the median for a frame
    moving_ms: float  # with naming, tracking and the map
    still_ms: float  # the same, for a sensor that stands still
    open3d_ms: float


def bench_segmenter(seconds: float) -> Iterator[SegmenterFigures]:
    """They take turns, so that all meet the same load on the machine."""
    for name, preset, view, step in _scenes():
        points = view(0, 0)
        settings, frame = SegmenterSettings(preset=preset, up=(0, 0, 1)), Frame(make_cloud(points))
        ours = partial(segment_frame, frame, settings, Upright().orient("", 0, settings, is_raw=True))
        moving, still = (_whole_frames(preset, [points, view(each, 1)], each) for each in (step, 0))
        theirs = partial(open3d_clusters, points, *RECIPES[preset])
        theirs()  # the first call imports Open3D, which takes several times as long as a frame
        times: list[list[float]] = []
        objects, deadline = len(ours().clouds), time.perf_counter() + seconds
        while time.perf_counter() < deadline or not times:
            times.append([milliseconds(work) for work in (ours, moving, still, theirs)])
        yield SegmenterFigures(name, len(points), objects, *np.median(times, axis=0))


def _whole_frames(preset: str, views: list[np.ndarray], step: float) -> Callable[[], object]:
    """The sensor goes back and forth between the two views, which are `step` apart, and tf says so."""

    def lookup(target: str, source: str, stamp: int) -> np.ndarray | None:
        pose = np.eye(4)
        pose[0, 3] = step * (stamp // PERIOD % 2)
        return pose if target == "odom" else None

    look = sensor(Pipeline(Settings(segmenter=preset), lookup), [make_cloud(view) for view in views], "sensor")
    for _ in range(SETTLING):
        look()
    return look


def open3d_clusters(points: np.ndarray, voxel: float, plane_distance: float, gap: float) -> np.ndarray:
    with quiet_open3d() as open3d:
        cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points.astype(float))).voxel_down_sample(voxel)
        _, plane = cloud.segment_plane(plane_distance, 3, 100)
        return np.asarray(cloud.select_by_index(plane, invert=True).cluster_dbscan(gap, 10))


def _scenes() -> Iterator[tuple[str, str, Callable[[float, int], np.ndarray], float]]:
    """A cluttered table before a wall, and a street with traffic, hedges and houses. Each has a robot's step in it."""
    rng = np.random.default_rng(0)
    table = [((0.6, -0.6, 0.7), (1.4, 0.6, 0.74)), ((0.95, -0.05, 0), (1.05, 0.05, 0.7)), ((2.2, -9, 0), (2.3, 9, 3))]
    table += _scattered(12, (0.65, -0.55, 0.74), (1.25, 0.45, 0.74), (0.1, 0.1, 0.15), rng)
    for columns in IMAGE_WIDTHS:
        view = partial(_view, table, 1.3, camera_rays(30, columns), 9, 0.002)
        yield f"{columns} x {columns * 3 // 4}", "depth_camera", view, 0.03
    street = _scattered(10, (-40, 3, 0), (40, 6, 0), (4.2, 1.8, 1.5), rng)
    street += _scattered(10, (-40, -8, 0), (40, -5, 0), (4.2, 1.8, 1.5), rng)
    street += _scattered(60, (-40, -13, 0), (40, 13, 0), (0.5, 0.5, 1.7), rng)
    street += [box for y in (-22, 14) for box in _scattered(8, (-50, y, 0), (40, y, 0), (10, 8, 8), rng)]
    for beams in (16, 64):
        view = partial(_view, street, 1.7, lidar_rays(-24, 2, beams, step=0.18), 80, 0.02)
        yield f"{beams} beams", "lidar", view, 0.3


def _view(boxes: list, height: float, rays: np.ndarray, reach: float, noise: float, x: float, seed: int) -> np.ndarray:
    return cast(np.subtract(boxes, (x, 0, 0)), height, rays, reach, noise, seed).astype(np.float32)


def _scattered(boxes: int, low: tuple, high: tuple, size: tuple, rng: np.random.Generator) -> list:
    return [(corner, corner + size * rng.uniform(0.7, 1.2, 3)) for corner in rng.uniform(low, high, (boxes, 3))]
