"""The labelled clouds that one scene gives."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.spatial import cKDTree

from smartpc_pretrain.augmentation.geometry import log_uniform, some_of
from smartpc_pretrain.scenes.catalogue import NO_CLASS, NO_MODEL
from smartpc_pretrain.scenes.cutting import MIN_PIXELS, by_masks, by_segmenter
from smartpc_pretrain.scenes.layout import Scene
from smartpc_pretrain.scenes.sensors import STRUCTURE, Scanner

KEPT_POINTS, WHOLE_POINTS = 1536, 640
SLIVER = 0.12, 0.27  # with less of its surface in view an object is not to be named, and with more it is
LIDAR_SHARE, SEGMENTED_SHARE, FUSED_SHARE, SURFACE_SHARE = 0.03, 0.33, 0.6, 0.2
POSE_ERROR, SPARSE_SHARE = 0.015, 0.3  # metres between fused views, at most; and the share of them that are thinned out
LIDARS = (16, 15), (32, 20), (64, 22), (128, 45)  # beams, and the degrees that they reach up and down
ROOM_MARGINS, CLOSE_MARGINS = (-1, 0, 0, 0, 0, 0, 0, 1), (-2, -1, 0, 0, 0, 0, 0, 0, 1, 2, 2, 3)  # pixels


@dataclass(frozen=True)
class View:
    kind: str
    points: np.ndarray  # z up
    whole: np.ndarray  # what its skeleton should cover
    floor: float  # its level on z
    from_sensor: bool  # one sensor saw all the points, from the origin
    model: int = NO_MODEL  # as in Thing


def views_of(scene: Scene, rng: Generator) -> Iterator[View]:
    scanner = Scanner(scene)
    wholes: dict[int, np.ndarray] = {}
    sightings = defaultdict(list)
    pose_error = POSE_ERROR * rng.random() * (0.2 if scene.is_close_up else 1)

    def view(points: np.ndarray, instance: int, origin: np.ndarray, from_sensor: bool) -> View:
        is_sparse = not from_sensor and rng.random() < SPARSE_SHARE
        points, kind, model = some_of(points, KEPT_POINTS, rng), NO_CLASS, NO_MODEL
        whole = points[:WHOLE_POINTS]
        if instance != STRUCTURE:
            thing = scene.things[instance - 1]
            if instance not in wholes:
                surface = thing.mesh.sample(3 * WHOLE_POINTS // 2, rng)
                wholes[instance] = surface[scanner.in_the_open(surface, rng)][:WHOLE_POINTS]
            share = _share_seen(wholes[instance] - origin, points, float(thing.mesh.size.max()))
            if share >= rng.uniform(*SLIVER):
                kind, model, whole = thing.kind, thing.model, wholes[instance] - origin
        points = points[: int(log_uniform(rng, 100, 800))] if is_sparse else points
        return View(kind, points, whole, -float(origin[2]), from_sensor, model)

    for viewpoint in scene.viewpoints:
        is_lidar = not scene.is_close_up and rng.random() < LIDAR_SHARE
        if is_lidar:
            beams, reach = LIDARS[rng.integers(len(LIDARS))]
            elevations = np.radians(np.linspace(reach, -reach, beams))
            scan = scanner.lidar(viewpoint.position, elevations, np.arange(0, 2 * np.pi, 0.008), rng)
        else:
            scan = scanner.depth_camera(viewpoint, rng)
        is_segmented = not is_lidar and rng.random() < SEGMENTED_SHARE
        margin = 0 if is_lidar else int(rng.choice(CLOSE_MARGINS if scene.is_close_up else ROOM_MARGINS))
        for points, instance in (
            by_segmenter(scan) if is_segmented else by_masks(scan, margin, not scene.is_close_up, rng)
        ):
            is_support = scene.is_close_up and instance == len(scene.things)  # it is in every view
            if len(points) >= MIN_PIXELS / 2 and not (is_support and rng.random() < 0.8):
                yield (seen := view(points, instance, scan.position, from_sensor=True))
                if instance != STRUCTURE and not (is_support or is_lidar) and (is_segmented or margin <= 0):
                    sightings[instance].append(seen.points + scan.position + rng.normal(0, pose_error, 3))
    for instance, clouds in sightings.items():
        if len(clouds) > 1 and rng.random() < FUSED_SHARE / (1 + scene.is_close_up):
            yield view(np.concatenate(clouds), instance, np.zeros(3), from_sensor=False)
        if rng.random() < SURFACE_SHARE:  # as a mesh file gives it, or a scan from all around
            surface = scene.things[instance - 1].mesh.sample(KEPT_POINTS, rng)
            surface = surface if rng.random() < 0.5 else surface[scanner.in_the_open(surface, rng)]
            if len(surface) >= MIN_PIXELS:
                yield view(surface, instance, np.zeros(3), from_sensor=False)


def _share_seen(whole: np.ndarray, points: np.ndarray, length: float) -> float:
    if not len(whole):
        return 0.0
    reach = 0.04 * length + 0.005
    return float((cKDTree(points[:400]).query(whole[:100], distance_upper_bound=reach)[0] < reach).mean())
