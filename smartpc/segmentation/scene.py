"""From points to the patches that stand on the ground. Nothing up to here is learnt."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smartpc.preprocess import upright_rotation
from smartpc.preprocess.turning import moved
from smartpc.segmentation.cells import Cells, Linking, Membership, gather_cells, link_cells
from smartpc.segmentation.ground import follow_ground
from smartpc.segmentation.patches import find_patches
from smartpc.segmentation.regions import Regions, regions_of
from smartpc.segmentation.settings import SegmenterSettings
from smartpc.segmentation.support import find_floor, find_support, heights_above, is_wide

LEVEL_CAMERA, ORIGIN = np.array([0.0, -1.0, 0.0]), np.zeros(3)
SAMPLES = 200
SPARSE, COARSER = 1.3, (1, 1.6, 2.5)  # a camera's cells with fewer points each are made larger, by these factors


class Grain(NamedTuple):
    pitch: float  # a cell's side, per metre of range
    depth: int  # the most sides that a cell is deep
    linking: Linking
    step: float  # metres of range between neighbours, and
    step_per_metre: float  # what each metre of range adds to that
    fewest: int  # cells in a patch, unless it has no neighbour
    is_dense: bool  # enough to find creases, which a LiDAR's rings are not


GRAINS = {
    "depth_camera": Grain(0.01, 4, Linking(1, 1, 3, 3), 0.0, 0.05, 5, True),
    "lidar": Grain(0.014, 1, Linking(1, 3, 2, 1), 0.08, 0.01, 12, False),
}


@dataclass(frozen=True)
class Scene:
    patches: Regions
    members: Membership  # of the patches; the ground and what was dropped belong to none
    sample: np.ndarray  # some cells, in the patches' coordinates
    plane: (
        np.ndarray | None
    )  # the ground, or else a table: its unit normal, pointing up, and its offset from the sensor
    is_floor: bool  # the plane is too wide for a table, or lies under one

    @property
    def patch_of(self) -> np.ndarray:
        return self.members.of_point


def read_scene(points: np.ndarray, settings: SegmenterSettings, up: np.ndarray | None, floor: float | None) -> Scene:
    """`points` and the level of the `floor` are measured from the sensor. `settings` are filled."""
    grain = GRAINS[settings.preset]
    cells, members = _gather(points, settings, grain)
    ranges = cells.ranges
    tolerance, leeway = (
        settings.plane_distance + settings.plane_distance_per_metre * ranges,
        settings.ground_unevenness * ranges,
    )
    ground = support = find_support(cells.points, tolerance, up, math.radians(settings.max_tilt))
    if support is None and settings.ground_unevenness and len(cells) and up is not None:
        # A narrow road between banks fills few cells, but holds many of the points that are lower than the sensor.
        cell_of = members.of_point
        low = cell_of[np.append(cells.points @ up < 0, False).take(cell_of)]
        support = find_support(cells.points[low], tolerance[low], up, math.radians(settings.max_tilt))
    if support is not None:
        ground = find_floor(cells.points, tolerance, leeway, support, None if floor is None else -floor)
    plane = support if ground is None else ground
    up = plane[:3] if plane is not None else LEVEL_CAMERA if up is None else up
    upright = moved(cells.points, ORIGIN, upright_rotation(up), ORIGIN)

    if ground is None:
        heights = upright[:, 2] - min(upright[:, 2].min(initial=0), 0 if floor is None else floor)
        standing = np.arange(len(cells))
    else:
        heights = heights_above(cells.points, ground)
        heights = follow_ground(upright, heights, leeway) if settings.ground_unevenness else heights
        standing = np.flatnonzero(heights > tolerance)
    every = max(len(cells) // SAMPLES, 1)
    sample = np.column_stack([upright[::every, :2], heights[::every]])

    patch_of = np.full(len(cells) + 1, -1)
    patches, patch_of[standing] = _cut(cells[standing], upright.take(standing, axis=0), heights[standing], settings)
    is_floor = ground is not None and (
        ground is not support or is_wide(cells.points[::every].copy(), tolerance[::every], ground)
    )
    return Scene(patches, members.regrouped(patch_of), sample, plane, is_floor)


def _gather(points: np.ndarray, settings: SegmenterSettings, grain: Grain) -> tuple[Cells, Membership]:
    for factor in COARSER:
        cells, members = gather_cells(points, settings.min_range, settings.max_range, factor * grain.pitch, grain.depth)
        if not grain.is_dense or cells.counts.sum() >= SPARSE * len(cells):
            break
    return cells, members


def _cut(
    cells: Cells, upright: np.ndarray, heights: np.ndarray, settings: SegmenterSettings
) -> tuple[Regions, np.ndarray]:
    grain, ranges = GRAINS[settings.preset], cells.ranges
    gaps, sides = settings.gap_at(ranges), cells.pitch * ranges
    links = link_cells(cells, grain.linking, grain.step + grain.step_per_metre * ranges, gaps)
    patches, normals = find_patches(upright, sides, links, grain.fewest, grain.is_dense)
    return regions_of(patches, upright, normals, heights, sides, cells.counts, links)
