"""Depth cameras and LiDARs, by ray casting, with the faults that real ones have."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from smartpc.io.open3d import quiet_open3d
from smartpc_pretrain.augmentation.geometry import log_uniform, random_tilt
from smartpc_pretrain.scenes.layout import Scene, Viewpoint

ROWS, COLUMNS = 168, 224  # enough for the network, which takes a few hundred points of an object
STRUCTURE = 0  # things count from 1
KINECT_STEP = 0.00285  # metres between two depths that it can report, at 1 m
GLOSSY = 0.08  # the share of things that return little from a slanted face


@dataclass(frozen=True)
class Scan:
    points: np.ndarray  # (rows, columns, 3) from the sensor, z up; NaN where nothing returned
    instances: np.ndarray  # (rows, columns): what each pixel shows
    position: np.ndarray  # of the sensor in the scene


class Scanner:
    def __init__(self, scene: Scene) -> None:
        self._is_close_up = scene.is_close_up
        with quiet_open3d() as open3d:
            self._rays = open3d.t.geometry.RaycastingScene(nthreads=1)
        for mesh in (scene.structure, *(thing.mesh for thing in scene.things)):
            self._rays.add_triangles(mesh.vertices.astype(np.float32), mesh.faces.astype(np.uint32))

    def depth_camera(self, viewpoint: Viewpoint, rng: Generator) -> Scan:
        """In a close-up it is the middle of a larger image."""
        half_angle = math.radians(rng.uniform(27, 46))
        focal = viewpoint.focal or COLUMNS / 2 / math.tan(half_angle)
        pixels = np.indices((ROWS, COLUMNS), np.float32) - np.array([ROWS, COLUMNS], np.float32)[:, None, None] / 2
        # Outlines are ragged: each pixel reports what lies a little to its side.
        blur = np.stack(
            [_smooth_noise(rng, 2) * rng.uniform(0, 0.7) + _smooth_noise(rng, 9) * rng.random() for _ in "vu"]
        )
        axes = _axes(viewpoint.forward, rng)
        rays, actual = (
            axes[0] + np.dstack([u, v]) @ (axes[1:] / np.float32(focal)) for v, u in (pixels, pixels + blur)
        )
        depth, instances, facing = self._cast(viewpoint.position, actual)

        is_rebuilt = not self._is_close_up and rng.random() < 0.5
        if is_rebuilt:  # a surface fused from many frames is thicker and lumpier than the thing itself
            depth, instances = _thickened(depth, instances, int(rng.integers(2, 4)))
            depth = depth + _smooth_noise(rng, 7) * rng.uniform(0.003, 0.02)
        passes = log_uniform(rng, 1, 24 if self._is_close_up else 8 if is_rebuilt else 3)
        depth = _rounded(depth, round(passes), log_uniform(rng, 0.008, 0.04))
        if rng.random() < 0.2:  # some of the pixels on an outline hang between the object and its background
            depth = np.where(rng.random(depth.shape) < rng.random(), ndimage.uniform_filter(depth, 3), depth)
        spread = (0.0012 + 0.0019 * (depth - 0.4) ** 2) * log_uniform(rng, 0.35, 2.0)  # Nguyen et al., 2012
        depth = depth + spread * _smooth_noise(rng, int(rng.choice([1, 1, 1, 2, 4])))
        if not is_rebuilt and rng.random() < 0.5:
            depth = 1 / (np.maximum(np.round(1 / depth / KINECT_STEP), 1) * KINECT_STEP)

        gloss = rng.uniform(0.2, 0.55, instances.max() + 1) * (rng.random(instances.max() + 1) < GLOSSY)
        grazing = np.maximum(gloss[instances] * (instances != STRUCTURE), rng.uniform(0, 0.1 if is_rebuilt else 0.28))
        lost = facing < grazing * (1 + 0.4 * _smooth_noise(rng, 4))
        lost |= _smooth_noise(rng, int(rng.integers(5, 20))) > rng.uniform(1.3, 4)  # dark or shiny patches
        lost |= (depth < 0.3) | (depth > rng.uniform(4, 8))
        return Scan(rays * np.where(lost, np.nan, depth)[..., None], instances, viewpoint.position)

    def lidar(self, position: np.ndarray, elevations: np.ndarray, azimuths: np.ndarray, rng: Generator) -> Scan:
        """Angles are in radians."""
        up, around = np.meshgrid(elevations, azimuths, indexing="ij")
        rays = np.stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)], axis=-1)
        ranges, instances, _ = self._cast(position, rays)
        ranges = ranges + rng.normal(0, rng.uniform(0.003, 0.025), ranges.shape)
        return Scan(rays * np.where(ranges > 0.4, ranges, np.nan)[..., None], instances, position)

    def in_the_open(self, points: np.ndarray, rng: Generator) -> np.ndarray:
        """Which points of a surface could be seen from somewhere at their height or above."""
        outward = rng.standard_normal((len(points), 5, 3))
        outward[..., 2] = np.abs(outward[..., 2]) / 2
        outward /= np.linalg.norm(outward, axis=2, keepdims=True)
        rays = np.concatenate([points[:, None] + 0.002 * outward, outward], axis=2).astype(np.float32)
        return ~self._rays.test_occlusions(rays, tfar=0.5, nthreads=1).numpy().all(axis=1)

    def _cast(self, origin: np.ndarray, rays: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each ray: how many of its lengths away the hit is, what was hit, and the cosine of the angle."""
        query = np.empty((*rays.shape[:2], 6), np.float32)
        query[..., :3], query[..., 3:] = origin, rays
        hits = self._rays.cast_rays(query, nthreads=1)
        distance = hits["t_hit"].numpy()
        facing = np.abs(np.einsum("ijk,ijk->ij", hits["primitive_normals"].numpy(), query[..., 3:]))
        instances = np.where(np.isfinite(distance), hits["geometry_ids"].numpy(), STRUCTURE).astype(np.int32)
        return distance.clip(0.01, 100), instances, facing


def _axes(forward: np.ndarray, rng: Generator) -> np.ndarray:
    """Rows: forward, right and down."""
    right = np.cross(forward, (0, 0, 1))
    right /= np.linalg.norm(right)
    return (np.stack([forward, right, np.cross(forward, right)]) @ random_tilt(rng, 1.5)).astype(np.float32)


def _smooth_noise(rng: Generator, pixels: int) -> np.ndarray:
    """An image of about unit variance, whose values are alike over that many pixels."""
    if pixels == 1:
        return rng.standard_normal((ROWS, COLUMNS), np.float32)
    down, across = (np.arange(count, dtype=np.float32)[:, None] / pixels for count in (ROWS, COLUMNS))
    down, across = ((1 - np.abs(at - np.arange(at[-1, 0] + 1, dtype=np.float32))).clip(0) for at in (down, across))
    return down @ rng.standard_normal((down.shape[1], across.shape[1]), np.float32) @ across.T * 1.5


def _thickened(depth: np.ndarray, instances: np.ndarray, pixels: int) -> tuple[np.ndarray, np.ndarray]:
    nearest = ndimage.minimum_filter((depth * 1e4).astype(np.int32) << 10 | instances, pixels)
    return (nearest >> 10).astype(np.float32) / 1e4, nearest & 1023


def _rounded(depth: np.ndarray, passes: int, step: float) -> np.ndarray:
    """A camera matches blocks of pixels, so corners come out round. Jumps of that share of the depth stay."""
    depth = depth.copy()
    for image in (depth, depth.T) * passes:
        flow = image[1:] - image[:-1]
        flow *= (np.abs(flow) < step * image[1:]) * np.float32(0.25)
        image[:-1] += flow
        image[1:] -= flow
    return depth
